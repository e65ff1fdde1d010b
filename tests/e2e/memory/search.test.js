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
  world.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)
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
  assert.equal(world.sql("SELECT rowid FROM search_old('joao')").length, 1);
  assert.match(await search(world, { query: 'chatter' }), /chatter 2500[^]*There are more/);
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

test('what a person wrote in a group is found by their name', async (t) => {
  const world = await phones.startPhones(t);
  const group = world.telegram.group({ name: 'Family' });
  world.set({ TELEGRAM_ALLOWED_GROUPS: group, GROUP_REPLIES: 'never' });
  await world.say(phones.RUI, 'hello');
  await world.say(phones.RUI, { group, text: 'the lunch is at one' });
  await world.say('7000000009', { group, name: 'Tomás', text: 'I will bring the cake' });

  await world.say(phones.MARTA, 'what did Tomás say about the cake?');
  assert.match(world.model.requests.at(-1).prompt, /<chat_recalled>[^]*Tomás: I will bring/);
  await world.say(phones.MARTA, 'phone Tomás');
  assert.doesNotMatch(world.model.requests.at(-1).prompt, /I will bring/);

  const hint = /wrote in a group, give no chat, and put the name in query/;
  assert.match(await search(world, { chat: 'Tomás' }), hint);
  assert.match(await search(world, { chat: 'Rui', query: 'lunch' }), hint);
  assert.doesNotMatch(await search(world, { chat: 'Family' }), hint);
  assert.match(await search(world, { query: 'Tomás' }), /Tomás: I will bring the cake/);
});

test('a deleted message leaves the database, the index, the notes and old results', async (t) => {
  const world = await startWorld(t, { whatsapp: true, settings: { AUTO_APPROVE: 'low' } });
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
  assert.match(await world.chat('look it up, then write a.txt', 'yes'), /May I[^]*Written\./);
  assert.match(world.model.requests.at(-1).prompt, /xylophone/);
  assert.equal(world.sql("SELECT rowid FROM search_old('xylophon')").length, 1);
  assert.match(filesWith(world, 'ylophon').join(), /cronclaw\.db.*notes/);

  // While another process has the database open, its write-ahead log outlives each run.
  const terminal = world.start(['chat'], { input: null });
  terminal.stdin.write('/inbox\n');
  await until(() => terminal.stdout.includes('empty'));
  world.wa.edit(id, 'the password is still xylophone');
  await world.poll();
  assert.match(filesWith(world, 'ylophon').join(), /cronclaw\.db-wal/);
  world.wa.revoke(id);
  await world.poll();
  await until(() => filesWith(world, 'ylophon').length === 0, 20_000);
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
  assert.deepEqual(filesWith(world, 'ylophon'), []);
});

test("`since` takes a time of day, in the owner's zone", async (t) => {
  const world = await startWorld(t, { settings: { TIMEZONE: 'Asia/Tokyo' } });
  world.travel('2031-03-10T00:30:00Z');
  await world.chat('the ferry is booked');
  const since = (time) => search(world, { query: 'ferry', since: `2031-03-10T${time}` });
  assert.doesNotMatch(await since('10:00'), /chat terminal/);
  assert.match(await since('09:00'), /09:30, chat terminal\] .*is booked/);
});

test('a search takes 12 words and gives its results page by page', async (t) => {
  const world = await startWorld(t, { settings: { CONTEXT_TOKENS: 200_000 } });
  world.model.server.window = 200_000;
  await world.chat('the ferry is booked');
  const after = (count) => `${[...'abcdefghijkl'].slice(0, count).join('q ')}q ferry`;
  assert.match(await search(world, { query: after(11) }), /ferry is booked/);
  assert.equal(await search(world, { query: after(12) }), 'Nothing found.');
  addChatter(world);
  const numbers = (page) => page.match(/(?<=usual chatter )\d+/g);
  const first = await search(world, { query: 'chatter' });
  assert.match(first, /offset 35/);
  const second = await search(world, { query: 'chatter', offset: 35 });
  assert.equal(new Set([...numbers(first), ...numbers(second)]).size, 70);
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

/** Puts [sender, text, ISO time] into the listen-only group Club. */
async function startClub(t, messages) {
  const settings = { TELEGRAM_ALLOWED_GROUPS: '-4000000001', LISTEN_ONLY: 'telegram:-4000000001' };
  const world = await phones.startPhones(t, { settings });
  const rows = messages.map(([sender, text, at]) => `('${sender}', '${text}', ${Date.parse(at)})`);
  world.sql(`UPDATE chats SET name = 'Club' WHERE is_group;
    INSERT INTO messages (chat_id, sender_name, text, sent_at, stored_at, state)
    SELECT (SELECT id FROM chats WHERE is_group), *, 1, 'done' FROM (VALUES ${rows})`);
  return world;
}

test('a search knows stems, speakers, answers and ranges of time', async (t) => {
  const day = (number) => `2026-03-${String(number).padStart(2, '0')}T12:00:00Z`;
  const world = await startClub(t, [
    ['Ana', 'I parked by the boxes with the babies', day(1)],
    ['Rui', 'My favourite film is Alien', day(2)],
    ['Ana', 'My favourite film is Amadeus', day(3)],
    ['Ana', 'Which dentist do you see?', day(4)],
    ['Rui', 'Dr Sousa, on the square', day(4)],
    ...[5, 6, 7, 8, 9].map((number) => ['Eva', `Nothing new on day ${number}`, day(number)]),
  ]);
  for (const query of ['park', 'box', 'baby']) assert.match(await search(world, { query }), /parked/);
  assert.match(await search(world, { query: "What is Rui's favourite film?" }), /Alien[^]*Amadeus/);
  assert.match(await search(world, { query: 'dentist' }), /Which dentist.*\n.*Dr Sousa/);
  const range = { since: '2026-03-06', until: '2026-03-07' };
  for (const args of [range, { query: 'new', ...range }]) {
    assert.deepEqual((await search(world, args)).match(/day \d/g).sort(), ['day 6', 'day 7']);
  }
  assert.match(await search(world, { since: '2026-03-06', until: '2026-03-05' }), /later than/);

  world.sql(`INSERT INTO messages (chat_id, text, sent_at, stored_at, state)
    SELECT id, 'is the ferry running?', 1, 1, 'queued' FROM chats WHERE key LIKE '%${phones.RUI}'`);
  assert.match(await search(world, { query: 'ferries' }), /is the ferry running/);
});

test('a digest of 300 messages is whole, by paging', async (t) => {
  const item = (_, i) => ['Ana', `item ${i} ${'and so on '.repeat(5)}`, '2026-03-01T12:00:00Z'];
  const world = await startClub(t, Array.from({ length: 300 }, item));
  world.model.server.window = 128_000;
  world.set({ CONTEXT_TOKENS: 128_000 });
  const seen = [];
  for (let offset = 0; !Number.isNaN(offset); ) {
    const page = await search(world, { chat: 'Club', offset });
    seen.unshift(...page.match(/(?<=item )\d+/g).map(Number));
    offset = Number(page.match(/offset (\d+)/)?.[1]);
  }
  assert.deepEqual(seen, [...Array(300).keys()]);
});

test('indexing a long history shows its progress, and goes on after a kill', async (t) => {
  const world = await phones.startPhones(t);
  world.sql(`INSERT INTO messages (chat_id, text, sent_at, stored_at, state)
    SELECT 1, 'parcel ref' || value, 1, 1, 'done' FROM generate_series(1, 16000)`);
  const poll = world.start(['poll']);
  await until(() => /Indexing the messages for search: \d+%/.test(poll.stdout));
  poll.kill();
  await poll.done;
  await world.poll();
  const count = (table) => `(SELECT count(*) FROM ${table}('parcel'))`;
  assert.deepEqual(world.sql(`SELECT ${count('search_old')} + ${count('search_new')} AS n`),
    [{ n: 16000 }]);
  assert.match(await search(world, { query: 'parcel ref3' }), /parcel ref3\n/);
});
