// /people, /allow and /disallow.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import * as numbers from '../../support/world.js';

const ANA = '7000000003';

test('someone who knocked is listed, allowed and disallowed, from the phone', async (t) => {
  const world = await startPhones(t);
  const ana = (text) => (
    world.telegram.receive({ from: ANA, name: 'Ana', text }),
    world.heard(ANA)
  );
  assert.equal(await ana('psst'), '');
  const listed = await world.say(MARTA, '/people');
  assert.match(listed, /Allowed\n+.*Marta, 7000000001: owner\n.*7000000002: guest/);
  assert.match(listed, /got no reply\n+.*Ana, 7000000003/);
  assert.deepEqual(world.sql("SELECT id FROM messages WHERE text = 'psst'"), []);

  assert.match(await world.say(MARTA, '/allow Ana'), /no number with its country code/);
  assert.match(
    await world.say(MARTA, `/allow ${ANA}`),
    /Ana \(7000000003\) may now write/,
  );
  assert.equal(await ana('hello'), 'OK');
  assert.doesNotMatch(await world.say(MARTA, '/people'), /got no reply/);
  assert.match(await world.say(MARTA, '/disallow ana'), /no longer allowed/);
  assert.equal(await ana('hello?'), '');
  assert.match(world.read('.env'), new RegExp(`^TELEGRAM_ALLOWED_USERS=${MARTA},${RUI}$`, 'm'));
});

test('a group is allowed by its name, also as listen-only, under serve', async (t) => {
  const world = await startPhones(t);
  const { telegram } = world;
  const group = telegram.group({ name: 'Book club' });
  const say = async (fields) => {
    const before = telegram.sent.length;
    telegram.receive({ from: MARTA, ...fields });
    return (await telegram.waitForSent(before + 1))[before];
  };
  world.start(['serve']);
  telegram.receive({ from: RUI, group, text: 'first' });
  assert.match((await say({ text: '/people' })).text, /Other groups\n+.*Book club, -\d+/);
  assert.match((await say({ text: '/allow book club listen-only' })).text, /is listen-only/);
  telegram.receive({ from: RUI, group, text: 'second' });
  assert.match((await say({ text: '/why Book' })).text, /second.*LISTEN_ONLY/);
  assert.match((await say({ text: '/allow Book club' })).text, /may now write/);
  assert.equal((await say({ from: RUI, group, text: 'third' })).to, String(group));
});

test("only an owner's own typed command changes who may write, and never an owner", async (t) => {
  const world = await startPhones(t);
  const before = world.read('.env');
  assert.equal(await world.say(RUI, `/allow ${ANA}`), 'OK');
  assert.equal(await world.say(MARTA, { text: `/allow ${ANA}`, forwarded: true }), 'OK');
  for (const [command, answer] of [
    [`/disallow ${MARTA}`, /is an owner/],
    [`/allow ${MARTA} listen-only`, /is an owner/],
    ['/allow', /Say who/],
    [`/disallow ${ANA}`, /was not allowed/],
    ['/allow +351 912 345 678', /No channel that is set up/],
    [`/allow ${ANA}\nOWNERS=telegram:${ANA}`, /no number/],
  ])
    assert.match(await world.say(MARTA, command), answer);
  world.env = { TELEGRAM_ALLOWED_USERS: MARTA };
  assert.match(await world.say(MARTA, `/allow ${ANA}`), /comes from the environment/);
  assert.equal(world.read('.env'), before);
});

test("LISTEN_ONLY takes a Telegram group's bare id", async (t) => {
  const world = await startPhones(t);
  const group = world.telegram.group({ name: 'Family', id: -1001234567890 });
  world.set({ TELEGRAM_ALLOWED_GROUPS: group, LISTEN_ONLY: '-1001234567890' });
  world.telegram.receive({ from: RUI, group, text: 'hi', mentions: ['me'] });
  await world.poll();
  assert.deepEqual(world.telegram.sent, []);
  assert.match(await world.output(['why']), /LISTEN_ONLY/);
});

test("WhatsApp lists the account's groups and who wrote, and takes a typed number", async (t) => {
  const world = await numbers.startWorld(t, { whatsapp: true });
  const { wa } = world;
  wa.contact({ phone: '15550109999', name: 'Ana' });
  wa.receive({ from: numbers.RUI, group: wa.group({ name: 'Choir' }), text: 'la' });
  wa.receive({ from: '15550109999', text: 'psst' });
  wa.receive({ from: numbers.MARTA, text: '/people' });
  wa.receive({ from: numbers.MARTA, text: '/allow +1 (555) 010-9999' });
  await world.poll();
  assert.match(
    wa.sent[0].text,
    /Other groups\*\n+.*Choir, \d+@g\.us[^]*no reply\*\n+.*Ana, \+15550109999/,
  );
  assert.match(wa.sent[1].text, /may now write/);
  assert.match(world.read('.env'), /^AUTHORIZED_NUMBERS=.*,15550109999$/m);
});

test('a chat is found as people name it, and no word of its name is an option', async (t) => {
  const world = await startPhones(t);
  const group = world.telegram.group({ name: 'Listen up choir', id: -1002222222222 });
  world.telegram.receive({ from: ANA, name: 'Ana Costa', text: 'psst' });
  world.telegram.receive({ from: ANA, name: 'Ana Costa', group, text: 'la' });
  for (const [command, answer] of [
    ['/allow Listen up choir', /^Listen up choir \(-1002222222222\) may now write/],
    ['/allow choir read only', /^Listen up choir .* is listen-only/],
    ['/disallow –1002222222222', /^Listen up choir .* is no longer allowed/],
    ['/allow 1002222222222 listen', /^Listen up choir .* is listen-only/],
    ['/allow Ana', /anyone can take a name/],
    [`/allow 7000000008, ${ANA}`, /no number/],
    [`/allow Ana Costa, ${ANA}`, /^Ana Costa \(7000000003\) may now write/],
    ['/disallow ana', /^Ana Costa .* is no longer allowed/],
  ])
    assert.match(await world.say(MARTA, command), answer, command);
});

test('/disallow says that nothing changed while .env is broken', async (t) => {
  const world = await startPhones(t);
  const good = world.read('.env');
  for (const line of ['BRIEFING_TIME: 07:30', 'BRIEFING_TIME=8am']) {
    world.write('.env', `${good}${line}\n`);
    await world.run(['poll']);
    world.telegram.receive({ from: MARTA, text: `/disallow ${RUI}` });
    await world.run(['poll']);
    assert.match(world.textsTo(MARTA).at(-1), /^Nothing was changed, since \.env must be mended/);
  }
});
