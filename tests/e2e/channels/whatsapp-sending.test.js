// Every reply reaches WhatsApp once.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PNG, startLinked } from '../../support/whatsapp.js';
import { HOUR, MARTA, MINUTE, RUI, call, until } from '../../support/world.js';

const parts = (world) => world.sql('SELECT * FROM outbox ORDER BY id');
const lastPartIs = (world, state) => until(() => parts(world).at(-1)?.state === state);

/** Runs a poll that is killed just after the server has taken a message, before its ack. */
async function pollUntilAccepted({ world, wa }) {
  const running = world.start(['poll']);
  wa.onAccept(() => (running.kill(), new Promise(() => {})));
  await running.done;
  wa.onAccept(undefined);
}

test('text', async (t) => {
  const linked = await startLinked(t);
  const { world, wa, model } = linked;

  await t.test('goes under our id, in markup, with no link preview', async () => {
    model.script('**Friday**: see https://example.org/a');
    wa.receive({ from: MARTA, text: 'when?' });
    assert.match(await world.poll(), /sent \(\d+c, delivered\)/);
    const [part] = parts(world);
    const [{ id, text, linkPreview, wrongSender }] = wa.sent;
    assert.match(id, /^3EB0[0-9A-F]{18}$/);
    assert.deepEqual([id, part.state, part.sent_at % 1000], [part.send_key, 'sent', 0]);
    assert.equal(text, '*Friday*: see https://example.org/a');
    assert.deepEqual([linkPreview, wrongSender], [false, false]);
  });

  await t.test('is not repeated after a kill between the send and its record', async () => {
    wa.receive({ from: MARTA, text: 'add milk' });
    await pollUntilAccepted(linked);
    await world.poll();
    assert.equal(wa.sent.length, 2);
    assert.equal(parts(world).at(-1).state, 'sent');
    assert.equal(model.requests.length, 2);
  });

  await t.test('is not even tried again when the page has the ack', async () => {
    const count = wa.attempts.length;
    world.sql("UPDATE outbox SET state = 'sending' WHERE id = 1");
    await world.poll();
    assert.equal(parts(world)[0].state, 'sent');
    assert.equal(wa.attempts.length, count);
  });

  for (const fault of ['failSends', 'refuseSends']) {
    await t.test(`keeps its id through ${fault}`, async () => {
      const count = wa.attempts.length;
      wa[fault](1);
      wa.receive({ from: MARTA, text: 'again' });
      assert.match((await world.run(['poll'])).stdout, /not sent yet/);
      await world.poll();
      const [failed, sent] = wa.attempts.slice(count);
      assert.deepEqual([sent.id, sent.result], [failed.id, 'OK']);
    });
  }

  await t.test('to a blocked contact is given up, and the owner is told', async () => {
    wa.contact({ phone: RUI, blocked: true });
    wa.receive({ from: RUI, text: 'hello?' });
    await world.run(['poll']);
    assert.equal(wa.sent.at(-1).to, MARTA);
    assert.match(wa.sent.at(-1).text, /not delivered.*blocked/);
  });
});

test('under serve', async (t) => {
  const { world, wa, model, exchange, serve } = await startLinked(t);
  await serve();

  await t.test('typing shows while the model works', async () => {
    model.respond = async () => (await wa.waitFor(() => wa.typing.length), 'OK');
    await exchange({ text: 'think' });
    assert.deepEqual([wa.typing[0].to, wa.typing[0].state], [MARTA, 'composing']);
    await wa.waitFor(() => wa.seen.length);
  });

  await t.test('a long reply comes in order, in parts', async () => {
    const paragraphs = ['a', 'b'].map((letter) => `${letter} `.repeat(1500).trim());
    model.script(paragraphs.join('\n\n'));
    wa.receive({ from: MARTA, text: 'more' });
    assert.deepEqual((await wa.waitForSent(3)).slice(1).map(({ text }) => text), paragraphs);
    await lastPartIs(world, 'sent');
  });

  await t.test('a reload between a send and its ack repeats nothing', async () => {
    wa.dropAcks(1);
    wa.receive({ from: MARTA, text: 'once' });
    await wa.waitForSent(4);
    wa.reload();
    await lastPartIs(world, 'sent');
    assert.equal(wa.sent.length, 4);
  });

  await t.test('messages flow again after a reload and after a dropped connection', async () => {
    wa.reload();
    await exchange({ text: 'after the reload' });
    wa.disconnect();
    await exchange({ text: 'after the drop' });
    assert.equal(wa.pageLoads, 3);
  });
});

test('a number with no chat yet', async (t) => {
  const [brazilian, landline] = ['5547980000001', '15550100004'];
  const { world, wa } = await startLinked(t, {
    settings: { AUTHORIZED_NUMBERS: `${MARTA},${brazilian},${landline}` },
  });
  wa.contact({ phone: brazilian, onWhatsApp: false });
  wa.contact({ phone: landline, onWhatsApp: false });
  await world.status();
  for (const key of [brazilian, landline]) {
    world.sql(`
      INSERT INTO messages (chat_id, is_ours, sent_at, stored_at, state)
        SELECT id, 1, 1, 1, 'done' FROM chats WHERE key = '${key}';
      INSERT INTO outbox (chat_id, message_id, text, send_key, created_at)
        SELECT chat_id, max(id), 'olá', '3EB0${key}', ${Date.now()} FROM messages`);
  }
  await world.run(['poll']);
  assert.equal(wa.sent.find(({ text }) => text === 'olá').to, '554780000001');
  assert.match(parts(world)[1].problem, /not on WhatsApp/);
});

test('files', async (t) => {
  const files = { 'list.txt': 'milk', 'dot.png': PNG, 'broken.png': PNG.subarray(0, 20) };
  const linked = await startLinked(t, {
    whatsapp: { me: MARTA },
    settings: { AUTO_APPROVE: 'medium' },
  });
  const { world, wa, model, stored } = linked;
  for (const [name, data] of Object.entries(files)) world.write(`state/workspace/${name}`, data);
  const sentFiles = () => wa.sent.filter(({ file }) => file);
  function askFor(path) {
    model.script(call('send_file', { path }), 'Sent.');
    wa.receive({ from: 'me', text: `send me ${path}` });
  }

  await t.test('one is not repeated after a kill between the send and its record', async () => {
    askFor('list.txt');
    await pollUntilAccepted(linked);
    await world.poll();
    const [{ file, text, id }, ...others] = sentFiles();
    assert.deepEqual([file.type, file.name, String(file.data)], ['document', 'list.txt', 'milk']);
    assert.deepEqual([text, others, parts(world)[0].external_id], ['🤖', [], id]);
  });

  const expected = [
    ['the same file is sent again when asked for again', 'list.txt', 'document'],
    ['a picture goes as one', 'dot.png', 'image'],
    ['a broken picture goes as a document', 'broken.png', 'document'],
  ];
  for (const [name, path, type] of expected) {
    await t.test(name, async () => {
      const count = sentFiles().length;
      askFor(path);
      await world.poll();
      assert.deepEqual(sentFiles().slice(count).map(({ file }) => file.type), [type]);
    });
  }

  await t.test('none of them was taken for a message from the owner', () => {
    assert.deepEqual(stored("kind <> 'text'"), []);
  });
});

test('a question that first failed to go out counts from when it did', async (t) => {
  const { world, wa, model } = await startLinked(t);
  world.set({ AUTO_APPROVE: 'low' });
  model.script(call('write_file', { path: 'a.md', content: 'milk' }), 'Saved.');
  wa.failSends(1);
  wa.receive({ from: MARTA, text: 'note milk' });
  await world.run(['poll']);
  wa.receive({ from: MARTA, text: 'ok' });
  world.travel(15 * MINUTE);
  await world.poll();
  assert.equal(world.read('state/workspace/a.md'), null, 'she had not seen the question');
  wa.receive({ from: MARTA, text: 'yes' });
  await world.poll();
  assert.equal(world.read('state/workspace/a.md'), 'milk');
});

test("with a clock ahead of WhatsApp's, a message is read and a file goes once", async (t) => {
  const linked = await startLinked(t, {
    whatsapp: { now: () => Date.now() - HOUR },
    settings: { AUTO_APPROVE: 'medium' },
    files: { 'state/workspace/list.txt': 'milk' },
  });
  const { world, wa, model } = linked;
  model.script(call('send_file', { path: 'list.txt' }), 'Sent.');
  wa.receive({ from: MARTA, text: 'send the list' });
  await pollUntilAccepted(linked);
  await world.poll();
  assert.equal(wa.sent.filter(({ file }) => file).length, 1);
});

test("with a clock behind WhatsApp's, a yes counts", async (t) => {
  const { world, wa, model } = await startLinked(t, {
    whatsapp: { now: () => Date.now() + 2 * HOUR },
  });
  world.set({ AUTO_APPROVE: 'low' });
  model.script(call('write_file', { path: 'a.md', content: 'milk' }), 'Saved.');
  for (const text of ['note milk', 'yes']) {
    wa.receive({ from: MARTA, text });
    await world.poll();
  }
  assert.equal(world.read('state/workspace/a.md'), 'milk');
});
