// A stand-in for WhatsApp Web on loopback: the page, its servers, the phone and everyone else.
//
//   const wa = await startWhatsApp({ linked: true });
//   wa.receive({ from: '15550100001', text: 'hello' });
//   ...point the browser at wa.url...
//   const [reply] = await wa.waitForSent(1);
//   await wa.close();
//
// An address is a phone number, a LID ('900000000000001@lid', perhaps with ':7' for a device) or
// 'me'. Everyone has a LID, and chats use it unless contact() says otherwise.
//
// Options
//   linked          the first fresh profile gets the link as it loads; a later one sees the QR
//   me              the account's number, or { phone, lid, addressing }; default '15550100000'
//   history         messages as for receive(), oldest first, that come with the first sync;
//                   so does all that was said before a link was made, also after an unlink
//   chats           how many more chats, of one old message each, come with it
//   heavy           also serve 25 MB of script: 9,500 modules in 5 cacheable files
//   passkey         a scan or code stalls at the passkey stage until approvePasskey()
//   qrMs            life of the first QR and of the other five; default [60000, 20000]
//   qrInPage        false leaves out the data-ref element
//   backlogDelayMs  time from hasSynced to the backlog; default 25
//   upkeepMs        how long the page's upkeep takes once it is ready; default 1500
//   isBusiness      "What's new" opens three seconds late, as a business account's does
//   onConnect       called whenever a page connects
//   now, version, port   the server's clock in ms, the build, and a fixed port
//
// The phone
//   qr, pairingCode        what the page offers now, or null; await waitForQr() for the first
//   scan(text = qr), enterCode(code)   link; they throw unless given exactly what is on offer
//   approvePasskey(), unlink(), link()   link() offers the link to the next fresh profile
//   me ({ phone, pn, lid }), linked, historySynced, connected, ready, waiting (stanzas not stored)
//
// The world
//   contact({ phone, lid, name, addressing: 'lid' | 'phone', mapped, disappearing, blocked,
//     onWhatsApp })  adds or changes a person, gives { pn, lid }. With mapped: false the page
//     lacks the number behind the LID, until a later call says true. `disappearing` is in seconds.
//   group({ name, id, members, addressing, disappearing })  gives the group's id
//   receive({ from, text, ... })  gives the message's bare id. Other fields:
//     group (a name or id), chat (any other id, such as 'status@broadcast'), name, lid, id, t,
//     to (with from: 'me', typed on the phone; without `to` it is the message-yourself chat),
//     quote (a message id, or { from, text }), mentions (addresses; full ids are kept as given),
//     forwarded, viewOnce, ciphertext (unreadable until decrypt), type, fields (raw model fields),
//     file: { data, mimetype, name, size, duration, expired }, for which `text` is the caption
//   edit(id, text), revoke(id), react(id, emoji, from), decrypt(id), ack(id, level)
//
// Records, which are live arrays
//   sent       what recipients got: { chat, to, id, text, file: { type, name, mimetype, data },
//              from, wrongSender, quote, mentions, linkPreview, disappearing }. `chat` is the id
//              that was used, and `to` the bare phone number or the group's id.
//   attempts   every send that reached the server: the same, with `result` and `repeat`
//   typing { chat, to, state }, seen { chat, to }, reactions { chat, to, id, emoji },
//   presence ('available' | 'unavailable'), downloads { id }, upkeep { load },
//   rotations { load } (uploads of a new key, due every 27 days),
//   loads { userAgent, hasWaitedForMutex, isPersistent }; pageLoads counts them; diagnostics
//   dialog     the name of the one that the page has open, or null; dialogs has each change
//   waitForSent(n), waitForReady(), waitForStored(), waitFor(condition)   all take a timeout in ms
//
// The page announces 'available' at each login if document.hasFocus() is true, as it is headless.
// While it is unavailable, a send does not mark the chat seen.
//
// Faults
//   failSends(n, result = 'ERROR_NETWORK')   the next n sends reach nobody and resolve with result
//   refuseSends(n, code = 463)               the server refuses them: ack -1, ERROR_UNKNOWN
//   dropAcks(n = 1)                          they are delivered, but the page never hears so
//   clearSendFaults()                        n may be Infinity until then
//   onAccept(hook)                           awaited after a send is delivered and before its ack
//   holdBacklog(), holdHistory(), dropReceipts(), goOffline()   each gives a function that ends it
//   refuseLogin(code | state | null)         401, 403, 406 log out; 402 bans for 8 hours;
//                                            405 stalls; or 'TOS_BLOCK'
//   challenge('PASSKEY' | null)              the open page is asked for one, or has given it
//   reload(), disconnect()                   act on the open page
//   damageChat(id | null)                    from the next load, reading its stored rows fails
//   removeModule('Name' | 'Name.export'), delayModule(name, ms), restoreModules()   from next load
//     With 'prefetched' for ms, it comes with the code of other screens.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';
import { Service } from './service.js';
import { createSite } from './site.js';
import { World } from './world.js';

const DEFAULTS = {
  me: '15550100000',
  history: [],
  chats: 0,
  qrMs: [60_000, 20_000],
  qrInPage: true,
  backlogDelayMs: 25,
  upkeepMs: 1500,
  now: () => Date.now(),
  version: '2.3000.1048032155',
  port: 0,
};
const DAY_S = 86_400;

function firstSync(world, { chats, history }) {
  const filler = Array.from({ length: chats }, (_, i) => ({
    from: String(15557000000 + i),
    text: `Old message ${i}`,
  }));
  const t = world.now() - DAY_S;
  return [...filler, ...history].map((said) => world.compose({ t, ...said }).stanza);
}

function waits(service) {
  const waitFor = (condition, timeoutMs = 60_000) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        service.off('change', check);
        const sent = JSON.stringify(service.records.sent.map(({ text }) => text));
        reject(new Error(`WhatsApp stand-in: timed out on ${condition}; sent so far: ${sent}`));
      }, timeoutMs);
      function check() {
        const value = condition();
        if (!value) return;
        clearTimeout(timer);
        service.off('change', check);
        resolve(value);
      }
      service.on('change', check).once('close', () => clearTimeout(timer));
      check();
    });
  const { sent } = service.records;
  return {
    waitFor,
    waitForSent: (count = 1, ms) => waitFor(() => sent.length >= count && [...sent], ms),
    waitForQr: (ms) => waitFor(() => service.page?.qr, ms),
    waitForReady: (ms) => waitFor(() => service.page?.ready, ms),
    waitForStored: (ms) => waitFor(() => service.queue.size === 0, ms),
  };
}

function phone(service, world, options) {
  const confirm = () => (options.passkey ? service.tell('passkey') : service.pair());
  return {
    scan(text = service.page?.qr) {
      if (!text || text !== service.page?.qr) throw new Error('the phone refuses this QR');
      confirm();
    },
    enterCode(code) {
      const { code: offered, codePhone, codeExpiry } = service.page ?? {};
      const isOurs = `${codePhone}@c.us` === world.me.pn;
      if (code.replace('-', '') !== offered || !isOurs || world.now() > codeExpiry) {
        throw new Error('the phone refuses this code');
      }
      confirm();
    },
    approvePasskey: () => service.pair(),
    unlink: () => service.unlink(),
    link() {
      if (!service.link) service.newLink();
      service.linkOffered = true;
    },
  };
}

function people(service, world) {
  return {
    contact(details) {
      const person = world.contact(details);
      service.deliver([{ kind: 'chat', people: [world.card(person)] }]);
      return { pn: person.pn, lid: person.lid };
    },
    group(details) {
      const group = world.group(details);
      const cards = group.members.map((member) => world.card(world.person(member)));
      service.deliver([{ kind: 'chat', chat: world.chatRow(group), people: cards }]);
      return group.id;
    },
    receive(said) {
      const { id, stanza } = world.compose(said);
      service.deliver([stanza]);
      return id;
    },
    edit: (id, text) => service.deliver(world.edit(id, text)),
    revoke: (id) => service.deliver(world.revoke(id)),
    react: (id, emoji, from) => service.deliver(world.react(id, emoji, from)),
    decrypt: (id) => service.deliver([world.change(id, world.find(id).content)]),
    ack: (id, ack) => service.deliver([world.change(id, { ack })]),
  };
}

function faults(service) {
  const disconnect = () => {
    service.page?.socket.terminate();
    service.page = null;
  };
  const hold = (what) => {
    service.holds.add(what);
    return () => {
      service.holds.delete(what);
      service.flush();
    };
  };
  const spoil = (count, fault) =>
    void service.sendFaults.push(...Array(Math.min(count, 10_000)).fill(fault));
  return {
    failSends: (count, result = 'ERROR_NETWORK') => spoil(count, { result }),
    refuseSends: (count, code = 463) => spoil(count, { result: 'ERROR_UNKNOWN', code }),
    dropAcks: (count = 1) => spoil(count, { result: 'NO_ACK' }),
    clearSendFaults: () => void (service.sendFaults = []),
    onAccept: (hook) => void (service.onAccept = hook),
    holdBacklog: () => hold('backlog'),
    holdHistory: () => hold('history'),
    dropReceipts: () => hold('receipts'),
    goOffline() {
      disconnect();
      return hold('network');
    },
    refuseLogin: (refusal) => void (service.loginRefusal = refusal),
    challenge: (type) => service.tell('challenge', { challenge: type && { challenge_type: type } }),
    reload() {
      service.tell('reload');
      if (service.page) service.page.ready = service.page.live = false;
    },
    disconnect,
    damageChat: (id) => void (service.damagedChat = id),
    removeModule: (name) => void service.removed.add(name),
    delayModule: (name, ms) => void (service.delayed[name] = ms),
    restoreModules() {
      service.removed.clear();
      service.delayed = {};
    },
  };
}

export async function startWhatsApp(given = {}) {
  const options = { ...DEFAULTS, ...given };
  const world = new World(options);
  const service = new Service(world, options);
  service.past = firstSync(world, options);

  const server = createServer(createSite(service, world, options));
  const sockets = new WebSocketServer({ server });
  sockets.on('connection', (socket) => service.accept(socket));
  sockets.on('connection', () => options.onConnect?.());
  await once(server.listen(options.port, '127.0.0.1'), 'listening');

  const whatsapp = {
    url: `http://127.0.0.1:${server.address().port}/`,
    me: { phone: world.recipient(world.me.pn), pn: world.me.pn, lid: world.me.lid },
    ...service.records,
    ...waits(service),
    ...phone(service, world, options),
    ...people(service, world),
    ...faults(service),
    get qr() { return service.page?.qr ?? null; },
    get pairingCode() { return service.page?.code ?? null; },
    get dialog() { return service.records.dialogs.at(-1) ?? null; },
    get linked() { return service.link !== null; },
    get historySynced() { return Boolean(service.historySynced); },
    get connected() { return service.page !== null; },
    get ready() { return Boolean(service.page?.ready); },
    get waiting() { return service.queue.size; },
    get pageLoads() { return service.records.loads.length; },
    async close() {
      service.emit('close');
      for (const socket of sockets.clients) socket.terminate();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  if (options.linked) whatsapp.link();
  return whatsapp;
}
