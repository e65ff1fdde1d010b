// What it costs when nobody writes.
import assert from 'node:assert/strict';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startCalendar } from '../support/calendar.js';
import { startMail } from '../support/mail.js';
import { startTlsFront } from '../support/tls-front.js';
import { BINARY, MINUTE, ROOT } from '../support/world.js';
import {
  compare, look, mapValues, median, metered, meteredPoll, startBenchWorld, startServing,
} from './measure.js';
import { bareBrowser, nodeStack, startHeavyWorld, startOpenClaw } from './peers.js';
import { heading, table, targets } from './report.js';

/** A profile fills its code cache over the first three loads. */
export const BROWSER_WARM_UPS = 3;
const NODE_STACK = 'Node, whatsapp-web.js, Puppeteer, chromium';

const costTable = (results) =>
  table(['Run', 'Wall (ms)', 'CPU (ms)', 'Peak memory (MiB)'],
    Object.entries(results).map(([name, { wall, cpu, memory }]) => [name, wall, cpu, memory]));

export async function coldPoll(t) {
  const world = await startHeavyWorld(t);
  const results = await compare({
    '`cronclaw poll`': meteredPoll(world),
    [NODE_STACK]: await nodeStack(t),
    'Bare browser': await bareBrowser(t),
  }, { rounds: 9, warmUps: BROWSER_WARM_UPS });
  assert.equal(world.model.requests.length, 0);
  const [ours, stack, bare] = Object.values(results);
  heading('An idle poll on the heavy page');
  costTable(results);
  targets([
    ['CPU, against the Node stack', ours.cpu / stack.cpu, 0.35, 'x'],
    ['Wall time, against the Node stack', ours.wall / stack.wall, 0.5, 'x'],
    ['Memory, against the Node stack', ours.memory / stack.memory, 0.55, 'x'],
    ['CPU, against the bare browser', ours.cpu / bare.cpu, 1.15, 'x'],
    ['Memory, against the bare browser', ours.memory / bare.memory, 1.15, 'x'],
  ]);
}

export async function telegramPoll(t) {
  const [mail, calendar] = await Promise.all([startMail(t), startCalendar(t)]);
  const command = process.execPath;
  const args = [path.join(ROOT, 'tests/standins/mcp-server.js'), 'handshake', 'server.log'];
  const world = await startBenchWorld(t, {
    telegram: true,
    settings: { ...mail.settings, ...calendar.settings },
    files: { '.mcp.json': JSON.stringify({ mcpServers: { notes: { command, args } } }) },
  });
  await world.chat('hi');
  const tls = await startTlsFront(t, world.settings.TELEGRAM_API_URL);
  const overTls = (mode) =>
    metered(world, mode, tls.trusting([BINARY, 'poll']), { env: { TELEGRAM_API_URL: tls.url } });
  const results = await compare({
    '`cronclaw poll`': meteredPoll(world),
    'Over TLS, under bubblewrap': overTls,
    'Only bubblewrap': (mode) => metered(world, mode, tls.trusting(['true'])),
    'Only loading the program': (mode) => metered(world, mode, [BINARY, '--version']),
  }, { rounds: 31, memoryRounds: 9 });
  const [{ cpu, memory }] = Object.values(results);
  heading('An idle poll with only Telegram, and with mail, a calendar and an MCP server set up');
  costTable(results);
  targets([['CPU', cpu, 15, ' ms'], ['Memory', memory, 20, ' MiB']]);
}

export async function restingMinute(t) {
  const { stack } = await compare({ stack: await nodeStack(t) },
    { rounds: 3, warmUps: BROWSER_WARM_UPS, memoryRounds: 1 });
  const world = await startHeavyWorld(t);
  const running = { '`cronclaw serve`': await startServing(world) };
  const node = process.env.OPENCLAW_NODE;
  if (node) running['OpenClaw gateway, no channel'] = await startOpenClaw(t, node);

  // Each collects its garbage for a while after the start, so that stretch is given apart.
  await sleep(MINUTE);
  const early = mapValues(running, look);
  await sleep(MINUTE);
  const looks = [mapValues(running, look)];
  while (looks.length <= 3) looks.push(mapValues(await sleep(MINUTE, running), look));
  assert.ok(world.wa.ready && world.wa.pageLoads === 1, 'the page did not stay connected');

  const results = mapValues(running, (_, name) => ({
    cpu: median(looks.slice(1).map((after, i) => after[name].cpu - looks[i][name].cpu)),
    second: looks[0][name].cpu - early[name].cpu,
    memory: looks.at(-1)[name].memory,
  }));
  const [ours, openClaw] = Object.values(results);
  heading('A minute at rest');
  table(['Program', 'CPU (ms)', 'In its second minute', 'Memory (MiB)'],
    Object.entries({ ...results, [`${NODE_STACK}, one poll`]: stack })
      .map(([name, { cpu, second = '', memory }]) => [name, cpu, second, memory]));
  targets([
    ['CPU, against the Node stack', ours.cpu / stack.cpu, 1 / 50, 'x'],
    ...(openClaw ? [['CPU, against OpenClaw', ours.cpu / openClaw.cpu, 0.1, 'x']] : []),
  ]);
}
