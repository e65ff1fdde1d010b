import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { RUI, startPhones } from '../../support/phones.js';
import { startWorld } from '../../support/world.js';

const skill = (name) => `---\nname: ${name}\ndescription: Imported ${name}.\n---\nDo it.\n`;

const OPENCLAW = {
  'SOUL.md': '\uFEFFSpeak like a sailor.\r\n',
  'USER.md': 'Marta, in Porto.\n',
  'HEARTBEAT.md': '- check the mail\n',
  'MEMORY.md': '## Food\n- Likes tea\n- Allergic to nuts\n',
  'memory/2026-05-01.md': 'Booked the ferry.\n',
  'memory/2026-05-01-trip.md': 'Packed.\n',
  'memory/ideas.md': 'A boat.\n',
  'skills/tides/SKILL.md': skill('tides'),
  'skills/tides/scripts/tide.sh': 'echo high\n',
  'skills/weather/SKILL.md': skill('weather'),
  'skills/bare/SKILL.md': 'No front matter.\n',
};

function makeWorkspace(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    const mode = name.endsWith('.sh') ? 0o755 : 0o644;
    fs.writeFileSync(path.join(folder, name), content, { mode });
  }
  return folder;
}

test('without a yes, import only previews', async (t) => {
  const world = await startWorld(t);
  makeWorkspace(path.join(world.userHome, '.openclaw/workspace'), OPENCLAW);
  for (const input of ['', 'no\n']) {
    const preview = await world.output(['import'], { input });
    assert.match(preview, /copy +SOUL\.md -> soul\/SOUL\.md \(for your own chats, until/);
    assert.match(preview, /skip +skills\/bare \(SKILL\.md: it does not start with ---/);
    assert.match(preview, /skip +memory\/ideas\.md[^]*skip +HEARTBEAT\.md/);
    assert.match(preview, /Nothing was copied/);
    assert.equal(fs.existsSync(world.path('soul')), false);
  }
  assert.match(await world.output(['import'], { input: 'y\n' }), /Imported/);
  assert.equal(world.read('soul/USER.md'), OPENCLAW['USER.md']);
});

test('an OpenClaw workspace moves in, loses nothing of ours, and moves in once', async (t) => {
  const world = await startWorld(t, {
    files: {
      'soul/SOUL.md': 'Be brief.\n',
      'soul/MEMORY.md': '* Likes tea\r\n',
      'state/notes/2026-05-01.md': 'Ours.\n',
    },
  });
  const source = makeWorkspace(path.join(world.folder, 'old'), OPENCLAW);
  const [, kept] = (await world.output(['import', '--yes', source])).match(/is kept in (.*)/);
  assert.equal(fs.readFileSync(`${kept}/soul/SOUL.md`, 'utf8'), 'Be brief.\n');
  const memory = world.read('soul/MEMORY.md');
  assert.equal(memory, '* Likes tea\r\n\r\n## Food\r\n- Allergic to nuts\r\n');
  assert.ok(fs.statSync(world.path('soul/skills/tides/scripts/tide.sh')).mode & 0o100);

  assert.match(await world.chat('hi', '/notes 2026-05-01'), /Ours[^]*Packed[^]*Booked the ferry/);
  const { system } = world.model.requests[0];
  for (const text of ['like a sailor', 'Allergic to nuts', 'Imported weather', '- wikipedia:'])
    assert.ok(system.includes(text), text);
  assert.match(await world.output(['skills']), /tides \(asks on first use/);
  assert.match(await world.output(['import', '--yes', source]), /nothing new to import/);
});

test("MiniClaw's facts keep their expiry, and its skills their permissions", async (t) => {
  const world = await startWorld(t);
  const source = makeWorkspace(path.join(world.folder, 'miniclaw'), {
    'data/memory/IDENTITY.md': 'You are Pinch.\n',
    'data/memory/MEMORY.md':
      '- Vegetarian <!-- added:2020-01-01 -->\n- In Goa <!-- expires:2020-01-08 -->\n',
    'data/memory/notes/2020-01-01.md': '- 09:00 hello\n',
    'skills/tides/SKILL.md': '---\ndescription: Tides.\npermissions:\n  - net:tides.example\n---\n',
  });
  await world.output(['import', '--yes', source]);
  const shown = await world.chat('/memory', '/skills', '/notes 2020-01-01');
  assert.match(shown, /Vegetarian[^]*fetch from tides\.example[^]*09:00 hello/);
  assert.doesNotMatch(shown, /Goa/);
  assert.match(world.read('soul/IDENTITY.md'), /^<!-- private.*-->\nYou are Pinch\.\n$/);
});

/** Imports into a home that has some files. A further import must find nothing to do. */
async function importInto(t, files, theirs) {
  const world = await startWorld(t, { files });
  const source = makeWorkspace(path.join(world.folder, 'old'), theirs);
  world.said = await world.output(['import', '--yes', source]);
  assert.match(await world.output(['import', '--yes', source]), /nothing new to import/);
  return world;
}

test('a new fact stays under its own parent, and a note repeats no line', async (t) => {
  const world = await importInto(t,
    { 'soul/MEMORY.md': '- Ana\n  - Sails\n', 'state/notes/2026-05-01.md': '# May\n\nPacked.\n' },
    {
      'MEMORY.md': '- Rui\n- Ana\n  - Sails\n  - Allergic to nuts\n',
      'memory/2026-05-01.md': '# May\n\nPacked.\nLeft.\n',
    });
  assert.match(world.read('soul/MEMORY.md'), /Sails\n\n- Rui\n- Ana\n+ {2}- Allergic to nuts\n$/);
  assert.equal(world.read('state/notes/2026-05-01.md'), '# May\n\nPacked.\n\nLeft.\n');
});

test('no fact is lost in a comment that was left open', async (t) => {
  const ours = '<!-- to tidy\n- Likes tea\n';
  const world = await importInto(t,
    { 'soul/MEMORY.md': ours }, { 'MEMORY.md': '- Sails <!-- added:2020-01-01 -->\n' });
  assert.match(world.said, /skip +MEMORY\.md \(soul\/MEMORY\.md has a <!-- that is never closed/);
  assert.equal(world.read('soul/MEMORY.md'), ours);
});

test('skills that share a name or a folder do not stop the import', async (t) => {
  const world = await importInto(t, {}, {
    'skills/tides/SKILL.md': skill('tides'),
    'skills/tides copy/SKILL.md': `${skill('Tides')}Twice.\n`,
    'skills/weather/SKILL.md': skill('forecast'),
  });
  assert.match(world.said, /skip +skills\/tides copy \(it has the name or the place of .*tides\)/);
  assert.match(world.said, /replace +skills\/weather/);
  assert.match(await world.output(['skills']), /- tides \(asks[^]*- forecast \(asks/);
});

test('what is past a limit, or is not text, is skipped with the reason', async (t) => {
  const world = await importInto(t, {}, {
    'SOUL.md': 'x'.repeat((4 << 20) + 1),
    'USER.md': 'a\0b',
    'IDENTITY.md': 'Pinch',
    'skills/big/SKILL.md': skill('big'),
    'skills/big/data': Buffer.alloc(32 << 20),
  });
  for (const line of [/skip +SOUL\.md .*at most 4 MiB/, /skip +USER\.md .*binary data/,
    /skip +skills\/big .*more than 2000 files or 32 MiB/])
    assert.match(world.said, line);
  assert.deepEqual(fs.readdirSync(world.path('soul')), ['IDENTITY.md']);
});

test('a folder that is no workspace is wrong usage', async (t) => {
  const world = await startWorld(t);
  const empty = await world.run(['import', world.userHome]);
  assert.equal(empty.code, 2);
  assert.match(empty.stderr, /has no persona, memory, notes or skills/);
  assert.match((await world.run(['import', 'nowhere'])).stderr, /nowhere is not a folder/);
});

test('a guest gets the built-in soul in place of an imported one', async (t) => {
  const world = await startPhones(t);
  const files = { 'AGENTS.md': 'Marta is divorcing.\n', 'SOUL.md': 'Speak like a sailor.\n' };
  const source = makeWorkspace(path.join(world.folder, 'old'), files);
  await world.output(['import', '--yes', source]);
  const seenByRui = async () => (await world.say(RUI, 'hi'), world.model.requests.at(-1).system);
  assert.doesNotMatch(await seenByRui(), /divorcing|sailor/);
  assert.match(await world.chat(`/as ${RUI}`), /AGENTS\.md: no[^]*IDENTITY\.md: yes/);

  world.write('soul/SOUL.md', world.read('soul/SOUL.md').replace(/.*\n/, ''));
  assert.match(await seenByRui(), /personal assistant[^]*sailor/);
  assert.match(await world.output(['import', '--yes', source]), /nothing new/);
});
