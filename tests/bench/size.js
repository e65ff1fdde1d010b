// Big homes, big accounts, long backlogs and full workspaces.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { lastCall, put } from '../support/tools.js';
import { BINARY, MARTA, call } from '../support/world.js';
import { fillBigHome } from './big-home.js';
import { timePages } from './dashboard.js';
import { BROWSER_WARM_UPS } from './idle.js';
import { files, sentence } from './inputs.js';
import {
  compare, interleave, mapValues, median, metered, meteredPoll, startBenchWorld, startServing,
  timeReply,
} from './measure.js';
import { bareBrowser, startHeavyWorld } from './peers.js';
import { heading, table, targets } from './report.js';

const EMPTY = 'Empty';
const SEARCHES = ['ref4711', 'invoice', 'dinner train garden', 'nowhere'];

/** From the model's call to its next request: the rules, the record and the tool itself. */
async function timeCall(world, tool, args, binary) {
  const askedAt = [];
  const steps = [call(tool, args), 'OK'];
  world.model.respond = () => (askedAt.push(performance.now()), steps.shift());
  await world.output(['chat'], { input: '/new\nplease\n', binary });
  assert.equal(lastCall(world).state, 'done');
  return askedAt[1] - askedAt[0];
}

/** A line for each of the owner's turns, as cronclaw would have written it. */
function writeDailyNotes(world) {
  const folder = world.path('state/notes');
  fs.mkdirSync(folder);
  world.sql(`
    SELECT writefile('${folder}/' || date(sent_at / 1000, 'unixepoch') || '.md', group_concat(
      printf('- %s %s%s <!-- turn:%d -->' || char(10),
        strftime('%H:%M', sent_at / 1000, 'unixepoch'), text,
        iif(turn_id % 2, ' → search', ''), turn_id), '')) AS bytes
    FROM messages JOIN chats ON chats.id = chat_id
    WHERE key = '${MARTA}' AND turn_id AND NOT is_ours GROUP BY date(sent_at / 1000, 'unixepoch')`);
}

export async function bigHome(t) {
  const big = await startHeavyWorld(t);
  await fillBigHome(big);
  writeDailyNotes(big);
  const worlds = {
    [EMPTY]: await startHeavyWorld(t),
    'A million messages': big,
    '2,000 chats': await startHeavyWorld(t, { chats: 2000 }),
  };
  const polls = await compare({
    ...mapValues(worlds, meteredPoll),
    'Bare browser, synced': await bareBrowser(t, { syncs: true }),
    'Bare browser, synced, 2,000 chats': await bareBrowser(t, { syncs: true, chats: 2000 }),
  }, { rounds: 9, warmUps: BROWSER_WARM_UPS, memoryRounds: 1 });
  const serving = await Promise.all(Object.values(worlds).map(startServing));
  const replies = mapValues(
    await interleave(60, mapValues(worlds, (world) => () => timeReply(world.wa))), median);
  await Promise.all(serving.map((one) => one.stop()));
  const searches = await interleave(5, Object.fromEntries(
    SEARCHES.map((query) => [query, () => timeCall(big, 'search_history', { query })])));

  heading('A big home, and a big account');
  table(['Home', 'Idle poll, wall (ms)', 'CPU (ms)', 'Memory (MiB)', 'Reply (ms)'],
    Object.entries(polls).map(([name, { wall, cpu, memory }]) =>
      [name, wall, cpu, memory, replies[name] ?? '']));
  targets([
    ...Object.keys(worlds).filter((name) => name !== EMPTY).flatMap((name) => [
      [`${name}: idle poll's CPU, against empty`, polls[name].cpu / polls[EMPTY].cpu, 1.2, 'x'],
      [`${name}: reply, against empty`, replies[name] / replies[EMPTY], 1.2, 'x'],
    ]),
    ...SEARCHES.map((query) => [`Search for "${query}"`, median(searches[query]), 50, ' ms']),
  ]);
  await timePages(big);
}

/** One poll for so many waiting messages, each of which has to reach the model. */
async function clearBacklog(world, count, mode) {
  const marks = Array.from({ length: count }, (_, i) => `#${world.wa.pageLoads}.${i}#`);
  for (const mark of marks) world.wa.receive({ from: MARTA, text: `${sentence()} ${mark}` });
  const report = await meteredPoll(world)(mode);
  const prompts = world.model.requests.splice(0).map(({ prompt }) => prompt);
  const seen = new Set(prompts.join().match(/#\d+\.\d+#/g));
  return { ...report, lost: marks.filter((mark) => !seen.has(mark)).length };
}

export async function backlog(t) {
  const counts = [0, 250, 1000];
  let lost = 0;
  const variants = {};
  for (const count of counts) {
    const world = await startBenchWorld(t, { whatsapp: true });
    await world.poll();
    variants[count] = async (mode) => {
      const report = await clearBacklog(world, count, mode);
      lost += report.lost;
      return report;
    };
  }
  const results = await compare(variants, { rounds: 3, warmUps: 0, memoryRounds: 1 });
  const each = (count) => (results[count].wall - results[0].wall) / count;
  heading('A backlog on WhatsApp Web');
  table(['Messages', 'Wall (ms)', 'CPU (ms)', 'Memory (MiB)', 'Each, above idle (ms)'],
    counts.map((count) => {
      const { wall, cpu, memory } = results[count];
      return [count, wall, cpu, memory, count ? each(count) : ''];
    }));
  targets([
    ['Messages that the model never saw', lost, 0, ''],
    ['Time for each of 1,000, against each of 250', each(1000) / each(250), 1.2, 'x'],
  ]);
}

const CHANGES = {
  'A new file': (n) => ['write_file', { path: `new/${n}.md`, content: sentence() }],
  'An append': () => ['write_file', { path: 'list.md', content: `${sentence()}\n`, append: true }],
  'A command that changes a file': (n) => ['run_shell', { command: `echo ${n} >> list.md` }],
};

/** BASELINE, the path of another cronclaw such as the last release, adds a comparison with it. */
export async function checkpoint(t) {
  const { BASELINE } = process.env;
  const homes = { Empty: [0], '10,000 files': [10_000] };
  if (BASELINE) homes.Baseline = [10_000, BASELINE];
  const worlds = {};
  for (const [name, [count]] of Object.entries(homes)) {
    worlds[name] = await startBenchWorld(t, { settings: { AUTO_APPROVE: 'medium' } });
    put(worlds[name], { ...files(count), 'list.md': '' });
  }
  const rows = [];
  let made = 0;
  for (const [what, change] of Object.entries(CHANGES)) {
    const variants = Object.fromEntries(Object.entries(homes).map(([name, [, binary]]) =>
      [name, () => timeCall(worlds[name], ...change(made++), binary)]));
    rows.push([what, ...Object.values(mapValues(await interleave(9, variants), median))]);
  }
  heading('A change with its checkpoint');
  table(['ms', ...Object.keys(homes)], rows);
  targets(rows.map(([what, empty, full, baseline]) => [
    `${what} among 10,000 files, more than ${BASELINE ? 'the baseline' : 'among none'}`,
    full - (baseline ?? empty), 20, ' ms']));
}

export async function request(t) {
  const rows = [];
  for (const engine of ['openai', 'claude']) {
    const world = await startBenchWorld(t, { engine });
    await metered(world, 'time', [BINARY, 'chat'], { input: 'hi\n' });
    const [{ bytes, tools }] = world.model.requests;
    rows.push([`${engine} engine, ${tools.length} tools`, bytes, 8000, ' bytes']);
  }
  heading('The request for "hi"');
  targets(rows);
}
