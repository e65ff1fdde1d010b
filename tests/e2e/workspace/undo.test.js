import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { startDashboard } from '../../support/dashboard.js';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { contentOf, inWorkspace, put, shell, snapshot, use } from '../../support/tools.js';
import { HOUR, call, startWorld } from '../../support/world.js';

const start = (t) => startWorld(t, { settings: { AUTO_APPROVE: 'medium' } });
const write = (world, name, content) => use(world, 'write_file', { path: name, content });
const GIT = 'git -c user.name=Marta -c user.email=marta@example.org';
const byHand = (world, command) =>
  execFileSync('bash', ['-ec', command], { cwd: inWorkspace(world), env: world.environment() });
const stored = (world) =>
  String(
    execFileSync('git', ['cat-file', '--batch', '--batch-all-objects'], {
      env: world.environment({ GIT_DIR: world.path('state/checkpoints.git') }),
    }),
  );

test('/history lists turns, and /undo takes them back newest first', async (t) => {
  const world = await start(t);
  assert.match(await world.chat('/undo'), /nothing to undo/);
  put(world, { 'list.md': 'by hand\r\n' });
  await write(world, 'list.md', 'one');
  world.model.script(
    call('write_file', { path: 'new/a.md', content: 'a' }),
    call('write_file', { path: 'list.md', content: 'two' }),
  );
  await world.chat('/new', 'do both');
  await write(world, 'list.md', 'three');
  await shell(world, 'true');

  assert.match(
    await world.chat('/history'),
    /1\. .*\+ three.*\n2\. .*new\/a\.md.*; .*list\.md: \+ two.*\n3\. .*\+ one.*$/,
  );
  assert.match(await world.chat('/undo x'), /from 1 to 20/);
  assert.match(await world.chat('/undo'), /Restored: list\.md/);
  assert.equal(contentOf(world, 'list.md'), 'two');
  assert.match(await world.chat('/undo 5'), /Removed: new, new\/a\.md[^]*nothing earlier/);
  assert.deepEqual(fs.readdirSync(inWorkspace(world)), ['list.md']);
  assert.equal(contentOf(world, 'list.md'), 'by hand\r\n');
  assert.match(await world.chat('/history'), /nothing to undo/);
});

test('everything that a command did comes back, whatever git is told', async (t) => {
  const world = await start(t);
  put(world, {
    '.gitignore': '*',
    '.gitattributes': '* text eol=lf filter=broken',
    'dos.txt': 'a\r\nb\r\n',
    '-odd "name"\n\\é': Buffer.from([0, 255]),
    'becomes-a-file/inner': 'x',
    'becomes-a-folder': 'y',
    'same-size': 'abc',
    empty: '',
  });
  byHand(
    world,
    `git init -q app; cd app; echo 1 > f; git add f; ${GIT} commit -qm one; cd ..
    mkdir -p hollow/inside; chmod 750 hollow; ln -s /nowhere link; echo z > $'bad\\xffname'
    echo : > run.sh; chmod 711 run.sh; echo k > key; chmod 600 key`,
  );
  fs.writeFileSync(path.join(world.userHome, '.gitconfig'), '[broken');
  const before = snapshot(world);

  const { state } = await shell(
    world,
    `set -e
    rm -rf app hollow link bad* ./-odd* dos.txt becomes-* empty
    touch becomes-a-file; mkdir -p becomes-a-folder/sub; touch becomes-a-folder/sub/f; mkfifo pipe
    chmod 555 becomes-a-folder/sub; chmod 644 run.sh; mv key moved; ln -s /tmp hollow
    touch -r same-size /tmp/t; printf xyz > same-size; touch -r /tmp/t same-size; git init -q .`,
  );
  assert.equal(state, 'done');
  assert.doesNotMatch(await world.chat('/undo'), /Left alone|Could not/);
  assert.deepEqual(snapshot(world), before);
});

test('edits by hand survive, and the answer names them', async (t) => {
  const world = await start(t);
  await write(world, 'earlier', 'agent');
  put(world, { earlier: 'by hand before', edited: 'old', deleted: 'old' });
  await shell(world, 'rm deleted; mkdir made; echo new | tee earlier edited made/a');
  put(world, {
    edited: 'by hand after',
    deleted: 'made again',
    'made/mine': 'mine',
    other: 'mine',
  });

  assert.match(
    await world.chat('/undo'),
    /other files are in it: made\n.*changed since: deleted, edited$/m,
  );
  assert.match(await world.chat('/undo'), /Left alone, because changed since: earlier$/m);
  assert.deepEqual(
    snapshot(world).map(([name, , content]) => `${name}=${content ?? ''}`),
    [
      'deleted=made again',
      'earlier=by hand before',
      'edited=by hand after',
      'made=',
      'made/mine=mine',
      'other=mine',
    ],
  );
});

test('a repository that the owner has since committed to stays whole', async (t) => {
  const world = await start(t);
  await shell(world, `git init -q app; cd app; echo 1 > a; git add a; ${GIT} commit -qm one`);
  byHand(world, `cd app; echo 2 > b; git add b; ${GIT} commit -qm two`);
  assert.match(await world.chat('/undo'), /changed since: app, app\/\.git$/m);
  assert.equal(String(byHand(world, 'cd app; git fsck; git log --format=%s')), 'two\none\n');
});

test('/undo takes back a fact, and says what left the machine', async (t) => {
  const world = await start(t);
  world.set({ MEMORY_SAVE: 'auto' });
  world.model.script(
    call('remember', { fact: 'Marta likes figs.' }),
    call('run_shell', { command: 'curl --version', hosts: ['localhost'] }),
  );
  await world.chat('do both', 'yes');
  assert.match(world.read('soul/MEMORY.md'), /figs/);
  assert.match(await world.chat('/undo'), /figs[^]*Cannot be undone.*: run curl --version$/);
  assert.doesNotMatch(world.read('soul/MEMORY.md'), /figs/);
});

test('old checkpoints are dropped with their contents, and newer ones still work', async (t) => {
  const world = await start(t);
  world.set({ RETENTION_DAYS: 2 });
  put(world, { a: 'first' });
  await write(world, 'a', 'second');
  world.travel(40 * HOUR);
  await write(world, 'a', 'third');
  assert.match(stored(world), /first/);
  world.travel(30 * HOUR);
  await world.poll();
  assert.doesNotMatch(stored(world), /first/);
  assert.match(await world.chat('/undo 2'), /nothing earlier/);
  assert.equal(contentOf(world, 'a'), 'second');
});

test('files behind a locked folder are neither lost nor taken for new', async (t) => {
  const world = await start(t);
  put(world, { 'vault/a': 'old', 'shelf/b': 'old' });
  const before = snapshot(world);
  await shell(world, 'echo new > vault/a; chmod 000 vault; chmod 500 shelf');
  await shell(world, 'chmod 700 vault');
  assert.doesNotMatch(await world.chat('/undo 2'), /Left alone|Could not/);
  assert.deepEqual(snapshot(world), before);
});

test('when no checkpoint can be taken, nothing is written', async (t) => {
  const world = await start(t);
  put(world, { 'list.md': 'by hand' });
  world.write('state/checkpoints.git', 'not a repository');
  const { state, result } = await write(world, 'list.md', 'gone');
  assert.equal(state, 'failed');
  assert.match(result, /cannot create .*checkpoints\.git/);
  assert.equal(contentOf(world, 'list.md'), 'by hand');
});

test('an /undo that was killed is reported, and not run again unasked', async (t) => {
  const world = await start(t);
  put(world, { 'list.md': 'by hand' });
  await write(world, 'list.md', 'one');
  const undoAndKill = (victims) => {
    const env = { PATH: `${world.folder}:/usr/bin:/bin` };
    const chat = world.start(['chat'], { input: null, env });
    const script = `#!/bin/sh\nkill -9 ${victims(chat.pid)}\n`;
    fs.writeFileSync(`${world.folder}/git`, script, { mode: 0o755 });
    chat.stdin.end('/undo\n');
    return chat.done;
  };
  const report = /interrupted during this, and did not run it again:\s+\/undo/;
  // The command has a process of its own, which dies alone or with the run.
  assert.match((await undoAndKill(() => '$PPID')).stdout, report);
  assert.equal((await undoAndKill((run) => `${run} $PPID`)).signal, 'SIGKILL');
  assert.match(await world.chat(), report);
  assert.equal(contentOf(world, 'list.md'), 'one');
  await world.chat('/undo');
  assert.equal(contentOf(world, 'list.md'), 'by hand');
});

test('a write and its undo copy no other file, and a later command still can', async (t) => {
  const world = await start(t);
  put(world, { 'notes/diary': 'private', 'notes/list': 'milk' });
  const before = snapshot(world);
  await write(world, 'notes/list', 'tea');
  assert.match(await world.chat('/undo'), /:\s+- Restored: notes\/list$/);
  assert.doesNotMatch(stored(world), /private/);

  await write(world, 'notes/new/a', 'a');
  await shell(world, 'rm -r notes');
  assert.deepEqual(snapshot(world), []);
  await world.chat('/undo 2');
  assert.deepEqual(snapshot(world), before);
});

test('a file deleted by hand loses its copy with the last checkpoint that names it', async (t) => {
  const world = await start(t);
  world.set({ RETENTION_DAYS: 1 });
  await write(world, 'diary', 'private');
  fs.rmSync(inWorkspace(world, 'diary'));
  world.travel(50 * HOUR);
  await world.poll();
  assert.doesNotMatch(stored(world), /private/);
});

test('/history and /undo reach 20 turns at a time', async (t) => {
  const world = await start(t);
  const names = Array.from({ length: 21 }, (_, i) => `file${i}`);
  world.model.respond = ({ results }) =>
    results.length ? 'OK' : call('write_file', { path: names.shift(), content: 'x' });
  await world.chat(...names);
  assert.match(await world.chat('/history'), /20\. .*file1: \+ x$/);
  assert.match(await world.chat('/undo 21'), /from 1 to 20/);
  await world.chat('/undo 20');
  assert.deepEqual(fs.readdirSync(inWorkspace(world)), ['file0']);
});

const append = (world, content) =>
  use(world, 'write_file', { path: 'list', content, append: true });

test('the second of three appends is taken back alone, and /redo puts it back', async (t) => {
  const world = await start(t);
  const { data, request } = await startDashboard(world);
  const turns = [];
  for (const line of ['one\n', 'two\n', 'three\n']) turns.push((await append(world, line)).turn_id);
  const [, second, third] = turns;
  const state = async (id) => {
    const { turn } = await data(`turns/${id}`);
    return [Boolean(turn.is_undone), turn.is_undoable, contentOf(world, 'list')];
  };

  await data(`turns/${second}/undo`, {});
  assert.deepEqual(await state(second), [true, false, 'one\nthree\n']);
  await data(`turns/${third}/undo`, {});
  assert.equal(contentOf(world, 'list'), 'one\n');
  await data(`turns/${second}/redo`, {});
  assert.deepEqual(await state(second), [false, true, 'one\ntwo\n']);
  assert.match(await world.chat('/redo'), /^Redid/);
  assert.deepEqual(contentOf(world, 'list').split('\n').sort(), ['', 'one', 'three', 'two']);
  assert.match(await world.chat('/redo'), /nothing to redo/);

  const greedy = await shell(world, 'echo x > list; truncate -s 600M a b');
  assert.match(greedy.result, /wrote more than \d+ MiB.*no file was changed/);
  assert.equal((await request(`/api/turns/${greedy.turn_id}/undo`, { body: {} })).status, 422);

  put(world, { list: 'one\nTWO\nthree\n' });
  const refused = await request(`/api/turns/${second}/undo`, { body: {} });
  assert.equal(refused.status, 409);
  assert.match(refused.text, /Could not undo.*changed since: list/);
  assert.deepEqual(await state(second), [false, true, 'one\nTWO\nthree\n']);
  assert.match(await world.chat('/history'), new RegExp(`#${second} .*not fully undone`));
  put(world, { list: 'one\ntwo\nthree\n' });
  assert.match(await world.chat(`/undo #${second}`), /^Undid[^]*keeping later edits: list$/);
  assert.equal(contentOf(world, 'list'), 'one\nthree\n');
});

test('what was left alone is tried again, and bars no earlier turn', async (t) => {
  const world = await start(t);
  await write(world, 'earlier', 'agent');
  const { turn_id } = await shell(world, 'echo agent | tee a > b');
  put(world, { b: 'by hand' });
  assert.match(await world.chat('/undo'), new RegExp(`^Partly undid[^]*again: /undo #${turn_id}$`));
  assert.match(await world.chat('/undo'), /^Could not undo[^]*\nUndid[^]*Removed: earlier$/);
  put(world, { b: 'agent\n' });
  assert.match(await world.chat('/undo'), /^Undid[^]*Removed: b$/);
  assert.deepEqual(snapshot(world), []);
  await world.chat('/redo 2');
  assert.deepEqual(snapshot(world).map(([name]) => name), ['a', 'b', 'earlier']);
});

test("/undo keeps to its sender's turns, and /redo covers facts and reminders", async (t) => {
  const world = await startPhones(t, {
    settings: { OWNERS: `telegram:${MARTA},telegram:${RUI}` },
  });
  world.model.script(
    call('remember', { fact: 'Marta likes figs.' }),
    call('set_reminder', { text: 'bins', at: '+2h' }),
  );
  await world.say(MARTA, 'do both');
  world.model.script(call('write_file', { path: 'rui.md', content: 'his' }));
  await world.say(RUI, 'note it');
  assert.doesNotMatch(await world.say(MARTA, '/history'), /rui\.md/);
  assert.match(await world.say(MARTA, '/history all'), /rui\.md/);
  await world.say(MARTA, '/undo 2');
  assert.equal(contentOf(world, 'rui.md'), 'his');
  const kept = async () => world.read('soul/MEMORY.md') + (await world.say(MARTA, '/reminders'));
  assert.doesNotMatch(await kept(), /figs|bins/);
  assert.match(await world.say(RUI, '/redo'), /nothing to redo/);
  await world.say(MARTA, '/redo');
  assert.match(await kept(), /figs[^]*bins/);
});

test('a renamed file goes back with its later edits, or stays where it is', async (t) => {
  const world = await start(t);
  const files = () => snapshot(world).map(([name, , content]) => `${name}=${content ?? ''}`);
  put(world, { 'old/a.md': 'milk\n' });
  await shell(world, 'mv old new');
  put(world, { 'new/a.md': 'oat milk\neggs\n' });
  assert.match(await world.chat('/undo'), /^Undid[^]*keeping later edits: old\/a\.md/);
  assert.deepEqual(files(), ['old=', 'old/a.md=oat milk\neggs\n']);
  await world.chat('/redo');
  assert.deepEqual(files(), ['new=', 'new/a.md=oat milk\neggs\n']);

  await shell(world, 'mv new/a.md b.md');
  put(world, { 'new/a.md': 'another' });
  assert.match(await world.chat('/undo'), /^Could not undo[^]*since: b\.md, new\/a\.md/);
  assert.equal(contentOf(world, 'b.md'), 'oat milk\neggs\n');
});

test('times and hard links come back, and a large new file can be redone', async (t) => {
  const world = await start(t);
  const status = (name) => fs.statSync(inWorkspace(world, name), { bigint: true });
  put(world, { photo: 'p', list: 'l', linked: 'same', altered: 'first' });
  byHand(world, 'touch -d "2019-05-01 12:00:00.5" photo list; ln linked twin; ln altered other');
  byHand(world, 'mkdir -p trip/day1 trip/day2; cp photo trip/day1; touch -r photo trip trip/day?');
  const taken = status('photo').mtimeNs;
  await write(world, 'list', 'changed');
  await shell(world, 'rm -r photo linked altered trip; truncate -s 65M film');
  put(world, { other: 'second' });

  assert.match(await world.chat('/undo 2'), /no longer a hard link: altered\n- Removed: film/);
  for (const name of ['photo', 'list', 'trip', 'trip/day1', 'trip/day2']) {
    assert.equal(status(name).mtimeNs, taken, name);
  }
  assert.deepEqual([status('linked').ino, status('linked').nlink], [status('twin').ino, 2n]);
  assert.equal(contentOf(world, 'altered'), 'first');
  await world.chat('/redo');
  assert.match(await world.chat('/redo'), /^Redid[^]*Restored: film/);
  assert.equal(status('film').size, 65n << 20n);

  await world.chat('/undo');
  world.env.NO_FAKE_STAT = '1';
  world.travel(31 * 24 * HOUR);
  await world.poll();
  assert.deepEqual(fs.readdirSync(world.path('state/stages/originals')), []);
});
