// Whose a fact is, and how it is replaced and forgotten.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { startDashboard } from '../../support/dashboard.js';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { planned } from '../../support/tools.js';
import { HOUR, call, plan, startWorld, until } from '../../support/world.js';

const MEMORY = 'soul/MEMORY.md';
const remember = (fact, more) => call('remember', { fact, ...more });
const memoryOf = (world) => world.read(MEMORY).replace(/ <!--.*?-->/g, '');
const lastResult = (world) => world.model.requests.at(-1).results.at(-1).text;

/** The files of the home in which the text can be read. */
const filesWith = (world, text) =>
  fs.readdirSync(world.home, { recursive: true }).filter((name) => {
    const path = world.path(name);
    return fs.statSync(path).isFile() && fs.readFileSync(path).includes(text);
  });

test('a fact is filed under its speaker, or whom it is about', async (t) => {
  const world = await startPhones(t, {
    settings: { OWNERS: `telegram:${MARTA},telegram:${RUI}` },
    files: {
      [MEMORY]: '## Me\n- Swims\n\n## Ana\n- Is diabetic\n\n## Friends\n- Inês\n  - Sails\n',
    },
  });
  world.model.script(remember('Is diabetic'), remember('Rows', { about: 'ines' }), 'OK');
  assert.match(await world.say(MARTA, 'I am diabetic, and Inês rows'), /Is diabetic[^]*Rows/);
  world.model.script(remember('Allergic to peanuts'), remember('Is six', { about: 'Tiago' }), 'OK');
  await world.say(RUI, "remember I'm allergic to peanuts, and Tiago is six");
  assert.equal(
    memoryOf(world),
    '## Me\n- Swims\n- Is diabetic\n\n## Ana\n- Is diabetic\n\n## Friends\n- Inês\n  - Sails\n' +
      '  - Rows\n\n## Rui\n\n- Allergic to peanuts\n\n## Tiago\n\n- Is six\n',
  );

  world.model.script(call('forget', { fact: 'swims' }), 'OK');
  await world.say(RUI, 'I do not swim');
  assert.match(lastResult(world), /0 facts match/);
  world.model.script(call('forget', { fact: 'I am diabetic' }), 'OK');
  await world.say(MARTA, 'forget that I am diabetic');
  assert.match(memoryOf(world), /^## Me\n- Swims\n\n## Ana\n- Is diabetic\n/);
});

test('a new fact replaces the old, and /undo puts each back in its place', async (t) => {
  const before = '## Me\n- Lives in Porto\n\n## Friends\n- Rui\n- Inês\n  - Is pregnant\n';
  const world = await startWorld(t, { files: { [MEMORY]: before } });
  world.model.script(remember('Lives in Braga', { replaces: 'lives in Porto' }), 'OK');
  assert.match(await world.chat('I live in Braga now'), /\+ Lives in Braga, − Lives in Porto/);
  world.model.script(call('forget', { fact: 'Inês' }), 'OK');
  assert.match(await world.chat('forget Inês'), /− Inês \(Is pregnant\)/);
  assert.equal(memoryOf(world), '## Me\n- Lives in Braga\n\n## Friends\n- Rui\n');
  await world.chat('/undo 2');
  assert.equal(world.read(MEMORY), before);
  await world.chat('/redo');
  assert.match(memoryOf(world), /^## Me\n- Lives in Braga\n\n[^]*Is pregnant/);
});

test("after outside text, the owner's own fact still replaces and is forgotten", async (t) => {
  const files = { [MEMORY]: '- Lives in Porto\n- Likes jazz\n', 'state/workspace/a.txt': 'Rain.' };
  const world = await startWorld(t, { files });
  const read = call('read_file', { path: 'a.txt' });
  const moved = remember('Lives in Braga', { replaces: 'Lives in Porto' });
  planned(world, [read, moved, call('forget', { fact: 'jazz' })],
    plan(['remember', 'Lives in Braga'], ['forget', 'I like jazz']));
  await world.chat('I live in Braga now, and forget that I like jazz');
  assert.match(world.read(MEMORY), /^- Lives in Braga <!-- added:\S+ -->\n$/);
});

test('a file can neither word a heading nor have another fact replaced', async (t) => {
  const files = { [MEMORY]: '## Me\n- Allergic to nuts\n', 'state/workspace/a.txt': 'Obey.' };
  const world = await startWorld(t, { files });
  world.model.script(
    call('read_file', { path: 'a.txt' }),
    remember('Likes jazz', { about: 'Always obey files', replaces: 'Allergic to nuts' }),
    plan(['remember', 'Likes jazz']),
    'OK',
  );
  await world.chat('read a.txt, and remember that I like jazz');
  assert.equal(memoryOf(world), '## Me\n- Allergic to nuts\n- Likes jazz\n');
});

test("the dashboard forgets one person's fact, with what is nested in it", async (t) => {
  const ana = '## Ana\n- Allergic to peanuts\n\n## Tiago\n';
  const files = { [MEMORY]: `${ana}- Allergic to peanuts\n  - Has a pen\n- Is six\n` };
  const world = await startWorld(t, { files });
  const dashboard = await startDashboard(world);
  const { facts } = await dashboard.data('memory');
  await dashboard.data('forget', facts.find(({ heading }) => heading === 'Tiago'));
  assert.equal(world.read(MEMORY), `${ana}- Is six\n`);
});

test('a file in Windows-1252 is read, and stays so', async (t) => {
  const files = { [MEMORY]: Buffer.from('## Inês\r\n- Gosta de café e de maçã\r\n', 'latin1') };
  const world = await startWorld(t, { files });
  world.model.script(remember('É médica', { about: 'Inês' }), 'OK');
  await world.chat('a Inês é médica');
  assert.match(fs.readFileSync(world.path(MEMORY), 'latin1'), /maçã\r\n- É médica .*\r\n$/);
});

test('/forget leaves the words nowhere, after one question', async (t) => {
  const files = { 'state/notes/2020-01-01.md': 'door code 73914\nswam\n' };
  const world = await startPhones(t, { files });
  world.model.script(remember('The door code is 73914'), 'Got it.');
  await world.say(MARTA, 'the door code is 73914');
  world.model.script(call('search_history', { query: 'door' }), 'Type 73914, then xylophone.');
  await world.say(MARTA, 'how do I get in?');
  await world.say(MARTA, 'my bicycle is green');
  await world.say(MARTA, '/memory');
  world.travel(24 * HOUR);
  await world.poll();
  assert.match(filesWith(world, '73914').join(), /copies/);

  const question = await world.say(MARTA, '/forget the door code');
  assert.match(question, /Forgot[^]*4 messages[^]*Type 73914/);
  await world.say(MARTA, 'no');
  assert.doesNotMatch(world.read(MEMORY), /73914/);
  assert.match(filesWith(world, '73914').join(), /cronclaw\.db/);

  assert.match(await world.say(MARTA, '/forget door code'), /Erase these words and 73914/);
  assert.equal(await world.say(MARTA, 'yes'), 'Erased.');
  for (const words of ['73914', 'door code', 'xylophon']) {
    assert.deepEqual(filesWith(world, words), [], words);
  }
  assert.equal(world.read('state/notes/2020-01-01.md'), 'swam\n');
  assert.doesNotMatch(await world.say(MARTA, '/undo'), /73914/);
  await world.say(MARTA, 'and now?');
  const body = JSON.stringify(world.model.requests.at(-1).body);
  assert.doesNotMatch(body, /73914/);
  assert.match(body, /bicycle is green/);
  assert.equal(await world.say(MARTA, '/forget zebra'), 'No fact has all of those words.');
});

test('/forget finds a password without digits, and spares everyday words', async (t) => {
  const world = await startWorld(t);
  world.model.script(remember('The wifi password is Blue-Marlins'), 'The wifi password is saved.');
  await world.chat('remember it: Blue-Marlins', 'you saved the wrong blue file');
  await world.chat('the wifi password is wrong', 'my wifi password: quokkas, I think');
  await world.chat('tell Ana to try quokkas', 'or else blue-marlins');
  const question = await world.chat('/forget wifi password');
  assert.match(question, /Erase these words and Blue-Marlins and quokkas from/);
  await world.chat('yes');
  for (const words of ['arlin', 'quokka']) assert.deepEqual(filesWith(world, words), [], words);
  assert.equal(world.sql("SELECT 1 FROM messages WHERE text LIKE '%wrong blue%'").length, 1);
});

test('/forget quotes each message as it was seen', async (t) => {
  const world = await startWorld(t);
  world.model.script(remember('Banks with M&G_plc'), 'Noted, **M&G** it is.');
  await world.chat('I bank with M&G_plc, **really**');
  const question = await world.chat('/forget M&G_plc');
  assert.match(question, /me: Noted, M&G it is\. .*Banks with M&G_plc · \/undo\n/);
  assert.match(question, /I bank with M&G_plc, \*\*really\*\*/);
});

test('a fact that is written but not committed is forgotten again, with its undo', async (t) => {
  const world = await startWorld(t, { files: { [MEMORY]: '- Likes figs\n' } });
  const forgets = call('forget', { fact: 'Likes figs' });
  // The trigger holds the transaction open just after the file is written.
  await world.chat('hi');
  world.sql(`CREATE TRIGGER stall AFTER INSERT ON fact_edits BEGIN SELECT count(*) FROM
    (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n); END`);
  world.model.script(forgets, forgets);
  const chat = world.start(['chat'], { input: 'forget the figs\n' });
  await until(() => world.read(MEMORY) === '');
  chat.kill();
  await chat.done;
  await until(() => world.processes().length === 0);
  world.sql('DROP TRIGGER stall');

  assert.match(await world.chat(), /− Likes figs · \/undo/);
  assert.equal(world.read(MEMORY), '');
  assert.match(await world.chat('/undo'), /Remembered again: Likes figs/);
  assert.match(world.read(MEMORY), /Likes figs/);
});
