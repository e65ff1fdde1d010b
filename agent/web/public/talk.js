// The owner's chat box.
import { answerControls } from './approvals.js';
import { messageList } from './conversations.js';
import { el } from './dom.js';
import { act, code, empty, fieldOf, heading, pager } from './parts.js';

/** @import { Question } from './approvals.js' */
/** @import { Transcript } from './conversations.js' */

const DRAFT = 'draft:chat';
let isSending = false;

/** @param {HTMLInputElement} field */
function keepDraft({ value }) {
  if (value) sessionStorage.setItem(DRAFT, value);
  else sessionStorage.removeItem(DRAFT);
}

/** @param {Event} event */
async function submit(event) {
  event.preventDefault();
  const field = fieldOf(event);
  const text = field.value;
  if (isSending || !text.trim()) return;
  isSending = true;
  const isSent = await act('talk', { text });
  isSending = false;
  if (isSent && field.value.startsWith(text)) field.value = field.value.slice(text.length);
  keepDraft(field);
}

/** @param {Event} event */
function keydown(event) {
  const { key, shiftKey, isComposing, target } = /** @type {KeyboardEvent} */ (event);
  if (key !== 'Enter' || shiftKey || isComposing) return;
  event.preventDefault();
  /** @type {HTMLTextAreaElement} */ (target).form?.requestSubmit();
}

/** @param {Transcript & { questions: Question[] }} chat @param {URLSearchParams} query */
export function talk(chat, query) {
  const field = el('textarea', {
    'aria-label': 'Message', placeholder: 'Write a message', rows: 2, 'data-key': 'message',
    keydown,
    input: ({ target }) => keepDraft(/** @type {HTMLInputElement} */ (target)),
  }, sessionStorage.getItem(DRAFT));
  return [
    heading('Chat',
      ['You write as the owner, in the same conversation as ', code('cronclaw chat'), '.'],
      pager('chat', query, chat.older, chat.has_newer && chat.messages[0]?.id)),
    el('section.card.transcript.talk', {},
      chat.messages.length ? messageList(chat, query) : empty('send', 'Say something',
        'Try “start a shopping list: milk, eggs”, or ', code('/help'), '.'),
      chat.questions.map((question) => el('div.body', {}, answerControls(question))),
      el('form', { submit }, field, el('button.button.primary', {}, 'Send'))),
  ];
}
