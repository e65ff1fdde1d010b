// How long a server lives, with the official filesystem and Playwright servers among others.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { MARTA, startPhones } from '../../support/phones.js';
import { ROOT, call, plan, startWorld, until } from '../../support/world.js';

const settings = { CONTEXT_TOKENS: 65536 };
const node = (script, ...args) => ({
  command: process.execPath,
  args: [path.join(ROOT, script), ...args],
});
const STAND_IN = node('tests/standins/mcp-server.js', 'handshake', 'server.log');
const FORM = '<form><input name="who" aria-label="Name"><button>Book</button></form>';

function configure(world, mcpServers) {
  world.model.server.window = settings.CONTEXT_TOKENS;
  world.write('.mcp.json', JSON.stringify({ mcpServers }));
}

/** The model takes these steps in turn, and the planner allows those tools. */
function act(world, tools, steps) {
  world.model.respond = (request) => {
    if (request.tools.includes('submit_plan')) return plan(...tools.map((tool) => [tool, '*']));
    const step = steps.shift() ?? 'Done.';
    return typeof step === 'function' ? step(JSON.stringify(request.body)) : step;
  };
}

/** Sends a message to the run that is going on, and gives the next one from it. */
async function tell(world, text) {
  const before = world.telegram.sent.length;
  world.telegram.receive({ from: MARTA, name: 'Marta', text });
  return await until(() => world.textsTo(MARTA, before)[0]);
}

test('the filesystem server reads unasked, and writes after a yes', async (t) => {
  const world = await startWorld(t, { settings, files: { 'shelf/a.txt': 'olives' } });
  const server = 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js';
  configure(world, { disk: node(server, world.path('shelf')) });
  act(
    world,
    ['disk__write_file'],
    [
      call('disk__read_text_file', { path: world.path('shelf/a.txt') }),
      (seen) =>
        call('disk__write_file', {
          path: world.path('shelf/b.txt'),
          content: seen.match(/olives/)[0],
        }),
    ],
  );
  assert.match(
    await world.chat('copy a.txt to b.txt', 'yes'),
    /^May I use “write file” in disk[^]*Done/,
  );
  assert.equal(world.read('shelf/b.txt'), 'olives');
  assert.deepEqual(world.processes(), []);
});

test("Playwright's server fills in a form across questions, and the poll waits", async (t) => {
  const visits = [];
  const site = createServer((request, response) => {
    visits.push(request.url);
    response.writeHead(200, { 'content-type': 'text/html' }).end(FORM);
  }).listen(0, '127.0.0.1');
  await once(site, 'listening');
  t.after(() => site.close());
  const url = `http://127.0.0.1:${site.address().port}/`;

  const world = await startPhones(t, { settings });
  const launchOptions = {
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-background-networking',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  };
  world.write(
    'browser.json',
    JSON.stringify({ browser: { browserName: 'chromium', launchOptions } }),
  );
  const flags = ['--headless', '--isolated', '--no-sandbox', '--config', 'browser.json'];
  configure(world, { web: node('node_modules/playwright-core/lib/entry/mcp.js', ...flags) });
  const field = (seen) => seen.match(/textbox \W+Name\W+ \[ref=(\w+)/)[1];
  act(
    world,
    ['web__browser_navigate', 'web__browser_snapshot', 'web__browser_type'],
    [
      call('web__browser_navigate', { url }),
      call('web__browser_snapshot'),
      (seen) => call('web__browser_type', { target: field(seen), text: 'Marta', submit: true }),
    ],
  );
  let said = await world.say(MARTA, `book a table for Marta at ${url}`);
  assert.match(said, /^May I use “browser navigate” in web/);

  const poll = world.start(['poll']);
  world.telegram.receive({ from: MARTA, name: 'Marta', text: 'yes' });
  said = await until(() => world.textsTo(MARTA)[1]);
  while (/^May I/.test(said)) said = await tell(world, 'yes');
  assert.match(said, /^Done/);
  assert.equal((await poll.done).code, 0);
  assert.ok(visits.includes('/?who=Marta'), `${visits}`);
});

test('a poll that waits for an answer leaves after some minutes', async (t) => {
  const world = await startPhones(t, { settings: { ...settings, LLM_TIMEOUT_MS: 3_000_000 } });
  configure(world, { mine: STAND_IN });
  act(
    world,
    ['mine__echo'],
    [call('mine__echo', { text: 'a' }), call('mine__echo', { text: 'b' })],
  );
  assert.match(await world.say(MARTA, 'echo a, then b'), /text: a/);
  world.telegram.receive({ from: MARTA, name: 'Marta', text: 'yes' });
  const poll = world.start(['poll']);
  assert.match(await until(() => world.textsTo(MARTA)[1]), /text: b/);
  world.sql('UPDATE questions SET asked_at = asked_at - 5 * 60000');
  world.write('state/wake', 'x');
  assert.equal((await poll.done).code, 0);
  assert.deepEqual(world.processes(), []);
  assert.match(await world.say(MARTA, 'yes'), /^Done/);
  assert.deepEqual(world.read('server.log').match(/^call .*/gm), ['call echo', 'call echo']);
});

test('a server outlasts /stop, and ends with its entry or a killed run', async (t) => {
  const world = await startPhones(t, { settings });
  const mine = node('tests/standins/mcp-server.js', 'harmless', 'server.log');
  configure(world, { mine });
  const echo = (text) => call('mine__echo', { text });
  const count = (pattern) => world.read('server.log')?.match(pattern)?.length ?? 0;
  const serve = world.start(['serve']);
  act(world, [], [echo('hang'), echo('again')]);
  world.telegram.receive({ from: MARTA, name: 'Marta', text: 'echo' });
  await until(() => count(/^hang$/gm));
  await tell(world, '/stop');
  await until(() => count(/^cancelled$/gm));
  assert.match(await tell(world, 'echo again'), /^Done/);
  assert.equal(count(/^start$/gm), 1);

  configure(world, { mine: { ...mine, disabled: true } });
  await tell(world, '/new');
  await until(() => world.turnProcesses().length === 0);

  configure(world, { mine });
  act(world, [], [echo('hang')]);
  world.telegram.receive({ from: MARTA, name: 'Marta', text: 'echo' });
  await until(() => count(/^hang$/gm) === 2);
  serve.kill();
  await until(() => world.processes().length === 0);
});
