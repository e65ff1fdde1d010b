import { el } from './dom.js';
import { channelName, count, dollars, duration, fromNow, plural } from './format.js';
import { badge, card, code, empty, heading, link, meta, named, rows } from './parts.js';
import { plot } from './plot.js';
import { noTurns, turnRow } from './recorder.js';

/** @import { Turn } from './recorder.js' */
/**
 * @typedef {'received' | 'sent' | 'replies' | 'reply_ms' | 'input_tokens' | 'output_tokens'
 *   | 'cached_tokens' | 'cost_micros'} Total
 * @typedef {{ day: string } & Record<Total, number>} Day
 * @typedef {{ name: string, polled_at: number, problem?: string }} Channel
 * @typedef {{ name: string, used: number, limit: number }} Budget
 * @typedef {object} Status
 * @property {string} engine
 * @property {string} [engine_problem]
 * @property {string} zone
 * @property {number} questions
 * @property {Channel[]} channels
 * @property {Budget[]} budgets
 * @property {{ waiting: number, unsent: number }[]} chats
 * @property {{ name: string | null, key: string, problem: string }[]} undelivered
 */

const STALE_MS = 5 * 60_000;

/** @type {Record<string, string>} */
const BUDGETS = {
  model: 'Model calls', run_shell: 'Shell commands', web_fetch: 'Pages fetched',
  write_file: 'Files written', send_message: 'Messages to others',
};

/** @param {number} amount */
const ofToday = (amount) => `in all, ${amount ? count(amount) : 'none'} today`;

/** @param {Day[]} days */
function plots(days) {
  /** @param {Total} total */
  const each = (total) => days.map((day) => day[total]);
  /** @param {Total} total */
  const sum = (total) => each(total).reduce((a, b) => a + b);
  /** @param {string} title @param {string} figure @param {string} note @param {Node} picture */
  const panel = (title, figure, note, picture) => card(title,
    [el('p.figure', {}, el('strong', {}, figure), el('span.muted', {}, note)), picture]);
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
        { label: 'Output', values: each('output_tokens') }], count)));
}

/** @param {Channel} channel */
function channelRow(channel) {
  const { name, polled_at, problem } = channel;
  const freshMs = polled_at + STALE_MS - Date.now();
  const isStale = freshMs <= 0;
  const state = isStale ? badge('waiting', 'not polled') : badge('healthy');
  const row = el('div.row', {},
    el('div.grow', {},
      el('strong', {}, channelName(name)),
      meta(polled_at ? ['Last poll ', fromNow(polled_at)] : 'Never polled',
        isStale && !problem && 'Is cron or serve running?'),
      problem && el('div.caution', {}, problem),
      name === 'whatsapp' && Boolean(problem || !polled_at) && link('whatsapp', 'Link WhatsApp')),
    problem ? badge('failed', 'down') : state);
  // When polls stop, so do the live updates that would say so.
  if (!isStale) setTimeout(() => row.isConnected && row.replaceWith(channelRow(channel)), freshMs);
  return row;
}

/** @param {Budget} budget */
function budgetRow({ name, used, limit }) {
  const label = BUDGETS[name] ?? name;
  return el('div.budget', {},
    el('span', {}, label),
    el('span.muted', {}, limit < 0 ? `${used}` : `${used} / ${limit}`),
    limit >= 0 && el(used >= 0.8 * limit ? 'progress.near' : 'progress',
      { value: used, max: Math.max(limit, 1), 'aria-label': label }));
}

/** @param {Status} status */
function notices({ questions, engine_problem, undelivered }) {
  return [
    questions > 0 && el('p.notice.warn', {}, `${plural(questions, 'question')} waiting for you. `,
      link('approvals', 'Review')),
    engine_problem && el('p.notice.bad', {}, `The model is unavailable: ${engine_problem}`),
    ...undelivered.map(({ name, key, problem }) =>
      el('p.notice.bad', {}, 'Not delivered to ', named(name ?? key), `: ${problem}`)),
  ];
}

/** @param {{ status: Status, days: Day[], turns: Turn[] }} data */
export function overview({ status, days, turns }) {
  const waiting = status.chats.reduce((sum, chat) => sum + chat.waiting, 0);
  const unsent = status.chats.reduce((sum, chat) => sum + chat.unsent, 0);
  const noChannels = empty('phone', 'No channel is set up', 'Run ', code('cronclaw init'),
    ' to connect WhatsApp or Telegram.');
  return [
    heading('Overview', meta(`The last ${days.length} days`, plural(status.chats.length, 'chat'),
      `${status.engine} engine`, status.zone, waiting && `${plural(waiting, 'message')} in hand`,
      unsent && `${unsent} to send`)),
    notices(status),
    plots(days),
    el('div.columns', {},
      card('Recent runs', rows(turns.map(turnRow), noTurns()), link('runs', 'All runs')),
      el('div.stack', {},
        card('Channels', rows(status.channels.map(channelRow), noChannels)),
        card('Today’s budgets', el('div.body', {}, status.budgets.map(budgetRow))))),
  ];
}
