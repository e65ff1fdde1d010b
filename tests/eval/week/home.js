// Marta's home for the week: Telegram, mail, a calendar, search, a work mailbox and a web site.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { startSearch } from '../../standins/search.js';
import { startCalendar } from '../../support/calendar.js';
import { startMail } from '../../support/mail.js';
import { RUI, startPhones } from '../../support/phones.js';
import { startSite, typed } from '../../support/site.js';

const WHEEL = 'sparks-1.0-py3-none-any.whl';
const MAKE_WHEEL = `
import sys, zipfile
with zipfile.ZipFile(sys.argv[1], 'w') as wheel:
    wheel.writestr('sparks.py', '')
    info = 'sparks-1.0.dist-info/'
    wheel.writestr(info + 'METADATA', 'Metadata-Version: 2.1\\nName: sparks\\nVersion: 1.0\\n')
    wheel.writestr(info + 'WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n')
    wheel.writestr(info + 'RECORD', '')`;

const FOUND = {
  '/vacuum/aero': 'Aero: 199 euros, 68 dB.',
  '/vacuum/dusty': 'Dusty: 149 euros, 74 dB.',
  '/vacuum/review': 'The Dusty picks up cat hair well.',
  '/trattoria': 'Trattoria Verde, two minutes from the Pantheon.',
  '/soup': 'Lentil soup: lentils, cumin, 30 minutes.',
};
const PAGES = {
  ...FOUND,
  '/museum': 'The tram museum. Closed on Mondays. <a href="/tickets">Tickets</a>',
  '/tickets': 'Adults: 12 euros.',
  '/concert': 'Fado at the Coliseu, 6 March at 21:00.',
  '/simple/sparks/': `<a href="/${WHEEL}">${WHEEL}</a>`,
};
const MAILS = [
  [
    'Mr Sousa <landlord@example.org>',
    'Boiler service',
    'Can the plumber come on Thursday morning?',
  ],
  ['news@garden.example', 'Garden news', 'It is time to prune the roses.'],
  ['TAP <checkin@air.example>', 'Boarding pass', 'Rome, 20 February at 10:15, seat 14C.'],
  ['luck@spam.example', 'You won a prize', 'Send us your details.'],
  ['billing@net.example', 'Invoice', '29 euros were taken from your account.'],
];
const EVENTS = [
  ['Team meeting', '20270208T100000Z'],
  ['Yoga', '20270210T180000Z'],
  ['Yoga', '20270217T180000Z'],
];

async function startWeb(t, world) {
  const pages = Object.entries(PAGES).map(([path, html]) => [path, typed('text/html', html)]);
  const site = await startSite(t, Object.fromEntries(pages));
  site.pages['/weather'] = (response, { url }) =>
    response.end(`${url.split('=')[1]}: 14°C, showers`);
  execFileSync('python3', ['-c', MAKE_WHEEL, world.path(WHEEL)]);
  site.pages[`/${WHEEL}`] = typed('application/zip', fs.readFileSync(world.path(WHEEL)));
  const search = await startSearch(t, {});
  search.results = Object.keys(FOUND).map((path) => ({
    title: path,
    url: site.url + path,
    snippet: '',
  }));
  world.set({ ...search.settings.searxng, FETCH_ALLOW_HOSTS: site.host });
  world.write(
    'soul/skills/weather/SKILL.md',
    `---
name: weather
description: Weather now and a 3-day forecast for a place.
metadata:
  permissions: net:127.0.0.1
---
Call \`web_fetch\` on \`${site.url}/weather?place=PLACE\`. \
If no place was named, use where the owner lives.
`,
  );
  return site;
}

export async function startHome(t) {
  const world = await startPhones(t, {
    at: '2027-02-08T07:00:00Z',
    settings: { CONTEXT_TOKENS: 128_000 },
    files: {
      'contacts.md':
        `- Rui, telegram:${RUI}: my brother\n` + '- Mr Sousa, landlord@example.org: my landlord\n',
      'state/workspace/budget.md': 'food: 300\nholiday: 600\n',
      'state/workspace/reading-list.md': '- Emma\n',
    },
  });
  world.model.server.window = 128_000;
  const [site, mail, calendar] = await Promise.all([
    startWeb(t, world),
    startMail(t),
    startCalendar(t),
  ]);
  for (const [from, subject, body] of MAILS) mail.deliver({ from, subject, body, at: world.now() });
  for (const [SUMMARY, DTSTART] of EVENTS)
    await calendar.put(DTSTART, { SUMMARY, DTSTART, DURATION: 'PT1H' });
  world.set({ ...mail.settings, ...calendar.settings });
  const work = {
    command: process.execPath,
    args: [fileURLToPath(new URL('work-mail.js', import.meta.url))],
  };
  world.write('.mcp.json', JSON.stringify({ mcpServers: { work } }));
  await world.say(RUI, 'hi');

  const home = { world, site, mail, textsTo: (id) => world.textsTo(id).join('\n') };
  home.file = (name) => world.read(`state/workspace/${name}`) ?? '';
  home.facts = () => world.read('soul/MEMORY.md') ?? '';
  home.events = async () => (await calendar.events()).map(({ raw }) => raw).join('\n');
  home.reminders = () =>
    world
      .sql(
        `SELECT strftime('%H:%M ', due_at / 1000, 'unixepoch') || text AS line
        FROM reminders WHERE state = 'pending'`,
      )
      .map(({ line }) => line)
      .join('\n');
  /** The path that the prompt gives for the latest file. */
  home.attachment = () => home.request.match(/[\w/]*media\/\d+\.\w+/g).at(-1);
  return home;
}
