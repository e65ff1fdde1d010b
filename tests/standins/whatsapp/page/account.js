// What stands around the connection: the tab's mutex, upkeep, challenges and "What's new".
/* global define, need */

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

define('Account', 'never', () => ({
  /** The page's scheduled tasks start only now, when all that it had to read is stored. */
  onReady() {
    need('WAWebLoggerImpl').Logger.logImpl('ready');
    need('WAWebWamMemoryStat').setCurrentMemoryScenario('idle');
    const { ModalManager } = need('WAWebModalManager');
    if (need('WAWebWhatsNewNux').createWhatsNewNux().shouldShow()) ModalManager.open('whats-new');
    if (need('Session').prefs.WAIntegrityChallengeState) ModalManager.open('passkey');
    setTimeout(() => need('Wire').tell('keptUp'), need('Settings').upkeepMs);
  },
}));
