// The first answer counts wherever it was given, and panic drops nobody's message.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startDashboard } from '../../support/dashboard.js';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { MINUTE, call, until } from '../../support/world.js';

test('of an answer on the phone and one on the dashboard, the first counts', async (t) => {
  const world = await startPhones(t, { settings: { AUTO_APPROVE: 'low' } });
  const { data, request } = await startDashboard(world);
  const ask = async (path) => {
    world.model.script(call('write_file', { path, content: 'x' }));
    assert.match(await world.say(MARTA, '/new').then(() => world.say(MARTA, 'write')), /May I/);
    return `questions/${(await data('questions')).questions[0].id}`;
  };

  let question = await ask('a.md');
  world.telegram.receive({ from: MARTA, text: 'no' });
  await data(question, { choice: 'yes' });
  assert.equal((await request(`/api/${question}`, { body: { choice: 'no' } })).status, 409);
  assert.match(await world.heard(MARTA), /the answer on the dashboard did not count/);
  assert.equal(world.read('state/workspace/a.md'), null);

  question = await ask('b.md');
  await data(question, { choice: 'no' });
  world.travel(MINUTE);
  assert.doesNotMatch(await world.say(MARTA, 'yes'), /did not count/);
  assert.equal(world.read('state/workspace/b.md'), null);
  const { events } = (await data('turns/2')).turn;
  assert.deepEqual(events.filter(({ type }) => type === 'choice').map((e) => [e.text, e.sender]),
    [['no', 'the dashboard']]);
});

test('panic tells each owner what it stopped, and a waiting guest is answered', async (t) => {
  const TOM = '7000000003';
  const world = await startPhones(t, { settings: {
    OWNERS: `telegram:${MARTA},telegram:${TOM}`, TELEGRAM_ALLOWED_USERS: `${MARTA},${RUI},${TOM}`,
  } });
  let release;
  const released = new Promise((resolve) => (release = resolve));
  world.model.respond = () => released;
  world.start(['serve']);
  const requests = [[RUI, 'a joke please'], [TOM, 'tidy my notes'], [MARTA, 'plan my trip']];
  for (const [index, [from, text]] of requests.entries()) {
    world.telegram.receive({ from, text });
    await world.model.waitForRequests(index + 1);
  }
  world.telegram.receive({ from: MARTA, text: '/panic' });
  await world.telegram.waitForSent(2);
  release('Here is one.');
  await until(() => world.textsTo(RUI).length);
  assert.deepEqual(world.textsTo(RUI), ['Here is one.']);
  const [[toMarta], [toTom]] = [world.textsTo(MARTA), world.textsTo(TOM)];
  assert.match(toMarta, /All work is stopped[^]*"plan my trip"/);
  assert.match(toTom, /Panic was called[^]*"tidy my notes"/);
  assert.doesNotMatch(toMarta + toTom, /joke/);
  assert.doesNotMatch(toMarta, /tidy/);
});

test('a guest who waits for a model that is down is answered after a panic', async (t) => {
  const world = await startPhones(t);
  world.model.respond = () => ({ status: 503, message: 'overloaded' });
  world.telegram.receive({ from: RUI, text: 'a joke please' });
  world.telegram.receive({ from: MARTA, text: 'plan my trip' });
  await world.run(['poll']);
  assert.match(await world.output(['panic']), /"plan my trip"/);
  world.model.respond = () => 'Here is one.';
  world.travel(10 * MINUTE);
  assert.match(await world.heard(MARTA), /^🛑 Panic was called from the command line[^]*my trip/);
  assert.deepEqual(world.textsTo(RUI), ['Here is one.']);
  assert.doesNotMatch(world.textsTo(MARTA).join(), /Here is one/);
});
