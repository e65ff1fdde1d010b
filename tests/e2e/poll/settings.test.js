import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startMachine } from '../../support/machine.js';
import { startPhones } from '../../support/phones.js';
import { MARTA, MARTA_ID, MINUTE, ROOT, startWorld } from '../../support/world.js';

for (const [line, message, settings] of [
  ['GATHER_MS=soon', 'GATHER_MS has "soon"; expected a whole number from 0 to 60000'],
  ['MAX_PARALLEL_TURNS=0', 'MAX_PARALLEL_TURNS has "0"; expected a whole number from 1 to 32'],
  ['ENGINE=gpt', 'ENGINE has "gpt"; expected one of claude, openai'],
  ['OWNERS=15550100001, 0912 345', 'OWNERS has "0912 345"; expected phone numbers with their'],
  ['TIMEZONE=UTC+2', 'TIMEZONE has "UTC+2"; expected a time zone such as Europe/Lisbon'],
  ['TELEGRAM_BOT_TOKEN=my secret', 'TELEGRAM_BOT_TOKEN has "…"; expected a token such as'],
  ['AUTHORISED_NUMBERS=15550100001', 'did you mean AUTHORIZED_NUMBERS?'],
  ['timezone=UTC', 'did you mean TIMEZONE?'],
  ['OPENAI_API_KEY="my secret', 'OPENAI_API_KEY has a quote that is never closed'],
  ['my secret', 'expected NAME=value'],
  ['REPLY_TOKENS=4000', 'to leave room for the prompt in CONTEXT_TOKENS', { CONTEXT_TOKENS: 4096 }],
  ['LISTEN_ONLY=7000000002', 'expected telegram:7000000002',
    { TELEGRAM_ALLOWED_USERS: 7000000002 }],
  ['LISTEN_ONLY=–1001234567890', 'expected telegram:-1001234567890',
    { TELEGRAM_ALLOWED_GROUPS: -1001234567890 }],
  ['WHATSAPP_TOKEN=token-of-marta', 'WHATSAPP_PHONE_NUMBER_ID is empty'],
]) {
  test(`${line} exits 2 and says why, also in the log`, async (t) => {
    const world = await startWorld(t, { settings });
    await world.poll();
    world.write('.env', `${world.read('.env')}${line}\n`);
    const { code, stderr } = await world.run(['poll']);
    assert.ok(stderr.includes(message), stderr);
    assert.ok(!stderr.includes('my secret'));
    assert.ok(world.read('state/cronclaw.log').includes(message));
    assert.equal(code, 2);
  });
}

const SOUL = '# Soul\n\nYou are terse.\nYou like café.\n';

for (const [name, resave, resaveSoul = (text) => text] of [
  ['CRLF', ...Array(2).fill((text) => text.replaceAll('\n', '\r\n'))],
  ['a BOM', ...Array(2).fill((text) => `\ufeff${text}`)],
  ['no last line break', ...Array(2).fill((text) => text.trimEnd())],
  ['double quotes', (text) => text.replace(/=(.*)/g, '="$1"')],
  ['single quotes', (text) => text.replace(/=(.*)/g, "='$1'")],
  ['export and spaces', (text) => text.replace(/^(\w+)=/gm, '  export $1 = ')],
  ['no-break spaces', (text) => text.replace(/=(.*)/g, '\u00a0=\u00a0$1\u00a0')],
  ["other programs' names", (text) => `${text}GMAIL_USER=a\nEMAIL_PASSWORD=b\nSMTP_SSL=1\n`],
  ['comments', (text) => `# Mine\n\n${text.replaceAll('\n', '  # as "agreed"\n')}`],
]) {
  test(`files saved with ${name} read like clean ones`, async (t) => {
    const world = await startWorld(t, { files: { 'soul/SOUL.md': SOUL } });
    world.set({ TIMEZONE: 'Asia/Tokyo', LLM_TEMPERATURE: 0.5 });
    await world.chat('hi');
    world.write('.env', resave(world.read('.env')));
    world.write('soul/SOUL.md', resaveSoul(SOUL));
    assert.equal(await world.chat('hi'), 'OK');
    const [clean, resaved] = world.model.requests;
    assert.equal(resaved.system, clean.system);
    assert.ok(resaved.system.includes('You are terse.\nYou like café.'));
    assert.match(resaved.prompt, /Asia\/Tokyo/);
    assert.equal(resaved.body.temperature, 0.5);
  });
}

test('a run that goes on beside a broken .env can be seen, stopped and backed up', async (t) => {
  const world = await startWorld(t);
  await world.poll();
  world.set({ BRIEFING_TIME: 'early' });
  const { code, stderr } = await world.run(['panic']);
  assert.equal(code, 0);
  assert.match(stderr, /BRIEFING_TIME has "early".* The last good settings are used/);
  const { panic, health } = await world.status();
  assert.ok(panic);
  assert.match(health[0].problem, /BRIEFING_TIME/);
  await world.output(['backup', `${world.folder}/agent.backup`], { input: 'passphrase\n' });
  assert.equal((await world.run(['doctor'])).code, 2);
});

test('a poll that finds no .env drops no chat, reminder or setting', async (t) => {
  const world = await startPhones(t, { at: '2027-02-10T18:00:00Z' });
  const settings = world.read('.env');
  await world.say(MARTA_ID, '/remind in 5 minutes tea');
  world.travel(10 * MINUTE);
  for (const lose of [(file) => fs.truncateSync(file), fs.rmSync]) {
    lose(world.path('.env'));
    const { code, stderr } = await world.run(['poll']);
    assert.match(stderr, /\.env is missing or empty; copy \.env\.last-good/);
    assert.equal(code, 2);
  }
  assert.equal(world.read('.env.last-good'), settings);
  world.write('.env', settings);
  assert.match(await world.heard(MARTA_ID), /tea/);
});

test('the environment wins over .env, and a flag over both', async (t) => {
  const world = await startWorld(t);
  const options = { input: 'hi\n', env: { LLM_MODEL: 'from-environment' } };
  await world.run(['chat'], options);
  await world.run(['chat', '--model', 'from-flag'], { ...options, input: '/new\nhi\n' });
  const models = new Set(world.model.requests.map(({ body }) => body.model));
  assert.deepEqual([...models], ['from-environment', 'from-flag']);
});

test('.env.example matches the settings table, and each default in it is valid', async (t) => {
  const world = await startWorld(t);
  const example = await world.output(['example-env']);
  assert.equal(fs.readFileSync(`${ROOT}.env.example`, 'utf8'), example);
  const addresses = world.read('.env').match(/^\w+_URL=.*\n/gm).join('');
  world.write('.env', example.replace(/^#(?=\w+=)/gm, '') + addresses);
  assert.equal((await world.status()).engine, 'claude');
});

test('a full disk gives a clear error, and loses nothing', async (t) => {
  const machine = await startMachine(t);
  if (!machine) return;
  const world = await startWorld(t, { whatsapp: true });
  await machine.asRoot('mkdir /home/small; mount -t tmpfs -o size=64m,uid=1234 tmpfs /home/small');
  const cronclaw = 'CRONCLAW_HOME=/home/small agent/run.sh';
  const fill = () => machine.asRoot('cat /dev/zero >>/home/small/filler');
  const makeRoom = () => machine.asRoot('rm /home/small/filler');
  const assertFull = ({ code, output }) => {
    assert.match(output, /No space left on device|disk is full/);
    assert.equal(code, 1);
  };
  await machine.init(world, cronclaw);
  await machine.output(`${cronclaw} poll`);
  const settings = await machine.output('cat /home/small/.env');

  world.wa.receive({ from: MARTA, text: 'first' });
  await fill();
  assertFull(await machine.asMarta(`${cronclaw} poll`));
  assertFull(await machine.asMarta(`${cronclaw} init --yes --timezone Asia/Tokyo`));
  assert.equal(await machine.output('cat /home/small/.env'), settings);
  assert.equal(world.wa.sent.length, 0);
  await makeRoom();
  await machine.output(`${cronclaw} poll`);
  assert.equal(world.wa.sent.length, 1);
  assert.match(world.model.requests[0].prompt, /first/);

  // Now it fills while the model is writing.
  let release;
  world.model.script(new Promise((resolve) => (release = resolve)), 'Second answer');
  world.wa.receive({ from: MARTA, text: 'second' });
  await machine.asRoot(`as_marta '${cronclaw} poll' >/tmp/output 2>&1 &`);
  await world.model.waitForRequests(2);
  await fill();
  release('Second answer');
  assertFull(await machine.asRoot('wait $!; code=$?; cat /tmp/output; (exit $code)'));
  await makeRoom();
  await machine.output(`${cronclaw} poll`);
  assert.deepEqual(world.wa.sent.map(({ text }) => text), ['OK', 'Second answer']);
});
