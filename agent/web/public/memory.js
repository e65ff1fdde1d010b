import { el } from './dom.js';
import { icon } from './icons.js';
import {
  action, badge, card, empty, heading, link, meta, rows, taintNote, withCode,
} from './parts.js';

/**
 * @typedef {{ id: number, turn_id: number, text: string, expires?: string,
 *   taint?: string, is_erasure: boolean }} Proposal
 * @typedef {{ text: string, heading?: string, parents?: string, has_nested: boolean,
 *   added?: string, expires?: string, is_tainted: boolean }} Fact
 * @typedef {{ path: string, is_private: boolean }} SoulFile
 */

/** @param {Proposal} proposal */
function proposalRow({ id, turn_id, text, expires, taint, is_erasure }) {
  return el('div.row', { 'data-place': `proposal:${id}` },
    el('div.grow', {}, el('div.text', { dir: 'auto' }, text), taintNote(taint),
      meta(!is_erasure && link(`runs/${turn_id}`, `run ${turn_id}`),
        expires && `until ${expires}`)),
    el('div.actions', {},
      action(is_erasure ? 'Erase' : 'Remember', `proposals/${id}`,
        { body: { choice: 'yes' }, isPrimary: true }),
      action('Discard', `proposals/${id}`, { body: { choice: 'no' } })));
}

/** @param {Fact} fact */
function factRow(fact) {
  const { text, heading: place, parents, has_nested } = fact;
  const confirm = `Forget “${text}”${has_nested ? ', and all that is listed under it' : ''}?`;
  return el('div.row', { 'data-place': `fact:${JSON.stringify([place, parents, text])}` },
    el('div.grow', {}, el('div.text', { dir: 'auto' }, fact.text),
      meta(place, parents, fact.added && `added ${fact.added}`,
        fact.expires && `until ${fact.expires}`,
        fact.is_tainted && badge('tainted', 'from untrusted text'))),
    action('Forget', 'forget', { body: { text, heading: place, parents }, confirm }));
}

/** @param {SoulFile} file */
const fileRow = ({ path, is_private }) => link(`soul?path=${path}`, [
  icon('file'),
  el('span.grow.mono', {}, path.replace('soul/', '')),
  el('span.meta', {}, is_private ? 'your chats only' : 'every chat'),
], '.row');

/** @param {{ proposals: Proposal[], facts: Fact[], files: SoulFile[], problem?: string }} data */
export function memory({ proposals, facts, files, problem }) {
  return [
    heading('Memory', 'What the agent knows about you, and the files that make it who it is.'),
    problem && el('p.notice.bad', {}, withCode(problem)),
    el('div.columns', {},
      el('div.stack', {},
        proposals.length > 0 && card('To review', el('div.rows', {}, proposals.map(proposalRow))),
        !problem && card('Facts', rows(facts.map(factRow), empty('bookmark',
          'Nothing is remembered yet',
          'Tell the agent “remember that I am vegetarian”, or write in MEMORY.md yourself.')))),
      card('Soul files', el('div.rows', {}, files.map(fileRow)))),
  ];
}
