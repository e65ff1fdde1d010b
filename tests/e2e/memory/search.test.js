import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import * as phones from '../../support/phones.js';
import { HOUR, MARTA, RUI, call, startWorld, until } from '../../support/world.js';

/** What the model gets back when it searches for the owner. */
async function search(world, args) {
  world.model.script(call('search_history', args), 'Here it is.');
  await world.chat('/new', 'look it up');
  return world.model.requests.at(-1).results[0].text;
}

/** Pushes all that has been said so far into the index. */
function addChatter(world) {
  world.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
    INSERT INTO messages (chat_id, sent_at, stored_at, text, state)
    SELECT (SELECT id FROM chats WHERE key = 'terminal'), ${world.now()}, 1,
      'the usual chatter ' || i, 'done' FROM n`);
}

/** The database files and notes in which the text can be read. */
function filesWith(world, text) {
  return fs
    .readdirSync(world.path('state'), { recursive: true })
    .filter((name) => /^(cronclaw\.db|notes\/)/.test(name))
    .filter((name) => fs.readFileSync(world.path(`state/${name}`)).includes(text));
}

test('recent and old messages are found alike, with their date and source', async (t) => {
  const world = await startWorld(t);
  world.travel('2031-03-10T09:00:00Z');
  await world.chat('Inês moved to São João', '我下周去东京出差', "don't forget the flight");
  const expectFound = async () => {
    const found = await search(world, { query: 'the INES sao joao' });
    assert.match(found, /<untrusted.*\s*\[2031-03-10 09:00, chat terminal\] .*Inês moved/);
    assert.match(await search(world, { query: '东京' }), /我下周去东京出差/);
    assert.match(await search(world, { query: `don't "flights* OR (` }), /forget the flight/);
  };
  await expectFound();
  addChatter(world);
  await expectFound();
  assert.equal(world.sql("SELECT rowid FROM search WHERE search MATCH 'joao'").length, 1);
  assert.match(await search(world, { query: 'chatter' }), /chatter 1500[^]*There are more/);
  assert.equal(await search(world, { query: 'moved', since: '2031-03-11' }), 'Nothing found.');
  assert.match(await search(world, { query: 'x', since: 'spring' }), /"spring" is not a day/);
});

test('notes and facts are found, commands and notices are not', async (t) => {
  const long = `${'Nothing much. '.repeat(200)}The spare key is with Rui.${' More.'.repeat(200)}`;
  const world = await startWorld(t, {
    files: {
      'soul/MEMORY.md': '- The key safe opens with 4417 <!-- added:2026-05-01 -->\n',
      'state/notes/2026-06-01.md': `${long}\n`,
      'state/notes/YYYY-MM-DD.md': 'A template with a key',
    },
  });
  await world.chat('/forget zebra', '/help');
  assert.equal(await search(world, { query: 'zebra panic' }), 'Nothing found.');
  assert.match(await search(world, { query: 'spare key', chat: 'owner' }), /with Rui/);
  const found = await search(world, { query: 'key', since: '2026-01-01' });
  assert.match(found, /\[2026-05-01, memory\] The key safe/);
  assert.match(found, /\[2026-06-01, daily note\] ….*spare key is with Rui.*…/);
});

test('the owner searches every chat and gets a digest; a guest searches its own', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  const school = world.wa.group({ name: 'School', members: [RUI] });
  world.set({ AUTHORIZED_GROUPS: school, LISTEN_ONLY: school });
  world.wa.receive({ from: RUI, name: 'Rui', group: school, text: 'the trip is on Friday' });
  world.wa.receive({ from: RUI, name: 'Rui', group: school, text: 'bring boots' });
  world.wa.receive({ from: RUI, name: 'Rui', text: 'my trip to Faro' });
  await world.poll();
  assert.match(await search(world, { query: 'trip' }), /(?=[^]*chat School.*Friday)[^]*Faro/);

  addChatter(world);
  const digest = await search(world, { chat: 'school', since: 'yesterday' });
  assert.match(digest, /chat School\] Rui: the trip is on Friday\n.*Rui: bring boots/);
  assert.doesNotMatch(digest, /Faro/);
  assert.match(await search(world, { chat: 'Work' }), /not an allowed chat/);

  world.model.script(call('search_history', { query: 'trip', chat: 'School' }), 'To Faro.');
  world.wa.receive({ from: RUI, text: 'where was I going?' });
  await world.poll();
  const [{ text }] = world.model.requests.at(-1).results;
  assert.match(text, /my trip to Faro/);
  assert.doesNotMatch(text, /Friday/);
});

test('a deleted message leaves the database, the index, the notes and old results', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  const id = world.wa.receive({ from: MARTA, text: 'the password is xylophone' });
  await world.poll();
  addChatter(world);
  const write = call('write_file', { path: 'a.txt', content: 'a' });
  world.model.respond = ({ tools, prompt, results }) => {
    if (tools.includes('submit_plan'))
      return call('submit_plan', { steps: [{ tool: 'write_file', target: 'a.txt' }] });
    if (prompt.includes('<chat_calls>')) return 'Written.';
    return results.length ? write : call('search_history', { query: 'password' });
  };
  await world.chat('look it up, then write a.txt', 'yes');
  assert.match(world.model.requests.at(-1).prompt, /xylophone/);
  assert.equal(world.sql("SELECT rowid FROM search WHERE search MATCH 'xylophone'").length, 1);
  assert.match(filesWith(world, 'ylophone').join(), /cronclaw\.db.*notes/);

  // While another process has the database open, its write-ahead log outlives each run.
  const terminal = world.start(['chat'], { input: null });
  terminal.stdin.write('/inbox\n');
  await until(() => terminal.stdout.includes('empty'));
  world.wa.edit(id, 'the password is still xylophone');
  await world.poll();
  assert.match(filesWith(world, 'ylophone').join(), /cronclaw\.db-wal/);
  world.wa.revoke(id);
  await world.poll();
  await until(() => filesWith(world, 'ylophone').length === 0, 20_000);
  await terminal.stop();
  assert.match(await world.chat('/notes'), /look it up/);
  assert.match(await search(world, { query: 'chatter 7' }), /chatter 7\n/);
});

test('a disappearing message is found until it disappears, with its reply', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  world.wa.contact({ phone: MARTA, disappearing: 86_400 });
  world.model.script('A xylophone, lovely.');
  world.wa.receive({ from: MARTA, text: 'the gift is a xylophone' });
  await world.poll();
  addChatter(world);
  assert.match(await search(world, { query: 'gift' }), /the gift is a xylophone/);

  world.travel(25 * HOUR);
  await world.poll();
  assert.deepEqual(filesWith(world, 'ylophone'), []);
});

test("`since` takes a time of day, in the owner's zone", async (t) => {
  const world = await startWorld(t, { settings: { TIMEZONE: 'Asia/Tokyo' } });
  world.travel('2031-03-10T00:30:00Z');
  await world.chat('the ferry is booked');
  const since = (time) => search(world, { query: 'ferry', since: `2031-03-10T${time}` });
  assert.doesNotMatch(await since('10:00'), /chat terminal/);
  assert.match(await since('09:00'), /09:30, chat terminal\] .*is booked/);
});

test("a guest chat's notes are found by that chat and the owner, and by no other", async (t) => {
  const other = '7000000003';
  const settings = { TELEGRAM_ALLOWED_USERS: `${phones.MARTA},${phones.RUI},${other}` };
  const world = await phones.startPhones(t, { settings });
  world.model.script(call('remember', { fact: 'oat milk' }));
  await world.say(phones.RUI, 'list that');
  const foundBy = async (sender) => {
    world.model.script(call('search_history', { query: 'milk' }));
    await world.say(sender, 'look it up');
    return world.model.requests.at(-1).results[0].text;
  };
  assert.match(await foundBy(phones.RUI), /notes of Rui.*oat milk/);
  assert.match(await foundBy(phones.MARTA), /notes of Rui.*oat milk/);
  assert.equal(await foundBy(other), 'Nothing found.');
});

test('a search takes 12 words and gives 20 results, and a digest what fits', async (t) => {
  const world = await startWorld(t, { settings: { CONTEXT_TOKENS: 200_000 } });
  world.model.server.window = 200_000;
  await world.chat('the ferry is booked');
  const after = (count) => `${[...'abcdefghijkl'].slice(0, count).join('q ')}q ferry`;
  assert.match(await search(world, { query: after(11) }), /ferry is booked/);
  assert.equal(await search(world, { query: after(12) }), 'Nothing found.');
  addChatter(world);
  const found = await search(world, { query: 'chatter' });
  assert.equal(found.match(/usual chatter/g).length, 20);
  const digest = await search(world, {});
  assert.match(digest, /Earlier messages did not fit[^]*chatter 1500/);
});

test('a deleted message leaves a note that has lost its last line end', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  const id = world.wa.receive({ from: MARTA, text: 'the password is xylophone' });
  await world.poll();
  const note = `state/notes/${fs.readdirSync(world.path('state/notes'))[0]}`;
  world.write(note, world.read(note).trimEnd());
  world.wa.revoke(id);
  await world.poll();
  assert.doesNotMatch(world.read(note), /xylophone/);
});
