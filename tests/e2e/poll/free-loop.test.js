// /panic and /stop are answered while other work waits for ever. tests/bench times them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { use } from '../../support/tools.js';
import { HOUR, MARTA_ID, ROOT, startWorld, until } from '../../support/world.js';

async function assertBrakesWork({ telegram }) {
  const before = telegram.sent.length;
  telegram.receive({ from: MARTA_ID, text: '/stop' });
  await telegram.waitForSent(before + 1);
  telegram.receive({ from: MARTA_ID, text: '/panic' });
  const [stopped, panicked] = (await telegram.waitForSent(before + 2)).slice(before);
  assert.match(stopped.text, /^(Stopped|Nothing was running)/);
  assert.match(panicked.text, /All work is stopped/);
}

/** The environment for a git that waits while the file "hold" exists. */
function heldGit(world) {
  const hold = world.path('hold');
  world.write('hold', '');
  world.write('bin/git',
    `#!/bin/sh\necho >${hold}\nwhile [ -e ${hold} ]; do sleep 0.05; done\nexec /usr/bin/git "$@"`);
  fs.chmodSync(world.path('bin/git'), 0o755);
  return { PATH: `${world.path('bin')}:/usr/bin:/bin` };
}

async function startWithChange(t) {
  const world = await startWorld(t, { telegram: true, files: { 'state/workspace/a.md': 'old\n' } });
  await use(world, 'write_file', { path: 'a.md', content: 'new\n' });
  return world;
}

test('beside /tools and an MCP server that never answers', async (t) => {
  const world = await startWorld(t, { telegram: true });
  const args = [`${ROOT}tests/standins/mcp-server.js`, 'mute', world.path('server.log')];
  world.write('.mcp.json',
    JSON.stringify({ mcpServers: { mute: { command: process.execPath, args } } }));
  world.start(['serve']);
  world.telegram.receive({ from: MARTA_ID, text: '/tools' });
  await until(() => world.read('server.log'));
  await assertBrakesWork(world);
});

test('beside /undo, which then finishes before later commands', async (t) => {
  const world = await startWithChange(t);
  world.start(['serve'], { env: heldGit(world) });
  world.telegram.receive({ from: MARTA_ID, text: '/undo' });
  await until(() => world.read('hold'));
  await assertBrakesWork(world);
  world.telegram.receive({ from: MARTA_ID, text: '/usage' });
  fs.rmSync(world.path('hold'));
  const [undone, usage] = (await world.telegram.waitForSent(4)).slice(2);
  assert.match(undone.text, /a\.md/);
  assert.match(usage.text, /Usage/);
  assert.equal(world.read('state/workspace/a.md'), 'old\n');
});

test('beside pruning', async (t) => {
  const world = await startWithChange(t);
  world.travel(40 * 24 * HOUR);
  world.start(['serve'], { env: heldGit(world) });
  await until(() => world.read('hold'));
  await assertBrakesWork(world);
  fs.rmSync(world.path('hold'));
});
