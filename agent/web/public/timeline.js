// One run, step by step.
import { get } from './api.js';
import { el } from './dom.js';
import { channelName, count, dateTime, dollars, duration, plural } from './format.js';
import { icon } from './icons.js';
import {
  action, badge, card, code, diff, folded, heading, link, meta, named, styled, taintNote, withCode,
} from './parts.js';
import { isUndoStuck, turnBadges, undoButton } from './recorder.js';

/** @import { Span } from './api.js' */
/** @import { Child } from './dom.js' */
/** @import { IconName } from './icons.js' */
/** @import { Turn } from './recorder.js' */
/**
 * @typedef {string | null} Text
 * @typedef {{ type: 'received', at: number, sender: Text, kind: string, text: string,
 *   media_name: Text, taint: Text, fate: Text }} Received
 * @typedef {{ type: 'sent', at: number, kind: string, spans: Span[], fate: Text,
 *   delivered_at: number | null, is_note: number }} Sent
 * @typedef {{ type: 'run', at: number, id: number, purpose: string, engine: string, model: Text,
 *   outcome: Text, nudge: Text }} Run
 * @typedef {{ type: 'step', at: number, purpose: string, text: Text, input_tokens: number,
 *   output_tokens: number, duration_ms: number,
 *   calls: { name: string, arguments: string }[] | null }} Step
 * @typedef {{ type: 'call', at: number, id: number, tool: string, summary: string,
 *   arguments: string, risk: Text, reasons: Text, taint: Text, mandate: Text, verdict: string,
 *   state: string, result: Text, result_taint: Text, duration_ms: number }} Call
 * @typedef {{ type: 'choice', at: number, sender: string, text: string }} Choice
 * @typedef {Received | Sent | Run | Step | Call | Choice} Happening
 * @typedef {{ picture: IconName, title: Child, body: Child }} Entry
 */

/** @type {Record<string, string>} */
const PURPOSES = {
  fold: 'Asked for a summary of older messages',
  answer: 'Asked the model',
  nudge: 'Nudged the model',
  plan: 'Asked the planner, which sees only your words',
};

/** @param {string} text */
function indented(text) {
  try {
    return JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return text; // A model's mistake, or cut by the retention.
  }
}

/** Leaves out those without a value. @param {(Text | false)[][]} facts Each a name and a value. */
const terms = (facts) => facts.filter(([, value]) => value)
  .map(([name, value]) => [el('dt', {}, name), el('dd.text', {}, value)]);

/** @param {{ name: string }[]} tools */
const namesOf = (tools) => tools.map(({ name }) => name).join(', ');

/** Large, so fetched only when opened. @param {number} runId */
function startingContext(runId) {
  const details = folded(`context:${runId}`, 'Starting context', 'Loading…');
  details.addEventListener('toggle', async () => {
    /** @type {Element} */ (details.lastChild).textContent = await get(`contexts/${runId}`).then(
      ({ context }) => [context.system, context.prompt,
        `Tools: ${namesOf(context.tools)}`].join('\n\n'),
      (error) => error.message);
  }, { once: true });
  return details;
}

/** @param {Call} call @returns {Entry} */
function callEntry(call) {
  const facts = [['Verdict', call.verdict], ['Reasons', call.reasons], ['Mandate', call.mandate],
    ['Untrusted', call.result_taint && `the result holds ${call.result_taint}`]];
  return {
    picture: 'prompt',
    title: [code(call.tool), call.risk && badge(call.risk, `${call.risk} risk`), badge(call.state),
      call.duration_ms > 0 && meta(duration(call.duration_ms))],
    body: el('div.box', {},
      el('div.text', {}, call.summary),
      taintNote(call.taint),
      el('dl', {}, terms(facts)),
      folded(`arguments:${call.id}`, 'Arguments', indented(call.arguments)),
      call.state === 'failed' ? el('div.caution.text', {}, call.result)
        : call.result !== null && folded(`result:${call.id}`, 'Result', call.result)),
  };
}

/** @param {Step} step @returns {Entry} */
function stepEntry(step) {
  const calls = step.calls ?? [];
  return {
    picture: 'spark',
    title: [step.purpose === 'plan' ? 'Planner step' : 'Model step',
      meta(`${count(step.input_tokens)} in`, `${count(step.output_tokens)} out`,
        duration(step.duration_ms), calls.length > 0 && `calls ${namesOf(calls)}`)],
    body: [step.text && el('div.text.muted', { dir: 'auto' }, step.text),
      step.purpose === 'plan' && calls.map((call) => el('pre', {}, call.arguments))],
  };
}

/** @param {Happening} event @returns {Entry} */
function entryOf(event) {
  if (event.type === 'call') return callEntry(event);
  if (event.type === 'step') return stepEntry(event);
  if (event.type === 'choice') {
    const title = [`You answered “${event.text}”`, meta(`in ${event.sender}`)];
    return { picture: 'shield', title, body: null };
  }
  if (event.type === 'run') {
    const hasFailed = event.outcome && !['answered', 'ended'].includes(event.outcome);
    return {
      picture: 'pulse',
      title: [PURPOSES[event.purpose], meta(event.engine, event.model)],
      body: [event.nudge && el('div.text.muted', {}, event.nudge.replace(/<\/?chat_note>/g, '')),
        hasFailed && el('div.caution', {}, withCode(event.outcome ?? '')),
        startingContext(event.id)],
    };
  }
  const deleted = event.kind === 'deleted' && el('em.muted', {}, 'Deleted');
  if (event.type === 'sent') {
    return {
      picture: 'send',
      title: [event.is_note ? 'A note, not sent' : 'cronclaw',
        meta(event.fate, event.delivered_at && dateTime(event.delivered_at))],
      body: el('div.bubble.ours', {}, deleted || styled(event.spans)),
    };
  }
  return {
    picture: 'chat',
    title: [named(event.sender ?? 'You'),
      meta(event.kind !== 'text' && event.kind, event.media_name, event.taint, `→ ${event.fate}`)],
    body: el('div.bubble', {}, deleted || el('div.text', { dir: 'auto' }, event.text)),
  };
}

/** @param {Happening} event @param {number} start @param {number} soughtCall */
function entryRow(event, start, soughtCall) {
  const { picture, title, body } = entryOf(event);
  const isSought = event.type === 'call' && event.id === soughtCall;
  return el(`li.${event.type}`, { 'aria-current': isSought && 'true' },
    el('span.offset', { title: dateTime(event.at) }, `+${duration(event.at - start)}`),
    el('span.node', {}, icon(picture)),
    el('div.entry', {}, el('div.title', {}, title), body));
}

/**
 * @param {{ turn: Turn & { events: Happening[], diff?: string, diff_problem?: string,
 *   is_undoable: boolean, is_redoable: boolean } }} data
 * @param {URLSearchParams} query
 */
export function timeline({ turn }, query) {
  const start = turn.events[0]?.at ?? turn.created_at;
  const entries = turn.events.map((event) => entryRow(event, start, Number(query.get('call'))));
  const calls = turn.events.filter(({ type }) => type === 'call').length;
  const facts = [
    ['Model', turn.model ?? turn.engine], ['Steps', String(turn.steps)], ['Calls', String(calls)],
    ['Input', plural(turn.input_tokens, 'token')], ['Output', plural(turn.output_tokens, 'token')],
    ['Cached', plural(turn.cached_tokens, 'token')],
    ['Cost', turn.cost_micros > 0 && dollars(turn.cost_micros)],
    ['Model time', duration(turn.model_ms)], ['Taint', turn.taint ?? 'none'],
  ];
  return [
    heading(`Run ${turn.id}`, meta(link(`chats/${turn.chat_id}`, named(turn.chat)),
      channelName(turn.channel), dateTime(turn.created_at)),
    el('div.actions', {}, turnBadges(turn), turn.is_undoable && undoButton(turn),
      turn.is_redoable && action('Redo', `turns/${turn.id}/redo`))),
    turn.problem && el('p.notice.warn', {},
      turn.state === 'failed' ? 'Given up: ' : 'To be tried again: ', withCode(turn.problem)),
    isUndoStuck(turn) && el('p.notice.warn', {}, 'Some of this could not be undone, because it ',
      'was changed since or was out of reach. Undo tries again, and says what is left.'),
    turn.kind !== 'chat' && el('p.notice.info.text', {}, turn.request),
    turn.diff_problem && el('p.notice.warn', {}, `No diff: ${turn.diff_problem}`),
    turn.diff && card(turn.is_undone ? 'Changes, since undone' : 'Changes to the workspace',
      el('div.body', {}, diff(turn.diff))),
    el('div.columns', {},
      card('Timeline', el('ol.timeline', {}, entries)),
      el('div.stack', {},
        card('Totals', el('dl.body', {}, terms(facts))),
        card('Replay', el('div.body', {}, turn.engine
          ? [el('p.muted', {}, 'Put the same context to any model. No tool runs.'),
            el('pre', {}, `cronclaw replay ${turn.id} --times 5`)]
          : el('p.muted', {}, 'The model was not asked, or its steps are past RETENTION_DAYS.'))))),
  ];
}
