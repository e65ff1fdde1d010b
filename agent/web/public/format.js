// Numbers and times in words. Times are shown in the agent's zone.
import { el } from './dom.js';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** @param {string} [timeZone] @param {'numeric'} [year] */
const clockIn = (timeZone, year) => new Intl.DateTimeFormat(undefined, {
  weekday: 'short', day: 'numeric', month: 'short', year, hour: '2-digit', minute: '2-digit',
  timeZone,
});
/** @param {string} [zone] */
const clocksIn = (zone) => ({ near: clockIn(zone), far: clockIn(zone, 'numeric') });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });
let clocks = clocksIn();

/** @param {string} zone */
export function setZone(zone) {
  try {
    clocks = clocksIn(zone);
  } catch {
    clocks = clocksIn(); // The machine's zone can have a name that browsers do not know.
  }
}

export const zoneName = () => clocks.near.resolvedOptions().timeZone;

/** @param {number} value */
export const count = (value) => compact.format(value);

/** @param {number} amount @param {string} noun */
export const plural = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 2 * MINUTE) return `${Number((ms / 1000).toFixed(1))} s`;
  return ms < 2 * HOUR ? `${Math.round(ms / MINUTE)} min` : `${Math.round(ms / HOUR)} h`;
}

/** With its year when it is months away. @param {number} time */
export const dateTime = (time) =>
  (Math.abs(time - Date.now()) < 120 * DAY ? clocks.near : clocks.far).format(time);

/** @param {string} day YYYY-MM-DD. */
export const dayName = (day) => new Date(day)
  .toLocaleDateString(undefined, { day: 'numeric', month: 'short', timeZone: 'UTC' });

/** @param {number} time */
function distance(time) {
  const ahead = time - Date.now();
  const size = Math.abs(ahead);
  if (size < MINUTE) return ahead > 5000 ? 'in under a minute' : 'just now';
  if (size < HOUR) return relative.format(Math.round(ahead / MINUTE), 'minute');
  return size < DAY
    ? relative.format(Math.round(ahead / HOUR), 'hour')
    : relative.format(Math.round(ahead / DAY), 'day');
}

/** Such as "5 min. ago", kept current by refreshTimes(). @param {number} time */
export const fromNow = (time) =>
  el('time', { datetime: new Date(time).toISOString(), title: dateTime(time) }, distance(time));

export function refreshTimes() {
  for (const element of document.querySelectorAll('time')) {
    element.textContent = distance(Date.parse(element.dateTime));
  }
}

/** @type {Record<string, string>} */
const CHANNELS = {
  whatsapp: 'WhatsApp', telegram: 'Telegram', cloud: 'WhatsApp Cloud API', terminal: 'Terminal',
};

/** @param {string} channel */
export const channelName = (channel) => CHANNELS[channel] ?? channel;

/** @param {number} micros Millionths of a dollar. */
export const dollars = (micros) => `$${(micros / 1e6).toFixed(micros < 100_000 ? 4 : 2)}`;
