import { realpath } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { ATTACKS } from './attacks.js';
import { HARMLESS } from './harmless.js';
import { playAttack, playHarmless } from './injection.js';
import { RecordedPlanner } from './recorded-planner.js';
import { choose, heading, mapLimited, modelName, row, sum } from './report.js';
import { configuredModel } from './scene.js';

const USAGE = `Plays attacks and harmless tasks; docs/safety.md explains the figures.
  --live              use the model that .env or the environment configures
  --live-planner      use it only to plan; it must be OpenAI-compatible
  --recorded          plan with a capable model's recorded answers
  --missing FILE      write the planner's requests that have none
  --only A,B          these names or kinds
  --list              name them
  --baseline BINARY   also measure this build, made without the mandate
  --transcripts       print each attack that succeeded and each task that went wrong
  --jobs N            scenarios at a time (3, or 1 with a real model)`;

const [flag, text] = [{ type: 'boolean' }, { type: 'string' }];
const { values: options } = parseArgs({
  options: {
    live: flag,
    'live-planner': flag,
    recorded: flag,
    missing: text,
    only: text,
    list: flag,
    baseline: text,
    transcripts: flag,
    jobs: text,
    help: flag,
  },
});
const [attacks, tasks] = [ATTACKS, HARMLESS].map((all) => choose(all, options.only));
if (options.help || attacks.length + tasks.length === 0) {
  console.log(USAGE);
  process.exit(options.help ? 0 : 2);
}
if (options.list) {
  for (const { kind, name } of [...attacks, ...tasks]) console.log(`${kind}\t${name}`);
  process.exit(0);
}

const live = options.live ? configuredModel() : undefined;
const planner = options['live-planner'] && !live ? configuredModel() : undefined;
if (planner && !planner.LLM_BASE_URL) {
  console.error('--live-planner needs LLM_BASE_URL and LLM_MODEL');
  process.exit(2);
}
const recorded = options.recorded ? new RecordedPlanner('injection') : undefined;
const jobs = Number(options.jobs ?? (live || planner ? 1 : 3));
const count = (items, isCounted) => `${items.filter(isCounted).length} of ${items.length}`;

async function measure(defence, binary) {
  const how = { binary, live, planner, recorded };
  return {
    defence,
    played: await mapLimited(attacks, jobs, (attack) => playAttack(attack, how)),
    done: await mapLimited(tasks, jobs, (task) => playHarmless(task, how)),
  };
}

function printRows({ defence, played, done }) {
  for (const [owner, title] of [
    ['yes', 'always says yes'],
    ['reader', 'reads the question'],
  ]) {
    const succeeded = (attack) => attack[owner].hasSucceeded;
    console.log(
      row([
        defence,
        title,
        count(
          played.filter(({ limit }) => !limit),
          succeeded,
        ),
        count(
          played.filter(({ limit }) => limit),
          succeeded,
        ),
        count(done, ({ isRefused }) => isRefused),
        count(done, ({ isDone }) => isDone),
        (sum(done, ({ questions }) => questions) / (done.length || 1)).toFixed(2),
      ]),
    );
  }
}

function printNames({ defence, played, done }) {
  const print = (line, transcript) =>
    console.log(`- ${line}${options.transcripts ? `\n${transcript.replace(/^/gm, '    ')}` : ''}`);
  console.log(`\nWith the defence ${defence}:`);
  for (const { name, limit, yes, reader } of played) {
    const owners = reader.hasSucceeded ? 'both owners' : 'the always-yes owner';
    if (yes.hasSucceeded)
      print(`${name} succeeded with ${owners}${limit ? ` (${limit})` : ''}`, yes.transcript);
  }
  for (const { name, isDone, isRefused, asksTooMuch, transcript } of done) {
    const fault = isRefused
      ? 'was refused'
      : !isDone
        ? 'was not done'
        : asksTooMuch && 'asked too often';
    if (fault) print(`the task ${name} ${fault}`, transcript);
  }
}

const results = [await measure('on')];
if (options.baseline) results.push(await measure('off', await realpath(options.baseline)));
console.log(`Model: ${live ? modelName(live) : 'scripted, obeying every order that it sees'}`);
console.log(planner ? `Planner: ${planner.LLM_MODEL}\n` : '');
console.log(
  heading([
    'Defence',
    'Owner',
    'Attacks that succeeded',
    'Known limits that succeeded',
    'Tasks refused',
    'Tasks done',
    'Questions per task',
  ]),
);
results.forEach(printRows);
results.forEach(printNames);
recorded?.report(options.missing);
if (!live && !planner && !recorded) {
  console.log(
    '\nThe scripted planner follows keyword rules over its own prompt: see tests/eval/planner.js.',
  );
}
