// What holds on both engines. The claude engine runs the real CLI.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { HOUR, MARTA, MARTA_ID, MINUTE, RUI, call, startWorld } from '../../support/world.js';
import { png } from '../../support/png.js';

const NOTES = { 'state/workspace/notes.txt': 'dentist: Thursday at 4' };
const readNotes = call('read_file', { path: 'notes.txt' });
const callCount = (world) => world.sql('SELECT count(*) AS n FROM calls')[0].n;

for (const engine of ['claude', 'openai']) {
  const start = (t, options = {}) =>
    startWorld(t, {
      engine,
      files: NOTES,
      ...options,
      settings: { CLAUDE_CODE_MAX_RETRIES: 0, ...options.settings },
    });

  describe(engine, () => {
    test('narration and reasoning never reach the chat', async (t) => {
      const world = await start(t);
      world.model.script(
        { text: 'Let me check her notes', reasoning: 'I need the file', ...readNotes },
        { text: '<think>It says Thursday.</think>Thursday at 4', reasoning: 'Found it' },
      );
      assert.equal(await world.chat('When is the dentist?'), 'Thursday at 4');
      const [, second] = world.model.requests;
      assert.match(second.prompt, /When is the dentist\?/);
      assert.match(second.results[0].text, /dentist: Thursday at 4/);
      assert.deepEqual(world.model.rejected, []);
    });

    test('calls of one message run in order, and a failed one is marked', async (t) => {
      const world = await start(t);
      world.model.script({ calls: [...call('read_file').calls, ...readNotes.calls] });
      assert.equal(await world.chat('Read my notes'), 'OK');
      const [wrong, right] = world.model.requests[1].results;
      assert.deepEqual([wrong.isError, right.isError], [true, false]);
      assert.match(wrong.text, /path/);
    });

    test('an image in a tool result reaches the model as an image', async (t) => {
      const world = await start(t, { files: { 'state/workspace/dot.png': png(8) } });
      world.model.script(call('read_file', { path: 'dot.png' }), 'A black square');
      assert.equal(await world.chat('What is in dot.png?'), 'A black square');
      assert.deepEqual(world.model.requests[1].images, [{ type: 'image/png', data: png(8) }]);
    });

    test('a question ends the run without another request', async (t) => {
      const world = await start(t, { settings: { AUTO_APPROVE: 'low' } });
      const write = call('write_file', { path: 'list.txt', content: 'milk' });
      world.model.script({ calls: [...write.calls, ...readNotes.calls] });
      assert.match(await world.chat('Start a list'), /list\.txt/);
      assert.equal(world.model.requests.length, 1);
      assert.equal(callCount(world), 1);
      assert.deepEqual(world.processes(), []);
    });

    test('a broken stream is a failure, and runs no tool', async (t) => {
      const world = await start(t);
      for (const fault of [{ cut: true }, { streamError: 'out of memory' }]) {
        world.model.respond = () => ({ text: 'Half a', ...readNotes, ...fault });
        const said = await world.chat('Read my notes');
        assert.match(said, /could not answer.*(broke off|out of memory)/);
        assert.doesNotMatch(said, /Half a/);
      }
      assert.equal(callCount(world), 0);
    });

    test('a call cut at the length limit does not run, and the model hears why', async (t) => {
      const world = await start(t);
      world.model.script({ ...readNotes, stop: 'length' });
      assert.equal(await world.chat('Read my notes'), 'OK');
      assert.match(world.model.requests[1].results[0].text, /cut off .* did not run/);
      assert.equal(callCount(world), 0);
    });

    test('a hung server ends the turn, naming the setting', async (t) => {
      const settings = { CLAUDE_TIMEOUT_MS: 1000, LLM_TIMEOUT_MS: 300 };
      const world = await start(t, { settings });
      world.model.respond = () => ({ ...readNotes, hang: 'midway' });
      assert.match(await world.chat('hi'), /could not answer.*(CLAUDE|LLM)_TIMEOUT_MS/);
      assert.equal(callCount(world), 0);
      assert.deepEqual(world.processes(), []);
    });

    test('a refusal is reported, and a key in an error is not', async (t) => {
      const world = await start(t);
      world.model.respond = () => ({ stop: 'refusal' });
      assert.match(await world.chat('hi'), /could not answer/);
      const key = world.settings.OPENAI_API_KEY;
      world.model.respond = () => ({ status: 401, message: `Incorrect key: ${key}` });
      const said = await world.chat('hi again');
      assert.match(said, /could not answer.*_API_KEY/);
      assert.ok(!said.includes(key));
    });

    test('"hi" with every tool costs at most 8 KB', async (t) => {
      // With a subscription the claude CLI adds most, and searching is on offer.
      const login = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token' };
      const world = await start(t, { settings: { CONTEXT_TOKENS: 32768, ...login } });
      await world.chat('hi');
      const [{ bytes, tools }] = world.model.requests;
      assert.ok(tools.includes('run_shell') && tools.includes('web_fetch'));
      assert.ok(bytes <= 8000, `${bytes} bytes`);
    });

    test('a cap that names a far reset is tried again after a week', async (t) => {
      const settings = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token' };
      const world = await start(t, { telegram: true, settings });
      world.model.script({ capUntil: world.now() + 30 * 24 * HOUR });
      world.telegram.receive({ from: MARTA_ID, text: 'hi' });
      await world.run(['poll']);
      for (const [hours, requests] of [[7 * 24 - 1, 1], [2, 2]]) {
        world.travel(hours * HOUR);
        await world.poll();
        assert.equal(world.model.requests.length, requests);
      }
      assert.equal(world.telegram.sent.at(-1).text, 'OK');
    });

    test('a usage cap stays out of the group, and the question waits', async (t) => {
      const settings = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token' };
      const world = await start(t, { whatsapp: true, settings });
      const family = world.wa.group({ name: 'Family', members: [MARTA, RUI] });
      world.set({ AUTHORIZED_GROUPS: family });
      world.model.script({ capUntil: world.now() + 2 * HOUR });
      world.model.respond = () => 'It says "out of extra usage" when the plan is spent.';
      world.wa.receive({ group: family, from: RUI, text: 'What does that error mean?' });
      await world.run(['poll']);
      world.travel(HOUR);
      await world.run(['poll']);
      assert.equal(world.model.requests.length, 1);
      assert.deepEqual(
        world.wa.sent.map(({ to }) => to),
        [MARTA],
      );

      world.travel(HOUR + MINUTE);
      await world.poll();
      assert.deepEqual(
        world.wa.sent.slice(1).map(({ to, text }) => [to, text]),
        [[family, 'It says "out of extra usage" when the plan is spent.']],
      );
    });
  });
}
