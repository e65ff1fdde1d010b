// Builds elements. A string only ever becomes a text node, so markup in it stays text.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | EventListener>} Props */

/** These two show what follows them in another order. */
const OVERRIDES = /[\u202d\u202e]/g;

/**
 * @template {Element} E
 * @param {E} element
 * @param {Props} props A function listens for the event of its name.
 * @param {Child[]} children Those that are null, undefined or false are left out.
 */
function fill(element, props, children) {
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, '');
    else if (value || value === 0) element.setAttribute(name, String(value));
  }
  for (const child of children.flat(2)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child).replace(OVERRIDES, '\ufffd'));
  }
  return element;
}

/**
 * @param {string} selector A tag with its classes, such as 'p.muted.small'.
 * @param {Props} props
 * @param {Child[]} children
 */
export function el(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  return fill(document.createElement(tag), { class: classes.join(' '), ...props }, children);
}

/**
 * @param {string} tag
 * @param {Props} props
 * @param {Child[]} children
 */
export function svg(tag, props, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), props, children);
}

/** @param {string} id Of an element of index.html. */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {HTMLElement} container @param {string} selector */
const all = (container, selector) =>
  /** @type {HTMLElement[]} */ ([...container.querySelectorAll(selector)]);

/** @param {HTMLElement} item Its data-place is "list:id". */
const listOf = (item) => item.dataset.place?.split(':')[0];

/**
 * Keeps the items of each list where they were: a new one goes last, and one that has gone leaves
 * a gap, so that no other's button slides under the pointer.
 * @param {HTMLElement} container
 * @param {[HTMLElement, number][]} before Each item and its height.
 */
function holdPlaces(container, before) {
  const placed = all(container, '[data-place]');
  for (const list of new Set(placed.map(listOf))) {
    const items = placed.filter((item) => listOf(item) === list);
    const fresh = new Map(items.map((item) => [item.dataset.place, item]));
    const mark = document.createComment('');
    items[0].before(mark);
    for (const [old, height] of before.filter(([item]) => listOf(item) === list)) {
      const { place } = old.dataset;
      const item = fresh.get(place) ?? el('div.gap', { 'data-place': place }, 'No longer here');
      item.style.minHeight = `${height}px`;
      mark.before(item);
    }
    mark.remove();
  }
}

/**
 * Replaces what a container holds. Elements with a data-key keep their focus, scroll position and
 * typed text, and stay open; the attribute data-follows keeps one scrolled to its end.
 * @param {HTMLElement} container
 * @param {Child[]} content
 * @param {boolean} [isUnderHand] Holds the elements with a data-place where they are.
 */
export function redraw(container, content, isUnderHand = false) {
  const before = new Map(all(container, '[data-key]').map((old) => [old.dataset.key, {
    element: old,
    hasFocus: old === document.activeElement,
    top: old.scrollTop,
    isAtEnd: old.scrollHeight - old.scrollTop - old.clientHeight < 40,
  }]));
  /** @type {[HTMLElement, number][]} */
  const places =
    all(container, '[data-place]').map((item) => [item, item.getBoundingClientRect().height]);
  container.replaceChildren(...el('div', {}, ...content).childNodes);
  if (isUnderHand) holdPlaces(container, places);
  for (let element of all(container, '[data-key]')) {
    const old = before.get(element.dataset.key);
    if (old && element.matches('input, textarea')) {
      element.replaceWith(old.element);
      element = old.element;
    }
    if (old?.element.hasAttribute('open')) element.toggleAttribute('open', true);
    if (old?.hasFocus) element.focus({ preventScroll: true });
    if ('follows' in element.dataset && (old?.isAtEnd ?? true)) {
      element.scrollTop = element.scrollHeight;
    } else if (old?.top) element.scrollTop = old.top;
  }
}

let alarm = { at: Infinity, timer: 0 };

/** For what changes with the time alone, of which no live update tells. @param {number} time */
export function redrawAt(time) {
  if (time <= Date.now() || time > alarm.at) return;
  clearTimeout(alarm.timer);
  const ring = () => {
    alarm.at = Infinity;
    dispatchEvent(new Event('redraw'));
  };
  alarm = { at: time, timer: window.setTimeout(ring, Math.min(time - Date.now() + 10, 2 ** 30)) };
}
