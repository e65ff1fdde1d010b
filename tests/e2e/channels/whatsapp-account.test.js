import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA_ID } from '../../support/channels.js';
import { startLinked } from '../../support/whatsapp.js';
import { HOUR, MARTA, MINUTE, startWorld, until } from '../../support/world.js';

test('a poll waits for no dead tab, and stays for upkeep once an hour', async (t) => {
  const { world, wa } = await startLinked(t, { settings: { WHATSAPP_UPKEEP_SECONDS: 3 } });
  wa.delayModule('WAWebWhatsNewNux', 1000);
  await world.poll();
  world.travel(HOUR);
  await world.poll();
  assert.equal(wa.dialog, null, '"What\'s new" is closed, though its module came late');
  assert.deepEqual(wa.upkeep.at(-1), { load: 2 });
  assert.deepEqual(wa.diagnostics, []);
  assert.deepEqual([wa.loads[1].hasWaitedForMutex, wa.loads[1].isPersistent], [false, true]);

  world.set({ WHATSAPP_UPKEEP_SECONDS: 600 });
  world.travel(59 * MINUTE);
  const next = world.start(['poll']);
  await until(() => wa.pageLoads === 3 && !wa.connected && wa.loads[2].hasWaitedForMutex === false);
  assert.equal((await next.done).code, 0);

  world.set({ WHATSAPP_UPKEEP_SECONDS: 0 });
  world.travel(28 * 24 * HOUR);
  await world.poll();
  await world.poll();
  assert.deepEqual(wa.rotations, [{ load: 4 }], 'a due key rotation is finished at the first try');
});

test('a temporary ban is told with its end, and waited out', async (t) => {
  const world = await startWorld(t, { whatsapp: true, telegram: true });
  const { wa, telegram } = world;
  world.travel('2031-03-10T09:00:00Z');
  wa.refuseLogin(402);
  await world.run(['poll']);
  world.travel(7 * HOUR);
  await world.poll();
  assert.equal(wa.pageLoads, 1);
  const told = telegram.sent.filter(({ to }) => String(to) === MARTA_ID).map(({ text }) => text);
  assert.match(told.join('\n'), /^whatsapp: WhatsApp has banned this account until Mon 10 Mar 17:0\d.*$/);

  wa.refuseLogin(null);
  world.travel(HOUR + 2 * MINUTE);
  wa.receive({ from: MARTA, text: 'back?' });
  await world.poll();
  assert.equal(wa.sent.at(-1).text, 'OK');
});

test('a changed reaction is seen at once, and a passkey challenge is reported once', async (t) => {
  const { world, wa, serve, exchange, stored } =
    await startLinked(t, { whatsapp: { isBusiness: true } });
  const running = await serve();
  const { reply } = await exchange({ text: 'hi' });
  for (const emoji of ['😮', '🙏']) {
    wa.react(reply.id, emoji, MARTA);
    await until(() => stored(`kind = 'reaction' AND text = '${emoji}'`).length, 20_000);
  }

  await until(() => wa.dialogs.includes('whats-new') && wa.dialog === null);
  const warnings = () => wa.sent.filter(({ text }) => /passkey.*auth --visible/.test(text));
  wa.challenge('PASSKEY');
  await wa.waitFor(() => wa.dialog === 'passkey');
  await exchange({ text: 'still there?' });
  await until(() => warnings().length);
  await running.stop();
  await world.poll();
  assert.equal(warnings().length, 1);
  assert.equal(wa.dialog, 'passkey');
  assert.match((await world.run(['doctor'])).stdout, /^FAIL +whatsapp .*passkey/m);
});

test('a QR works after a code was asked for, and a new link gets its upkeep', async (t) => {
  const settings = { WHATSAPP_UPKEEP_SECONDS: 3 };
  const { world, wa } = await startLinked(t, { whatsapp: { linked: false }, settings });
  const serve = world.start(['serve']);
  await until(() => /not linked/.test(serve.stdout));
  const byCode = world.start(['auth', '--phone', `+${wa.me.phone}`]);
  await until(() => /code is/.test(byCode.stdout));
  // As the dashboard does when its user goes back to the QR.
  const loads = wa.pageLoads;
  world.sql("DELETE FROM variables WHERE name GLOB 'pairing.p*'");
  const progress = "SELECT value FROM variables WHERE name = 'pairing.progress'";
  const offered = await until(() => {
    const { stage, text } = JSON.parse(world.sql(progress)[0]?.value ?? '{}');
    return stage === 'qr' && text;
  });
  assert.equal(wa.pageLoads, loads);
  await until(() => wa.qr === offered, 20_000);
  await serve.stop();
  await byCode.stop();

  const auth = world.start(['auth']);
  await until(() => /scan this/.test(auth.stdout) && wa.qr);
  wa.scan();
  assert.match((await auth.done).stdout, /gets 3 s to finish/);
  assert.equal(wa.upkeep.length, 1);
});
