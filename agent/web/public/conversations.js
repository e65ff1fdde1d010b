// The list of chats, and their transcripts.
import { request } from './api.js';
import { el } from './dom.js';
import { channelName, dateTime, fromNow } from './format.js';
import {
  badge, card, code, empty, heading, link, meta, named, pager, styled, unstyled, withCode,
} from './parts.js';

/** @import { InChat, Span } from './api.js' */
/**
 * @typedef {object} Message
 * @property {number} id
 * @property {number} is_ours
 * @property {number} is_note
 * @property {number | null} has_picture
 * @property {string | null} sender
 * @property {number} sent_at
 * @property {string} kind
 * @property {string} text
 * @property {Span[]} [spans] For our own.
 * @property {string | null} quoted
 * @property {string | null} media_name
 * @property {string | null} taint
 * @property {string | null} fate
 * @property {number | null} turn_id
 * @typedef {InChat & Message} Chat With its last message, if sent_at is set.
 * @typedef {{ chats: Chat[], unmatched: { address: string, reason: string }[] }} Chats
 * @typedef {InChat & { messages: Message[], older?: number, has_newer: boolean }} Transcript
 */

/** @param {Message} message */
const attachmentOf = ({ kind, media_name }) => (media_name
  ? `${kind === 'text' ? 'file' : kind}: ${media_name}`
  : kind !== 'text' && kind);

/** @param {Message} message */
export const wordsOf = (message) => (message.spans ? unstyled(message.spans) : message.text) ||
  `[${attachmentOf(message) || 'file'}]`;

/** @param {InChat} chat */
function audience({ is_allowed, is_owners, is_group }) {
  if (!is_allowed) return badge('no longer allowed');
  return is_owners ? badge('allowed', 'owner') : badge(is_group ? 'group' : 'guest');
}

/** @param {Chat} chat @param {boolean} isOpen */
function chatRow(chat, isOpen) {
  const row = link(`chats/${chat.chat_id}`, [
    el('span.avatar', { 'aria-hidden': 'true' }, /\p{L}/u.exec(chat.chat)?.[0] ?? '#'),
    el('div.grow', {},
      el('strong', {}, named(chat.chat)),
      el('div.line.muted', {}, chat.sent_at ? wordsOf(chat) : 'No messages yet'),
      meta(channelName(chat.channel), chat.sent_at && fromNow(chat.sent_at))),
  ], '.row');
  if (isOpen) row.setAttribute('aria-current', 'true');
  return row;
}

/** By message, so that a redraw fetches none again. @type {Map<number, Promise<string>>} */
const pictureUrls = new Map();

/** Fetched by hand, since an <img> cannot send the token. @param {Message} message */
function picture(message) {
  const image = el('img.picture', { alt: attachmentOf(message) });
  const frame = el('a', { target: '_blank' }, image);
  const url = pictureUrls.get(message.id) ??
    request(`pictures/${message.id}`).then(async (got) => URL.createObjectURL(await got.blob()));
  pictureUrls.set(message.id, url);
  url.then((address) => {
    image.setAttribute('src', address);
    frame.setAttribute('href', address);
  }, () => pictureUrls.delete(message.id));
  return frame;
}

/** @param {Message} message @param {boolean} isGroup @param {number} soughtId */
function bubble(message, isGroup, soughtId) {
  const { is_ours, spans, fate, turn_id } = message;
  const attachment = attachmentOf(message);
  if (message.is_note) return el('li.note', {}, meta('A note, not sent', message.text));
  return el(is_ours ? 'li.ours' : 'li', { 'aria-current': message.id === soughtId && 'true' },
    el(is_ours ? 'div.bubble.ours' : 'div.bubble', {},
      isGroup && message.sender && el('strong.sender', {}, named(message.sender)),
      message.quoted && el('blockquote.text', { dir: 'auto' }, message.quoted),
      message.has_picture ? picture(message) : attachment && el('em.muted', {}, attachment),
      spans ? styled(spans) : el('div.text', { dir: 'auto' }, message.text)),
    meta(dateTime(message.sent_at), !is_ours && message.taint,
      // Only a failure has a cause, after a colon.
      fate?.includes(': ') ? el('span.caution', {}, withCode(fate)) : fate,
      turn_id && el('a', { href: `#/runs/${turn_id}`, 'data-key': message.id }, `run ${turn_id}`)));
}

/** @param {Transcript} chat @param {URLSearchParams} query */
export function messageList(chat, query) {
  const soughtId = Number(query.get('at'));
  const follows = !soughtId && !query.has('after');
  return el('ol', { 'data-key': 'transcript', 'data-follows': follows, tabindex: 0 },
    chat.messages.map((message) => bubble(message, chat.is_group, soughtId)).reverse());
}

/** @param {Transcript} chat @param {URLSearchParams} query */
function transcript(chat, query) {
  return el('section.card.transcript', {},
    el('header', {}, el('h2', {}, named(chat.chat)),
      el('div.actions', {}, audience(chat),
        pager(`chats/${chat.chat_id}`, query, chat.older, chat.has_newer && chat.messages[0]?.id))),
    chat.messages.length
      ? messageList(chat, query)
      : empty('chat', 'No messages yet', 'This chat is allowed, but nothing has arrived from it.'));
}

/** @param {Chats | Chats & Transcript} data @param {URLSearchParams} query */
export function conversations(data, query) {
  const open = 'messages' in data ? data : null;
  const list = data.chats.map((chat) => chatRow(chat, chat.chat_id === open?.chat_id));
  const unread = data.unmatched.map(({ address, reason }) =>
    el('div.row', {}, el('div.grow', {}, code(address), meta(reason))));
  return [
    heading('Conversations', 'Every allowed chat, and what became of each message.'),
    list.length
      ? el(open ? 'div.chats.has-open' : 'div.chats', {},
        el('div.card.chat-list', { 'data-key': 'chats' }, el('div.rows', {}, list)),
        open ? transcript(open, query) : el('div.card.placeholder', {},
          empty('chat', 'Pick a chat', 'Each message shows whether it was answered, or why not.')))
      : el('div.card', {}, empty('chat', 'No conversations yet', 'Allow a chat with ',
        code('cronclaw init'), ', or ', link('chat', 'talk to it here'), '.')),
    unread.length > 0 && card('Not read', el('div.rows', {}, unread)),
  ];
}
