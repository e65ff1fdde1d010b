// A clock that is wrong for a while, and is then corrected.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { CHANNELS } from '../../support/channels.js';
import { MARTA, startPhones } from '../../support/phones.js';
import { contentOf } from '../../support/tools.js';
import { HOUR, MINUTE, call, startWorld } from '../../support/world.js';
import { clockWrongBy } from '../../support/wrong-clock.js';

const WEDNESDAY = '2027-02-10T18:00:00Z';
const DAY = 24 * HOUR;
const jump = (world, by) => world.travel(by, { isOff: true });

test('failures with the clock 30 hours ahead leave no silence behind', async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  jump(world, 30 * HOUR);
  world.set({ TELEGRAM_API_URL: 'http://127.0.0.1:9' });
  for (let poll = 0; poll < 5; poll++) await world.run(['poll']);
  world.set({ TELEGRAM_API_URL: world.telegram.url });
  jump(world, -30 * HOUR);
  assert.match(await world.say(MARTA, 'hi'), /OK$/);
});

test('a poll 40 days ahead loses no reminder, undo or budget, and repeats no job', async (t) => {
  const settings = { AUTO_APPROVE: 'medium' };
  const world = await startPhones(t, { at: WEDNESDAY, settings });
  world.model.script(call('schedule_job', { prompt: 'Order flowers', at: 'friday 09:00' }));
  await world.say(MARTA, 'order flowers on Friday');
  await world.say(MARTA, 'yes');
  world.model.script(call('write_file', { path: 'list.md', content: 'milk\n' }));
  await world.say(MARTA, 'start a list');
  assert.equal(contentOf(world, 'list.md'), 'milk\n');
  await world.say(MARTA, '/remind daily at 08:00 stretch');
  await world.say(MARTA, '/remind friday at 17:00 bank');

  jump(world, 40 * DAY);
  await world.poll();
  for (let turn = 0; turn < 3; turn++) await world.say(MARTA, 'hi');
  jump(world, -40 * DAY + MINUTE);
  assert.match(await world.heard(MARTA), /clock was wrong.*#2.*#3.*Job #1 ran early/);
  const requests = world.model.requests.length;
  assert.match(await world.say(MARTA, '/undo #2'), /list\.md/);
  assert.equal(contentOf(world, 'list.md'), null);

  world.travel('2027-02-11T08:00:00Z');
  assert.equal(await world.heard(MARTA), '⏰ Reminder: stretch');
  world.travel('2027-02-12T17:00:00Z');
  assert.match(await world.heard(MARTA), /stretch\n⏰ Reminder: bank$/);
  assert.equal(world.model.requests.length, requests);
  const [{ ahead }] = world.sql(`SELECT count(*) AS ahead FROM steps WHERE at > ${world.now()}`);
  assert.equal(ahead, 0);
});

test('a poll with the clock far behind brings no reminder back', async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  await world.say(MARTA, '/remind in 5 minutes tea');
  world.travel(5 * MINUTE);
  assert.equal(await world.heard(MARTA), '⏰ Reminder: tea');
  for (const by of [-20 * DAY, 20 * DAY, -10 * DAY, 10 * DAY]) {
    jump(world, by);
    assert.doesNotMatch(await world.heard(MARTA), /tea/);
  }
});

test('a question outlasts a short jump, and a leap that stays is believed', async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  world.model.script(call('schedule_job', { prompt: 'Look', at: '07:00', repeat: 'daily' }));
  await world.say(MARTA, 'look each morning');
  jump(world, 40 * DAY);
  await world.poll();
  jump(world, -40 * DAY + MINUTE);
  // It is shown again, since a notice has come in between.
  assert.match(await world.say(MARTA, 'yes'), /May I schedule/);
  assert.match(await world.say(MARTA, 'yes'), /Job #1 is set/);
  await world.say(MARTA, '/reminders cancel 1');

  const kept = () => world.sql('SELECT 1 FROM invocations').length > 0;
  jump(world, 40 * DAY);
  await world.poll();
  assert.ok(kept());
  world.travel(4 * DAY);
  await world.poll();
  assert.ok(!kept());
});

test("where only this machine is wrong, what is due goes by the service's clock", async (t) => {
  const world = await startPhones(t, { settings: { AUTO_APPROVE: 'medium' } });
  world.model.script(call('schedule_job', { prompt: 'Order flowers', at: '+2h' }));
  await world.say(MARTA, 'order flowers in two hours');
  await world.say(MARTA, 'yes');
  await world.say(MARTA, '/remind in 2 hours bank');
  const [sent, asked] = [world.telegram.sent.length, world.model.requests.length];
  await world.poll({ env: clockWrongBy(40 * DAY) });
  await world.poll();
  assert.deepEqual([world.textsTo(MARTA, sent), world.model.requests.length], [[], asked]);

  const twoMinutesAgo = Math.floor((Date.now() - 2 * MINUTE) / 1000);
  world.telegram.receive({ from: MARTA, text: '/remind in 1 minute tea', t: twoMinutesAgo });
  await world.poll({ env: clockWrongBy(-3 * HOUR) });
  assert.equal(world.textsTo(MARTA).at(-1), '⏰ Reminder: tea');
});

test('a clock that falls back into a time off repeats nothing, and shows in status', async (t) => {
  const world = await startPhones(t, { at: WEDNESDAY });
  await world.say(MARTA, '/remind daily at 20:00 pill');
  jump(world, 3 * DAY);
  assert.match(await world.say(MARTA, 'hi'), /pill/);
  world.travel(MINUTE);
  const stamps = () => world.sql('SELECT at FROM steps');
  const [sent, stamped] = [world.telegram.sent.length, stamps()];
  const clockProblem = async () =>
    (await world.status()).health.find(({ kind }) => kind === 'clock')?.problem;

  jump(world, -2 * DAY);
  const behind = world.poll();
  jump(world, 2 * DAY); // Only that run keeps the wrong clock.
  await behind;
  assert.equal(await clockProblem(), "this machine's is 2 days behind Telegram's");
  assert.match((await world.run(['doctor'])).stdout, /^warn +health +The clock: .*Set it right/m);
  await world.poll();
  assert.deepEqual([world.textsTo(MARTA, sent), stamps()], [[], stamped]);
  assert.equal(await clockProblem(), undefined);
});

for (const { name, marta, serviceOf } of CHANNELS) {
  test(`on ${name}, no jump under serve or wrong start sets off a reminder`, async (t) => {
    const world = await startWorld(t, { [name]: true });
    await world.poll();
    const service = serviceOf(world);
    const say = async (text) => {
      const before = service.sent.length;
      service.receive({ from: marta, text });
      return (await service.waitForSent(before + 1))[before].text;
    };
    const setClock = (offset) => {
      world.write('clock.new', offset);
      fs.renameSync(world.path('clock.new'), world.path('clock'));
    };
    const env = {
      ...clockWrongBy(0),
      FAKETIME: undefined,
      FAKETIME_TIMESTAMP_FILE: world.path('clock'),
      FAKETIME_NO_CACHE: '1',
    };
    setClock('+0');
    const serving = world.start(['serve'], { env });
    assert.match(await say('/remind in 2 hours bank'), /is set/);
    setClock('+3h');
    assert.match(await say('/help'), /\/undo/);
    assert.match(await say('/reminders'), /#1.*bank/);
    await serving.stop();
    await world.poll({ env: clockWrongBy(3 * HOUR) });
    assert.ok(!service.sent.some(({ text }) => text.startsWith('⏰ Reminder:')));

    world.travel(2 * HOUR);
    await world.poll();
    assert.match(service.sent.at(-1).text, /^⏰ Reminder: bank/);
  });
}

test("on the Cloud API alone, the briefing goes by Meta's clock", async (t) => {
  const world = await startWorld(t, { cloud: true });
  world.travel('2027-02-10T06:00:00Z');
  const serving = world.start(['serve']);
  world.cloud.receive({ from: world.settings.OWNERS, text: 'hi' });
  await world.cloud.waitForSent(1);
  await serving.stop();
  world.set({ BRIEFING_TIME: '08:00' });
  world.travel(3 * HOUR);
  const early = world.poll();
  world.travel(-3 * HOUR); // Only that run keeps the wrong clock.
  await early;
  assert.equal(world.cloud.sent.length, 1);
  world.travel(2 * HOUR + MINUTE);
  await world.poll();
  assert.match(world.cloud.sent.at(-1).text, /Briefing for Wednesday/);
});

test('a jump and its return cost no more than one daily copy, for a day', async (t) => {
  const world = await startWorld(t, { telegram: true });
  const copiesOn = async (day) => {
    jump(world, `${day}T12:00:00Z`);
    await world.poll();
    return fs.readdirSync(world.path('state/copies')).sort().map((name) => name.slice(-5)).join();
  };
  for (const day of ['2027-02-08', '2027-02-09', '2027-02-10', '2027-09-01']) await copiesOn(day);
  assert.equal(await copiesOn('2027-02-10'), '02-09,02-10,09-01');
  assert.equal(await copiesOn('2027-02-11'), '02-09,02-10,02-11');
});
