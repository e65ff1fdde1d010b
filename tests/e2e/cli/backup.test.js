import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { MARTA, startWorld, until } from '../../support/world.js';

const PASSPHRASE = 'café com leite';
const typed = (passphrase = PASSPHRASE) => ({ input: `${passphrase}\n` });

async function startBackedUp(t, options) {
  const world = await startWorld(t, options);
  world.file = `${world.folder}/agent.backup`;
  world.backUp = () => world.output(['backup', world.file], typed());
  world.loseHome = () => fs.rmSync(world.home, { recursive: true });
  return world;
}

test('a restored home has its link, history, files and settings', async (t) => {
  const world = await startBackedUp(t, { whatsapp: true, files: { 'contacts.md': 'Rui: a pal' } });
  const big = randomBytes(3 << 20);
  world.write('state/workspace/a b/größe.bin', big);
  world.write('state/workspace/cronclaw.db', "the user's own");
  fs.chmodSync(world.path('state/workspace/cronclaw.db'), 0o755);
  fs.symlinkSync('../../.env', world.path('state/workspace/link'));
  fs.mkdirSync(`${world.userHome}/dotfiles`);
  fs.writeFileSync(`${world.userHome}/dotfiles/SOUL.md`, 'You are terse.');
  fs.symlinkSync(`${world.userHome}/dotfiles`, world.path('soul'));
  fs.symlinkSync('marta@laptop.1234', world.path('soul/.#SOUL.md')); // An editor's lock.
  world.wa.receive({ from: MARTA, text: 'My bicycle is green' });
  await world.poll();
  const settings = world.read('.env');

  await world.backUp();
  assert.equal(fs.statSync(world.file).mode & 0o777, 0o600);
  assert.doesNotMatch(fs.readFileSync(world.file, 'latin1'), /bicycle|OWNERS|SQLite/);
  assert.equal(world.read('state/snapshot.db'), null);
  world.loseHome();
  fs.rmSync(`${world.userHome}/dotfiles`, { recursive: true });
  await world.output(['restore', world.file], typed(PASSPHRASE.normalize('NFD')));

  assert.deepEqual(fs.readdirSync(world.home).sort(), ['.env', 'contacts.md', 'soul', 'state']);
  assert.equal(world.read('.env'), settings);
  assert.ok(fs.readFileSync(world.path('state/workspace/a b/größe.bin')).equals(big));
  assert.equal(fs.statSync(world.path('state/workspace/cronclaw.db')).mode & 0o777, 0o755);
  assert.equal(fs.readlinkSync(world.path('state/workspace/link')), '../../.env');
  assert.deepEqual(world.sql('PRAGMA journal_mode'), [{ journal_mode: 'wal' }]);
  world.wa.receive({ from: MARTA, text: 'What colour is it?' });
  await world.poll();
  const openings = world.wa.sent.map(({ text }) => text.slice(0, 14));
  assert.deepEqual(openings, ['OK', 'I was restored', 'OK']);
  assert.match(world.model.requests[1].prompt, /My bicycle is green/);
  assert.match(world.model.requests[1].system, /You are terse/);
});

test('what an open chat has just said is in the backup', async (t) => {
  const world = await startBackedUp(t);
  const chat = world.start(['chat'], { input: null });
  chat.stdin.write('My bicycle is green\n');
  await until(() => chat.stdout.includes('OK'));
  await world.backUp();
  chat.stdin.end();
  await chat.done;
  world.loseHome();
  await world.output(['restore', world.file], typed());
  await world.chat('What colour is it?');
  assert.match(world.model.requests[1].prompt, /My bicycle is green/);
});

test('a restore that cannot be whole changes nothing', async (t) => {
  const world = await startBackedUp(t, { files: { 'soul/SOUL.md': 'old' } });
  await world.backUp();
  const whole = fs.readFileSync(world.file);
  const refused = async (message, options = typed()) => {
    const before = fs.readdirSync(world.home, { recursive: true }).sort();
    const { code, stderr } = await world.run(['restore', world.file], options);
    assert.match(stderr, message);
    assert.equal(code, 1);
    assert.deepEqual(fs.readdirSync(world.home, { recursive: true }).sort(), before);
  };
  await refused(/is in use: it has \.env/);

  world.loseHome();
  world.write('soul/SOUL.md', 'edited');
  await refused(/the passphrase is wrong/, typed('not the one'));
  const LAST_CHUNK_BYTES = 21;
  for (const [bytes, message] of [
    [whole.subarray(0, whole.length / 2), /cut short/],
    [whole.subarray(0, -LAST_CHUNK_BYTES), /cut short/],
    [whole.map((byte, at) => (at === whole.length - 100 ? ~byte : byte)), /it is damaged/],
    [randomBytes(1000), /not a backup/],
  ]) {
    fs.writeFileSync(world.file, bytes);
    await refused(message);
  }

  fs.writeFileSync(world.file, whole);
  const [, aside] = (await world.output(['restore', world.file], typed())).match(/is in (.+)\./);
  assert.equal(world.read('soul/SOUL.md'), 'old');
  assert.equal(fs.readFileSync(`${aside}/soul/SOUL.md`, 'utf8'), 'edited');
});

test('a new home that was only looked at takes a restore, unlike one with messages', async (t) => {
  const world = await startBackedUp(t);
  await world.chat('hi');
  await world.backUp();
  fs.rmSync(world.path('.env'));
  assert.match((await world.run(['restore', world.file], typed())).stderr, /has state\/cronclaw/);

  world.loseHome();
  await world.run(['status']);
  await world.output(['restore', world.file], typed());
  assert.equal(world.sql("SELECT * FROM messages WHERE text = 'hi'").length, 1);
});

test('a backup that cannot be made leaves the earlier one', async (t) => {
  const world = await startBackedUp(t);
  await world.backUp();
  const earlier = fs.readFileSync(world.file);
  const refused = async (file, options, code, message) => {
    const result = await world.run(['backup', file], options);
    assert.match(result.stderr, message);
    assert.equal(result.code, code);
  };
  await refused(world.file, typed('séptimo'), 2, /at least 8 characters/);
  const elsewhere = { ...typed(), env: { CRONCLAW_HOME: `${world.folder}/mistyped` } };
  await refused(world.file, elsewhere, 2, /mistyped has no \.env, so there is nothing to back up/);
  await refused(world.path('.env'), typed(), 2, /exists, and is not a backup/);
  await refused(world.path('state/copy'), typed(), 2, /would hold itself/);

  fs.mkdirSync(world.path('soul'));
  fs.symlinkSync('nowhere', world.path('soul/USER.md'));
  await refused(world.file, typed(), 1, /was not written: .*soul\/USER\.md/);
  fs.rmSync(world.path('soul'), { recursive: true });

  const serve = world.start(['serve']);
  await until(() => fs.readFileSync('/proc/locks', 'utf8').split('\n')
    .filter((line) => line.includes('FLOCK') && line.includes(` ${serve.pid} `)).length >= 2);
  await refused(world.file, typed(), 1, /`cronclaw serve`.*stop it first/);
  assert.ok(fs.readFileSync(world.file).equals(earlier));
  assert.ok(!fs.existsSync(`${world.file}.partial`));
});

test('a database of a newer format is refused untouched', async (t) => {
  const world = await startWorld(t);
  await world.chat('hi');
  const file = world.path('state/cronclaw.db');
  execFileSync('sqlite3', [file, 'PRAGMA user_version = 999']);
  const before = fs.readFileSync(file);
  for (const command of ['poll', 'status', 'doctor']) {
    const { code, stderr } = await world.run([command]);
    assert.match(stderr, /has format 999, from a newer cronclaw; upgrade/);
    assert.equal(code, 1);
  }
  assert.ok(fs.readFileSync(file).equals(before));
});
