import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startTlsFront } from '../../support/tls-front.js';
import { BINARY, MARTA_ID, startWorld } from '../../support/world.js';

test("a service is reached only with a certificate from one of the system's roots", async (t) => {
  const world = await startWorld(t, { telegram: true });
  await world.poll();
  const front = await startTlsFront(t, world.settings.TELEGRAM_API_URL);
  world.set({ TELEGRAM_API_URL: front.url });
  world.telegram.receive({ from: MARTA_ID, text: 'hi' });
  assert.match((await world.run(['poll'])).stdout, /telegram: .*certificate/);
  assert.deepEqual(world.telegram.sent, []);

  const [binary, ...args] = front.trusting([BINARY, 'poll']);
  await world.output(args, { binary });
  assert.deepEqual(world.telegram.sent.map(({ text }) => text), ['OK']);
});
