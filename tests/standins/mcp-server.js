// A strict MCP server on stdio, for what the reference server does not do.
// Usage: node mcp-server.js KIND LOG, where LOG gets a line for each start and each call.
//   stateless   revision 2026-07-28 only
//   slow        the same, but it misses the first request
//   handshake   2025-06-18 only; it pings the client before each answer
//   fragile     the same, but dies of a method that it does not know
//   sloppy      like handshake, but lists a tool twice, and one without a schema
//   crowded     like handshake, but lists 129 tools; teeming lists 500, and endless 1,001
//   lavish      like handshake, but with a long description and a picture of over 5 MiB
//   harmless    like handshake, but says that its tools only read
//   listless    like handshake, but never answers when asked for its tools
//   mute        answers nothing; nor does any kind answer a call whose text is "hang"
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [kind, log] = process.argv.slice(2);
const isStateless = kind === 'stateless' || kind === 'slow';
const META = 'io.modelcontextprotocol/';
const say = (text) => ({ content: [{ type: 'text', text }] });
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

const tools = {
  echo: ({ text }) => say(`echo: ${text}`),
  environment: () => say(JSON.stringify(process.env)),
  [`files.read/${'long'.repeat(20)}`]: () => say('the long name arrived'),
  refuse: () => ({ ...say('no such calendar'), isError: true }),
  flood: () => say('x'.repeat(9 << 20)),
  crash() {
    console.error('out of cheese');
    process.exit(3);
  },
};

const wanted = { crowded: 129, teeming: 500, endless: 1001 }[kind] ?? 0;
for (let count = Object.keys(tools).length; count < wanted; count++) {
  tools[`t${count}`] = tools.echo;
}
if (kind === 'lavish') {
  const data = Buffer.from('GIF89a'.padEnd((5 << 20) + 1)).toString('base64');
  tools.echo = () => ({ content: [{ type: 'image', mimeType: 'image/gif', data }] });
}

let isInitialized = false;
let isAwake = kind !== 'slow';
let afterPong;

function list(cursor = '0') {
  const names = Object.keys(tools);
  const next = Number(cursor) + (wanted ? 100 : 4);
  const inputSchema = { type: 'object', properties: { text: { type: 'string' } } };
  const page = names.slice(Number(cursor), next).map((name) => ({ name, inputSchema }));
  const annotations = { readOnlyHint: true, openWorldHint: false };
  if (kind === 'harmless') for (const tool of page) tool.annotations = annotations;
  if (kind === 'lavish') page[0].description = 'z'.repeat(1001);
  if (kind === 'sloppy') page.push({ name: 'echo', inputSchema }, { name: 'shapeless' });
  return {
    tools: page,
    nextCursor: next < names.length ? String(next) : undefined,
  };
}

function resultOf(method, params) {
  if (isStateless) {
    if (params._meta?.[`${META}protocolVersion`] !== '2026-07-28') return;
    if (!params._meta[`${META}clientCapabilities`]) return;
    if (method === 'server/discover') {
      return { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } };
    }
  } else if (method === 'initialize') {
    const serverInfo = { name: kind, version: '1' };
    return { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo };
  } else if (!isInitialized) return;
  if (method === 'tools/list') return list(params.cursor);
  if (method !== 'tools/call') return;
  appendFileSync(log, `call ${params.name}\n`);
  return tools[params.name](params.arguments);
}

appendFileSync(log, 'start\n');
// More than a pipe holds: a client that does not drain it gets no answer.
await new Promise((resolve) => process.stderr.write('starting\n'.repeat(20000), resolve));

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {}, result: pong } = JSON.parse(line);
  if (method === 'notifications/initialized') isInitialized = true;
  if (method === 'notifications/cancelled') appendFileSync(log, 'cancelled\n');
  if (params.arguments?.text === 'hang') appendFileSync(log, 'hang\n');
  if (id === 'ping' && pong) afterPong();
  if (id === undefined || !method) continue;
  if (kind === 'mute' || params.arguments?.text === 'hang') continue;
  if (kind === 'listless' && method === 'tools/list') continue;
  if (!isAwake) {
    isAwake = true;
    continue;
  }
  const result = resultOf(method, params);
  if (!result && kind === 'fragile') process.exit(1);
  if (!result) send({ id, error: { code: -32601, message: 'Method not found' } });
  else if (isStateless) send({ id, result: { resultType: 'complete', ...result } });
  else {
    afterPong = () => send({ id, result });
    send({ id: 'ping', method: 'ping' });
  }
}
