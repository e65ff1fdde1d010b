// `make bench`: runs the sections that are named, or all, and prints Markdown.
import os from 'node:os';
import { backlog, bigHome, checkpoint, request } from './size.js';
import { calendarLink } from './calendar.js';
import { connections } from './connections.js';
import { conversation } from './conversation.js';
import { documents } from './documents.js';
import { growth } from './growth.js';
import { coldPoll, restingMinute, telegramPoll } from './idle.js';
import { claudeReply, parallelChats, reply, stop, taintedChange } from './latency.js';
import { mailbox } from './mail.js';
import { migration } from './migration.js';
import { verdicts } from './report.js';

const SECTIONS = {
  poll: coldPoll,
  telegram: telegramPoll,
  rest: restingMinute,
  reply,
  tainted: taintedChange,
  claude: claudeReply,
  parallel: parallelChats,
  stop,
  big: bigHome,
  migration,
  backlog,
  checkpoint,
  request,
  conversation,
  documents,
  growth,
  connections,
  mail: mailbox,
  calendar: calendarLink,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = names.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  console.error(`No section "${unknown}". There are: ${Object.keys(SECTIONS).join(' ')}`);
  process.exit(2);
}

const cpus = os.cpus();
console.log(`${cpus.length} x ${cpus[0].model}, ${Math.round(os.totalmem() / 2 ** 30)} GiB, ` +
  `Linux ${os.release()}, Node ${process.version}`);

for (const name of names) {
  const started = Date.now();
  const load = os.loadavg()[0].toFixed(1);
  // Stands in for a test's context, so that startWorld() cleans up after the section.
  const cleanUps = [];
  try {
    await SECTIONS[name]({ after: (cleanUp) => cleanUps.unshift(cleanUp) });
  } catch (error) {
    console.error(`\nThe section ${name} failed:`, error);
    process.exitCode = 1;
  }
  for (const cleanUp of cleanUps) await cleanUp();
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(`\n\`${name}\` took ${seconds} s, and began at a load of ${load}.`);
}
console.log(`\nTargets: ${verdicts.met} met, ${verdicts.missed} missed.`);
