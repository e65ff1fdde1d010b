// Reading: which allowed chats have news, and what it is. Nothing here opens or marks a chat.
import { challenge } from './standing.js';
import { NotReady, expose, find, need, wakeHost } from './bridge.js';
import { describeMessage, describeReactions, firstIdOf } from './message.js';
import { isGroup, knownNumbers, listChats, nameOf, phoneBook } from './people.js';
import { isHistoryComplete, requireReady, serverNow } from './session.js';

/** @typedef {import('./bridge.js').Foreign} Foreign */
/**
 * Where the last reading of a chat ended: its newest row, and the keys of those not yet decrypted.
 * Rows are stored in order of arrival, so whatever is new comes after that row.
 * @typedef {{ newest?: string, encrypted: string[] }} Cursor
 */

const FIRST_PAGE_ROWS = 20;
const PAGE_ROWS = 250;
const MAX_ENCRYPTED = 100;
const SLICE_CHARACTERS = 1 << 20;

/**
 * The models that were added or changed since their chat was last read, by its address.
 * @type {Map<string, Set<Foreign>>}
 */
const news = new Map();
/** @type {Set<string>} */
let unlisted = new Set();
let isWatching = false;
let hasWoken = false;

function wakeOnce() {
  if (!hasWoken) wakeHost();
  hasWoken = true;
}

/**
 * Arrived while this page was open, and not merely loaded from storage.
 * @param {Foreign} message
 */
const isFresh = (message) => message.isNewMsg;

/** @param {Foreign} message */
function addNews(message) {
  const address = String(message.id.remote);
  if (unlisted.has(address)) return;
  news.set(address, (news.get(address) ?? new Set()).add(message));
  wakeOnce();
}

/** A reaction that replaces or joins another changes no message, and so makes no event. */
function watchReactions() {
  const updates = find('reactionUpdates');
  const update = updates?.updateHasReactionInParent;
  if (!update) return;
  updates.updateHasReactionInParent = async (/** @type {Foreign[]} */ ...given) => {
    const result = await update(...given);
    storedMessages([String(given[0])]).then((found) => found.forEach(addNews), wakeOnce);
    return result;
  };
}

function watch() {
  isWatching = true;
  watchReactions();
  const messages = need('messages');
  messages.on('add', (/** @type {Foreign} */ message) => isFresh(message) && addNews(message));
  messages.on('change:type change:latestEditMsgKey change:hasReaction', addNews);
  find('contacts')?.on('change:phoneNumber', wakeOnce);
  find('socket')?.on('change:state change:stream', wakeOnce);
  find('stream')?.on('change:mode', wakeOnce);
}

/** @type {Set<string>} */
const readOnce = new Set();

/**
 * Sorts the chats by their ids alone, and gives the allowed ones that need reading, the least
 * recently active first.
 * @param {{ allowed: Record<string, string>, all: boolean, unmappedSince: number,
 *   groupsSince: number }} request
 *   `allowed` has the chat key for each form of a number, and for each group id.
 */
function survey({ allowed, all, unmappedSince, groupsSince }) {
  requireReady();
  if (!isWatching) watch();
  if (all) knownNumbers.clear();
  hasWoken = false;
  unlisted = new Set();
  const chats = [];
  const unmapped = [];
  const others = [];
  for (const { chat, address, listedAs } of listChats()) {
    const key = listedAs && allowed[listedAs];
    const t = chat.t ?? 0;
    if (key) {
      if (!all && readOnce.has(address) && !news.has(address)) continue;
      const name = isGroup(address) ? chat.name || chat.formattedTitle : nameOf(address);
      chats.push({ key, address, name, t });
      continue;
    }
    if (isGroup(address) && t >= groupsSince)
      others.push({ id: address, name: chat.name || chat.formattedTitle, t, isGroup: true });
    else if (listedAs && t >= unmappedSince)
      others.push({ id: listedAs, name: nameOf(address), t });
    news.delete(address);
    readOnce.delete(address);
    if (listedAs || !address.endsWith('@lid')) unlisted.add(address);
    else if (t >= unmappedSince) unmapped.push({ address, t });
  }
  chats.sort((a, b) => a.t - b.t);
  return { chats, unmapped, others, now: serverNow(), challenge: challenge() };
}

/**
 * A chat's rows a page at a time, from the newest page back; each page is oldest first.
 * @param {Foreign} chat
 * @returns {AsyncGenerator<Foreign[]>}
 */
export async function* pagesOf(chat) {
  const findRows = find('findRows');
  if (!findRows) {
    let models = [...chat.msgs.getModelsArray()];
    do {
      if (models.length > 0) yield models;
      models = (await need('loadEarlier')({ chat })) ?? [];
    } while (models.length > 0);
    return;
  }
  let query = { anchor: { remote: chat.id }, count: FIRST_PAGE_ROWS };
  for (;;) {
    const { messages, status } = await findRows(query);
    if (status >= 400) throw new NotReady('the chat changed while it was being read');
    if (messages.length === 0) return;
    yield messages;
    query = { anchor: messages[0].id, count: PAGE_ROWS };
  }
}

/**
 * @param {Foreign} chat
 * @param {number} floor
 * @param {string | undefined} knownId
 */
async function rowsBackTo(chat, floor, knownId) {
  const pages = [];
  for await (const rows of pagesOf(chat)) {
    pages.push(rows);
    // One old stamp proves nothing, since a message can arrive late.
    if (rows.some((row) => firstIdOf(row) === knownId) || rows.every(({ t }) => t < floor)) break;
  }
  return pages.reverse().flat();
}

/**
 * @param {string[]} keys
 * @returns {Promise<Foreign[]>}
 */
export const storedMessages = async (keys) =>
  keys.length > 0 ? (await need('messages').getMessagesById(keys)).messages.filter(Boolean) : [];

/** @type {{ said: import('./message.js').Said[], cursor: string } | undefined} */
let unread;

/** The next slice of what read() found. The cursor comes with the last. */
function readMore() {
  if (!unread) throw new NotReady('the page reloaded while a chat was being read');
  let characters = 0;
  const end = unread.said.findIndex(({ text, quote }, index) => {
    characters += (text?.length ?? 0) + JSON.stringify(quote ?? '').length + 300;
    return index > 0 && characters > SLICE_CHARACTERS;
  });
  if (end > 0) return { said: unread.said.splice(0, end) };
  const last = unread;
  unread = undefined;
  return last;
}

/**
 * @param {{ address: string, floor: number, historyFloor: number, cursor?: string,
 *   isSweep: boolean }} request  A sweep reads back to the floor whatever the cursor says.
 */
async function read({ address, floor, historyFloor, cursor, isSweep }) {
  requireReady();
  /** @type {Cursor} */
  const { newest, encrypted } = cursor ? JSON.parse(cursor) : { encrypted: [] };
  const chat = need('chats').get(address);
  // The page shows a message before it has stored it, perhaps before we began to watch.
  const shown = readOnce.has(address) ? [] : (chat?.msgs.getModelsArray() ?? []);
  const live = [...shown.filter(isFresh), ...(news.get(address) ?? [])];
  news.delete(address);
  readOnce.delete(address);
  // A link's history is filed before the rows that are there, where a cursor would hide it.
  const isComplete = isHistoryComplete();
  const rows = chat ? await rowsBackTo(chat, floor, isSweep ? undefined : newest) : [];

  // A live model can be ahead of its row. It takes the row's place in the order.
  const latest = [...(await storedMessages(encrypted)), ...rows, ...live];
  const messages = [...new Map(latest.map((one) => [firstIdOf(one), one])).values()].filter(
    ({ t, type, isMdHistoryMsg }) =>
      type === 'revoked' || (t >= floor && (!isMdHistoryMsg || t >= historyFloor)),
  );
  const phoneOf = phoneBook();
  const reactions = await Promise.all(messages.map((one) => describeReactions(one, phoneOf)));
  const said = messages.flatMap((one) => describeMessage(one, phoneOf) ?? []);

  /** @type {Cursor} */
  const next = {
    newest: isComplete && rows.length > 0 ? firstIdOf(rows.at(-1)) : undefined,
    encrypted: messages
      .filter(({ type }) => type === 'ciphertext')
      .map(({ id }) => String(id))
      .slice(-MAX_ENCRYPTED),
  };
  unread = { said: [...said, ...reactions.flat()], cursor: JSON.stringify(next) };
  readOnce.add(address);
  return readMore();
}

expose({ survey, read, readMore });
