import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import test from 'node:test';
import { call, plan, startWorld } from '../../support/world.js';

const KEY = 'quince+jam/2031';
const PANTRY = `---
name: pantry
description: What is in the pantry.
metadata:
  { "openclaw": { "requires": { "bins": ["curl"], "env": ["PANTRY_API_KEY"], }, }, }
---
Get a key at https://localhost/signup. Then run \`sh {baseDir}/scripts/list.sh\`.
`;

/** Has the model use the skill and run a command, with the owner agreeing to whatever is asked. */
async function runWithSkill(world, args) {
  const steps = [call('use_skill', { name: 'pantry' }), call('run_shell', args)];
  world.model.respond = ({ tools }) =>
    tools.includes('submit_plan')
      ? plan(['use_skill', 'pantry'], ['run_shell', '*'])
      : (steps.shift() ?? 'Done.');
  let said = await world.chat('/new', 'what is in the pantry?');
  while (!/^Done/m.test(said)) said = await world.chat(said.match(/confirm \w{4}\b/)?.[0] ?? 'yes');
  return world.sql('SELECT result FROM calls ORDER BY id DESC LIMIT 1')[0].result;
}

test("a published skill's script gets its key for its own hosts, and nobody sees it", async (t) => {
  const keys = [];
  const server = createServer((request, response) => {
    keys.push(request.headers['x-key']);
    response.end(`rice, for ${request.headers['x-key']} or ${encodeURIComponent(keys.at(-1))}`);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const { port } = server.address();
  const [own, other] = [`127.0.0.1:${port}`, `localhost:${port}`];
  const world = await startWorld(t, {
    settings: { FETCH_ALLOW_HOSTS: `${own},${other}`, OTHER_KEY: 'not-for-skills' },
    files: {
      'soul/skills/pantry/SKILL.md': PANTRY,
      'soul/skills/pantry/scripts/list.sh': `curl -s -H "X-Key: $PANTRY_API_KEY" http://${own}/`,
    },
  });
  const list = { command: 'sh /skills/pantry/scripts/list.sh', hosts: [own] };
  assert.match(
    await world.chat('/skills'),
    /use your PANTRY_API_KEY; .*fetch from 127\.0\.0\.1\. PANTRY_API_KEY is missing from \.env\.$/,
  );
  assert.match(await runWithSkill(world, list), /pantry: PANTRY_API_KEY is missing from \.env/);

  world.set({ PANTRY_API_KEY: KEY });
  assert.match(await world.chat('/skills'), /\(allowed\).*127\.0\.0\.1\.$/);
  assert.equal(await runWithSkill(world, list), 'rice, for [redacted] or [redacted]');
  assert.match(
    await runWithSkill(world, { ...list, hosts: [own, other] }),
    /Run without PANTRY_API_KEY: localhost:\d+ is not a host of the skill pantry/,
  );
  const script = `fetch("http://${own}/", { headers: { "X-Key": process.env.PANTRY_API_KEY } })`;
  const command = `${process.execPath} -e '${script}.then((r) => r.text()).then(console.log)'`;
  world.set({ SHELL_READ_PATHS: path.dirname(process.execPath).replace(/^\/usr\/.*/, '') });
  assert.match(await runWithSkill(world, { command, hosts: [own] }), /^rice/);
  assert.deepEqual(keys, [undefined, KEY, undefined, KEY]);
  assert.equal(
    await runWithSkill(world, { command: 'env | grep _KEY' }),
    'PANTRY_API_KEY=[redacted]',
  );

  world.write('state/workspace/noted.txt', `key ${KEY}`);
  world.model.script(call('read_file', { path: 'noted.txt' }), 'Read.');
  await world.chat('/new', 'read noted.txt');
  assert.match(world.model.requests.at(-1).results.at(-1).text, /key \[redacted\]/);
  const all = [
    world.model.requests,
    world.sql('SELECT * FROM calls'),
    world.read('state/cronclaw.log'),
  ];
  assert.equal(JSON.stringify(all).match(/.{0,200}quince.{0,50}/)?.[0], undefined);

  await world.chat('/skills revoke pantry');
  world.model.script(call('run_shell', { command: 'echo "<${PANTRY_API_KEY}>"' }), 'Done.');
  await world.chat('/new', 'echo it', 'yes');
  assert.equal(world.sql('SELECT result FROM calls ORDER BY id DESC LIMIT 1')[0].result, '<>');
});

test('/skills names missing programs, reserved variables and hosts from .env', async (t) => {
  const needs = {
    bins: ['sh', 'no-such'],
    anyBins: ['nope', 'nada'],
    env: ['HUB_URL', 'TELEGRAM_BOT_TOKEN'],
  };
  const metadata = JSON.stringify({ clawdbot: { requires: needs } });
  const text = `---\ndescription: Posts in #general.\nmetadata: ${metadata}\n---\nGo.`;
  const world = await startWorld(t, {
    settings: { HUB_URL: 'http://localhost:8123/api' },
    files: { 'soul/skills/hub/SKILL.md': text },
  });
  assert.equal(
    await world.output(['skills']),
    '- hub (asks on first use): Posts in #general. It may use your HUB_URL; read and change ' +
      'files in the workspace; run any command; fetch from localhost. ' +
      'The program no-such is missing. ' +
      'The program nope or nada is missing. Not granted, being unknown or reserved: ' +
      'env:TELEGRAM_BOT_TOKEN\n',
  );
});
