// Transcripts, and searching them.
import { el } from './dom.js';
import { channelName, dateTime, fromNow, plural } from './format.js';
import {
  badge, card, code, empty, heading, link, meta, named, pager, rows, styled, unstyled,
} from './parts.js';

/** @import { InChat, Span } from './api.js' */
/**
 * @typedef {object} Message
 * @property {number} id
 * @property {number} is_ours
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
 * @typedef {InChat & { messages: Message[], older?: number }} Transcript
 */

/** @param {Message} message */
const attachmentOf = ({ kind, media_name }) => (media_name
  ? `${kind === 'text' ? 'file' : kind}: ${media_name}`
  : kind !== 'text' && kind);

/** @param {Message} message */
const wordsOf = (message) => (message.spans ? unstyled(message.spans) : message.text) ||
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
      el('strong.line', {}, named(chat.chat)),
      el('div.line.muted', {}, chat.sent_at ? wordsOf(chat) : 'No messages yet'),
      meta(channelName(chat.channel), chat.sent_at && fromNow(chat.sent_at))),
  ], '.row');
  if (isOpen) row.setAttribute('aria-current', 'true');
  return row;
}

/** @param {Message} message @param {boolean} isGroup @param {number} soughtId */
function bubble(message, isGroup, soughtId) {
  const { is_ours, spans, turn_id } = message;
  const attachment = attachmentOf(message);
  return el(is_ours ? 'li.ours' : 'li', { 'aria-current': message.id === soughtId && 'true' },
    el(is_ours ? 'div.bubble.ours' : 'div.bubble', {},
      isGroup && message.sender && el('strong.sender', {}, named(message.sender)),
      message.quoted && el('blockquote.text', { dir: 'auto' }, message.quoted),
      attachment && el('em.muted', {}, attachment),
      spans ? styled(spans) : el('div.text', { dir: 'auto' }, message.text)),
    meta(dateTime(message.sent_at), !is_ours && message.taint, message.fate,
      turn_id && el('a', { href: `#/runs/${turn_id}`, 'data-key': message.id }, `run ${turn_id}`)));
}

/** @param {Transcript} chat @param {URLSearchParams} query */
function transcript(chat, query) {
  const soughtId = Number(query.get('at'));
  const messages =
    chat.messages.map((message) => bubble(message, chat.is_group, soughtId)).reverse();
  return el('section.card.transcript', {},
    el('header', {}, el('h2.line', {}, named(chat.chat)),
      el('div.actions', {}, audience(chat), pager(`chats/${chat.chat_id}`, query, chat.older))),
    messages.length
      ? el('ol', { 'data-key': 'transcript', 'data-follows': !soughtId, tabindex: 0 }, messages)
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
        code('cronclaw init'), ', or talk in a terminal with ', code('cronclaw chat'), '.')),
    unread.length > 0 && card('Not read', el('div.rows', {}, unread)),
  ];
}

/** The stretch around the first word found, with the words marked.
 * @param {string} text @param {string} typed */
function excerpt(text, typed) {
  const words = new RegExp(`(${(typed.match(/[\p{L}\p{N}]+/gu) ?? [' ']).join('|')})`, 'iu');
  const from = Math.max(0, text.search(words) - 80);
  const shown = `${from ? '…' : ''}${text.slice(from, from + 300)}`;
  return shown.split(words).map((part, at) => (at % 2 ? el('mark', {}, part) : part));
}

/** @param {{ messages: Chat[], is_cut?: boolean }} data @param {URLSearchParams} query */
export function search({ messages, is_cut }, query) {
  const typed = query.get('q') ?? '';
  const hits = messages.map((message) =>
    link(`chats/${message.chat_id}?at=${message.id}`, el('div.grow', {},
      el('div', { dir: 'auto' }, excerpt(wordsOf(message), typed)),
      meta(named(message.chat),
        message.sender && message.sender !== message.chat && named(message.sender),
        fromNow(message.sent_at))), '.row'));
  return [
    heading('Search', [is_cut ? 'The newest ' : '', `${plural(hits.length, 'message')} with “`,
      named(typed), '”']),
    el('div.card', {}, rows(hits, empty('search', 'Nothing found',
      'A message must have every word. Case, accents and plurals do not matter.'))),
  ];
}
