// A change to .env reaches a run that is under way.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startCloudApi } from '../../standins/cloud-api.js';
import { startTelegram } from '../../standins/telegram.js';
import { freePort } from '../../support/channels.js';
import { MARTA, MARTA_ID, MINUTE, RUI_ID, startWorld, until } from '../../support/world.js';

const TOM_ID = '7000000003';

/** Gives the text of the next message that the sender gets. */
async function say({ telegram }, from, text) {
  const before = telegram.sent.length;
  telegram.receive({ from, text });
  return (await until(() => telegram.sent.slice(before).find(({ to }) => to === from))).text;
}

for (const command of ['poll', 'serve']) {
  test(`${command} follows .env whole, and keeps the last good values`, async (t) => {
    const world = await startWorld(t, {
      telegram: true,
      settings: { LINGER_SECONDS: 600, OWNERS: `telegram:${MARTA_ID},telegram:${RUI_ID}` },
      files: { 'soul/MEMORY.md': '- The door code is 4711\n' },
    });
    world.telegram.receive({ from: RUI_ID, text: '/memory' });
    world.start([command]);
    assert.match((await world.telegram.waitForSent(1))[0].text, /4711/);

    world.set({
      OWNERS: `telegram:${MARTA_ID}`,
      TELEGRAM_ALLOWED_USERS: `${MARTA_ID},${RUI_ID},${TOM_ID}`,
      LLM_MODEL: 'another',
    });
    assert.equal(await say(world, TOM_ID, 'hello'), 'OK');
    assert.equal(world.model.requests.at(-1).body.model, 'another');
    assert.doesNotMatch(await say(world, RUI_ID, '/memory'), /4711/);

    const before = world.telegram.sent.length;
    world.set({ LLM_MODEL: 'a-third', GATHER_MS: 'soon' });
    const notice = (await world.telegram.waitForSent(before + 1))[before];
    assert.equal(notice.to, MARTA_ID);
    assert.match(notice.text, /last good settings.*GATHER_MS has "soon"/);
    assert.equal(await say(world, MARTA_ID, 'still there?'), 'OK');
    assert.equal(world.model.requests.at(-1).body.model, 'another');

    world.set({ GATHER_MS: 0 });
    assert.equal(await say(world, MARTA_ID, 'and now?'), 'OK');
    assert.equal(world.model.requests.at(-1).body.model, 'a-third');
    assert.equal(world.telegram.sent.length, before + 3);
  });
}

test('under cron a broken .env still gets answers, and one notice', async (t) => {
  const world = await startWorld(t, { telegram: true });
  await world.poll();
  world.set({ GATHER_MS: 'soon' });
  for (const text of ['one', 'two']) {
    world.telegram.receive({ from: MARTA_ID, text });
    assert.equal((await world.run(['poll'])).code, 2);
  }
  const texts = world.telegram.sent.map(({ text }) => text);
  assert.match(texts[0], /GATHER_MS has "soon"/);
  assert.deepEqual(texts.slice(1), ['OK', 'OK']);
});

test('the turn of an owner who is removed meanwhile is stopped', async (t) => {
  const world = await startWorld(t, { telegram: true });
  world.model.script({ hang: true });
  world.start(['serve']);
  world.telegram.receive({ from: MARTA_ID, text: 'what is my door code?' });
  await world.model.waitForRequests(1);
  world.set({ OWNERS: `telegram:${RUI_ID}` });
  await until(() => world.turnProcesses().length === 0);
  assert.match(await world.output(['why']), /no longer an owner/);
});

test('serve opens a channel that is added, and moves to another bot', async (t) => {
  const world = await startWorld(t, { telegram: true });
  world.start(['serve']);
  assert.equal(await say(world, MARTA_ID, 'hello'), 'OK');

  const telegram = await startTelegram();
  t.after(() => telegram.close());
  world.cloud = await startCloudApi({ webhookPort: await freePort() });
  world.set({ ...world.cloud.settings, WHATSAPP_ALLOWED_NUMBERS: MARTA });
  world.set({ TELEGRAM_API_URL: telegram.url });
  // Both stand-ins number their messages alike, and the first id is known already.
  telegram.receive({ from: TOM_ID, text: 'a stranger' });
  telegram.receive({ from: MARTA_ID, text: 'hello' });
  assert.equal(await say({ telegram }, MARTA_ID, 'hello again'), 'OK');
  await world.cloud.receive({ from: MARTA, text: 'and here?' });
  assert.equal((await world.cloud.waitForSent(1))[0].text, 'OK');
});

test('a mended key or token is tried by the next poll, with no pause', async (t) => {
  const world = await startWorld(t, { telegram: true });
  const { TELEGRAM_BOT_TOKEN } = world.settings;
  world.model.respond = ({ headers }) =>
    (headers.authorization.endsWith('a-new-key') ? 'OK' : { status: 401, message: 'wrong key' });
  world.telegram.receive({ from: MARTA_ID, text: 'hi' });
  await world.run(['poll']);
  world.set({ TELEGRAM_BOT_TOKEN: '1:mistyped' });
  await world.run(['poll']);
  const later = Date.now() + 4 * MINUTE;
  world.sql(`UPDATE channels SET retry_at = ${later}; UPDATE turns SET due_at = ${later}`);
  world.set({ TELEGRAM_BOT_TOKEN, OPENAI_API_KEY: 'a-new-key' });
  await world.poll();
  assert.equal(world.telegram.sent.at(-1).text, 'OK');
});
