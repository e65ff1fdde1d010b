// How long each page's data takes to arrive.
import { startDashboard } from '../support/dashboard.js';
import { MARTA, until } from '../support/world.js';
import { sentence } from './inputs.js';
import { interleave, mapValues, median } from './measure.js';
import { heading, targets } from './report.js';

async function timeChatBox(dashboard) {
  const text = sentence();
  const started = performance.now();
  await dashboard.data('talk', { text });
  await until(async () => (await dashboard.data('talk')).messages[1]?.text === text);
  return performance.now() - started;
}

/** The world has been through fillBigHome(). */
export async function timePages(world) {
  const [{ id: chat }] = world.sql(`SELECT id FROM chats WHERE key = '${MARTA}'`);
  const pages = {
    'Frame (every page)': 'shell',
    Overview: 'overview',
    Approvals: 'questions',
    'Flight recorder': 'turns',
    'Flight recorder, failed only': 'turns?filter=failed',
    'One run': 'turns/50001',
    'Its starting context': 'contexts/50001',
    Conversations: 'chats',
    'One chat': `chats/${chat}`,
    'One chat, a year back': `chats/${chat}?before=500000`,
    'Search, a rare word': 'search?q=ref4711',
    'Search, three common words': 'search?q=the+dinner+train',
    Changes: 'changes',
    Memory: 'memory',
    'Soul file': 'soul?path=soul/SOUL.md',
    Skills: 'skills',
    Reminders: 'reminders',
    'Audit log': 'calls',
    'Audit log, stopped only': 'calls?filter=stopped',
    WhatsApp: 'whatsapp',
    People: 'people',
    'The chat box': 'talk',
  };
  world.model.respond = () => 'OK';
  const dashboard = await startDashboard(world);
  const times = await interleave(15, mapValues(pages, (path) => async () => {
    const started = performance.now();
    await dashboard.data(path);
    return performance.now() - started;
  }));
  const answers = await interleave(15, { 'A reply in the chat box': () => timeChatBox(dashboard) });
  heading("The dashboard's pages, with a million messages and 100,000 turns");
  targets(Object.entries({ ...times, ...answers })
    .map(([page, all]) => [page, median(all), 100, ' ms']));
}
