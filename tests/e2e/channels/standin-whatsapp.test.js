// The WhatsApp stand-in keeps the awkward traits of the real page, on which other tests rely.
/* global document, window */
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, test } from 'node:test';
import { chromium } from 'playwright-core';
import { startWhatsApp } from '../../standins/whatsapp/index.js';

const MARTA = '15550100001';
const RUI = '15550100002';
const CHROME = 'Mozilla/5.0 (X11; Linux x86_64) Chrome/156.0.0.0 Safari/537.36';
let browser;

before(async () => {
  const executablePath = ['chromium-headless-shell', 'chromium']
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);
  assert.ok(executablePath, 'Chromium is on PATH');
  browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
});
after(() => browser?.close());

function addShorthands() {
  const load = (name) => window.require(`WAWeb${name}`);
  const chats = () => load('ChatCollection').ChatCollection.getModelsArray();
  const attempt = async (action) => {
    try {
      return await action();
    } catch (error) {
      return `${error.name}: ${error.message}`;
    }
  };
  async function rows(chat = chats()[0], count = 50) {
    const anchor = { remote: chat.id };
    return (await load('DBMessageFindLocal').msgFindBefore({ anchor, count })).messages;
  }
  async function send(text, id, chat = chats()[0]) {
    const action = load('SendTextMsgChatAction');
    const data = await action.createTextMsgData(chat, text);
    const { remote, participant } = data.id;
    data.id = new (load('MsgKey'))({ fromMe: true, remote, participant, id });
    return attempt(async () => (await action.addAndSendTextMsg(chat, data)).messageSendResult);
  }
  window.tools = { load, chats, attempt, rows, send };
}

/** Opens a fresh profile. `run(fn, argument)` calls fn(tools, argument) in the page. */
async function open(t, wa, { userAgent = CHROME, beforeLoad } = {}) {
  const page = await browser.newPage({ userAgent });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.addInitScript(addShorthands);
  if (beforeLoad) await page.addInitScript(beforeLoad);
  await page.goto(wa.url);
  const call = (fn, argument) => `(${fn})(tools, ${JSON.stringify(argument)})`;
  return {
    page,
    run: (fn, argument) => page.evaluate(call(fn, argument)),
    // Early in the load, window.require is absent or throws.
    until: (fn) => page.waitForFunction(`try { ${call(fn)} } catch { false }`),
  };
}

async function start(t, options) {
  const wa = await startWhatsApp({ linked: true, ...options });
  t.after(() => wa.close());
  return wa;
}

async function openReady(t, wa, options) {
  const tab = await open(t, wa, options);
  await wa.waitForReady();
  return tab;
}

async function reload(wa) {
  wa.reload();
  await wa.waitForReady();
}

const texts = async ({ rows }) => (await rows()).map((row) => row.body);

test('a headless user agent gets no app', async (t) => {
  const { page } = await open(t, await start(t), { userAgent: 'HeadlessChrome/156.0.0.0' });
  assert.match(await page.textContent('h1'), /update your browser/);
});

test('the QR is prefixed, rotates, runs out and can be refreshed', async (t) => {
  const wa = await start(t, { linked: false });
  const { page, run } = await open(t, wa, {
    beforeLoad: () => {
      window.setTimeout = (callback, ms, ...args) => void (window.fire = () => callback(...args));
    },
  });
  const first = await wa.waitForQr();
  assert.match(first, /^https:\/\/wa\.me\/settings\/linked_devices#2@([^,]+,){4}1$/);
  assert.equal(await page.evaluate(() => document.querySelector('[data-ref]').dataset.ref), first);
  assert.throws(() => wa.scan(first.split('#')[1]), /refuses/);

  await run(() => window.fire());
  await wa.waitFor(() => wa.qr !== first);
  assert.throws(() => wa.scan(first), /refuses/);
  await run(() => [1, 2, 3, 4, 5].forEach(() => window.fire()));
  assert.equal(await run(({ load }) => load('SocketModel').Socket.state), 'UNPAIRED_IDLE');
  await wa.waitFor(() => wa.qr === null);
  await run(({ load }) => load('BackendEventBus').BackendEventBus.triggerRefreshQR());
  await wa.waitForQr();
});

test('a scan reloads and syncs; a lost link or an unlink leads back to the QR', async (t) => {
  const wa = await start(t, { linked: false, history: [{ from: MARTA, text: 'last year' }] });
  const { page, run, until } = await open(t, wa);
  wa.scan(await wa.waitForQr());
  await wa.waitFor(() => wa.ready && wa.historySynced);
  assert.equal(wa.pageLoads, 2);
  const old = await run(async ({ rows }) => (await rows())[0]);
  assert.ok(old.isMdHistoryMsg && old.rowId < 1e9);

  wa.receive({ from: MARTA, text: 'today' });
  await wa.waitForStored();
  await page.evaluate(() => window.localStorage.clear());
  wa.reload();
  wa.scan(await wa.waitForQr());
  await wa.waitFor(() => wa.ready && wa.historySynced);
  const inHistory = await run(async ({ rows }) => (await rows()).map((row) => row.isMdHistoryMsg));
  assert.deepEqual(inHistory, [true, true]);

  wa.unlink();
  await wa.waitForQr();
  await until(({ load }) => load('UserPrefsMultiDevice').isRegistered() === false);
});

test('a pairing code can stall at the passkey', async (t) => {
  const wa = await start(t, { linked: false, passkey: true });
  const { run, until } = await open(t, wa);
  await wa.waitForQr();
  const code = await run(async ({ load }, phone) => {
    await load('AltDeviceLinkingApi').initializeAltDeviceLinking();
    return load('AltDeviceLinkingApi').startAltLinkingFlow(phone, true);
  }, wa.me.phone);
  wa.enterCode(code);
  await until(({ load }) => load('AltDeviceLinkingApi').getPairingType() === 'SHORTCAKE_PASSKEY');
  assert.equal(wa.linked, false);
  wa.approvePasskey();
  await wa.waitForReady();
});

test('only the first profile gets a ready-made link', async (t) => {
  const wa = await start(t);
  await openReady(t, wa);
  await open(t, wa);
  await wa.waitForQr();
});

test('missing modules throw early, are undefined later, and may arrive late', async (t) => {
  const wa = await start(t);
  wa.removeModule('WAWebDBMessageFindLocal');
  wa.removeModule('WAWebApiContact.getPhoneNumber');
  wa.delayModule('WAWebDownloadManager', 50);
  const goOnline = wa.goOffline();
  const { run, until } = await open(t, wa, {
    beforeLoad: () => {
      window.requireEarly = new Promise((resolve) => {
        const set = (require) => {
          Object.defineProperty(window, 'require', { value: require });
          resolve(window.tools.attempt(() => require('WAWebSocketModel')));
        };
        Object.defineProperty(window, 'require', { set, configurable: true });
      });
    },
  });
  assert.match(await run(() => window.requireEarly), /unknown module/);
  await until(({ load }) => load('SocketModel'));
  await until(({ load }) => load('ChatCollection') === undefined);
  goOnline();
  await wa.waitForReady();
  const found = await run(({ load }) => [
    load('DBMessageFindLocal'),
    Object.keys(load('ApiContact')),
  ]);
  assert.deepEqual(found, [undefined, ['getCurrentLid']]);
  await until(({ load }) => load('DownloadManager'));
});

test('ids are strict, keys have no _serialized, and models are accessors', async (t) => {
  const wa = await start(t);
  const id = wa.receive({ from: MARTA, lid: '900000000000001', text: 'hello' });
  const { run } = await openReady(t, wa);
  const seen = await run(async ({ load, chats, attempt }) => {
    const [message] = chats()[0].msgs.getModelsArray();
    const { from, to, id: key } = message;
    const MsgKey = load('MsgKey');
    return {
      key: [String(key), key._serialized],
      spread: [{ ...message }.body, { ...message }.__x_body],
      plus: await attempt(() => load('WidFactory').createWid('+15550100001@c.us')),
      text: await attempt(() => new MsgKey({ fromMe: true, remote: String(from), id: 'A' })),
      both: await attempt(() => new MsgKey({ ...key, from, to })),
    };
  });
  assert.deepEqual(seen.key, [`false_900000000000001@lid_${id}`, undefined]);
  assert.deepEqual(seen.spread, [undefined, 'hello']);
  assert.match(seen.plus, /invalid wid/);
  assert.match(seen.text, /not a wid/);
  assert.match(seen.both, /unclear/);
});

test('the backlog follows hasSynced, keeps its order and survives reloads once', async (t) => {
  const wa = await start(t);
  const release = wa.holdBacklog();
  const allowReceipts = wa.dropReceipts();
  for (const text of ['milk', 'eggs']) wa.receive({ from: MARTA, text, t: 1_800_000_000 });
  wa.revoke(wa.receive({ from: MARTA, text: 'oops' }));
  const { run, until } = await open(t, wa);
  await until(({ load }) => load('SocketModel')?.Socket.hasSynced);
  const early = await run(({ load, chats }) => [
    load('EventsWaitForOfflineDeliveryEnd').isOfflineDeliveryEnd(),
    chats().length,
  ]);
  assert.deepEqual(early, [false, 0]);
  release();
  await wa.waitForReady();
  assert.equal(wa.waiting, 4);

  allowReceipts();
  await reload(wa);
  assert.equal(wa.waiting, 0);
  const rows = await run(({ rows }) => rows());
  assert.deepEqual(rows.map((row) => row.body), ['milk', 'eggs', undefined]);
  assert.deepEqual([rows[0].rowId, rows[0].t], [1_000_000_001, rows[1].t]);
  const inMemory = await run(async ({ load, chats }) => {
    const atStart = chats()[0].msgs.length;
    await load('ChatLoadMessages').loadEarlierMsgs({ chat: chats()[0] });
    return [atStart, chats()[0].msgs.length];
  });
  assert.deepEqual(inMemory, [1, 3]);
});

test('a LID has a phone number only once it is mapped', async (t) => {
  const wa = await start(t);
  wa.contact({ phone: MARTA, lid: '900000000000001', mapped: false });
  wa.receive({ from: '900000000000001:7@lid', text: 'hello' });
  const { run } = await openReady(t, wa);
  const phone = ({ load, chats }) => load('ApiContact').getPhoneNumber(chats()[0].id)?.user;
  assert.equal(await run(phone), undefined);
  wa.contact({ phone: MARTA, mapped: true });
  await wa.waitForStored();
  assert.equal(await run(phone), MARTA);
});

test('late decryption, edits and revokes rewrite a row and fire events', async (t) => {
  const wa = await start(t);
  const { run } = await openReady(t, wa);
  await run(({ load }) => {
    window.events = [];
    for (const name of ['add', 'change:type', 'change:body']) {
      load('Collections').Msg.on(name, (message) => window.events.push(`${name} ${message.type}`));
    }
  });
  const first = async () => {
    await wa.waitForStored();
    return run(async ({ rows }) => (await rows())[0]);
  };
  const id = wa.receive({ from: MARTA, text: 'at 8', ciphertext: true });
  const sealed = await first();
  assert.deepEqual([sealed.type, sealed.body], ['ciphertext', undefined]);
  wa.decrypt(id);
  assert.equal((await first()).body, 'at 8');
  wa.edit(id, 'at 9');
  const edited = await first();
  assert.deepEqual([edited.body, edited.id.id], ['at 9', id]);
  wa.revoke(id);
  const revoked = await first();
  assert.notEqual(revoked.id.id, id);
  assert.deepEqual(
    [revoked.protocolMessageKey.id, revoked.rowId, revoked.t],
    [id, sealed.rowId, sealed.t],
  );
  assert.deepEqual(await run(() => window.events), [
    ...['add ciphertext', 'change:type chat', 'change:body chat', 'change:body chat'],
    ...['change:body revoked', 'change:type revoked'],
  ]);
});

test('a dropped connection resets the backlog flag and catches up', async (t) => {
  const wa = await start(t);
  const { run, until } = await openReady(t, wa);
  const goOnline = wa.goOffline();
  await until(({ load }) => !load('EventsWaitForOfflineDeliveryEnd').isOfflineDeliveryEnd());
  wa.receive({ from: MARTA, text: 'meanwhile' });
  goOnline();
  await wa.waitForReady();
  assert.deepEqual(await run(texts), ['meanwhile']);
});

test('expired messages are deleted at the next start', async (t) => {
  const wa = await start(t);
  wa.contact({ phone: MARTA, disappearing: 86_400 });
  wa.receive({ from: MARTA, text: 'old', t: 1_700_000_000 });
  wa.receive({ from: MARTA, text: 'new' });
  const { run } = await openReady(t, wa);
  await reload(wa);
  assert.deepEqual(await run(texts), ['new']);
});

test('failed sends resolve, and an id reaches its recipient once', async (t) => {
  const wa = await start(t);
  wa.receive({ from: MARTA, text: 'hello' });
  const { page, run } = await openReady(t, wa);
  const send = (id) => run(({ send }, bareId) => send('hi', bareId), id);
  const lastAck = () => run(({ chats }) => chats()[0].msgs.last().ack);
  wa.failSends(1);
  assert.deepEqual([await send('A'), await lastAck(), wa.sent], ['ERROR_NETWORK', 0, []]);
  assert.match(await send('A'), /^DuplicateMessageError/);
  const resend = ({ load, chats }) => load('ResendMsgAction').resendMsg(chats()[0].msgs.last());
  assert.deepEqual([await run(resend), await run(resend)], ['OK', undefined]);
  wa.refuseSends(1);
  assert.deepEqual([await send('B'), await lastAck()], ['ERROR_UNKNOWN', -1]);

  wa.dropAcks();
  const cut = assert.rejects(send('C'));
  await wa.waitForSent(2);
  page.on('dialog', (dialog) => dialog.accept());
  await reload(wa);
  await cut;
  assert.equal(await lastAck(), 0);
  await run(({ load, chats }) => load('SendMsgRecordAction').sendMsgRecord(chats()[0].msgs.last()));
  assert.deepEqual(wa.sent.map(({ to, id }) => [to, id]), [[MARTA, 'A'], [MARTA, 'C']]);
  assert.deepEqual(wa.attempts.map(({ repeat }) => repeat), [false, false, false, false, true]);
});

test('a group needs its metadata; mentions, quotes and the self-chat', async (t) => {
  const wa = await start(t);
  const quote = wa.receive({ from: 'me', group: 'Family', text: 'dinner?' });
  wa.receive({ from: RUI, group: 'Family', text: 'yes', quote, mentions: ['me'] });
  wa.receive({ from: 'me', text: 'note to self' });
  const { run } = await openReady(t, wa);
  const reply = await run(async ({ rows }) => JSON.parse(JSON.stringify((await rows())[1])));
  assert.deepEqual(
    [reply.mentionedJidList, reply.quotedParticipant, reply.quotedStanzaID],
    [[wa.me.lid], wa.me.lid, quote],
  );
  await run(async ({ send, chats }) => {
    await send('before the metadata', 'A');
    await send('after', 'B');
    await send('noted', 'C', chats()[1]);
  });
  assert.deepEqual(wa.sent.map(({ wrongSender }) => wrongSender), [true, false, false]);
  const own = await run(({ chats }) => chats()[1].msgs.map(({ id, ack }) => [String(id), ack]));
  assert.deepEqual(own[1], [`true_${wa.me.lid}_C_out`, 3]);
});

test('media has a thumbnail for a body and needs mimetype and downloadQpl', async (t) => {
  const wa = await start(t);
  wa.receive({ from: MARTA, text: 'look', file: { data: 'pixels', mimetype: 'image/png' } });
  const { run } = await openReady(t, wa);
  const seen = await run(async ({ load, rows, chats, attempt }) => {
    const [row] = await rows();
    const downloadQpl = { addAnnotations() {}, addPoint() {} };
    const { downloadManager } = load('DownloadManager');
    const download = (changes) =>
      attempt(async () => {
        const options = { ...row, downloadQpl, ...changes };
        return new TextDecoder().decode(await downloadManager.downloadAndMaybeDecrypt(options));
      });
    const file = new File(['a,b'], 'list.csv', { type: 'text/csv' });
    const data = await load('MediaOpaqueData').createFromData(file, file.type);
    const prepared = load('PrepRawMedia').prepRawMedia(data, { asDocument: true });
    await prepared.sendToChat({ chat: chats()[0], options: { caption: 'here' } });
    return {
      row,
      whole: await download({}),
      noType: await download({ mimetype: undefined }),
      noQpl: await download({ downloadQpl: undefined }),
    };
  });
  assert.match(seen.row.body, /^\/9j\//);
  assert.deepEqual([seen.row.caption, seen.whole], ['look', 'pixels']);
  assert.match(seen.noType, /^InvalidMediaFileType/);
  assert.match(seen.noQpl, /^TypeError/);
  const [{ text, file }] = wa.sent;
  assert.deepEqual([text, file.name, String(file.data)], ['here', 'list.csv', 'a,b']);
});

for (const focused of [true, false]) {
  test(`a page ${focused ? 'with' : 'without'} focus: presence and read receipts`, async (t) => {
    const wa = await start(t);
    wa.receive({ from: MARTA, text: 'hello' });
    const { run } = await openReady(t, wa, { beforeLoad: `document.hasFocus = () => ${focused}` });
    await run(({ send }) => send('hi', 'A'));
    assert.deepEqual(wa.presence, [focused ? 'available' : 'unavailable']);
    assert.equal(wa.seen.length, focused ? 1 : 0);
  });
}

test('a large account loads: 25 MB of script, 2,000 chats, a backlog of 1,000', async (t) => {
  const wa = await start(t, { heavy: true, chats: 2000 });
  for (let i = 0; i < 1000; i++) wa.receive({ from: MARTA, text: `message ${i}` });
  const { run } = await openReady(t, wa);
  const [chatCount, rowCount, bytes] = await run(async ({ chats, rows }) => [
    chats().length,
    (await rows(chats().at(-1), 2000)).length,
    performance.getEntriesByType('resource').reduce((sum, file) => sum + file.decodedBodySize, 0),
  ]);
  assert.deepEqual([chatCount, rowCount, Math.round(bytes / 5e6) * 5], [2001, 1000, 25]);
});
