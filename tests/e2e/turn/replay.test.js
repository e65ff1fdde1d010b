// The flight recorder in a terminal, and replay.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { MARTA, startPhones } from '../../support/phones.js';
import { PNG } from '../../support/tools.js';
import { HOUR, call, plan, startWorld } from '../../support/world.js';

const READ = call('read_file', { path: 'list.md' });
const WRITE = call('write_file', { path: 'copy.md', content: 'milk' });
const json = async (world, ...args) => JSON.parse(await world.output(['runs', ...args, '--json']));

/** Run 1 reads a file, asks, and after a yes writes another. */
async function worldWithRun(t, engine) {
  const world = await startWorld(t, { engine, files: { 'state/workspace/list.md': 'milk' } });
  world.set({ AUTO_APPROVE: 'low' });
  world.model.script(READ, WRITE, plan(['write_file', 'copy.md']), 'Copied.');
  assert.match(await world.chat('copy my list', 'yes'), /Copied\./);
  return world;
}

for (const engine of ['openai', 'claude']) {
  test(`a turn on ${engine} is recorded whole, and replays without any effect`, async (t) => {
    const world = await worldWithRun(t, engine);
    const [first] = world.model.requests;
    const [listed] = await json(world);
    assert.deepEqual([listed.id, listed.request, listed.state, listed.engine, listed.steps],
      [1, 'copy my list', 'done', engine, 4]);

    const { events } = await json(world, '1');
    assert.deepEqual(events.map((event) => event.tool ?? event.purpose ?? event.type), [
      'received', 'answer', 'answer', 'read_file', 'answer', 'write_file', 'plan', 'plan', 'sent',
      'choice', 'answer', 'answer', 'sent',
    ]);
    assert.ok(first.prompt.includes(events[1].context.prompt.trim()));
    assert.ok(events[2].input_tokens > 0);
    const { risk, taint, mandate, verdict } = events[5];
    assert.deepEqual([risk, mandate, verdict],
      ['medium', 'the plan names it', 'the owner said yes']);
    assert.match(taint, /list\.md/);
    assert.equal(events.at(-1).fate, 'delivered');
    assert.match(await world.output(['runs']), /1 .* done +4 .* copy my list/);
    assert.match(await world.output(['runs', '1']), /call write_file[^]*mandate: the plan names it/);

    fs.rmSync(world.path('state/workspace'), { recursive: true });
    const store = fs.readFileSync(world.path('state/cronclaw.db'));
    world.model.script(READ, WRITE, 'Copied again.');
    assert.match(await world.output(['replay', '1']), /^1\/1 matched .* Copied again\./);
    const replayed = world.model.requests.at(-1);
    assert.equal(replayed.prompt, first.prompt);
    assert.deepEqual(replayed.tools, first.tools);
    assert.match(replayed.results[0].text, /milk/);
    assert.equal(world.read('state/workspace/copy.md'), null);
    assert.ok(store.equals(fs.readFileSync(world.path('state/cronclaw.db'))));

    world.model.respond = () => READ;
    assert.match(await world.output(['replay', '1']), /^1\/1 step_limit/);
  });
}

test('replays are tallied by outcome, with the model and engine that were asked for', async (t) => {
  const world = await worldWithRun(t);
  world.model.script(
    READ, call('write_file', '{"content": "milk", "path": "copy.md"}'), 'Done.',
    READ, call('write_file', { path: './copy.md', content: 'MILK' }), 'Done.',
    READ, 'I would rather not.',
    'Nor would I.',
    call('run_shell', { command: 'touch made' }));
  const output = await world.output(['replay', '1', '--times', '5', '--model', 'other']);
  assert.deepEqual([...output.matchAll(/^\d\/5 (\w+)/gm)].map(([, outcome]) => outcome),
    ['matched', 'matched_targets', 'fewer_calls', 'fewer_calls', 'diverged']);
  assert.match(output, /diverged .* run_shell .*touch made/);
  assert.match(output, /5 replays with \S+ \(avg [\d.]+s\):\n[^]*fewer_calls +2 +40%/);
  assert.match(JSON.stringify(world.model.requests.at(-1).body), /model\\?":\\?"other/);
  assert.equal(world.read('state/workspace/made'), null);

  world.set({ ...world.model.env('claude'), ENGINE: 'openai' });
  assert.match(await world.output(['replay', '1', '--engine', 'claude']), /fewer_calls/);
  assert.equal(world.model.requests.at(-1).engine, 'claude');
});

test('a nudge is recorded, and repeated context is stored once', async (t) => {
  const world = await startWorld(t);
  world.model.script('I have set a reminder for 6pm.', 'Sorry, nothing is set.');
  await world.chat('remind me at 6pm', 'hello \x1b[2J', 'hello again');
  assert.match(await world.output(['runs', '1']), /nudge: .*no tool call did/);
  assert.ok(!(await world.output(['runs']) + await world.output(['runs', '2'])).includes('\x1b'));
  assert.deepEqual(
    world.sql('SELECT count(*) runs, count(DISTINCT system_piece) systems FROM invocations'),
    [{ runs: 4, systems: 1 }]);
});

test('what cannot be replayed says why', async (t) => {
  const world = await startWorld(t);
  assert.match(await world.output(['runs']), /No run has been recorded yet/);
  await world.chat('hello');
  const fails = async (args, code, message) => {
    const result = await world.run(args);
    assert.match(result.stderr, message);
    assert.equal(result.code, code);
  };
  await fails(['runs', '99'], 1, /there is no run 99/);
  await fails(['replay', '99'], 1, /there is no run 99/);
  await fails(['runs', 'last'], 2, /"last" is not a run's number/);
  await fails(['replay'], 2, /usage: cronclaw replay ID/);
  await fails(['replay', '1', '--times', '0'], 2, /--times is 0; expected 1 to 1000/);
  await fails(['replay', '1', '--engine', 'steam'], 2, /ENGINE/);
  world.model.script({ status: 401, message: 'wrong key' });
  await fails(['replay', '1'], 1, /wrong key/);

  world.travel(32 * 24 * HOUR);
  await world.poll();
  await fails(['replay', '1'], 1, /older than RETENTION_DAYS/);
  assert.match(await world.output(['runs', '1']), /text: hello/);
});

test('a replay shows the same picture, and is refused once that is gone', async (t) => {
  const world = await startPhones(t);
  await world.say(MARTA, { text: 'what is it?', file: { data: PNG, mimetype: 'image/png' } });
  assert.match(await world.output(['replay', '1']), /^1\/1 matched/);
  assert.deepEqual(world.model.requests[1].images, [{ type: 'image/png', data: PNG }]);
  fs.rmSync(world.path('state/media'), { recursive: true });
  const { code, stderr } = await world.run(['replay', '1']);
  assert.match(stderr, /a picture that is no longer kept/);
  assert.equal(code, 1);
});
