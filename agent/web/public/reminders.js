import { el } from './dom.js';
import { dateTime, fromNow, zoneName } from './format.js';
import {
  action, badge, empty, heading, link, meta, named, rows, taintNote, withCode,
} from './parts.js';

/** @import { InChat } from './api.js' */
/**
 * @typedef {InChat & { id: number, noun: string, text: string, due_at: number, repeat?: string,
 *   taint?: string, watch_url?: string, job_turn: number, problem?: string,
 *   permissions?: { tool: string, target?: string }[] }} Reminder
 */

/** @param {Reminder} reminder */
function reminderRow(reminder) {
  const { id, noun, text, due_at, job_turn, problem } = reminder;
  const allowed = reminder.permissions
    ?.map(({ tool, target }) => (target ? `${tool} ${target}` : tool)).join(', ');
  return el('div.row', { 'data-place': `reminder:${id}` },
    el('div.due', {}, el('strong', {}, fromNow(due_at)), meta(dateTime(due_at))),
    el('div.grow', {},
      el('div.text', { dir: 'auto' }, text),
      taintNote(reminder.taint),
      problem && el('div.caution', {}, withCode(problem), ' · It is tried again at its time.'),
      meta(`#${id}`, named(reminder.chat), reminder.repeat ?? 'once',
        reminder.watch_url && `watches ${reminder.watch_url}`, allowed && `may use ${allowed}`,
        job_turn > 0 && link(`runs/${job_turn}`, 'last run'))),
    el('div.actions', {}, problem && badge('failed', 'failing'), badge(noun),
      action('Cancel', `reminders/${id}/cancel`, { confirm: `Cancel the ${noun} “${text}”?` })));
}

/** @param {{ reminders: Reminder[] }} data */
export function reminders(data) {
  return [
    heading('Reminders and jobs',
      `A reminder sends its text. A job wakes the model. Times are in ${zoneName()}.`),
    el('div.card', {}, rows(data.reminders.map(reminderRow), empty('clock', 'Nothing is scheduled',
      'Tell the agent “remind me to call Rui at 6pm” or “every Monday, summarise my notes”.'))),
  ];
}
