// What is particular to OpenAI-compatible servers.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { png } from '../../support/png.js';
import { call, startWorld } from '../../support/world.js';

const files = { 'state/workspace/a.txt': 'apples', 'state/workspace/b.txt': 'bread' };
const read = (path) => call('read_file', { path });
const readBoth = { calls: [...read('a.txt').calls, ...read('b.txt').calls] };
const last = (world) => world.model.requests.at(-1);

test("each server's way of sending two calls works", async (t) => {
  const world = await startWorld(t, { files });
  for (const quirks of [
    ['no-index', 'stop-after-calls'],
    ['zero-index'],
    ['zero-index', 'no-id'],
    ['keep-alives', 'crlf', 'reasoning-content'],
    ['plain-body'],
  ]) {
    world.model.script({ ...readBoth, reasoning: 'Hmm', quirks }, { text: 'Both', quirks });
    assert.equal(await world.chat('Read both'), 'Both', `${quirks}`);
    assert.match(last(world).results[0].text, /apples/);
    assert.match(last(world).results[1].text, /bread/);
  }
});

test('a stream that just ends is a failure, never silence', async (t) => {
  const world = await startWorld(t, { files });
  world.model.script({ quirks: ['no-finish'] }, { ...read('a.txt'), quirks: ['no-finish'] });
  assert.match(await world.chat('hi'), /could not answer.*broke off/);
  assert.match(await world.chat('Read a.txt'), /could not answer.*broke off/);
  assert.deepEqual(world.sql('SELECT * FROM calls'), []);
});

test('a wrong call goes back as an error, in a history that the server takes', async (t) => {
  const world = await startWorld(t, { files });
  const calls = [...call('read_file', '{"path": "a.t').calls, ...call('read file!').calls];
  world.model.script({ calls });
  assert.equal(await world.chat('Read a.txt'), 'OK');
  assert.deepEqual(
    last(world).results.map(({ isError }) => isError),
    [true, true],
  );
});

test('a call written as JSON runs, and other JSON is an answer', async (t) => {
  const world = await startWorld(t, { files });
  world.model.script('{"name": "read_file", "parameters": {"path": "a.txt"}}', 'Apples');
  assert.equal(await world.chat('Read a.txt'), 'Apples');
  assert.match(last(world).results[0].text, /apples/);
  world.model.script('{"name": "Marta"}');
  assert.equal(await world.chat('My name, as JSON'), '{"name": "Marta"}');
});

test("Groq's tool_use_failed is tried once more", async (t) => {
  const world = await startWorld(t);
  const code = 'tool_use_failed';
  world.model.script({ status: 400, code }, 'Second try');
  assert.equal(await world.chat('hi'), 'Second try');
  world.model.respond = () => ({ streamError: 'Failed to call a function', code });
  assert.match(await world.chat('hi'), /could not answer.*Failed to call/);
  assert.equal(world.model.requests.length, 4);
});

test('a short Retry-After is waited out, but not for ever', async (t) => {
  const world = await startWorld(t);
  const busy = { status: 429, headers: { 'retry-after-ms': 10 } };
  world.model.script(busy, { status: 503, headers: { 'retry-after': new Date().toUTCString() } });
  assert.equal(await world.chat('hi'), 'OK');
  world.model.respond = () => busy;
  assert.match(await world.chat('hi'), /could not answer.*429/);
  assert.equal(world.model.requests.length, 6);
  world.model.respond = () => ({ status: 429, headers: { 'retry-after-ms': 5001 } });
  assert.match(await world.chat('hi'), /could not answer.*429/);
  assert.equal(world.model.requests.length, 7);
});

test('more than 128 calls in one answer fail it, and none runs', async (t) => {
  const world = await startWorld(t, { files });
  const written = JSON.stringify(Array(129).fill({ name: 'list_dir', arguments: {} }));
  for (const step of [{ calls: Array(129).fill(read('a.txt').calls[0]) }, written]) {
    world.model.respond = () => step;
    assert.match(await world.chat('Read it'), /could not answer.*more than 128 calls/);
  }
  assert.deepEqual(world.sql('SELECT * FROM calls'), []);
});

test('a stream that never ends is cut off at 64 MiB', async (t) => {
  const keepAlive = `:${' '.repeat(1 << 16)}\n`;
  const endless = createServer((_, response) => {
    const pour = () => void response.write(keepAlive, (error) => error || pour());
    pour();
  });
  await once(endless.listen(0, '127.0.0.1'), 'listening');
  t.after(() => endless.close());
  const settings = { LLM_BASE_URL: `http://127.0.0.1:${endless.address().port}/v1` };
  const world = await startWorld(t, { settings });
  assert.match(await world.chat('hi'), /could not answer.*broke off.*(64 MiB|65536 KiB)/);
});

test('the request follows what the model turns out to take', async (t) => {
  const world = await startWorld(t, { settings: { LLM_TEMPERATURE: '0,5', REPLY_TOKENS: 500 } });
  await world.chat('hi');
  assert.deepEqual([last(world).body.max_tokens, last(world).body.temperature], [500, 0.5]);
  Object.assign(world.model.server, { takesMaxTokens: false, takesTools: false });
  assert.equal(await world.chat('hi'), 'OK');
  assert.equal(last(world).body.max_completion_tokens, 500);
  assert.match(world.read('state/cronclaw.log'), /cannot call tools/);
});

test('a model without vision is told that an image is missing', async (t) => {
  const world = await startWorld(t, { files: { 'state/workspace/dot.png': png(8) } });
  world.model.server.takesImages = false;
  world.model.script(read('dot.png'), 'I cannot see it');
  assert.equal(await world.chat('What is in dot.png?'), 'I cannot see it');
  assert.match(last(world).results[0].text, /image is left out/);
});

test('a reply cut at REPLY_TOKENS says so, and cut reasoning is no reply', async (t) => {
  const world = await startWorld(t);
  world.model.script({ text: 'Once upon', stop: 'length' }, { text: '<think>So', stop: 'length' });
  assert.match(await world.chat('A story'), /^Once upon…\s+\(Cut off/);
  assert.match(await world.chat('A riddle'), /could not answer.*REPLY_TOKENS/);
});

test('a long turn stays inside the default window, and keeps the request', async (t) => {
  const world = await startWorld(t);
  for (let n = 1; n <= 10; n++) {
    world.write(`state/workspace/${n}.txt`, `chapter ${n}\n${'word after word\n'.repeat(5000)}`);
    world.model.script(read(`${n}.txt`));
  }
  assert.equal(await world.chat('Sum up all ten chapters'), 'OK');
  world.model.requests.slice(1).forEach(({ prompt, results, body }, index) => {
    assert.match(prompt, /Sum up all ten chapters/);
    assert.match(results.at(-1).text, new RegExp(`chapter ${index + 1}\n`));
    const shown = body.messages.map((m) => m.content + JSON.stringify(m.tool_calls ?? ''));
    const { length } = shown.join('') + JSON.stringify(body.tools);
    assert.ok(length / 4 < 4096 - 768, `${length} characters`);
  });
  assert.match(JSON.stringify(last(world).body), /cut to fit/);
});

test('a server with a smaller window gets less, or the owner is told', async (t) => {
  const world = await startWorld(t, { settings: { CONTEXT_TOKENS: 32768 } });
  world.write('state/workspace/long.txt', 'word after word\n'.repeat(5000));
  const overflow = { status: 400, code: 'exceed_context_size_error' };
  world.model.respond = ({ bytes }) => (bytes > 16_000 ? overflow : 'It fits');
  world.model.script(read('long.txt'));
  assert.equal(await world.chat('Read long.txt'), 'It fits');
  world.model.respond = () => overflow;
  assert.match(await world.chat('hi'), /could not answer.*CONTEXT_TOKENS/);
});

test('a server that is not there is named', async (t) => {
  const world = await startWorld(t);
  world.set({ LLM_BASE_URL: `${world.model.url}/wrong` });
  assert.match(await world.chat('hi'), /could not answer.*404.*LLM_BASE_URL/);
  await world.model.close();
  assert.match(await world.chat('hi'), /could not answer.*cannot reach.*LLM_BASE_URL/);
});

test("doctor compares CONTEXT_TOKENS with the server's window, at no cost", async (t) => {
  const world = await startWorld(t, { settings: { CONTEXT_TOKENS: 8192 } });
  for (const [server, expected] of [
    [{ kind: 'ollama' }, /FAIL .*window of 4096.*OLLAMA_CONTEXT_LENGTH/],
    [{ kind: 'ollama', isLoaded: false }, /FAIL .*window of 4096/],
    [{ kind: 'llama.cpp' }, /FAIL .*window of 4096.*larger -c/],
    [{ kind: 'llama.cpp', window: 8192, takesTools: false }, /ok .*8192.*has no tools/],
    [{ kind: 'openai' }, /ok .*does not tell its window/],
  ]) {
    Object.assign(world.model.server, server);
    assert.match((await world.run(['doctor'])).stdout, expected);
  }
  world.set({ LLM_MODEL: 'another' });
  assert.match((await world.run(['doctor'])).stdout, /FAIL .*no model another.*LLM_MODEL/);
  assert.equal(world.model.requests.length, 0);
});
