import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { contentOf, shell, use } from '../../support/tools.js';
import { startWorld } from '../../support/world.js';

/** A server on loopback, or at a path. Gives its `host` and the `requests` that it saw. */
async function serve(t, answer, ...place) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    answer(request, response);
  });
  await once(server.listen(...(place.length ? place : [0, '127.0.0.1'])), 'listening');
  t.after(() => server.close());
  return { host: `127.0.0.1:${server.address().port}`, requests };
}

const hello = (_, response) => response.end('hello\n');
const online = (world, command, ...hosts) => use(world, 'run_shell', { command, hosts });

test('a command reaches the hosts that it declared, and nothing else', async (t) => {
  const [open, other, unlisted] = await Promise.all([1, 2, 3].map(() => serve(t, hello)));
  const world = await startWorld(t, {
    settings: { FETCH_ALLOW_HOSTS: `${open.host},${other.host}` },
  });
  const reached = await online(
    world,
    `curl -sS -d milk -H 'Host: other' http://${open.host}/a?b; curl -sSp http://${open.host}/c`,
    `http://${open.host}/`,
  );
  assert.match(reached.question, new RegExp(`exchange data with ${open.host}\\.\n`));
  assert.equal(reached.result, 'hello\nhello');
  assert.deepEqual(
    open.requests.map(({ url, headers, body }) => [url, headers.host, body]),
    [
      ['/a?b', open.host, 'milk'],
      ['/c', open.host, ''],
    ],
  );

  const elsewhere = await online(
    world,
    `curl -fs http://${other.host}/ || curl -sp http://${other.host}/ ||
     curl -s --noproxy '*' http://${open.host}/`,
    open.host,
  );
  assert.equal(elsewhere.state, 'failed');
  assert.match(elsewhere.result, new RegExp(`network: ${other.host} is not among the hosts`));
  const offline = await shell(world, `curl -fs http://${open.host}/`);
  assert.match(offline.result, /is not among the hosts/);

  const byName = unlisted.host.replace('127.0.0.1', 'localhost');
  const atHome = await online(
    world,
    `curl -fs http://${unlisted.host}/; curl -sp http://${byName}/`,
    '127.0.0.1',
    'LOCALHOST',
  );
  assert.equal(atHome.result.match(/is a loopback address/g).length, 2);
  assert.deepEqual([open.requests.length, other.requests, unlisted.requests], [2, [], []]);

  for (const host of ['', '*', '*.localhost', 'a b', 'me@localhost']) {
    assert.match((await online(world, 'true', host)).result, /hosts takes exact names/);
  }
  assert.match((await online(world, 'true', ...Array(11).fill(open.host))).result, /at most 10/);
});

const MAKE_WHEEL = `
import sys, zipfile
with zipfile.ZipFile(sys.argv[1], 'w') as wheel:
    wheel.writestr('pantry.py', 'def main(): print("figs")')
    for name, text in {
        'METADATA': 'Metadata-Version: 2.1\\nName: pantry\\nVersion: 1.0\\n',
        'WHEEL': 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n',
        'entry_points.txt': '[console_scripts]\\npantry = pantry:main\\n',
        'RECORD': '',
    }.items():
        wheel.writestr('pantry-1.0.dist-info/' + name, text)`;

test('pip installs into the workspace, for later commands and until /undo', async (t) => {
  const world = await startWorld(t);
  const name = 'pantry-1.0-py3-none-any.whl';
  execFileSync('python3', ['-c', MAKE_WHEEL, world.path(name)]);
  const index = await serve(t, ({ url }, response) =>
    url.endsWith('.whl')
      ? response.end(fs.readFileSync(world.path(name)))
      : response.setHeader('content-type', 'text/html').end(`<a href="/${name}">${name}</a>`),
  );
  world.set({ FETCH_ALLOW_HOSTS: index.host });
  const install = await online(world, `pip install -i http://${index.host}/ pantry`, index.host);
  assert.match(install.result, /Successfully installed pantry-1\.0/);
  const later = await shell(world, 'pantry; python3 -c "import pantry; pantry.main()"');
  assert.equal(later.result, 'figs\nfigs');
  await world.chat('/undo');
  assert.equal(contentOf(world, '.local'), null);
});

test('a socket in a readable path cannot be reached, and new namespaces are denied', async (t) => {
  const world = await startWorld(t);
  const socket = `${world.folder}/service`;
  const service = await serve(t, hello, socket);
  world.set({ SHELL_READ_PATHS: world.folder });
  const { result } = await shell(
    world,
    `test -S ${socket} && echo seen
     curl -s --noproxy '*' --unix-socket ${socket} http://localhost/ || echo refused
     unshare --user true
     python3 -c '
import socket, threading
threading.Thread(target=lambda: print(len(socket.socketpair()))).start()
try: socket.socketpair(type=socket.SOCK_DGRAM)
except PermissionError: pass
else: print("datagrams")'`,
  );
  assert.match(result, /^seen\nrefused\nunshare: .*not permitted\n2$/);
  assert.deepEqual(service.requests, []);
});
