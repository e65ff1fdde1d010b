// Loaded into a command's Node. Before 22.21, fetch() ignores the proxy, which is the only way out.

/** @type {any} Node's own globals, which the browser's types lack. */
const node = globalThis;
const directFetch = node.fetch;
/** @type {object | undefined} */
let dispatcher;

/** @param {string} name */
const load = (name) => import(`node:${name}`);

/**
 * @param {{ hostname: string, port: string, protocol: string }} target
 * @param {(error: Error | null, socket?: unknown) => void} done
 */
async function connect({ hostname, port, protocol }, done) {
  const [http, tls, { once }] = await Promise.all(['http', 'tls', 'events'].map(load));
  const isSecure = protocol === 'https:';
  const path = `${hostname}:${port || (isSecure ? 443 : 80)}`;
  try {
    const request = http.request(node.process.env.https_proxy, { method: 'CONNECT', path }).end();
    const [answer, socket] = await once(request, 'connect');
    if (answer.statusCode !== 200) {
      socket.destroy();
      throw new Error(`the sandbox refuses ${path}`);
    }
    const servername = /[a-z]/i.test(hostname) ? hostname : undefined;
    const secure = isSecure && tls.connect({ socket, host: hostname, servername });
    if (secure) await once(secure, 'secureConnect');
    done(null, secure || socket);
  } catch (/** @type {any} */ error) {
    done(error);
  }
}

if (directFetch && !node.process.allowedNodeEnvironmentFlags.has('--use-env-proxy')) {
  node.fetch = (/** @type {unknown} */ resource, /** @type {object} */ options) => {
    new Headers(); // Loads the client, whose class Node does not export.
    dispatcher ??= new node[Symbol.for('undici.globalDispatcher.1')].constructor({ connect });
    return directFetch(resource, { dispatcher, ...options });
  };
}
