import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import test from 'node:test';
import { HOUR, MARTA, MINUTE, RUI, call, plan, startWorld, until } from '../../support/world.js';

const NOTE = 'state/workspace/note.md';
const append = (content, path = 'note.md') => call('write_file', { path, content, append: true });
/** Under the stricter setting a write is the simplest call that asks. */
const startAsking = (t, options) =>
  startWorld(t, { ...options, settings: { AUTO_APPROVE: 'low' } });
/** A command that lasts, and that no other test runs. */
const sleepOf = (world) => `sleep 600.${new URL(world.model.url).port}`;
const isSleeping = (world) => spawnSync('pgrep', ['-xf', sleepOf(world)]).status === 0;
const lastSent = (world) => world.wa.sent.at(-1).text;

async function say(world, text, more = {}) {
  world.wa.receive({ from: MARTA, text, ...more });
  await world.poll();
}

for (const engine of ['claude', 'openai']) {
  test(`${engine}: one run asks, a later one acts once, and /undo restores`, async (t) => {
    const original = 'first\r\n';
    const world = await startAsking(t, { engine, whatsapp: true, files: { [NOTE]: original } });
    await world.poll();
    world.model.script(append('second\n'));
    await say(world, 'add a line to my note');
    assert.match(lastSent(world), /May I .*note\.md[^]*\+ second[^]*yes/);
    assert.equal(world.read(NOTE), original);
    assert.equal(world.model.requests.length, 1);

    world.model.script(append('second\n'), 'There you go.');
    await say(world, 'yes');
    assert.equal(world.read(NOTE), `${original}second\r\n`);
    assert.match(lastSent(world), /^There you go\.\n\n✎ note\.md: \+ second · \/undo$/);
    assert.match(world.model.requests.at(-1).results[0].text, /Not repeated/);

    await say(world, '/undo');
    assert.equal(world.read(NOTE), original);
  });

  test(`${engine}: "hi" with every tool offered makes a request of at most 8 KB`, async (t) => {
    const world = await startWorld(t, { engine });
    await world.chat('hi');
    const [{ bytes, tools }] = world.model.requests;
    assert.ok(tools.length >= 15, `only ${tools}`);
    assert.ok(bytes <= 8000, `${bytes} bytes`);
  });

  test(`${engine}: /stop and /panic end a turn with all its children`, async (t) => {
    const world = await startAsking(t, { engine, whatsapp: true });
    const serving = world.start(['serve']);
    await world.wa.waitForReady();
    const stops = [
      () => world.wa.receive({ from: MARTA, text: '/stop' }),
      () => world.output(['panic']),
    ];
    for (const [index, stop] of stops.entries()) {
      world.write(`state/workspace/beat${index}.sh`, sleepOf(world));
      world.model.script(call('run_shell', { command: `sh beat${index}.sh` }));
      world.wa.receive({ from: MARTA, text: 'run it' });
      await until(() => world.sql('SELECT 1 FROM questions WHERE delivered_at').length > index);
      world.wa.receive({ from: MARTA, text: 'yes' });
      await until(() => isSleeping(world));
      await stop();
      await until(() => world.turnProcesses().length === 0 && !isSleeping(world));
    }
    await serving.stop();
    assert.deepEqual(world.sql('SELECT state FROM calls'), [
      { state: 'interrupted' },
      { state: 'interrupted' },
    ]);
    assert.equal(world.model.requests.length, 2);
  });
}

test('an answer counts only if sent after the question and within a day', async (t) => {
  const world = await startAsking(t, { whatsapp: true });
  await world.poll();
  world.model.script(append('a'));
  await say(world, 'write a');
  await say(world, 'yes', { t: Math.floor(world.now() / 1000) - 30 });
  await say(world, 'yes', { from: RUI });
  assert.equal(world.read(NOTE), null);

  world.travel(24 * HOUR + MINUTE);
  await say(world, 'yes');
  assert.equal(world.read(NOTE), null);
  assert.ok(world.wa.sent.some(({ text }) => text.includes('No answer within a day')));

  world.model.script(append('b'));
  await say(world, 'write b');
  world.travel(23 * HOUR);
  world.wa.receive({ from: MARTA, text: '👍' });
  world.travel(2 * HOUR);
  await world.poll();
  assert.equal(world.read(NOTE), 'b', 'sent in time, although the machine was off');
});

test('a forwarded yes or command is not the owner speaking', async (t) => {
  const world = await startAsking(t, { whatsapp: true });
  await world.poll();
  world.model.script(append('a'));
  await say(world, 'write a');
  await say(world, 'yes', { forwarded: true });
  await say(world, '/panic', { forwarded: true });
  assert.equal(world.read(NOTE), null);
  assert.equal((await world.status()).panic, false);
});

test('an approved action is confirmed even when the model says nothing', async (t) => {
  const world = await startAsking(t);
  world.model.script(append('a'), 'SKIP_REPLY');
  assert.match(await world.chat('write a', 'yes'), /\n✎ note\.md.*\/undo$/);
});

test('a model stuck on one call has its effect once', async (t) => {
  const world = await startWorld(t);
  world.model.script(append('a'), append('a'), append('a'), append('b'), append('a'));
  await world.chat('write aba');
  assert.equal(world.read(NOTE), 'aba');
});

test('silence is a no', async (t) => {
  const world = await startAsking(t);
  world.model.script(append('a'));
  await world.chat('write a');
  world.travel(24 * HOUR + MINUTE);
  assert.match(await world.chat(''), /No answer within a day/);
  await world.chat('yes');
  assert.equal(world.read(NOTE), null);
});

test('after a no the call is not retried, even reworded', async (t) => {
  const world = await startAsking(t);
  world.model.script(append('a'), append('A'), 'Left alone.');
  const said = await world.chat('write a', 'no');
  assert.equal(said.match(/May I/g).length, 1);
  assert.match(said, /Left alone\.$/);
  assert.match(world.model.requests[1].prompt, /the owner said no/);
  assert.equal(world.read(NOTE), null);
});

test('a new request withdraws the question', async (t) => {
  const world = await startAsking(t);
  world.model.script(append('a'), 'It is noon.');
  assert.match(
    await world.chat('write a', '/status', 'what time is it?'),
    /Open questions: 1[^]*noon\.\nYou left my question open.*note\.md\.$/,
  );
  assert.match(world.model.requests[1].prompt, /note\.md: not done[^]*<chat_new>[^]*what time/);
  await world.chat('yes');
  assert.equal(world.read(NOTE), null);
});

test('"always" is for that file alone', async (t) => {
  const world = await startAsking(t);
  world.model.script(append('a'), 'OK', append('b'), 'OK');
  await world.chat('write a', 'always');
  assert.match(await world.chat('write b'), /^OK/);
  assert.equal(world.read(NOTE), 'ab');
  world.model.script(append('c', 'other.md'), append('d'));
  assert.match(await world.chat('write c'), /May I/);
  assert.doesNotMatch(await world.chat('/new', 'write d'), /May I/);
  assert.doesNotMatch(world.model.requests.at(-1).prompt, /write a/);
});

test('a yes rechecks the previewed file, panic and the budget', async (t) => {
  const world = await startAsking(t, { files: { [NOTE]: 'old\n' } });
  const replace = call('write_file', { path: 'note.md', content: 'new\n' });
  world.model.script(replace);
  await world.chat('replace it');
  world.write(NOTE, 'edited by hand\n');
  await world.chat('yes');
  assert.match(world.model.requests.at(-1).prompt, /changed after the owner was shown it/);

  world.model.script(replace);
  await world.chat('replace it');
  world.set({ DAILY_BUDGETS: 'write_file=0' });
  assert.match(await world.chat('yes'), /budget of 0 write_file calls is used up/);

  world.set({ DAILY_BUDGETS: undefined });
  world.model.script(replace, 'OK', replace);
  await world.chat('replace it');
  await world.output(['panic']);
  await world.chat('yes');
  assert.match(await world.chat('replace it'), /paused until the owner sends \/resume/);
  assert.equal(world.read(NOTE), 'edited by hand\n');

  assert.match(await world.output(['resume']), /allowed again/);
  world.model.script(replace);
  await world.chat('replace it', 'y');
  assert.equal(world.read(NOTE), 'new\n');
});

test('/plan is approved once, and covers only its medium steps', async (t) => {
  const world = await startAsking(t);
  world.model.script(
    plan(['write_file', './note.md'], ['run_shell', 'rm note.md'], ['teleport', '*']),
  );
  const shown = await world.chat('/plan write a note, then delete it');
  assert.match(shown, /1\. write_file note\.md \[medium\][^]*2\. run_shell rm note\.md \[high\]/);
  assert.doesNotMatch(shown, /teleport/);
  assert.deepEqual(world.model.requests[0].tools, ['submit_plan']);

  world.model.script(
    append('a'),
    call('run_shell', { command: 'rm note.md' }),
    append('b', 'other.md'),
  );
  assert.match(await world.chat('yes'), /^May I run this command\?\s+rm/);
  assert.equal(world.read(NOTE), 'a');
  assert.match(await world.chat('no'), /^May I .*other\.md/);

  world.model.script(plan(['write_file', '*']), plan());
  assert.match(await world.chat('/plan write something', 'no'), /dropped the plan/);
  assert.match(await world.chat('/plan say hello'), /nothing to plan/);
  assert.match(await world.chat('/plan'), /Say what to plan/);
});

test('a bad call goes back to the model, which can mend it', async (t) => {
  const world = await startWorld(t);
  world.model.script(
    call('erase_disk'),
    call('write_file', '{"path": '),
    call('write_file', { path: 'note.md' }),
    call('write_file', { path: 'note.md', content: 7, append: 'true' }),
  );
  assert.match(await world.chat('write 7'), /^OK/);
  const said = world.model.requests
    .at(-1)
    .results.map(({ text }) => text)
    .join('\n');
  assert.match(said, /no tool "erase_disk"[^]*invalid JSON[^]*"content" is missing/);
  assert.equal(world.read(NOTE), '7');
});

test('a claim with no call behind it gets one nudge, then a warning', async (t) => {
  const world = await startWorld(t);
  world.model.script('Added to your journal.', append('a'), 'Added to your journal.');
  assert.match(await world.chat('note a'), /^Added to your journal\.\n+✎ note\.md.*$/);
  assert.equal(world.read(NOTE), 'a');

  world.model.script('Yes, I added it to your journal.');
  assert.equal(await world.chat('did you?'), 'Yes, I added it to your journal.');

  world.model.respond = () => 'Added to your journal.';
  assert.match(await world.chat('note b'), /⚠ Despite the above, I did not save anything\.$/);
  assert.equal(world.model.requests.length, 6);
});

test('a call cut off by a kill is reported, not run again', async (t) => {
  const world = await startAsking(t);
  world.write('state/workspace/job.sh', `echo x >> note.md; ${sleepOf(world)}`);
  const job = call('run_shell', { command: 'sh job.sh' });
  world.model.script(job, job, 'Sorry.');
  await world.chat('run the job');
  const chat = world.start(['chat'], { input: 'yes\n' });
  await until(() => isSleeping(world));
  chat.kill();
  await until(() => world.processes().length === 0);
  assert.match(
    await world.chat(''),
    /Sorry[^]*interrupted while trying to run .*did not run it again/,
  );
  assert.equal(world.read(NOTE), null);
});

test('the audit log holds every call, without secrets', async (t) => {
  const secret = 'tok-for-the-tests-123';
  const world = await startWorld(t, { settings: { OPENAI_API_KEY: secret } });
  world.model.script(
    append(`key ${secret}\nPASSWORD=hunter22\n`),
    call('run_shell', { command: 'sudo id' }),
  );
  assert.match(await world.chat('save my key'), /⛔ I did not run .*never allow/);
  assert.match(world.read(NOTE), /hunter22/);
  const calls = world.sql('SELECT * FROM calls');
  assert.deepEqual(
    calls.map(({ tool, risk, state }) => [tool, risk, state]),
    [
      ['write_file', 'medium', 'done'],
      ['run_shell', 'blocked', 'refused'],
    ],
  );
  assert.doesNotMatch(JSON.stringify(calls) + world.read('state/cronclaw.log'), /hunter22|tok-for/);
});
