// A database that is damaged or gone, its daily copies, and what a restore must not do.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { contentOf } from '../../support/tools.js';
import {
  BINARY, HOUR, MARTA, MARTA_ID, MINUTE, RUI_ID, call, startWorld, until,
} from '../../support/world.js';

const DATABASE = 'state/cronclaw.db';
const TYPED = { input: 'a passphrase\n' };

async function startUsed(t, options) {
  const world = await startWorld(t, {
    telegram: true,
    settings: { AUTO_APPROVE: 'medium' },
    ...options,
  });
  world.file = `${world.folder}/agent.backup`;
  world.say = (text) => (world.telegram.receive({ from: MARTA_ID, text }), world.poll());
  world.nextDay = () => (world.travel(24 * HOUR), world.run(['poll']));
  world.copies = () => fs.readdirSync(world.path('state/copies')).sort();
  await world.poll();
  return world;
}

function zeroPageOf(world, table) {
  const [{ rootpage }] = world.sql(`SELECT rootpage FROM sqlite_schema WHERE name = '${table}'`);
  const file = fs.openSync(world.path(DATABASE), 'r+');
  fs.writeSync(file, Buffer.alloc(4096), 0, 4096, (rootpage - 1) * 4096);
  fs.closeSync(file);
}

const filesHolding = (folder, text) =>
  fs.readdirSync(folder, { recursive: true }).filter((name) => {
    const file = path.join(folder, name);
    return fs.lstatSync(file).isFile() && fs.readFileSync(file, 'latin1').includes(text);
  });

test('damage replaces no backup or copy, is told, and doctor mends it', async (t) => {
  const world = await startUsed(t);
  await world.say('My bicycle is green');
  for (let day = 0; day < 3; day++) await world.nextDay();
  const copies = world.copies();
  assert.equal(copies.length, 3);
  await world.output(['backup', world.file], TYPED);
  const backup = fs.readFileSync(world.file);

  zeroPageOf(world, 'skill_consents');
  world.write('state/media/unknown.jpg', 'a photo');
  assert.match((await world.run(['backup', world.file], TYPED)).stderr, /is damaged/);
  assert.ok(fs.readFileSync(world.file).equals(backup));
  await world.nextDay();
  await world.poll();
  assert.equal(world.telegram.sent.filter(({ text }) => /is damaged.*doctor/.test(text)).length, 1);
  assert.deepEqual([world.copies(), world.read('state/media/unknown.jpg')], [copies, 'a photo']);

  fs.truncateSync(world.path(`state/copies/${copies[2]}/cronclaw.db`), 5000);
  const declined = await world.run(['doctor']);
  assert.equal(declined.code, 1);
  assert.match(
    declined.stdout,
    new RegExp(`^FAIL +database[^]*the copy of ${copies[1].slice(-10)}`),
  );
  const staying = world.start(['poll', '--stay']);
  await until(() => world.read('state/run.lock').includes(` ${staying.pid} `));
  assert.match((await world.run(['doctor'], { input: 'yes\n' })).stdout, /What it replaced is in/);
  world.travel(MINUTE);
  await world.say('What colour is it?');
  assert.match(JSON.stringify(world.model.requests.at(-1).body), /My bicycle is green/);
});

test('a lost database is no new home, and nothing is deleted', async (t) => {
  const world = await startUsed(t);
  world.write('state/media/1.jpg', 'a photo');
  for (const lose of [
    fs.truncateSync,
    fs.rmSync,
    (file) => fs.writeFileSync(file, 'x'.repeat(9000)),
  ]) {
    lose(world.path(DATABASE));
    const { code, stderr } = await world.run(['poll']);
    assert.equal(code, 1);
    assert.match(stderr, /is damaged .*`cronclaw doctor`/);
    assert.equal(world.read('state/media/1.jpg'), 'a photo');
  }
  fs.rmSync(world.path('state/copies'), { recursive: true });
  const { stdout } = await world.run(['doctor'], { input: 'y\n' });
  const [, aside] = stdout.match(/There is no copy[^]*replaced is in (\S+),/);
  await world.poll();
  assert.equal(fs.readFileSync(`${aside}/media/1.jpg`, 'utf8'), 'a photo');
});

for (const command of ['poll', 'serve']) {
  test(`${command} tells each owner once that the database is cut short`, async (t) => {
    const partner = '7000000003';
    const world = await startUsed(t, {
      settings: {
        OWNERS: `telegram:${MARTA_ID},telegram:${partner}`,
        TELEGRAM_ALLOWED_USERS: `${MARTA_ID},${RUI_ID},${partner}`,
      },
    });
    fs.truncateSync(world.path(DATABASE), 5000);
    const reopen = await world.telegram.goOffline();
    await world.run([command]);
    await reopen();
    for (let run = 0; run < 3; run++) assert.equal((await world.run([command])).code, 1);
    const text =
      'I cannot answer or send reminders, because my database is damaged. ' +
      'Run cronclaw doctor on my machine to mend it.';
    assert.deepEqual(
      world.telegram.sent.map((sent) => [String(sent.to), sent.text]),
      [[MARTA_ID, text], [partner, text]],
    );

    const longAgo = new Date(Date.now() - 2 * HOUR);
    fs.utimesSync(world.path('state/alarm'), longAgo, longAgo);
    await world.run([command]);
    assert.equal(world.telegram.sent.length, 4);
  });
}

/** Runs a script, in which $0 is the program, with a copy of the home on a disk of 64 MiB. */
function onSmallDisk(world, script) {
  const disk = `${world.folder}/disk`;
  const moveIn = `cd ${disk}; cp -a "$CRONCLAW_HOME" home; export CRONCLAW_HOME=${disk}/home`;
  const mounts = ['--dev-bind', '/', '/', '--size', `${64 * 2 ** 20}`, '--tmpfs', disk];
  return world.run([...mounts, 'sh', '-c', `${moveIn}; ${script}`, BINARY], { binary: 'bwrap' });
}

test('a full disk is told, and what was sent meanwhile is left for later', async (t) => {
  const world = await startUsed(t);
  world.telegram.receive({ from: MARTA_ID, text: 'hi' });
  const script = 'cat /dev/zero >filler; "$0" poll; "$0" poll; "$0" doctor; rm filler; "$0" poll';
  const { stderr } = await onSmallDisk(world, script);
  assert.equal(stderr.match(/the disk is full; make room for/g).length, 3);
  assert.deepEqual(world.telegram.sent.map(({ text }) => text), [
    "I cannot answer or send reminders, because my machine's disk is full. " +
      'Make room there, and I go on by myself.',
    'OK',
  ]);
});

test('a disk that is nearly full is told once, and shown by status', async (t) => {
  const world = await startUsed(t);
  const script = `"$0" poll; head -c 30000000 /dev/zero >filler
    "$0" poll; "$0" poll; "$0" status; rm filler; "$0" poll`;
  const { stdout } = await onSmallDisk(world, script);
  assert.match(stdout, /The disk.*nearly full/);
  assert.deepEqual(world.telegram.sent.map(({ text }) => text), [
    "My machine's disk is nearly full. Make room there, or I will fall silent.",
  ]);
});

test('a deleted message leaves the copies too', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  const message = world.wa.receive({ from: MARTA, text: 'the code is heron4417' });
  await world.poll();
  world.travel(24 * HOUR);
  await world.poll();
  assert.ok(filesHolding(world.path('state/copies'), 'heron4417').length > 0);
  world.wa.revoke(message);
  await world.poll();
  assert.deepEqual(filesHolding(world.path('state/copies'), 'heron4417'), []);
  assert.equal(fs.readdirSync(world.path('state/copies')).length, 2);
});

test('a restore obeys no older message, and says so once', async (t) => {
  const world = await startWorld(t, { whatsapp: true, settings: { AUTO_APPROVE: 'medium' } });
  const say = (text) => (world.wa.receive({ from: MARTA, text }), world.poll());
  const write = (name) => (
    world.model.script(call('write_file', { path: name, content: 'x' })),
    say(`write ${name}`)
  );
  await write('keep.txt');
  await world.output(['backup', `${world.folder}/b`], TYPED);
  await write('oops.txt');
  await say('/undo');

  world.travel(24 * HOUR);
  fs.rmSync(world.home, { recursive: true });
  await world.output(['restore', `${world.folder}/b`], TYPED);
  fs.rmSync(world.path('state/session'), { recursive: true });
  world.wa.unlink();
  world.wa.link();
  const [sent, asked] = [world.wa.sent.length, world.model.requests.length];
  await say('hello again');
  assert.deepEqual([contentOf(world, 'keep.txt'), contentOf(world, 'oops.txt')], ['x', null]);
  assert.equal(world.model.requests.length, asked + 1);
  assert.equal(world.wa.sent.slice(sent).filter(({ text }) => /I was restored/.test(text)).length, 1);
  assert.equal(world.sql("SELECT 1 FROM messages WHERE fate = 'sent before a restore'").length, 2);
});

test('a queued file is sent from wherever the home is restored', async (t) => {
  const world = await startUsed(t, { files: { 'state/workspace/plan.txt': 'the plan' } });
  world.model.script(call('send_file', { path: 'plan.txt' }));
  world.telegram.failSends(Infinity);
  world.telegram.receive({ from: MARTA_ID, text: 'send me plan.txt' });
  await world.run(['poll']);
  await world.output(['backup', world.file], TYPED);
  fs.rmSync(world.home, { recursive: true });
  world.home = `${world.folder}/elsewhere`;
  await world.output(['restore', world.file], TYPED);
  world.telegram.clearSendFaults();
  world.travel(HOUR);
  await world.poll();
  assert.equal(String(world.telegram.sent.find(({ file }) => file).file.data), 'the plan');
});

test('a backup that is interrupted leaves nothing in the clear', async (t) => {
  const world = await startUsed(t);
  world.write('state/workspace/large', '');
  fs.truncateSync(world.path('state/workspace/large'), 4 * 2 ** 30);
  const before = fs.readdirSync(world.path('state'));
  const backup = world.start(['backup', world.file], TYPED);
  await until(
    () => fs.statSync(`${world.file}.partial`, { throwIfNoEntry: false })?.size > 2 ** 20,
  );
  backup.kill('SIGINT');
  assert.equal((await backup.done).signal, 'SIGINT');
  const added = fs.readdirSync(world.path('state')).filter((name) => !before.includes(name));
  assert.deepEqual(
    added.filter((name) => !/\.lock$|-wal$|-shm$/.test(name)),
    [],
  );
});
