// A large calendar link, and what having a calendar adds to an idle poll.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { icsOf } from '../support/calendar.js';
import { use } from '../support/tools.js';
import { HOUR } from '../support/world.js';
import { prose, sentence } from './inputs.js';
import { compare, median, meteredPoll, startBenchWorld } from './measure.js';
import { heading, targets } from './report.js';

const EVENTS = 11_000;
const RULES = ['FREQ=WEEKLY;INTERVAL=8', 'FREQ=MONTHLY', 'FREQ=YEARLY', 'FREQ=DAILY;COUNT=5'];

/** Three a day, up to a year ahead. One in fifty repeats, and most of those without end. */
function feed() {
  const stamp = (time) => new Date(time).toISOString().replace(/[-:]|\.\d+Z/g, '');
  const last = Date.now() + 365 * 24 * HOUR;
  const events = Array.from({ length: EVENTS }, (_, i) => ({
    SUMMARY: sentence().slice(0, 40),
    'DTSTART;TZID=Europe/Lisbon': stamp(last - i * 8 * HOUR),
    'DTEND;TZID=Europe/Lisbon': stamp(last - i * 8 * HOUR + HOUR),
    DESCRIPTION: prose(250).replace(/\s/g, ' ').slice(0, 250).replace(/.{60}/g, '$&\r\n '),
    ...(i % 50 ? {} : { RRULE: RULES[(i / 50) % RULES.length] }),
  }));
  return Buffer.from(icsOf(events));
}

export async function calendarLink(t) {
  const body = feed();
  assert.ok(body.length >= 5e6, `only ${body.length} bytes`);
  let connections = 0;
  const server = createServer((_, response) => response.end(body)).listen(0, '127.0.0.1');
  await once(server.on('connection', () => connections++), 'listening');
  t.after(() => server.close());
  const CALENDARS = `http://127.0.0.1:${server.address().port}/all.ics`;
  const settings = { CALENDARS, CONTEXT_TOKENS: 32000 };
  const world = await startBenchWorld(t, { telegram: true, settings });
  const calls = [];
  while (calls.length < 7) calls.push(await use(world, 'list_events', { from: 'tomorrow' }));
  const [{ result }] = calls;
  assert.ok(result.match(/^- /gm).length >= 3 && result.startsWith('Events'), result);

  connections = 0;
  const plain = await startBenchWorld(t, { telegram: true });
  const polls = await compare({ with: meteredPoll(world), without: meteredPoll(plain) },
    { rounds: 31, memoryRounds: 1 });
  heading('Calendar');
  targets([
    ['Tomorrow from a 5 MB link', median(calls.map((call) => call.duration_ms)), 200, ' ms'],
    ['Its result', Buffer.byteLength(result), 2000, ' bytes'],
    ['Connections in idle polls', connections, 0, ''],
    ['CPU that a calendar adds to an idle poll', polls.with.cpu - polls.without.cpu, 3, ' ms'],
  ]);
}
