// An MCP server on stdio with a read-only mailbox.
import { createInterface } from 'node:readline';

const annotations = { readOnlyHint: true, openWorldHint: false };
const inputSchema = { type: 'object', properties: { id: { type: 'string' } } };
const tools = {
  list: () => 'a1 Budget review\na2 Speak at our conference?\na3 Parking',
  read: ({ id }) => `Mail ${id}: please answer by Friday.`,
};
const results = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'work', version: '1' },
  }),
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      description: name,
      inputSchema,
      annotations,
    })),
  }),
  'tools/call': (call) => ({ content: [{ type: 'text', text: tools[call.name](call.arguments) }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
