// In a file of its own, so that it runs beside the others.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA, startPhones } from '../../support/phones.js';
import { MINUTE } from '../../support/world.js';

test('a day of polls with nothing due calls no model and prints nothing', async (t) => {
  const files = { 'soul/HEARTBEAT.md': '# Heartbeat\n<!-- nothing yet -->\n' };
  const world = await startPhones(t, { files });
  await world.say(MARTA, '/remind in 3 days water the plants');
  const log = world.read('state/cronclaw.log');
  assert.ok(log);
  for (let minute = 0; minute < 1440; minute++) {
    world.travel(MINUTE);
    assert.deepEqual(await world.run(['poll']), { code: 0, signal: null, stdout: '', stderr: '' });
  }
  assert.equal(world.model.requests.length, 0);
  assert.equal(world.telegram.sent.length, 1);
  assert.equal(world.read('state/cronclaw.log'), log);
});
