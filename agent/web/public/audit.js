import { el } from './dom.js';
import { dateTime } from './format.js';
import { badge, empty, heading, link, meta, named, pager, rows, tabs } from './parts.js';

/**
 * @typedef {{ id: number, turn_id: number, at: number, chat: string, tool: string, summary: string,
 *   risk: string | null, verdict: string, mandate: string | null, taint: string | null,
 *   state: string }} Call
 * @typedef {{ at: number, kind: string, summary: string, turn_id: number | null }} Intervention
 */

/** @param {Call} call */
function callRow(call) {
  return link(`runs/${call.turn_id}?call=${call.id}`, [
    el('span.tool.mono', {}, call.tool),
    el('div.grow', {}, el('div.line', {}, call.summary),
      meta(dateTime(call.at), named(call.chat), call.verdict, call.mandate)),
    el('div.badges', {}, call.taint && badge('tainted'),
      call.risk && badge(call.risk, `${call.risk} risk`), badge(call.state)),
  ], '.row');
}

/** @param {Intervention} intervention */
function interventionRow({ at, kind, summary, turn_id }) {
  const content = [el('span.tool.mono', {}, kind),
    el('div.grow', {}, el('div', {}, summary), meta(dateTime(at))),
    el('div.badges', {}, badge('by an owner'))];
  return turn_id ? link(`runs/${turn_id}`, content, '.row') : el('div.row', {}, content);
}

/**
 * @param {{ calls: Call[], interventions?: Intervention[], older?: number }} data
 * @param {URLSearchParams} query
 */
export function audit({ calls, interventions = [], older }, query) {
  const entries = [...interventions, ...calls].sort((a, b) => b.at - a.at)
    .map((entry) => ('tool' in entry ? callRow(entry) : interventionRow(entry)));
  return [
    heading('Audit log', 'Every tool call with why it ran or did not, and every panic and undo.',
      tabs('audit', query, { all: 'All', effects: 'With effects', stopped: 'Stopped' })),
    el('div.card', {}, rows(entries, empty('list', 'No such calls yet',
      'Each call is written down before it runs, including those that the rules refuse.'))),
    pager('audit', query, older),
  ];
}
