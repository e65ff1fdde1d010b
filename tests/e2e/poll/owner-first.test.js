// No guest delays the owner, gets round a cap or keeps a poll alive.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { HOUR } from '../../support/world.js';

test('the owner is answered while guests hold every turn', async (t) => {
  const world = await startPhones(t, { settings: { MAX_PARALLEL_TURNS: 1 } });
  world.model.script({ hang: true });
  world.start(['serve']);
  world.telegram.receive({ from: RUI, text: 'a long story' });
  await world.model.waitForRequests(1);
  world.telegram.receive({ from: MARTA, text: 'quick one' });
  assert.equal((await world.telegram.waitForSent(1))[0].to, MARTA);
});

test("the owner goes before guests' backlogs, which wait and are no loop", async (t) => {
  const world = await startPhones(t, {
    settings: { MAX_PARALLEL_TURNS: 1, MAX_REPLIES_PER_HOUR: 2 },
  });
  for (let i = 0; i < 500; i++) world.telegram.receive({ from: RUI, text: `line ${i}` });
  assert.equal(await world.say(MARTA, 'quick one'), 'OK');
  assert.match(world.model.requests[0].prompt, /quick one/);
  assert.equal(world.textsTo(RUI).length, 2);

  const count = (state) => world.sql(`SELECT count(*) n FROM messages WHERE ${state}`)[0].n;
  for (let hours = 0; hours < 20 && count("state = 'queued'"); hours++) {
    world.travel(HOUR + 1000);
    assert.equal(await world.heard(MARTA), '');
  }
  assert.equal(count("text LIKE 'line %' AND fate = 'answered'"), 500);
});

for (const [chatter, settings] of [
  ['that is not for us', { GROUP_REPLIES: 'mention' }],
  ['that gets replies', { MAX_REPLIES_PER_HOUR: 1000 }],
]) {
  test(`a poll ends beside a group's endless chatter ${chatter}`, async (t) => {
    const world = await startPhones(t, { settings: { ...settings, LINGER_SECONDS: 200 } });
    const group = world.telegram.group({ name: 'Family' });
    world.set({ TELEGRAM_ALLOWED_GROUPS: group, LLM_TIMEOUT_MS: 3_000_000 });
    const speak = () => world.telegram.receive({ from: RUI, group, text: 'ha' });
    const timer = setInterval(speak, 500);
    t.after(() => clearInterval(timer));
    speak();
    assert.equal((await world.run(['poll'], { env: world.fastClock(100) })).signal, null);
    assert.equal(world.textsTo(String(group)).length > 0, !settings.GROUP_REPLIES);
  });
}

test("a guest's commands are answered only up to the cap, and again an hour later", async (t) => {
  const world = await startPhones(t, { settings: { MAX_REPLIES_PER_HOUR: 3 } });
  for (let i = 0; i < 300; i++) world.telegram.receive({ from: RUI, text: '/help' });
  await world.poll();
  assert.equal(world.textsTo(RUI).length, 3);
  world.travel(HOUR + 1000);
  assert.match(await world.say(RUI, '/help'), /use a command/);
});
