// Rules, changes in place, and reminders that reach another chat than the one that set them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { HOUR, call, startWorld } from '../../support/world.js';

const WEDNESDAY = '2027-02-10T18:00:00Z';

/** The days of the month on which something arrives, looking once a day. */
async function daysHeard(world, days) {
  const heard = [];
  for (let day = 0; day < days; day++) {
    world.travel(24 * HOUR);
    for (const [, text] of (await world.chat()).matchAll(/\): (\w+)/g))
      heard.push(`${new Date(world.now()).getUTCDate()} ${text}`);
  }
  return heard;
}

test('lists of days, an end date and a count', async (t) => {
  const world = await startWorld(t);
  world.travel(WEDNESDAY);
  assert.equal(
    await world.chat('/remind every Monday, Thursday at 7am bins'),
    '⏰ “bins”: Reminder #1 is set for Thursday 11 February 2027 at 07:00 (UTC), ' +
      'repeating weekly on Monday and Thursday. Then Monday 15 February at 07:00 · /undo',
  );
  await world.chat('/remind every day at 8 until friday antibiotics');
  world.model.script(
    call('set_reminder', { text: 'drops', at: '09:00', repeat: 'FREQ=DAILY;INTERVAL=2;COUNT=2' }),
  );
  assert.match(await world.chat('drops every other day, twice'), /every 2 days, 2 times/);
  assert.match(await world.chat('/remind daily at 8 until easter eggs'), /^OK$/);
  assert.deepEqual(await daysHeard(world, 5), [
    ...['11 bins', '11 antibiotics', '11 drops'],
    ...['12 antibiotics', '13 drops', '15 bins'],
  ]);
  assert.deepEqual((await world.chat('/reminders')).match(/#\d/g), ['#1']);
});

test('a reminder and a job are changed in place, and /undo changes them back', async (t) => {
  const world = await startWorld(t);
  world.travel(WEDNESDAY);
  await world.chat('/remind every Monday and Friday at 7am bins');
  world.model.script(call('change_reminder', { id: 1, at: '20:00' }));
  assert.match(await world.chat('move the bins to 20:00'), /#1 is set for Friday 12 .* 20:00/);
  assert.match(await world.chat('/undo'), /Changed back reminder #1/);
  assert.match(await world.chat('/reminders'), /#1 Fri 12 Feb 2027 07:00, weekly on Monday and/);

  const job = { prompt: 'Weather in Porto', at: '07:00', repeat: 'daily', allow: ['set_reminder'] };
  world.model.script(call('schedule_job', job), 'Set.');
  await world.chat('weather each morning', 'yes');
  world.model.script(call('change_reminder', { id: 2, at: '07:30', text: 'Weather in Braga' }));
  const question = await world.chat('change my morning briefing to Braga and 7:30');
  assert.match(question, /07:30[^]*Weather in Braga[^]*any mail and calendar\nset reminders/);
  assert.match(await world.chat('yes'), /Job #2 is set for Thursday .* 07:30 .*daily/);
  world.travel('2027-02-11T07:30:00Z');
  await world.chat();
  assert.match(world.model.requests.at(-1).prompt, /Weather in Braga/);

  const permissions = () => world.sql('SELECT permissions FROM reminders WHERE id = 2')[0];
  const before = permissions();
  world.model.script(call('change_reminder', { id: 2, allow: ['write_file braga.md'] }));
  assert.match(await world.chat('let it write braga.md'), /^(?![^]*set reminders)[^]* braga\.md/);
  await world.chat('yes');
  assert.match(permissions().permissions, /braga\.md/);
  await world.chat('/undo');
  assert.deepEqual(permissions(), before);
});

test('a reminder for someone else asks first, and says who it is from', async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  await world.say(RUI, 'hi');
  world.model.script(call('set_reminder', { text: 'bins', at: '21:00', for: 'Rui' }), 'Set.');
  assert.match(await world.say(MARTA, 'remind Rui at 21:00 of the bins'), /To Rui[^]*bins/);
  assert.match(await world.say(MARTA, 'yes'), /#1 is set/);
  world.model.script(call('change_reminder', { id: 1, at: '22:00' }), 'Moved.');
  assert.match(await world.say(MARTA, 'make it ten'), /22:00[^]*To Rui/);
  await world.say(MARTA, 'yes');

  world.model.script(
    call('set_reminder', { text: 'pay me', at: '21:00', for: 'Marta' }),
    call('change_reminder', { id: 1, text: 'lend me money' }),
  );
  await world.say(RUI, 'remind Marta');
  const [set, changed] = world.model.requests.at(-1).results;
  assert.match(set.text, /for this chat/);
  assert.match(changed.text, /someone else worded/);

  world.travel('2027-02-10T22:00:00Z');
  assert.equal(await world.heard(RUI), '⏰ Reminder from Marta: bins');
  assert.doesNotMatch(world.textsTo(MARTA).join(), /⏰ Reminder/);
});

test('/remind shows its text, and leaves one for someone else to the model', async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  await world.say(RUI, 'hi');
  assert.match(await world.say(MARTA, '/remind Rui to lock up at 21:00'), /^OK$/);
  assert.match(await world.say(MARTA, '/remind call *Rui* at 21:00'), /^⏰ “call \*Rui\*”: .*#1 /);
});

test('each owner has their own list and briefing', async (t) => {
  const settings = { OWNERS: `telegram:${MARTA},telegram:${RUI}` };
  const world = await startPhones(t, { at: WEDNESDAY, settings });
  await world.say(MARTA, '/remind tomorrow at 10 buy a present');
  await world.say(RUI, '/remind tomorrow at 11 football');
  assert.doesNotMatch(await world.say(RUI, '/reminders'), /present/);
  assert.match(await world.say(RUI, '/reminders all'), /present/);
  world.set({ BRIEFING_TIME: '08:00' });
  world.travel('2027-02-11T08:00:00Z');
  assert.match(await world.heard(MARTA), /^(?![^]*football)[^]*present/);
  assert.match(world.textsTo(RUI).at(-1), /^(?![^]*present)[^]*football/);
});

test('words about time count from when they were sent', async (t) => {
  const world = await startPhones(t, { at: '2027-02-10T23:59:30Z' });
  world.telegram.receive({ from: MARTA, text: '/remind tomorrow at 7am bread' });
  world.telegram.receive({ from: MARTA, text: 'remind me of the oven in 20 minutes' });
  world.model.script(call('set_reminder', { text: 'oven', at: '+20m' }));
  world.travel(2 * HOUR);
  const heard = `${await world.heard(MARTA)}\n${await world.heard(MARTA)}`;
  assert.match(heard, /#1 is set for Thursday 11 February 2027 at 07:00/);
  assert.match(heard, /late: it was due Thursday 11 February at 00:19\): oven/);
});

test('one from the terminal reaches the phone, and one of a removed chat ends aloud', async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  await world.chat('/remind at 19:00 bins');
  world.model.script(call('set_reminder', { text: 'football', at: '20:00', repeat: 'daily' }));
  await world.say(RUI, 'remind me');
  world.set({ TELEGRAM_ALLOWED_USERS: MARTA });
  assert.match(await world.say(MARTA, '/reminders'), /football \(in Rui, which is no longer/);
  world.travel('2027-02-10T19:00:00Z');
  assert.equal(await world.heard(MARTA), '⏰ Reminder: bins');
  world.travel('2027-02-10T20:00:00Z');
  assert.match(await world.heard(MARTA), /no longer write to Rui, so I cancelled .*football/);
  world.travel(24 * HOUR);
  assert.equal(await world.say(MARTA, '/reminders'), 'No reminders are set.');
});
