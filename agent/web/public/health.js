// Shows the parts of agent/inbox/condition.h.
import { el, redrawAt } from './dom.js';
import { channelName, fromNow } from './format.js';
import { badge, card, code, dismissButton, link, meta, named, withCode } from './parts.js';

/**
 * @typedef {object} Part
 * @property {string} kind
 * @property {string} name
 * @property {'untried' | 'working' | 'unlinked' | 'stale' | 'failing'} state
 * @property {string} [problem]
 * @property {string} [advice]
 * @property {number} worked_at
 * @property {number} failed_at
 * @property {number} stale_at
 * @property {boolean} is_urgent
 */

/** Each state's tone and label. */
const STATES = {
  untried: ['', 'no problem known'], working: ['healthy', 'healthy'],
  unlinked: ['waiting', 'not linked'], stale: ['waiting', 'not polled'],
  failing: ['failed', 'failing'],
};
const CONNECTIONS = { mail: 'mail', calendar: 'calendar', search: 'web search', mcp: 'MCP' };

/** When polls stop, so do the live updates that would say so. @param {Part} part @returns {Part} */
export function asOfNow(part) {
  if (part.problem || !part.stale_at) return part;
  redrawAt(part.stale_at);
  return part.stale_at > Date.now() ? part : {
    ...part, state: 'stale', problem: 'nothing polls it', advice: 'Is cron or serve running?',
  };
}

/** @param {Part} part */
const titleOf = ({ kind, name }) => (kind === 'channel' ? channelName(name) : name);

/** A failure that is tried again keeps its name and cause, while its time moves on.
 * @param {Part} part */
const identityOf = ({ kind, name, problem, failed_at }) =>
  JSON.stringify([name, problem, kind === 'send' && failed_at]);

/** Forgets what has recovered, so that it is shown if it fails again. @param {Part[]} parts */
function stillDismissed(parts) {
  /** @type {string[]} */
  const stored = JSON.parse(localStorage.getItem('dismissed') ?? '[]');
  const kept = parts.map(identityOf).filter((identity) => stored.includes(identity));
  localStorage.setItem('dismissed', JSON.stringify(kept));
  return kept;
}

/** That is a step of the set-up, and no fault. @param {Part} part */
const isYetToBeLinked = ({ name, state, worked_at }) =>
  name === 'whatsapp' && !worked_at && state !== 'failing';

/** How many the Overview has a banner for. @param {Part[]} reported */
export function countFaults(reported) {
  const parts = reported.map(asOfNow);
  const dismissed = stillDismissed(parts);
  return parts.filter((part) =>
    part.problem && !isYetToBeLinked(part) && !dismissed.includes(identityOf(part))).length;
}

/** @param {Part} part @param {string[]} dismissed */
function banner(part, dismissed) {
  const { kind, name, state, problem = '', advice = '', failed_at, worked_at } = part;
  const dismiss = dismissButton(() => {
    dismissed.push(identityOf(part));
    localStorage.setItem('dismissed', JSON.stringify(dismissed));
    dispatchEvent(new Event('redraw'));
  });
  if (isYetToBeLinked(part)) {
    return el('div.notice.info.banner', {}, el('div.grow', {}, 'WhatsApp is not linked yet. ',
      link('whatsapp', 'Link your phone')), dismiss);
  }
  return el(`div.notice.banner.${state === 'stale' ? 'warn' : 'bad'}`, {},
    el('div.grow', {},
      el('strong', {}, named(titleOf(part))), ': ', withCode(problem),
      meta(failed_at ? fromNow(failed_at) : worked_at > 0 && ['last poll ', fromNow(worked_at)],
        withCode(advice), kind === 'job' && link('reminders', 'Reminders'),
        name === 'whatsapp' && state !== 'stale' && link('whatsapp', 'Check the link'))),
    dismiss);
}

/** @param {Part} part @param {boolean} isDismissed */
function partRow(part, isDismissed) {
  const { kind, state, problem, worked_at } = part;
  const [tone, label] = STATES[state];
  return el('div.row', {},
    el('div.grow', {},
      el('strong', {}, named(titleOf(part))),
      meta(worked_at > 0 && [kind === 'channel' ? 'Last poll ' : 'Worked ', fromNow(worked_at)]),
      isDismissed && problem && el('div.caution', {}, withCode(problem))),
    // Only reading is known to work: a failing send has a row of its own.
    badge(tone, kind === 'channel' && state === 'working' ? 'receiving' : label));
}

/** @param {Part[]} reported */
export function health(reported) {
  const parts = reported.map(asOfNow);
  const dismissed = stillDismissed(parts);
  /** @param {Part} part */
  const isDismissed = (part) => dismissed.includes(identityOf(part));
  /** @param {string} wanted */
  const has = (wanted) => parts.some(({ kind }) => kind === wanted);
  const missing = Object.entries(CONNECTIONS).filter(([kind]) => !has(kind))
    .map(([, word]) => word);
  return {
    banners: parts.filter((part) => part.problem && !isDismissed(part))
      .map((part) => banner(part, dismissed)),
    panel: card('Health', el('div.rows', {},
      parts.filter(({ kind, is_urgent }) => kind !== 'send' || is_urgent)
        .map((part) => partRow(part, isDismissed(part))),
      !has('channel') && el('div.row', {}, el('div', {}, 'No channel is set up. ',
        code('cronclaw init'), ' connects WhatsApp or Telegram.')),
      missing.length > 0 && el('div.row.meta', {}, `Not set up: ${missing.join(', ')}.`))),
  };
}
