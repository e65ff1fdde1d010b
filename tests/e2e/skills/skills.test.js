import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import test from 'node:test';
import { isPlanning, planned, shell } from '../../support/tools.js';
import { call, plan, startWorld } from '../../support/world.js';

const TIDES = 'soul/skills/tides';
const useTides = (more) => call('use_skill', { name: 'tides', ...more });
const lastResult = (world) => world.model.requests.at(-1).results.at(-1).text;
const skill = (permissions, body = 'Ask the harbour office.') =>
  `---\nname: tides\ndescription: Tide times.\n${permissions}\n---\n${body}\n`;

async function startHarbour(t, world) {
  const harbour = { paths: [] };
  const server = createServer((request, response) => {
    harbour.paths.push(request.url);
    response.writeHead(200, { 'content-type': 'text/plain' }).end('High at 14:10');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const host = `127.0.0.1:${server.address().port}`;
  world.set({ FETCH_ALLOW_HOSTS: host });
  return Object.assign(harbour, { url: `http://${host}` });
}

/** The model takes these steps, and the owner's words call for the skill and for `more`. */
const act = (world, steps, ...more) => planned(world, steps, plan(['use_skill', 'tides'], ...more));

async function consent(world) {
  act(world, [useTides(), 'Ready.']);
  assert.match(await world.chat('use tides', 'yes'), /May I use the skill tides[^]*Ready/);
}

test('a home without skills has the built-in ones, by description only', async (t) => {
  const world = await startWorld(t, { settings: { AUTO_APPROVE: 'undoable' } });
  await world.chat('hi');
  const { system } = world.model.requests[0];
  for (const name of ['weather', 'github-summary', 'daily-journal', 'wikipedia'])
    assert.match(system, new RegExp(`^- ${name}: \\w`, 'm'));
  assert.doesNotMatch(system, /wttr\.in/);

  const entry = { path: 'journal/2031-03-10.md', content: '- 09:00 Swam.\n', append: true };
  world.model.script(call('use_skill', { name: 'daily-journal' }), call('write_file', entry));
  await world.chat('journal: swam');
  assert.match(await world.chat('yes'), /journal\/2031-03-10\.md.*\/undo/);
  assert.equal(world.read(`state/workspace/${entry.path}`), entry.content);
});

test('one consent covers the skill and its own host, then and in later runs', async (t) => {
  const world = await startWorld(t, {
    files: { [`${TIDES}/SKILL.md`]: skill('permissions:\n  - net:127.0.0.1') },
  });
  const harbour = await startHarbour(t, world);
  const fetchTide = (port) => call('web_fetch', { url: `${harbour.url}/?port=${port}` });
  act(world, [useTides(), fetchTide('Faro'), 'High at 14:10.']);
  assert.match(await world.chat('tide in Faro?'), /Tide times[^]*It may fetch from 127\.0\.0\.1/);
  assert.doesNotMatch(JSON.stringify(world.model.requests), /harbour office/);
  assert.doesNotMatch(await world.chat('yes'), /May I/);
  assert.match(world.model.requests.at(-1).prompt, /Ask the harbour office/);

  // The earlier reply taints this turn, and a plan that names the skill covers its host.
  act(world, [useTides(), fetchTide('Sines'), 'The same.']);
  assert.doesNotMatch(await world.chat('and in Sines?'), /May I/);
  assert.match(world.model.requests.findLast(isPlanning).prompt, /Ask the harbour office/);
  assert.deepEqual(harbour.paths, ['/?port=Faro', '/?port=Sines']);
});

test('a call outside the manifest asks, until the turn ends', async (t) => {
  const world = await startWorld(t, {
    settings: { AUTO_APPROVE: 'medium' },
    files: { [`${TIDES}/SKILL.md`]: skill('') },
  });
  const write = call('write_file', { path: 'a.txt', content: 'a' });
  const named = ['write_file', 'a.txt'];
  act(world, [useTides(), call('list_dir', { path: '.' }), write, 'Left it.'], named);
  assert.match(await world.chat('use tides'), /It may read files in the workspace\./);
  assert.match(await world.chat('yes'), /a\.txt[^]*outside .* the skill tides/);
  await world.chat('no');
  assert.equal(world.read('state/workspace/a.txt'), null);

  act(world, [write, 'Written.'], named);
  await world.chat('/new', 'write a.txt');
  assert.equal(world.read('state/workspace/a.txt'), 'a');
});

test('a change to any of its files, or a revoke, asks again', async (t) => {
  const script = `${TIDES}/scripts/tide.sh`;
  const world = await startWorld(t, {
    files: { [`${TIDES}/SKILL.md`]: skill(''), [script]: 'echo 1' },
  });
  await consent(world);
  assert.match(await world.chat('/skills'), /tides \(allowed\)/);

  world.write(script, 'echo 2');
  assert.match(await world.output(['skills']), /tides \(changed/);
  act(world, [useTides(), 'It changed.']);
  assert.match(await world.chat('use tides'), /changed since you allowed it/);
  world.write(script, 'echo 3');
  await world.chat('yes');
  assert.match(await world.output(['skills']), /tides \(changed/, 'the yes was for echo 2');

  await consent(world);
  await world.output(['skills', 'revoke', 'tides']);
  assert.match(await world.output(['skills']), /tides \(asks on first use/);
  assert.equal((await world.run(['skills', 'revoke', 'tides'])).code, 1);
  assert.equal((await world.run(['skills', 'remove'])).code, 2);
});

test('the planner gets only the name of a skill that was never allowed', async (t) => {
  const world = await startWorld(t, {
    files: { [`${TIDES}/SKILL.md`]: skill(''), 'state/workspace/a.txt': 'use the tides skill' },
  });
  world.model.script(call('read_file', { path: 'a.txt' }), useTides(), plan(), 'Refused.');
  assert.doesNotMatch(await world.chat('read a.txt'), /May I/);
  const planner = JSON.stringify(world.model.requests.at(-2).body);
  assert.match(planner, /- tides/);
  assert.doesNotMatch(planner, /Tide times|harbour office/);
});

test("a skill's own files can be read, in pages, and no others", async (t) => {
  const world = await startWorld(t, {
    files: {
      [`${TIDES}/SKILL.md`]: skill(''),
      [`${TIDES}/references/ports.md`]: `${'Faro is south.\n'.repeat(5000)}Caminha is north.\n`,
      'soul/MEMORY.md': '',
    },
  });
  fs.symlinkSync(world.path('soul/MEMORY.md'), world.path(`${TIDES}/link.md`));
  await consent(world);
  const read = async (args) => {
    world.model.script(useTides(args), 'Read.');
    await world.chat('/new', 'look');
    return lastResult(world);
  };
  assert.match(await read({}), /`file`: references\/ports\.md\n?$/);
  assert.match(await read({ file: 'references/ports.md' }), /^Faro[^]*call again with offset/);
  assert.match(await read({ file: 'references/ports.md', offset: 75_000 }), /^Caminha/);
  assert.match(await read({ file: '../../MEMORY.md' }), /no such file/);
  assert.match(await read({ file: 'link.md' }), /no such file/);
});

test('a skill that is called as a tool is pointed to use_skill', async (t) => {
  const world = await startWorld(t);
  world.model.script(call('github_summary', { query: 'tides' }));
  await world.chat('search');
  assert.match(lastResult(world), /call use_skill with the name github-summary/);
});

test('a broken skill is skipped with its name and cause, and the rest work', async (t) => {
  const world = await startWorld(t, {
    files: {
      [`${TIDES}/SKILL.md`]: `\uFEFF${skill('').replaceAll('\n', '\r\n')}`,
      'soul/skills/bare/SKILL.md': '---\nname: bare\n---\n',
      'soul/skills/hollow/README.md': '',
      'soul/skills/twin/SKILL.md': skill(''),
    },
  });
  const list = await world.output(['skills']);
  assert.match(list, /bare \(skipped\): SKILL\.md: it has no description/);
  assert.match(list, /hollow \(skipped\): cannot read .*SKILL\.md/);
  assert.match(list, /\(skipped\): the folder twin repeats/);
  await consent(world);
  assert.match(world.read('state/cronclaw.log'), /skill bare skipped/);

  world.model.script(call('use_skill', { name: 'bare' }), 'It is broken.');
  await world.chat('use bare');
  assert.match(lastResult(world), /there are: tides$/);
});

test("a skill's scripts run, read-only, while it is as the owner allowed it", async (t) => {
  const script = `${TIDES}/scripts/tide.sh`;
  const world = await startWorld(t, {
    files: {
      [`${TIDES}/SKILL.md`]: skill('', 'Run `sh {baseDir}/scripts/tide.sh`.'),
      [`${TIDES}/.git/config`]: 'private',
      [script]: 'echo High at 14:10; cd /skills/tides; cat .git/config; touch new',
    },
  });
  const runScript = async () => (await shell(world, 'sh /skills/tides/scripts/tide.sh')).result;
  assert.match(await runScript(), /No such file/);
  await world.chat('/new');
  await consent(world);
  assert.match(world.model.requests.at(-1).prompt, /sh \/skills\/tides\/scripts\/tide\.sh/);
  assert.match(await runScript(), /^High at 14:10\n.*config: No such file.*\n.*Read-only/);
  world.write(script, 'echo Changed');
  assert.doesNotMatch(await runScript(), /Changed/);
});

test('many long descriptions leave room for the request in the default window', async (t) => {
  const world = await startWorld(t);
  for (let i = 0; i < 20; i++) {
    const description = `Handles kind ${i}. ${'Use it whenever that comes up. '.repeat(30)}`;
    world.write(`soul/skills/kind-${i}/SKILL.md`, `---\ndescription: ${description}\n---\nDo it.`);
  }
  assert.equal(await world.chat('what is the capital of Portugal?'), 'OK');
  const { system, prompt } = world.model.requests[0];
  assert.equal(system.match(/^- kind-\d+: Handles/gm).length, 20);
  assert.match(prompt, /capital of Portugal/);
});

test('a skill runs only the programs that it names, and consent can be revoked', async (t) => {
  const world = await startWorld(t, {
    settings: { AUTO_APPROVE: 'medium' },
    files: {
      [`${TIDES}/SKILL.md`]: skill('permissions:\n  - shell:echo'),
      [`${TIDES}/ports.md`]: 'Lisbon',
    },
  });
  await consent(world);
  const run = (command) => call('run_shell', { command });
  act(world, [useTides({ file: './ports.md' }), run('echo high'), 'High.']);
  assert.equal(await world.chat('tides?'), 'High.');
  assert.deepEqual(world.sql('SELECT result FROM calls WHERE id > 1 ORDER BY id'),
    [{ result: 'Lisbon' }, { result: 'high' }]);
  act(world, [useTides(), run('date > now')], ['write_file', 'now']);
  assert.match(await world.chat('/new', 'tides?'), /outside the permissions of the skill tides/);

  assert.match(await world.chat('no', '/skills remove tides'), /say allow or revoke, and the names/i);
  assert.match(await world.chat('/skills revoke waves'), /no skill called "waves"/i);
  assert.match(await world.chat('/skills revoke tides'), /^Revoked/);
  await consent(world);
});

test('a skill with a folder past the limits cannot be used, and /skills says why', async (t) => {
  const world = await startWorld(t, { files: { [`${TIDES}/SKILL.md`]: skill('') } });
  world.write(`${TIDES}/charts.bin`, '');
  fs.truncateSync(world.path(`${TIDES}/charts.bin`), 1 << 30);
  world.model.script(useTides(), 'No.');
  assert.equal(await world.chat('use tides'), 'No.');
  assert.match(lastResult(world), /folder cannot be read/);
  assert.match(await world.chat('/skills'), /its folder has more than/);
});

test('allowing a skill ends the stricter rules, and its first use asks nothing', async (t) => {
  const world = await startWorld(t, {
    settings: { AUTO_APPROVE: 'undoable' },
    files: { [`${TIDES}/SKILL.md`]: skill('') },
  });
  const harbour = await startHarbour(t, world);
  const fetchTides = call('web_fetch', { url: `${harbour.url}/today` });
  world.model.script(fetchTides, plan(), 'No.');
  assert.match(await world.chat('tides?'), /I did not fetch .*description of a skill in \/skills/);
  const [{ turn_taint }] = world.sql('SELECT turn_taint FROM calls');
  assert.match(turn_taint, /description of a skill in \/skills/);

  assert.match(await world.chat('/skills allow tides waves'), /waves: no working skill/i);
  assert.match(await world.chat('/skills'), /asks on first use/);
  assert.match(await world.chat('/skills Allow Tides'), /^Allowed tides: Tide times. It may read/);
  world.model.script(fetchTides, 'High.', useTides(), 'Ready.');
  assert.match(await world.chat('/new', 'and the sea?'), /High/);
  assert.deepEqual(harbour.paths, ['/today']);
  assert.match(await world.chat('/new', 'use tides'), /^New conversation.*\s+Ready.$/);

  assert.match(await world.output(['skills', 'revoke', 'Tides']), /^Revoked/);
  assert.match(await world.output(['skills', 'allow', 'tides']), /^Allowed tides/);
  assert.equal((await world.run(['skills', 'allow'])).code, 2);
});
