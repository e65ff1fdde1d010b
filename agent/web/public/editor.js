// Edits a soul file. A draft outlasts leaving the page, and a conflict shows both versions.
import { ApiError, post } from './api.js';
import { el, redraw } from './dom.js';
import { card, confirmed, heading, link, styled, toast } from './parts.js';

/** @typedef {{ text: string, version: string }} Contents */

const DRAFT = 'draft:';

export const hasDrafts = () => Object.keys(sessionStorage).some((key) => key.startsWith(DRAFT));

/** @param {Contents} onDisk @param {URLSearchParams} query */
export function editor(onDisk, query) {
  const path = query.get('path') ?? '';
  const draftKey = DRAFT + path;
  /** @type {Contents} */
  const draft = JSON.parse(sessionStorage.getItem(draftKey) ?? 'null') ?? { ...onDisk };
  const area = /** @type {HTMLTextAreaElement} */ (el('textarea', {
    'aria-label': path, spellcheck: 'false', input: keepDraft,
    keydown: (event) => {
      const { key, ctrlKey, metaKey } = /** @type {KeyboardEvent} */ (event);
      if (key !== 's' || !(ctrlKey || metaKey)) return;
      event.preventDefault();
      saveDraft();
    },
  }));
  const state = el('span.muted');
  const conflict = el('div.stack');

  function keepDraft() {
    draft.text = area.value;
    const isChanged = draft.text !== onDisk.text;
    if (isChanged) sessionStorage.setItem(draftKey, JSON.stringify(draft));
    else sessionStorage.removeItem(draftKey);
    state.textContent = isChanged ? 'Not saved' : '';
  }

  /** @param {string} text */
  function settle(text) {
    draft.version = onDisk.version;
    area.value = text;
    conflict.replaceChildren();
    keepDraft();
  }

  function showConflict() {
    redraw(conflict, [
      el('p.notice.warn', { role: 'alert' }, 'Not saved: the file changed on disk meanwhile. ',
        'Both versions are here. Copy what you want to keep into yours.'),
      card('On disk now', el('div.body', {}, el('pre', {}, onDisk.text), el('div.actions', {},
        el('button.button', { click: () => save(onDisk.version) }, 'Replace it with mine')))),
    ]);
  }

  /** @param {string} version That which the text is meant to replace. */
  async function save(version) {
    try {
      const answer = await post('soul', { path, text: area.value, version });
      onDisk = answer;
      settle(area.value);
      toast(styled(answer.said));
    } catch (error) {
      if (error instanceof ApiError && error.status === 409) {
        onDisk = error.answer;
        showConflict();
      } else toast(/** @type {Error} */ (error).message, true);
    }
  }

  async function saveDraft() {
    const question = 'The file has changed on disk. Replace it with your version?';
    if (draft.version === onDisk.version || (await confirmed(question, 'Replace'))) {
      await save(onDisk.version);
    }
  }

  async function discard() {
    if (area.value === onDisk.text || (await confirmed('Throw away what you typed?', 'Discard'))) {
      settle(onDisk.text);
    }
  }

  area.value = draft.text;
  keepDraft();
  if (draft.version !== onDisk.version) showConflict();
  return [
    heading(path.replace('soul/', ''), [link('memory', 'Memory'), ` / ${path}`],
      el('div.actions', {}, state,
        el('button.button', { click: discard }, 'Discard my changes'),
        el('button.button.primary', { click: saveDraft }, 'Save'))),
    conflict,
    area,
  ];
}
