import assert from 'node:assert/strict';
import test from 'node:test';
import {
  BINARY, MARTA, MARTA_ID, RUI, RUI_ID, call, startWorld, until,
} from '../../support/world.js';

const ESCAPE = '\x1b';

/** `cronclaw chat` on a pseudo-terminal. */
async function atTerminal(world) {
  const screen = world.start(['-qec', `exec '${BINARY}' chat`, '/dev/null'], {
    binary: 'script',
    input: null,
    env: { TERM: 'xterm' },
  });
  let seen = 0;
  screen.expect = async (text) => {
    await until(() => screen.stdout.includes(text, seen));
    seen = screen.stdout.indexOf(text, seen) + text.length;
  };
  screen.type = async (keys, shown) => {
    screen.stdin.write(keys);
    await screen.expect(shown);
    await screen.expect('you › ');
  };
  await screen.expect('you › ');
  return screen;
}

test('on a pipe it prints plain text, and the conversation outlives a restart', async (t) => {
  const world = await startWorld(t);
  world.model.script(`**Hello** ${ESCAPE}[2JMarta`);
  assert.doesNotMatch(await world.chat('I am Marta'), new RegExp(`[*${ESCAPE}]`));
  await world.output(['chat', '--model', 'another'], { input: 'who am I?\n/exit\nnever read\n' });
  const { prompt, body } = world.model.requests[1];
  assert.match(prompt, /I am Marta[^]*Hello[^]*<chat_new>[^]*who am I/);
  assert.match(JSON.stringify(body), /another/);
  assert.equal(world.model.requests.length, 2);
});

test('a file saved on Windows reads on the pipe like any other', async (t) => {
  const world = await startWorld(t);
  assert.match(await world.chat('\uFEFF/help\r', '/exit\r', 'never read'), /\/undo/);
  assert.equal(world.model.requests.length, 0);
});

test('the terminal remembers the last 500 lines', async (t) => {
  const lines = Array.from({ length: 500 }, (_, index) => `line${index}\n`);
  const world = await startWorld(t, {
    files: { 'state/chat_history': `_HiStOrY_V2_\n${lines.join('')}` },
  });
  await (await atTerminal(world)).type('hi\r', 'OK');
  assert.equal(world.read('state/chat_history'), `_HiStOrY_V2_\n${lines.slice(1).join('')}hi\n`);
});

test("no other command takes away a chat that only serve's environment allows", async (t) => {
  const world = await startWorld(t, { telegram: true });
  const { TELEGRAM_BOT_TOKEN } = world.settings;
  world.set({ TELEGRAM_BOT_TOKEN: undefined });
  world.start(['serve'], { env: { TELEGRAM_BOT_TOKEN } });
  world.telegram.receive({ from: MARTA_ID, text: 'hi' });
  await world.telegram.waitForSent(1);
  for (const command of ['status', 'why', 'poll']) await world.output([command]);
  world.telegram.receive({ from: MARTA_ID, text: 'still there?' });
  await world.telegram.waitForSent(2);
  assert.match(world.model.requests[1].prompt, /still there/);
});

test('a chat taken off the list is cut off, although it keeps a poll lingering', async (t) => {
  const world = await startWorld(t, { telegram: true, settings: { LINGER_SECONDS: 600 } });
  world.telegram.receive({ from: RUI_ID, text: 'hi' });
  world.start(['poll']);
  await world.telegram.waitForSent(1);
  world.set({ TELEGRAM_ALLOWED_USERS: MARTA_ID });
  assert.equal(await world.poll(), '');
  world.telegram.receive({ from: RUI_ID, text: 'me again' });
  world.telegram.receive({ from: MARTA_ID, text: 'hello' });
  await world.telegram.waitForSent(2);
  const stored = world.sql('SELECT text FROM messages WHERE NOT is_ours');
  assert.deepEqual(stored, [{ text: 'hi' }, { text: 'hello' }]);
});

test('on a terminal it streams, edits, colours diffs, and obeys Ctrl-C and Ctrl-D', async (t) => {
  const world = await startWorld(t, { settings: { AUTO_APPROVE: 'low' } });
  const screen = await atTerminal(world);
  world.model.script('First answer', 'Second answer', 'SKIP_REPLY');
  await screen.type('ello\x01h\r', 'First answer');
  await screen.type(`${ESCAPE}[A again\r`, 'Second answer');
  assert.match(world.model.requests[1].prompt, /<chat_new>[^]*>hello again</);
  await screen.type('quiet\r', 'quiet');

  world.model.script(call('write_file', { path: 'a.md', content: 'new line\n' }), 'Written');
  await screen.type('write\r', `${ESCAPE}[32m+ new line`);
  await screen.type('y\r', '⚙ write a.md');

  world.model.script({ text: 'Once upon a time there was', hang: 'midway' });
  screen.stdin.write('a story\r');
  await screen.expect('Once upon a time');
  await screen.type('\x03', 'Stopped.');
  assert.deepEqual(world.turnProcesses(), []);

  screen.stdin.write('\x04');
  assert.equal((await screen.done).code, 0);
  assert.equal(screen.stdout.split('First answer').length, 2);
  assert.doesNotMatch(screen.stdout, /SKIP_REPLY/);
});

test('a model that is down is named at once, and no command needs it', async (t) => {
  const world = await startWorld(t, { settings: { LLM_BASE_URL: 'http://127.0.0.1:9' } });
  const { code, stdout } = await world.run(['chat'], { input: 'hi\n' });
  assert.equal(code, 1);
  assert.match(stdout, /could not answer your message: .*127\.0\.0\.1/);

  const names = (await world.chat('/help'))
    .match(/(?<=^- )\/\w+/gm)
    .filter((name) => name !== '/plan');
  assert.ok(names.length >= 18);
  const said = await world.output(['chat'], { input: `${names.join('\n')}\n` });
  assert.doesNotMatch(said, /could not answer/);
  assert.match(await world.chat('/stauts'), /Did you mean \/status\?/);
  assert.match(await world.chat('/hlep'), /Did you mean \/help\?/);
});

test('/usage counts model calls, and their budget holds', async (t) => {
  const world = await startWorld(t, { settings: { DAILY_BUDGETS: 'model=2' } });
  assert.match(await world.chat('one', 'two', 'three'), /^OK\nOK\n.*budget of 2 model calls/);
  assert.match(await world.chat('/usage'), /Today: 2 model calls, [1-9]\d* tokens in/);
  world.travel(24 * 3600_000);
  assert.equal(await world.chat('four'), 'OK');
});

test('a guest has four commands, and the rest are only words', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  await world.poll();
  world.wa.receive({ from: RUI, text: '/help' });
  world.wa.receive({ from: RUI, text: '/panic' });
  await world.poll();
  assert.deepEqual(world.wa.sent[0].text.match(/\/\w+/g).sort(), [
    '/help',
    '/new',
    '/reminders',
    '/stop',
  ]);
  assert.equal((await world.status()).panic, false);
  assert.equal(world.model.requests.length, 1);

  for (const text of ['the code is 4417', '/new', 'what is the code?', '/why'])
    world.wa.receive({ from: MARTA, text });
  await world.poll();
  world.wa.receive({ from: MARTA, text: 'well?' });
  await world.poll();
  assert.match(world.model.requests[1].prompt, /4417/);
  assert.doesNotMatch(world.model.requests[1].prompt, /what is the code/);
  assert.doesNotMatch(world.model.requests[3].prompt, /4417/);
  assert.match(world.model.requests[3].prompt, /what is the code/);
});

test('long soul files and messages are cut visibly, to fit a 4,096-token window', async (t) => {
  const world = await startWorld(t, {
    files: { 'soul/USER.md': 'Marta likes tea. '.repeat(5000) },
  });
  assert.equal(await world.chat('many words '.repeat(6000)), 'OK');
  const { system, prompt, bytes } = world.model.requests[0];
  assert.match(system, /Your name is Claw[^]*did not fit[^]*SKIP_REPLY/);
  assert.match(prompt, /too long: the rest is cut/);
  assert.ok(bytes < (4096 - 768) * 4, `${bytes} bytes`);
  assert.match(world.read('state/cronclaw.log'), /USER\.md is cut/);
});

test('wrong usage exits 2 and says what was meant', async (t) => {
  const world = await startWorld(t);
  for (const [args, said] of [
    [['pol'], /did you mean poll/],
    [['status', '--jsno'], /--jsno/],
    [['poll', 'now'], /unexpected "now"/],
    [['runs', '--limit', '10001'], /--limit is 10001; expected 1 to 10000/],
    [['replay', '1', '--times', '1001'], /--times is 1001; expected 1 to 1000/],
    [['frobnicate'], /see cronclaw --help/],
    [[], /Usage:/],
  ]) {
    const { code, stderr } = await world.run(args);
    assert.equal(code, 2);
    assert.match(stderr, said);
  }
  assert.match(await world.output(['--help']), /poll +Answer/);
  assert.match(await world.output(['runs', '--help']), /^ +cronclaw runs \[OPTION…\] \[ID\]$/m);
  assert.match(await world.output(['--version']), /^cronclaw \d/);
});

test('/why gives the cause of a call that failed', async (t) => {
  const world = await startWorld(t);
  world.model.script(call('read_file', { path: 'absent.md' }));
  await world.chat('read absent.md');
  const [{ text: cause }] = world.model.requests.at(-1).results;
  assert.ok((await world.chat('/why')).endsWith(`→ failed: ${cause}`));
});

test('/why tells what became of the tool calls, and /clear is /new', async (t) => {
  const world = await startWorld(t, { settings: { AUTO_APPROVE: 'low' } });
  world.model.script(call('write_file', { path: 'plan.md', content: 'x' }));
  await world.chat('write the secret plan', 'no');
  assert.match(await world.chat('/why'), /Latest tool calls[^]*plan\.md \[medium\] → denied/);
  await world.chat('/clear', 'hi');
  assert.doesNotMatch(world.model.requests.at(-1).prompt, /secret plan/);
});

test('a turn that has made 300 calls makes no more', async (t) => {
  const world = await startWorld(t, { settings: { CONTEXT_TOKENS: 128_000 } });
  world.model.server.window = 128_000;
  const step = (count) => ({ calls: Array(count).fill(call('list_reminders').calls[0]) });
  world.model.script(...[25, 26, 27, 26, 25, 26, 27, 26, 25, 26, 27, 26].map(step), 'None.');
  assert.equal(await world.chat('any reminders?'), 'None.');
  assert.match(world.model.requests.at(-1).results.at(-1).text, /too many calls/);
  assert.equal(world.sql('SELECT id FROM calls').length, 300);
});

test('a turn that crashes is reported, and the chat goes on', async (t) => {
  const world = await startWorld(t);
  world.model.script({ hang: true }, 'Back again.');
  const chat = world.start(['chat'], { input: 'hi\nstill there?\n' });
  await world.model.waitForRequests(1);
  const [turn] = world.turnProcesses();
  process.kill(Number(turn), 'SIGKILL');
  const { code, stdout } = await chat.done;
  assert.match(stdout, /^I could not answer .* ended with status 137\s+Back again\.\s*$/);
  assert.equal(code, 1);
});
