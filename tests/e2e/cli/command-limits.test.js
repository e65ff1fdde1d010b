// The limits in docs/limits.md that no test of a single command reaches.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { MARTA, startWorld, until } from '../../support/world.js';

async function hold(world, lock) {
  const script = 'exec 3>>"$0"; flock 3; echo held; read -r _';
  const holder = world.start(['-c', script, world.path(`state/${lock}.lock`)],
    { binary: 'bash', input: null });
  await until(() => holder.stdout);
}

for (const [command, locks, minutes, message] of [
  [['backup', 'saved'], ['run'], 10, /another cronclaw process holds .*run\.lock/],
  [['backup', 'saved'], ['workspace'], 5, /saved was not written: .*workspace\.lock/],
  [['serve'], ['run'], 60, /Waiting for the current poll[^]*holds .*run\.lock/],
  [['auth'], ['run', 'serve'], 2, /`cronclaw serve` did not link/],
]) {
  test(`${command[0]} gives up on the ${locks.at(-1)} lock after ${minutes} minutes`, async (t) => {
    const world = await startWorld(t, { settings: { AUTHORIZED_NUMBERS: MARTA } });
    await world.status();
    for (const lock of locks) await hold(world, lock);
    const { code, stderr } = await world.run(command,
      { input: 'a passphrase\n', env: world.fastClock(minutes * 60) });
    assert.match(stderr, message);
    assert.equal(code, 1);
    assert.deepEqual(fs.readdirSync(world.folder).sort(), ['home', 'user']);
  });
}

test('why shows the last 20 messages, and runs cuts a line that its JSON keeps', async (t) => {
  const world = await startWorld(t);
  const long = 'word '.repeat(200).trim();
  await world.chat(long, ...Array.from({ length: 21 }, (_, index) => `/usage ${index}`));
  const why = await world.output(['why']);
  assert.deepEqual(why.match(/(?<=\/usage )\d+/g).map(Number).sort((a, b) => a - b),
    Array.from({ length: 20 }, (_, index) => index + 1));

  const [, line] = (await world.output(['runs', '1'])).match(/^ +(\| text: word.*…)$/m);
  assert.ok([599, 600].includes(Buffer.byteLength(line)), line);
  assert.ok((await world.output(['runs', '1', '--json'])).includes(long));
});
