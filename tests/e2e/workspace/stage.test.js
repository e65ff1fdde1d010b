// A command runs on a stage, and its changes reach the workspace whole or not at all.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { MARTA, startPhones } from '../../support/phones.js';
import {
  codeIn, contentOf, inWorkspace, isStaged, lastCall, propose, put, shell, snapshot,
} from '../../support/tools.js';
import { BINARY, call, plan, startWorld, until } from '../../support/world.js';

const UNDOABLE = { settings: { AUTO_APPROVE: 'undoable' } };
const GIT = 'git -c user.name=Marta -c user.email=marta@example.org';
const stages = (world) => fs.readdirSync(world.path('state/stages'));
const run = (command) => call('run_shell', { command });

/** Has the model run one command in each turn, under a plan of these steps. */
function willRun(world, command, ...steps) {
  world.model.respond = ({ tools, results }) => {
    if (tools.includes('submit_plan')) return plan(...steps);
    return results.length ? 'OK' : run(command);
  };
}

function script(file, text) {
  fs.writeFileSync(file, `#!/bin/bash\n${text}\n`, { mode: 0o755 });
  return file;
}

test('a folder can be renamed by any program, and the receipt says what changed', async (t) => {
  const world = await startWorld(t, UNDOABLE);
  put(world, { 'a/x': '1', 'b/deep/y': '2', 'c/z': '3', 'list.md': '- milk\n- eggs\n' });
  execFileSync('bash', ['-ec', `git init -q .; git add c; ${GIT} commit -qm one`], {
    cwd: inWorkspace(world),
    env: world.environment(),
  });
  const before = snapshot(world);
  const python = `python3 -c 'import os; os.rename("b/", "/workspace/B")'`;
  const moved = await shell(world, `mv a A && ${python}`);
  assert.equal(moved.receipt, '✎ a/x → A/x; b/deep/y → B/deep/y');
  assert.equal((await shell(world, 'git mv c C && git status -s C')).state, 'done');
  assert.equal(['A/x', 'B/deep/y', 'C/z'].map((name) => contentOf(world, name)).join(), '1,2,3');
  assert.deepEqual(fs.readdirSync(inWorkspace(world)), ['.git', 'A', 'B', 'C', 'list.md']);

  const edited = await shell(world, "sed -i 's/milk/olive oil/' list.md");
  assert.equal(edited.receipt, '✎ list.md: + olive oil, − milk');
  assert.equal((await shell(world, 'git status; touch list.md; : >> A/x')).receipt, null);
  const many = await shell(world, 'rm -r A; mkdir A; touch A/{1..9}; seq 9 > n');
  assert.equal(many.receipt, '✎ A/: 9 new, 1 deleted; n: new, 9 lines');
  await world.chat('/undo 4');
  assert.deepEqual(snapshot(world), before);
  assert.deepEqual(stages(world), []);
});

test('what undo cannot cover is read-only', async (t) => {
  const world = await startWorld(t, UNDOABLE);
  const deep = `${'d/'.repeat(129)}file`;
  put(world, { film: '', [deep]: 'old' });
  fs.truncateSync(inWorkspace(world, 'film'), 65 << 20);
  for (const [command, cause] of [
    ['rm film', /film is read-only/],
    ['echo more >> film', /film is read-only/],
    [`echo new > ${deep}`, /only 128 folders deep/],
  ]) {
    const { state, result } = await shell(world, `touch made; ${command}`);
    assert.equal(state, 'failed');
    assert.match(result, cause);
  }
  assert.deepEqual(fs.readdirSync(inWorkspace(world)), ['d', 'film']);
  assert.equal(fs.statSync(inWorkspace(world, 'film')).size, 65 << 20);

  await shell(world, 'truncate -s 65M large; mkfifo pipe; touch f; chmod 4200 f');
  assert.equal(fs.statSync(inWorkspace(world, 'f')).mode & 0o7777, 0o600);
  assert.match(await world.chat('/undo'), /Removed: f, large$/);
});

async function checkEditsSurvive(world, answer) {
  put(world, { mine: 'old', theirs: 'old', 'box/a': 'old' });
  await world.poll();
  const signals = path.join(world.folder, 'signals');
  fs.mkdirSync(signals);
  world.set({ SHELL_READ_PATHS: signals });
  for (const [index, [command, byHand, state]] of [
    ['echo new > theirs', { mine: 'first', added: 'first' }, 'done'],
    ['echo newer | tee theirs > mine', { mine: 'second' }, 'failed'],
    ['echo newer > theirs; rm -r box', { 'box/b': 'third' }, 'failed'],
  ].entries()) {
    const wait = `until [ -e ${signals}/${index} ]; do sleep .01; done; rm .begun`;
    world.model.script(run(`${command}; touch .begun; ${wait}`));
    const chat = world.start(['chat'], { input: `/new\ngo\n${answer}` });
    await until(() => lastCall(world) && isStaged(world, '.begun'));
    put(world, byHand);
    fs.writeFileSync(`${signals}/${index}`, '');
    await chat.done;
    assert.equal(lastCall(world).state, state);
    if (state === 'failed') assert.match(lastCall(world).result, /was changed meanwhile/);
    for (const name in byHand) assert.equal(contentOf(world, name), byHand[name]);
    assert.equal(contentOf(world, 'theirs'), 'new\n');
  }
}

test("the owner's edit during a command survives", async (t) => {
  await checkEditsSurvive(await startWorld(t, UNDOABLE), '');
});

test('changes wait out a question, and only allowed ones arrive', async (t) => {
  const world = await startWorld(t, UNDOABLE);
  put(world, { 'diary.md': 'old\n', 'page.txt': 'outside' });
  await shell(world, 'cat page.txt');

  willRun(world, 'echo a > sum.txt; rm diary.md', ['run_shell', 'sum.txt']);
  await world.chat('add it up');
  assert.deepEqual([contentOf(world, 'sum.txt'), contentOf(world, 'diary.md')], [null, 'old\n']);

  willRun(world, 'date +%N >> diary.md', ['run_shell', '*']);
  const question = await world.chat('tidy up');
  assert.equal(contentOf(world, 'diary.md'), 'old\n');
  await world.chat(`confirm ${codeIn(question)}`);
  const [, shown] = /diary\.md: \+ (\d+)/.exec(question);
  assert.equal(contentOf(world, 'diary.md'), `old\n${shown}\n`);

  put(world, { other: 'old' });
  willRun(world, 'echo new > other', ['run_shell', '*']);
  const second = await world.chat('tidy more');
  put(world, { other: 'by hand' });
  await world.chat(`confirm ${codeIn(second)}`);
  assert.equal(contentOf(world, 'other'), 'by hand');
  await world.chat('/new');
  await world.poll();
  assert.deepEqual(stages(world), []);
});

test('a kill at any step leaves all of the changes or none', async (t) => {
  const world = await startWorld(t, UNDOABLE);
  const reset = () => {
    fs.rmSync(inWorkspace(world), { recursive: true, force: true });
    put(world, { edited: 'old', gone: 'old', 'folder/inner': 'old' });
  };
  const command = 'rm -r gone folder; mkdir made; echo new | tee edited folder > made/a';
  reset();
  const none = JSON.stringify(snapshot(world));
  await shell(world, command);
  const all = JSON.stringify(snapshot(world));

  const seen = new Set();
  async function killAt(kind, step) {
    reset();
    willRun(world, command, ['run_shell', command]);
    const { signal } = await world.run(['chat'], {
      input: `run ${command}\n`,
      env: {
        LD_PRELOAD: path.join(path.dirname(BINARY), 'tests/support/interrupt.so'),
        INTERRUPT_COUNTER: `${world.folder}/${kind} ${step}`,
        INTERRUPT_AT: step,
        INTERRUPT_ONLY: kind,
        INTERRUPT_IN_TURNS: 1,
      },
    });
    await until(() => world.processes().length === 0);
    const left = JSON.stringify(snapshot(world));
    await world.chat('/stop');
    const found = JSON.stringify(snapshot(world));
    assert.ok(found === none || found === all, `after ${kind} ${step}: ${found}`);
    assert.deepEqual(stages(world), []);
    seen.add(found === none ? 'none' : left === all ? 'all' : 'finished later');
    return signal && (kind !== 'a commit' || left !== all);
  }
  for (const kind of ['a commit', 'replacing a file']) {
    for (let step = 1; await killAt(kind, step); ) step++;
  }
  assert.deepEqual([...seen].sort(), ['all', 'finished later', 'none']);
});

test('a file that was sent is at the path that the prompt gives', async (t) => {
  const world = await startPhones(t, UNDOABLE);
  world.model.respond = ({ tools, prompt, results }) => {
    if (tools.includes('submit_plan')) return plan(['run_shell', '*']);
    const [name] = prompt.match(/media\/\d+\.csv/);
    const command = `cp ${name} bank.csv; echo x > ${name}; cat /workspace/media/*`;
    return results.length ? 'OK' : run(command);
  };
  const file = { data: Buffer.from('May,12\n'), mimetype: 'text/csv', name: 'bank.csv' };
  await world.say(MARTA, { text: 'save this', file });
  assert.match(lastCall(world).result, /Read-only file system\nMay,12/);
  assert.deepEqual(fs.readdirSync(inWorkspace(world)), ['bank.csv']);
  assert.equal(contentOf(world, 'bank.csv'), 'May,12\n');

  const [path] = lastCall(world).arguments.match(/media\/\d+\.csv/);
  world.model.script(call('write_file', { path, content: 'May,13\n' }), 'I could not.');
  await world.say(MARTA, 'make it 13');
  assert.match(lastCall(world).result, /stays as it came; change a copy/);
});

test('a command cannot fill the disk, and replies and /undo go on', async (t) => {
  const world = await startWorld(t, UNDOABLE);
  fs.mkdirSync(world.path('state'));
  const binary = script(
    `${world.folder}/small-disk`,
    `exec bwrap --dev-bind / / --size ${256 << 20} --tmpfs ${world.path('state')} ${BINARY} "$@"`,
  );
  const commands = [
    'echo milk > list',
    'cat /dev/zero > one',
    'for i in {1..999}; do head -c 1M /dev/zero > $i; done',
    'for i in {10..99}; do eval "exec $i> f"; rm f; head -c 9M /dev/zero >&$i; done; sleep 9',
  ];
  world.model.script(...commands.flatMap((command) => [run(command), 'OK']));
  const input = `${commands.map(() => '/new\ngo\n').join('')}/undo\n`;
  const { stdout } = await world.run(['chat'], { binary, input });
  const results = world.model.requests.flatMap((request) => request.results.slice(-1));
  assert.match(results[1].text, /stopped: it wrote more than 6\d MiB.*no file was changed/);
  assert.match(results[2].text, /stopped: it wrote more than 6\d MiB/);
  assert.match(results[3].text, /stopped: the disk was filling up/);
  assert.match(stdout, /Removed: list\s*$/);
});

test("bubblewrap's own overlay serves where ours cannot be mounted, else a copy", async (t) => {
  const world = await startWorld(t, UNDOABLE);
  world.env = { PATH: `${world.folder}:/usr/bin:/bin` };
  const refusing = (options) => script(
    `${world.folder}/bwrap`,
    `[[ " $* " =~ \\ (${options})\\  ]] && exit 1
    exec "$(command -v ${world.folder}/real || echo /usr/bin/bwrap)" "$@"`,
  );
  put(world, { 'a/x': '1' });
  if (execFileSync('bwrap', ['--help']).includes('--overlay')) {
    refusing('--cap-add');
    const { question, receipt } = await shell(world, 'mv a b');
    assert.deepEqual([question, receipt], [null, '✎ a/x → b/x']);
    await world.chat('/undo');
  }

  refusing('--cap-add|--overlay');
  // The doctor looks only where cron would.
  const binary = script(
    `${world.folder}/doctor`,
    `/usr/bin/bwrap --dev-bind / / --ro-bind /usr/bin/bwrap ${world.folder}/real \\
      --ro-bind ${world.folder}/bwrap /usr/bin/bwrap ${BINARY} doctor; rm -f ${world.folder}/real`,
  );
  assert.match((await world.run([], { binary })).stdout, /^warn +sandbox +no overlay.*Linux 5\.11/m);
  assert.match(await propose(world, 'run_shell', { command: 'mv a c' }), /mv a c/);
  assert.equal(lastCall(world).state, 'asked');
  assert.match(await world.chat('yes'), /a\/x → c\/x/);
  await world.chat('/undo');
  assert.deepEqual(fs.readdirSync(inWorkspace(world)), ['a']);
  await checkEditsSurvive(world, 'yes\n');
});
