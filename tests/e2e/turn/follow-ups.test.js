// How people go on after a request: a yes to a suggestion, an edit, a word in place of a command.
import assert from 'node:assert/strict';
import test from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { codeIn, contentOf, isPlanning, lastCall, planned, put } from '../../support/tools.js';
import { MINUTE, call, plan, until } from '../../support/world.js';

const append = (path, content) => call('write_file', { path, content, append: true });

test('follow-ups in a conversation that holds outside text', async (t) => {
  const world = await startPhones(t, { at: '2027-02-08T09:00:00Z' });
  const say = (text, steps = [], ...planSteps) => {
    planned(world, steps, plan(...planSteps));
    return world.say(MARTA, text);
  };
  const due = () =>
    world
      .sql("SELECT due_at FROM reminders WHERE state = 'pending'")
      .map(({ due_at: at }) => new Date(at).toISOString().slice(0, 16));
  put(world, { 'shopping.md': '- eggs\n' });
  await say('what do we need?', [call('read_file', { path: 'shopping.md' })]);

  await t.test('a bare yes changes no file, says so, and its code does', async () => {
    const offer = await say('yes pls', [append('shopping.md', '- coffee\n')], ['agree', '*']);
    assert.match(offer, /shopping\.md: a plain yes is not enough for that\./);
    assert.equal(contentOf(world, 'shopping.md'), '- eggs\n');
    assert.match(await say(offer.match(/confirm \d{4}/)[0]), /✎ shopping\.md: \+ coffee/);
    assert.equal(contentOf(world, 'shopping.md'), '- eggs\n- coffee\n');
  });

  await t.test('"undo that" takes back what was just done, and nothing older', async () => {
    await say('add tea', [append('shopping.md', '- tea\n')], ['write_file', 'shopping']);
    assert.equal(await say('undo what I told Rui'), 'OK');
    assert.equal(await say('undo that'), 'OK');
    await say('add rum', [append('shopping.md', '- rum\n')], ['write_file', 'shopping']);
    assert.match(await say('Oh no wait, undo that!'), /^Undid .*append to shopping\.md/);
    assert.equal(await say('undo that'), 'OK');
    assert.equal(contentOf(world, 'shopping.md'), '- eggs\n- coffee\n- tea\n');
  });

  await t.test('"stop" ends the work, and is talk when there is none', async () => {
    assert.equal(await say('stop'), 'OK');
    const work = () => (world.telegram.receive({ from: MARTA, text: 'Stop!' }), { hang: true });
    world.model.respond = work;
    assert.equal(await world.say(MARTA, 'think hard'), 'Stopped.');
  });

  await t.test('the edit of an order corrects it, once and only while it is fresh', async () => {
    const steps = [call('set_reminder', { text: 'Call mum', at: '18:00' })];
    planned(world, steps, plan(['set_reminder', 'me']));
    const id = world.telegram.receive({ from: MARTA, text: 'remind me to call mum at 6' });
    await world.poll();
    steps.push(call('change_reminder', { id: 1, at: '19:00' }));
    world.telegram.edit(id, 'remind me to call mum at 7');
    assert.match(await world.heard(MARTA), /^OK\n\n⏰ “Call mum”.* at 19:00/);
    assert.deepEqual(due(), ['2027-02-08T19:00']);
    const { prompt } = world.model.requests.findLast((request) => !isPlanning(request));
    assert.match(prompt, /<chat_new>\n.*\[edit of a message above.*\]\nremind me to call mum at 7/);
    for (const search of [{ query: 'remind mum' }, {}]) {
      await say('look it up', [call('search_history', search)]);
      const [{ text }] = world.model.requests.at(-1).results;
      assert.equal(text.match(/: remind me to call mum at 7/g).length, 1);
    }

    world.travel(20 * MINUTE);
    world.telegram.edit(id, 'remind me to call Mum at 7');
    assert.equal(await world.heard(MARTA), '');
    assert.deepEqual(world.sql("SELECT id FROM messages WHERE text GLOB '*call mum at*'"), []);
  });

  await t.test('the edit of mere talk gets no second answer', async () => {
    const id = world.telegram.receive({ from: MARTA, text: 'thnaks' });
    await world.poll();
    world.telegram.edit(id, 'thanks');
    assert.equal(await world.heard(MARTA), '');
  });

  const tell = (words, text) =>
    say(words, [call('send_message', { to: RUI, text })], ['send_message', RUI]);

  await t.test('"no, Thursday" corrects a question, and so does a time alone', async () => {
    await tell('tell Rui Friday', 'Friday');
    for (const words of ['no, Thursday', 'tomorrow', '6pm', 'Monday evening', 'Thursday'])
      assert.match(await tell(words, words), RegExp(`^May I send .*\\?\\s+${words}\\s+Reply yes`));
    for (const words of ['shorter', '4', '?', '...'])
      assert.match(await say(words), /^I could not tell .* say it in a sentence[^]*Thursday/);
    await say('yes');
    assert.deepEqual(world.textsTo(RUI), ['Thursday']);
  });

  await t.test('a spoken yes leaves the question open; a no or a request ends it', async () => {
    const note = (words) => {
      world.model.transcribe = () => words;
      return { file: { data: Buffer.from('OggS'), mimetype: 'audio/ogg' } };
    };
    await tell('tell Rui one', 'one');
    const asked = world.model.requests.length;
    assert.match(await say(note('Yes.')), /^I cannot listen to voice notes yet/);
    world.set({ TRANSCRIBE_URL: `${world.model.url}/v1` });
    assert.match(await say(note('Yes.')), /^A voice note cannot answer this[^]*one\s+Reply yes/);
    assert.equal(world.model.requests.length, asked);
    assert.deepEqual(world.textsTo(RUI), ['Thursday']);
    await say('yes');

    await tell('tell Rui two', 'two');
    assert.match(await say(note('')), /^I could not make out that voice note/);
    assert.match(await tell(note('No, make it three.'), 'three'), /^May I send .*\?\s+three\s+Reply/);
    assert.equal(world.model.transcriptions.length, 3);
    await say(note('No.'));
    assert.equal(lastCall(world).verdict, 'the owner said no');

    const four = call('send_message', { to: RUI, text: 'four' });
    const asking = await say('ok', [four], ['agree', '*']);
    const spokenCode = note(`Confirm ${asking.match(/confirm (\d{4})/)[1]}.`);
    assert.match(await say(spokenCode), /^A voice note cannot answer this[^]*four/);

    world.model.transcribe = async () => {
      const before = world.telegram.sent.length;
      world.telegram.receive({ from: MARTA, text: '/stop' });
      await until(() => world.telegram.sent.length > before);
      return 'Tell him something else.';
    };
    assert.equal(await say(spokenCode), 'Stopped.');
    assert.deepEqual(world.textsTo(RUI), ['Thursday', 'one']);
  });

  await t.test('a reminder that comes twice a day can skip one time', async () => {
    const pills = { text: 'Pills', at: '20:00', repeat: 'FREQ=DAILY;BYHOUR=8,20' };
    await say('pills at 8 and 20', [call('set_reminder', pills)], ['set_reminder', 'me']);
    const move = (at) =>
      say('not tonight', [call('change_reminder', { id: 2, at })], ['change_reminder', '*']);
    assert.equal(await move('2027-02-09T09:00'), 'OK');
    assert.equal(await move('08:00'), 'OK');
    assert.match(await move('2027-02-09T08:00'), /daily at 08:00 and 20:00\. Then Tuesday .* 20:00/);
    assert.deepEqual(due(), ['2027-02-08T19:00', '2027-02-09T08:00']);
  });

  await t.test('receipts name a job, and do not recite a new document', async () => {
    const job = call('schedule_job', { prompt: 'Sum up my list', at: '21:00' });
    await say('sum up my list at 21', [job], ['schedule_job', 'sum up my list']);
    assert.match(await say('yes'), /\n⏰ “Sum up my list”: Job #3 is set for .*\(UTC\) · \/undo$/);
    const days = 'Day 1: the Prado in the morning, and the Retiro after lunch\n'.repeat(3);
    assert.equal(
      await say('plan a trip', [append('trip.md', days)], ['write_file', '*']),
      'OK\n\n✎ trip.md: new, 3 lines · /undo',
    );
  });

  await t.test("a job's reply does not recite the command that it was allowed", async () => {
    const job = { prompt: 'Tides', at: '+5m', allow: ['run_shell echo high'] };
    const asked = await say('tides soon', [call('schedule_job', job)], ['schedule_job', 'tides']);
    await say(codeIn(asked));
    planned(world, [call('run_shell', { command: 'echo high', hosts: ['127.0.0.1'] }), 'High.']);
    world.travel(6 * MINUTE);
    assert.equal(await world.heard(MARTA), 'High.');
    assert.deepEqual([lastCall(world).state, lastCall(world).goes_out], ['done', 1]);
  });
});
