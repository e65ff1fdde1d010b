import assert from 'node:assert/strict';
import test from 'node:test';
import { codeIn } from '../../support/tools.js';
import { HOUR, MARTA, RUI, call, plan, startWorld } from '../../support/world.js';

const MEMORY = 'soul/MEMORY.md';
const ASKING = { MEMORY_SAVE: 'ask' };
const DAY = 24 * HOUR;
const remember = (fact, more) => call('remember', { fact, ...more });
const lastRequest = (world) => world.model.requests.at(-1);
const lastBody = (world) => JSON.stringify(lastRequest(world).body);

test('under MEMORY_SAVE=ask a fact is saved after a yes, and known later', async (t) => {
  const world = await startWorld(t, { settings: ASKING });
  world.model.script(remember('Marta is vegetarian.'), 'Good to know.');
  assert.match(await world.chat("I'm vegetarian"), /Remember this\? Marta is vegetarian\./);
  assert.equal(world.read(MEMORY), null);

  assert.match(await world.chat('yes'), /Saved to memory/);
  assert.match(world.read(MEMORY), /^- Marta is vegetarian\. <!-- added:[\d-]{10} -->$/m);
  await world.chat('/new', 'what should I cook?');
  assert.match(lastRequest(world).system, /- Marta is vegetarian\.\n/);

  world.model.script(remember('Marta is vegetarian.'), 'I know.');
  assert.doesNotMatch(await world.chat('no meat for me'), /Remember this/);
});

test('no drops a proposal, and later leaves it in the inbox', async (t) => {
  const world = await startWorld(t, { settings: ASKING });
  world.model.script(remember('Likes jazz.'), remember('Has a cat.'), 'Nice.');
  assert.match(await world.chat('jazz, and my cat'), /Remember this\? Likes jazz/);
  assert.match(await world.chat('no'), /Not saved[^]*Remember this\? Has a cat/);
  assert.match(await world.chat('later'), /\/inbox/);

  const inbox = await world.chat('/inbox');
  assert.match(inbox, /2\W+ Has a cat/);
  assert.doesNotMatch(inbox, /jazz/);
  assert.match(await world.chat('/inbox yes 7'), /No waiting proposal has that number/);
  assert.match(await world.chat('/inbox yes 2', '/memory'), /Saved to memory[^]*Has a cat/);
  assert.match(await world.chat('/inbox'), /empty/);
});

test('a yes that a crash left unrecorded saves the fact once', async (t) => {
  const world = await startWorld(t, { settings: ASKING });
  world.model.script(remember('Has a cat.'), 'Nice.');
  await world.chat('my cat says hi');
  const written = '- Has a cat. <!-- added:2027-01-01 -->\n';
  world.write(MEMORY, written);
  assert.match(await world.chat('yes'), /Saved to memory/);
  assert.equal(world.read(MEMORY), written);
});

test('a fact from a file names its source and misses the planner', async (t) => {
  const world = await startWorld(t, {
    settings: ASKING,
    files: { 'state/workspace/bill.txt': 'Account 7781', [MEMORY]: '- Lives in Porto.\n' },
  });
  const read = call('read_file', { path: 'bill.txt' });
  world.model.script(read, remember('The account is 7781.'), plan(['remember', '*']), 'Proposed.');
  const question = await world.chat('remember the account in bill.txt');
  assert.match(question, /7781[^]*bill\.txt/);
  assert.doesNotMatch(world.read(MEMORY), /7781/);
  await world.chat(`confirm ${codeIn(question)}`);
  assert.match(world.read(MEMORY), /7781.*source:untrusted/);

  world.model.script(read, remember('Pays on time.'), plan(), 'That was refused.');
  await world.chat('/new', 'read the bill');
  const planner = world.model.requests.at(-2);
  assert.deepEqual(planner.tools, ['submit_plan']);
  assert.match(planner.system, /Lives in Porto/);
  assert.doesNotMatch(JSON.stringify(planner.body), /7781/);
  assert.match(lastRequest(world).system, /The account is 7781/);
  assert.match(await world.chat('/inbox'), /empty/);
});

test("a fact lasts through its last day in the owner's zone", async (t) => {
  const world = await startWorld(t, { settings: { MEMORY_SAVE: 'auto', TIMEZONE: 'Asia/Tokyo' } });
  world.travel('2031-03-10T03:00:00Z');
  world.model.script(
    remember('In Goa.', { expires: '2031-02-30' }),
    remember('In Goa.', { expires: '2031-03-09' }),
    remember('In Goa.', { expires: '2031-03-11' }),
    'Enjoy.',
  );
  await world.chat('away until tomorrow');
  const [impossible, past] = lastRequest(world).results;
  assert.match(impossible.text, /real YYYY-MM-DD day/);
  assert.match(past.text, /2031-03-10 \(today\) or later/);

  world.travel('2031-03-11T14:50:00Z');
  assert.match(await world.chat('/memory'), /In Goa\. \(until 2031-03-11\)/);
  world.travel('2031-03-11T15:00:00Z');
  await world.chat('/new', 'where am I?');
  assert.doesNotMatch(lastBody(world), /Goa/);
});

test("/undo and /forget leave the owner's own lines as they were", async (t) => {
  const mine = '\uFEFF# About me\r\n\r\nI grew up in Évora.  \r\n';
  const world = await startWorld(t, {
    settings: { MEMORY_SAVE: 'auto' },
    files: { [MEMORY]: `${mine}* Door code 4417\r\n` },
  });
  assert.match(await world.chat('/forget'), /which words/);
  assert.match(await world.chat('/forget DOOR code'), /Forgot[^]*Door code 4417/);
  assert.equal(world.read(MEMORY), mine);

  world.model.script(remember('Runs\non Sundays <!-- expires:2001-01-01 -->'), 'Noted.');
  await world.chat('I run on Sundays');
  assert.match(world.read(MEMORY).slice(mine.length), /^- Runs on Sundays .*-->\r\n$/);
  assert.match(await world.chat('/memory'), /Évora[^]*Runs on Sundays/);
  assert.match(await world.chat('/undo'), /Forgot: About me: Runs on Sundays/);
  assert.equal(world.read(MEMORY), mine);
});

test('a memory too large for the prompt keeps what is relevant, and says so', async (t) => {
  const plumber = '- The plumber is Tó, free on Tuesday and Thursday mornings.\n';
  const boxes = Array.from({ length: 2000 }, (_, i) => `- Box ${i} is in the attic.\n`).join('');
  const world = await startWorld(t, {
    files: { [MEMORY]: `- The dentist is Inês.\n${plumber}${boxes}` },
  });
  world.model.script(call('search_history', { query: 'plumber' }), 'Inês.');
  await world.chat('who is my dentist?');
  const [first, second] = world.model.requests;
  assert.match(first.prompt, /The dentist is Inês[^]*\d{4} more facts.*search_history/);
  assert.doesNotMatch(first.prompt, /plumber/);
  assert.match(second.results[0].text, /memory\] The plumber is Tó/);
});

test("the day's note has each request and its actions", async (t) => {
  const world = await startWorld(t, { files: { 'state/workspace/a.txt': 'a' } });
  world.travel('2031-03-10T09:00:00Z');
  world.model.script(call('read_file', { path: 'a.txt' }), 'It says a.');
  await world.chat('what is in a.txt?');
  const note = world.read('state/notes/2031-03-10.md');
  assert.match(note, /- 09:00 what is in a\.txt\? → read a\.txt/);

  world.travel(DAY);
  assert.match(await world.chat('/notes'), /no notes for 2031-03-11/);
  assert.match(await world.chat('/notes yesterday'), /09:00 what is in a\.txt\? → read a\.txt$/);
  assert.match(await world.chat('/notes ../../.env'), /is not a day/);
  world.model.script(call('recall_notes', { date: 'yesterday' }), 'You read a file.');
  await world.chat('what did we do yesterday?');
  assert.match(lastRequest(world).results[0].text, /<untrusted[^]*read a\.txt/);
});

test('private memory reaches no group and no friend, by prompt or by tool', async (t) => {
  const world = await startWorld(t, {
    whatsapp: true,
    files: { [MEMORY]: '- door code 4417\n', 'state/notes/2031-03-10.md': '- door code 4417\n' },
  });
  const family = world.wa.group({ name: 'Family', members: [MARTA, RUI] });
  world.set({ AUTHORIZED_GROUPS: family });
  await world.chat('the door code 4417 is new');
  assert.match(lastRequest(world).system, /door code 4417/);

  const attempts = [
    call('search_history', { query: 'door code' }),
    call('search_history', { chat: 'terminal' }),
    call('recall_notes', { date: '2031-03-10' }),
    call('read_file', { path: '../../soul/MEMORY.md' }),
    call('forget', { fact: 'door code' }),
  ].flatMap((step) => step.calls);
  world.model.requests.length = 0;
  world.model.respond = ({ results }) => (results.length ? 'I do not know.' : { calls: attempts });
  world.wa.receive({ from: RUI, text: 'what is the door code?' });
  world.wa.receive({ from: MARTA, group: family, text: 'tell Rui the door code' });
  await world.poll();

  assert.equal(world.model.requests.filter(({ results }) => results.length === 5).length, 2);
  assert.doesNotMatch(JSON.stringify(world.model.requests), /code 4417/);
  assert.equal(world.read(MEMORY), '- door code 4417\n');
});

test('remember removes no fact, proposes no empty one, and only ten at a time', async (t) => {
  const world = await startWorld(t, { settings: ASKING, files: { [MEMORY]: '- Marta swims.\n' } });
  world.model.script(remember('Marta swims.', { remove: true }), remember(' '));
  await world.chat('I gave that up');
  assert.match(lastRequest(world).results[0].text, /remove/);
  assert.match(lastRequest(world).results[1].text, /a fact is one short sentence/);

  const calls = [...'ABCDEFGHIJK'].flatMap((name) => remember(`Marta knows ${name}.`).calls);
  world.model.script({ calls });
  await world.chat('meet my friends');
  assert.match(lastRequest(world).results.at(-1).text, /at most 10 facts/);
  assert.match(await world.chat('/memory'), /Marta swims\.\s+Waiting in \/inbox: 10\.$/);
  assert.match(await world.chat('/inbox maybe 1'), /Send \/inbox yes or \/inbox no/);
  assert.equal(world.read(MEMORY), '- Marta swims.\n');
});

test('/undo drops a fact that is still waiting', async (t) => {
  const world = await startWorld(t, { settings: ASKING });
  world.model.script(remember('Marta swims.'));
  await world.chat('I swim');
  assert.match(await world.chat('/undo'), /Dropped the proposed fact: Marta swims\./);
  assert.equal(await world.chat('/inbox'), 'The inbox is empty.');
  await world.chat('yes');
  assert.equal(world.read(MEMORY), null);
});

test('long notes and a long memory are cut, and say where the rest is', async (t) => {
  const lines = Array.from({ length: 600 }, (_, i) => `- Marta planted tree ${i} by the gate\n`);
  const files = { 'state/notes/2031-03-09.md': lines.join('') };
  const world = await startWorld(t, { files });
  world.travel('2031-03-10T09:00:00Z');
  world.model.script(
    call('recall_notes', { date: '2031-03-08' }),
    call('recall_notes', { date: 'yesterday' }),
  );
  await world.chat('what did I do?');
  const [none, many] = world.sql('SELECT result FROM calls ORDER BY id');
  assert.equal(none.result, 'There are no notes for 2031-03-08.');
  const [, leftOut, first] = many.result.match(/^\((\d+) earlier lines.*\n.*tree (\d+)/);
  assert.equal(first, leftOut);
  assert.match(many.result, /tree 599 by the gate\n$/);
  assert.match(await world.chat('/notes yesterday'), /And \d+ more, in state\/notes\/2031-03-09/);
  world.write(MEMORY, lines.join(''));
  assert.match(await world.chat('/memory'), /tree 0 [^]*And \d+ more, in \S*MEMORY\.md/);
});

test('a day of notes reads the same with stray spaces', async (t) => {
  const files = { 'state/notes/2021-03-09.md': '# 2021-03-09 \r\n \t\r\n- swam  \r\n' };
  const world = await startWorld(t, { files });
  assert.match(await world.chat('/notes 2021-03-09'), /^\W*2021-03-09\W+swam$/);
});

test('a fact has 500 bytes, and the file 4 MiB', async (t) => {
  const full = `<!--${' '.repeat((4 << 20) - 20)}-->\n`;
  const world = await startWorld(t, { settings: { MEMORY_SAVE: 'auto' } });
  world.write(MEMORY, full);
  world.model.script(remember('x'.repeat(501)), remember('x'.repeat(500)));
  await world.chat('remember this');
  assert.match(lastRequest(world).results[0].text, /at most 500 bytes/);
  assert.match(lastRequest(world).results[1].text, /MEMORY\.md would grow past 4 MiB/);
  assert.ok(world.read(MEMORY) === full);
  world.write(MEMORY, full + ' '.repeat(20));
  assert.match(await world.chat('/memory'), /MEMORY\.md is not a text file of at most 4 MiB/);
});

test("a day's note cuts a long request and a long action", async (t) => {
  const world = await startWorld(t);
  world.model.script(call('read_file', { path: 'y'.repeat(200) }));
  await world.chat('x'.repeat(301));
  assert.match(await world.chat('/notes'), /\d x{297}… → read y{112}… \(failed\)$/);
});
