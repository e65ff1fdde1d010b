import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startCloudApi } from '../../standins/cloud-api.js';
import { startTelegram } from '../../standins/telegram.js';
import { startMachine } from '../../support/machine.js';
import { MARTA, ROOT, RUI, startWorld, until } from '../../support/world.js';

/** A world whose crontab is empty, so that the user's own is never read. */
async function startPatient(t, options) {
  const world = await startWorld(t, options);
  fs.chmodSync(world.path('.env'), 0o600);
  fs.writeFileSync(`${world.folder}/crontab`, '#!/bin/sh\n', { mode: 0o755 });
  world.env.PATH = `${world.folder}:/usr/bin:/bin`;
  world.doctor = async (env) => (await world.run(['doctor'], { env })).stdout;
  return world;
}

const complaints = (report) => report.split('\n').filter((line) => /^(FAIL|warn)/.test(line))
  .filter((line) => !/^\w+ +(cron|disk) /.test(line)).map((line) => line.replace(/ +/g, ' '));

test('a sound set-up passes each part, and costs no token', async (t) => {
  const world = await startPatient(t, { engine: 'claude', whatsapp: true });
  const server = [`${ROOT}tests/standins/mcp-server.js`, 'handshake', `${world.folder}/mcp.log`];
  world.write('.mcp.json',
    JSON.stringify({ mcpServers: { diary: { command: process.execPath, args: server } } }));
  const { code, stdout } = await world.run(['doctor']);
  assert.deepEqual(complaints(stdout), []);
  for (const line of [/^ok +whatsapp +linked as \+15550100000; build 2\.3000\S+ in \S*chrom/m,
    /^ok +model +the CLI's own choice .* through \S+claude .* with ANTHROPIC_API_KEY/m,
    /^ok +sandbox +bubblewrap starts/m,
    /^ok +git +git version/m, /^ok +skills +\d+ ready/m, /^ok +mcp +diary offers \d+ tools/m,
    /^FAIL +cron +nothing polls this home; run `cronclaw cron install`/m])
    assert.match(stdout, line);
  assert.equal(code, 1);
  assert.equal(world.model.requests.length, 0);
  assert.deepEqual(world.processes(), []);
});

test('each slip in the files gets its fix', async (t) => {
  const world = await startPatient(t, {
    settings: { OWNERS: `${MARTA},telegram:7`, LISTEN_ONLY: '120363000000000001@g.us',
      SHELL_READ_PATHS: '/usr:/opt', TRANSCRIBE_COMMAND: 'bin/whisper {}' },
    files: { 'soul/skills/broken/SKILL.md': 'No front matter.', '.mcp.json': '{"mcpServers": ',
      'contacts.md': '- Rui is my brother\n'.repeat(500) },
  });
  await world.output(['panic']);
  const found = complaints(await world.doctor({ GATHER_MS: '5' }));
  const expected = [
    /^warn settings GATHER_MS comes from this shell, which cron does not see/,
    /^warn settings panic is on.*`cronclaw resume`/,
    /^warn people 15550100001 is in OWNERS.*add it to AUTHORIZED_NUMBERS/,
    /^warn people telegram:7 is in OWNERS.*add it to TELEGRAM_ALLOWED_USERS/,
    /^warn people 120363000000000001@g.us is in LISTEN_ONLY.*add it to AUTHORIZED_GROUPS/,
    /^warn soul about \d+ tokens is more than half of the model's window/,
    /^warn sandbox there is no \/usr:\/opt; correct SHELL_READ_PATHS/,
    /^warn skills broken is skipped/,
    /^FAIL mcp .*Correct \.mcp\.json/,
    /^FAIL voice TRANSCRIBE_COMMAND does not begin with a program/,
  ];
  assert.equal(found.length, expected.length, found.join('\n'));
  expected.forEach((line, index) => assert.match(found[index], line));

  world.set({ OWNERS: undefined });
  assert.match(await world.doctor(), /^warn +people +OWNERS is empty.*`cronclaw init`/m);
});

test('a key or a CLI that only this shell has does not count', async (t) => {
  const world = await startPatient(t, { engine: 'claude' });
  const { ANTHROPIC_API_KEY, CLAUDE_BIN } = world.settings;
  world.set({ ANTHROPIC_API_KEY: undefined });
  assert.match(await world.doctor({ ANTHROPIC_API_KEY }), /^FAIL +model .*claude setup-token/m);

  fs.symlinkSync(CLAUDE_BIN, `${world.folder}/my-claude`);
  world.set({ ANTHROPIC_API_KEY, CLAUDE_BIN: 'my-claude' });
  assert.match(await world.doctor(), /^FAIL +model .*set CLAUDE_BIN in \.env to its full path/m);
});

test('no browser, no link and a changed page each get their own fix', async (t) => {
  const world = await startPatient(t, { whatsapp: { linked: false } });
  const { CHROMIUM_BIN } = world.settings;
  world.set({ CHROMIUM_BIN: '/nowhere/chromium' });
  assert.match(await world.doctor(), /^FAIL +whatsapp +CHROMIUM_BIN is \/nowhere\/chromium/m);
  world.set({ CHROMIUM_BIN });
  assert.match(await world.doctor(), /^FAIL +whatsapp .*`cronclaw auth`/m);
  world.wa.link();
  world.wa.removeModule('WAWebDBGetReactions');
  assert.match(await world.doctor(), /^\w+ +whatsapp .*WAWebDBGetReactions/m);
});

test('Telegram and the Cloud API are asked, and no token is shown', async (t) => {
  const [telegram, cloud] = [await startTelegram(), await startCloudApi({ webhookPort: 9 })];
  t.after(() => Promise.all([telegram.close(), cloud.close()]));
  const world = await startPatient(t, {
    settings: {
      ...cloud.settings,
      WHATSAPP_ALLOWED_NUMBERS: MARTA,
      TELEGRAM_API_URL: telegram.url,
      TELEGRAM_BOT_TOKEN: telegram.token,
      TELEGRAM_ALLOWED_USERS: 7,
    },
  });
  const report = await world.doctor();
  assert.match(report, /^ok +telegram +@beto_bot/m);
  assert.match(report, /^ok +cloud /m);
  assert.deepEqual(complaints(report),
    ['warn cloud messages arrive only while `cronclaw serve` runs']);

  telegram.revokeToken();
  const refused = await world.doctor();
  assert.match(refused, /^FAIL +telegram .*TELEGRAM_BOT_TOKEN/m);
  assert.ok(!refused.includes(telegram.token));
});

test('it waits for a poll to end', async (t) => {
  const world = await startPatient(t, { whatsapp: true });
  let release;
  world.model.script(new Promise((resolve) => (release = resolve)));
  world.wa.receive({ from: RUI, text: 'hi' });
  const polling = world.poll();
  await world.model.waitForRequests(1);
  const doctor = world.start(['doctor']);
  await until(() => doctor.stdout.includes('Waiting for the running poll'));
  assert.equal(world.wa.pageLoads, 1);
  release('Hello');
  await polling;
  assert.match((await doctor.done).stdout, /^ok +whatsapp +linked as/m);
});

test('beside serve it starts no second browser, and reports what serve found', async (t) => {
  const world = await startPatient(t, { whatsapp: true });
  world.start(['serve']);
  await world.wa.waitForReady();
  const report = await world.output(['doctor']);
  assert.match(report, /^ok +cron +not needed/m);
  assert.match(report, /^ok +whatsapp +`cronclaw serve` has the browser/m);
  assert.equal(world.wa.pageLoads, 1);

  world.wa.unlink();
  await until(async () => (await world.status()).channels[0].problem);
  assert.match(await world.doctor(), /^FAIL +whatsapp +`cronclaw serve` reports: .*cronclaw auth/m);
});

test('a stopped daemon, a moved program, a small disk and missing tools are found', async (t) => {
  const machine = await startMachine(t);
  if (!machine) return;
  await machine.init(await startWorld(t, { settings: { AUTHORIZED_NUMBERS: MARTA } }));
  await machine.output('sed -i /^AUTHORIZED_NUMBERS/d .env && agent/run.sh cron install');
  await machine.asRoot(`mount -t tmpfs -o size=20m,uid=1234 tmpfs /home/marta/*/state
    mount --bind /dev/null /usr/bin/git; mount --bind /dev/null /usr/bin/bwrap`);
  const { output } = await machine.asMarta('agent/run.sh doctor');
  for (const line of [/^FAIL +cron +no cron daemon is running; start it/m,
    /^FAIL +disk +only 2\d\.\d.MB is free/m, /^FAIL +git .*install it/m,
    /^FAIL +sandbox .*bubblewrap/im])
    assert.match(output, line);

  await machine.asRoot('mount -t tmpfs -o size=900m,uid=1234 tmpfs /home/marta/*/state');
  assert.match((await machine.asMarta('agent/run.sh doctor')).output, /^warn +disk +only 9\d\d\./m);

  await machine.output('crontab -l | sed s/run.sh/moved.sh/ | crontab -');
  await machine.asRoot('cron');
  assert.match((await machine.asMarta('agent/run.sh doctor')).output, /^warn +cron .*moved\.sh/m);
});

test("a model's server that is down, or at another path, is named with the cure", async (t) => {
  const world = await startPatient(t);
  assert.match(await world.doctor({ LLM_BASE_URL: `${world.settings.LLM_BASE_URL}/chat` }),
    /^FAIL +model .*HTTP 404.*Check LLM_BASE_URL, which ends in \/v1/m);
  assert.match(await world.doctor({ LLM_BASE_URL: 'http://127.0.0.1:9/v1' }),
    /^FAIL +model .*Start the model's server, or correct LLM_BASE_URL/m);
});
