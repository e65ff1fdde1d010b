// What is particular to the claude engine, with the real CLI.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { CLAUDE_BIN } from '../../standins/model.js';
import { png } from '../../support/png.js';
import { HOUR, MARTA, RUI, call, startWorld, until } from '../../support/world.js';

const EMAIL = 'marta.private@example.org';
const start = (t, options) => startWorld(t, { engine: 'claude', ...options });
const wire = (request) => JSON.stringify(request.body);

function writeInUserHome(world, relative, text) {
  const file = path.join(world.userHome, relative);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: 0o700 });
  return file;
}

function filesUnder(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(file) : [file];
  });
}

/** The real CLI with its arguments edited by a line of shell. */
function wrapCli(world, line) {
  const script = `#!/bin/bash\n${line}\nexec '${CLAUDE_BIN}' "$@"\n`;
  world.set({ CLAUDE_BIN: writeInUserHome(world, 'wrapper', script) });
}

function storeLogin(world) {
  const claudeAiOauth = {
    accessToken: 'dummy-access',
    refreshToken: 'dummy-refresh',
    expiresAt: Date.now() + 24 * HOUR,
    scopes: ['user:inference', 'user:profile'],
    subscriptionType: 'max',
  };
  const oauthAccount = { accountUuid: 'dummy-account', emailAddress: EMAIL };
  writeInUserHome(world, '.claude/.credentials.json', JSON.stringify({ claudeAiOauth }));
  writeInUserHome(world, '.claude.json', JSON.stringify({ oauthAccount }));
  world.set({ ANTHROPIC_API_KEY: undefined });
}

test('chat text cannot attach a file, and the home adds no instructions or hooks', async (t) => {
  const world = await start(t);
  storeLogin(world);
  const diary = writeInUserHome(world, 'diary.txt', 'door code 4417');
  writeInUserHome(world, '.claude/CLAUDE.md', 'door code 4417');
  const hook = { type: 'command', command: `touch ${world.path('hooked')}` };
  const hooks = { SessionStart: [{ hooks: [hook] }] };
  writeInUserHome(world, '.claude/settings.json', JSON.stringify({ hooks }));
  assert.equal(await world.chat(`see @${diary} and @~/diary.txt please`), 'OK');
  const [request] = world.model.requests;
  assert.doesNotMatch(wire(request), /door code/);
  assert.ok(request.body.tools.every(({ name }) => name.startsWith('mcp__t__')));
  assert.equal(world.read('hooked'), null);
});

test('a reply that goes on after the length limit keeps its first part', async (t) => {
  const world = await start(t);
  world.model.script({ text: 'First half,', stop: 'length' }, ' second half.');
  assert.equal(await world.chat('Tell me a long story'), 'First half, second half.');
});

test('the turn is given up when the CLI offers its own tool, or lacks ours', async (t) => {
  const world = await start(t);
  wrapCli(world, 'set -- "$@" --tools Read');
  assert.match(await world.chat('hi'), /could not answer.*not cronclaw's \(Read\)/);
  wrapCli(world, 'set -- "${@/mcp-relay/no-such-command}"');
  assert.match(await world.chat('hi'), /could not answer.*did not connect/);
  wrapCli(world, 'set -- "$@" --flag-of-a-later-version');
  assert.match(await world.chat('hi'), /could not answer.*unknown option/);
});

test('a line of more than 64 MiB from the CLI fails the turn', async (t) => {
  const world = await start(t);
  wrapCli(world, `head -c ${(64 << 20) + 1} /dev/zero | tr '\\0' x; echo`);
  assert.match(await world.chat('hi'), /could not answer.*more than 64 MiB/);
});

test('time spent in a tool does not count against CLAUDE_TIMEOUT_MS', async (t) => {
  const timeoutMs = 5000;
  const slow = createServer((_, response) => setTimeout(() => response.end('late'), timeoutMs));
  await once(slow.listen(0, '127.0.0.1'), 'listening');
  t.after(() => slow.close());
  const host = `127.0.0.1:${slow.address().port}`;
  const world = await start(t, {
    settings: { CLAUDE_TIMEOUT_MS: timeoutMs, FETCH_ALLOW_HOSTS: host },
  });
  world.model.script(call('web_fetch', { url: `http://${host}/` }));
  assert.equal(await world.chat(`Read http://${host}/`), 'OK');
  assert.match(world.model.requests[1].results[0].text, /late/);
});

test('large images and a corrupt one pass through the relay without blocking', async (t) => {
  const files = {
    'state/workspace/noise.png': png(1000, 1000, () => randomBytes(1000)),
    'state/workspace/corrupt.png': png(8).subarray(0, 20),
  };
  const world = await start(t, { files });
  const names = ['noise.png', 'noise.png', 'corrupt.png'];
  world.model.script({ calls: names.flatMap((name) => call('read_file', { path: name }).calls) });
  assert.equal(await world.chat('Look at these'), 'OK');
  assert.equal(world.model.requests[1].results.length, 3);
  assert.ok(world.model.requests[1].images.length >= 2);
});

test('the CLI gets no prompt in argv, no other secret, and leaves nothing behind', async (t) => {
  const world = await start(t, { settings: { MY_SERVER_PASSWORD: 'not-for-the-cli' } });
  world.env = { CLAUDE_CODE_SIMPLE: '1', TMPDIR: world.userHome };
  world.write('soul/USER.md', 'Marta keeps bees');
  world.model.script({ hang: true });
  const chat = world.start(['chat'], { input: 'How are my bees?\n' });
  await world.model.waitForRequests(1);

  const read = (pid, file) => fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  const cli = world.processes().find((pid) => read(pid, 'cmdline').includes('--print'));
  assert.doesNotMatch(read(cli, 'cmdline'), /bees/);
  assert.doesNotMatch(read(cli, 'environ'), /not-for-the-cli|OPENAI_API_KEY|CLAUDE_CODE_SIMPLE/);
  chat.kill('SIGKILL');
  await until(() => world.processes().length === 0);
  assert.deepEqual(filesUnder(world.userHome), []);
  for (const file of filesUnder(world.path('state/claude')))
    assert.doesNotMatch(fs.readFileSync(file, 'latin1'), /bees/);

  await world.chat('hi');
  assert.deepEqual(fs.readdirSync(world.path('state/claude')), ['0.lock']);
});

test("the CLI and its interpreter are found under cron's PATH", async (t) => {
  const world = await start(t, { settings: { CLAUDE_BIN: 'claude-of-marta' } });
  assert.match(await world.chat('hi'), /cannot find the claude CLI.*CLAUDE_BIN/);

  writeInUserHome(world, '.local/bin/claude-of-marta', '#!/usr/bin/env node-of-marta\n');
  assert.match(await world.chat('hi'), /could not answer.*node-of-marta/);

  const interpreter = `#!/bin/sh\nshift\nexec '${CLAUDE_BIN}' "$@"\n`;
  writeInUserHome(world, '.nvm/versions/node/v22.1.0/bin/node-of-marta', interpreter);
  assert.equal(await world.chat('hi'), 'OK');
});

test('a home with a long and odd path works', async (t) => {
  const world = await start(t);
  const home = path.join(world.folder, `my "home" \${HOME} ${'é'.repeat(100)}`);
  fs.renameSync(world.home, home);
  world.home = home;
  world.model.script(call('list_dir', { path: '.' }));
  assert.equal(await world.chat('Look around'), 'OK');
  assert.equal(world.model.requests[1].results[0].isError, false);
});

test("a guest's request never holds the account's address or the owner's paths", async (t) => {
  const world = await start(t, { whatsapp: true });
  storeLogin(world);
  await world.chat('hi');
  assert.ok(wire(world.model.requests[0]).includes(EMAIL), 'the CLI does add the address');

  const file = { data: png(3000), mimetype: 'image/png' };
  world.wa.receive({ from: RUI, text: 'Whose account is this?', type: 'image', file });
  await world.run(['poll']);
  assert.equal(world.model.requests.length, 1);
  assert.equal(world.wa.sent[0].to, MARTA);
  assert.match(world.wa.sent[0].text, /e-mail address.*ANTHROPIC_API_KEY.*meant for one person/);

  world.set({ CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token' });
  world.travel(HOUR);
  await world.poll();
  world.set({ CLAUDE_CODE_OAUTH_TOKEN: undefined, ANTHROPIC_API_KEY: 'dummy-key' });
  world.wa.receive({ from: RUI, text: 'And now?' });
  await world.poll();

  const [, withToken, withKey] = world.model.requests;
  assert.equal(withToken.images.length, 1);
  for (const request of [withToken, withKey])
    for (const secret of [EMAIL, 'dummy-account', world.folder])
      assert.ok(!wire(request).includes(secret), secret);
  assert.deepEqual(
    world.wa.sent.map(({ to }) => to),
    [MARTA, RUI, RUI],
  );
});

test('turns that run at once each get their own results', async (t) => {
  const files = { 'state/workspace/secret.txt': 'door code 4417' };
  const world = await start(t, { whatsapp: true, files });
  world.model.respond = async ({ results }) => {
    await world.model.waitForRequests(2);
    if (!results.length) return call('read_file', { path: 'secret.txt' });
    return results[0].text.includes('4417') ? 'Found' : 'Not found';
  };
  world.wa.receive({ from: MARTA, text: 'Read secret.txt' });
  world.wa.receive({ from: RUI, text: 'Read secret.txt' });
  await world.poll();
  assert.deepEqual(world.wa.sent.map(({ to, text }) => [to, text.split('\n')[0]]).sort(), [
    [MARTA, 'Found'],
    [RUI, 'Not found'],
  ]);
});

test('doctor names what the CLI lacks, without a request', async (t) => {
  const world = await start(t, { settings: { ANTHROPIC_API_KEY: undefined } });
  const doctor = async () => (await world.run(['doctor'])).stdout;
  assert.match(await doctor(), /FAIL .*not logged in.*claude setup-token/);
  storeLogin(world);
  assert.match(await doctor(), /stored login; guests and groups wait/);
  wrapCli(world, '[ "$1" = --print ] && set -- "$@" --flag-of-a-later-version');
  assert.match(await doctor(), /FAIL .*unknown option.*claude update/);
  world.set({ CLAUDE_BIN: writeInUserHome(world, 'script', '#!/usr/bin/env node-of-marta\n') });
  assert.match(await doctor(), /FAIL .*does not run.*node-of-marta/);
  assert.equal(world.model.requests.length, 0);
});

test('under a stored login, turns leave no growing files in the home', async (t) => {
  const world = await start(t);
  storeLogin(world);
  world.set({ AUTO_APPROVE: 'low' }); // Each turn then ends at a question, which cuts the CLI off.
  world.model.respond = () => call('write_file', { path: 'list.txt', content: 'milk' });
  const ours = () => filesUnder(world.userHome).filter((file) => !file.includes('/backups/'));
  await world.chat('Start a list');
  const { length } = ours();
  await world.chat('Start a list, please', 'Do start a list');
  assert.equal(world.model.requests.length, 3);
  assert.equal(ours().length, length, ours().join('\n'));
});
