import { el } from './dom.js';
import { count, dollars, duration, plural } from './format.js';
import { health } from './health.js';
import { card, heading, link, meta, rows } from './parts.js';
import { plot } from './plot.js';
import { noTurns, turnRow } from './recorder.js';

/** @import { Part } from './health.js' */
/** @import { Turn } from './recorder.js' */
/**
 * @typedef {'received' | 'sent' | 'replies' | 'reply_ms' | 'input_tokens' | 'output_tokens'
 *   | 'cached_tokens' | 'cost_micros'} Total
 * @typedef {{ day: string } & Record<Total, number>} Day
 * @typedef {{ name: string, used: number, limit: number }} Budget
 * @typedef {object} Status
 * @property {string} engine
 * @property {string} zone
 * @property {number} questions
 * @property {Part[]} health
 * @property {Budget[]} budgets
 * @property {{ waiting: number, unsent: number }[]} chats
 */

/** @type {Record<string, string>} */
const BUDGETS = {
  model: 'Model calls', run_shell: 'Shell commands', web_fetch: 'Pages fetched',
  write_file: 'Files written', send_message: 'Messages to others', edit_file: 'Files edited',
  web_search: 'Web searches', send_mail: 'Mails sent',
};

/** @param {number} amount */
const ofToday = (amount) => `in all, ${amount ? count(amount) : 'none'} today`;

/** @param {Day[]} days */
function plots(days) {
  /** @param {Total} total */
  const each = (total) => days.map((day) => day[total]);
  /** @param {Total} total */
  const sum = (total) => each(total).reduce((a, b) => a + b);
  /** @param {string} title @param {string} figure @param {string} note @param {Node} picture
   * @param {Node | false} [aside] */
  const panel = (title, figure, note, picture, aside) => card(title,
    [el('p.figure', {}, el('strong', {}, figure), el('span.muted', {}, note)), picture], aside);
  const cachedPercent = Math.round(100 * sum('cached_tokens') / sum('input_tokens'));
  const names = days.map(({ day }) => day);
  const today = days[days.length - 1];
  const waits = days.map(({ replies, reply_ms }) => (replies ? reply_ms / replies : 0));
  return el('div.thirds', {},
    panel('Messages', count(sum('received') + sum('sent')), ofToday(today.received + today.sent),
      plot(names, [{ label: 'Received', values: each('received') },
        { label: 'Sent', values: each('sent') }], count)),
    panel('Reply time', sum('replies') ? duration(sum('reply_ms') / sum('replies')) : '–',
      'on average', plot(names, [{ label: 'Daily average', values: waits }], duration)),
    panel('Tokens', count(sum('input_tokens') + sum('output_tokens')),
      ofToday(today.input_tokens + today.output_tokens) +
        (sum('cost_micros') ? `; ${dollars(sum('cost_micros'))} in all` : ''),
      plot(names, [
        { label: 'Fresh', values: days.map((day) => day.input_tokens - day.cached_tokens) },
        { label: 'Cached', values: each('cached_tokens') },
        { label: 'Output', values: each('output_tokens') }], count),
      sum('cached_tokens') > 0 &&
        meta(`${count(sum('cached_tokens'))} saved by the cache (${cachedPercent}%)`)));
}

/** @param {Budget} budget */
function budgetRow({ name, used, limit }) {
  const label = BUDGETS[name] ?? name.replaceAll('_', ' ');
  return el('div.budget', {},
    el('span', {}, label),
    el('span.muted', {}, limit < 0 ? `${used}` : `${used} / ${limit}`),
    limit >= 0 && el(used >= 0.8 * limit ? 'progress.near' : 'progress',
      { value: used, max: Math.max(limit, 1), 'aria-label': label }));
}

/** @param {{ status: Status, days: Day[], turns: Turn[] }} data */
export function overview({ status, days, turns }) {
  const waiting = status.chats.reduce((sum, chat) => sum + chat.waiting, 0);
  const unsent = status.chats.reduce((sum, chat) => sum + chat.unsent, 0);
  const { banners, panel } = health(status.health);
  return [
    heading('Overview', meta(`The last ${days.length} days`, plural(status.chats.length, 'chat'),
      `${status.engine} engine`, status.zone, waiting && `${waiting} to answer`,
      unsent && `${unsent} to send`)),
    status.questions > 0 && el('p.notice.warn', {},
      `${plural(status.questions, 'question')} waiting for you. `, link('approvals', 'Review')),
    banners,
    plots(days),
    el('div.columns', {},
      card('Recent runs', rows(turns.map(turnRow), noTurns()), link('runs', 'All runs')),
      el('div.stack', {},
        panel,
        card('Today’s budgets', el('div.body', {}, status.budgets.map(budgetRow))))),
  ];
}
