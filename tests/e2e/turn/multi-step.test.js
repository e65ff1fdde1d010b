// Each yes starts a fresh run of the model, which must be able to carry on where the last stopped.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import test from 'node:test';
import { MARTA, startPhones } from '../../support/phones.js';
import { PNG, contentOf, put } from '../../support/tools.js';
import { call, plan, startWorld } from '../../support/world.js';

const lastRequest = (world) => world.model.requests.at(-1);
const run = (command) => call('run_shell', { command });

async function serve(t, world, type, body) {
  const server = createServer((request, response) => {
    response.writeHead(200, { 'content-type': type }).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const host = `127.0.0.1:${server.address().port}`;
  world.set({ FETCH_ALLOW_HOSTS: host });
  return `http://${host}/`;
}

test('the same tests run again after a fix, with a new yes, and only then', async (t) => {
  const world = await startWorld(t);
  world.set({ AUTO_APPROVE: 'low' });
  put(world, { 'check.sh': 'echo . >> runs; cat verdict', verdict: 'FAILS' });
  const check = run('sh check.sh');
  const steps = plan(['run_shell', 'sh check.sh'], ['write_file', 'verdict']);
  const fix = call('write_file', { path: 'verdict', content: 'PASSES' });
  world.model.script(check, fix, steps, check, check, 'Fixed.');
  const said = await world.chat('sh check.sh, and mend verdict until it passes', 'yes', 'yes');
  assert.match(said, /write verdict[^]*May I run this command\?\s+sh check\.sh[^]*has already run for this request/);
  assert.equal(contentOf(world, 'runs'), '.\n');

  assert.match(await world.chat('yes'), /^Fixed\./);
  assert.match(lastRequest(world).results[0].text, /^Not repeated[^]*PASSES/);
  assert.equal(contentOf(world, 'runs'), '.\n.\n');
});

test('a secret that was read stays whole across a question, then leaves the store', async (t) => {
  const world = await startWorld(t);
  world.set({ AUTO_APPROVE: 'low' });
  put(world, { 'app.conf': 'port=80\npassword=hunter22\n' });
  const backup = run('cp app.conf app.bak');
  world.model.script(call('read_file', { path: 'app.conf' }), backup, plan(['run_shell', '*']));
  await world.chat('back up app.conf and change its port');
  assert.doesNotMatch(JSON.stringify(world.sql('SELECT result FROM calls')), /hunter22/);
  await world.chat('yes');
  assert.match(lastRequest(world).prompt, /password=hunter22/);
  const stored = [world.sql('SELECT * FROM calls'), world.sql('SELECT * FROM pieces')];
  assert.doesNotMatch(JSON.stringify(stored), /hunter22/);
});

test('in the default window, a file that was read outlasts two questions', async (t) => {
  const world = await startWorld(t);
  world.set({ AUTO_APPROVE: 'low' });
  const text = `${'A line of the letter to the landlord.\n'.repeat(30)}Yours, Marta\n`;
  put(world, { 'letter.txt': text });
  world.model.respond = () => 'Some long answer about the weather. '.repeat(25);
  await world.chat('one', 'two', 'three', 'four');
  world.model.script(
    call('read_file', { path: 'letter.txt' }),
    run('mkdir old'),
    plan(['run_shell', '*']),
    run('cp letter.txt old'),
  );
  await world.chat('keep a copy of letter.txt, then make it friendlier', 'yes', 'yes');
  assert.ok(lastRequest(world).prompt.includes(text), lastRequest(world).prompt);
  assert.deepEqual(world.model.rejected, []);
});

test('an image from an approved call reaches the model', async (t) => {
  const world = await startWorld(t);
  world.set({ AUTO_APPROVE: 'low' });
  world.model.script(call('web_fetch', { url: await serve(t, world, 'image/png', PNG) }));
  await world.chat('look at the webcam', 'yes');
  assert.deepEqual(lastRequest(world).images.map(({ data }) => data), [PNG]);
});

test('a file is not sent twice across a question, unless it has changed', async (t) => {
  const world = await startPhones(t);
  world.set({ AUTO_APPROVE: 'low' });
  put(world, { 'list.txt': 'milk\n' });
  const send = call('send_file', { path: 'list.txt' });
  const add = call('write_file', { path: 'list.txt', content: 'eggs\n', append: true });
  const sent = () => world.sql("SELECT 1 FROM calls WHERE tool = 'send_file'").length;
  world.model.script(send, add, send, 'Left as it is.');
  await world.say(MARTA, 'send me the list, then add eggs');
  await world.say(MARTA, 'no');
  assert.equal(sent(), 1);

  world.model.script(send, add, send, 'Here is the new one.');
  await world.say(MARTA, 'again');
  await world.say(MARTA, 'yes');
  assert.equal(sent(), 3);
});

test('a page that was allowed can be read on and back without a plan', async (t) => {
  const world = await startWorld(t);
  world.set({ AUTO_APPROVE: 'low' });
  const url = await serve(t, world, 'text/plain', `${'A long article.\n'.repeat(1000)}The end.`);
  const page = (offset) => call('web_fetch', { url, offset });
  world.model.script(page(), page(16_000), page(2000), 'Read.');
  const said = await world.chat('look up that article', 'yes');
  assert.equal(said.match(/May I/g).length, 1);
  const [onward, back] = lastRequest(world).results;
  assert.match(onward.text, /The end\./);
  assert.match(back.text, /A long article/);
  assert.ok(!world.model.requests.some(({ tools }) => tools.includes('submit_plan')));
});
