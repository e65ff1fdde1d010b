// The connection: when the page can be used, and linking it to a phone.
import { challenge, currentBan, dismissWhatsNew, listenForBans } from './standing.js';
import { ESSENTIAL, LATE_MODULE_MS, NotReady, USEFUL, build, expose, find } from './bridge.js';
import { lackOf, missingFrom, need, page, sleep } from './bridge.js';
import { isGroup, listChats, ownNumber } from './people.js';
import { loadOtherScreens } from './thrift.js';

const CHECK_EVERY_MS = 15;
const BOOT_MS = 15_000;
const UNREGISTERED_MS = 3_000;
const ROTATION_MS = 4_000;
const QR_RENEWAL_MS = 5_000;
const CODE_LIFE_MS = 170_000;
const QR_PREFIX = 'https://wa.me/settings/linked_devices#';

/** @type {Record<string, string>} */
const BLOCKS = {
  CONFLICT: 'WhatsApp Web is open elsewhere with this same link',
  PROXYBLOCK: 'WhatsApp refuses this network or proxy',
  TOS_BLOCK: 'WhatsApp has blocked this account; look at the phone',
  SMB_TOS_BLOCK: 'WhatsApp has blocked this account; look at the phone',
  DEPRECATED_VERSION: 'WhatsApp says that this page is out of date; update Chromium',
  SCREEN_LOCKED: "WhatsApp Web's screen lock is on; delete state/session and run `cronclaw auth`",
};

/** @type {Map<string, number>} */
const trueSince = new Map();

/**
 * Whether a condition has been true at every look for so long.
 * @param {string} name
 * @param {boolean} isTrue
 * @param {number} ms
 */
function hasHeld(name, isTrue, ms) {
  if (!isTrue) trueSince.delete(name);
  else if (!trueSince.has(name)) trueSince.set(name, performance.now());
  return performance.now() - (trueSince.get(name) ?? Infinity) >= ms;
}

/** @returns {{ state: string, isConnected: boolean, isUp: boolean } | undefined} */
function connectionState() {
  const socket = find('socket');
  if (socket) {
    const isConnected = socket.state === 'CONNECTED';
    const isUp = isConnected && socket.stream === 'CONNECTED' && socket.hasSynced === true;
    return { state: socket.state, isConnected, isUp };
  }
  const stream = find('stream');
  const isUp = stream?.mode === 'MAIN' && stream.info === 'NORMAL';
  return stream && { state: stream.mode, isConnected: isUp, isUp };
}

/**
 * `broken` and `blocked` do not mend by waiting.
 * @returns {{ phase: 'connecting' | 'syncing' | 'ready' | 'unlinked' | 'blocked' | 'broken',
 *   problem?: string, ban?: object }}
 */
function currentPhase() {
  // Asking for a module runs it, so the page gets to start first.
  if (!page.require || (!page.Debug?.VERSION && performance.now() < BOOT_MS)) {
    return { phase: 'connecting', problem: 'its scripts did not start' };
  }
  listenForBans();
  if (currentBan()) return { phase: 'blocked', ban: currentBan() };
  const connection = connectionState();
  if (!connection) return { phase: 'connecting', problem: lackOf(missingFrom([ESSENTIAL[0]])) };
  const { state, isConnected, isUp } = connection;
  const isUnregistered = find('isRegistered')?.() === false;
  if (hasHeld('unregistered', isUnregistered, UNREGISTERED_MS) || /^(UNPAIRED|QR)/.test(state)) {
    return { phase: 'unlinked' };
  }
  if (state in BLOCKS) return { phase: 'blocked', problem: BLOCKS[state] };
  if (!isConnected) return { phase: 'connecting', problem: `its state is ${state}` };

  const missing = isUp ? missingFrom(ESSENTIAL) : [];
  if (missing.length > 0) loadOtherScreens();
  if (hasHeld('missing', missing.length > 0, LATE_MODULE_MS)) {
    return { phase: 'broken', problem: lackOf(missing) };
  }
  // The main screen shows before the messages that waited on the server have arrived.
  const flag = isUp && missing.length === 0 && find('isBacklogStored');
  const isStored = typeof flag === 'function' ? flag() : flag;
  return isStored ? { phase: 'ready' } : { phase: 'syncing', problem: 'it is still syncing' };
}

export const isReady = () => currentPhase().phase === 'ready';

export function requireReady() {
  if (!isReady()) throw new NotReady('WhatsApp Web lost its connection');
}

/** In seconds, by the clock that stamps messages. This machine's may differ. */
export const serverNow = () => find('serverTime')?.() ?? Math.floor(Date.now() / 1000);

export const isHistoryComplete = () => find('isHistorySynced')?.() !== false;

/** @param {{ waitMs: number }} request */
async function connect({ waitMs }) {
  const end = performance.now() + waitMs;
  let now = currentPhase();
  while (['connecting', 'syncing'].includes(now.phase) && performance.now() < end) {
    await sleep(CHECK_EVERY_MS);
    now = currentPhase();
  }
  if (now.phase === 'ready') dismissWhatsNew();
  if (now.phase === 'ready' && missingFrom(USEFUL).length > 0) await loadOtherScreens();
  return { ...now, build: build(), number: now.phase === 'ready' ? ownNumber() : undefined };
}

async function qrText() {
  const shown = document.querySelector('[data-ref]')?.getAttribute('data-ref');
  const ref = find('connection')?.ref;
  const secret = await find('linkSecret')?.();
  // The page redraws only for a new ref, so what it shows may hold an earlier secret.
  if (!ref || (shown && (!secret || shown.includes(secret)))) return shown;
  const keys = [
    (await need('noiseInfo')()).staticKeyPair.pubKey,
    (await need('registration')()).identityKeyPair.pubKey,
  ].map((key) => need('encodeBase64')(key));
  return QR_PREFIX + [ref, ...keys, await need('linkSecret')(), need('platform')].join(',');
}

let renewedAt = -Infinity;
let pairingCode = { text: '', phone: '', madeAt: -Infinity };

/** The page gives up after six QR codes, until it is asked for more. */
function renewOffer() {
  if (performance.now() - renewedAt < QR_RENEWAL_MS) return;
  renewedAt = performance.now();
  pairingCode.madeAt = -Infinity;
  (find('refreshQr') ?? (() => location.reload()))();
}

/** @param {string} phone */
async function codeFor(phone) {
  if (performance.now() - pairingCode.madeAt > CODE_LIFE_MS || pairingCode.phone !== phone) {
    await need('prepareCode')();
    const text = await need('requestCode')(phone, true);
    pairingCode = { text, phone, madeAt: performance.now() };
  }
  return pairingCode.text.replace(/^(.{4})(.{4})$/, '$1-$2');
}

/** @param {string | undefined} phone */
async function linkOffer(phone) {
  if (find('pairingType')?.() === 'SHORTCAKE_PASSKEY') return { stage: 'passkey' };
  const state = connectionState()?.state ?? '';
  if (state === 'UNPAIRED_IDLE') renewOffer();
  if (!['UNPAIRED', 'QR'].includes(state)) return { stage: 'waiting' };
  renewedAt = -Infinity;
  if (!phone && find('pairingType')?.() === 'ALT_DEVICE_LINKING') {
    await need('prepareQr')(); // Asking for a code has dropped the secret in the QR.
    pairingCode.madeAt = -Infinity;
  }
  const text = phone ? await codeFor(phone) : await qrText();
  return text ? { stage: phone ? 'code' : 'qr', text } : { stage: 'waiting' };
}

/**
 * One step of linking, in the form that pairing.h describes.
 * @param {{ phone?: string, isVisible: boolean }} request
 */
async function link({ phone, isVisible }) {
  const { phase, problem, ban } = currentPhase();
  if (ban) return { ban };
  if (phase === 'blocked' || phase === 'broken') throw new Error(problem);
  if (phase === 'unlinked') return linkOffer(phone);
  if (phase === 'connecting') return { stage: 'waiting', text: problem };
  if (phase === 'syncing' || !isHistoryComplete()) return { stage: 'syncing' };
  if (isVisible && challenge() === 'PASSKEY') return { stage: 'passkey' };
  const groups = listChats()
    .filter(({ address }) => isGroup(address))
    .map(({ chat, address }) => ({ id: address, name: chat.name || chat.formattedTitle || '' }))
    .sort((a, b) => a.name.localeCompare(b.name));
  return { stage: 'linked', text: ownNumber(), groups };
}

/** The page renews a key every 27 days. Cut off, it would upload yet another one at each poll. */
async function awaitKeyRotation() {
  for (const end = performance.now() + ROTATION_MS; performance.now() < end; await sleep(100)) {
    const dueAt = await find('taskTime')?.(String(find('keyRotation')));
    if (!(dueAt > 0 && dueAt <= serverNow())) return;
  }
}

/** Lets the page finish what it must not leave half done. */
async function flush() {
  if (!isReady()) return;
  await Promise.allSettled([awaitKeyRotation(), find('messageCache')?.().checkpointQueueWait?.()]);
}

expose({
  connect,
  link,
  check: () => ({
    build: build(),
    lacking: missingFrom(USEFUL).join(', '),
    challenge: challenge(),
  }),
  flush,
});
