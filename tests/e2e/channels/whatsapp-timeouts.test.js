// A WhatsApp that stalls ends the run, and loses nothing.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { startLinked } from '../../support/whatsapp.js';
import { MARTA, MARTA_ID, fakeTimeLibrary, startWorld, until } from '../../support/world.js';

/** Runs a command whose clocks, the monotonic one too, leap forward once it has stalled. */
async function runAndLeap(world, command, minutes, stalled) {
  const file = world.path('leap');
  const leap = (seconds) => {
    fs.writeFileSync(`${file}.new`, `+${seconds}\n`);
    fs.renameSync(`${file}.new`, file);
  };
  leap(0);
  const env = {
    LD_PRELOAD: fakeTimeLibrary(),
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: '1',
    FAKETIME_FORCE_MONOTONIC_FIX: '0',
  };
  const running = world.start([command], { env });
  await stalled(running);
  leap(minutes * 60);
  return running.done;
}

describe('a stall', { concurrency: true }, () => {
  test('while connecting is reported', async (t) => {
    const { world, wa } = await startLinked(t);
    await world.poll();
    wa.refuseLogin(405);
    wa.receive({ from: MARTA, text: 'hello' });
    const stalled = () => wa.waitFor(() => wa.connected);
    const { code, stdout } = await runAndLeap(world, 'poll', 1, stalled);
    assert.equal(code, 1);
    assert.match(stdout, /did not connect in \d+ s/);
    wa.refuseLogin(null);
    await world.poll();
    assert.equal(wa.sent.length, 1);
  });

  test('in the backlog is reported', async (t) => {
    const { world, wa } = await startLinked(t);
    const release = wa.holdBacklog();
    wa.receive({ from: MARTA, text: 'hello' });
    const stalled = () => wa.waitFor(() => wa.historySynced);
    const { code, stdout } = await runAndLeap(world, 'poll', 5, stalled);
    assert.equal(code, 1);
    assert.match(stdout, /still syncing/);
    release();
    await world.poll();
    assert.equal(wa.sent.length, 1);
  });

  test('in linking ends it after 15 minutes', async (t) => {
    const { world } = await startLinked(t, { whatsapp: { linked: false } });
    const stalled = (running) => until(() => running.stdout.includes('On the phone'));
    const { code, stderr } = await runAndLeap(world, 'auth', 15, stalled);
    assert.deepEqual([code, /linking was not finished/.test(stderr)], [1, true], stderr);
  });

  test('of a poll keeps auth waiting for 10 minutes', async (t) => {
    const world = await startWorld(t, { telegram: true });
    world.model.script({ hang: true });
    world.telegram.receive({ from: MARTA_ID, text: 'hello' });
    world.start(['poll']);
    await world.model.waitForRequests(1);
    const stalled = (running) => until(() => running.stdout.includes('Waiting'));
    const { code, stderr } = await runAndLeap(world, 'auth', 10, stalled);
    assert.deepEqual([code, /holds .*run\.lock/.test(stderr)], [1, true], stderr);
  });

  test('before the ack leaves the reply to the next run, which repeats nothing', async (t) => {
    const { world, wa, model } = await startLinked(t);
    wa.dropAcks(1);
    wa.receive({ from: MARTA, text: 'hello' });
    assert.match((await world.run(['poll'])).stdout, /did not acknowledge it in time/);
    assert.match(await world.poll(), /delivered/);
    assert.deepEqual([wa.sent.length, model.requests.length], [1, 1]);
  });
});
