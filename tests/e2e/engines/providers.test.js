// A strict stand-in for each OpenAI-compatible service, under the default settings.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { png } from '../../support/png.js';
import { HOUR, call, startWorld } from '../../support/world.js';

const files = { 'state/workspace/a.txt': 'apples', 'state/workspace/dot.png': png(8) };
const read = (path) => call('read_file', { path });
const last = (world) => world.model.requests.at(-1);
const steps = (world) => last(world).body.messages.filter((message) => message.tool_calls);
const reasoning = 'She wants the files';

async function start(t, server, settings) {
  const world = await startWorld(t, { files, settings });
  Object.assign(world.model.server, { window: 65_536, ...server });
  return world;
}

// The complaints that teach cronclaw something, each needed once, and a further check.
const PROVIDERS = {
  openai: [[], (world) => assert.equal(last(world).body.max_tokens, 16_384)],
  'openai-reasoning': [[/v1\/responses/, /temperature/], (world) => {
    const [, { content }] = last(world).body.input;
    assert.ok(content.at(-2).prompt_cache_breakpoint && !content.at(-1).prompt_cache_breakpoint);
  }],
  gemini: [[]],
  deepseek: [[]],
  mistral: [[/stream_options/, /after role 'tool'/], (world) =>
    assert.deepEqual(steps(world)[0].content,
      [{ type: 'thinking', thinking: [{ type: 'text', text: reasoning }] }])],
  openrouter: [[], async (world) => {
    assert.equal(last(world).body.max_tokens, 4000);
    assert.match(await world.chat('/usage'), /Today: 5 model calls.*\$0\.06/);
  }],
  groq: [[/stream_options/, /channel/, /channel/]],
  vllm: [[], (world) => assert.equal(last(world).body.max_tokens, 12_288)],
  ollama: [[], (world) => assert.equal(steps(world)[0].reasoning, reasoning)],
};

for (const [kind, [complaints, check]] of Object.entries(PROVIDERS)) {
  test(`${kind}: a conversation with two calls and a picture, and doctor`, async (t) => {
    const world = await start(t, { kind }, { LLM_TEMPERATURE: 0.5 });
    const { model } = world;
    model.script({ ...read('a.txt'), reasoning }, { ...read('dot.png'), reasoning }, 'Both');
    assert.equal(await world.chat('Read both'), 'Both');
    assert.match(last(world).results[0].text, /apples/);
    assert.equal(last(world).images.length, 1);
    model.script({ ...read('a.txt'), reasoning }, 'Again');
    assert.equal(await world.chat('And again'), 'Again');
    assert.equal(model.rejected.length, complaints.length, `${model.rejected}`);
    complaints.forEach((complaint, index) => assert.match(model.rejected[index], complaint));
    await check?.(world);
    assert.match((await world.run(['doctor'])).stdout, /ok +model +stand-in at/);
  });
}

test('Claude behind such a server gets a cache mark after the history', async (t) => {
  const world = await start(t, { kind: 'openrouter' }, { LLM_MODEL: 'anthropic/claude-sonnet' });
  await world.chat('hi', 'again');
  const { content } = last(world).body.messages[1];
  assert.deepEqual(content.map((part) => Boolean(part.cache_control)), [false, false, true, false]);
});

test('a server without tools is asked without them, however it says so', async (t) => {
  const world = await start(t, { takesTools: false });
  for (const kind of ['vllm', 'openrouter']) {
    world.model.server.kind = kind;
    assert.equal(await world.chat('hi'), 'OK');
    assert.match(last(world).prompt, /cannot call tools/);
  }
});

test("the window is the server's, even of an Ollama that has yet to load the model", async (t) => {
  const world = await start(t, { isLoaded: false, window: 32_768 });
  await world.chat(`${'abc '.repeat(9000)}end`);
  assert.match(last(world).prompt, /abc end</);
  assert.equal(last(world).body.max_tokens, 6144);
  world.model.server.window = 8192;
  world.travel(HOUR);
  await world.chat('hi');
  assert.equal(last(world).body.max_tokens, 1536);
  world.set({ CONTEXT_TOKENS: 6000, REPLY_TOKENS: 500 });
  await world.chat('hi');
  assert.equal(last(world).body.max_tokens, 500);
});

test('a hosted model that tells no window sees the whole chat, with room to think', async (t) => {
  const world = await start(t, { kind: 'openai' });
  const earlier = Array.from({ length: 9 }, (_, n) => `part ${n} ${'abc '.repeat(300)}`);
  await world.chat(...earlier, `${'def '.repeat(9000)}end`);
  assert.match(last(world).prompt, /part 0 [^]*part 8 [^]*def end</);
  assert.equal(last(world).body.max_tokens, 16_384);

  world.model.script({ status: 400, message: 'the valid range of max_tokens is [1, 8192]' });
  assert.equal(await world.chat('hi'), 'OK');
  assert.equal(last(world).body.max_tokens, undefined);
});

for (const [kind, limit] of Object.entries({ TPM: 8000, ITPM: 7000, OTPM: 1000 })) {
  test(`Groq's allowance for a minute (${kind}) is learnt, and the message answered`, async (t) => {
    const world = await start(t, { kind: 'groq' });
    await world.chat('abc '.repeat(5000), 'def '.repeat(5000));
    world.model.server.allowances = { [kind]: limit };
    assert.equal(await world.chat('so?', 'and?'), 'OK\nOK');
    assert.equal(world.model.rejected.filter((message) => /TPM/.test(message)).length, 1);
  });
}

test("OpenRouter's providers are understood through its own error", async (t) => {
  const world = await start(t, { kind: 'openrouter' });
  const relayed = (metadata) => ({ status: 400, message: 'Provider returned error', metadata });
  world.model.script(read('dot.png'), relayed({ raw: "Unexpected role 'user' after role 'tool'" }));
  assert.equal(await world.chat('Look'), 'OK');
  assert.equal(last(world).images.length, 1);
  world.model.script(relayed({ error_type: 'context_length_exceeded' }));
  assert.equal(await world.chat('hi'), 'OK');
});

test("doctor takes an Azure deployment's name, and reads vLLM's window", async (t) => {
  const world = await start(t, { kind: 'azure' }, { CONTEXT_TOKENS: 100_000 });
  assert.match((await world.run(['doctor'])).stdout, /ok +model .*does not list that name/);
  world.model.server.kind = 'vllm';
  assert.match((await world.run(['doctor'])).stdout, /FAIL +model .*window of 65536/);
});

test("a call in any common template's text is run or asked for again, never sent", async (t) => {
  const world = await start(t, {});
  const json = '{"path": "a.txt"}';
  for (const text of [
    '<tool_call>\n<function=read_file>\n<parameter=path>\na.txt\n</parameter>\n</function>',
    '<tool_call>read_file<arg_key>path</arg_key><arg_value>a.txt</arg_value></tool_call>',
    `Let me look. <function=read_file>${json}</function>`,
    `<|python_tag|>{"name": "read_file", "parameters": ${json}}`,
    `[TOOL_CALLS][{"name": "read_file", "arguments": ${json}}]`,
    `[TOOL_CALLS]read_file[ARGS]${json}`,
    `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read_file<｜tool▁sep｜>${json}<｜tool▁call▁end｜>`,
    `<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>${json}`,
    `<|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>${json}<|tool_call_end|>`,
    '<function_calls><invoke name="read_file"><parameter name="path">a.txt</parameter></invoke>',
  ]) {
    world.model.script(text, 'Apples');
    assert.equal(await world.chat('Read a.txt'), 'Apples', text);
    assert.match(last(world).results[0]?.text ?? '', /apples/, text);
  }
  for (const text of [
    '[read_file(path="a.txt")]',
    '```tool_code\nprint(default_api.read_file(path="a.txt"))\n```',
    `I will look.\n{"name": "read_file", "arguments": ${json}}`,
    `I will look.\n{"tool": "read_file", "args": ${json}}`,
    `I will look.\n{"type": "function", "function": {"name": "read_file", "arguments": ${json}}}`,
    `{\n  "action": "read_file",\n  "action_input": ${json}\n}`,
    `Thought: I must look.\nAction: read_file\nAction Input: ${json}`,
    `<chat_call tool="read_file">${json}</chat_call>`,
    '<tool_call>{"name": "read_file", "arguments": {"path": </tool_call>',
  ]) {
    world.model.script(text, 'Sorry');
    assert.equal(await world.chat('Read a.txt'), 'Sorry', text);
    assert.match(last(world).prompt, /wrote a call as text/);
  }
  world.model.script('Qwen writes `<tool_call>{"name": "read_file"}` for that.');
  assert.match(await world.chat('How does it look?'), /^Qwen writes/);
  world.model.respond = () => '[read_file(path="a.txt")]';
  assert.match(await world.chat('Read a.txt'), /^I could not answer[^(]*as text[^(]*$/);
});
