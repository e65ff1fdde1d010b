// Two owners: who speaks, what is recalled unasked, and that nothing of one reaches the other.
import assert from 'node:assert/strict';
import test from 'node:test';
import { HOUR, MARTA, MARTA_ID, RUI_ID, call, startWorld } from '../../support/world.js';

const TOM_ID = '7000000003';
const NAMES = { [MARTA_ID]: 'Marta', [TOM_ID]: 'Tom', [RUI_ID]: 'Rui' };

async function startHousehold(t, { settings, ...options } = {}) {
  const world = await startWorld(t, {
    telegram: true,
    settings: {
      OWNERS: `${MARTA},telegram:${MARTA_ID},telegram:${TOM_ID}`,
      TELEGRAM_ALLOWED_USERS: `${MARTA_ID},${TOM_ID},${RUI_ID}`,
      ...settings,
    },
    ...options,
  });
  world.textsTo = (to) => world.telegram.sent.filter((sent) => sent.to === to).map((s) => s.text);
  /** Gives the last that the sender hears. */
  world.say = async (from, ...texts) => {
    for (const text of texts) {
      world.telegram.receive({ from, name: NAMES[from], text });
      await world.poll();
    }
    return world.textsTo(from).at(-1);
  };
  world.lastBody = () => JSON.stringify(world.model.requests.at(-1).body);
  await world.poll();
  return world;
}

test('earlier words are recalled unasked, within the audience', async (t) => {
  const world = await startHousehold(t);
  await world.say(MARTA_ID, 'We loved the Hotel Miramar', "Tom's present is a kayak", '/new');
  await world.say(RUI_ID, 'My hotel was the Avenida', '/new');

  await world.say(MARTA_ID, 'hi');
  assert.doesNotMatch(world.lastBody(), /Miramar|Avenida|kayak/);
  await world.say(MARTA_ID, 'what was that hotel?');
  assert.match(world.lastBody(), /speaks here is Marta/);
  assert.match(world.lastBody(), /<chat_recalled>\[[^<]*Marta: We loved the Hotel Miramar/);
  assert.match(world.lastBody(), /<untrusted[^<]*Rui: My hotel was the Avenida/);
  await world.chat('which present?');
  assert.match(world.lastBody(), /kayak/);

  await world.say(RUI_ID, 'what was that hotel?');
  assert.match(world.lastBody(), /Avenida/);
  assert.doesNotMatch(world.lastBody(), /Miramar|Marta|Tom/);

  world.model.script(call('search_history', { query: 'present' }), call('recall_notes'), 'No.');
  await world.say(TOM_ID, 'what is my present?');
  assert.match(world.lastBody(), /speaks here is Tom[^]*Marta is another owner/);
  assert.doesNotMatch(world.lastBody(), /kayak/);
  assert.doesNotMatch(await world.say(TOM_ID, '/notes'), /kayak/);
  await world.say(TOM_ID, '/forget present');
  assert.doesNotMatch(world.textsTo(TOM_ID).join(), /kayak/);
});

test("/undo takes back the speaker's own change", async (t) => {
  const world = await startHousehold(t);
  for (const [from, fact] of [[MARTA_ID, 'Swims'], [TOM_ID, 'Rows']]) {
    world.model.script(call('remember', { fact }), 'OK');
    await world.say(from, 'remember that');
  }
  assert.doesNotMatch(await world.say(MARTA_ID, '/history'), /Rows/);
  assert.match(await world.say(MARTA_ID, '/undo'), /Swims/);
  assert.match(await world.say(MARTA_ID, '/undo'), /nothing to undo/);
  assert.match(world.read('soul/MEMORY.md'), /Rows/);
});

test('what the Cloud API holds back goes to the same person, or waits', async (t) => {
  const world = await startHousehold(t, { cloud: true });
  await world.say(TOM_ID, 'hi');
  const remind = async (text) => {
    const serve = world.start(['serve']);
    world.cloud.receive({ from: MARTA, name: 'Mum', text: `/remind in 2 days ${text}` });
    await world.cloud.waitForSent(world.cloud.sent.length + 1);
    await serve.stop();
    world.travel(49 * HOUR);
    await world.poll();
  };
  await remind("buy Tom's present");
  assert.doesNotMatch(JSON.stringify(world.telegram.sent), /present/);

  world.set({ OWNER_NAMES: `Marta=+${MARTA}, Marta = telegram:${MARTA_ID}` });
  await world.poll();
  assert.match(world.textsTo(MARTA_ID).join(), /buy Tom's present/);
  assert.deepEqual(world.textsTo(TOM_ID), ['OK']);
});

test("a notice about one owner's chat is not sent to the other", async (t) => {
  const world = await startHousehold(t);
  await world.say(MARTA_ID, 'hi');
  world.telegram.refuseSends(1);
  world.telegram.receive({ from: TOM_ID, name: 'Tom', text: 'hi' });
  await world.run(['poll']);
  assert.doesNotMatch(world.textsTo(MARTA_ID).join(), /not delivered/);
  assert.match(world.textsTo(TOM_ID).join(), /not delivered/);
});

test('panic, its end and a broken .env are told to each owner once', async (t) => {
  const world = await startHousehold(t);
  await world.say(TOM_ID, '/panic', '/panic', '/resume', '/resume');
  await world.output(['panic']);
  await world.output(['resume']);
  world.set({ GATHER_MS: 'soon' });
  await world.run(['poll']);
  const gist = (to) =>
    world.textsTo(to).map((text) => text.match(/(called|ended) from [^,]*|last good/)?.[0]);
  assert.deepEqual(gist(MARTA_ID),
    ["called from an owner's chat", "ended from an owner's chat", 'last good']);
  assert.deepEqual(gist(TOM_ID).slice(4),
    ['called from the command line', 'ended from the command line', 'last good']);
  assert.deepEqual(world.textsTo(RUI_ID), []);
});
