// The pieces that pages are made of.
import { post } from './api.js';
import { byId, el } from './dom.js';
import { icon } from './icons.js';

/** @import { Span } from './api.js' */
/** @import { Child } from './dom.js' */
/** @import { IconName } from './icons.js' */

const TOAST_MS = 8000;
const STYLES = ['strong', 'em', 's', 'code'];
const BLOCK = 1 << 4;

/** @type {Record<string, string>} */
const DIFF_LINES = { '+': '.added', '-': '.removed', '@': '.place' };

/** @type {Record<string, string>} */
const TONES = {
  done: 'good', low: 'good', allowed: 'good', approved: 'good', healthy: 'good',
  running: 'info', pending: 'info', job: 'info', plan: 'info',
  waiting: 'warn', asked: 'warn', medium: 'warn', changed: 'warn', invalid: 'warn',
  interrupted: 'warn', tainted: 'warn',
  failed: 'bad', high: 'bad', blocked: 'bad', refused: 'bad', unmandated: 'bad', denied: 'bad',
  broken: 'bad',
};

/** @param {string} word Decides the colour. @param {string} [label] */
export const badge = (word, label = word) => el(`span.badge.${TONES[word] ?? 'plain'}`, {}, label);

/** Someone's name, which must not turn the text around it. @param {Child} name */
export const named = (name) => el('bdi', {}, name);

/** Short facts in a row; those that are missing are left out. @param {Child[]} facts */
export const meta = (...facts) =>
  el('div.meta', {}, facts.filter(Boolean).map((fact) => el('span', {}, fact)));

/** @param {Child} title @param {Child} about @param {Child} [actions] */
export const heading = (title, about, actions) => el('header.heading', {},
  el('div', {}, el('h1', {}, title), el('div.muted', {}, about)), actions);

/** @param {string} title @param {Child} content @param {Child} [aside] */
export const card = (title, content, aside) =>
  el('section.card', {}, el('header', {}, el('h2', {}, title), aside), content);

/** @param {IconName} picture @param {string} title @param {Child[]} advice */
export const empty = (picture, title, ...advice) =>
  el('div.empty', {}, icon(picture), el('strong', {}, title), el('p', {}, ...advice));

/** @param {string} text */
export const code = (text) => el('code', {}, text);

/** The program's own words, in which commands stand between backticks. @param {string} text */
export const withCode = (text) => text.split('`').map((part, at) => (at % 2 ? code(part) : part));

/** The field of the form that is being submitted. @param {Event} event */
export const fieldOf = (event) => /** @type {HTMLInputElement} */ (
  /** @type {Element} */ (event.target).querySelector('input, textarea'));

/** @param {() => void} click */
export const dismissButton = (click) =>
  el('button.dismiss', { click, 'aria-label': 'Dismiss' }, icon('cross'));

/** @param {string} route @param {Child} content @param {string} [classes] */
export const link = (route, content, classes = '') =>
  el(`a${classes}`, { href: `#/${route}`, 'data-key': `link:${route}` }, content);

/** A card of rows, or what stands in for them. @param {Node[]} items @param {Node} ifEmpty */
export const rows = (items, ifEmpty) => (items.length ? el('div.rows', {}, items) : ifEmpty);

/** @param {string} key @param {string} title @param {string} text */
export const folded = (key, title, text) => el('details', { 'data-key': key },
  el('summary', { 'data-key': `${key}:summary` }, title),
  el('pre', { 'data-key': `${key}:text`, tabindex: 0 }, text));

/** Colours the lines of a unified diff. @param {string} text */
export function diff(text) {
  const lines = text.trimEnd().split('\n');
  /** A changed line can look like a file's name, but not come as such a pair.
   * @param {number} at */
  const namesFile = (at) => /^--- (\/dev\/null\n\+{3} |(.*)\n\+{3} (\2\n|\/dev\/null\n|.*\n@@))/
    .test(`${lines[at]}\n${lines[at + 1]}\n${lines[at + 2]}`);
  return el('pre.diff', {}, lines.map((line, at) => {
    const kind = namesFile(at) || namesFile(at - 1) ? '.place' : DIFF_LINES[line[0]];
    return el(`span${kind ?? ''}`, {}, `${line}\n`);
  }));
}

/** Markdown, as the server has parsed it. @param {Span[]} spans */
export function styled(spans) {
  return el('div.text', { dir: 'auto' }, spans.map(([text, bits], at) => {
    if (bits & BLOCK) return /^@@ /m.test(text) ? diff(text) : el('pre', {}, text);
    /** @type {Node | string} */
    let node = (spans[at + 1]?.[1] ?? 0) & BLOCK ? text.trimEnd() : text;
    if ((spans[at - 1]?.[1] ?? 0) & BLOCK) node = node.trimStart();
    for (const [bit, tag] of STYLES.entries()) if (bits & (1 << bit)) node = el(tag, {}, node);
    return node;
  }));
}

/** @param {Span[]} spans */
export const unstyled = (spans) => spans.map(([text]) => text).join('');

/** @param {Child} content @param {boolean} [isProblem] */
export function toast(content, isProblem = false) {
  const note = el(isProblem ? 'div.toast.problem' : 'div.toast', {}, el('div.grow', {}, content),
    dismissButton(() => note.remove()));
  byId('toasts').append(note);
  setTimeout(() => note.remove(), isProblem ? 3 * TOAST_MS : TOAST_MS);
}

/** Makes a change, tells how it went, and resolves to whether it was made.
 * @param {string} path @param {object} [body] */
export async function act(path, body) {
  try {
    const { said } = await post(path, body);
    if (said) toast(styled(said));
    return true;
  } catch (error) {
    toast(withCode(/** @type {Error} */ (error).message), true);
    return false;
  } finally {
    dispatchEvent(new Event('store-changed'));
  }
}

/** @param {string} question @param {string} verb @returns {Promise<boolean>} */
export function confirmed(question, verb) {
  const dialog = /** @type {HTMLDialogElement} */ (el('dialog', { 'aria-label': verb },
    el('p.text', {}, question),
    el('div.actions', {},
      el('button.button', { click: () => dialog.close() }, 'Keep it'),
      el('button.button.danger', { click: () => dialog.close('yes') }, verb))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(dialog.returnValue === 'yes');
  }));
}

/**
 * A button that posts to the API.
 * @param {string} label
 * @param {string} path
 * @param {{ body?: object, isPrimary?: boolean, confirm?: string }} options
 */
export function action(label, path, { body, isPrimary, confirm } = {}) {
  let isBusy = false;
  const click = async () => {
    if (isBusy) return;
    isBusy = true;
    if (!confirm || (await confirmed(confirm, label))) await act(path, body);
    isBusy = false;
  };
  const key = `${path}:${JSON.stringify(body)}`;
  return el(`button.button${isPrimary ? '.primary' : ''}`, { click, 'data-key': key }, label);
}

/**
 * @param {string} route
 * @param {URLSearchParams} query
 * @param {Record<string, string>} filters Value to label; the first is the default.
 */
export function tabs(route, query, filters) {
  const chosen = query.get('filter') ?? Object.keys(filters)[0];
  return el('div.tabs', {}, Object.entries(filters).map(([value, label]) =>
    el('a', { href: `#/${route}?filter=${value}`, 'aria-current': value === chosen && 'true' },
      label)));
}

/** @param {string} route @param {URLSearchParams} query @param {number | undefined} older
 * @param {number | false} [newestShown] Given if there are newer ones. */
export function pager(route, query, older, newestShown) {
  const filter = query.has('filter') ? `filter=${query.get('filter')}&` : '';
  const isBack = ['before', 'at', 'after'].some((name) => query.has(name));
  return (isBack || older !== undefined) && el('div.actions.pager', {},
    isBack && link(`${route}?${filter}`, 'Newest', '.button'),
    Boolean(newestShown) && link(`${route}?after=${newestShown}`, 'Newer', '.button'),
    older !== undefined && link(`${route}?${filter}before=${older}`, 'Older', '.button'));
}

/** @param {string | null | undefined} source Of the untrusted text. */
export const taintNote = (source) =>
  source && el('div.caution', {}, 'After reading ', named(source), ', which you did not write');
