// Nothing that a person sends is lost, and all that belongs to a topic goes there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { png } from '../../support/png.js';
import { startSite, typed } from '../../support/site.js';
import { HOUR, MARTA_ID, call, plan, startWorld } from '../../support/world.js';

async function start(t, settings) {
  const world = await startWorld(t, { telegram: true, settings });
  const { telegram, model } = world;
  const group = telegram.group({ name: 'Family' });
  world.set({ TELEGRAM_ALLOWED_GROUPS: group });
  const say = (text, more) => telegram.receive({ from: MARTA_ID, text, ...more });
  return { world, telegram, model, say, group };
}

const photo = (width) =>
  ({ data: png(width, 1, () => Buffer.alloc(width)), mimetype: 'image/png' });
const stored = (world) => world.sql('SELECT kind, text, taint FROM messages WHERE NOT is_ours');

test('rich text, checklists and polls are read whole', async (t) => {
  const { world, telegram, model, say } = await start(t);
  const paragraph = (text) => ({ type: 'paragraph', text });
  const item = (text, more) => ({ label: '-', blocks: [paragraph(text)], ...more });
  const ticked = { has_checkbox: true, is_checked: true };
  const blocks = [
    { type: 'heading', text: 'Trip', size: 1 },
    paragraph(['Leave ', { type: 'bold', text: { type: 'italic', text: 'early' } }, ', see ',
      { type: 'url', text: 'the map', url: 'https://example.org/map' }]),
    { type: 'list', items: [item('tent'), item('stove', ticked)] },
    { type: 'table', cells: [[{ text: 'Day' }, {}, { text: 'km' }]] },
    { type: 'photo', ...telegram.upload(photo(3)), caption: { text: 'The lake' } },
  ];
  say(undefined, { fields: { rich_message: { blocks } } });
  const options = [{ text: 'Fish', voter_count: 0 }, { text: 'Soup', voter_count: 0 }];
  say(undefined, { fields: { poll: { question: 'Dinner?', options } } });
  say(undefined, { fields: { checklist: { title: 'Pack', tasks: [{ id: 1, text: 'Rope' }] } } });
  await world.poll();
  const text =
    'Trip\nLeave early, see the map\n- tent\n- [x] stove\nDay |  | km\n[image]\nThe lake';
  assert.deepEqual(stored(world), [
    { kind: 'text', text, taint: null },
    { kind: 'image', text: '', taint: null },
    { kind: 'links', text: 'the map: https://example.org/map', taint: 'a shared item' },
    { kind: 'poll', text: 'Dinner?\n- Fish\n- Soup', taint: 'a shared item' },
    { kind: 'checklist', text: 'Pack\n- Rope', taint: 'a shared item' },
  ]);
  assert.deepEqual(model.requests[0].images.map(({ data }) => data), [photo(3).data]);
});

test("the owner's link behind a label is seen as outside text, and can be opened", async (t) => {
  const site = await startSite(t, { '/menu': typed('text/plain', 'Soup') });
  const { world, model, say } = await start(t, { FETCH_ALLOW_HOSTS: site.host });
  const url = `${site.url}/menu`;
  const linkAt = (offset) => ({ entities: [{ type: 'text_link', offset, length: 4, url }] });
  say('🙂 read this', { fields: linkAt(8) });
  const steps = [call('web_fetch', { url })];
  model.respond = ({ tools }) =>
    tools.includes('submit_plan') ? plan(['web_fetch', '*']) : (steps.shift() ?? 'Soup');
  await world.poll();
  assert.match(model.requests[0].prompt, /read this[^]*untrusted[^]*this: http:.*\/menu/);
  assert.deepEqual(site.visits, ['/menu']);
  const planned = model.requests.find(({ tools }) => tools.includes('submit_plan'));
  assert.ok(!JSON.stringify(planned.body).includes(url));

  say('/remind in 2h read this', { fields: linkAt(19) });
  await world.poll();
  assert.match(world.sql('SELECT text FROM reminders')[0].text, /read this\s+this: http:.*\/menu/);
});

test('a reply brings along the photo or the voice note that it quotes', async (t) => {
  const settings = { TRANSCRIBE_COMMAND: 'cat {}', GROUP_REPLIES: 'mention' };
  const { world, model, say, group } = await start(t, settings);
  const picture = say(undefined, { file: photo(5) });
  const note = { data: Buffer.from('dinner is at eight'), mimetype: 'audio/ogg' };
  const voice = say(undefined, { file: note, group });
  await world.poll();
  assert.equal(model.requests.length, 1);

  say('what is on this?', { quote: picture });
  await world.poll();
  assert.deepEqual(model.requests[1].images.map(({ data }) => data), [photo(5).data]);
  assert.match(model.requests[1].prompt, /\[the image above\][^]*what is on this/);

  say('what did he say?', { quote: voice, group, mentions: ['me'] });
  await world.poll();
  assert.match(model.requests[2].prompt, /untrusted[^]*dinner is at eight[^]*what did he say/);
  assert.doesNotMatch(model.requests[2].prompt, /could not be transcribed/);

  say('/status', { quote: picture });
  await world.poll();
  assert.equal(model.requests.length, 3, 'a command starts no turn');
});

test('an album of ten is one turn, also where only its caption mentions the bot', async (t) => {
  const { world, model, say, group } = await start(t, { GROUP_REPLIES: 'mention' });
  say('an earlier photo', { file: photo(20), group, mentions: ['me'] });
  for (let index = 1; index <= 10; index++) {
    const caption = index === 10 && { text: 'which is best?', mentions: ['me'] };
    say(undefined, { file: photo(index), group, album: '77', ...caption });
  }
  await world.poll();
  assert.deepEqual(model.requests.map(({ images }) => images.length), [1, 10]);
  assert.match(model.requests[1].prompt, /which is best/);
});

test('answers, files, reminders, jobs and command replies go to their topic', async (t) => {
  const { world, telegram, model, say } = await start(t);
  const [trips, bills] = [telegram.openTopic(MARTA_ID), telegram.openTopic(MARTA_ID)];
  const taken = () => telegram.sent.splice(0).map(({ topic }) => topic);
  world.write('state/workspace/plan.md', 'Lisbon');
  model.script(
    call('send_file', { path: 'plan.md' }),
    call('set_reminder', { text: 'pack', at: '+1h' }),
    'Done',
    'Paid',
    'Hello',
  );
  say('send the plan, and remind me to pack', { topic: trips });
  say('is the rent paid?', { topic: bills });
  say('hello');
  await world.poll();
  assert.deepEqual(taken(), [trips, trips, bills, undefined]);

  say('/remind in 3h rent', { topic: bills });
  say('/remind in 5h gas', { topic: bills });
  await world.poll();
  model.script(call('schedule_job', { prompt: 'say hi', at: '+4h' }));
  assert.deepEqual(taken(), [bills, bills]);
  say('greet me later', { topic: trips });
  await world.poll();
  telegram.press(telegram.sent.at(-1), 'yes');
  await world.poll();
  assert.deepEqual(taken(), [trips, trips]);

  for (const [hours, topics] of [[1, [trips]], [2, [bills]], [1, [trips]]]) {
    world.travel(hours * HOUR);
    await world.poll();
    assert.deepEqual(taken(), topics);
  }
  telegram.deleteTopic(bills);
  world.travel(HOUR);
  await world.poll();
  assert.match(telegram.sent[0].text, /gas/);
  assert.deepEqual(taken(), [undefined]);
});

test('in a group, a topic that the bot opened is no mention, and a thread no topic', async (t) => {
  const { world, telegram, say, group } = await start(t, { GROUP_REPLIES: 'mention' });
  const [first, second] = [telegram.openTopic(group), telegram.openTopic(group)];
  say('when?', { group, topic: first, mentions: ['me'] });
  say('nice photo', { group, topic: second });
  await world.poll();
  say('and here?', { group, mentions: ['me'], fields: { message_thread_id: 3 } });
  await world.poll();
  assert.deepEqual(telegram.sent.map(({ topic }) => topic), [first, undefined]);
});
