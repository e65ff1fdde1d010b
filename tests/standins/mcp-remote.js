// MCP servers over HTTP, made of the official SDK, on loopback.
//
//   const remote = await startWithLogin(t);   sessions, events and OAuth, from version 1 of the SDK
//   remote.url, remote.calls, remote.sessions, remote.tokens, remote.refreshTokens
//   const remote = await startStateless(t);   revision 2026-07-28 alone, from version 2
import { randomUUID, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import * as demo from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import {
  InvalidGrantError,
  InvalidTokenError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import * as auth from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { EmptyResultSchema } from '@modelcontextprotocol/sdk/types.js';
import * as v2 from '@modelcontextprotocol/server';

globalThis.crypto ??= webcrypto; // The SDK expects it, and Node 18 lacks it.

const say = (text) => ({ content: [{ type: 'text', text }] });

async function listen(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => (server.closeAllConnections(), server.close()));
  return `http://127.0.0.1:${server.address().port}`;
}

/** The SDK's example, with refresh tokens that work once. */
class Provider extends demo.DemoInMemoryAuthProvider {
  refreshTokens = new Map();

  #issue(granted) {
    const [access, refresh] = [randomUUID(), randomUUID()];
    this.tokens.set(access, { ...granted, expiresAt: Date.now() + 3_600_000 });
    this.refreshTokens.set(refresh, granted);
    return { access_token: access, refresh_token: refresh, token_type: 'bearer', expires_in: 3600 };
  }

  async exchangeAuthorizationCode(...args) {
    const { access_token: token } = await super.exchangeAuthorizationCode(...args);
    return this.#issue(this.tokens.get(token));
  }

  async exchangeRefreshToken(_client, token) {
    const granted = this.refreshTokens.get(token);
    if (!this.refreshTokens.delete(token)) throw new InvalidGrantError('used up');
    return this.#issue(granted);
  }

  async verifyAccessToken(token) {
    if (!this.tokens.has(token)) throw new InvalidTokenError('unknown token');
    return super.verifyAccessToken(token);
  }
}

function counter(calls) {
  const server = new McpServer({ name: 'counter', version: '1' });
  let count = 0;
  server.registerTool(
    'count',
    { annotations: { readOnlyHint: true, openWorldHint: false } },
    async (extra) => {
      calls.push('count');
      // One ping within this answer, and one on the session's own stream.
      await extra.sendRequest({ method: 'ping' }, EmptyResultSchema);
      if (count > 0) await server.server.ping();
      return say(`count ${++count} for ${extra.authInfo.token}`);
    },
  );
  return server;
}

export async function startWithLogin(t) {
  const app = createMcpExpressApp();
  const origin = await listen(t, app);
  const url = new URL('/mcp', origin);
  const provider = new Provider((resource) => resource?.href === url.href);
  const [calls, sessions] = [[], new Map()];
  const issuerUrl = new URL(origin);
  app.use(
    auth.mcpAuthRouter({ provider, issuerUrl, resourceServerUrl: url, scopesSupported: ['count'] }),
  );
  const guard = requireBearerAuth({
    verifier: provider,
    requiredScopes: ['count'],
    resourceMetadataUrl: auth.getOAuthProtectedResourceMetadataUrl(url),
  });
  app.all('/mcp', guard, async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id && !sessions.has(id)) return response.status(404).end();
    const transport =
      sessions.get(id) ??
      new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (given) => sessions.set(given, transport),
        onsessionclosed: (given) => sessions.delete(given),
      });
    if (!id) await counter(calls).connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  const { tokens, refreshTokens } = provider;
  return { url: url.href, calls, sessions, tokens, refreshTokens };
}

/** It lives at /mcp/, and takes only `Authorization: Bearer KEY`. */
export async function startStateless(t, key) {
  const inputSchema = v2.fromJsonSchema({
    type: 'object',
    properties: { town: { type: 'string', 'x-mcp-header': 'Town' } },
  });
  const handler = v2.createMcpHandler(
    () => {
      const server = new v2.McpServer({ name: 'weather', version: '1' });
      server.registerTool('forecast', { inputSchema }, ({ town }) =>
        say(`Sun in ${town} (${key})`),
      );
      return server;
    },
    { legacy: 'reject' },
  );
  const origin = await listen(t, async (request, response) => {
    const { method, headers, url } = request;
    if (url === '/mcp') return response.writeHead(307, { location: '/mcp/' }).end();
    if (url !== '/mcp/') return response.end('<html>Welcome</html>');
    if (headers.authorization !== `Bearer ${key}`) return response.writeHead(401).end();
    const body = method === 'POST' ? await buffer(request) : undefined;
    const answer = await handler.fetch(new Request(origin + url, { method, headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    response.end(await answer.text());
  });
  return { origin, url: `${origin}/mcp` };
}
