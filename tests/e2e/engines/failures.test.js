// Empty answers, caps, FALLBACK_MODEL, /model and the trial of a model.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR, MARTA_ID, MINUTE, call, startWorld } from '../../support/world.js';

const last = (world) => world.model.requests.at(-1);

/** Gives what the phone gets in answer. */
async function say(world, text) {
  const count = world.telegram.sent.length;
  if (text) world.telegram.receive({ from: MARTA_ID, text });
  await world.run(['poll']);
  return world.telegram.sent.slice(count).map((message) => message.text).join('\n');
}

for (const engine of ['openai', 'claude']) {
  const start = (t, more) =>
    startWorld(t, { engine, telegram: true, settings: { CLAUDE_CODE_MAX_RETRIES: 0, ...more } });

  test(`${engine}: an empty answer is tried again, then reported with what was done`, async (t) => {
    const world = await start(t);
    const empty = { reasoning: 'Hmm', text: '<think>So.</think>' };
    world.model.script(empty, 'Hello');
    assert.equal(await say(world, 'hi'), 'Hello');
    world.model.script(call('set_reminder', { text: 'bins', at: '+2h' }));
    world.model.respond = () => empty;
    assert.match(await say(world, 'remind me'), /could not answer.*empty answer[^]*done[^]*#1/);
    assert.match(await say(world, '/status'), /empty answer/);
  });

  test(`${engine}: a cap that comes as a 400 makes the message wait`, async (t) => {
    const world = await start(t);
    for (const message of ['You have reached your specified API usage limits.',
      "You're out of extra usage."]) {
      world.model.respond = () => ({ status: 400, message });
      assert.match(await say(world, 'hi'), /kept and waits/);
      world.model.respond = () => 'Back';
      world.travel(HOUR);
      assert.equal(await say(world), 'Back');
    }
  });

  test(`${engine}: the other engine takes over in mid-turn, which is told once`, async (t) => {
    const other = engine === 'claude' ? 'openai' : 'claude';
    const world = await start(t, { FALLBACK_MODEL: other });
    let isDown = true;
    world.model.script(call('set_reminder', { text: 'bins', at: '+9h' }));
    world.model.respond = (request) =>
      (isDown && request.engine === engine ? { status: 429 } : `By ${request.engine}`);
    const said = await say(world, 'remind me');
    assert.match(said, /answers until .* is back/);
    assert.match(said, new RegExp(`By ${other}`));
    assert.match(last(world).prompt, /<chat_call tool="set_reminder" state="done"/);
    assert.match(await say(world, '/model'), new RegExp(`in its place: ${other}`));
    world.travel(6 * MINUTE);
    assert.equal(await say(world, 'still?'), `By ${other}`);
    isDown = false;
    world.travel(6 * MINUTE);
    assert.equal(await say(world, 'and now?'), `By ${engine}`);
  });

  test(`${engine}: doctor --live finds a model that does not call tools`, async (t) => {
    const world = await startWorld(t, { engine });
    assert.match((await world.run(['doctor', '--live'])).stdout, /FAIL +model .*did not call/);
    world.model.script(call('get_word'), 'Marigold');
    assert.match((await world.run(['doctor', '--live'])).stdout, /ok +model +\S+ called a tool/);
    if (engine === 'claude') assert.match((await world.run(['doctor'])).stdout, /costly Opus/);
  });
}

test("Gemini's 400 for a wrong key keeps a message; OpenRouter's 403 holds up none", async (t) => {
  const world = await startWorld(t, { telegram: true });
  world.model.server.kind = 'gemini';
  world.model.script({ status: 400, message: 'Please pass a valid API key' });
  assert.match(await say(world, 'hi'), /Check OPENAI_API_KEY[^]*kept and waits/);
  world.travel(HOUR);
  assert.equal(await say(world), 'OK');

  world.model.server.kind = 'openrouter';
  for (const message of ['It requires moderation. Your input was flagged for "violence".',
    'Request blocked: prompt injection patterns detected']) {
    world.model.script({ status: 403, message });
    assert.match(await say(world, 'hi'), /^I could not answer(?![^]*(waits|API_KEY))/);
    assert.equal(await say(world, 'and this?'), 'OK');
  }
});

test("init names the model, gives Anthropic's terms, and ends with a trial", async (t) => {
  const world = await startWorld(t, { engine: 'claude', settings: { CLAUDE_MODEL: 'haiku' } });
  const run = world.start(['init', '--channel', 'terminal'], { input: null });
  let answered = 0;
  const timer = setInterval(() => {
    if (run.stdout.length === answered || !run.stdout.endsWith(': ')) return;
    answered = run.stdout.length;
    run.stdin.write(run.stdout.includes('Try it now') ? 'yes\n' : '\n');
  }, 5);
  const { stdout } = await run.done.finally(() => clearInterval(timer));
  assert.match(stdout, /subscription for one person[^]*For a household or guests, use a key/);
  assert.match(stdout, /The model is haiku\.[^]*did not call its tool[^]*no useful answers/);
});

test('a fallback on another server gets no key; when both fail the message waits', async (t) => {
  const spare = await startWorld(t);
  const settings = { FALLBACK_MODEL: `small@${spare.model.url}/v1` };
  const world = await startWorld(t, { telegram: true, settings });
  world.model.respond = () => ({ status: 503 });
  spare.model.script({ status: 503 });
  assert.match(await say(world, 'hi'), /FALLBACK_MODEL failed too[^]*kept and waits/);
  world.travel(MINUTE);
  assert.match(await say(world), /OK/);
  assert.equal(last(spare).body.model, 'small');
  assert.equal(last(spare).headers.authorization, undefined);
});

test('/model shows and switches, and a wrong name changes nothing', async (t) => {
  const world = await startWorld(t);
  assert.match(await world.chat('/model'), /Model: openai:stand-in/);
  assert.match(await world.chat('/model nope'), /Nothing was changed.*nope; it has stand-in(?!.*LLM_MODEL)/);
  assert.match(await world.chat(`/model a@${world.model.url}/v1`), /just a model's name/);
  assert.match(await world.chat('/model claude:haiku', 'hi'), /haiku answers from now on/);
  assert.match(last(world).body.model, /haiku/);
  await world.chat('/model default', 'hi');
  assert.equal(last(world).engine, 'openai');
});
