import { el, redrawAt } from './dom.js';
import { channelName, fromNow } from './format.js';
import { act, action, card, empty, fieldOf, heading, link, meta, named, styled } from './parts.js';

/** @import { InChat, Span } from './api.js' */
/**
 * @typedef {InChat & { id: number, turn_id: number, asked_at: number, expires_at: number,
 *   is_expired: boolean, choices: string, code?: string, spans: Span[] }} Question
 * @typedef {InChat & { key: string }} Grant
 */

/** @type {Record<string, string>} */
const CHOICES = { yes: 'Approve', no: 'Deny', always: 'Always allow', later: 'Later' };

/** As in a chat, no button can stand in for the code. @param {Question} question */
function codeForm({ id, code }) {
  const field = el('input', { 'aria-label': 'Code', size: 6, inputmode: 'numeric',
    autocomplete: 'off', required: true, 'data-key': `code:${id}` });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    act(`questions/${id}`, { choice: `confirm ${fieldOf(event).value}` });
  };
  return el('form.actions', { submit }, `To allow it, type ${code}`, field,
    el('button.button.primary', {}, 'Confirm'));
}

/** @param {Question} question */
const hasExpired = ({ is_expired, expires_at }) =>
  is_expired || (expires_at > 0 && expires_at <= Date.now());

/** @param {Question} question */
export function answerControls(question) {
  redrawAt(question.expires_at);
  if (hasExpired(question)) {
    return el('div.caution', {}, 'This was not answered in time, so it will not be done.');
  }
  return [
    question.code && codeForm(question),
    el('div.actions', {}, question.choices.split(' ').map((choice) =>
      action(CHOICES[choice], `questions/${question.id}`,
        { body: { choice }, isPrimary: choice === 'yes' }))),
  ];
}

/** @param {Question} question */
function questionCard(question) {
  const expiry = hasExpired(question) ? 'expired ' : 'expires ';
  return el('section.card.question', { 'data-place': `question:${question.id}` },
    el('header', {},
      meta(link(`chats/${question.chat_id}`, named(question.chat)), channelName(question.channel),
        ['asked ', fromNow(question.asked_at)],
        question.expires_at > 0 && [expiry, fromNow(question.expires_at)]),
      question.turn_id > 0 && link(`runs/${question.turn_id}`, `Run ${question.turn_id}`)),
    el('div.body', {}, styled(question.spans), answerControls(question)));
}

/** @param {Grant} grant */
const grantRow = ({ key, chat, chat_id, channel }) =>
  el('div.row', { 'data-place': `grant:${chat_id}:${key}` },
    el('div.grow', {}, el('div.text', {}, key), meta(named(chat), channelName(channel))),
    action('Revoke', `chats/${chat_id}/revoke`, { body: { key } }));

/** @param {{ questions: Question[], grants: Grant[] }} data */
export function approvals({ questions, grants }) {
  return [
    heading('Approvals', 'Questions waiting in any chat. The first answer counts, here or there.'),
    // So that the last question leaves a gap too, and the next cannot appear in its place.
    el('div', { 'data-place': 'question:', hidden: true }),
    questions.map(questionCard),
    !questions.length && el('div.card', {}, empty('shield', 'Nothing is waiting for you',
      'Before anything leaves this machine, the agent asks here.')),
    grants.length > 0 && card('Always allowed', el('div.rows', {}, grants.map(grantRow))),
  ];
}
