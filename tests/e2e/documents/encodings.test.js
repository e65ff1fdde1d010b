// Files as Excel and Notepad save them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startDashboard } from '../../support/dashboard.js';
import { inWorkspace, put, shell, use } from '../../support/tools.js';
import { call, plan, startWorld } from '../../support/world.js';

const crlf = (text) => text.replaceAll('\n', '\r\n');
const SAVED_AS = {
  'Windows-1252': (text) => Buffer.from(crlf(text).replaceAll('€', '\x80'), 'latin1'),
  'UTF-16': (text) => Buffer.from(`\uFEFF${crlf(text)}`, 'utf16le'),
};

for (const [encoding, saved] of Object.entries(SAVED_AS)) {
  test(`a CSV in ${encoding} is read, and written back as it was`, async (t) => {
    const world = await startWorld(t);
    const path = 'rent.csv';
    put(world, { [path]: saved('José Müller;€1200\n') });
    assert.equal((await use(world, 'read_file', { path })).result, 'José Müller;€1200\n');
    await use(world, 'write_file', { path, content: 'Inês;€900\n', append: true });
    await use(world, 'edit_file', { path, old: '€1200', new: '€1250' });
    assert.match((await shell(world, `cat ${path}`)).result, /José Müller;€1250/);
    const edited = saved('José Müller;€1250\nInês;€900\n');
    assert.deepEqual(fs.readFileSync(inWorkspace(world, path)), edited);
    if (encoding === 'UTF-16') return;
    const { result } = await use(world, 'edit_file', { path, old: 'Inês', new: '東' });
    assert.match(result, /windows-1252, which has no "東"/);
    assert.deepEqual(fs.readFileSync(inWorkspace(world, path)), edited);
  });

  test(`the owner's own files in ${encoding} are read, and stay so`, async (t) => {
    const files = {
      'soul/USER.md': saved('Lives in São Paulo\n'),
      'soul/MEMORY.md': saved('- Pays €1200 to José\n'),
      'soul/skills/bread/SKILL.md':
        saved('---\nname: bread\ndescription: Bakes pão\n---\nKnead.\n'),
      'contacts.md': saved('- Conceição: +1 555 010 0009\n'),
    };
    const world = await startWorld(t, { files, settings: { MEMORY_SAVE: 'auto' } });
    assert.match(await world.chat('/memory'), /Pays €1200 to José/);
    await world.chat('/skills', 'hi');
    const sent = JSON.stringify(world.model.requests[0].body);
    for (const words of ['São Paulo', '€1200 to José', 'Conceição', 'Bakes pão'])
      assert.ok(sent.includes(words), words);

    world.model.respond = ({ tools }) =>
      tools.includes('submit_plan') ? plan(['remember', 'Likes café']) : 'OK';
    world.model.script(call('remember', { fact: 'Likes café' }));
    await world.chat('remember that I like café');
    const memory = fs.readFileSync(world.path('soul/MEMORY.md'));
    assert.equal(memory.indexOf(files['soul/MEMORY.md']), 0);
    assert.ok(memory.includes(saved('Likes café').subarray(2)));

    const { request } = await startDashboard(world);
    const path = 'soul/USER.md';
    const { text, version } = JSON.parse((await request(`/api/soul?path=${path}`)).text);
    await request('/api/soul', { body: { path, version, text: `${text}Née Gonçalves\n` } });
    const both = saved('Lives in São Paulo\nNée Gonçalves\n');
    assert.deepEqual(fs.readFileSync(world.path(path)), both);
  });
}
