// WhatsApp's servers: one account, one linked device, its queue, and a record of all that it does.
import { randomBytes, randomInt } from 'node:crypto';
import { EventEmitter } from 'node:events';

const BATCH = 200;
const CODE_LETTERS = '123456789ABCDEFGHJKLMNPQRSTVWXYZ';
const CODE_LIFE_S = 180;
const BAN_S = 8 * 3600;
const RECORDS = `sent attempts typing seen presence downloads reactions loads upkeep diagnostics
  dialogs rotations`.split(/\s+/);

export class Service extends EventEmitter {
  records = Object.fromEntries(RECORDS.map((name) => [name, []]));
  queue = new Map();
  /** Every stanza so far, as the phone remembers it. A new link gets these as its history. */
  past = [];
  sendFaults = [];
  removed = new Set();
  damagedChat = null;
  delayed = {};
  holds = new Set();
  /** The connected page: `{ socket, loggedIn, wants, live, ready, qr, code }`. */
  page = null;
  link = null;
  #count = 0;
  #accepted = new Set();

  constructor(world, options) {
    super().setMaxListeners(0);
    Object.assign(this, { world, options });
  }

  record(name, entry) {
    this.records[name].push(entry);
    this.emit('change');
  }

  pageSettings() {
    const { version, qrMs, qrInPage, upkeepMs, isBusiness } = this.options;
    const offeredLink = this.linkOffered ? this.link : null;
    const { removed, delayed, damagedChat } = this;
    const faults = { removed: [...removed], delayed, damagedChat };
    return { version, qrMs, qrInPage, upkeepMs, isBusiness, offeredLink, ...faults };
  }

  tell(op, fields) {
    this.page?.socket.send(JSON.stringify({ op, ...fields }));
  }

  newLink() {
    const { pn, lid } = this.world.me;
    this.historySynced = false;
    const { past } = this;
    this.history = past.map((stanza, i) => ({ ...stanza, placeFromEnd: past.length - i }));
    this.queue.clear();
    return (this.link = { token: randomBytes(16).toString('hex'), pn, lid });
  }

  pair() {
    this.page.qr = this.page.code = null;
    this.tell('paired', this.newLink());
  }

  unlink() {
    this.link = null;
    this.queue.clear();
    if (this.page?.loggedIn) this.tell('refused', { code: 401 });
    if (this.page) this.page.live = this.page.ready = this.page.loggedIn = false;
  }

  /** A stanza stays queued, and is delivered again at each login, until the page has stored it. */
  deliver(stanzas) {
    this.past.push(...stanzas);
    if (!this.link) return;
    const numbered = stanzas.map((stanza) => ({ ...stanza, number: ++this.#count }));
    for (const stanza of numbered) this.queue.set(stanza.number, stanza);
    if (this.page?.live) this.tell('stanzas', { stanzas: numbered });
  }

  /** Gives the page what it has asked for, unless a test holds it back. */
  flush() {
    const due = (what) => !this.holds.has(what) && this.page?.wants.delete(what);
    if (due('history')) this.tell('history', { stanzas: this.history });
    if (!due('backlog')) return;
    const waiting = [...this.queue.values()];
    for (let at = 0; at < waiting.length; at += BATCH) {
      this.tell('stanzas', { stanzas: waiting.slice(at, at + BATCH) });
    }
    this.tell('backlogEnd');
    this.page.live = true;
  }

  accept(socket) {
    socket.on('error', () => socket.terminate());
    if (this.holds.has('network')) return socket.terminate();
    const page = (this.page = { socket, wants: new Set() });
    socket.on('close', () => {
      if (this.page === page) this.page = null;
      this.emit('change');
    });
    socket.on('message', async (text) => {
      if (this.page !== page) return;
      const { op, question, ...fields } = JSON.parse(text);
      const answer = await this.#handlers[op](fields, page);
      if (question && answer) socket.send(JSON.stringify({ question, ...answer }));
      this.emit('change');
    });
  }

  #describe(id, data) {
    const { world } = this;
    const place = world.groups.get(data.to) ?? world.people.get(data.to);
    const { type, filename: name, mimetype, directPath } = data;
    return {
      chat: data.to,
      to: world.recipient(data.to),
      id,
      text: type === 'chat' ? data.body : data.caption,
      file: directPath && { type, name, mimetype, data: world.files.get(directPath).data },
      from: data.from,
      wrongSender: data.from !== world.idOf(world.me, place ?? {}),
      quote: data.quotedStanzaID,
      mentions: data.mentionedJidList ?? [],
      linkPreview: data.subtype === 'url' || Boolean(data.matchedText),
      disappearing: data.ephemeralDuration,
    };
  }

  async #send({ id, data }) {
    const message = this.#describe(id, data);
    const blocked = this.world.people.get(data.to)?.blocked;
    const fault = blocked ? { result: 'BLOCKED', blocked } : this.sendFaults.shift();
    const repeat = this.#accepted.has(`${data.to} ${id}`);
    this.record('attempts', { ...message, repeat, result: fault?.result ?? 'OK' });
    if (fault && fault.result !== 'NO_ACK') return fault;
    // A repeated id reaches nobody, yet its sender sees success.
    if (!repeat) {
      this.#accepted.add(`${data.to} ${id}`);
      this.past.push(this.world.noteSent(id, data));
      this.record('sent', message);
      await this.onAccept?.(message);
    }
    return fault ? null : { result: 'OK', t: this.world.now() };
  }

  #recordInChat = (name) => (entry) => {
    this.record(name, { ...entry, to: this.world.recipient(entry.chat) });
    return {};
  };

  #handlers = {
    hello: ({ token }, page) => {
      if (token === null) {
        const refs = Array.from({ length: 6 }, () => `2@${randomBytes(60).toString('base64')}`);
        return this.tell('refs', { refs });
      }
      const refusal = token === this.link?.token ? this.loginRefusal : 401;
      if (typeof refusal === 'string') return this.tell('state', { state: refusal });
      if (refusal) return this.tell('refused', { code: refusal, expire: BAN_S });
      this.linkOffered = false;
      page.loggedIn = true;
      this.tell('welcome', { waiting: this.queue.size, t: this.world.now() });
    },
    qr: ({ text }, page) => void (page.qr = text),
    pairingCode: ({ phone }, page) => {
      if (page.loggedIn || !/^[1-9]\d{6,14}$/.test(phone)) return {};
      page.codePhone = phone;
      page.codeExpiry = this.world.now() + CODE_LIFE_S;
      page.code = Array.from({ length: 8 }, () => CODE_LETTERS[randomInt(32)]).join('');
      return { code: page.code };
    },
    history: (_, page) => {
      page.wants.add('history');
      this.flush();
    },
    historyStored: () => void (this.historySynced = true),
    backlog: (_, page) => {
      setTimeout(() => {
        page.wants.add('backlog');
        this.flush();
      }, this.options.backlogDelayMs);
    },
    stored: ({ numbers }) => {
      if (!this.holds.has('receipts')) for (const number of numbers) this.queue.delete(number);
    },
    ready: ({ hasWaitedForMutex }, page) => {
      page.ready = true;
      Object.assign(this.records.loads.at(-1), { hasWaitedForMutex });
    },
    storage: (fields) => void Object.assign(this.records.loads.at(-1), fields),
    diagnostics: ({ line }) => this.record('diagnostics', line),
    keptUp: () => this.record('upkeep', { load: this.records.loads.length }),
    rotation: () => this.record('rotations', { load: this.records.loads.length }),
    dialog: ({ name }) => this.record('dialogs', name),
    logout: () => this.unlink(),
    group: ({ id }) => {
      const { world } = this;
      const group = world.group(id);
      const ids = ['me', ...group.members].map((who) => world.idOf(world.person(who), group));
      const isLidAddressingMode = group.addressing === 'lid';
      return { subject: group.name, isLidAddressingMode, members: [...new Set(ids)] };
    },
    lookUp: ({ id }) => {
      const { world } = this;
      if (world.groups.has(id)) return { chat: world.chatRow(world.group(id)) };
      const person = /@(c\.us|lid)$/.test(id) && world.person(id);
      if (!person || person.onWhatsApp === false) return {};
      if (id === person.pn) person.mapped = true;
      return { chat: world.chatRow(person), people: [world.card(person)] };
    },
    send: (fields) => this.#send(fields),
    presence: ({ state }) => this.record('presence', state),
    react: this.#recordInChat('reactions'),
    typing: this.#recordInChat('typing'),
    seen: this.#recordInChat('seen'),
  };
}
