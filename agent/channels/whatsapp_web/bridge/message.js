// From WhatsApp's messages to the plain records that store.c stores.
import { find } from './bridge.js';
import { addressOf, isOwn, nameOf } from './people.js';

/** @typedef {import('./bridge.js').Foreign} Foreign */
/** @typedef {(id: Foreign) => string | undefined} PhoneOf */
/** @typedef {{ id: string, kind: string, text?: string } & Record<string, unknown>} Said */

/** @type {Record<string, string>} */
const MEDIA_KINDS = {
  image: 'image',
  sticker: 'sticker',
  ptt: 'voice',
  audio: 'audio',
  video: 'video',
  ptv: 'video',
  document: 'document',
};

/** Rows in which nobody says anything. An album's items are rows of their own. */
const SILENT_TYPES = new RegExp(
  'notification|placeholder|history|system_msg|_encrypted|_decrypted|^(gp2|call_log|protocol|' +
    'pin_message|pinned_message|keep_in_chat|debug|album|reaction|reaction_enc|poll_update|' +
    'event_response|loading_media|automated_greeting_message)$',
);

/** @param {unknown[]} parts */
const lines = (...parts) => parts.filter(Boolean).join('\n');

/**
 * For media, `body` is a thumbnail, and a document's caption defaults to its name.
 * @param {Foreign} message
 * @returns {{ kind: string, text?: string }}
 */
function readContent(message) {
  const { type, body, caption } = message;
  if (type in MEDIA_KINDS) {
    const isOwnCaption = type !== 'document' || caption !== message.filename;
    return { kind: MEDIA_KINDS[type], text: isOwnCaption ? caption : undefined };
  }
  switch (type) {
    case 'chat':
      return { kind: 'text', text: body };
    case 'ciphertext':
      return /_unavailable_fanout$/.test(message.subtype ?? '')
        ? { kind: 'unsupported', text: 'a message that only the phone can open' }
        : { kind: 'encrypted' };
    case 'location':
      return { kind: 'location', text: lines(message.loc, `${message.lat}, ${message.lng}`) };
    case 'vcard':
      return { kind: 'contact', text: lines(message.vcardFormattedName, body) };
    case 'poll_creation': {
      const options = (message.pollOptions ?? []).map((/** @type {Foreign} */ o) => `- ${o.name}`);
      return { kind: 'poll', text: lines(message.pollName, ...options) };
    }
    case 'event_creation':
      return { kind: 'event', text: message.eventName };
    default:
      return { kind: 'unsupported', text: `a message of the type "${type}"` };
  }
}

/**
 * The sender shapes the content, so an odd one must not block the messages after it.
 * @param {Foreign} message
 */
function contentOf(message) {
  try {
    return readContent(message);
  } catch {
    return { kind: 'unsupported', text: 'a damaged message' };
  }
}

/**
 * A mention is written as "@" and the digits of an id, which for a LID mean nothing to a reader.
 * @param {string | undefined} text
 * @param {Foreign[]} mentions
 * @param {PhoneOf} phoneOf
 */
function withPhoneMentions(text, mentions, phoneOf) {
  const phones = new Map(mentions.map((id) => [addressOf(id).split('@')[0], phoneOf(id)]));
  return text?.replace(/@(\d+)/g, (_, digits) => `@${phones.get(digits) ?? digits}`);
}

/** @param {Foreign} message */
function mediaOf(message) {
  if (!(message.type in MEDIA_KINDS)) return undefined;
  return {
    ref: message.isViewOnce ? undefined : String(message.id),
    type: message.mimetype,
    name: message.filename,
    size: Number(message.size) || 0,
  };
}

/** @param {Foreign} message */
function quoteOf({ quotedMsg, quotedStanzaID, quotedParticipant }) {
  if (!quotedMsg) return undefined;
  const { kind, text } = contentOf(quotedMsg);
  return { id: quotedStanzaID, isOwn: isOwn(quotedParticipant), text: text || `[${kind}]` };
}

/**
 * The id that a message was sent with. Deleting it gives its row another.
 * @param {Foreign} message
 * @returns {string}
 */
export const firstIdOf = (message) =>
  (message.type === 'revoked' && message.protocolMessageKey?.id) || message.id.id;

/**
 * @param {Foreign} message A stored row or a live model.
 * @param {PhoneOf} phoneOf
 * @returns {Said | undefined}
 */
export function describeMessage(message, phoneOf) {
  const { t, type, ephemeralDuration } = message;
  const id = firstIdOf(message);
  if (type === 'revoked') return { id, t, kind: 'deleted' };
  if (SILENT_TYPES.test(type) || message.viewMode === 'HIDDEN') return undefined;
  // WhatsApp's own bots can be called into a direct chat, where they would pass for the person.
  if (message.author?.isBot?.()) return undefined;
  const { kind, text } = contentOf(message);
  const sender = message.author ?? message.from;
  const mentions = message.mentionedJidList ?? [];
  return {
    id,
    t,
    kind,
    text: withPhoneMentions(text, mentions, phoneOf),
    fromMe: message.id.fromMe || isOwn(sender),
    phone: phoneOf(sender),
    name: message.notifyName || nameOf(sender),
    mentionsOwn: mentions.some(isOwn),
    isForwarded: Boolean(message.isForwarded),
    isEdited: Boolean(message.latestEditMsgKey),
    expiresAt: ephemeralDuration ? t + ephemeralDuration : undefined,
    quote: quoteOf(message),
    media: mediaOf(message),
  };
}

/**
 * The reactions to a message of this account. The page keeps them in a table of their own.
 * @param {Foreign} message
 * @param {PhoneOf} phoneOf
 * @returns {Promise<Said[]>}
 */
export async function describeReactions(message, phoneOf) {
  if (!message.id.fromMe || !message.hasReaction) return [];
  /** @type {Foreign[]} */
  const byEmoji = (await find('getReactions')?.(String(message.id)))?.reactions ?? [];
  return byEmoji
    .flatMap(({ senders }) => senders)
    .map(({ msgKey, senderUserJid, reactionText, t, timestamp }) => ({
      id: msgKey.split('_')[2],
      t: t ?? Math.floor(timestamp / 1000),
      kind: 'reaction',
      text: reactionText,
      answers: message.id.id,
      fromMe: isOwn(senderUserJid),
      phone: phoneOf(senderUserJid),
      name: nameOf(senderUserJid),
    }));
}
