import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { test } from 'node:test';
import { png } from '../../support/png.js';
import {
  HOUR, MARTA, MARTA_ID, MINUTE, RUI, call, startWorld, until,
} from '../../support/world.js';

async function start(t, options) {
  const world = await startWorld(t, { cloud: true, ...options });
  const { cloud, model } = world;
  const say = (text, more) => cloud.receive({ from: MARTA, text, ...more });
  async function serve() {
    const serving = world.start(['serve']);
    await until(() => cloud.post([]));
    return serving;
  }
  const stored = () =>
    world.sql('SELECT text FROM messages WHERE NOT is_ours').map(({ text }) => text);
  return { world, cloud, model, say, serve, stored };
}

const texts = (service) => service.sent.map(({ text }) => text);
const unsent = (world) => world.sql("SELECT * FROM outbox WHERE state <> 'sent'");

test('the listener needs the app secret and a free port', async (t) => {
  const { world } = await start(t);
  const port = world.settings.WEBHOOK_PORT;
  const squatter = createServer().listen(port, '127.0.0.1');
  t.after(() => squatter.close());
  await once(squatter, 'listening');
  assert.match((await world.run(['serve'])).stderr, new RegExp(`port ${port} .*WEBHOOK_PORT`));
  world.set({ WHATSAPP_APP_SECRET: undefined });
  const { code, stderr } = await world.run(['serve']);
  assert.equal(code, 2);
  assert.match(stderr, /WHATSAPP_APP_SECRET/);
});

test('the handshake needs the verify token, and an event the signature', async (t) => {
  const { world, cloud, serve, stored } = await start(t);
  await serve();
  const shake = (token) =>
    fetch(`${cloud.webhookUrl}?hub.mode=subscribe&hub.challenge=1158&hub.verify_token=${token}`);
  assert.equal(await (await shake(world.settings.WHATSAPP_VERIFY_TOKEN)).text(), '1158');
  assert.equal((await shake('other')).status, 403);

  const event = cloud.compose({ from: MARTA, text: 'hi' });
  assert.equal(await cloud.post([event], { secret: 'other' }), 401);
  assert.equal((await fetch(cloud.webhookUrl, { method: 'POST', body: '{}' })).status, 401);
  assert.deepEqual(stored(), []);
});

test('an oversized or stalled request holds up nobody, and is dropped', async (t) => {
  const { world, cloud, say, serve } = await start(t);
  await serve();
  const announce = (length) => {
    const socket = connect(world.settings.WEBHOOK_PORT, '127.0.0.1').on('error', () => {});
    t.after(() => socket.destroy());
    socket.write(`POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${length}\r\n\r\n`);
    return socket;
  };
  const stalled = announce(100).resume();
  assert.match(String(await once(announce((3 << 20) + 1), 'data')), /^HTTP\/1.1 413/);
  say('hi');
  await cloud.waitForSent(1);
  assert.ok(!stalled.closed);
  await until(() => stalled.closed);
});

test('a batch is walked whole, without what is for another number or a group', async (t) => {
  const { world, cloud, serve, stored } = await start(t);
  await serve();
  const from = MARTA;
  const elsewhere = cloud.compose({ from, text: 'for another number' });
  elsewhere.value.metadata.phone_number_id = '1';
  const batch = [
    cloud.compose({ from, text: 'one' }),
    elsewhere,
    cloud.compose({ from, text: 'in a group', fields: { group_id: 'g' } }),
    cloud.compose({ from, fields: { type: 'future_thing' } }),
    { field: 'account_update', value: {} },
    cloud.compose({ from: RUI, text: 'two' }),
  ];
  assert.equal(await cloud.post(batch), 200);
  assert.deepEqual(stored(), ['one', '', 'two']);
  assert.equal(world.sql("SELECT kind FROM messages WHERE text = ''")[0].kind, 'unsupported');
});

test('1,000 webhooks with duplicates and a killed listener are each stored once', async (t) => {
  const { cloud, serve, stored } = await start(t, { settings: { LISTEN_ONLY: MARTA } });
  const said = Array.from({ length: 1000 }, (_, i) => `message ${i}`);
  const events = said.map((text) => cloud.compose({ from: MARTA, text }));
  const queue = events.flatMap((event, i) => (i % 5 ? [event] : [event, event]));
  const unanswered = [];
  const serving = await serve();
  async function deliver(from, onEach) {
    while (from.length) {
      const event = from.shift();
      if ((await cloud.post([event])) !== 200) unanswered.push(event);
      onEach?.();
    }
  }
  const killMidway = () => queue.length < 600 && serving.kill();
  await Promise.all(Array.from({ length: 8 }, () => deliver(queue, killMidway)));
  assert.equal((await serving.done).signal, 'SIGKILL');
  assert.ok(unanswered.length > 500);
  await serve();
  await deliver(unanswered.splice(0));
  assert.equal(unanswered.length, 0);
  assert.deepEqual(stored().sort(), said.sort());
});

test('a poll from cron sends what the listener left', async (t) => {
  const { world, cloud, model, say, serve } = await start(t);
  model.script({ hang: true });
  const serving = await serve();
  say('hi');
  await model.waitForRequests(1);
  await serving.stop();
  await world.poll();
  assert.deepEqual(texts(cloud), ['OK']);
  cloud.requests.length = 0;
  assert.equal(await world.poll(), '');
  assert.deepEqual(cloud.requests, []);
});

test('someone is known by a scoped id, listed or learnt from their number', async (t) => {
  const { world, cloud, say, serve } = await start(t);
  world.set({ WHATSAPP_ALLOWED_NUMBERS: `${MARTA},${cloud.scopedId(RUI)}` });
  await serve();
  say('unknown so far', { hidden: true });
  await cloud.waitForStored();
  assert.ok((await world.output(['why'])).includes(cloud.scopedId(MARTA)));
  say('hi');
  await cloud.waitForSent(1);
  say('again', { hidden: true });
  await cloud.waitForSent(2);
  say('hello', { from: RUI, hidden: true });
  await cloud.waitForSent(3);
  const sends = cloud.requests.map(({ params }) => params).filter(({ type }) => type === 'text');
  assert.deepEqual(
    sends.map(({ to, recipient }) => to ?? recipient),
    [`+${MARTA}`, cloud.scopedId(MARTA), cloud.scopedId(RUI)],
  );
});

test('a status stands in for a lost answer, so the send is not repeated', async (t) => {
  const { world, cloud, say, serve } = await start(t);
  await serve();
  cloud.dropAcks(1);
  say('hi');
  await cloud.waitForSent(1);
  await until(() => !unsent(world).length);
  assert.deepEqual(texts(cloud), ['OK']);
});

test('a send that was cut off waits for its status, and repeats only without one', async (t) => {
  const { world, cloud, say, serve } = await start(t);
  const isHeld = () => unsent(world).some((part) => part.state === 'pending' &&
    part.unknowns === 1 && part.not_before > Date.now() + 15_000);
  let running = await serve();
  for (const cutOff of [() => cloud.dropAcks(1), () => cloud.onAccept(() => {
    running.kill();
    return running.done;
  })]) {
    const count = cloud.sent.length;
    let release;
    world.model.respond = () => ((release = cloud.holdWebhooks()), 'OK');
    cutOff();
    say('hi');
    await cloud.waitForSent(count + 1);
    if (count) running = await running.done.then(serve);
    await until(isHeld);
    release();
    await until(() => !unsent(world).length);
    assert.equal(cloud.sent.length, count + 1);
  }

  cloud.onAccept(undefined);
  cloud.dropAcks(1);
  say('hi');
  await until(isHeld);
  await running.stop();
  world.travel(MINUTE);
  await world.poll();
  assert.equal(cloud.sent.length, 4);
});

test('a send that fails later is told to the owner', async (t) => {
  const { cloud, say, serve } = await start(t);
  await serve();
  say('hi');
  await cloud.waitForSent(1);
  cloud.failLater(131026);
  say('hello', { from: RUI, name: 'Rui' });
  const [, notice] = await cloud.waitForSent(2);
  assert.equal(notice.to, MARTA);
  assert.match(notice.text, /Rui was not delivered.*131026/);
});

test('a question whose first part fails later cannot be approved from its end', async (t) => {
  const { world, cloud, model, say, serve } = await start(t);
  world.set({ AUTO_APPROVE: 'low' });
  await serve();
  model.script(call('write_file', { path: 'a.txt', content: 'a long line\n'.repeat(400) }));
  cloud.failLater(131026);
  say('write it');
  await until(() => texts(cloud).some((text) => /was not delivered/.test(text)));
  say('yes');
  await until(() => texts(cloud).includes('OK'));
  assert.equal(world.read('state/workspace/a.txt'), null);
});

test('a throttled send waits, and then goes without a new model call', async (t) => {
  const { world, cloud, model, say, serve } = await start(t);
  const serving = await serve();
  cloud.throttle(80007);
  say('hi');
  await until(() => unsent(world)[0]?.problem);
  await serving.stop();
  await world.poll();
  assert.deepEqual(texts(cloud), []);
  world.travel(6 * MINUTE);
  await world.poll();
  assert.deepEqual([texts(cloud), model.requests.length], [['OK'], 1]);
});

test('a 429 is tried again, whatever its code', async (t) => {
  const { cloud, say, serve } = await start(t);
  await serve();
  cloud.throttle(613, 429);
  say('hi');
  assert.equal((await cloud.waitForSent(1))[0].text, 'OK');
});

for (const lateErrors of [false, true]) {
  const when = lateErrors ? 'in a later status' : 'at once';
  test(`a reply is held when Meta says ${when} that the window has closed`, async (t) => {
    const { world, cloud, model, say, serve } = await start(t, { cloud: { lateErrors } });
    model.respond = () => (cloud.closeWindow(MARTA), (model.respond = () => 'Second.'), 'First.');
    await serve();
    say('one', { t: Math.floor(world.now() / 1000) - 5 });
    await until(() => /until they write/.test(unsent(world)[0]?.problem));
    say('two');
    await cloud.waitForSent(2);
    assert.deepEqual(texts(cloud), ['First.', 'Second.']);
  });
}

async function remindAfterWindow(t, options) {
  const started = await start(t, options);
  const { world, cloud, model, say, serve } = started;
  model.script(call('set_reminder', { text: 'call Inês', at: '+30h' }), 'Will do.');
  const serving = await serve();
  say('remind me');
  await cloud.waitForSent(1);
  await serving.stop();
  cloud.requests.length = 0;
  world.travel(30 * HOUR + MINUTE);
  await world.poll();
  assert.deepEqual(cloud.requests.map(({ method }) => method), ['GET number/'], 'only the time');
  return started;
}

test('a reminder outside the window waits until the person writes', async (t) => {
  const { world, cloud, say, serve } = await remindAfterWindow(t);
  assert.match(await world.output(['status']), /until they write again/);
  await serve();
  say('hi');
  assert.match((await cloud.waitForSent(2))[1].text, /call Inês/);
});

test('briefings do not pile up outside the window', async (t) => {
  const { world, cloud, say, serve } = await start(t, { settings: { BRIEFING_TIME: '08:00' } });
  world.travel('2027-02-08T07:00:00Z');
  await world.poll();
  world.travel('2027-02-08T08:01:00Z');
  await world.poll();
  world.travel('2027-02-09T09:00:00Z');
  await serve();
  say('hi');
  await cloud.waitFor(() => texts(cloud).includes('OK') && cloud.sent.length > 1);
  assert.deepEqual(texts(cloud).join().match(/Briefing for \w+/g), ['Briefing for Tuesday']);
});

test("an owner's reminder outside the window comes on another channel, once", async (t) => {
  const { world, cloud, say, serve } = await remindAfterWindow(t, {
    telegram: true,
    settings: { OWNER_NAMES: `Marta=${MARTA},Marta=telegram:${MARTA_ID}` },
  });
  assert.deepEqual(world.telegram.sent.map(({ to }) => to), [MARTA_ID]);
  assert.match(world.telegram.sent[0].text, /call Inês/);
  await serve();
  say('hi');
  assert.equal((await cloud.waitForSent(2))[1].text, 'OK');
});

test('an expired token is told on another channel, and the reply waits', async (t) => {
  const { world, cloud, say, serve } = await start(t, { telegram: true });
  const restore = cloud.revokeToken();
  const serving = await serve();
  say('hi');
  assert.match((await world.telegram.waitForSent(1))[0].text, /WHATSAPP_TOKEN/);
  restore();
  await cloud.waitForSent(1);
  assert.equal(world.telegram.sent.length, 1);
  assert.ok(!(await serving.stop()).stdout.includes(world.settings.WHATSAPP_TOKEN));
});

test("the token goes with a download only to Meta's own hosts", async (t) => {
  const { world, cloud, say, serve } = await start(t);
  let visits = 0;
  const other = createServer((socket) => (visits++, socket.destroy())).listen(0, '127.0.0.1');
  t.after(() => other.close());
  await once(other, 'listening');
  await serve();
  const url = `http://127.0.0.1:${other.address().port}/photo`;
  say('see', { file: { data: png(), mimetype: 'image/png', url } });
  await cloud.waitForSent(1);
  assert.equal(visits, 0);
  assert.match(world.sql('SELECT media_problem FROM messages')[0].media_problem, /not one of Meta/);
});

test('a test number answers Mexico and Argentina in the form that it lists', async (t) => {
  const recipients = [['525555550101', '5215555550101'], ['541155550102', '5491155550102']];
  const accounts = recipients.map(([, account]) => account);
  const { world, cloud, serve } = await start(t);
  world.set({ WHATSAPP_ALLOWED_NUMBERS: accounts.join() });
  cloud.listRecipients(recipients);
  await serve();
  for (const from of accounts) cloud.receive({ from, text: 'hola' });
  assert.deepEqual((await cloud.waitForSent(2)).map(({ to }) => to).sort(), accounts);
});

test('a reply brings its quoted photo along, and an unknown kind leaves a trace', async (t) => {
  const { cloud, model, say, serve } = await start(t);
  await serve();
  const data = png(2, 1, () => Buffer.alloc(2));
  const picture = say(undefined, { file: { data, mimetype: 'image/png' } });
  await cloud.waitForSent(1);
  say('what is on this?', { quote: picture });
  await cloud.waitForSent(2);
  assert.deepEqual(model.requests[1].images.map((image) => image.data), [data]);
  say(undefined, { fields: { type: 'order', order: { text: 'two of these' } } });
  await cloud.waitForSent(3);
  assert.match(model.requests[2].prompt, /\[unsupported\][^]*two of these/);
});

test('a clock that is days ahead holds no reply back', async (t) => {
  const { world, cloud, say, serve } = await start(t, { cloud: { now: Date.now } });
  world.travel(72 * HOUR);
  await serve();
  say('hi', { from: RUI });
  assert.equal((await cloud.waitForSent(1))[0].text, 'OK');
});

test('doctor finds an app that is not subscribed, where the token may ask', async (t) => {
  const world = await startWorld(t, { cloud: true });
  const finding = async () => (await world.run(['doctor'])).stdout.match(/^\w+ +cloud .*/m)[0];
  world.cloud.unsubscribe();
  const [, url] = (await finding()).match(/^FAIL .* not subscribed .* curl -X POST .* (\S+)$/);
  const headers = { authorization: `Bearer ${world.settings.WHATSAPP_TOKEN}` };
  assert.ok(url.startsWith(world.settings.WHATSAPP_API_URL));
  await fetch(url, { method: 'POST', headers });
  assert.match(await finding(), /^ok /);
  world.cloud.unsubscribe();
  world.cloud.denyManagement();
  assert.match(await finding(), /^ok /);
});
