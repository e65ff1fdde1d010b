import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { contentOf, isStaged, lastCall, propose, put, shell } from '../../support/tools.js';
import { call, startWorld, until } from '../../support/world.js';

/** Whether any process has this text in its command line. */
const isRunning = (text) =>
  fs.readdirSync('/proc').some((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'latin1').includes(text);
    } catch {
      return false;
    }
  });

test('a command is shown, runs in the workspace, and its output is untrusted', async (t) => {
  const world = await startWorld(t, { settings: { AUTO_APPROVE: 'low' } });
  put(world, { 'a.txt': 'b\na\n' });
  const done = await shell(world, 'sort a.txt | tee b.txt; echo oops >&2');
  assert.match(done.question, /sort a\.txt \| tee b\.txt; echo oops >&2/);
  assert.equal(done.result, 'a\nb\noops\n[changed: b.txt: + a, + b]');
  assert.equal(done.result_taint, "a command's output");
  assert.equal(contentOf(world, 'b.txt'), 'a\nb\n');

  const failed = await shell(world, 'exit 1');
  assert.deepEqual([failed.state, failed.result], ['failed', '(no output)\n[exit status 1]']);
  assert.equal((await shell(world, 'head -c 9 /dev/zero')).result, '(9 bytes of binary output)');
  assert.match((await shell(world, 'seq 50000')).result, /^1\n2\n[^]*left out[^]*\n50000$/);
});

test('a blocked command asks nothing and runs no part of itself', async (t) => {
  const world = await startWorld(t);
  const { state, question } = await shell(world, 'touch made; sudo true');
  assert.deepEqual([state, question, contentOf(world, 'made')], ['refused', null, null]);
});

test('"always" for a reading program does not cover writing with it', async (t) => {
  const world = await startWorld(t, { settings: { AUTO_APPROVE: 'low' } });
  await propose(world, 'run_shell', { command: 'echo -n' });
  await world.chat('always');
  for (const [command, state] of [
    ['echo -n ""', 'done'],
    ['echo a > b', 'asked'],
  ]) {
    world.model.script(call('run_shell', { command }));
    await world.chat('again');
    assert.equal(lastCall(world).state, state);
  }
});

test('homes and secrets stay invisible, even under a readable path', async (t) => {
  const world = await startWorld(t, { files: { 'soul/USER.md': 'PRIVATE' } });
  const documents = path.join(world.userHome, 'documents');
  fs.mkdirSync(documents);
  fs.writeFileSync(path.join(documents, 'open'), 'SHARED-1\n');
  fs.writeFileSync(path.join(world.folder, 'open'), 'SHARED-2\n');
  fs.writeFileSync(path.join(world.userHome, 'key'), 'PRIVATE');
  world.env = { SOME_TOKEN: 'PRIVATE' };
  world.set({ OTHER_TOKEN: 'PRIVATE' });
  fs.renameSync(world.path('.env'), path.join(world.folder, 'linked.env'));
  fs.symlinkSync(path.join(world.folder, 'linked.env'), world.path('.env'));
  const search = `env; grep -rhsoE 'PRIVAT.|SHARED-.' ${world.folder} /proc/[0-9]*/environ; true`;

  assert.doesNotMatch((await shell(world, search)).result, /PRIVATE|SHARED/);
  world.set({ SHELL_READ_PATHS: [documents, world.folder, world.path('soul')].join(',') });
  const { result } = await shell(world, search);
  assert.deepEqual(result.match(/PRIVATE|SHARED-./g).sort(), ['SHARED-1', 'SHARED-2']);

  const targets = [documents, world.folder, world.home, world.userHome];
  const writes = await shell(world, `touch ${targets.map((folder) => `${folder}/x`).join(' ')}`);
  assert.equal(writes.result.match(/Read-only file system/g).length, targets.length);
});

test('a runaway command is stopped, and the limit is named', async (t) => {
  const world = await startWorld(t);
  assert.match((await shell(world, 'yes')).result, /stopped: it printed more than 4 MiB/);
  const many = await shell(world, 'for i in {1..300}; do sleep 50 & done; wait');
  assert.match(many.result, /stopped: it started more than 256 processes/);
  const greedy = await shell(
    world,
    'head -c 600M /dev/zero | tee /tmp/a > /dev/shm/b; sleep 50',
  );
  assert.match(greedy.result, /stopped: it used more than 1024 MiB/);
  assert.match((await shell(world, 'truncate -s 1025M /tmp/a')).result, /File too large|exit status 153/);
  const unused = await shell(world, 'dd if=/dev/null of=/dev/null bs=5G count=1');
  assert.match(unused.result, /memory exhausted/);
  assert.equal((await shell(world, 'ulimit -Hu')).result, '1024');
  world.set({ SHELL_TIMEOUT_SECONDS: 1 });
  assert.equal(
    (await shell(world, 'echo so far; sleep 50')).result,
    'so far\n[stopped: it ran for 1 s; no file was changed]',
  );
});

test('no process outlives its command, or a killed run', async (t) => {
  const world = await startWorld(t, { settings: { AUTO_APPROVE: 'low' } });
  const seconds = `300.${process.pid}`;
  assert.equal((await shell(world, `setsid sleep ${seconds} & echo left`)).result, 'left');
  assert.equal(isRunning(seconds), false);

  await propose(world, 'run_shell', { command: `setsid sleep ${seconds} & touch begun; wait` });
  const run = world.start(['chat'], { input: 'yes\n' });
  await until(() => isStaged(world, 'begun'));
  assert.equal(isRunning(seconds), true);
  run.kill();
  await until(() => !isRunning(seconds), 10_000);
  await world.chat('/stop');
  assert.equal(contentOf(world, 'begun'), null);
});

test('without a working sandbox nothing runs, and the answer says how to get one', async (t) => {
  const world = await startWorld(t);
  fs.mkdirSync(world.path('bin'));
  fs.symlinkSync('/usr/bin/git', world.path('bin/git'));
  world.env = { PATH: world.path('bin') };
  assert.match((await shell(world, 'touch made')).result, /apt install bubblewrap/);

  world.write('bin/bwrap', '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1\n');
  fs.chmodSync(world.path('bin/bwrap'), 0o755);
  assert.match((await shell(world, 'touch made')).result, /No permissions.*user namespaces/);
  assert.equal(contentOf(world, 'made'), null);
});

test('an empty or huge command is refused, and invisible characters are shown', async (t) => {
  const world = await startWorld(t, { settings: { AUTO_APPROVE: 'low' } });
  assert.equal((await shell(world, ' \n')).result, 'command is empty');
  assert.match((await shell(world, `echo ${'x'.repeat(16 << 10)}`)).result, /at most 16 KiB/);
  const question = await propose(world, 'run_shell', { command: 'echo a\u202Eb' });
  assert.match(question, /echo a<U\+202E>b/);
  assert.doesNotMatch(question, /\u202E/);
});
