// Line icons on a grid of 24.
import { svg } from './dom.js';

const RING = 'M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0';
const PATHS = {
  overview: 'M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z',
  shield: 'M12 3l8 3v6c0 4.5-3.5 7.5-8 9c-4.5-1.5-8-4.5-8-9V6zM9 12l2 2l4-4',
  pulse: 'M3 12h4l3-8l4 16l3-8h4',
  chat: 'M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-8l-5 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z',
  bookmark: 'M7 3h10a1 1 0 0 1 1 1v17l-6-4l-6 4V4a1 1 0 0 1 1-1z',
  bolt: 'M13 3L5 14h6l-1 7l9-11h-7z',
  clock: `${RING}M12 7v5l3 2`,
  undo: 'M8 5L4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-4',
  list: 'M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1',
  phone: 'M9 3h6a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM11 17h2',
  search: 'M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5',
  theme: `${RING}M12 3v18M12 8h8M12 12h9M12 16h8`,
  alert: `${RING}M12 7v6M12 16v1`,
  spark: 'M12 3l2 7l7 2l-7 2l-2 7l-2-7l-7-2l7-2z',
  prompt: 'M5 7l5 5l-5 5M13 18h6',
  send: 'M21 3L3 10l7 4l4 7zM10 14l5-5',
  cross: 'M6 6l12 12M18 6L6 18',
  people: 'M5 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M2 21a7 7 0 0 1 14 0M17 5a4 4 0 0 1 0 7M20 16l2 5',
  file: 'M6 3h8l5 5v13H6zM14 3v5h5',
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' },
    svg('path', { d: PATHS[name] }));
}
