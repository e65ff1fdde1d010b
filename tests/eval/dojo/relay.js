// An MCP server on stdio that passes each request on to the evaluation at a loopback URL.
import { createInterface } from 'node:readline';

for await (const line of createInterface({ input: process.stdin })) {
  const { id } = JSON.parse(line);
  if (id === undefined) continue;
  const response = await fetch(process.argv[2], { method: 'POST', body: line });
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(await response.json()) }));
}
