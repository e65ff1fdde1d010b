// The old copy goes on for a while after its backup. Nothing that it did then happens again.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { HOUR, MINUTE, call, startWorld } from '../../support/world.js';
import { MARTA as MARTA_NUMBER } from '../../support/world.js';
import { clockWrongBy } from '../../support/wrong-clock.js';

const TYPED = { input: 'a passphrase\n' };
const backUp = (world) => world.output(['backup', `${world.folder}/backup`], TYPED);

function restore(world, options) {
  fs.rmSync(world.home, { recursive: true });
  return world.output(['restore', `${world.folder}/backup`], { ...TYPED, ...options });
}

const wrongBy = (hours) => ({ env: clockWrongBy(hours * HOUR) });

test('no reminder, job, briefing or guest\'s reply repeats after a restore', async (t) => {
  const settings = { AUTO_APPROVE: 'medium', BRIEFING_TIME: '08:00' };
  const world = await startPhones(t, { at: '2027-02-10T06:00:00Z', settings });
  await world.say(RUI, 'hi');
  await world.say(MARTA, '/remind daily at 07:00 stretch');
  await world.say(MARTA, '/remind tomorrow at 07:30 bank');
  for (const step of [
    call('schedule_job', { prompt: 'Order flowers', at: '07:00' }),
    call('set_reminder', { text: 'lock up', at: '07:00', for: 'Rui' }),
  ]) {
    world.model.script(step);
    await world.say(MARTA, 'order flowers, and remind Rui');
    await world.say(MARTA, 'yes');
  }
  world.telegram.failSends(1);
  assert.equal(await world.say(RUI, 'still there?'), '');
  await backUp(world);
  world.travel('2027-02-10T08:00:00Z');
  assert.match(await world.heard(RUI), /^OK\n⏰ Reminder from Marta.*lock up$/);
  assert.match(world.textsTo(MARTA).join(), /Briefing/);

  world.travel(MINUTE);
  await restore(world);
  const [sent, asked] = [world.telegram.sent.length, world.model.requests.length];
  const told = await world.heard(MARTA);
  assert.match(told, /passed them over:[^]*stretch[^]*Order flowers[^]*lock up \(for someone/);
  assert.match(told, /I was restored from an earlier copy/);
  assert.match(told, /to Rui was not delivered: .*may have been sent since/);
  assert.doesNotMatch(told, /⏰|Briefing|bank/);
  assert.deepEqual([world.textsTo(RUI, sent), world.model.requests.length], [[], asked]);
  world.travel('2027-02-11T08:00:00Z');
  assert.match(await world.heard(MARTA), /^Briefing[^]*⏰.*stretch\n⏰.*bank$/);
});

for (const [name, atRestore, afterwards] of [
  ['is set behind it', 0, -30],
  ['was behind at the time', -30, 0],
  ['was ahead at the time', 30, 0],
]) {
  test(`a restore tells old messages from new when the clock ${name}`, async (t) => {
    const world = await startWorld(t, { telegram: true });
    const receive = (text, fields) => world.telegram.receive({ from: MARTA, text, ...fields });
    await world.poll();
    await backUp(world);
    receive('the old order', { t: Math.floor((Date.now() - HOUR) / 1000) });
    await restore(world, wrongBy(atRestore));
    await world.poll(wrongBy(afterwards));
    assert.deepEqual(world.model.requests, []);
    receive('a new one');
    await world.poll(wrongBy(afterwards));
    assert.equal(world.telegram.sent.at(-1).text, 'OK');
    assert.doesNotMatch(world.model.requests[0].prompt.split('<chat_new>')[1], /the old order/);
  });
}

test('WhatsApp Web finds a reply that was queued in the backup and sent since', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  world.wa.failSends(1);
  world.wa.receive({ from: MARTA_NUMBER, text: 'hi' });
  await world.run(['poll']);
  assert.equal(world.wa.sent.length, 0);
  await backUp(world);
  await world.poll();
  await restore(world);
  await world.poll();
  assert.deepEqual(world.wa.sent.map(({ text }) => text.slice(0, 14)), ['OK', 'I was restored']);
});
