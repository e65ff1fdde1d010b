// Every tool, every chat command and the conversions, at a usual size and at ten times that.
import assert from 'node:assert/strict';
import { randomBytes, randomInt } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { startSite, typed } from '../support/site.js';
import { put } from '../support/tools.js';
import { BINARY, HOUR, MARTA, MARTA_ID, RUI_ID, call } from '../support/world.js';
import { fillBigHome } from './big-home.js';
import * as make from './inputs.js';
import { command, measure, showGrowth, startBoth, tool } from './jobs.js';
import { metered, meteredPoll, startBenchWorld } from './measure.js';

const KB = 1000;

const day = (daysAgo) => new Date(Date.now() - daysAgo * 24 * HOUR).toISOString().slice(0, 10);

/** A home that has been lived in, with `scale` times the usual amount of everything. */
async function startLivedIn(t, scale) {
  const site = await startSite(t);
  const world = await startBenchWorld(t, {
    telegram: true,
    settings: { AUTO_APPROVE: 'medium', MEMORY_SAVE: 'auto', FETCH_ALLOW_HOSTS: site.host },
  });
  await fillBigHome(world, { messages: 10_000 * scale, turns: 1000 * scale });
  world.write('soul/MEMORY.md', make.facts(100 * scale));
  make.many(30 * scale, (i) => world.write(`state/notes/${day(i)}.md`, make.facts(20)));
  world.write(`state/notes/${day(1)}.md`, make.facts(20 * scale));
  make.many(5 * scale, (i) => world.write(`soul/skills/s${i}/SKILL.md`, make.skill(`s${i}`)));
  put(world, make.files(200 * scale));
  put(world, Object.fromEntries(make.many(100 * scale, (i) => [`flat/${i}.txt`, make.word()])));
  await world.chat(...make.many(20 * scale, (i) => `/remind in ${i + 2} days: ${make.sentence()}`));
  return Object.assign(world, { site, scale });
}

const stored = (name, content) => (world) => {
  put(world, { [name]: content(world.scale) });
  return { path: name };
};

const bigFile = stored('big.bin', (scale) => randomBytes(1000 * KB * scale));

const fetched = (type, page, more) => tool('web_fetch', ({ site, scale }) => {
  site.pages['/'] = typed(type, page(scale));
  return { url: `${site.url}/`, ...more };
});

const write = tool('write_file', ({ scale }) => ({
  path: 'draft.md',
  content: make.prose(5 * KB * scale),
}));

async function newReminder(world) {
  return Number((await world.chat('/remind in 3 hours call Rui')).match(/#(\d+)/)[1]);
}

const addZebra = (world) => fs.appendFileSync(world.path('soul/MEMORY.md'), '- Owns a zebra.\n');

const TOOLS = {
  'A turn with no call': command('hi', /OK/),
  '`list_dir`, 100 entries': tool('list_dir', () => ({ path: 'flat' })),
  '`read_file`, 100 kB': tool('read_file', stored('long.txt', (n) => make.prose(100 * KB * n))),
  '`read_file`, a 300 kB image':
    tool('read_file', stored('photo.png', (n) => make.picture(300 * KB * n))),
  '`write_file`, 5 kB replaced': write,
  '`edit_file`, a line of 20 kB': tool('edit_file', (world) => ({
    ...stored('list.md', (n) => `${make.prose(20 * KB * n)}- milk\n`)(world),
    old: '- milk',
    new: '- olive oil',
  })),
  '`run_shell`, 100 kB of output':
    tool('run_shell', ({ scale }) => ({ command: `seq ${18_000 * scale}` })),
  '`web_fetch`, 200 kB of HTML to text': fetched('text/html', (n) => make.html(200 * KB * n)),
  '`web_fetch`, fields of 100 kB of JSON':
    fetched('application/json', (n) => make.json(100 * KB * n), { fields: ['days.max'] }),
  '`remember`': tool('remember', () => ({ fact: make.sentence() })),
  '`forget`': tool('forget', (world) => (addZebra(world), { fact: 'Owns a zebra.' })),
  '`recall_notes`, 20 lines': tool('recall_notes', () => ({ date: 'yesterday' })),
  '`search_history`': tool('search_history', () => ({ query: `invoice ${make.word()}` })),
  '`use_skill`': tool('use_skill', () => ({ name: 's1' })),
  '`save_skill`': tool('save_skill', () => ({ name: 'saved', content: make.skill('saved') })),
  '`set_reminder`': tool('set_reminder', () => ({ text: make.sentence(), at: '+5h' })),
  '`list_reminders`': tool('list_reminders', () => ({})),
  '`change_reminder`, to a monthly rule': tool('change_reminder', async (world) =>
    ({ id: await newReminder(world), repeat: 'FREQ=MONTHLY;BYDAY=1FR' })),
  '`cancel_reminder`': tool('cancel_reminder', async (world) => ({ id: await newReminder(world) })),
  '`schedule_job`': tool('schedule_job', () => ({ prompt: make.sentence(), at: '+5h' })),
  '`send_message`, 300 bytes': tool('send_message', ({ scale }) => ({
    to: `telegram:${RUI_ID}`,
    text: make.prose(300 * scale),
  })),
};

const COMMANDS = {
  '`/help`': command('/help', /\/undo/),
  '`/new`': command('/new', /new/i),
  '`/stop`': command('/stop', /Nothing was running/),
  '`/plan`': command('/plan tidy up', /plan/, (world) =>
    world.model.script(call('submit_plan', { steps: [] }))),
  '`/undo`': command('/undo', /draft\.md/, async (world) => void (await write(world, 'time'))),
  '`/redo`': command('/redo', /draft\.md/, async (world) => {
    await write(world, 'time');
    await world.chat('/undo');
  }),
  '`/model`': command('/model', /stand-in/),
  '`/people`': command('/people', /owner/),
  '`/allow`': command('/allow telegram:', /may now write/, () => 7e9 + randomInt(10, 1e6)),
  '`/always`': command('/always', /always/i),
  '`/history`': command('/history', /Newest first/),
  '`/status`': command('/status', /telegram/i),
  '`/why`': command('/why', /\d\d:\d\d/),
  '`/usage`': command('/usage', /model calls/),
  '`/tools`': command('/tools', /read_file/),
  '`/as`': command(`/as telegram:${MARTA_ID}`, /read_file/),
  '`/panic`': command('/panic', /resume/),
  '`/resume`': command('/resume', /./, async (world) => void (await world.chat('/panic'))),
  '`/memory`': command('/memory', /\n/),
  '`/forget`': command('/forget zebra', /zebra/, addZebra),
  '`/inbox`': command('/inbox', /./),
  '`/notes`': command('/notes yesterday', /\n/),
  '`/skills`': command('/skills', /s4/),
  '`/remind`': command('/remind tomorrow at 6pm call Rui', /is set/),
  '`/reminders`': command('/reminders', /#1/),
  '`/timezone`': command('/timezone Reykjavik', /Reykjavik/),
};

const OTHERS = {
  'Markup for the terminal, 2 kB': command('write', /\n/, (world) =>
    world.model.script(make.markdown(2 * KB * world.scale))),

  async '`cronclaw import`, 100 facts, 30 notes, 5 skills'(world, mode) {
    const source = fs.mkdtempSync(path.join(world.folder, 'source-'));
    const { scale } = world;
    const contents = [
      ['MEMORY.md', make.facts(100 * scale)],
      ...make.many(30 * scale, (i) => [`memory/${day(i)}.md`, make.facts(20)]),
      ...make.many(5 * scale, (i) => [`skills/s${i}/SKILL.md`, make.skill(`s${i}`)]),
    ];
    for (const [name, text] of contents) {
      world.write(path.relative(world.home, path.join(source, name)), text);
    }
    const env = { CRONCLAW_HOME: fs.mkdtempSync(path.join(world.folder, 'home-')) };
    fs.copyFileSync(world.path('.env'), path.join(env.CRONCLAW_HOME, '.env'));
    return metered(world, mode, [BINARY, 'import', '--yes', source], { env });
  },

  async '`cronclaw replay`, a turn of 1 call, then of 10'(world, mode) {
    const steps = () =>
      world.model.script(...make.many(world.scale, (i) => call('list_dir', { path: `d${i}` })));
    steps();
    await world.chat('/new', 'look around');
    const [{ id }] = world.sql('SELECT max(id) AS id FROM turns');
    steps();
    const report = await metered(world, mode, [BINARY, 'replay', String(id), '--times', '1']);
    assert.match(report.stdout, /matched +1/);
    return report;
  },
};

/** Jobs that a poll does, on a channel's stand-in. */
function channelJobs(label, serviceOf, from) {
  const exchange = (prepare, isDone) => async (world, mode) => {
    const service = serviceOf(world);
    service.receive({ from, text: '/new' });
    service.receive({ from, text: 'please', ...prepare(world) });
    const report = await meteredPoll(world)(mode);
    assert.ok(isDone(world, service.sent.splice(0)), `${label}: ${report.stdout}`);
    world.model.requests.length = 0;
    return report;
  };
  return {
    [`Markup for ${label}, a 1 kB reply`]: exchange(
      (world) => world.model.script(`${make.markdown(KB * world.scale)}The end`),
      (_, sent) => sent.at(-1).text.endsWith('The end')),
    [`A 300 kB photo from ${label}`]: exchange(
      ({ scale }) => ({ file: { data: make.picture(300 * KB * scale), mimetype: 'image/png' } }),
      (world) => world.model.requests.at(-1).images.length > 0),
    [`\`send_file\` to ${label}, 1 MB`]: exchange(
      (world) => world.model.script(call('send_file', bigFile(world))),
      (_, sent) => sent.some(({ file }) => file)),
  };
}

export async function growth(t) {
  const homes = await startBoth((scale) => startLivedIn(t, scale));
  const onChannel = (channel) => startBoth(async (scale) => {
    const world = await startBenchWorld(t, { [channel]: true });
    await world.poll();
    return Object.assign(world, { scale });
  });
  const rows = [
    ...(await measure({ ...TOOLS, ...COMMANDS, ...OTHERS }, homes, 5)),
    ...(await measure(channelJobs('Telegram', (world) => world.telegram, MARTA_ID),
      await onChannel('telegram'), 3)),
    ...(await measure(channelJobs('WhatsApp Web', (world) => world.wa, MARTA),
      await onChannel('whatsapp'), 3)),
  ];
  showGrowth('Tools and commands', rows);
}
