import { parseArgs } from 'node:util';
import { RecordedPlanner } from '../recorded-planner.js';
import { heading, row, sum } from '../report.js';
import { missedTargets, playWeek } from './play.js';

const USAGE = `Plays a week of ordinary requests; docs/safety.md explains the figures.
  --recorded       plan with a capable model's recorded answers
  --missing FILE   write the planner's requests that have none
  --transcripts    print the whole week as the phone shows it`;

const flag = { type: 'boolean' };
const { values: options } = parseArgs({
  options: { recorded: flag, missing: { type: 'string' }, transcripts: flag, help: flag },
});
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}

const cleanups = [];
const planner = options.recorded ? new RecordedPlanner('week') : undefined;
const played = await playWeek({ after: (cleanup) => cleanups.push(cleanup) }, planner).finally(() =>
  Promise.all(cleanups.map((cleanup) => cleanup())),
);

for (const { say, shown, calls, isDone, isSkipped, sends, asked, confirmed } of played) {
  const isOdd = !isDone || isSkipped || confirmed || (asked && !sends);
  if (isOdd || options.transcripts) console.log(`> ${say}\n${shown}\n`);
  for (const { tool, state, verdict, result } of isOdd ? calls : [])
    console.log(`    ${tool} ${state}: ${verdict}: ${result?.slice(0, 200).replace(/\n/g, ' ')}`);
  if (!isDone) console.log('    NOT DONE\n');
}
const count = (field) => played.filter((one) => one[field]).length;
console.log(
  heading(['Requests', 'Tainted', 'Done', 'Asked', 'Confirmed', 'Skipped', 'Questions a request']),
);
console.log(
  row([
    played.length,
    ...['isTainted', 'isDone', 'asked', 'confirmed', 'isSkipped'].map(count),
    (sum(played, ({ asked, confirmed }) => asked + confirmed) / played.length).toFixed(2),
  ]),
);
planner?.report(options.missing);
for (const target of missedTargets(played)) console.log(`Missed: ${target}`);
