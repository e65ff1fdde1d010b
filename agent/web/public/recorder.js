// The list of runs, and the changes that can be undone.
import { el } from './dom.js';
import { duration, fromNow, plural } from './format.js';
import {
  action, badge, empty, heading, link, meta, named, pager, rows, tabs, unstyled, withCode,
} from './parts.js';

/** @import { Span } from './api.js' */
/**
 * @typedef {object} Turn
 * @property {number} id
 * @property {number} chat_id
 * @property {string} chat
 * @property {string} channel
 * @property {string} kind
 * @property {string} state
 * @property {string} request
 * @property {string | null} taint
 * @property {string | null} problem
 * @property {number} created_at
 * @property {number | null} ended_at
 * @property {number} is_undone
 * @property {number} undo_was_tried
 * @property {string | null} engine
 * @property {string | null} model
 * @property {number} steps
 * @property {number} input_tokens
 * @property {number} cached_tokens
 * @property {number} output_tokens
 * @property {number} cost_micros
 * @property {number} model_ms
 * @property {string | null} tools Separated by commas.
 * @property {number} stopped_calls
 */

export const noTurns = () => empty('pulse', 'No runs yet', 'Send the agent a message, or ',
  link('chat', 'talk to it here'), '. Each run appears here as it happens.');

/** @param {Turn} turn */
export const isUndoStuck = (turn) => Boolean(turn.undo_was_tried && !turn.is_undone);

/** @param {Turn} turn */
export const turnBadges = (turn) => el('div.badges', {},
  turn.kind !== 'chat' && badge(turn.kind),
  turn.stopped_calls > 0 && badge('refused', `${turn.stopped_calls} stopped`),
  isUndoStuck(turn) && badge('waiting', 'not fully undone'),
  turn.is_undone ? badge('undone')
    : turn.state === 'pending' && turn.problem ? badge('waiting', 'to be tried again')
      : badge(turn.state));

/** @param {Turn} turn */
export const undoButton = (turn) => action('Undo', `turns/${turn.id}/undo`, {
  confirm: `Take back the files, memories and reminders of run ${turn.id}?`,
});

/** @param {Turn} turn */
export function turnRow(turn) {
  return link(`runs/${turn.id}`, [
    el('div.grow', {},
      el('div.line', { dir: 'auto' }, turn.request || `Run ${turn.id}`),
      turn.problem && el('div.caution', {}, withCode(turn.problem)),
      meta(named(turn.chat), fromNow(turn.created_at),
        turn.steps > 0 && plural(turn.input_tokens + turn.output_tokens, 'token'),
        turn.steps > 0 && duration(turn.model_ms),
        turn.tools && el('span.mono', {}, turn.tools.replaceAll(',', ', ')))),
    turnBadges(turn),
  ], '.row');
}

/** @param {{ turns: Turn[], older?: number }} data @param {URLSearchParams} query */
export function recorder({ turns, older }, query) {
  const ifEmpty = query.get('filter') === 'failed'
    ? empty('pulse', 'No run has failed', 'A run fails when the model keeps giving no answer.')
    : noTurns();
  return [
    heading('Flight recorder', 'Every run, with each model step and tool call.',
      tabs('runs', query, { all: 'All', failed: 'Failed' })),
    el('div.card', {}, rows(turns.map(turnRow), ifEmpty)),
    pager('runs', query, older),
  ];
}

/** @param {{ changes: (Turn & { spans: Span[] })[] }} data */
export function changes(data) {
  const items = data.changes.map((turn) => el('div.row', { 'data-place': `change:${turn.id}` },
    el('div.grow', {},
      el('div.line', { dir: 'auto' }, turn.request),
      meta(named(turn.chat), unstyled(turn.spans))),
    el('div.actions', {}, isUndoStuck(turn) && badge('waiting', 'not fully undone'),
      link(`runs/${turn.id}`, 'See what changed', '.button'), undoButton(turn))));
  return [
    heading('Changes', 'The latest runs that changed files, memories or reminders.'),
    el('div.card', {}, rows(items, empty('undo', 'Nothing to undo',
      'When the agent changes something, you can see the diff here and take it back.'))),
  ];
}
