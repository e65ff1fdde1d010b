// The owner hears once of whatever may have been lost.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { HOUR, MINUTE, fakeTimeLibrary, startWorld, until } from '../../support/world.js';

/** For a run whose steady clock is ahead too. */
const later = (ms) => ({ env: { LD_PRELOAD: fakeTimeLibrary(), FAKETIME: `+${ms / 1000}` } });

test('a week offline is told once, with the days, and a night is not', async (t) => {
  const world = await startPhones(t, { at: '2027-02-08T10:00:00Z' });
  world.travel(20 * HOUR, { isOff: true });
  assert.equal(await world.heard(MARTA), '');
  world.travel(7 * 24 * HOUR, { isOff: true });
  assert.match(await world.heard(MARTA), /between Tue 9 Feb 06:0\d and Mon 15 Feb 06:0\d may have/);
  assert.equal(await world.heard(MARTA), '');
});

test('linking WhatsApp again after five days tells what may be missing', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  await world.poll();
  world.wa.unlink();
  await world.run(['poll']);
  world.travel(5 * 24 * HOUR, { isOff: true });
  const auth = world.start(['auth']);
  await until(() => world.wa.qr && auth.stdout.includes('scan this'));
  world.wa.scan();
  assert.equal((await auth.done).code, 0);
  await world.poll();
  assert.match(world.wa.sent.map(({ text }) => text).join('\n'), /^I was away from WhatsApp.*$/);
});

test('a stopped run is replaced after ten minutes, and its messages are answered', async (t) => {
  const world = await startPhones(t);
  const stuck = world.start(['serve'], later(0));
  world.telegram.receive({ from: MARTA, text: 'first' });
  await until(() => world.read('state/cronclaw.log')?.includes('── done'));
  stuck.kill('SIGSTOP');
  t.after(() => stuck.kill());
  world.telegram.receive({ from: MARTA, text: 'second' });

  await world.poll(later(8 * MINUTE));
  assert.deepEqual(world.textsTo(MARTA), ['OK']);
  await world.poll(later(11 * MINUTE));
  assert.equal((await stuck.done).signal, 'SIGKILL');
  const [, notice, answer, ...more] = world.textsTo(MARTA);
  assert.match(notice, /I was stuck/);
  assert.deepEqual([answer, more], ['OK', []]);
});

test('a reply for a chat that was removed is given up after a day, and told', async (t) => {
  const world = await startPhones(t);
  world.telegram.failSends(1);
  assert.equal(await world.say(RUI, 'hi'), '');
  world.set({ TELEGRAM_ALLOWED_USERS: MARTA });
  assert.equal(await world.heard(MARTA), '');
  world.travel(25 * HOUR);
  assert.match(await world.heard(MARTA), /to Rui was not delivered: the chat is no longer allowed/);
  world.travel(25 * HOUR);
  assert.equal(await world.heard(MARTA), '');
});
