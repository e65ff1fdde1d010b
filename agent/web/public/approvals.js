import { el } from './dom.js';
import { channelName, fromNow } from './format.js';
import { act, action, empty, heading, link, meta, named, styled } from './parts.js';

/** @import { InChat, Span } from './api.js' */
/**
 * @typedef {InChat & { id: number, turn_id: number, asked_at: number, expires_at: number,
 *   choices: string, code?: string, spans: Span[] }} Question
 */

/** @type {Record<string, string>} */
const CHOICES = { yes: 'Approve', no: 'Deny', always: 'Always allow', later: 'Later' };

/** As in a chat, no button can stand in for the code. @param {Question} question */
function codeForm({ id, code }) {
  const field = /** @type {HTMLInputElement} */ (el('input', { 'aria-label': 'Code', size: 6,
    inputmode: 'numeric', autocomplete: 'off', required: true, 'data-key': `code:${id}` }));
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    act(`questions/${id}`, { choice: `confirm ${field.value}` });
  };
  return el('form.actions', { submit }, `To allow it, type ${code}`, field,
    el('button.button.primary', {}, 'Confirm'));
}

/** @param {Question} question */
function questionCard(question) {
  const expiry = question.expires_at < Date.now() ? 'expired ' : 'expires ';
  return el('section.card.question', {},
    el('header', {},
      meta(link(`chats/${question.chat_id}`, named(question.chat)), channelName(question.channel),
        ['asked ', fromNow(question.asked_at)],
        question.expires_at > 0 && [expiry, fromNow(question.expires_at)]),
      question.turn_id > 0 && link(`runs/${question.turn_id}`, `Run ${question.turn_id}`)),
    el('div.body', {},
      styled(question.spans),
      question.code && codeForm(question),
      el('div.actions', {}, question.choices.split(' ').map((choice) =>
        action(CHOICES[choice], `questions/${question.id}`,
          { body: { choice }, isPrimary: choice === 'yes' })))));
}

/** @param {{ questions: Question[] }} data */
export function approvals({ questions }) {
  return [
    heading('Approvals', 'Questions waiting in any chat. An answer here counts like one there.'),
    questions.map(questionCard),
    !questions.length && el('div.card', {}, empty('shield', 'Nothing is waiting for you',
      'Before anything leaves this machine, the agent asks here.')),
  ];
}
