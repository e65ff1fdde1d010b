// Sending. Every send first looks for an earlier attempt, so calling it again repeats nothing.
import { expose, find, need } from './bridge.js';
import { prepareUpload } from './media.js';
import { chatsListedAs, isGroup, ownIds } from './people.js';
import { pagesOf, storedMessages } from './read.js';
import { isReady, requireReady, serverNow } from './session.js';

/** @typedef {import('./bridge.js').Foreign} Foreign */
/**
 * @typedef {object} Part
 * @property {string[]} forms What the allow-list's entry may be called.
 * @property {string} [address] Where the chat was last seen.
 * @property {string} id
 * @property {string} text
 * @property {number} waitMs
 * @property {import('./media.js').FileToSend} [file]
 * @property {number} ageMs No attempt at it is older.
 * @property {string[]} claimed Ids of the same file that belong to other parts.
 */
/**
 * @typedef {{ result: 'acked' | 'retry' | 'unknown' | 'refused', problem?: string, id?: string,
 *   t?: number }} Outcome
 */

const ACK_SERVER = 1;

/** A send that no later attempt could mend. */
class Refusal extends Error {}

/**
 * The chats as they stand, the one to speak in first. A number with none gets one.
 * @param {Part} part
 * @returns {Promise<Foreign[]>}
 */
async function chatsFor({ forms, address }) {
  const known = chatsListedAs(forms);
  if (known.length > 0) return known;
  const lastSeen = address && need('chats').get(address);
  if (lastSeen) return [lastSeen];
  if (isGroup(forms[0])) throw new Refusal('this account is not in that group');
  for (const digits of forms) {
    try {
      return [(await need('createChat')(need('createWid')(`${digits}@c.us`), 'createChat')).chat];
    } catch (/** @type {Foreign} */ error) {
      if (!/No LID for user/.test(error?.message) || !isReady()) throw error;
    }
  }
  throw new Refusal('that number is not on WhatsApp');
}

/**
 * @param {Foreign} chat
 * @param {Foreign} message A model that is stored, and that the server has not acknowledged.
 */
function sendAgain(chat, message) {
  if (message.ack < 0 || message.isSendFailure) {
    return message.resend ? message.resend() : need('resendFailed')(message);
  }
  if (find('sendRecord')) return need('sendRecord')(message);
  return need('resendToChat')(chat, Promise.resolve(message))[1];
}

/**
 * Most failures resolve too. Only 'OK' is the server's ack, which the model may not show yet.
 * @param {Foreign} answer What a send resolved to: a record, or the bare word from a resend.
 * @param {Foreign} message
 * @returns {Outcome}
 */
function outcomeOf(answer, message) {
  const word = answer?.messageSendResult ?? answer;
  if (word === 'OK' || message?.ack >= ACK_SERVER) {
    return { result: 'acked', id: message?.id.id, t: answer?.t || message?.t };
  }
  const isTurnedDown = message?.type === 'chat' && message.ack < 0;
  if (isTurnedDown) return { result: 'retry', problem: "WhatsApp's server turned it down" };
  return { result: 'unknown', problem: `WhatsApp did not acknowledge it (${word})` };
}

/**
 * The message keeps the stamp of its first attempt, which may never have arrived.
 * @param {Foreign} chat
 * @param {Foreign} message
 * @returns {Promise<Outcome>}
 */
async function deliverAgain(chat, message) {
  const t = serverNow();
  return { ...outcomeOf(await sendAgain(chat, message), message), t };
}

/**
 * Without a link preview: making one would fetch the link.
 * @param {Foreign} chat
 * @param {string} text
 */
async function textData(chat, text) {
  if (find('createText')) return need('createText')(chat, text, {});
  const data = await need('createData')(chat, 'chat');
  return { ...data, ...find('disappearingFields')?.(chat), body: text.trim() };
}

/**
 * @param {Foreign[]} chats
 * @param {Part} part
 */
async function deliverText(chats, { id, text }) {
  const [chat] = chats;
  const data = await textData(chat, text);
  if (!data) throw new Refusal('the message is empty');
  const Key = data.id.constructor;
  /** @type {(remote: Foreign, participant: Foreign) => Foreign} */
  const keyIn = (remote, participant) => new Key({ fromMe: true, remote, id, participant });

  // Since the last attempt, the chat or our own name in it may have changed from number to LID.
  const speakers = data.id.participant ? ownIds() : [undefined];
  const keys = chats.flatMap((one) => speakers.map((who) => String(keyIn(one.id, who))));
  const [earlier] = await storedMessages(keys);
  if (earlier?.ack >= ACK_SERVER) return outcomeOf('OK', earlier);
  if (earlier) return deliverAgain(chat, earlier);
  data.id = keyIn(data.id.remote, data.id.participant);
  const answer = await (find('sendText')?.(chat, data) ?? need('sendData')(chat, data)[1]);
  return outcomeOf(answer, need('messages').get(String(data.id)));
}

/**
 * The page picks a file's id, so an attempt is known by its hash and caption.
 * @param {Foreign} chat
 * @param {Part} part
 * @param {string} filehash
 * @param {number} since
 */
async function findUpload(chat, { text, file, claimed }, filehash, since) {
  /** @param {Foreign} row */
  const isAttempt = (row) =>
    row.id.fromMe &&
    Boolean(filehash) &&
    row.filehash === filehash &&
    row.t >= since &&
    [text, text || file?.name].includes(row.caption ?? '') &&
    !claimed.includes(row.id.id);
  for await (const rows of pagesOf(chat)) {
    const row = rows.findLast(isAttempt);
    if (row) return (await storedMessages([String(row.id)]))[0];
    if (rows.every(({ t }) => t < since)) break;
  }
  return undefined;
}

/**
 * Uploads that may outlast the call that began them, by the part's id.
 * @type {Map<string, Promise<unknown>>}
 */
const uploads = new Map();

/**
 * @param {Foreign} chat
 * @param {Part} part
 * @param {import('./media.js').FileToSend} file
 */
async function deliverFile(chat, part, file) {
  const since = serverNow() - part.ageMs / 1000;
  const { prepared, filehash } = await prepareUpload(file).catch((error) => {
    throw new Refusal(`WhatsApp does not take this file: ${error?.message || error}`);
  });
  const earlier = await findUpload(chat, part, filehash, since);
  if (earlier?.ack >= ACK_SERVER) return outcomeOf('OK', earlier);
  if (earlier?.directPath) return deliverAgain(chat, earlier);
  // An upload that is slow, and not dead, must not get a twin.
  const upload =
    uploads.get(part.id) ??
    prepared
      .sendToChat({ chat, options: { caption: part.text || undefined } })
      .finally(() => uploads.delete(part.id));
  uploads.set(part.id, upload);
  return outcomeOf(await upload, await findUpload(chat, part, filehash, since));
}

/**
 * @param {Part} part
 * @returns {Promise<Outcome>}
 */
async function deliver(part) {
  try {
    const chats = await chatsFor(part);
    const [chat] = chats;
    if (chat.isReadOnly) throw new Refusal('this account cannot write in that chat');
    // A group's metadata decides whether we speak by number or by LID.
    if (isGroup(String(chat.id))) await find('groups')?.find(chat.id);
    return await (part.file ? deliverFile(chat, part, part.file) : deliverText(chats, part));
  } catch (/** @type {Foreign} */ error) {
    if (error instanceof Refusal) return { result: 'refused', problem: error.message };
    if (!/Contact is blocked/.test(error?.message)) throw error;
    return { result: 'refused', problem: 'this account has blocked that contact' };
  }
}

/**
 * @param {Part} part
 * @returns {Promise<Outcome>}
 */
function send(part) {
  requireReady();
  return new Promise((resolve, reject) => {
    const problem = 'WhatsApp did not acknowledge it in time';
    const timer = setTimeout(() => resolve({ result: 'unknown', problem }), part.waitMs);
    deliver(part)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** @param {{ address: string, isTyping: boolean, marksSeen: boolean }} request */
async function showTyping({ address, isTyping, marksSeen }) {
  requireReady();
  const chat = need('chats').get(address);
  if (!chat) return;
  await find(isTyping ? 'startTyping' : 'stopTyping')?.(chat.accountLid ?? chat.id);
  if (marksSeen && chat.unreadCount) await find('markSeen')?.({ chat, afterAvailable: false });
}

expose({ send, showTyping });
