// The bridge runs inside WhatsApp Web, and is the only code that knows that page's modules.
// This file has the table of them. The other files add the calls that the C side makes; all
// are joined into one script without their import lines, so top-level names must be unique.

/** @typedef {any} Foreign A value of WhatsApp's own code, for which there are no types. */

/** @type {Foreign} */
export const page = window;

export const LATE_MODULE_MS = 8_000;

/**
 * What the bridge needs, and where to find it: 'Module' or 'Module.export', the first that exists.
 * A module whose shape differs goes under another name, and its user chooses between them.
 */
const MODULES = {
  socket: ['WAWebSocketModel.Socket'],
  stream: ['WAWebStreamModel.Stream'],
  isRegistered: ['WAWebUserPrefsMultiDevice.isRegistered'],
  isBacklogStored: [
    'WAWebEventsWaitForOfflineDeliveryEnd.isOfflineDeliveryEnd',
    'WAWebBackendEventBus.BackendEventBus.isOfflineDeliveryEnd',
    'WAWebCmd.Cmd.isOfflineDeliveryEnd',
  ],
  isHistorySynced: ['WAWebUserPrefsHistorySync.getInitialHistorySyncComplete'],
  messageCache: ['WAWebGetMessageCache.getMessageCache'],
  taskTime: ['WAWebApiTasksScheduledTime.getTaskScheduledTime'],
  keyRotation: ['WAWebTasksTaskType.TaskType.ROTATE_KEY'],
  serverTime: ['WATimeUtils.unixTime'],

  commands: ['WAWebCmd.Cmd'],
  storedPreference: ['WAWebUserPrefsIndexedDBStorage.userPrefsIdb.get'],
  challengeKey: ['WAWebIntegrityChallengeUtils.INTEGRITY_CHALLENGE_IDB_KEY'],
  whatsNew: ['WAWebWhatsNewNux.createWhatsNewNux'],
  whatsNewPauseDays: ['WAWebWhatsNewGatingUtils.getWhatsNewAutoModalCooldownDays'],
  closeDialog: ['WAWebModalManager.ModalManager.close'],

  logger: ['WAWebLoggerImpl.Logger'],
  memoryStatistics: ['WAWebWamMemoryStat'],
  emojiSearch: ['WAWebEmojiKeywordToUnicode'],
  pictures: ['WAWebAssetLoaderSingleton.AssetLoader'],
  featureFlags: ['WAWebABProps'],
  prefetch: ['WAWebPrefetchLoadables'],

  ownPhone: ['WAWebUserPrefsMeUser.getMaybeMePnUser', 'WAWebUserUtils.getMaybeMePnUser'],
  ownLid: ['WAWebUserPrefsMeUser.getMaybeMeLidUser', 'WAWebUserUtils.getMaybeMeLidUser'],
  createWid: ['WAWebWidFactory.createWid'],
  phoneOfLid: ['WAWebApiContact.getPhoneNumber', 'WAWebLidMigrationUtils.toPn'],
  chats: ['WAWebChatCollection.ChatCollection', 'WAWebCollections.Chat'],
  messages: ['WAWebMsgCollection.MsgCollection', 'WAWebCollections.Msg'],
  contacts: ['WAWebContactCollection.ContactCollection', 'WAWebCollections.Contact'],
  groups: ['WAWebGroupMetadataCollection'],

  findRows: ['WAWebDBMessageFindLocal.msgFindBefore'],
  loadEarlier: ['WAWebChatLoadMessages.loadEarlierMsgs'],
  getReactions: ['WAWebDBGetReactions.getReactions'],
  reactionUpdates: ['WAWebMsgReactionsBridge'],
  download: ['WAWebDownloadManager.downloadManager.downloadAndMaybeDecrypt'],
  mediaStore: ['WAWebMediaStore.LruMediaStore'],

  createChat: ['WAWebFindChatAction.findOrCreateLatestChat'],
  createText: ['WAWebSendTextMsgChatAction.createTextMsgData'],
  createData: ['WAWebMsgDataUtils.genOutgoingMsgData'],
  disappearingFields: ['WAWebGetEphemeralFieldsMsgActionsUtils.getEphemeralFields'],
  sendText: ['WAWebSendTextMsgChatAction.addAndSendTextMsg'],
  sendData: ['WAWebSendMsgChatAction.addAndSendMsgToChat'],
  sendRecord: ['WAWebSendMsgRecordAction.sendMsgRecord'],
  resendToChat: ['WAWebSendMsgChatAction.resendMsgToChat'],
  resendFailed: ['WAWebResendMsgAction.resendMsg'],
  wrapFile: ['WAWebMediaOpaqueData.createFromData'],
  prepareFile: ['WAWebPrepRawMedia.prepRawMedia'],
  startTyping: ['WAWebChatStateBridge.sendChatStateComposing'],
  stopTyping: ['WAWebChatStateBridge.sendChatStatePaused'],
  markSeen: ['WAWebUpdateUnreadChatAction.sendSeen'],

  refreshQr: [
    'WAWebBackendEventBus.BackendEventBus.triggerRefreshQR',
    'WAWebLaunchSocketUtils.refreshQR',
  ],
  connection: ['WAWebConnModel.Conn'],
  noiseInfo: ['WAWebUserPrefsInfoStore.waNoiseInfo.get'],
  registration: ['WAWebSignalStoreApi.waSignalStore.getRegistrationInfo'],
  linkSecret: ['WAWebUserPrefsMultiDevice.getADVSecretKey'],
  encodeBase64: ['WABase64.encodeB64'],
  platform: ['WAWebCompanionRegClientUtils.DEVICE_PLATFORM'],
  prepareCode: ['WAWebAltDeviceLinkingApi.initializeAltDeviceLinking'],
  requestCode: ['WAWebAltDeviceLinkingApi.startAltLinkingFlow'],
  prepareQr: ['WAWebAltDeviceLinkingApi.initializeQRLinking'],
  pairingType: ['WAWebAltDeviceLinkingApi.getPairingType'],
};

/** @typedef {keyof typeof MODULES} Need */

/**
 * One of each row must exist before anything is read or sent.
 * @type {Need[][]}
 */
export const ESSENTIAL = [
  ['socket', 'stream'],
  ['isBacklogStored'],
  ['ownPhone'],
  ['ownLid'],
  ['createWid'],
  ['phoneOfLid', 'contacts'],
  ['chats'],
  ['messages'],
  ['findRows', 'loadEarlier'],
  ['createText', 'createData'],
  ['sendText', 'sendData'],
];

/**
 * Without a row of these, one feature fails; `doctor` lists them.
 * @type {Need[][]}
 */
export const USEFUL = [
  ['download', 'mediaStore'],
  ['sendRecord', 'resendToChat'],
  ['groups'],
  ['createChat'],
  ['wrapFile'],
  ['prepareFile'],
  ['startTyping'],
  ['getReactions'],
];

/** @param {string} path */
function resolvePath(path) {
  const [name, ...members] = path.split('.');
  try {
    let owner;
    let value = page.require(name);
    for (const member of members) [owner, value] = [value, value?.[member]];
    return owner && typeof value === 'function' ? value.bind(owner) : value;
  } catch {
    return undefined; // An unknown module throws early in the load, and is undefined later.
  }
}

/**
 * The thing itself, or undefined. Nothing is remembered, since modules register late.
 * @param {Need} name
 * @returns {Foreign}
 */
export function find(name) {
  for (const path of MODULES[name]) {
    const value = resolvePath(path);
    if (value !== undefined && value !== null) return value;
  }
  return undefined;
}

/**
 * For a module that the page may load much later, or never.
 * @param {Need} name
 * @param {() => void} action
 */
export const whenLoaded = (name, action) =>
  page.requireLazy?.([MODULES[name][0].split('.')[0]], action);

/** @param {Need[][]} rows */
export const missingFrom = (rows) =>
  rows
    .filter((row) => row.every((name) => find(name) === undefined))
    .map((row) => MODULES[row[0]][0]);

export const build = () => String(page.Debug?.VERSION ?? 'unknown');

/** @param {string[]} paths */
export const lackOf = (paths) =>
  `WhatsApp Web build ${build()} has no ${paths.join(', ')}; ` +
  'update cronclaw, or see docs/whatsapp-web.md';

/**
 * Like find(), but throws an error that names what is missing.
 * @param {Need} name
 * @returns {Foreign}
 */
export function need(name) {
  const value = find(name);
  if (value === undefined) throw new Error(lackOf([MODULES[name][0]]));
  return value;
}

/** Tells the C side to wait for the connection and call again. */
export class NotReady extends Error {}

/** @type {Record<string, (request: Foreign) => unknown>} */
const calls = {};

/** @param {typeof calls} more */
export function expose(more) {
  Object.assign(calls, more);
}

/**
 * Errors are caught here, because over the DevTools Protocol WhatsApp's own lose their message.
 * @param {string} name
 * @param {unknown} request
 */
async function answerCall(name, request) {
  try {
    return { value: (await calls[name](request)) ?? null };
  } catch (/** @type {Foreign} */ error) {
    return { error: String(error?.message || error), isNotReady: error instanceof NotReady };
  }
}

Object.defineProperty(page, 'cronclawCall', { value: answerCall });

export const wakeHost = () => page.cronclawWake('');

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
