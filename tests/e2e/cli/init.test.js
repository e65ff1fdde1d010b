import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { startTelegram } from '../../standins/telegram.js';
import { BINARY, MARTA, MARTA_ID, RUI, RUI_ID, startWorld, until } from '../../support/world.js';

const TOKEN = 'sk-ant-oat01-a-token-for-the-test';

/** A home with no .env. No test here opens a channel or asks a model before giving it addresses. */
async function startEmpty(t, { hasCli = true } = {}) {
  const world = await startWorld(t);
  fs.rmSync(world.path('.env'));
  world.addProgram = (name, script) => {
    const file = path.join(world.folder, 'bin', name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return file;
  };
  world.env.PATH = `${world.folder}/bin:/usr/bin:/bin`;
  if (hasCli) world.cli = world.addProgram('claude', 'echo "claude was run with $*"');
  return world;
}

const answer = (world, lines, ...flags) =>
  world.run(['init', ...flags], { input: lines.map((line) => `${line}\n`).join('') });

const saved = (world) =>
  Object.fromEntries([...world.read('.env').matchAll(/^(\w+)=(.*)$/gm)].map((m) => m.slice(1)));

test('a first run writes the answers into a private copy of the example', async (t) => {
  const world = await startEmpty(t);
  const { code, stdout } = await answer(world,
    ['', '+1 555 010 0001', 'own', '', 'sonnet', 'token', 'yes', TOKEN, 'Europe/Lisbon', '', '']);
  assert.equal(code, 0);
  assert.match(stdout, /1,440 times a day\. With `cron install --stay`/);
  assert.deepEqual(saved(world), {
    OWNERS: '"+1 555 010 0001"',
    AUTHORIZED_NUMBERS: '"+1 555 010 0001"',
    ENGINE: 'claude',
    CLAUDE_BIN: world.cli,
    CLAUDE_MODEL: 'sonnet',
    TIMEZONE: 'Europe/Lisbon',
    CLAUDE_CODE_OAUTH_TOKEN: TOKEN,
  });
  assert.match(stdout, /claude was run with setup-token/);
  assert.match(stdout, /scan it with your own phone/);
  assert.doesNotMatch(stdout, /BotFather|Access token/);
  assert.match(world.read('.env'), /^#LINGER_SECONDS=60$/m);
  assert.equal(fs.statSync(world.path('.env')).mode & 0o777, 0o600);
});

test('each wrong answer is explained and asked again', async (t) => {
  const world = await startEmpty(t);
  const { code, stdout } = await answer(world, ['w', '', '0912 345', MARTA, 'both', 's', 'gpt', 'o',
    'localhost', 'http://127.0.0.1:9/v1', 'tiny', '', 'UTC+2', 'Asia/Tokyo']);
  assert.equal(code, 0);
  for (const complaint of [/needs an answer/, /"0912 345"; expected phone numbers with their/,
    /"both" is not one of spare, own, none/, /"gpt" is not one of claude, openai/,
    /"localhost"; expected an http/, /"UTC\+2"; expected a time zone/])
    assert.match(stdout, complaint);
  assert.deepEqual(saved(world), {
    OWNERS: MARTA,
    AUTHORIZED_NUMBERS: MARTA,
    ENGINE: 'openai',
    LLM_BASE_URL: 'http://127.0.0.1:9/v1',
    LLM_MODEL: 'tiny',
    TIMEZONE: 'Asia/Tokyo',
  });
});

test('answers are taken as people give them, but a number needs its country code', async (t) => {
  const world = await startEmpty(t);
  const { stdout } = await answer(world, ['w', '(555) 010-0001', '912000001', '+1 555 010 0001', '',
    'openai', 'http://127.0.0.1:9/v1', '', 'none', 'new york', 'No', 'no']);
  assert.equal(stdout.match(/with \+ and its country code/g).length, 2);
  assert.deepEqual(saved(world), {
    OWNERS: '"+1 555 010 0001"',
    AUTHORIZED_NUMBERS: '"+1 555 010 0001"',
    ENGINE: 'openai',
    LLM_BASE_URL: 'http://127.0.0.1:9/v1',
    LLM_MODEL: 'qwen2.5:7b',
    TIMEZONE: 'America/New_York',
  });
});

/** Starts `init` for Telegram with the stand-ins, and waits for the code that it shows. */
async function awaitCode(world, lines) {
  const run = world.start(['init', '--engine', 'openai', '--model', 'stand-in', '--timezone', 'UTC',
    '--set', `TELEGRAM_API_URL=${world.telegram.url}`, '--set', 'LINGER_SECONDS=0',
    '--set', 'GATHER_MS=0', '--set', `LLM_BASE_URL=${world.model.url}/v1`,
    '--set', 'OPENAI_API_KEY=dummy'], { input: `${lines.join('\n')}\n` });
  const [, code] = await until(() => /send (\w{8}) to @beto_bot/.exec(run.stdout));
  return { code, done: run.done };
}

test('on Telegram a code names the owner, who is then told what to try', async (t) => {
  const world = await startEmpty(t);
  const telegram = (world.telegram = await startTelegram());
  const first = await awaitCode(world, ['telegram', '1:refused', telegram.token]);
  telegram.group({ name: 'Club' });
  telegram.receive({ from: RUI_ID, text: '/start 00000000' });
  telegram.receive({ from: RUI_ID, group: 'Club', text: first.code });
  telegram.receive({ from: RUI_ID, forwarded: true, text: first.code });
  telegram.receive({ from: MARTA_ID, text: `/start ${first.code}` });
  const { code, stdout } = await first.done;
  assert.equal(code, 0);
  assert.match(stdout, /Telegram refuses TELEGRAM_BOT_TOKEN/);
  assert.doesNotMatch(stdout, /phone number|Number to link|Access token|numeric/);
  assert.equal(saved(world).OWNERS, `telegram:${MARTA_ID}`);
  assert.equal(saved(world).TELEGRAM_ALLOWED_USERS, MARTA_ID);
  assert.equal(telegram.waiting, 0);

  const before = world.read('.env');
  assert.doesNotMatch((await answer(world, Array(20).fill(''))).stdout, /stand-in_token/);
  assert.equal(world.read('.env'), before);
  await world.poll();
  assert.deepEqual(telegram.sent.map(({ to }) => to), [MARTA_ID]);
  assert.match(telegram.sent[0].text, /things to try:\n• start a shopping list[^]*\/undo/);
  assert.equal(world.model.requests.length, 0);

  // What waits for a bot in use is left for the next run.
  const second = await awaitCode(world, ['', '', 'no']);
  telegram.receive({ from: MARTA_ID, text: 'hi' });
  telegram.receive({ from: RUI_ID, text: ` ${second.code.toUpperCase()}.` });
  await second.done;
  assert.equal(saved(world).OWNERS, `telegram:${RUI_ID}`);
  assert.equal(telegram.waiting, 2);
});

test('a second channel joins the first, and an id can be typed if Telegram is away', async (t) => {
  const world = await startEmpty(t);
  await answer(world, ['cloud', MARTA, 'meta-token', '1234', 'meta-secret', 'claude', '', 'key',
    'sk-ant-key', 'UTC']);
  await answer(world, ['t', '1:bot-token', '@marta', MARTA_ID],
    '--set', 'TELEGRAM_API_URL=http://127.0.0.1:9');
  const { WHATSAPP_VERIFY_TOKEN, ...rest } = saved(world);
  assert.match(WHATSAPP_VERIFY_TOKEN, /^[0-9a-f]{32}$/);
  assert.deepEqual(rest, {
    OWNERS: `telegram:${MARTA_ID},${MARTA}`,
    ENGINE: 'claude',
    CLAUDE_BIN: world.cli,
    ANTHROPIC_API_KEY: 'sk-ant-key',
    CLAUDE_MODEL: 'sonnet',
    TIMEZONE: 'UTC',
    TELEGRAM_API_URL: 'http://127.0.0.1:9',
    TELEGRAM_BOT_TOKEN: '1:bot-token',
    TELEGRAM_ALLOWED_USERS: MARTA_ID,
    WHATSAPP_TOKEN: 'meta-token',
    WHATSAPP_PHONE_NUMBER_ID: '1234',
    WHATSAPP_APP_SECRET: 'meta-secret',
    WHATSAPP_ALLOWED_NUMBERS: MARTA,
  });

  const before = world.read('.env');
  const again = await answer(world, ['cloud', ...Array(20).fill('')]);
  await world.output(['init', '--yes']);
  assert.equal(world.read('.env'), before);
  assert.doesNotMatch(again.stdout, /sk-ant-key|meta-token|meta-secret/);
});

test('the terminal needs no number, and --yes sends nothing', async (t) => {
  const world = await startEmpty(t);
  assert.match(await world.output(['init', '--yes', '--channel', 'terminal']), /cronclaw chat/);
  await world.output(['init', '--yes', '--owner', MARTA]);
  assert.equal(saved(world).AUTHORIZED_NUMBERS, MARTA);
  assert.equal(world.read('state/cronclaw.db'), null);
});

test('a second run keeps the text, and a corrected number loses its rights', async (t) => {
  const world = await startEmpty(t);
  const text = (owners, allowed) => `# Mine\nOWNERS=${owners}\nAUTHORIZED_NUMBERS=${allowed}\n` +
    `export ENGINE='claude' # the CLI\nCLAUDE_BIN=${world.cli}\nTIMEZONE=UTC\nMY_KEY=kept\n`;
  world.write('.env', text('15550100009,telegram:7', `"${RUI}, +1 555 010 0009"`));
  fs.chmodSync(world.path('.env'), 0o644);
  await world.output(['init', '--yes', '--owner', MARTA]);
  assert.equal(world.read('.env'), text(`${MARTA},telegram:7`, `${MARTA},${RUI}`));
  assert.equal(fs.statSync(world.path('.env')).mode & 0o777, 0o600);
});

test('choosing a token drops the key that would win over it', async (t) => {
  const world = await startEmpty(t);
  await world.output(['init', '--yes', '--owner', MARTA, '--set', 'ANTHROPIC_API_KEY=sk-old']);
  await answer(world, ['', '', '', '', '', 'token', 'no', TOKEN]);
  assert.equal(saved(world).ANTHROPIC_API_KEY, '');
  assert.equal(saved(world).CLAUDE_CODE_OAUTH_TOKEN, TOKEN);
});

test('flags alone give a home that answers', async (t) => {
  const world = await startEmpty(t);
  await world.output(['init', '--yes', '--owner', MARTA, '--whatsapp', 'none', '--engine', 'openai',
    '--model', 'stand-in', '--timezone', 'Europe/Lisbon',
    '--set', `LLM_BASE_URL=${world.model.url}/v1`, '--set', 'OPENAI_API_KEY=dummy']);
  assert.equal(await world.chat('hi'), 'OK');
  assert.match(world.model.requests[0].prompt, /Europe\/Lisbon/);

  world.write('soul/skills/tides/SKILL.md', '---\nname: tides\ndescription: Tides.\n---\nLook.');
  fs.rmSync(world.path('soul/skills/wikipedia'), { recursive: true });
  await world.output(['init', '--yes']);
  const skills = (await world.output(['skills'])).match(/(?<=^- )[\w-]+/gm);
  assert.deepEqual(skills, ['daily-journal', 'github-summary', 'tides', 'weather']);
});

for (const [name, lines, flags, message] of [
  ['no owner', [], ['--yes'], /phone number.*needs an answer/],
  ['a wrong flag', [], ['--owner', MARTA, '--timezone', 'Mars/Olympus'], /TIMEZONE has "Mars/],
  ['a wrong --set', [], ['--owner', MARTA, '--set', 'GATHER_MS=soon'], /GATHER_MS has "soon"/],
  ['a --set of two lines', [], ['--set', 'CLAUDE_MODEL=a\nOWNERS=1'], /line break/],
  ['a pipe of lines that end in CR alone', ['', `${MARTA}\rown\ropenai`], [], /line break/],
  ['a --set with no name', [], ['--set', 'fast'], /NAME=value/],
  ['a pipe that ends on a wrong answer', ['', MARTA, 'both'], [], /"both" is not one of/],
]) {
  test(`${name} exits 2 and writes nothing`, async (t) => {
    const world = await startEmpty(t);
    const { code, stderr } = await answer(world, lines, ...flags);
    assert.match(stderr, message);
    assert.equal(code, 2);
    assert.equal(world.read('.env'), null);
  });
}

const hasSystemCli = ['/usr/bin', '/usr/local/bin'].some((at) => fs.existsSync(`${at}/claude`));

test('a missing CLI is installed only after a yes', { skip: hasSystemCli }, async (t) => {
  const world = await startEmpty(t, { hasCli: false });
  const installed = `${world.userHome}/.local/bin/claude`;
  world.addProgram('curl', `echo "install -D /bin/true ${installed}"`);

  assert.match(await world.output(['init', '--yes', '--owner', MARTA]), /no answers until/);
  assert.ok(!fs.existsSync(installed));
  await answer(world, ['', '', '', '', 'yes']);
  assert.equal(saved(world).CLAUDE_BIN, installed);
});

test('a terminal does not show a key as it is typed', async (t) => {
  const world = await startEmpty(t);
  const command = `'${BINARY}' init --owner ${MARTA} --whatsapp none --engine claude --model haiku`;
  const terminal = world.start(['-qec', command, '/dev/null'], { binary: 'script', input: null });
  for (const [prompt, typed] of [['Sign in with', 'key'], ['API key (not shown)', TOKEN],
    ['time zone', 'Asia/Tokyo'],
    ['e-mail address, if', ''], ['your calendar?', 'n'], ['Try it now', 'n']]) {
    await until(() => terminal.stdout.includes(prompt));
    terminal.stdin.write(`${typed}\n`);
  }
  const { code, stdout } = await terminal.done;
  assert.equal(code, 0);
  assert.equal(saved(world).ANTHROPIC_API_KEY, TOKEN);
  assert.match(stdout, /Asia\/Tokyo/);
  assert.ok(!stdout.includes(TOKEN));
});
