import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { HOUR, MINUTE, call, plan, startWorld } from '../../support/world.js';

const WEDNESDAY = '2027-02-10T18:00:00Z';
const remind = (text, at, repeat) => call('set_reminder', { text, at, repeat });

async function terminalAt(t, time, zone = 'UTC', files = {}) {
  const world = await startWorld(t, { settings: { TIMEZONE: zone }, files });
  world.travel(time);
  return world;
}

/** Nothing comes a minute before, it comes on time, and it does not come twice. */
async function assertComesAt(world, time, expected) {
  world.travel(new Date(Date.parse(time) - MINUTE).toISOString());
  assert.equal(await world.chat(), '');
  world.travel(time);
  assert.equal(await world.chat(), expected);
  assert.equal(await world.chat(), '');
}

test('"today at 5 pm" is 5 pm where the owner lives, and needs no model to arrive', async (t) => {
  const settings = { TIMEZONE: 'America/Los_Angeles' };
  const world = await startPhones(t, { at: WEDNESDAY, settings });
  world.model.script(remind('call *Inês*', '17:00'), 'Sure, on Thursday at nine.');
  assert.match(
    await world.say(MARTA, 'remind me today at 5 pm to call Inês'),
    /Reminder #1 is set for Wednesday 10 February 2027 at 17:00 \(America\/Los_Angeles\) · \/undo$/,
  );
  world.travel('2027-02-11T00:59:00Z');
  assert.equal(await world.heard(MARTA), '');
  world.travel('2027-02-11T01:00:00Z');
  assert.equal(await world.heard(MARTA), '⏰ Reminder: call *Inês*');
  assert.equal(await world.heard(MARTA), '');
  assert.equal(world.model.requests.length, 2);

  await world.say(MARTA, 'who was that?');
  assert.match(world.model.requests[2].prompt, /⏰ Reminder: call/);
});

test('a daily reminder keeps its hour when the clocks change', async (t) => {
  const world = await terminalAt(t, '2027-03-26T12:00:00Z', 'Europe/Lisbon');
  assert.match(await world.chat('/remind every day at 08:00 stretch'), /08:00 .*, repeating daily/);
  await assertComesAt(world, '2027-03-27T08:00:00Z', '⏰ Reminder: stretch');
  await assertComesAt(world, '2027-03-28T07:00:00Z', '⏰ Reminder: stretch');
  assert.equal(world.model.requests.length, 0);
});

test('the 31st comes on the last day of February, and then on the 31st', async (t) => {
  const world = await terminalAt(t, WEDNESDAY, 'Asia/Kolkata');
  await world.chat('/remind pay the rent every month on the 31st');
  await assertComesAt(world, '2027-02-28T03:30:00Z', '⏰ Reminder: pay the rent');
  await assertComesAt(world, '2027-03-31T03:30:00Z', '⏰ Reminder: pay the rent');
});

test('after a week of downtime each reminder arrives once, marked late', async (t) => {
  const world = await terminalAt(t, WEDNESDAY);
  await world.chat('/remind daily at 08:00 stretch', '/remind friday at 5pm bins');
  world.travel(7 * 24 * HOUR);
  assert.deepEqual((await world.chat()).split(/\n+/), [
    '⏰ Reminder (late: it was due Thursday 11 February at 08:00, and again since): stretch',
    '⏰ Reminder (late: it was due Friday 12 February at 17:00): bins',
  ]);
  await assertComesAt(world, '2027-02-18T08:00:00Z', '⏰ Reminder: stretch');
});

test('a running agent wakes up for a reminder by itself', async (t) => {
  const world = await startPhones(t);
  const serving = world.start(['serve']);
  world.telegram.receive({ from: MARTA, text: '/remind in 1 second blink' });
  assert.equal((await world.telegram.waitForSent(2))[1].text, '⏰ Reminder: blink');
  await serving.stop();
});

test('a new zone moves repeating reminders and leaves single ones', async (t) => {
  const world = await terminalAt(t, WEDNESDAY, 'Europe/Lisbon');
  await world.chat('/remind daily at 08:00 stretch', '/remind friday at 15:00 call');
  assert.match(await world.chat('/timezone Atlantis'), /no such time zone/);
  assert.match(await world.chat('/timezone new york'), /now America\/New_York.* Wednesday 13:00/);
  assert.match(await world.chat('/reminders'), /Thu 11 Feb 2027 08:00, daily[^]*12 Feb 2027 10:00/);
  await assertComesAt(world, '2027-02-11T13:00:00Z', '⏰ Reminder: stretch');

  world.set({ TIMEZONE: 'Asia/Tokyo' });
  await assertComesAt(world, '2027-02-11T23:00:00Z', '⏰ Reminder: stretch');
});

test('snooze and cancel', async (t) => {
  const world = await terminalAt(t, WEDNESDAY);
  await world.chat('/remind daily at 19:00 pills', '/remind tomorrow at 10:00 bank');
  assert.match(await world.chat('/reminders snooze 2 1h'), /#2 is set for Thursday .* 11:00/);
  await assertComesAt(world, '2027-02-10T19:00:00Z', '⏰ Reminder: pills');
  const snoozed = await world.chat('/reminders snooze 20 minutes');
  assert.match(snoozed, /^⏰ “pills”: Reminder #3 is set for .* 19:20 \(UTC\) · \/undo$/);
  world.travel(21 * MINUTE);
  assert.equal(await world.chat(), '⏰ Reminder: pills');

  assert.match(await world.chat('/reminders cancel 1 9'), /no reminder #9/);
  assert.match(await world.chat('/reminders'), /#1 Thu 11 Feb 2027 19:00, daily: pills/);
  await world.chat('/reminders cancel #1, 2');
  world.travel(48 * HOUR);
  assert.equal(await world.chat('/reminders'), 'No reminders are set.');
});

test('a wrong date goes back to the model, and the same reminder twice is one', async (t) => {
  const world = await terminalAt(t, WEDNESDAY);
  world.model.script(
    remind('tax', '2027-02-30T09:00'),
    remind('tax', '2026-03-01T09:00'),
    remind('tax', '2027-03-01T09:00'),
    remind('Tax', '1 March 9am'),
    'Done.',
  );
  assert.equal((await world.chat('remind me about the tax')).match(/is set for/g).length, 1);
  const [impossible, past] = world.model.requests.at(-1).results;
  assert.match(impossible.text, /no such date/);
  assert.match(past.text, /has passed; it is now Wednesday 10 February 2027/);
  assert.equal((await world.chat('/reminders')).match(/#\d/g).length, 1);
});

test('/undo takes back what a turn set and cancelled', async (t) => {
  const world = await terminalAt(t, WEDNESDAY);
  await world.chat('/remind at 19:00 dentist');
  world.model.script(call('cancel_reminder', { id: 1 }), remind('dentist', '20:00'), 'Moved.');
  await world.chat('move it to eight');
  assert.match(await world.chat('/undo'), /Restored reminder #1[^]*Cancelled reminder #2/);
  await assertComesAt(world, '2027-02-10T19:00:00Z', '⏰ Reminder: dentist');
  assert.equal(await world.chat('/reminders'), 'No reminders are set.');
});

test('a reminder made from a file stays untrusted when it is listed or arrives', async (t) => {
  const files = { 'state/workspace/bill.txt': 'Pay 40 by Friday' };
  const world = await terminalAt(t, WEDNESDAY, 'UTC', files);
  world.model.script(
    call('read_file', { path: 'bill.txt' }),
    remind('Pay 40', 'friday 09:00'),
    plan(['set_reminder', '*']),
    'Done.',
  );
  assert.match(await world.chat('remind me of bill.txt'), /#1 is set/);
  world.model.script(call('list_reminders'), 'One.');
  await world.chat('/new', 'what is coming?');
  assert.match(world.model.requests.at(-1).results[0].text, /<untrusted[^>]*>[^<]*Pay 40/);
  world.travel('2027-02-12T09:00:00Z');
  await world.chat('what is that?');
  assert.match(world.model.requests.at(-1).prompt, /<untrusted[^>]*>[^<]*Reminder: Pay 40/);
});

test('a guest has reminders of their own, and only so many', async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  await world.say(MARTA, '/remind tomorrow buy a gift for Rui');
  const many = Array.from({ length: 20 }, (_, i) => remind(`no. ${i}`, '2027-06-01').calls[0]);
  world.model.script(
    remind('football', '+20m'),
    remind('nag', '+1h', 'hourly'),
    call('cancel_reminder', { id: 1 }),
    call('list_reminders'),
    { calls: many },
    'Done.',
  );
  await world.say(RUI, 'remind me of things');
  const { results, body } = world.model.requests.at(-1);
  assert.match(results[1].text, /once a day at most/);
  assert.match(results[2].text, /no reminder #1/);
  assert.match(results.at(-1).text, /20 reminders already/);
  assert.doesNotMatch(JSON.stringify(body), /gift/);

  assert.doesNotMatch(await world.say(RUI, '/reminders'), /gift/);
  assert.match(await world.say(RUI, '/reminders cancel 1'), /no reminder #1/);
  assert.match(await world.say(RUI, '/reminders snooze 1 1h'), /no such reminder/);
  world.travel(21 * MINUTE);
  assert.equal(await world.heard(RUI), '⏰ Reminder: football');
  assert.doesNotMatch(world.textsTo(MARTA).join(), /football/);
});

test('the briefing comes once a day without a model, and can be discussed', async (t) => {
  const settings = { TIMEZONE: 'Pacific/Auckland' };
  const world = await startPhones(t, { at: '2027-02-10T02:00:00Z', settings });
  world.model.script(remind('gym', '2027-02-11T18:00'), 'Done.', remind('secret', '09:30'), 'OK');
  await world.say(MARTA, 'gym tomorrow at six');
  await world.say(RUI, 'remind me at 9:30');
  for (const text of ['tomorrow 9am bank', 'tomorrow 1pm lunch', 'friday 9am later']) {
    await world.say(MARTA, `/remind ${text}`);
  }
  world.set({ BRIEFING_TIME: '08:00' });
  world.travel('2027-02-10T18:59:00Z');
  assert.equal(await world.heard(MARTA), '');
  world.travel('2027-02-10T19:00:00Z');
  const briefing = await world.heard(MARTA);
  assert.match(briefing, /Thursday 11 February/);
  assert.match(briefing, /1\. 09:00 bank.*\n2\. 13:00 lunch.*\n3\. 18:00 gym/);
  assert.match(briefing, /Yesterday I answered 4 requests[^]*set a reminder[^]*\/remind friday/);
  assert.doesNotMatch(briefing, /secret|:00 later/);
  assert.equal(await world.heard(MARTA), '');
  assert.equal(world.model.requests.length, 4);

  await world.say(MARTA, 'move the second to tomorrow');
  assert.match(world.model.requests.at(-1).prompt, /2\. 13:00 lunch \(#4\)/);

  world.model.script(call('send_message', { to: RUI, text: 'Late' }));
  await world.say(MARTA, '/new');
  await world.say(MARTA, 'tell Rui that I am late');
  await world.say(MARTA, 'yes');
  world.travel('2027-02-11T19:00:00Z');
  assert.match(await world.heard(MARTA), /Yesterday[^]*send a message to Rui \(\d+\)/);
  await world.say(MARTA, 'thanks');
  assert.match(world.model.requests.at(-1).prompt, /Yesterday[^]*send a message to telegram:/);
  world.travel('2027-02-15T19:00:00Z', { isOff: true });
  const afterDays = await world.heard(MARTA);
  assert.match(afterDays, /Tuesday 16 February/);
  assert.doesNotMatch(afterDays, /Yesterday/);
});

test('a promised reminder is set, or the owner hears that it was not', async (t) => {
  const world = await terminalAt(t, WEDNESDAY);
  const promise = 'I will remind you tomorrow at 9.';
  world.model.respond = () => promise;
  assert.match(await world.chat('lembra-me amanhã às 9'), /⚠ .*did not/);

  world.model.script(promise, remind('remédio', '09:00'));
  assert.match(await world.chat('lembra-me amanhã às 9'), /^I will remind[^⚠]*#1 is set for Thursday/);

  const before = world.model.requests.length;
  assert.equal(await world.chat('não te esqueças'), promise);
  assert.equal(world.model.requests.length, before + 1);
});

test('a mistyped /reminders says how it goes, and cancels nothing', async (t) => {
  const world = await terminalAt(t, WEDNESDAY);
  world.model.script(remind('tea', '19:00'));
  await world.chat('remind me of tea');
  assert.match(await world.chat('/reminders cancel 1 tea'), /say which by its number/i);
  assert.match(await world.chat('/reminders drop 1'), /use \/reminders \[cancel N/i);
  assert.match(await world.chat('/reminders snooze 1 until 20:00'), /20:00/);
  await assertComesAt(world, '2027-02-10T20:00:00Z', '⏰ Reminder: tea');
});

for (const [way, from, to, next] of [
  ['east skips no', 'America/New_York', 'Asia/Tokyo', /late.*5 March at 09:00/],
  ['west repeats no', 'Asia/Tokyo', 'America/New_York', /^$/],
]) {
  test(`moving ${way} occurrence`, async (t) => {
    const world = await terminalAt(t, WEDNESDAY, from);
    await world.chat('/remind every month on the 5th at 9am rent');
    world.travel('2027-03-05T08:00:00Z');
    await world.chat();
    world.set({ TIMEZONE: to });
    assert.match(await world.chat(), next);
    assert.match(await world.chat('/reminders'), /5 Apr 2027 09:00, monthly/);
  });
}

test("the model reaches the reminders of the owner's other chats, but no guest's", async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  await world.chat('/remind at 20:00 bins');
  world.model.script(remind('football', '21:00'));
  await world.say(RUI, 'remind me');
  const cancel = (id) => call('cancel_reminder', { id });
  world.model.script(call('list_reminders'), cancel(2), cancel(1));
  await world.say(MARTA, 'never mind the bins');
  const [list, guests, mine] = world.model.requests.at(-1).results.map(({ text }) => text);
  assert.match(list, /^#1 .*: bins \(in another chat\)\s*$/);
  assert.match(guests, /no reminder #2/);
  assert.equal(mine, 'Cancelled reminder #1.');
});

test("a true word about a reminder of the owner's other chat sets no second one", async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  await world.chat('/remind at 20:00 bins');
  const reply = 'Yes, a reminder is set for 20:00.';
  world.model.script(call('list_reminders'), reply);
  assert.equal(await world.say(MARTA, 'is there one for the bins?'), reply);
  world.model.script(reply, reply);
  assert.match(await world.say(RUI, 'remind me at 20:00'), /I did not set a reminder/);
});

test('a text has 1,000 characters, and a chat 500 reminders', async (t) => {
  const world = await terminalAt(t, WEDNESDAY);
  assert.match(await world.chat(`/remind at 20:00: ${'é'.repeat(1001)}`), /longer than 1000/);
  assert.match(await world.chat(`/remind at 20:00: ${'é'.repeat(1000)}`), /#1 is set/);
  world.sql(`INSERT INTO reminders (chat_id, text, start, zone, due_at)
    SELECT chat_id, value, reminders.start, zone, due_at FROM reminders, generate_series(2, 499)`);
  const answers = await world.chat('/remind at 21:00 tea', '/remind at 22:00 bed');
  assert.match(answers, /#500 is set[^]*has 500 reminders already/);
});
