// The socket to the server, and the page's life from start to logout.
/* global define, need, loader, settings */
define('Settings', 'never', () => settings);

define('Wire', 'never', () => {
  const questions = new Map();
  let socket;
  let count = 0;

  const isOpen = () => socket?.readyState === WebSocket.OPEN;

  function tell(op, fields) {
    if (isOpen()) socket.send(JSON.stringify({ op, ...fields }));
  }

  const ask = (op, fields) =>
    new Promise((resolve, reject) => {
      if (!isOpen()) throw new Error('the socket is closed');
      questions.set(++count, { resolve, reject });
      tell(op, { ...fields, question: count });
    });

  function connect(handlers) {
    socket = new WebSocket(`ws://${location.host}/ws/chat`);
    socket.onopen = handlers.opened;
    socket.onmessage = ({ data }) => {
      const { op, question, ...fields } = JSON.parse(data);
      if (op) return handlers[op](fields);
      questions.get(question).resolve(fields);
      questions.delete(question);
    };
    socket.onclose = () => {
      for (const { reject } of questions.values()) reject(new Error('the socket closed'));
      questions.clear();
      handlers.closed();
    };
  }

  return { tell, ask, connect };
});

define('WAWebUserPrefsHistorySync', 'boot', () => ({
  getInitialHistorySyncComplete: () => need('Session').prefs.historySynced === true,
}));

define('Session', 'never', () => {
  const LARGE_BACKLOG = 1000;
  const BAN_EVENT = 'account_temporarily_banned_from_bridge';
  const { Socket } = need('WAWebSocketModel');
  const { BackendEventBus: bus } = need('WAWebBackendEventBus');
  const wire = need('Wire');
  const storage = need('Storage');
  const link = need('Link');
  const prefs = { id: 'prefs' };
  let restored;
  let hasWaitedForMutex;
  let retryMs = 0;

  async function savePrefs(changes) {
    await storage.write((tables) => tables.prefs.put({ ...prefs, ...changes }));
    Object.assign(prefs, changes);
  }

  function connect() {
    Socket.state = 'OPENING';
    wire.connect(handlers);
  }

  const handlers = {
    opened() {
      loader.installErrorGuard();
      Socket.state = 'PAIRING';
      wire.tell('hello', { token: link.read()?.token ?? null });
    },

    closed() {
      bus.isOfflineDeliveryEnd = false;
      bus.trigger('offline_delivery_state_reset');
      Socket.set({ state: 'OPENING', stream: 'DISCONNECTED' });
      retryMs = Math.min(retryMs * 2 + 50, 2000);
      setTimeout(connect, retryMs);
    },

    refs: ({ refs }) => need('Pairing').rotate(refs, settings.qrMs[0]),

    passkey: () => need('WAWebAltDeviceLinkingApi').setPairingType('SHORTCAKE_PASSKEY'),

    async challenge({ challenge }) {
      await savePrefs({ WAIntegrityChallengeState: challenge });
      if (challenge) need('WAWebModalManager').ModalManager.open('passkey');
    },

    paired(credentials) {
      need('Pairing').stop();
      link.write(credentials);
      location.reload();
    },

    async welcome({ waiting, t }) {
      need('WATimeUtils').setClockSkew(Math.floor(Date.now() / 1000) - t);
      retryMs = 0;
      need('WAWebCmd').Cmd.trigger(BAN_EVENT, { banned: false });
      need('LidCache').learn(link.read());
      await (restored ??= need('Chats').restore());
      Socket.set({ state: 'CONNECTED', stream: Socket.hasSynced ? 'RESUMING' : 'SYNCING' });
      loader.register('main');
      if (waiting < LARGE_BACKLOG) Socket.set({ stream: 'CONNECTED', hasSynced: true });
      if (!prefs.historySynced) wire.tell('history');
      wire.tell('backlog');
    },

    async history({ stanzas }) {
      await need('Inbox').take(stanzas);
      await savePrefs({ historySynced: true });
      wire.tell('historyStored');
    },

    async stanzas({ stanzas }) {
      await need('Inbox').take(stanzas);
      wire.tell('stored', { numbers: stanzas.map((stanza) => stanza.number) });
    },

    async backlogEnd() {
      await need('Inbox').drained();
      if (Socket.state !== 'CONNECTED') return;
      Socket.set({ stream: 'CONNECTED', hasSynced: true });
      bus.isOfflineDeliveryEnd = true;
      bus.trigger('offline_delivery_end');
      need('Account').onReady();
      wire.tell('ready', { hasWaitedForMutex });
      wire.tell('storage', { isPersistent: await navigator.storage.persisted() });
    },

    // An old client's 405 changes nothing visible: the page just never connects.
    async refused({ code, expire }) {
      if (code === 402) {
        Socket.set({ state: 'CONNECTED', stream: 'SYNCING' });
        need('WAWebCmd').Cmd.trigger(BAN_EVENT, { banned: true, code: 101, expire });
      }
      if (![401, 403, 406].includes(code)) return;
      await storage.wipe();
      localStorage.clear();
      location.reload();
    },

    state: ({ state }) => Socket.set({ state, stream: 'DISCONNECTED' }),
    reload: () => location.reload(),
  };

  async function start() {
    loader.install();
    await storage.open();
    const stored = await storage.read((tables) => storage.result(tables.prefs.get('prefs')));
    // A link given by the `linked` option stands for one made long ago, which no kill can lose.
    const oldLink = stored?.oldLink ?? settings.offeredLink;
    if (link.read() || stored?.oldLink) Object.assign(prefs, stored);
    else await storage.wipe();
    if (!link.read() && oldLink) {
      await savePrefs({ oldLink });
      link.write(oldLink);
    }
    window.Debug = { VERSION: settings.version };
    loader.register('boot');
    need('WAWebStreamModel');
    window.addEventListener('beforeunload', (event) => {
      const pending = (message) => message.local && message.ack === 0;
      if (restored && need('WAWebCollections').Msg.some(pending)) event.preventDefault();
    });
    hasWaitedForMutex = await need('Mutex').take();
    connect();
  }

  return { prefs, start };
});
