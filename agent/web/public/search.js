import { wordsOf } from './conversations.js';
import { el } from './dom.js';
import { fromNow, plural } from './format.js';
import { empty, heading, link, meta, named, rows } from './parts.js';

/** @import { Chat } from './conversations.js' */

const AROUND = 90;

/** Without accents, and as long as before. @param {string} text */
const unaccented = (text) =>
  text.replace(/[\u00c0-\u052f\u1e00-\u1fff]/g, (letter) => letter.normalize('NFD')[0]);

/** A word with any ending, as the search takes it. @param {string} word */
function patternOf(word) {
  const stem = word.replace(/(?<=.{3})(ies|es|s|ing|ed|y|e)$/i, '');
  return /^[a-z0-9]/i.test(word) ? `(?<![a-z0-9])${stem}[a-z]*` : word;
}

/** The stretch around each word that was sought, with the words marked.
 * @param {string} original @param {string} typed */
function excerpt(original, typed) {
  const text = original.normalize();
  const plain = unaccented(text);
  const patterns = (unaccented(typed.normalize()).match(/[\p{L}\p{N}]+/gu) ?? []).map(patternOf);
  const found = patterns.map((pattern) => plain.search(new RegExp(pattern, 'iu')))
    .filter((at) => at >= 0).sort((a, b) => a - b);
  if (!found.length) return text.slice(0, 3 * AROUND);
  const anyWord = new RegExp(`(${patterns.join('|')})`, 'iu');
  /** @type {(Node | string)[]} */
  const shown = [];
  let end = 0;
  for (const at of found) {
    if (at < end - AROUND / 2) continue;
    const from = Math.max(end, at - AROUND);
    if (from > end) shown.push(' … ');
    end = from;
    for (const [n, { length }] of plain.slice(from, at + 2 * AROUND).split(anyWord).entries()) {
      const part = text.slice(end, end += length);
      shown.push(n % 2 ? el('mark', {}, part) : part);
    }
  }
  return end < text.length ? [...shown, ' …'] : shown;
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
