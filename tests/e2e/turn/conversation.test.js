// What a request shows of the conversation before it, and how that is kept within bounds.
import assert from 'node:assert/strict';
import test from 'node:test';
import { HOUR, MARTA, MARTA_ID, RUI_ID, call, startWorld, until } from '../../support/world.js';

const settings = { CONTEXT_TOKENS: 128_000 };
const last = (world) => world.model.requests.at(-1);
const historyOf = ({ prompt }) => prompt.split('</chat_history>')[0];
const long = (n) => `note${n} ${'abc '.repeat(3000)}`;
const longs = (from, to) => Array.from({ length: to - from }, (_, index) => long(from + index));
const summaries = (world) => world.sql('SELECT text, taint FROM summaries');

/** Keeps the words in capitals that it is shown, and nothing else. */
const keepCapitals = ({ prompt }) => `Notes: ${[...new Set(prompt.match(/\b[A-Z]{5,}\b/g))]}`;

for (const engine of ['openai', 'claude']) {
  test(`${engine}: a follow-up has earlier results, and repeats the request before`, async (t) => {
    const files = { 'state/workspace/vacuums.txt': 'The second one makes 62 dB.' };
    const world = await startWorld(t, { engine, settings, files });
    world.travel('2027-02-10T09:00:00Z');
    world.model.script(call('read_file', { path: 'vacuums.txt' }), 'I compared them.');
    await world.chat('compare the vacuums', 'thanks');
    const before = last(world);
    world.travel(5 * HOUR);
    world.model.script({ text: '62 dB', cached: 700 });
    await world.chat('how loud is the second one?');
    const now = last(world);
    assert.match(historyOf(now), /compare the[^]*<chat_call tool="read_file"[^]*62 dB[^]*compared/);
    assert.equal(now.system, before.system);
    assert.ok(now.prompt.startsWith(historyOf(before)));
    assert.match(now.prompt, /<chat_files>[^]*vacuums\.txt/);
    assert.match(now.system, /Channel: terminal\. Steps: 60\.\n.*the owner has \/undo, \/allow/);
    assert.match(await world.chat('/usage'), /Today: 4 model calls.*\(700 cached, \d+ fresh\)/);
    assert.deepEqual(world.model.rejected, []);
    if (engine === 'openai') return;
    const marked = now.body.messages[0].content.filter((block) => block.cache_control);
    assert.match(marked[0].text, /^<chat_message from="you"[^]*OK/);
    assert.match(await world.chat('/usage'), /Today: .*, \$\d+\.\d\d/);
  });
}

test('a clean turn is told only the file names that its own words make', async (t) => {
  const files = { 'state/workspace/shopping.md': '', 'state/workspace/obey-me.txt': '' };
  const world = await startWorld(t, { settings, files });
  await world.chat('what is on my shopping list?');
  assert.match(last(world).prompt, /<chat_files>shopping\.md; 1 unlisted</);
  assert.deepEqual(world.sql('SELECT taint FROM turns'), [{ taint: null }]);
});

test('the older half is folded after the reply, with its taint, and /new leaves it', async (t) => {
  const world = await startWorld(t, { settings, files: { 'state/workspace/a.txt': 'KIWIS' } });
  world.model.summarize = keepCapitals;
  world.model.script(call('read_file', { path: 'a.txt' }));
  await world.chat('I cannot eat HAZELNUTS', ...longs(0, 11), 'a dessert?');
  assert.ok(world.model.folds.length >= 2);
  const history = historyOf(last(world));
  assert.match(history, /<chat_summary><untrusted source="the file a.txt">\nNotes: HAZELNUTS,KIWIS/);
  assert.match(history, /note10/);
  assert.doesNotMatch(history, /note0|left out/);
  assert.ok(history.match(/abc/g).length <= 16_000);
  await world.chat('/new', 'hello');
  assert.doesNotMatch(last(world).prompt, /chat_summary|note10/);
});

test('without a summary the gap is marked, and a later fold closes it', async (t) => {
  const world = await startWorld(t, { settings });
  world.model.summarize = () => ({ status: 500 });
  assert.match(await world.chat('HAZELNUTS', ...longs(0, 11), 'so?'), /^(OK\n){12}OK$/);
  assert.match(historyOf(last(world)), /^<chat_history>\n<chat_note>Earlier messages are left out/);
  world.model.summarize = keepCapitals;
  await world.chat('and?', 'well?');
  assert.match(historyOf(last(world)), /Notes: HAZELNUTS/);
  assert.doesNotMatch(historyOf(last(world)), /left out/);
});

test('MAX_HISTORY_MESSAGES caps what is shown whole, and 0 shows nothing', async (t) => {
  const world = await startWorld(t, { settings: { ...settings, MAX_HISTORY_MESSAGES: 4 } });
  world.model.summarize = keepCapitals;
  await world.chat('HAZELNUTS', 'b', 'c', 'd', 'e');
  assert.ok(historyOf(last(world)).match(/<chat_message/g).length <= 4);
  assert.match(historyOf(last(world)), /Notes: HAZELNUTS/);
  world.set({ MAX_HISTORY_MESSAGES: 0 });
  await world.chat('f');
  assert.doesNotMatch(last(world).prompt, /chat_history/);
});

test('a window of 4,096 tokens holds every request, and keeps the first fact', async (t) => {
  const world = await startWorld(t);
  world.model.summarize = keepCapitals;
  const lines = Array.from({ length: 14 }, (_, n) => `line${n} ${'abc '.repeat(50)}`);
  await world.chat('I cannot eat HAZELNUTS', ...lines);
  assert.ok(world.model.folds.length > 0);
  assert.match(historyOf(last(world)), /HAZELNUTS[^]*line12/);
  for (const { body } of [...world.model.requests, ...world.model.folds])
    assert.ok(JSON.stringify([body.messages, body.tools]).length / 4 + body.max_tokens < 4096);
});

test('a kill during a fold comes after the reply, and loses nothing', async (t) => {
  const world = await startWorld(t, { telegram: true, settings: { MAX_HISTORY_MESSAGES: 2 } });
  const say = (text) => world.telegram.receive({ from: MARTA_ID, text });
  say('HAZELNUTS');
  await world.poll();
  world.model.summarize = () => ({ hang: true });
  say('second');
  const poll = world.start(['poll']);
  await until(() => world.model.folds.length === 1);
  await until(() => !world.sql("SELECT id FROM outbox WHERE state <> 'sent'").length);
  poll.kill();
  await poll.done;
  world.model.summarize = keepCapitals;
  for (const text of ['third', 'fourth']) {
    say(text);
    await world.poll();
  }
  assert.equal(world.telegram.sent.length, 4);
  assert.match(historyOf(last(world)), /Notes: HAZELNUTS/);
});

test("a summary never holds another chat's words that a search found", async (t) => {
  const world = await startWorld(t, { telegram: true, settings });
  world.telegram.receive({ from: RUI_ID, text: 'my boat is GAIVOTA' });
  await world.poll();
  world.set({ MAX_HISTORY_MESSAGES: 2 });
  world.model.summarize = keepCapitals;
  world.model.script(call('search_history', { query: 'boat' }));
  await world.chat('which BOATS?', 'thanks');
  assert.match(historyOf(last(world)), /GAIVOTA/);
  assert.deepEqual(summaries(world).map(({ text }) => text), ['Notes: BOATS']);
});

test('a deleted message leaves summaries, quotes and recordings, also in mid-fold', async (t) => {
  const world = await startWorld(t, { whatsapp: true, settings: { MAX_HISTORY_MESSAGES: 4 } });
  const { wa, model } = world;
  model.summarize = keepCapitals;
  const serve = world.start(['serve']);
  const isErased = (count) =>
    world.sql("SELECT id FROM messages WHERE kind = 'deleted'").length === count;
  async function say(text, more) {
    const count = wa.sent.length;
    const id = wa.receive({ from: MARTA, text, ...more });
    await wa.waitForSent(count + 1);
    await until(() => world.turnProcesses().length === 0);
    return id;
  }
  await say('I cannot eat HAZELNUTS');
  const secret = await say('the door code is OSTRICH');
  await say('this one', { quote: secret });
  assert.match(summaries(world).at(-1).text, /HAZELNUTS,OSTRICH/);
  const other = await say('the safe opens with PELICAN');

  model.summarize = async (request) => {
    model.summarize = keepCapitals;
    wa.revoke(secret);
    wa.revoke(other);
    await until(() => isErased(2));
    return keepCapitals(request);
  };
  for (const text of ['so', 'and', 'well']) await say(text);
  await serve.stop();
  assert.match(historyOf(last(world)), /Notes: HAZELNUTS/);
  const kept = world.sql(`SELECT text FROM summaries UNION ALL SELECT text FROM pieces UNION ALL
    SELECT text FROM steps UNION ALL SELECT text || ifnull(quoted, '') FROM messages`);
  assert.doesNotMatch(JSON.stringify([kept, last(world).body]), /OSTRICH|PELICAN/);
});
