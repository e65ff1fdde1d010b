// `make test-sdk`: has TypeScript check the last request of a conversation with each provider.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { png } from '../support/png.js';
import { ROOT, call, startWorld } from '../support/world.js';

const TYPES = {
  openai: "import('openai/resources/chat/completions').ChatCompletionCreateParamsStreaming",
  'openai-reasoning':
    "import('openai/resources/responses/responses').ResponseCreateParamsStreaming",
  groq: "import('groq-sdk/resources/chat/completions').ChatCompletionCreateParamsStreaming",
  mistral: "Defaulted<import('./node_modules/@mistralai/mistralai/esm/models/components/" +
    "chatcompletionstreamrequest.js').ChatCompletionStreamRequest$Outbound>",
};
// Mistral's SDK fills in two fields that have defaults, so its types of the wire require them.
const DEFAULTED = `type Filled = 'index' | 'prefix';
type Defaulted<T> = T extends (infer E)[] ? Defaulted<E>[] : T extends object
  ? { [K in keyof T as Exclude<K, Filled>]: Defaulted<T[K]> } : T;`;

for (const [kind, type] of Object.entries(TYPES)) {
  test(kind, async (t) => {
    const files = { 'state/workspace/a.txt': 'apples', 'state/workspace/dot.png': png(8) };
    const world = await startWorld(t, { files });
    Object.assign(world.model.server, { kind, window: 65_536 });
    const read = (name) => ({ ...call('read_file', { path: name }), text: 'So', reasoning: 'Hm' });
    world.model.script('Hello', read('a.txt'), read('dot.png'));
    await world.chat('hi', 'Read both');
    const { body, results } = world.model.requests.at(-1);
    assert.equal(results.length, 2);

    const file = path.resolve(process.env.SDK_FOLDER, `${kind}.ts`);
    const request = JSON.stringify(body, null, 1);
    fs.writeFileSync(file, `${DEFAULTED}\nexport const request: ${type} = ${request};\n`);
    const { status, stdout } = spawnSync(path.join(ROOT, 'node_modules/.bin/tsc'),
      ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', file],
      { encoding: 'utf8', cwd: path.dirname(file) });
    assert.equal(status, 0, stdout);
  });
}
