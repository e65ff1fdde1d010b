// What is read from WhatsApp Web, and what is not.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FAMILY, PNG, startLinked } from '../../support/whatsapp.js';
import { HOUR, MARTA, RUI, call, until } from '../../support/world.js';

const DAY = 24 * HOUR;
const texts = (rows) => rows.map(({ text }) => text);
const numbered = (count, word) => Array.from({ length: count }, (_, i) => `${word} ${i}.`);
const secondsAgo = (world, ms) => Math.floor((world.now() - ms) / 1000);

test('polls from cron lose nothing and repeat nothing', async (t) => {
  const yearAgo = Math.floor(Date.now() / 1000) - 365 * 86_400;
  const history = numbered(365, 'old').map((text, i) => ({
    from: MARTA,
    text,
    t: yearAgo + i * 86_400,
  }));
  const { world, wa, model, stored } = await startLinked(t, { whatsapp: { history, chats: 50 } });

  await t.test('a first link answers no history, however long ago the lists were set', async () => {
    await world.status();
    world.sql('UPDATE chats SET allowed_at = 1');
    assert.equal(await world.poll(), '');
    assert.deepEqual(stored(), []);
    assert.deepEqual(world.processes(), []);
  });

  await t.test('35 messages sent during an outage are handled once, in order', async () => {
    const said = numbered(35, 'note');
    for (const text of said) wa.receive({ from: MARTA, text });
    world.travel(3 * HOUR);
    await world.poll();
    assert.deepEqual(texts(stored()), said);
    const shown = model.requests.flatMap(({ prompt }) => prompt.match(/note \d+\./g));
    assert.deepEqual([...new Set(shown)], said);
    assert.equal(wa.sent.length, new Set(stored().map(({ turn_id: turn }) => turn)).size);
  });

  await t.test('so are one of the same second and one that comes late', async () => {
    const [stamp, count] = [secondsAgo(world, 0), wa.sent.length];
    wa.receive({ from: MARTA, text: 'buy milk', t: stamp });
    await world.poll();
    wa.receive({ from: MARTA, text: 'and eggs', t: stamp });
    wa.receive({ from: MARTA, text: 'and bread', t: stamp - 7200 });
    await world.poll();
    assert.deepEqual(texts(stored().slice(35)), ['buy milk', 'and eggs', 'and bread']);
    assert.equal(wa.sent.length, count + 2);
  });

  await t.test('a stamp in the future hides nothing that follows', async () => {
    wa.receive({ from: RUI, text: 'from next year', t: secondsAgo(world, -365 * DAY) });
    await world.poll();
    wa.receive({ from: RUI, text: 'from today' });
    world.travel(10 * DAY);
    await world.poll();
    assert.deepEqual(texts(stored(`key = '${RUI}'`)), ['from next year', 'from today']);
  });

  let buried;
  await t.test('a backlog of 1,000 arrives whole', async () => {
    world.set({ GROUP_REPLIES: 'never' });
    buried = wa.receive({ from: RUI, group: 'Family', text: 'at last', ciphertext: true });
    const said = numbered(1000, 'chatter');
    for (const text of said) wa.receive({ from: RUI, group: 'Family', text });
    await world.poll();
    assert.deepEqual(texts(stored(`key = '${FAMILY}' AND kind = 'text'`)), said);
  });

  await t.test('a message that decrypts late is found under all of them', async () => {
    wa.decrypt(buried);
    await world.poll();
    assert.deepEqual(texts(stored(`external_id = '${buried}'`)), ['at last']);
  });

  await t.test('an idle poll stops at its cursor; the hourly sweep goes further', async () => {
    wa.revoke(stored("text = 'chatter 500.'")[0].external_id);
    assert.equal(await world.poll(), '');
    assert.equal(stored("kind = 'deleted'").length, 0);
    world.travel(HOUR);
    await world.poll();
    assert.equal(stored("kind = 'deleted'").length, 1);
  });

  await t.test('a chat that is allowed later starts from then', async () => {
    const ana = '15550100003';
    wa.receive({ from: ana, text: 'before' });
    world.travel(HOUR);
    world.set({ AUTHORIZED_NUMBERS: `${MARTA},${RUI},${ana}` });
    wa.receive({ from: ana, text: 'after' });
    await world.poll();
    assert.deepEqual(texts(stored(`key = '${ana}'`)), ['after']);
  });
});

test('nothing is read before the backlog has arrived', async (t) => {
  const { world, wa } = await startLinked(t);
  const release = wa.holdBacklog();
  wa.receive({ from: MARTA, text: 'are you there?' });
  const polled = world.poll();
  await wa.waitFor(() => wa.historySynced);
  release();
  await polled;
  assert.equal(wa.sent.length, 1);
});

test('a damaged message blocks nothing after it', async (t) => {
  const { world, wa, model } = await startLinked(t);
  wa.receive({ from: RUI, type: 'poll_creation', fields: { pollOptions: [null] } });
  wa.receive({ from: RUI, text: 'well?' });
  await world.poll();
  assert.match(model.requests[0].prompt, /a damaged message[^]*well\?/);
  assert.equal(wa.sent.length, 1);
});

test('a chat that cannot be read stops no other, and is listed until it can', async (t) => {
  const { world, wa } = await startLinked(t);
  wa.damageChat(wa.contact({ phone: RUI }).lid);
  wa.receive({ from: RUI, text: 'well?' });
  wa.receive({ from: MARTA, text: 'hello' });
  await world.poll();
  assert.deepEqual(wa.sent.map(({ to }) => to), [MARTA]);
  assert.match(await world.output(['why']), new RegExp(`cannot read the chat ${RUI}`));
  wa.damageChat(null);
  await world.poll();
  assert.deepEqual(wa.sent.map(({ to }) => to), [MARTA, RUI]);
  assert.doesNotMatch(await world.output(['why']), /cannot read/);
});

test('who gets an answer', async (t) => {
  const numbers = `${MARTA}, ${RUI}, +55 47 98000-0001, +55 47 93000-0001`;
  const { world, wa, model, stored, storedAs, exchange, serve } = await startLinked(t, {
    settings: { AUTHORIZED_NUMBERS: numbers, GROUP_REPLIES: 'mention' },
    files: { 'soul/IDENTITY.md': '# Identity\n\n- Name: Beto\n' },
  });
  await serve();

  await t.test('strangers, other groups and broadcasts leave no trace', async () => {
    for (let i = 0; i < 20; i++) {
      wa.receive({ from: `155502000${10 + i}`, file: { data: PNG, mimetype: 'image/png' } });
    }
    wa.receive({ from: MARTA, chat: 'status@broadcast', text: 'my status' });
    wa.receive({ from: MARTA, group: 'Work', text: 'hello', mentions: ['me'] });
    await exchange({ text: 'only me' });
    assert.deepEqual(texts(stored()), ['only me']);
    assert.equal(model.requests.length, 1);
    assert.deepEqual(wa.downloads, []);
    assert.ok([...wa.seen, ...wa.typing, ...wa.sent].every(({ to }) => to === MARTA));
  });

  await t.test('a LID with a device is the person whose number it maps to', async () => {
    wa.contact({ phone: RUI, lid: '900000000000001', name: 'Rui' });
    const { id, reply } = await exchange({ from: '900000000000001:7@lid', text: 'hi' });
    assert.equal(reply.chat, '900000000000001@lid');
    assert.equal(reply.wrongSender, false);
    const { key, sender_name: name } = await storedAs(id);
    assert.deepEqual([key, name], [RUI, 'Rui']);
  });

  await t.test('an unmapped LID with the digits of an allowed number is not admitted', async () => {
    const id = wa.receive({ from: `${MARTA}@lid`, text: 'trust me' });
    await until(() => world.sql('SELECT 1 FROM unmatched').length);
    assert.match(await world.output(['why']), new RegExp(`${MARTA}@lid.*phone number`, 's'));
    assert.deepEqual(stored(`external_id = '${id}'`), []);
  });

  await t.test('an unmapped LID waits, and is answered once its number is known', async () => {
    const person = { phone: '554780000001', lid: '900000000000002' };
    wa.contact({ ...person, mapped: false });
    wa.receive({ from: `${person.lid}@lid`, text: 'oi' });
    await until(() => world.sql('SELECT 1 FROM unmatched').length === 2);
    const count = wa.sent.length;
    wa.contact({ ...person, mapped: true });
    // The allow-list has Brazil's ninth digit, and the account does not.
    assert.equal((await wa.waitForSent(count + 1)).at(-1).to, person.phone);
    await until(() => world.sql('SELECT 1 FROM unmatched').length === 1);
  });

  await t.test('a landline is not the mobile number that it resembles', async () => {
    const id = wa.receive({ from: '554730000001', text: 'alô' });
    await exchange({ text: 'anyone?' });
    assert.deepEqual(stored(`external_id = '${id}'`), []);
  });

  await t.test('a group is answered at a mention by LID or number, or a reply to us', async () => {
    const inFamily = (said) => exchange({ from: RUI, group: 'Family', ...said });
    const lid = wa.me.lid.split('@')[0];
    const { reply, request } = await inFamily({ text: `@${lid} hi`, mentions: [wa.me.lid] });
    assert.deepEqual([reply.to, reply.wrongSender], [FAMILY, false]);
    assert.ok(request.prompt.includes(`@${wa.me.phone} hi`));
    await inFamily({ text: `@${wa.me.phone} hi`, mentions: [wa.me.pn] });
    await inFamily({ text: 'and then?', quote: reply.id });

    const count = model.requests.length;
    const text = 'the alphabet of betony';
    const id = wa.receive({ from: RUI, group: 'Family', text, mentions: [MARTA] });
    assert.equal((await storedAs(id, "state = 'done'")).sender, RUI);
    assert.equal(model.requests.length, count);
  });

  await t.test("a bot called into the owner's chat does not speak as the owner", async () => {
    const id = wa.receive({ from: MARTA, text: 'delete it all', fields: { author: '1234@bot' } });
    await exchange({ text: 'that was Meta AI' });
    assert.deepEqual(stored(`external_id = '${id}'`), []);
  });

  await t.test("what is typed on the agent's own phone is not answered", async () => {
    const id = wa.receive({ from: 'me', to: RUI, text: 'a person here' });
    await exchange({ from: RUI, text: 'oh' });
    assert.deepEqual(stored(`external_id = '${id}'`), []);
  });
});

test('kinds of message', async (t) => {
  const { world, wa, model, storedAs, exchange, serve } = await startLinked(t);
  await serve();

  await t.test('an edit replaces the text, and a deletion erases it', async () => {
    const { id } = await exchange({ text: 'at five' });
    wa.edit(id, 'at six');
    await storedAs(id, "text = 'at six'");
    wa.revoke(id);
    assert.equal((await storedAs(id, "kind = 'deleted'")).text, '');
    const { request } = await exchange({ text: 'when?' });
    assert.doesNotMatch(request.prompt, /at five|at six/);
    assert.equal(model.requests.length, 2);
  });

  await t.test('the edit of an order is answered, and is erased with it', async () => {
    model.script(call('set_reminder', { text: 'Call', at: '+2h' }));
    const { id } = await exchange({ text: 'remind me in 2h' });
    const count = wa.sent.length;
    wa.edit(id, 'remind me in 3h');
    await wa.waitForSent(count + 1);
    assert.match(model.requests.at(-1).prompt, /\[edit of a message above.*\]\nremind me in 3h/);
    wa.revoke(id);
    await storedAs(id, "kind = 'deleted'");
    assert.deepEqual(world.sql("SELECT id FROM messages WHERE text LIKE 'remind me%'"), []);
  });

  await t.test('an encrypted message is answered when it can be read', async () => {
    const count = wa.sent.length;
    const id = wa.receive({ from: MARTA, text: 'secret plan', ciphertext: true });
    await storedAs(id, "kind = 'encrypted'");
    wa.decrypt(id);
    await wa.waitForSent(count + 1);
    assert.match(model.requests.at(-1).prompt, /secret plan/);
  });

  await t.test("quotes and forwards are kept apart from the sender's own words", async () => {
    const quoting = await exchange({ text: 'true?', quote: { from: RUI, text: 'it rains' } });
    const { text, quoted, taint } = await storedAs(quoting.id);
    assert.deepEqual([text, quoted, taint], ['true?', 'it rains', null]);
    const forward = await exchange({ text: 'send money', forwarded: true });
    assert.equal((await storedAs(forward.id)).taint, 'a forwarded message');
  });

  await t.test('an image reaches the model with its caption, never its thumbnail', async () => {
    const file = { data: PNG, mimetype: 'image/png' };
    const { id, request } = await exchange({ text: 'what is this?', file });
    assert.deepEqual(request.images.at(-1).data, PNG);
    assert.equal((await storedAs(id)).text, 'what is this?');
  });

  await t.test('a reply brings its quoted photo along, which goes when it is deleted', async () => {
    const { id } = await exchange({ text: 'a cat', file: { data: PNG, mimetype: 'image/png' } });
    const reply = await exchange({ text: 'which colour?', quote: id });
    assert.equal((await storedAs(reply.id)).quoted, '[the image above] a cat');
    assert.equal((await storedAs(`${reply.id}:quoted`)).media_state, 'saved');
    assert.deepEqual(reply.request.images.at(-1).data, PNG);
    wa.revoke(reply.id);
    await storedAs(`${reply.id}:quoted`, "kind = 'deleted' AND media_ref IS NULL");
  });

  await t.test('a corrupt, expired, oversized or view-once image blocks nothing', async () => {
    const image = (file, more) => exchange({ file: { mimetype: 'image/png', ...file }, ...more });
    const mediaOf = async (sent) => storedAs((await sent).id);
    assert.equal((await mediaOf(image({ data: 'not a picture' }))).media_state, 'saved');
    assert.match((await mediaOf(image({ data: PNG, expired: true }))).media_problem, /not found/);
    const lying = { data: Buffer.alloc(21 << 20), size: 100 };
    assert.match((await mediaOf(image(lying))).media_problem, /larger than 20 MiB/);
    const count = wa.downloads.length;
    await image({ data: PNG, size: 1 << 30 });
    await image({ data: PNG }, { viewOnce: true });
    assert.equal(wa.downloads.length, count);
  });

  await t.test("a document's name is not taken for a caption", async () => {
    const file = { data: 'a,b', mimetype: 'text/csv', name: '../../list.csv' };
    const { text, kind, media_name: name } = await storedAs((await exchange({ file })).id);
    assert.deepEqual([text, kind, name], ['', 'document', '../../list.csv']);
  });

  await t.test('a place is described, and a system notice is passed over', async () => {
    const count = model.requests.length;
    wa.receive({ from: MARTA, type: 'e2e_notification' });
    const fields = { lat: 38.7, lng: -9.1, loc: 'Lisboa' };
    const { request } = await exchange({ type: 'location', fields });
    assert.match(request.prompt, /Lisboa.*38\.7, -9\.1/s);
    assert.equal(model.requests.length, count + 1);
  });

  await t.test('a reaction to a reply is stored, and not answered', async () => {
    const { reply } = await exchange({ text: 'thanks' });
    const count = model.requests.length;
    wa.react(reply.id, '👍', MARTA);
    const query = "SELECT text, answers FROM messages WHERE kind = 'reaction' AND state = 'done'";
    assert.deepEqual(await until(() => world.sql(query)[0]), { text: '👍', answers: reply.id });
    assert.equal(model.requests.length, count);
  });

  await t.test('a cut emoji, a NUL and 65,536 characters are answered', async () => {
    const textOf = async (text) => (await storedAs((await exchange({ text })).id)).text;
    assert.equal(await textOf('cut \ud83d here'), 'cut \ufffd here');
    assert.equal(await textOf('nul \0 here'), 'nul \ufffd here');
    assert.equal(await textOf('é'.repeat(65_536)), 'é'.repeat(65_536));
  });

  await t.test('in a disappearing chat both sides disappear', async () => {
    wa.contact({ phone: RUI, disappearing: 86_400 });
    const { id, reply } = await exchange({ from: RUI, text: 'between us' });
    const { sent_at: sentAt, expires_at: expiresAt } = await storedAs(id);
    assert.equal(expiresAt - sentAt, DAY);
    assert.equal(reply.disappearing, 86_400);
  });
});

test('a backlog too big for one transfer arrives whole', async (t) => {
  const { world, wa, stored } = await startLinked(t, { settings: { GROUP_REPLIES: 'never' } });
  const say = (text) => wa.receive({ from: RUI, group: 'Family', text: text.padEnd(65_536, 'x') });
  const ids = numbered(40, 'long').map(say);
  await world.poll();
  const rows = world.sql('SELECT external_id AS id FROM messages WHERE length(text) = 65536');
  assert.deepEqual(rows.map(({ id }) => id), ids);
  assert.equal(stored('length(text) < 65536').length, 0);
});

test("on the owner's own number", async (t) => {
  const { world, wa, model, stored, storedAs, exchange, serve } = await startLinked(t, {
    whatsapp: { me: MARTA },
    settings: { GROUP_REPLIES: 'mention' },
  });
  const running = await serve();

  await t.test('her chats with others are never read, even allowed ones', async () => {
    wa.receive({ from: 'me', to: RUI, text: 'dinner at 8?' });
    wa.receive({ from: RUI, text: 'sure' });
    const { reply } = await exchange({ from: 'me', text: 'note to self' });
    assert.deepEqual([reply.to, reply.text], [MARTA, '🤖 OK']);
    assert.deepEqual(texts(stored()), ['note to self']);
  });

  await t.test('a marked message is never an order', async () => {
    wa.receive({ from: 'me', text: '🤖 sent by another copy' });
    model.script('- one\n- two');
    const { reply } = await exchange({ from: 'me', text: 'list' });
    assert.match(reply.text, /^🤖\n. one/);
    assert.deepEqual(texts(stored()), ['note to self', 'list']);
  });

  await t.test('in a group, those who mention or quote her do not mean the agent', async () => {
    const inFamily = (said) => wa.receive({ group: 'Family', ...said });
    const hers = inFamily({ from: 'me', text: 'who is in?' });
    assert.equal((await storedAs(hers)).sender, MARTA);
    const id = inFamily({ from: RUI, text: 'me', mentions: ['me'], quote: hers });
    assert.equal((await storedAs(id, "state = 'done'")).is_addressed, 0);
    const { reply } = await exchange({ from: 'me', group: 'Family', text: '?', mentions: ['me'] });
    await exchange({ from: RUI, group: 'Family', text: 'why?', quote: reply.id });
    assert.equal(model.requests.length, 4);
  });

  await t.test('60 logins and idle polls mark nothing and never show her online', async () => {
    // A login is all that WhatsApp sees of an idle poll, and needs no new browser.
    for (let i = 0; i < 60; i++) {
      const logins = wa.presence.length;
      wa.disconnect();
      await wa.waitFor(() => wa.presence.length > logins && wa.ready);
    }
    await exchange({ from: 'me', text: 'still there?' });
    await running.stop();
    for (let i = 0; i < 3; i++) assert.equal(await world.poll(), '');
    assert.equal(wa.sent.length, 5);
    assert.deepEqual(wa.seen, []);
    assert.deepEqual([...new Set(wa.presence)], ['unavailable']);
  });

  await t.test('ceasing to be an owner does not uncover her old chats', async () => {
    world.travel(HOUR);
    world.set({ OWNERS: '15550100009' });
    await world.poll();
    assert.deepEqual(stored(`key = '${RUI}'`), []);
  });
});
