import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startStateless, startWithLogin } from '../../standins/mcp-remote.js';
import { HOUR, call, startWorld, until } from '../../support/world.js';

const settings = { CONTEXT_TOKENS: 32768, AUTO_APPROVE: 'medium' };

async function startWith(t, mcpServers, more) {
  const files = { '.mcp.json': JSON.stringify({ mcpServers }) };
  const world = await startWorld(t, { settings: { ...settings, ...more }, files });
  world.model.server.window = settings.CONTEXT_TOKENS;
  return world;
}

/** The results of one run, which has a turn for each call. between runs after each. */
async function results(world, calls, between = () => {}) {
  const [left, seen] = [[...calls], []];
  let isCalling = false;
  world.model.respond = (request) => {
    isCalling = !isCalling;
    if (isCalling) return left.shift();
    seen.push(request.results.at(-1).text);
    between();
    return 'Done.';
  };
  await world.chat(...calls.flatMap(() => ['/new', 'go']));
  return seen;
}

/** Starts a login, and gives the address that the browser is sent back to. */
async function agree(world) {
  const login = world.start(['mcp', 'login', 'far'], { input: null });
  const [page] = await until(
    () => login.stdout.match(/^http\S+(?=\n)/m) ?? assert.equal(login.stderr, ''),
  );
  const back = (await fetch(page, { redirect: 'manual' })).headers.get('location');
  return { login, back };
}

test('a server with OAuth works after a login, which renews itself', async (t) => {
  const remote = await startWithLogin(t);
  const world = await startWith(t, { far: { type: 'http', url: remote.url } });
  assert.match(await world.chat('/tools'), /far: it wants a login; run: cronclaw mcp login far/);

  const { login, back } = await agree(world);
  assert.match(await (await fetch(back.replace(/state=\w/, 'state=x'))).text(), /not the address/);
  assert.match(await (await fetch(back)).text(), /logged in/);
  assert.match((await login.done).stdout, /far offers 1 tool/);

  const count = call('far__count');
  const [first, second] = await results(world, [count, count]);
  assert.match(first, /count 1 for \[redacted\]/);
  assert.match(second, /count 2 for/, 'one session lasts over the turns of a run');
  assert.equal(remote.sessions.size, 0, 'and is closed with it');

  const [oldest] = remote.refreshTokens.keys();
  world.travel(2 * HOUR);
  assert.match((await results(world, [count]))[0], /count 1 for \[redacted\]/);
  assert.ok(!remote.refreshTokens.has(oldest), 'an expired token is renewed');

  remote.calls.length = 0;
  const forgetAll = () => (remote.tokens.clear(), remote.sessions.clear());
  assert.match((await results(world, [count, count], forgetAll))[1], /count 1 for \[redacted\]/);
  assert.deepEqual(remote.calls, ['count', 'count'], 'a lost token and session repeat no call');

  remote.tokens.clear();
  remote.refreshTokens.clear();
  assert.match((await results(world, [count]))[0], /wants a login/);
  assert.match((await world.run(['mcp'])).stdout, /^far: it wants a login/);
});

test('from a browser on another machine, the address is pasted', async (t) => {
  const remote = await startWithLogin(t);
  const world = await startWith(t, { far: { url: remote.url } });
  const refused = await agree(world);
  refused.login.stdin.write(`${refused.back.replace(/code=[\w-]+/, 'error=access_denied')}\n`);
  assert.match((await refused.login.done).stderr, /far: the login was refused: access_denied/);

  const { login, back } = await agree(world);
  login.stdin.write(`yes\n ${back}\r\n`);
  assert.match((await login.done).stdout, /not the address[^]*far offers 1 tool/);
  await world.output(['mcp', 'logout', 'far']);
  assert.match((await results(world, [call('far__count')]))[0], /wants a login/);
  assert.match((await world.run(['mcp', 'login', 'near'])).stderr, /no server called near/);
  assert.equal((await world.run(['mcp', 'login'])).code, 2);
});

test('a stateless server gets its headers, and each failure has its cause', async (t) => {
  const remote = await startStateless(t, 'sesame-open');
  const headers = { Authorization: 'Bearer ${FAR}' };
  const world = await startWith(
    t,
    {
      far: { type: 'http', url: remote.url, headers },
      wrong: { url: remote.url, headers: { Authorization: 'Bearer other' } },
      page: { url: remote.origin },
      split: { url: remote.url, headers: { A: 'b\r\nC: d' } },
    },
    { FAR: 'sesame-open' },
  );
  const [forecast] = await results(world, [call('far__forecast', { town: 'Évora' })]);
  assert.match(forecast, /Sun in Évora \(\[redacted\]\)/);
  assert.deepEqual((await world.run(['mcp'])).stdout.trim().split('\n'), [
    'far offers 1 tool',
    'wrong: it refused the key in its "headers" (HTTP 401)',
    'page: its answer is not that of an MCP server; check the "url"',
    'split: "headers" must map names to values of one line',
  ]);
  assert.match((await world.run(['mcp', 'login', 'page'])).stderr, /offers no OAuth login/);
});
