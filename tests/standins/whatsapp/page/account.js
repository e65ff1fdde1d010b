// What stands around the connection: the tab's mutex, upkeep, challenges and "What's new".
/* global define, loader, need */

// Closing the browser leaves the mutex behind, and the next page waits for its holder's answer.
define('Mutex', 'never', () => ({
  async take() {
    const isHeld = localStorage.getItem('whatsapp-mutex') !== null;
    if (isHeld) await new Promise((resolve) => setTimeout(resolve, 1000));
    localStorage.setItem('whatsapp-mutex', JSON.stringify(`x1:init_${Date.now()}`));
    return isHeld;
  },
}));

define('WAWebUserPrefsIndexedDBStorage', 'boot', () => ({
  userPrefsIdb: { get: (key) => need('Session').prefs[key] ?? null },
}));

define('WAWebIntegrityChallengeUtils', 'boot', () => ({
  INTEGRITY_CHALLENGE_IDB_KEY: 'WAIntegrityChallengeState',
}));

define('WAWebModalManager', 'boot', () => ({
  ModalManager: {
    open: (name) => need('Wire').tell('dialog', { name }),
    close: () => need('Wire').tell('dialog', { name: null }),
  },
}));

define('WAWebWhatsNewNux', 'main', () => ({
  createWhatsNewNux: () => ({
    shouldShow: () => localStorage.getItem('whats-new-dismissed') === null,
    dismiss: () => localStorage.setItem('whats-new-dismissed', '1'),
  }),
}));

define('WAWebLoggerImpl', 'boot', () => ({
  Logger: { logImpl: (line) => need('Wire').tell('diagnostics', { line }) },
}));

define('WAWebWamMemoryStat', 'boot', () => ({
  setCurrentMemoryScenario: (line) => need('Wire').tell('diagnostics', { line }),
}));

define('WAWebEmojiKeywordToUnicode', 'boot', () => ({
  updateEmojiTrie: () => need('Wire').tell('diagnostics', { line: 'emoji' }),
}));

define('WAWebABProps', 'boot', () => ({ getABPropConfigValue: () => false }));

define('WAWebPrefetchLoadables', 'boot', () => ({
  async default() {
    need('Wire').tell('diagnostics', { line: 'prefetch' });
    await new Promise((resolve) => setTimeout(resolve, 100));
    loader.register('prefetched');
  },
}));

define('WAWebTasksTaskType', 'main', () => ({ TaskType: { ROTATE_KEY: 'rotateKey' } }));

define('WAWebApiTasksScheduledTime', 'main', () => ({
  getTaskScheduledTime: async (task) => JSON.parse(localStorage.getItem(task)),
}));

// The first run only sets a time. The next is set once the server has answered.
async function rotateKey() {
  const now = need('WATimeUtils').unixTime();
  const dueAt = JSON.parse(localStorage.getItem('rotateKey'));
  if (dueAt > now) return;
  if (dueAt) {
    need('Wire').tell('rotation');
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
  localStorage.setItem('rotateKey', now + 27 * 86_400);
}

function watchForFreezes() {
  try {
    new Worker('data:text/javascript,', { name: 'RSTWebWorker' }).terminate();
    need('Wire').tell('diagnostics', { line: 'heartbeat' });
  } catch {
    // The page goes on without.
  }
}

define('Account', 'never', () => ({
  /** The page's scheduled tasks start only now, when all that it had to read is stored. */
  onReady() {
    need('WAWebLoggerImpl').Logger.logImpl('ready');
    need('WAWebWamMemoryStat').setCurrentMemoryScenario('idle');
    need('WAWebEmojiKeywordToUnicode').updateEmojiTrie();
    watchForFreezes();
    rotateKey();
    if (!need('WAWebABProps').getABPropConfigValue('wa_web_disable_prefetch_loadables'))
      need('WAWebPrefetchLoadables').default();
    const { ModalManager } = need('WAWebModalManager');
    if (need('WAWebWhatsNewNux').createWhatsNewNux().shouldShow()) {
      if (need('Settings').isBusiness) setTimeout(ModalManager.open, 3000, 'whats-new');
      else ModalManager.open('whats-new');
    }
    if (need('Session').prefs.WAIntegrityChallengeState) ModalManager.open('passkey');
    setTimeout(() => need('Wire').tell('keptUp'), need('Settings').upkeepMs);
  },
}));
