// Everyday slips and failures, and what each phone and the model are told of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { HOUR, call, startWorld } from '../../support/world.js';

const LIST = 'state/workspace/list.md';
const add = (item) => call('write_file', { path: 'list.md', content: `${item}\n`, append: true });
const TWO_OWNERS = { OWNERS: `telegram:${MARTA},telegram:${RUI}` };

/** As world.say(), for a poll that ends with a failure. */
async function sayInTrouble(world, from, text) {
  const before = world.telegram.sent.length;
  world.telegram.receive({ from, text });
  assert.notEqual((await world.run(['poll'])).code, 0);
  return world.textsTo(from, before).join('\n');
}

test('/undo after a command hits no earlier change, and the model hears of an undo', async (t) => {
  const world = await startWorld(t);
  world.model.script(add('milk'), 'OK', add('eggs'), 'OK');
  await world.chat('add milk', 'add eggs');
  assert.match(await world.chat('/history'), /1\. .*\+ eggs\n2\. .*\+ milk$/);
  for (const command of ['/model default', '/timezone Lisbon']) {
    const [name] = command.split(' ');
    const told = new RegExp(`/undo does not take back ${name}\\.[^]*/undo 1 takes back`);
    assert.match(await world.chat(command, '/undo'), told);
  }
  assert.equal(world.read(LIST), 'milk\neggs\n');

  const states = async (...commands) => {
    await world.chat(...commands, 'what is on it?');
    return [...world.model.requests.at(-1).prompt.matchAll(/state="(.*?)"/g)].map(([, s]) => s);
  };
  assert.deepEqual(await states('/undo 1'), ['done', 'undone']);
  assert.deepEqual(await states('/undo'), ['undone', 'undone']);
  assert.deepEqual(await states('/redo 2'), ['done', 'done']);
});

test('what a command changes is undone and redone like a request in words', async (t) => {
  const files = { 'soul/MEMORY.md': '# Ana\n\n- Likes figs\n' };
  const world = await startWorld(t, { files, settings: { MEMORY_SAVE: 'ask' } });
  world.travel('2027-02-10T09:00:00Z');
  world.model.script(call('remember', { fact: 'Swims' }), 'OK', add('milk'), 'OK');
  await world.chat('I swim', 'later', 'add milk', '/timezone UTC');
  const state = () => [
    ...world.sql(`SELECT time(due_at / 1000, 'unixepoch') AS at FROM reminders
      WHERE state = 'pending'`).map(({ at }) => at),
    ...world.read('soul/MEMORY.md').match(/figs|Swims/g) ?? [],
  ].sort().join();
  assert.match(await world.chat('/remind today 18:00 stretch'), /#1 is set .* · \/undo$/);
  await world.chat('/reminders snooze 1 19:00', '/reminders cancel 1', '/reminders cancel 9');
  await world.chat('/inbox yes 1', '/forget zebra', '/forget Ana figs', 'no');
  assert.equal(state(), 'Swims');
  for (const [told, left] of [
    [/^Undid .*, \/forget Ana figs:\s+- Remembered again: Ana: Likes figs$/, 'Swims,figs'],
    [/Forgot: .*Swims/, 'figs'],
    [/Restored reminder #1/, '19:00:00,figs'],
    [/Changed back reminder #1/, '18:00:00,figs'],
    [/Cancelled reminder #1/, 'figs'],
    [/does not take back \/timezone/, 'figs'],
  ]) {
    assert.match(await world.chat('/undo'), told);
    assert.equal(state(), left);
  }
  await world.chat('/redo 2');
  assert.equal(state(), '19:00:00,figs');
  await world.chat('/forget Ana figs', 'yes');
  assert.deepEqual(world.sql("SELECT 1 FROM fact_edits WHERE lines LIKE '%figs%'"), []);
  assert.equal(world.read(LIST), 'milk\n');
});

test('commands sent in a row are all carried out', async (t) => {
  const world = await startPhones(t);
  const ids = Array.from({ length: 12 }, (_, i) => String(7100000000 + i));
  world.start(['serve']);
  for (const id of ids) world.telegram.receive({ from: MARTA, text: `/allow ${id}` });
  await world.telegram.waitForSent(ids.length);
  assert.deepEqual(
    world.textsTo(MARTA).map((text) => text.split(' as a guest')[0]),
    ids.map((id) => `The id ${id} may now write to me`),
  );
});

test('a group goes by a word of its name, and a number needs its country code', async (t) => {
  const world = await startPhones(t, { settings: { OWNERS: `telegram:${MARTA},+351912000001` } });
  for (const name of ['Silva Family 🏠', 'Silva Ltd'])
    world.telegram.receive({ from: RUI, group: world.telegram.group({ name }), text: 'hi' });
  assert.match(await world.say(MARTA, '/allow silva'), /Several chats/);
  assert.match(await world.say(MARTA, '/allow family listen-only'), /Family 🏠 .* is listen-only/);
  world.telegram.receive({ from: RUI, group: 'Silva Family 🏠', text: 'Grandma lands at 15:40' });
  world.model.script(call('search_history', { chat: 'family' }));
  await world.say(MARTA, 'what did I miss in the family group?');
  assert.match(world.model.requests.at(-1).results[0].text, /Grandma lands/);
  assert.match(await world.say(MARTA, '/allow 912 345 678'), /with \+ and its country code/);
});

test('what was done before a dropped question gets its receipt', async (t) => {
  const world = await startPhones(t);
  const ask = (item) => {
    world.model.script(add(item), call('send_message', { to: RUI, text: 'Done' }));
    return world.say(MARTA, `add ${item} and tell ${RUI}`);
  };
  assert.match(await ask('milk'), /^May I/);
  assert.match(await world.say(MARTA, 'wait, what time is it?'), /did not send[^]*\+ milk$/);
  await ask('eggs');
  world.travel(25 * HOUR);
  assert.match(await world.heard(MARTA), /No answer within a day[^]*\+ eggs$/);
});

test('each owner hears once of an outage and of a gap, and is answered afterwards', async (t) => {
  const world = await startPhones(t, { settings: TWO_OWNERS });
  world.model.respond = () => ({ status: 429, code: 'insufficient_quota', message: 'No credit' });
  for (const owner of [MARTA, RUI]) {
    assert.match(await sayInTrouble(world, owner, 'hi'), /^I cannot answer you for now/);
    assert.equal(await sayInTrouble(world, owner, 'hello?'), '');
  }
  world.model.respond = () => 'OK';
  await world.say(MARTA, 'and now?');
  assert.equal(world.textsTo(RUI).at(-1), 'OK');

  world.travel(72 * HOUR, { isOff: true });
  await world.poll();
  for (const owner of [MARTA, RUI])
    assert.equal(world.textsTo(owner).filter((text) => /^I was away/.test(text)).length, 1);
});

test('/status tells of a fallback that answers, and of a mistake in .env', async (t) => {
  const world = await startPhones(t, { settings: { FALLBACK_MODEL: 'spare' } });
  world.model.respond = ({ body }) =>
    body.model === 'spare' ? 'OK' : { status: 503, message: 'overloaded' };
  await world.say(MARTA, 'hi');
  world.set({ BREIFING_TIME: '08:00' });
  const status = await sayInTrouble(world, MARTA, '/status');
  assert.match(status, /⚠ The model: FALLBACK_MODEL answers in its place.*overloaded/);
  assert.match(status, /⚠ The settings: .*BREIFING_TIME/);
});

test('a question about a look shows no JSON', async (t) => {
  const world = await startWorld(t);
  world.model.script(call('use_skill', { name: 'weather' }), call('search_history', {}));
  const asked = await world.chat('/skills allow weather', 'weather where we are going?');
  assert.match(asked, /May I [^{]*\?\n\nNote: it is outside/);
});
