// The tools of mail, calendar, search and MCP, at a usual size and at ten times that.
import path from 'node:path';
import { startSearch } from '../standins/search.js';
import { startCalendar } from '../support/calendar.js';
import { startMail } from '../support/mail.js';
import { use } from '../support/tools.js';
import { HOUR, ROOT } from '../support/world.js';
import * as make from './inputs.js';
import { measure, showGrowth, startBoth, tool } from './jobs.js';
import { startBenchWorld } from './measure.js';

const SERVER = path.join(ROOT, 'tests/standins/mcp-server.js');

async function startConnected(t, scale) {
  const [mail, calendar, search] =
    await Promise.all([startMail, startCalendar, startSearch].map((start) => start(t)));
  make.many(500 * scale, () => mail.deliver({ subject: make.sentence(), body: make.prose(1000) }));
  for (let i = 0; i < 30 * scale; i++) {
    const start = new Date(Date.now() + i * 9 * HOUR).toISOString().replace(/[-:]|\.\d+/g, '');
    await calendar.put(`e${i}`, { UID: `e${i}`, SUMMARY: make.word(), DTSTART: start });
  }
  search.results = make.many(10, (i) =>
    ({ title: make.sentence(), url: `${search.url}/${i}`, snippet: make.prose(200 * scale) }));
  const notes = { command: process.execPath, args: [SERVER, 'harmless', 'server.log'] };
  const world = await startBenchWorld(t, {
    settings: { ...mail.settings, ...calendar.settings, ...search.settings.searxng },
    files: { '.mcp.json': JSON.stringify({ mcpServers: { notes } }) },
  });
  world.model.server.window = 128_000;
  return Object.assign(world, { mail, scale });
}

const idIn = ({ result }) => result.match(/id=(\w+)/)[1];

async function newMail(world) {
  const subject = `ref${Date.now()}`;
  world.mail.deliver({ subject, html: make.html(20_000 * world.scale) });
  return idIn(await use(world, 'search_mail', { query: subject }));
}

const tea = () => ({ title: make.word(), start: '2040-01-01T16:00' });

const JOBS = {
  '`search_mail`, a word among 500 mails': tool('search_mail', () => ({ query: make.word() })),
  '`read_mail`, 20 kB of HTML': tool('read_mail', async (world) => ({ id: await newMail(world) })),
  '`file_mail`':
    tool('file_mail', async (world) => ({ id: await newMail(world), action: 'archive' })),
  '`send_mail`, 1 kB': tool('send_mail', ({ scale }) =>
    ({ to: 'rui@example.org', subject: make.word(), body: make.prose(1000 * scale) })),
  '`list_events`, tomorrow among 30': tool('list_events', () => ({ from: 'tomorrow' })),
  '`save_event`': tool('save_event', tea),
  '`delete_event`':
    tool('delete_event', async (world) => ({ id: idIn(await use(world, 'save_event', tea())) })),
  '`web_search`': tool('web_search', () => ({ query: make.sentence() })),
  "An MCP call of 1 kB, with its server's start":
    tool('notes__echo', ({ scale }) => ({ text: make.prose(1000 * scale) })),
};

export async function connections(t) {
  const homes = await startBoth((scale) => startConnected(t, scale));
  showGrowth('Connections', await measure(JOBS, homes, 5));
}
