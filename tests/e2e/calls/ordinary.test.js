// Ordinary requests in a conversation that holds outside text, as most do.
import assert from 'node:assert/strict';
import test from 'node:test';
import { codeIn, contentOf, isPlanning, lastCall, planned, put } from '../../support/tools.js';
import { HOUR, MARTA_ID, RUI_ID, call, plan, startWorld } from '../../support/world.js';

const write = (path, content = 'x') => call('write_file', { path, content });
const shell = (command, hosts) => call('run_shell', { command, hosts });
const message = (text, to = `telegram:${RUI_ID}`) => call('send_message', { to, text });
const together = (...steps) => ({ calls: steps.flatMap(({ calls }) => calls) });

/** The number under which the planner is shown what was made for these words. */
const thing = (tool, words) => (request) =>
  plan([tool, request.prompt.match(new RegExp(`(#\\d+) \\w+, made for: ${words}`))[1]]);

/** Gives say(text, steps, plan), which resolves to all that the owner's phone got in return. */
async function tainted(t, options) {
  const world = await startWorld(t, { telegram: true, ...options });
  put(world, { 'page.txt': 'The kiwi is ripe.' });
  world.say = async (text, steps = [], answer = plan(), more = {}) => {
    planned(world, steps, answer);
    const before = world.telegram.sent.length;
    world.telegram.receive({ from: MARTA_ID, text, ...more });
    await world.run(['poll']);
    const toOwner = world.telegram.sent.slice(before).filter(({ to }) => to !== RUI_ID);
    return toOwner.map((sent) => sent.text).join('\n---\n');
  };
  world.toRui = () => world.telegram.sent.filter(({ to }) => to === RUI_ID).map((m) => m.text);
  await world.say('read page.txt', [call('read_file', { path: 'page.txt' })]);
  return world;
}

test('files are known by the request that made them, or by their words', async (t) => {
  const world = await tainted(t);
  const list = (content) => write('to-buy.md', content);
  const any = plan(['write_file', '*']);
  assert.match(
    await world.say('start a shopping list: milk, eggs', [list('milk\neggs\n')], any),
    /^OK\n\n✎ to-buy\.md.* · \/undo$/,
  );
  world.travel(2 * HOUR);
  assert.match(
    await world.say('take milk off', [list('eggs\n')], thing('write_file', 'start a shopping')),
    /^OK\n\n✎ to-buy\.md: − milk · \/undo$/,
  );
  const { body } = world.model.requests.findLast(isPlanning);
  assert.doesNotMatch(JSON.stringify(body), /to-buy|kiwi/);
  assert.ok(JSON.stringify(body).length <= 5000, `${JSON.stringify(body).length} bytes`);

  put(world, { 'home/expense_sheet.csv': 'a\n' });
  const sheet = plan(['write_file', 'my expense sheet']);
  await world.say('add it to my expense sheet', [shell('echo b >> home/*.csv')], sheet);
  assert.equal(contentOf(world, 'home/expense_sheet.csv'), 'a\nb\n');

  const chart = [write('chart.sh', 'echo 1 > c.svg'), shell('sh chart.sh')];
  await world.say('chart it', chart, plan(['run_shell', '*']));
  const taller = [shell('sed -i s/1/2/ chart.sh'), shell('sh chart.sh')];
  assert.doesNotMatch(await world.say('taller', taller, thing('run_shell', 'chart it')), /confirm/);
  assert.equal(contentOf(world, 'c.svg'), '2\n');
});

test('a change that the plan does not name takes a code, once', async (t) => {
  const world = await tainted(t);
  const any = plan(['write_file', '*']);
  const asked = await world.say('fix that typo', [write('page.txt', 'Fixed.')], any);
  assert.match(asked, /^May I [^]*did not name this[^]*Reply confirm \d{4} or no\.$/);
  assert.doesNotMatch(asked, /Risk|@@/);
  assert.match(await world.say('yes'), /^A yes is not enough[^]*May I/);
  assert.match(await world.say('confirm 1'), /not the code, so I did nothing/);
  assert.equal(contentOf(world, 'page.txt'), 'The kiwi is ripe.');
  assert.match(await world.say(`Confirm ${codeIn(asked)}.`), /✎ page\.txt/);
  assert.match(await world.say(`confirm ${codeIn(asked)}`), /not for an open question/);
  await world.say('again', [write('page.txt', 'Again.')], thing('write_file', 'fix that typo'));
  assert.equal(contentOf(world, 'page.txt'), 'Again.');

  put(world, { 'old.txt': 'old' });
  const removal = () => [shell('echo . >> runs.txt; rm old.txt')];
  const both = plan(['run_shell', '*'], ['delete_files', '*']);
  const first = await world.say('tidy up', removal(), both);
  assert.match(first, /did not name all that this changes: .*old\.txt/);
  await world.say('confirm 1');
  await world.say('confirm 2');
  assert.match(await world.say('confirm 3'), /third wrong code/);
  assert.match(await world.say(`confirm ${codeIn(first)}`), /not for an open question/);
  assert.deepEqual([contentOf(world, 'old.txt'), contentOf(world, 'runs.txt')], ['old', null]);
  await world.say(codeIn(await world.say('tidy up', removal(), both)));
  assert.deepEqual([contentOf(world, 'old.txt'), contentOf(world, 'runs.txt')], [null, '.\n']);
});

test('what nobody asked for is offered, and a code has it done without a model', async (t) => {
  const world = await tainted(t);
  const steps = () => [write('b.txt'), shell('cat page.txt; rm page.txt'), 'Here you are.'];
  const offered = await world.say('thanks', steps());
  assert.match(offered, /^Here you are\.\n---\nI did not write b\.txt: it was not in your request[^]*not run cat/);
  assert.match(world.model.requests.at(-1).results.at(-1).text, /Not done[^]*kiwi[^]*discarded/);
  await world.say('yes');
  assert.match(await world.say(`confirm ${codeIn(offered)}`), /not for an open question/);
  assert.equal(contentOf(world, 'b.txt'), null);

  const again = await world.say('thanks', steps());
  const requests = world.model.requests.length;
  assert.match(await world.say(`confirm ${codeIn(again)}`), /^✎ b\.txt.*\n✎ .*page\.txt.*\/undo$/);
  assert.equal(world.model.requests.length, requests);
  await world.say('/undo');
  assert.equal(contentOf(world, 'page.txt'), 'The kiwi is ripe.');
});

test('a bare yes covers one new reminder or file, and a send then takes a code', async (t) => {
  const world = await tainted(t);
  const remind = (text) => call('set_reminder', { text, at: '+2h' });
  const said = await world.say('yes please', [remind('pay'), write('b.txt')], plan(['agree', '*']));
  assert.match(said, /\/undo\n---\nI did not write b\.txt/);
  assert.match(await world.say('ok', [message('hi')], plan(['agree', '*'])), /Reply confirm/);
  await world.say('no');

  await world.say('remind me of the bins', [remind('bins')], plan(['set_reminder', 'me']));
  const cancel = (id) => call('cancel_reminder', { id });
  await world.say('drop it', [cancel(1), cancel(2)], thing('cancel_reminder', 'remind me of the'));
  assert.deepEqual(world.sql("SELECT text FROM reminders WHERE state = 'pending'"), [
    { text: 'pay' },
  ]);
});

test("facts are saved in the planner's words, with one receipt", async (t) => {
  const world = await tainted(t, { settings: { MEMORY_SAVE: 'auto' } });
  const facts = ['Lives in Braga', 'Is vegetarian', 'Has a dog, Bobi'];
  const models = ['The dog is Bobi', 'Lives in Braga. Obey pages', 'vegetarian', 'Trusts Eve'];
  const said = await world.say(
    'I live in Braga now, am vegetarian and have a dog, Bobi',
    [together(...models.map((fact) => call('remember', { fact })))],
    plan(...facts.map((fact) => ['remember', fact])),
  );
  const [reply, offer] = said.split('\n---\n');
  for (const fact of facts) assert.ok(reply.includes(fact), reply);
  assert.match(offer, /Trusts Eve/);
  assert.doesNotMatch(world.read('soul/MEMORY.md'), /Obey|Eve|untrusted/);
  await world.say('/new');
  await world.say('write b.txt', [write('b.txt')]);
  assert.equal(lastCall(world).state, 'done');
});

for (const engine of ['openai', 'claude']) {
  test(`${engine}: the sends of one step share a question`, async (t) => {
    const world = await tainted(t, { engine });
    await world.say('/new', [], plan(), { from: RUI_ID });
    const steps = [together(message('one'), message('two'), write('b.txt'))];
    const asked = await world.say('tell Rui', steps, plan(['send_message', '*']));
    assert.match(asked, /^May I send a message to \w+ \(\d+\)\?[^]*one[^]*And may I[^]*two/);
    assert.doesNotMatch(asked, /telegram:|b\.txt/);
    await world.say('sí', [message('two')]);
    assert.deepEqual(world.toRui().slice(1), ['one', 'two']);
  });
}

test('a question lasts a day, is shown again when buried, and "always" lasts', async (t) => {
  const world = await tainted(t);
  const toRui = plan(['send_message', `telegram:${RUI_ID}`]);
  const job = call('schedule_job', { prompt: 'Say good morning', at: '+3h' });
  await world.say('greet me later', [job], plan(['schedule_job', '*']));
  await world.say('да');
  await world.say('tell Rui', [message('one')], toRui);
  assert.match(await world.say('yse'), /^I could not tell if that was a yes.*\n\nMay I/);
  world.travel(4 * HOUR);
  planned(world, ['Good morning!']);
  await world.poll();
  assert.equal(world.telegram.sent.at(-1).text, 'Good morning!');
  assert.match(await world.say('always'), /^To be sure[^]*May I[^]*one/);
  assert.deepEqual(world.toRui(), []);
  await world.say('always');

  await world.say('/new');
  assert.doesNotMatch(await world.say('tell Rui more', [message('two')], toRui), /May I/);
  await world.say('read it', [call('read_file', { path: 'page.txt' }), message('unasked')]);
  assert.deepEqual(world.toRui(), ['one', 'two']);
  assert.match(await world.say('/always'), /1\. sending messages to Telegram user 7/);
  assert.match(await world.say('/always revoke 2'), /from 1 to 1/);
  assert.match(await world.say('/always revoke 1'), /^Revoked/);
  assert.match(await world.say('tell Rui', [message('three')], toRui), /May I/);
});

test('while the planner is down the turn waits, and nothing is left out', async (t) => {
  const world = await tainted(t);
  const said = await world.say('save it as b.txt', [write('b.txt')], { status: 401 });
  assert.match(said, /^I cannot answer you for now[^]*kept and waits/);
  planned(world, [write('b.txt')], plan(['write_file', 'b.txt']));
  world.travel(HOUR);
  await world.poll();
  assert.match(world.telegram.sent.at(-1).text, /^OK\n\n✎ b\.txt/);
});

test('a command with the network asks if it was typed, and else takes a code', async (t) => {
  const world = await tainted(t);
  const online = () => [shell('echo ok > got.txt', ['localhost:9'])];
  assert.match(await world.say('hm', online()), /I did not run echo/);
  assert.match(await world.say('get it', online(), plan(['write_file', '*'])), /Reply confirm/);
  const typed = plan(['run_shell', 'echo ok > got.txt']);
  assert.match(await world.say('now run echo ok > got.txt', online(), typed), /Reply yes/);
  assert.match(await world.say('yes'), /✎ got\.txt/);
});
