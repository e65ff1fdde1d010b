// The loop's limits: how often it answers, how much a turn takes, and how long it keeps trying.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { png } from '../../support/png.js';
import {
  HOUR, MARTA as MARTAS_NUMBER, MINUTE, call, startWorld, until,
} from '../../support/world.js';

const ROOMY = { CONTEXT_TOKENS: 100_000 };
const newPart = ({ prompt }) => prompt.slice(prompt.indexOf('<chat_new>'));

test('a guest over the hourly cap is not answered, and the owner hears once a day', async (t) => {
  const settings = { MAX_REPLIES_PER_HOUR: 1 };
  const world = await startPhones(t, { at: '2040-03-04T08:00:00Z', settings });
  for (const [hours, notices] of [[0, 1], [2, 1], [24, 2]]) {
    world.travel(hours * HOUR);
    assert.deepEqual([await world.say(RUI, 'one'), await world.say(RUI, 'two')], ['OK', '']);
    assert.equal(world.textsTo(MARTA).length, notices);
  }
  assert.equal(world.model.requests.length, 3);
});

test("an owner gets four times the cap, and then the owner's messages wait", async (t) => {
  const world = await startPhones(t, { settings: { MAX_REPLIES_PER_HOUR: 1 } });
  for (let turn = 0; turn < 4; turn++) assert.equal(await world.say(MARTA, 'hi'), 'OK');
  assert.match(await world.say(MARTA, 'the fifth'), /^Marta has had 4 replies.*messages wait/);
  world.travel(HOUR);
  assert.equal(await world.heard(MARTA), 'OK');
  assert.match(newPart(world.model.requests.at(-1)), /the fifth/);
});

test('past MAX_PARALLEL_TURNS the other chats wait, the quietest first', async (t) => {
  const ids = ['7000000003', '7000000004', '7000000005', '7000000006'];
  const settings = { MAX_PARALLEL_TURNS: 1, TELEGRAM_ALLOWED_USERS: ids.join() };
  const world = await startPhones(t, { settings });
  const now = Math.floor(world.now() / 1000);
  const secondsAgo = [10, 30, 0, 20];
  ids.forEach((from, i) => world.telegram.receive({ from, text: 'hi', t: now - secondsAgo[i] }));
  world.model.respond = () =>
    `${world.sql("SELECT 1 FROM turns WHERE state = 'running'").length} running`;
  await world.poll();
  const order = world.sql('SELECT key FROM turns t JOIN chats c ON c.id = chat_id ORDER BY t.id');
  assert.deepEqual(order, [1, 3, 0, 2].map((i) => ({ key: `telegram:${ids[i]}` })));
  assert.deepEqual(world.telegram.sent.map(({ text }) => text), Array(4).fill('1 running'));
});

test('someone who never pauses is answered after five times GATHER_MS', async (t) => {
  const world = await startPhones(t, { settings: { GATHER_MS: 60_000 } });
  for (let message = 1; message <= 6; message++) {
    world.telegram.receive({ from: MARTA, text: `part ${message}` });
    const run = world.start(['poll']);
    await until(() => world.sql("SELECT 1 FROM messages WHERE state = 'queued'")[message - 1]);
    await run.stop();
    world.travel(message < 6 ? 30_000 : 150_000);
  }
  assert.equal(world.model.requests.length, 0);
  assert.equal(await world.say(MARTA, 'part 7'), 'OK');
  const [{ waited }] = world.sql(`SELECT created_at - max(stored_at) AS waited FROM turns
                                  JOIN messages ON turn_id = turns.id WHERE NOT is_ours`);
  assert.ok(waited < 60_000, 'the last message began no wait of its own');
  assert.match(newPart(world.model.requests[0]), /part 1[^]*part 7/);
});

for (const [what, count, message, perTurn] of [
  ['200 messages', 201, { text: 'hi' }, [200, 1]],
  ['10 files', 11, { file: { data: png(), mimetype: 'image/png' } }, [10, 1]],
]) {
  test(`a turn takes ${what}, and the rest get the next`, async (t) => {
    const world = await startPhones(t, { settings: ROOMY });
    world.model.server.window = ROOMY.CONTEXT_TOKENS;
    for (let i = 0; i < count; i++) world.telegram.receive({ from: MARTA, ...message });
    await world.poll();
    const shown = world.model.requests.map((one) => newPart(one).match(/<chat_message/g).length);
    assert.deepEqual(shown, perTurn);
  });
}

test('quoted text is cut at 4,000 bytes, and a name at 100', async (t) => {
  const world = await startPhones(t);
  const fields = { reply_to_message: { message_id: 99, text: 'é'.repeat(2001) } };
  await world.say(MARTA, { text: 'this?', name: 'n'.repeat(101), fields });
  const [{ quoted, name }] = world.sql(
    'SELECT quoted, name FROM messages JOIN chats c ON c.id = chat_id WHERE NOT is_ours');
  assert.match(quoted, /^é{1998,2000}…$/);
  assert.match(name, /^n{97,100}…$/);
});

test('a send is tried 30 times, at most five minutes apart, and then given up', async (t) => {
  const world = await startPhones(t);
  const tries = () => world.telegram.requests
    .filter(({ method, params }) => method === 'sendMessage' && String(params.chat_id) === RUI);
  world.telegram.failSends(30);
  await world.say(RUI, 'hi');
  for (let tried = 1; tried < 30; tried++) {
    assert.equal(tries().length, tried);
    world.travel(5 * MINUTE);
    await world.run(['poll']);
  }
  world.travel(HOUR);
  await world.poll();
  assert.deepEqual([tries().length, world.textsTo(RUI)], [30, []]);
  assert.match(world.textsTo(MARTA).join(), /^A message to Rui was not delivered.*Unavailable$/);
});

test('a send is not given up within its first hour, however many tries it has had', async (t) => {
  const world = await startPhones(t);
  world.telegram.failSends(2);
  await world.say(RUI, 'hi');
  world.sql('UPDATE outbox SET attempts = 30, due_at = 0');
  await world.poll();
  world.travel(5 * MINUTE);
  assert.equal(await world.heard(RUI), 'OK');
});

test('a question whose first part is refused cannot be approved from its end', async (t) => {
  const world = await startPhones(t);
  world.set({ AUTO_APPROVE: 'low' });
  world.model.script(call('write_file', { path: 'a.txt', content: 'a long line\n'.repeat(400) }));
  world.telegram.refuseSends(1);
  world.telegram.receive({ from: MARTA, text: 'write it' });
  await world.run(['poll']);
  assert.deepEqual(world.textsTo(MARTA).map((text) => /was not delivered/.test(text)), [true]);
  await world.say(MARTA, 'yes');
  assert.equal(world.read('state/workspace/a.txt'), null);
});

test('a reply whose parts are all refused is reported once', async (t) => {
  const world = await startPhones(t);
  world.model.script('A long sentence. '.repeat(300));
  world.telegram.refuseSends(2);
  world.telegram.receive({ from: MARTA, text: 'tell me all' });
  await world.run(['poll']);
  assert.deepEqual(world.textsTo(MARTA).map((text) => /was not delivered/.test(text)), [true]);
});

test('a channel that fails ten times in a row is told once, on another', async (t) => {
  const world = await startWorld(t, { telegram: true, cloud: true });
  const serve = world.start(['serve']);
  world.cloud.receive({ from: MARTAS_NUMBER, text: 'hi' });
  await world.cloud.waitForSent(1);
  await serve.stop();
  const comeBack = world.telegram.goOffline();
  for (let failures = 1; failures <= 11; failures++) {
    await world.run(['poll']);
    assert.equal(world.cloud.sent.length, failures < 10 ? 1 : 2, `after ${failures}`);
    world.travel(5 * MINUTE);
  }
  assert.match(world.cloud.sent[1].text, /^telegram: /);
  await comeBack();
  assert.match(await world.poll(), /telegram: working again/);
});

test('a monitor that never answers is given up on', async (t) => {
  const monitor = createServer(() => {});
  await once(monitor.listen(0, '127.0.0.1'), 'listening');
  t.after(() => monitor.close());
  const world = await startPhones(t);
  world.set({ HEALTHCHECK_URL: `http://127.0.0.1:${monitor.address().port}/` });
  assert.match(await world.poll({ env: world.fastClock(5) }), /HEALTHCHECK_URL: .*timed out/i);
});

test('a run that cannot write for 30 seconds says so, and the next one answers', async (t) => {
  const world = await startPhones(t);
  const rival = spawn('sqlite3', [world.path('state/cronclaw.db')]);
  t.after(() => rival.kill());
  rival.stdin.write("BEGIN IMMEDIATE; SELECT 'locked';\n");
  await once(rival.stdout, 'data');
  world.telegram.receive({ from: MARTA, text: 'hi' });
  const { code, stdout, stderr } = await world.run(['poll'], { env: world.fastClock(30) });
  assert.equal(code, 1);
  assert.match(stdout + stderr, /cronclaw\.db: database is locked/);
  rival.stdin.end();
  await once(rival, 'close');
  assert.equal(await world.heard(MARTA), 'OK');
});
