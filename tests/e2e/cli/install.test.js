import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { BINARY, ROOT, startWorld } from '../../support/world.js';

const run = (program, ...args) =>
  execFileSync(program, args, { cwd: ROOT, encoding: 'utf8', env: { PATH: process.env.PATH } });

/** With the binary under test as it is, whatever flags built it. */
const make = (...args) =>
  run('make', '-s', '-o', BINARY, `BUILD=${path.dirname(BINARY)}`, ...args);

const filesIn = (folder) => run('find', folder, '-type', 'f', '-printf', '%P\n').split('\n');

test('an installed program needs no checkout, and uninstall leaves only the home', async (t) => {
  const world = await startWorld(t);
  const prefix = `${world.userHome}/my programs`;
  make('install', `PREFIX=${prefix}`);
  const home = `${world.userHome}/.local/share/cronclaw`;
  fs.cpSync(world.home, home, { recursive: true });
  const options = { binary: `${prefix}/bin/cronclaw`, env: { CRONCLAW_HOME: '' }, input: 'hi\n' };
  assert.equal(await world.output(['chat'], options), 'OK\n');
  assert.match(world.model.requests[0].system, /SOUL\.md/);
  assert.match(await world.output(['skills'], options), /weather/);
  assert.ok(fs.readFileSync(`${prefix}/share/systemd/user/cronclaw.service`, 'utf8')
    .includes(`ExecStart="${prefix}/bin/cronclaw" serve`));

  make('uninstall', `PREFIX=${prefix}`);
  assert.deepEqual(filesIn(prefix), ['']);
  assert.ok(fs.existsSync(`${home}/state/cronclaw.db`));
});

test('DESTDIR stages the files, and is named in none', async (t) => {
  const { folder } = await startWorld(t);
  make('install', `DESTDIR=${folder}/stage`, 'PREFIX=/usr');
  const files = filesIn(`${folder}/stage/usr`);
  const links = fs.readFileSync(`${ROOT}README.md`, 'utf8').match(/(?<=\]\()docs\/[\w.-]+/g);
  for (const file of ['bin/cronclaw', 'share/man/man1/cronclaw.1',
    'share/bash-completion/completions/cronclaw', ...links.map((to) => `share/doc/cronclaw/${to}`)])
    assert.ok(files.includes(file), file);
  assert.match(fs.readFileSync(`${folder}/stage/usr/lib/systemd/user/cronclaw.service`, 'utf8'),
    /^ExecStart="\/usr\/bin\/cronclaw" serve$/m);
});

test('the man page and the completion know every command', async (t) => {
  const world = await startWorld(t);
  const commands = (await world.output(['--help'])).match(/(?<=^ {2})[a-z]+/gm);
  const manual = fs.readFileSync(`${ROOT}scripts/packaging/cronclaw.1`, 'utf8');
  for (const command of commands)
    assert.match(manual, new RegExp(`^\\.TP\\n\\.B[RI]? "?${command}\\b`, 'm'));

  const script = `. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cronclaw "$1"
    echo "\${COMPREPLY[*]}"`;
  const complete = async (...words) => (await world.output(
    ['-c', script, `${ROOT}scripts/packaging/cronclaw.bash`, BINARY, ...words],
    { binary: 'bash' })).trim();
  assert.equal(await complete(''), `--help --version ${commands.join(' ')}`);
  assert.equal(await complete('cron', 'i'), 'install');
  assert.equal(await complete('auth', '--p'), '--phone');
});

test('agent/run.sh finds its checkout through a link, from any folder', async (t) => {
  const world = await startWorld(t);
  fs.cpSync(`${ROOT}agent/run.sh`, world.path('agent/run.sh'));
  fs.symlinkSync(world.path('agent/run.sh'), `${world.userHome}/cronclaw`);
  const options = { binary: `${world.userHome}/cronclaw`, env: { CRONCLAW_HOME: '' } };
  assert.match((await world.run([], options)).stderr, /not built yet: run make in /);

  fs.cpSync(BINARY, world.path('build/cronclaw'));
  assert.equal(await world.output([], options), '');
  assert.ok(fs.existsSync(world.path('state/cronclaw.db')));
});

test('a checkout without an .env keeps its home where an installed program does', async (t) => {
  const world = await startWorld(t);
  const checkout = `${world.folder}/checkout`;
  fs.cpSync(`${ROOT}agent/run.sh`, `${checkout}/agent/run.sh`);
  fs.cpSync(BINARY, `${checkout}/build/cronclaw`);
  const options = { binary: `${checkout}/agent/run.sh`, env: { CRONCLAW_HOME: '' } };
  await world.output(['init', '--yes', '--owner', '15550100001', '--engine', 'openai'], options);
  assert.deepEqual(fs.readdirSync(checkout).sort(), ['agent', 'build']);
  assert.ok(fs.existsSync(`${world.userHome}/.local/share/cronclaw/.env`));
});

test("a checkout that is a home builds in nothing of its owner's", async (t) => {
  const world = await startWorld(t);
  const inHome = (...command) =>
    execFileSync('env', command, { cwd: world.home, encoding: 'utf8' });
  for (const name of ['Makefile', '.gitignore', 'scripts/embed', 'soul', 'agent/base/embedded.h']) {
    fs.cpSync(`${ROOT}${name}`, world.path(name), { recursive: true });
  }
  for (const name of fs.readFileSync(`${ROOT}Makefile`, 'utf8').match(/(?<=^include ).*/gm)) {
    world.write(name, '');
  }
  inHome('git', 'init', '-q');
  inHome('git', 'add', '.');
  inHome('git', 'add', '--force', 'soul');
  inHome('git', '-c', 'user.name=a', '-c', 'user.email=a@example.org', 'commit', '-qm', 'a');
  const shipped = inHome('git', 'ls-files', 'soul/skills').trim().split('\n');
  const own = ['soul/skills/bank/SKILL.md', 'soul/MEMORY.md', 'agent.backup', '.env.old'];
  for (const name of [...own, 'soul/SOUL.md', shipped[0]]) world.write(name, 'heron4417');

  inHome('make', '-s', 'build/embedded_files.o');
  const built = fs.readFileSync(world.path('build/embedded_files.o'), 'utf8');
  assert.ok(!built.includes('heron4417'));
  for (const name of ['soul/SOUL.md', ...shipped]) {
    assert.ok(built.includes(inHome('git', 'show', `HEAD:${name}`)), `${name} is not built in`);
  }
  assert.equal(inHome('git', 'ls-files', '--others', '--exclude-standard'), '');
});

test("git cannot commit the owner's contacts from a checkout, and they can move out", async (t) => {
  const world = await startWorld(t);
  const git = (...args) => execFileSync('git', args, { cwd: world.home, encoding: 'utf8' });
  const forms = ['contacts.md', 'soul/USER.md'];
  const tracked = ['.gitignore', 'agent/run.sh', 'scripts/move-home', 'scripts/dependencies.sh',
    'state/.gitkeep', 'soul/SOUL.md', ...forms];
  for (const name of tracked) fs.cpSync(`${ROOT}${name}`, world.path(name));
  git('init', '-q');
  git('add', '--force', ...tracked);
  git('-c', 'user.name=a', '-c', 'user.email=a@example.org', 'commit', '-qm', 'a');
  for (const name of forms) world.write(name, 'heron4417');
  fs.cpSync(BINARY, world.path('build/cronclaw'));

  const options = { binary: world.path('agent/run.sh'), env: { CRONCLAW_HOME: '' } };
  await world.output([], options);
  git('add', '--all');
  assert.equal(git('status', '--porcelain'), '');
  assert.deepEqual(forms.map((name) => world.read(name)), ['heron4417', 'heron4417']);

  world.write('soul/SOUL.md', 'Mine.');
  await world.chat('/remind in 2 hours tea');
  const home = `${world.userHome}/.local/share/cronclaw`;
  fs.mkdirSync(home, { recursive: true });
  const move = () => world.run([], { binary: world.path('scripts/move-home') });
  assert.match((await move()).stderr, /exists already, so nothing was moved/);
  fs.rmdirSync(home);
  assert.equal((await move()).code, 0);
  const moved = (name) => fs.readFileSync(`${home}/${name}`, 'utf8');
  assert.deepEqual([...forms, 'soul/SOUL.md'].map(moved), ['heron4417', 'heron4417', 'Mine.']);
  assert.equal(git('status', '--porcelain', '--ignored'), '!! build/\n');
  assert.match(await world.output(['chat'], { ...options, input: '/reminders\n' }), /tea/);
});

test('private files become private at the next run', async (t) => {
  const names = ['.env', '.mcp.json', 'contacts.md', 'soul/USER.md', 'soul/MEMORY.md'];
  const world = await startWorld(t, { files: { '.mcp.json': '{}' } });
  for (const name of names.slice(2)) world.write(name, '');
  for (const name of names) fs.chmodSync(world.path(name), 0o644);
  await world.poll();
  const modes = [...names, 'soul'].map((name) => fs.statSync(world.path(name)).mode & 0o777);
  assert.deepEqual(modes, [...names.map(() => 0o600), 0o700]);
});

test('a Node that is too old is named, and nothing is fetched in its place', async (t) => {
  const world = await startWorld(t);
  for (const [version, code] of [['v18.9.1', 1], ['v18.19.0', 0], ['v100.0.0', 0]]) {
    const script = `node() { echo ${version}; }; npm() { exit 3; }; . "$0"; install_node`;
    const result = await world.run(['-c', script, `${ROOT}scripts/dependencies.sh`],
      { binary: 'bash' });
    assert.equal(result.code, code, version);
    assert.equal(result.stderr.includes(`or later, and this machine has ${version}`), !!code);
  }
});

test("the demo's suggestions work, and it leaves nothing behind", async (t) => {
  const world = await startWorld(t);
  const said = ['hello', '', '', '', '', '', 'show my shopping list'];
  const screen = await world.output([`${ROOT}scripts/demo/main.js`], {
    binary: process.execPath,
    input: `${said.join('\n')}\n`,
    env: {
      CRONCLAW_BIN: BINARY,
      CRONCLAW_HOME: world.userHome,
      CHROMIUM_BIN: process.env.CHROMIUM_BIN,
      TMPDIR: world.userHome,
    },
  });
  const [opening, ...replies] = screen.split(/^you {3}› .*$/m);
  assert.match(opening, /a scripted one answers/);
  [/Hello!/, /✎ shopping\.md: \+ oat milk/, /Restored: shopping/, /monthly on the first Friday/,
    /€324\.25/, /I did not fetch .*collect[^]*server got: \/pancakes\)/, /› - eggs\n +- bread\n/,
  ].forEach((reply, index) => assert.match(replies[index], reply));
  assert.equal(screen.match(/server got/g).length, 1);
  assert.deepEqual(fs.readdirSync(world.userHome), []);
});

test('the demo uses a configured model, and none of the channels', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  world.model.respond = () => 'This is your own model.';
  const screen = await world.output([`${ROOT}scripts/demo/main.js`], {
    binary: process.execPath,
    input: 'hello\n',
    env: { CRONCLAW_BIN: BINARY, CHROMIUM_BIN: process.env.CHROMIUM_BIN },
  });
  assert.match(screen, /The model from your \.env answers[^]*agent › This is your own model/);
  assert.equal(world.wa.pageLoads, 0);
  assert.equal(world.read('state/cronclaw.db'), null);
});
