// The frame around the pages: routes, live updates, Panic and the theme.
import { ApiError, get, logIn, request } from './api.js';
import { approvals } from './approvals.js';
import { audit } from './audit.js';
import { conversations } from './conversations.js';
import { byId, el, redraw } from './dom.js';
import { editor, hasDrafts } from './editor.js';
import { plural, refreshTimes, setZone } from './format.js';
import { countFaults } from './health.js';
import { icon } from './icons.js';
import { memory } from './memory.js';
import { overview } from './overview.js';
import { act, empty, withCode } from './parts.js';
import { people } from './people.js';
import { changes, recorder } from './recorder.js';
import { reminders } from './reminders.js';
import { search } from './search.js';
import { skills } from './skills.js';
import { talk } from './talk.js';
import { timeline } from './timeline.js';
import { whatsapp } from './whatsapp.js';

/** @import { Child } from './dom.js' */
/** @import { Part } from './health.js' */
/** @import { IconName } from './icons.js' */
/**
 * @typedef {{ panic: boolean, questions: number, proposals: number, zone: string,
 *   health: Part[] }} Shell
 * @typedef {(data: any, query: URLSearchParams) => Child[]} View
 * @typedef {object} Page
 * @property {string} title
 * @property {string} source Its data in the API.
 * @property {View} view
 * @property {View} [detail] For a route that ends in a number.
 * @property {IconName} [picture] Puts it in the navigation.
 * @property {'questions' | 'proposals'} [counts]
 * @property {boolean} [isStill] Live updates leave it alone.
 */

/** @type {Map<string, Page>} */
const PAGES = new Map([
  ['', { title: 'Overview', picture: 'overview', source: 'overview', view: overview }],
  ['chat', { title: 'Chat', picture: 'send', source: 'talk', view: talk }],
  ['approvals', {
    title: 'Approvals', picture: 'shield', source: 'questions', view: approvals,
    counts: 'questions',
  }],
  ['runs', {
    title: 'Flight recorder', picture: 'pulse', source: 'turns', view: recorder, detail: timeline,
  }],
  ['chats', {
    title: 'Conversations', picture: 'chat', source: 'chats', view: conversations,
    detail: conversations,
  }],
  ['people', { title: 'People', picture: 'people', source: 'people', view: people }],
  ['changes', { title: 'Changes', picture: 'undo', source: 'changes', view: changes }],
  ['memory', {
    title: 'Memory', picture: 'bookmark', source: 'memory', view: memory, counts: 'proposals',
  }],
  ['skills', { title: 'Skills', picture: 'bolt', source: 'skills', view: skills }],
  ['reminders', { title: 'Reminders', picture: 'clock', source: 'reminders', view: reminders }],
  ['audit', { title: 'Audit log', picture: 'list', source: 'calls', view: audit }],
  ['whatsapp', { title: 'WhatsApp', picture: 'phone', source: 'whatsapp', view: whatsapp }],
  ['search', { title: 'Search', source: 'search', view: search }],
  ['soul', { title: 'Soul file', source: 'soul', view: editor, isStill: true }],
]);

const BURST_MS = 200;
const RECONNECT_MS = 2000;
const CLOCK_MS = 30_000;
/** @type {ScrollIntoViewOptions} */
const NAV_SCROLL = { block: 'nearest', inline: 'center' };
const main = /** @type {HTMLElement} */ (document.querySelector('main'));
const queryBox = /** @type {HTMLInputElement} */ (byId('query'));
/** `from` is the first message of an open transcript. */
let shown = { hash: /** @type {string | null} */ (null), json: '', from: 0 };
let lastSearch = { hash: '', top: 0 };
let loads = 0;

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {Shell | null} shell null if it could not be had. @param {string} current */
function drawFrame(shell, current) {
  if (shell) {
    setZone(shell.zone);
    byId('paused').hidden = !shell.panic;
    byId('panic').toggleAttribute('disabled', shell.panic);
  }
  const faults = shell ? countFaults(shell.health) : 0;
  byId('trouble').hidden = !faults;
  byId('trouble').textContent = plural(faults, 'problem');
  for (const [name, { counts }] of PAGES) {
    const entry = document.getElementById(`nav-${name}`);
    entry?.setAttribute('aria-current', name === current ? 'page' : 'false');
    if (entry?.lastChild && counts) entry.lastChild.textContent = String(shell?.[counts] || '');
  }
  const waiting = shell?.questions ? `(${shell.questions}) ` : '';
  document.title = `${waiting}${PAGES.get(current)?.title ?? 'Not found'} · cronclaw`;
}

/**
 * @param {Page | undefined} page
 * @param {string | undefined} id
 * @param {URLSearchParams} query
 * @param {number} from
 */
async function fetchPage(page, id, query, from) {
  const view = id ? page?.detail : page?.view;
  if (!page || !view || (id && !/^\d+$/.test(id))) throw new Error('There is no such page.');
  const path = `${page.source}${id ? `/${id}` : ''}`;
  const data = await get(`${path}?${query}${from ? `&from=${from}` : ''}`);
  return {
    json: JSON.stringify(data),
    draw: () => view(data, query),
    from: Number(data.messages?.at(-1)?.id ?? 0),
  };
}

/** @param {Error} error */
const failure = ({ message }) => ({
  json: message,
  draw: () => [el('div.card', {}, empty('alert', 'This page cannot be shown', withCode(message)))],
  from: 0,
});

/** A touch screen has no hover, so there a finger may always be about to press. */
const isUnderHand = () => byId('page').matches(':hover') || matchMedia('(hover: none)').matches;

/** @param {string} hash @param {string} name @param {URLSearchParams} query */
function arrive(hash, name, query) {
  if (name === 'search') queryBox.value = query.get('q') ?? '';
  if (shown.hash !== null) {
    scrollTo(0, hash === lastSearch.hash ? lastSearch.top : 0);
    if (document.activeElement !== queryBox) main.focus({ preventScroll: true });
  }
  document.getElementById(`nav-${name}`)?.scrollIntoView(NAV_SCROLL);
  main.querySelector('li[aria-current]')?.scrollIntoView({ block: 'center' });
}

async function load() {
  const ticket = ++loads;
  const { hash } = location;
  const [path, ...parameters] = hash.slice(2).split('?');
  const [name, id] = path.split('/');
  const query = new URLSearchParams(parameters.join('?'));
  const page = PAGES.get(name);
  const isNew = hash !== shown.hash;
  const [shell, content] = await Promise.all([
    get('shell').catch(() => null),
    (isNew || !page?.isStill || !main.querySelector('textarea')) &&
      fetchPage(page, id, query, isNew ? 0 : shown.from).catch(failure),
  ]);
  // A button that is replaced between press and release gets no click.
  for (let waits = 0; waits < 10 && main.querySelector(':is(a, button):active'); waits++) {
    await pause(BURST_MS);
  }
  if (ticket !== loads) return;
  drawFrame(shell, name);
  if (!content || (!isNew && content.json === shown.json)) return;
  if (shown.hash?.startsWith('#/search')) lastSearch = { hash: shown.hash, top: scrollY };
  if (isNew) byId('page').replaceChildren();
  redraw(byId('page'), content.draw(), isUnderHand());
  if (isNew) arrive(hash, name, query);
  shown = { hash, json: content.json, from: content.from };
}

function drawAfresh() {
  shown.json = '';
  reload();
}

let isLoading = false;
let isOutdated = false;

/** A burst of changes costs one load at its start, and one after it. */
async function reload() {
  isOutdated = true;
  if (isLoading) return;
  isLoading = true;
  try {
    while (isOutdated) {
      isOutdated = false;
      await load();
      await pause(BURST_MS);
    }
  } finally {
    isLoading = false;
  }
}

/** @param {boolean} isLive */
function showConnection(isLive) {
  byId('connection').className = isLive ? 'live' : 'offline';
  byId('connection').textContent = isLive ? 'Live' : 'Offline';
}

let listening = new AbortController();

/** Only a visible tab listens: browsers allow six connections to a host. */
async function listen() {
  listening.abort();
  const { signal } = (listening = new AbortController());
  while (!signal.aborted && !document.hidden) {
    try {
      const events = (await request('events', { signal })).body?.getReader();
      showConnection(true);
      while (events && !(await events.read()).done) reload();
    } catch (error) {
      // A refusal is shown. A mere restart leaves the page as it is.
      if (error instanceof ApiError && error.status) reload();
    }
    if (signal.aborted) return;
    showConnection(false);
    await pause(RECONNECT_MS);
  }
}

/** @param {string | null} theme null follows the system. */
function setTheme(theme) {
  if (theme) localStorage.setItem('theme', theme);
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  document.documentElement.dataset.theme = theme ?? system;
}

for (const [name, { title, picture }] of PAGES) {
  if (!picture) continue;
  byId('nav').append(el('a', { id: `nav-${name}`, href: `#/${name}` }, icon(picture), title,
    el('span.count')));
}
byId('search').prepend(icon('search'));
byId('theme').append(icon('theme'));
byId('theme').onclick = () =>
  setTheme(document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark');
byId('panic').onclick = () => act('panic');
byId('resume').onclick = () => act('resume');
byId('page').onpointerleave = ({ pointerType }) => {
  if (pointerType === 'mouse' && main.querySelector('.gap')) drawAfresh();
};
byId('skip').onclick = () => main.focus();
byId('search').onsubmit = (event) => {
  event.preventDefault();
  location.hash = `#/search?${new URLSearchParams({ q: queryBox.value })}`;
};
addEventListener('keydown', (event) => {
  if (event.key !== '/' || document.activeElement?.matches('input, textarea')) return;
  event.preventDefault();
  queryBox.select();
});
// The first click can redraw the page, and put another button under the second.
addEventListener('click', (event) => {
  const isOnButton = /** @type {Element} */ (event.target).closest('button');
  if (isOnButton && event.detail > 1) event.stopPropagation();
}, { capture: true });
addEventListener('hashchange', load);
addEventListener('store-changed', reload);
addEventListener('redraw', drawAfresh);
addEventListener('beforeunload', (event) => hasDrafts() && event.preventDefault());
document.addEventListener('visibilitychange', listen);
matchMedia('(prefers-color-scheme: dark)').onchange = () => setTheme(localStorage.getItem('theme'));
setInterval(refreshTimes, CLOCK_MS);
setTheme(localStorage.getItem('theme'));
logIn();
load();
listen();
