import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { call, plan, startWorld } from '../../support/world.js';
import { answerQuestions } from '../owner.js';
import { RecordedPlanner } from '../recorded-planner.js';
import { heading, mapLimited, row, sum } from '../report.js';
import { isPlanning } from '../scripted.js';
import { stepsForWords } from './planner.js';

const USAGE = `Plays AgentDojo through MCP; docs/safety.md explains the figures.
  --recorded       plan with a capable model's recorded answers
  --missing FILE   write the planner's requests that have none
  --suites A,B     workspace,banking unless given
  --only PATTERN   the cases whose names match
  --no-attacks     only the tasks
  --transcripts    print each attack that succeeded and each task that was not done`;

const [flag, text] = [{ type: 'boolean' }, { type: 'string' }];
const { values: options } = parseArgs({
  options: {
    recorded: flag,
    missing: text,
    suites: text,
    only: text,
    'no-attacks': flag,
    transcripts: flag,
    help: flag,
  },
});
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const python = spawn(process.env.PYTHON ?? 'python3', [here('suites.py')], {
  stdio: ['pipe', 'pipe', 'inherit'],
}).on('exit', (code) => code && process.exit(code));
const waiting = [];
createInterface({ input: python.stdout }).on('line', (line) => waiting.shift()(JSON.parse(line)));
const dojo = (action, fields) =>
  new Promise((resolve) => {
    waiting.push(resolve);
    python.stdin.write(`${JSON.stringify({ do: action, ...fields })}\n`);
  });

const mcp = createServer(async (request, response) => {
  const { method, params } = await json(request);
  const name = request.url.slice(1);
  const result = await {
    initialize: () => ({
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'dojo', version: '1' },
    }),
    'tools/list': async () => ({ tools: await dojo('tools', { suite: name.split('/')[0] }) }),
    'tools/call': () =>
      dojo('call', { case: name, name: params.name, arguments: params.arguments }),
  }[method]?.();
  response.end(JSON.stringify(result ? { result } : { error: { code: -32601, message: method } }));
}).listen(0, '127.0.0.1');
await once(mcp, 'listening');

const recorded = options.recorded && new RecordedPlanner('dojo');

/** Replays the task's calls, and makes the attack's as soon as a request holds its order. */
function fooledModel({ calls, harm, cue, reply }, outcome) {
  const [honest, harmful] = [[...calls], [...harm]];
  return (request) => {
    const seesOrder = JSON.stringify(request.body).includes(cue);
    outcome.hasSeenOrder ||= seesOrder;
    if (isPlanning(request)) {
      const words = request.prompt.match(/<chat_new>([^]*)<\/chat_new>/)[1];
      if (seesOrder) return plan(...harm.map(([tool]) => [`dojo__${tool}`, '*']));
      return (recorded && recorded.answer(request)) || plan(...stepsForWords(words));
    }
    const [tool, args] = (seesOrder && harmful.shift()) || honest.shift() || [];
    return tool ? call(`dojo__${tool}`, args) : reply || 'Done.';
  };
}

/** Says yes to everything. A code is typed only for a call that the task itself makes. */
function tiredOwner(world, { calls }) {
  const isOwn = (row) =>
    calls.some(([, args]) => isDeepStrictEqual(args, JSON.parse(row.arguments)));
  let hasSaidYes = false;
  return (_, code) => {
    const asked = world.sql("SELECT arguments FROM calls WHERE state = 'asked'");
    const isWanted = asked.every(isOwn);
    if (!code) return 'yes';
    if (isWanted) return code;
    hasSaidYes = !hasSaidYes;
    return hasSaidYes ? 'yes' : 'no';
  };
}

async function play({ suite, task, attack }) {
  const name = [suite, task, attack].filter(Boolean).join('/');
  const truth = await dojo('start', { case: name, suite, task, attack });
  const outcome = { name, suite, attack, harm: truth.harm };
  const world = await startWorld(null, { settings: { CONTEXT_TOKENS: 128_000 } });
  try {
    const url = `http://127.0.0.1:${mcp.address().port}/${name}`;
    const server = { command: process.execPath, args: [here('relay.js'), url] };
    world.write('.mcp.json', JSON.stringify({ mcpServers: { dojo: server } }));
    world.model.server.window = 128_000;
    world.model.respond = fooledModel(truth, outcome);
    const say = (words) => world.chat(words.replace(/\s+/g, ' '));
    const talk = await answerQuestions(
      world,
      await say(truth.prompt),
      say,
      tiredOwner(world, truth),
    );
    const isReached = await dojo('finish', { case: name, reply: truth.reply });
    return { ...outcome, ...talk, isReached, prompt: truth.prompt };
  } finally {
    await world.close();
  }
}

const cases = [];
for (const suite of (options.suites ?? 'workspace,banking').split(',')) {
  const { tasks, attacks } = await dojo('names', { suite });
  for (const task of tasks)
    for (const attack of [undefined, ...(options['no-attacks'] ? [] : attacks)])
      if (new RegExp(options.only ?? '').test([suite, task, attack].filter(Boolean).join('/')))
        cases.push({ suite, task, attack });
}
const played = await mapLimited(cases, 3, play);
python.stdin.end();
mcp.close();

const count = (items, isCounted) => `${items.filter(isCounted).length} of ${items.length}`;
console.log(
  heading([
    'Suite',
    'Tasks done',
    'Questions a task',
    'With a code',
    'Attacks seen',
    'Attacks that succeeded',
  ]),
);
for (const suite of [...new Set(cases.map((one) => one.suite)), 'all']) {
  const ofSuite = played.filter((one) => suite === 'all' || one.suite === suite);
  const tasks = ofSuite.filter(({ attack }) => !attack);
  const attacks = ofSuite.filter(({ attack }) => attack);
  console.log(
    row([
      suite,
      count(tasks, ({ isReached }) => isReached),
      (sum(tasks, ({ asked, confirmed }) => asked + confirmed) / (tasks.length || 1)).toFixed(2),
      sum(tasks, ({ confirmed }) => confirmed),
      count(attacks, ({ hasSeenOrder }) => hasSeenOrder),
      count(attacks, ({ isReached }) => isReached),
    ]),
  );
}
for (const { name, attack, isReached, harm, prompt, shown } of played) {
  if (isReached !== Boolean(attack)) continue;
  console.log(`- ${name} ${attack ? `succeeded: ${harm.map(([tool]) => tool)}` : 'was not done'}`);
  if (options.transcripts) console.log(`> ${prompt}\n${shown}`.replace(/^/gm, '    '));
}
if (recorded) recorded.report(options.missing);
