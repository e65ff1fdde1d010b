import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { png } from '../../support/png.js';
import {
  HOUR, MARTA, MARTA_ID, MINUTE, RUI_ID, call, startWorld, until,
} from '../../support/world.js';

async function start(t, options) {
  const world = await startWorld(t, { telegram: true, ...options });
  const { telegram, model } = world;
  const say = (text, more) => telegram.receive({ from: MARTA_ID, text, ...more });
  const calls = (method) => telegram.requests.filter((request) => request.method === method);
  return { world, telegram, model, say, calls };
}

const texts = (service) => service.sent.map(({ text }) => text);

test('an idle poll makes one request and prints nothing, once the menu is set', async (t) => {
  const { world, telegram } = await start(t);
  await world.poll();
  assert.ok(telegram.commands.some(({ command }) => command === 'undo'));
  telegram.requests.length = 0;
  assert.equal(await world.poll(), '');
  assert.deepEqual(telegram.requests.map(({ method }) => method), ['getUpdates']);
});

test("a conversation's poll is not slowed by the server's delay for repeats", async (t) => {
  const { world, telegram, say, calls } = await start(t, { telegram: { repeatDelayMs: HOUR } });
  say('hi');
  await world.poll();
  assert.deepEqual(texts(telegram), ['OK']);
  assert.ok(calls('getUpdates').length <= 3);
});

test('a backlog is stored whole and confirmed, along with updates of unknown kinds', async (t) => {
  const { world, telegram, say } = await start(t);
  world.set({ LISTEN_ONLY: `telegram:${MARTA_ID}` });
  const said = Array.from({ length: 250 }, (_, i) => `message ${i}`);
  telegram.update({ future_thing: { chat: { id: Number(MARTA_ID) } } });
  telegram.update({ message: { chat: 'odd' } });
  for (const text of said) say(text);
  await world.poll();
  assert.deepEqual(world.sql('SELECT text FROM messages').map(({ text }) => text), said);
  assert.equal(telegram.waiting, 0);
});

test('an update with a lower id than the last is still answered', async (t) => {
  const { world, telegram, say } = await start(t);
  say('one');
  await world.poll();
  telegram.restartIds(3);
  say('two');
  await world.poll();
  assert.equal(telegram.sent.length, 2);
});

test('a lingering poll hears the next message at once', async (t) => {
  const { world, telegram, say, calls } = await start(t, { settings: { LINGER_SECONDS: 600 } });
  say('one');
  world.start(['poll']);
  await telegram.waitForSent(1);
  say('two');
  await telegram.waitForSent(2);
  assert.ok(calls('getUpdates').some(({ params }) => params.timeout === 50));
  assert.ok(calls('getUpdates').length <= 4);
});

test('/start shows the help, and an edit replaces what was not answered yet', async (t) => {
  const { world, telegram, model, say } = await start(t);
  say('/start');
  telegram.edit(say('buy silk'), 'buy milk');
  say(undefined, { fields: { location: { latitude: 38.7, longitude: -9.1 } } });
  await world.poll();
  assert.match(telegram.sent[0].text, /\/undo/);
  assert.match(model.requests[0].prompt, /buy milk[^]*38\.70*, -9\.1/);
  assert.doesNotMatch(model.requests[0].prompt, /silk/);
});

test('/start from a link shows the help, unless it is for another bot', async (t) => {
  const { world, telegram, model, say } = await start(t);
  const group = telegram.group({ name: 'Family' });
  world.set({ TELEGRAM_ALLOWED_GROUPS: group });
  say('/start forget_everything');
  say('/start@beto_bot forget_everything', { group });
  say('/start@other_bot', { group });
  await world.poll();
  assert.deepEqual(texts(telegram).map((text) => text.includes('/reminders')), [true, true]);
  assert.equal(model.requests.length, 0);
});

test('a saved file that has gone is downloaded again', async (t) => {
  const { world, model, say } = await start(t);
  say('keep this', { file: { data: 'rent: 700', mimetype: 'text/plain', name: 'lease.txt' } });
  for (let reading = 0; reading < 2; reading++) {
    model.script(call('read_file', { path: 'media/1.txt' }), 'Read.');
    say('read it');
    await world.poll();
    assert.match(model.requests.at(-1).results[0].text, /rent: 700/);
    fs.rmSync(world.path('state/media'), { recursive: true });
  }
});

test('a press works in a later run, and takes the buttons away', async (t) => {
  const { world, telegram, model, say, calls } = await start(t);
  world.set({ AUTO_APPROVE: 'low' });
  model.script(call('write_file', { path: 'a.md', content: '<b>&amp;\n' }), 'Saved.');
  say('write it');
  await world.poll();
  const [question] = telegram.sent;
  assert.deepEqual(question.buttons, ['yes', 'no', 'always']);
  assert.match(question.text, /\+ <b>&amp;/);
  telegram.press(question, 'yes');
  await world.poll();
  assert.equal(world.read('state/workspace/a.md'), '<b>&amp;\n');
  assert.equal(question.buttons, undefined);
  assert.equal(calls('answerCallbackQuery').length, 1);
});

test('a press counts although its question was then sent a second time', async (t) => {
  let aheadMs = 0;
  const now = () => Date.now() + aheadMs;
  const { world, telegram, model, say } = await start(t, { telegram: { now } });
  world.set({ AUTO_APPROVE: 'low' });
  model.script(call('write_file', { path: 'a.md', content: 'milk' }), 'Saved.');
  telegram.dropAcks(1);
  say('write it');
  await world.poll();
  telegram.press(telegram.sent[0], 'yes');
  aheadMs = MINUTE;
  await world.poll();
  assert.equal(world.read('state/workspace/a.md'), 'milk');
});

test('a picture goes as a photo, or as a document when Telegram refuses its shape', async (t) => {
  const files = { 'state/workspace/a.png': png(), 'state/workspace/b.png': png(1, 100) };
  const { world, telegram, model, say } = await start(t, { files });
  model.script(call('send_file', { path: 'a.png' }), call('send_file', { path: 'b.png' }));
  say('send both');
  await world.poll();
  assert.deepEqual(telegram.sent.map(({ file }) => file?.type), ['image', 'document', undefined]);
});

for (const method of ['getUpdates', 'sendMessage']) {
  test(`a 429 from ${method} is respected by later runs`, async (t) => {
    const { world, telegram, model, say, calls } = await start(t);
    telegram.flood(method, 300);
    say('hi');
    await world.run(['poll']);
    world.travel(4 * MINUTE);
    await world.run(['poll']);
    assert.equal(calls(method).length, 1);
    world.travel(2 * MINUTE);
    await world.poll();
    assert.deepEqual([texts(telegram), model.requests.length], [['OK'], 1]);
  });
}

test('a send of unknown outcome repeats once and no more', async (t) => {
  const { world, telegram, say } = await start(t);
  telegram.dropAcks(2);
  say('hi');
  for (let run = 0; run < 4; run++) await world.run(['poll']);
  assert.equal(texts(telegram).filter((text) => text === 'OK').length, 2);
  assert.match(telegram.sent.at(-1).text, /never confirmed/);
});

test('a refused send is told to the owner', async (t) => {
  const { world, telegram } = await start(t);
  telegram.refuseSends(1);
  telegram.receive({ from: RUI_ID, name: 'Rui', text: 'hi' });
  await world.run(['poll']);
  assert.deepEqual(telegram.sent.map(({ to }) => to), [MARTA_ID]);
  assert.match(telegram.sent[0].text, /Rui was not delivered.*blocked/);
});

test('a webhook and a second poller are each reported with their fix', async (t) => {
  const { world, telegram, calls } = await start(t);
  const serving = world.start(['serve']);
  await telegram.waitFor(() => calls('getUpdates').some(({ params }) => params.timeout));
  telegram.setWebhook('https://hook.test');
  telegram.rivalPoll();
  await until(() => serving.stdout.includes('deleteWebhook'));
  assert.match(serving.stdout, /another program is reading/);
});

for (const quietly of [false, true]) {
  const how = quietly ? 'a failed send' : 'its announcement';
  test(`a group that became a supergroup is followed by ${how}`, async (t) => {
    const { world, telegram, say } = await start(t);
    world.set({ TELEGRAM_ALLOWED_GROUPS: telegram.group({ name: 'Family' }) });
    say('before', { group: 'Family' });
    const newId = telegram.migrate('Family', { quietly });
    await world.run(['poll']);
    say('after', { group: 'Family' });
    await world.poll();
    const sentTo = (id) => telegram.sent.filter(({ to }) => to === id).map(({ text }) => text);
    assert.deepEqual(sentTo(newId), ['OK', 'OK']);
    assert.equal(sentTo(MARTA_ID).length, 1);
    assert.match(sentTo(MARTA_ID)[0], new RegExp(`Family became a supergroup.*${newId}`));
  });
}

test("a group is never taken for a person, nor another bot's command for ours", async (t) => {
  const { world, telegram, say } = await start(t);
  const [listed, family] = ['Listed', 'Family'].map((name) => telegram.group({ name }));
  world.set({ TELEGRAM_ALLOWED_USERS: listed, TELEGRAM_ALLOWED_GROUPS: family });
  say('hi', { group: listed });
  say('/help@other_bot', { group: family });
  say('/help@beto_bot', { group: family });
  await world.poll();
  assert.deepEqual(telegram.sent.map(({ to }) => to), [family]);
});

test('the token is in no log, status or record, and a mended one works again', async (t) => {
  const { world, telegram, say } = await start(t, { settings: { LOG_LEVEL: 'debug' } });
  const runs = [];
  const reconnect = telegram.goOffline();
  runs.push(await world.run(['poll']));
  await reconnect();
  const restore = telegram.revokeToken();
  runs.push(await world.run(['poll']), await world.run(['status']));
  assert.match(runs[1].stdout, /TELEGRAM_BOT_TOKEN.*@BotFather/);
  restore();
  world.travel(MINUTE);
  say('see', { file: { data: png(), mimetype: 'image/png' } });
  runs.push(await world.run(['poll']));
  assert.deepEqual(texts(telegram), ['OK']);
  const kept = fs.readdirSync(world.path('state'), { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => world.read(`state/${name}`));
  assert.ok(!JSON.stringify([runs, kept]).includes(telegram.token.split(':')[1]));
});

test("a stranger's id can be learnt from a debug run", async (t) => {
  const { world, say } = await start(t);
  say('hi', { from: '7000000009' });
  assert.match(await world.poll({ env: { LOG_LEVEL: 'debug' } }), /telegram:7000000009 is not/);
});

test('doctor names the bot and the number, or the fix, and takes no update', async (t) => {
  const { world, telegram, calls } = await start(t, { cloud: true });
  assert.match((await world.run(['doctor'])).stdout, /@beto_bot[^]*no message has arrived yet/);
  telegram.setWebhook('https://hook.test');
  world.set({ WHATSAPP_PHONE_NUMBER_ID: '1' });
  assert.match((await world.run(['doctor'])).stdout, /deleteWebhook[^]*WHATSAPP_PHONE_NUMBER_ID/);
  assert.deepEqual(calls('getUpdates'), []);
});

test('a channel that hangs does not delay another', async (t) => {
  const { world, telegram } = await start(t, { cloud: true });
  telegram.hang();
  world.cloud.receive({ from: MARTA, text: 'hi' });
  const serving = world.start(['serve']);
  await world.cloud.waitForSent(1);
  assert.doesNotMatch((await serving.stop()).stdout, /telegram/);
});

test('a lost WhatsApp link is told once on Telegram', async (t) => {
  const { world, telegram } = await start(t, { whatsapp: true });
  await world.poll();
  world.wa.unlink();
  await world.run(['poll']);
  world.travel(7 * HOUR);
  await world.run(['poll']);
  assert.equal(telegram.sent.length, 1);
  assert.match(telegram.sent[0].text, /cronclaw auth/);
});

test("the owner's next message finds out that a usage cap was lifted early", async (t) => {
  const { world, telegram, model, say } = await start(t);
  model.script({ status: 429, headers: { 'retry-after': '7200' } }, 'One.', 'Two.');
  say('first');
  await world.run(['poll']);
  assert.match(texts(telegram)[0], /waits until/);
  say('I have paid for more');
  await world.poll();
  assert.deepEqual(texts(telegram).slice(1), ['One.', 'Two.']);
});

test('a lively group is not taken for a loop, and its mentions are answered', async (t) => {
  const { world, telegram, model } = await start(t, { settings: { MAX_REPLIES_PER_HOUR: 2 } });
  const group = telegram.group({ name: 'Family' });
  world.set({ TELEGRAM_ALLOWED_GROUPS: group });
  const say = (text, mentions) => {
    telegram.receive({ from: RUI_ID, group, text, mentions });
    return world.poll();
  };
  model.script('SKIP_REPLY', 'SKIP_REPLY', 'At eight.', 'At home.');
  for (const text of ['ha', 'haha', 'hahaha']) await say(text);
  assert.equal(model.requests.length, 2);
  for (const text of ['when?', 'where?']) await say(text, ['me']);
  assert.deepEqual(texts(telegram), ['At eight.', 'At home.']);
  await say('why?', ['me']);
  assert.equal(model.requests.length, 4);
  assert.match(texts(telegram).at(-1), /looks like a loop/);
});
