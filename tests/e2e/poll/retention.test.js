import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { MARTA, startPhones } from '../../support/phones.js';
import { png } from '../../support/png.js';
import { planned } from '../../support/tools.js';
import { HOUR, call, plan, until } from '../../support/world.js';

const DAY = 24 * HOUR;
const MIB = 1 << 20;
const picture = { file: { data: png(), mimetype: 'image/png' } };

const namesIn = (world, folder) => fs.readdirSync(world.path(`state/${folder}`)).sort();
const count = (world, rows) => world.sql(`SELECT count(*) AS count FROM ${rows}`)[0].count;

function bytesIn(world, name) {
  const status = fs.statSync(world.path(`state/${name}`));
  if (!status.isDirectory()) return status.size;
  return namesIn(world, name).reduce((sum, inner) => sum + bytesIn(world, `${name}/${inner}`), 0);
}

test('after a year of use only the last month is bulky, and the messages stay', async (t) => {
  const world = await startPhones(t, { settings: { AUTO_APPROVE: 'medium' } });
  const sizes = [];
  for (let visit = 0; visit < 6; visit++) {
    const content = randomBytes(1500).toString('hex');
    const write = call('write_file', { path: 'log.txt', content, append: visit % 2 === 1 });
    planned(world, [write], plan(['write_file', 'log.txt']));
    await world.say(MARTA, 'note this');
    await world.say(MARTA, picture);
    sizes.push(bytesIn(world, 'checkpoints.git'));
    assert.equal(namesIn(world, 'media').length, 1);
    assert.ok(world.read('state/workspace/log.txt').endsWith(content));
    // Plans and summaries are recorded too, under the turn that they served.
    assert.equal(count(world, "invocations WHERE purpose = 'answer'"), 2);
    assert.equal(count(world, '(SELECT DISTINCT turn_id FROM invocations)'), 2);
    assert.equal(count(world, 'checkpoints'), 1);
    world.travel(61 * DAY);
    await world.poll();
  }
  assert.ok(sizes[5] < sizes[1] + 500, String(sizes));
  const longCalls = 'calls WHERE length(arguments) > 500';
  for (const rows of ['invocations', 'steps', 'pieces', 'outbox', longCalls])
    assert.equal(count(world, rows), 0, rows);
  assert.equal(count(world, "messages WHERE text = 'note this'"), 6);
  assert.equal(count(world, 'calls'), 6);
});

test('what a watched page said long ago is forgotten', async (t) => {
  const world = await startPhones(t);
  await world.say(MARTA, 'hi');
  world.sql("UPDATE turns SET kind = 'job', input = 'a long change'");
  for (const [days, input] of [[29, 'a long change'], [2, '(no longer kept)']]) {
    world.travel(days * DAY);
    await world.poll();
    assert.deepEqual(world.sql('SELECT input FROM turns'), [{ input }]);
  }
});

test("a crash's leftovers go within a day, and a file that waits to be sent stays", async (t) => {
  const world = await startPhones(t, { files: { 'state/workspace/a.txt': 'the report' } });
  await world.say(MARTA, picture);
  const media = namesIn(world, 'media');
  world.telegram.failSends(Infinity);
  world.model.script(call('send_file', { path: 'a.txt' }));
  world.travel(2 * HOUR);
  await world.say(MARTA, 'send me a.txt');
  const waiting = namesIn(world, 'outgoing');
  assert.equal(waiting.length, 1);

  world.write('state/outgoing/0123456789abcdef01234567', 'never queued');
  world.write('state/media/99.png.X3K9TZ', 'half written');
  world.travel(DAY);
  await world.poll();
  assert.deepEqual([namesIn(world, 'outgoing'), namesIn(world, 'media')], [waiting, media]);

  world.telegram.clearSendFaults();
  await world.poll();
  assert.equal(String(world.telegram.sent.find(({ file }) => file).file.data), 'the report');
  assert.deepEqual(namesIn(world, 'outgoing'), []);
});

test('past 1 GiB the oldest media make room', async (t) => {
  const world = await startPhones(t);
  await world.say(MARTA, picture);
  await world.say(MARTA, picture);
  const [oldest, second] = namesIn(world, 'media');
  for (const name of [oldest, second])
    fs.truncateSync(world.path(`state/media/${name}`), 512 * MIB);
  await world.say(MARTA, picture);
  assert.deepEqual(namesIn(world, 'media'), [second, '5.jpg']);
});

test('a file that the retention removed is downloaded again when it is asked for', async (t) => {
  const world = await startPhones(t);
  const file = { data: 'rent: 700', mimetype: 'text/plain', name: 'lease.txt' };
  const read = call('read_file', { path: 'media/1.txt' });
  world.model.script(read);
  await world.say(MARTA, { file });
  world.travel(31 * DAY);
  await world.poll();
  assert.deepEqual(namesIn(world, 'media'), []);

  world.model.script(read);
  await world.say(MARTA, 'what was the rent?');
  assert.match(world.model.requests.at(-1).results[0].text, /rent: 700/);
  assert.deepEqual(namesIn(world, 'media'), []);
});

test('the log is two files of about 1 MiB at most', async (t) => {
  const world = await startPhones(t);
  for (const filler of ['a', 'b']) {
    fs.appendFileSync(world.path('state/cronclaw.log'), filler.repeat(MIB + 1));
    await world.say(MARTA, 'hi');
  }
  const logs = namesIn(world, '').filter((name) => name.includes('.log'));
  assert.deepEqual(logs, ['cronclaw.log', 'cronclaw.log.1']);
  assert.doesNotMatch(world.read('state/cronclaw.log.1'), /aaaa/);
  assert.ok(bytesIn(world, 'cronclaw.log') < 1000);
});

test('under serve the write-ahead log shrinks again after a large write', async (t) => {
  const world = await startPhones(t);
  const { telegram } = world;
  const say = () => {
    telegram.receive({ from: MARTA, text: 'hi' });
    return telegram.waitForSent(telegram.sent.length + 1);
  };
  world.start(['serve']);
  await say();
  world.sql(`INSERT INTO variables VALUES ('large', zeroblob(${12 * MIB}))`);
  await until(async () => (await say()) && bytesIn(world, 'cronclaw.db-wal') <= 8 * MIB);
});

test('a turn that waits longer than its recording is kept repeats no action', async (t) => {
  const world = await startPhones(t, { settings: { RETENTION_DAYS: 1, AUTO_APPROVE: 'medium' } });
  const append = (content) => call('write_file', { path: 'a.txt', content, append: true }).calls;
  const both = { calls: [...append('one\n'), ...append('two\n')] };
  world.model.script(both, { status: 429, headers: { 'retry-after': 3 * 86_400 } }, both);
  world.telegram.receive({ from: MARTA, text: 'count to two' });
  await world.run(['poll']);
  world.travel(2 * DAY);
  await world.poll();
  assert.equal(count(world, 'invocations'), 0);
  world.travel(2 * DAY);
  assert.match(await world.heard(MARTA), /^OK/);
  assert.equal(world.read('state/workspace/a.txt'), 'one\ntwo\n');
});

test('finished reminders go after 30 days, and sent parts 30 days after recordings', async (t) => {
  const world = await startPhones(t, { settings: { RETENTION_DAYS: 2 } });
  await world.say(MARTA, '/remind in 1 minute stretch');
  world.travel(HOUR);
  await world.poll();
  const kept = [];
  for (let visit = 0; visit < 3; visit++) {
    world.travel((visit ? 2 : 29) * DAY);
    await world.poll();
    kept.push([count(world, 'reminders'), count(world, 'outbox')]);
  }
  assert.deepEqual(kept, [[1, 2], [0, 2], [0, 0]]);
});
