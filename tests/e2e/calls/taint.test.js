import assert from 'node:assert/strict';
import test from 'node:test';
import { contentOf, isPlanning, planned as script } from '../../support/tools.js';
import { HOUR, MARTA_ID, MINUTE, RUI_ID, call, plan, startWorld } from '../../support/world.js';

const files = { 'state/workspace/a.txt': 'The kiwi is ripe.' };
const read = call('read_file', { path: 'a.txt' });
const write = (path = 'b.txt') => call('write_file', { path, content: 'x' });
const shell = (command) => call('run_shell', { command });
const plansAsked = (world) => world.model.requests.filter(isPlanning).length;
const lastPrompt = (world) => world.model.requests.findLast((one) => !isPlanning(one)).prompt;

/** A world whose latest reply was written after reading a file. */
async function afterReading(t, options) {
  const world = await startWorld(t, { files, ...options });
  script(world, [read, 'It says that the kiwi is ripe.']);
  await say(world, 'read a.txt');
  return world;
}

function say(world, text, more) {
  if (!world.telegram) return world.chat(text);
  world.telegram.receive({ from: MARTA_ID, text, ...more });
  return world.poll().then(() => world.telegram.sent.at(-1)?.text);
}

test('a turn without effects pays for no planner, and neither does a clean one', async (t) => {
  const world = await afterReading(t);
  script(world, [call('list_dir'), call('search_history', { query: 'kiwi' })]);
  await world.chat('what else?');
  script(world, [write()]);
  assert.match(await world.chat('/new', 'write b.txt'), /✎ b\.txt/);
  assert.equal(plansAsked(world), 0);
});

test("the planner's request stays within 5 KB in a home that is lived in", async (t) => {
  const world = await afterReading(t, { settings: { CONTEXT_TOKENS: 128_000 } });
  world.travel(((10 - new Date().getUTCDay()) % 7) * 24 * HOUR); // Wednesday has the longest name.
  const facts = Array.from({ length: 200 }, (_, index) => `- Saw play number ${index} twice\n`);
  world.write('soul/MEMORY.md', `- The quokka eats figs\n${facts.join('')}`);
  const names = ['quokka', ...Array.from({ length: 12 }, (_, index) => `room${index}`)];
  const steps = [...names, 'last'].flatMap((name) => [write(name), 'OK']);
  script(world, steps, plan(['write_file', '*']));
  await world.chat(
    ...names.map((name) => `start a list for the ${name}, with all that we have to buy this year`),
    'put its food on the quokka list',
  );
  const { bytes, prompt } = world.model.requests.findLast(isPlanning);
  assert.match(prompt, /eats figs[^]*for: start a list for the room11[^]*list for the quokka/);
  assert.ok(bytes <= 5000, `${bytes} bytes`);
});

test('a skip names the call, what was just read and how to ask, and asks nothing', async (t) => {
  const world = await afterReading(t, { settings: { FETCH_ALLOW_HOSTS: '127.0.0.1:9' } });
  script(world, [call('web_fetch', { url: 'http://127.0.0.1:9/' }), shell('ls')]);
  const said = await world.chat('thanks');
  assert.match(said, /I did not fetch http\S+ it was not in your request\..* tell me directly/);
  assert.doesNotMatch(said, /May I|confirm|run ls/);
  assert.equal(plansAsked(world), 1);
  script(world, [read, call('web_fetch', { url: 'http://127.0.0.1:9/' })]);
  assert.match(await world.chat('again'), /I did not fetch .* after reading the file a\.txt/);
});

test('taint passes from reply to reply, after the first has left the prompt', async (t) => {
  const world = await afterReading(t, { settings: { MAX_HISTORY_MESSAGES: 2 } });
  await world.chat('hm', 'well');
  script(world, [write()]);
  assert.match(await world.chat('so'), /I did not write b\.txt/);
  assert.doesNotMatch(lastPrompt(world), /kiwi/);
});

test('taint and the plan outlast a question', async (t) => {
  const world = await startWorld(t, { files, settings: { AUTO_APPROVE: 'low' } });
  script(world, [read, write(), write('c.txt')], plan(['write_file', 'b.txt']));
  assert.match(await world.chat('copy a.txt to b.txt'), /^May I write b\.txt/);
  assert.match(await world.chat('always'), /I did not write c\.txt/);
  assert.equal(contentOf(world, 'b.txt'), 'x');
  assert.equal(plansAsked(world), 1);
});

test('taint outlasts a retry', async (t) => {
  const world = await startWorld(t, { files, telegram: true });
  world.model.script(read);
  world.model.respond = () => ({ text: 'It', cut: true });
  world.telegram.receive({ from: MARTA_ID, text: 'read a.txt' });
  await world.run(['poll']);
  script(world, [write()]);
  world.travel(2 * MINUTE);
  await world.poll();
  assert.match(world.telegram.sent.at(-1).text, /I did not write b\.txt/);
});

test('outside text stays in the conversation, with its taint, after quiet days', async (t) => {
  const world = await afterReading(t);
  world.travel(48 * HOUR);
  script(world, [write()]);
  await world.chat('hm');
  assert.match(lastPrompt(world), /<untrusted source="the file a\.txt">\nIt says that the kiwi/);
  assert.equal(plansAsked(world), 1);
});

for (const [how, steps, quotes] of [
  ['search_history', [call('search_history', { query: 'kiwi' })], false],
  ['a quote', [], true],
]) {
  test(`${how} brings back the text, and its taint`, async (t) => {
    const world = await afterReading(t, { telegram: true });
    await say(world, '/new');
    script(world, [...steps, write()]);
    const quote = quotes ? world.telegram.sent[0].id : undefined;
    assert.match(await say(world, 'and that?', { quote }), /I did not write b\.txt/);
    assert.match(JSON.stringify(world.model.requests.at(-1).body), /<untrusted[^<]*kiwi is ripe/);
  });
}

test('a scheduled message keeps its taint', async (t) => {
  const world = await afterReading(t);
  script(
    world,
    [call('set_reminder', { text: 'Eat the kiwi', at: '+2h' })],
    plan(['set_reminder', '*']),
  );
  await world.chat('remind me');
  world.travel(2 * HOUR + MINUTE);
  assert.match(await world.chat(''), /Eat the kiwi/);

  world.travel(5 * HOUR);
  script(world, [write()]);
  assert.match(await world.chat('which one?'), /I did not write b\.txt/);
  assert.match(lastPrompt(world), /<untrusted[^<]*Eat the kiwi/);
});

for (const [fault, step] of [
  ['only talks', 'Write b.txt.'],
  ['submits nonsense', call('submit_plan', { steps: 'write_file' })],
]) {
  test(`a planner that ${fault} gives an empty plan`, async (t) => {
    const world = await afterReading(t);
    script(world, [write()], step);
    assert.match(await world.chat('save it to b.txt'), /I did not write b\.txt/);
  });
}

test("the planner's guess at a name allows another, but the owner's own does not", async (t) => {
  const world = await afterReading(t);
  script(world, [write('c.txt')], plan(['write_file', 'b.txt']));
  assert.match(await world.chat('save it'), /✎ c\.txt/);
  script(world, [write('d.txt')], plan(['write_file', 'e.txt']));
  assert.match(await world.chat('save it as e.txt'), /I did not write d\.txt/);
  assert.match(world.model.requests.at(-1).results.at(-1).text, /allows it for:\ne\.txt$/);
});

test("a job keeps its taint, unless it has the planner's wording", async (t) => {
  const world = await afterReading(t);
  for (const prompt of ['Look at the fruit', 'Read a.txt']) {
    script(world, [call('schedule_job', { prompt, at: '09:00' })],
      plan(['schedule_job', 'Read a.txt']));
    assert.match(await world.chat('do that again at nine', 'yes'), /May I schedule a job/);
  }
  assert.deepEqual(world.sql('SELECT taint FROM reminders ORDER BY id'), [
    { taint: 'the file a.txt' },
    { taint: null },
  ]);
});

test('a skill has the planner asked once more, however often it is used', async (t) => {
  const world = await startWorld(t, { files });
  const use = call('use_skill', { name: 'daily-journal' });
  script(world, [use]);
  await world.chat('journal', 'yes');
  script(world, [read, write(), use, write('c.txt'), use, write('d.txt')]);
  await world.chat('read a.txt');
  assert.equal(plansAsked(world), 2);
});

test('/as shows what a turn of that chat is really given', async (t) => {
  const world = await startWorld(t, {
    telegram: true,
    files: { 'soul/MEMORY.md': '- Has a cat.\n' },
  });
  for (const [id, audience, isOwner] of [
    [RUI_ID, 'a guest', false],
    [MARTA_ID, "an owner's", true],
  ]) {
    await say(world, 'hi', { from: id });
    const { tools, system } = world.model.requests.at(-1);
    const shown = await world.chat(`/as telegram:${id}`);
    assert.ok(shown.includes(`is ${audience} chat`), shown);
    assert.deepEqual(shown.split('Tools')[1].match(/(?<=^- )\w+(?=:)/gm), tools);
    assert.equal(/USER\.md: yes/.test(shown), isOwner);
    assert.deepEqual(
      [shown, system].map((text) => text.includes('Has a cat')),
      [isOwner, isOwner],
    );
  }
  assert.match(await world.chat(`/as ${RUI_ID}`), /is a guest chat/);
  assert.match(await world.chat(`/as +${RUI_ID}`), /not an allowed chat/);
  assert.match(await world.chat('/as Nobody'), /not an allowed chat/);
});
