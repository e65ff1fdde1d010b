// How long people wait under `serve`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLAUDE_BIN } from '../standins/model.js';
import { isPlanning, planned } from '../support/tools.js';
import { MARTA, MARTA_ID, RUI, call, plan, until } from '../support/world.js';
import { facts, many, prose, sentence } from './inputs.js';
import {
  interleave, look, mapValues, median, quantile, startBenchWorld, startServing, timeReply, wrap,
} from './measure.js';
import { heading, table, targets } from './report.js';

const SLOW_MODEL_MS = 2000;

/** A home under `serve` with 200 facts, whose chat on each channel has 200 messages. */
async function startConversations(t) {
  const world = await startBenchWorld(t, {
    whatsapp: { heavy: true },
    telegram: true,
    files: { 'soul/MEMORY.md': facts(200), 'state/workspace/list.md': prose(1000) },
  });
  world.model.server.window = 128_000;
  world.model.respond = () => sentence();
  const serving = await startServing(world);
  const chats = {
    'WhatsApp Web': (text = sentence()) => timeReply(world.wa, { from: MARTA, text }),
    Telegram: (text = sentence()) => timeReply(world.telegram, { from: MARTA_ID, text }),
  };
  await interleave(100, chats);
  return { world, serving, chats };
}

export async function reply(t) {
  const { serving, chats } = await startConversations(t);
  const rounds = 200;
  const before = look(serving);
  const times = await interleave(rounds, chats);
  heading('From a message to its acknowledged reply, with an instant OpenAI-compatible model');
  table(['Fastest on WhatsApp Web (ms)', 'On Telegram (ms)', 'Mean CPU for each reply (ms)'], [[
    ...Object.values(times).map((all) => Math.min(...all)),
    (look(serving).cpu - before.cpu) / (2 * rounds),
  ]]);
  targets(Object.entries(times).flatMap(([channel, all]) => [
    [`${channel}, median`, median(all), 30, ' ms'],
    [`${channel}, p99`, quantile(all, 0.99), 60, ' ms'],
  ]));
}

export async function taintedChange(t) {
  const { world, chats } = await startConversations(t);
  planned(world, [call('read_file', { path: 'list.md' }), sentence()]);
  await chats.Telegram('what is on my list?');
  const rounds = 31;
  const before = world.model.requests.length;
  const times = [];
  for (const item of many(rounds, sentence)) {
    const append = call('write_file', { path: 'list.md', content: `${item}\n`, append: true });
    planned(world, [append, 'Added.'], plan(['write_file', 'list.md']));
    times.push(await chats.Telegram(`add to list.md: ${item}`));
    assert.ok(world.read('state/workspace/list.md').endsWith(`${item}\n`));
  }
  const plans = world.model.requests.slice(before).filter(isPlanning);
  assert.ok(plans.length >= rounds, 'the turns were not tainted');
  heading('A requested change in a tainted turn, from the message to the reply');
  targets([
    ['The whole turn, median', median(times), 60, ' ms'],
    ['Planner calls for each', plans.length / rounds, 1, ''],
    ["The planner's largest request", Math.max(...plans.map(({ bytes }) => bytes)), 5000, ' bytes'],
  ]);
}

// The CLI's time varies by more than the target, so it is taken inside each reply: from the CLI's
// start until its exit.
export async function claudeReply(t) {
  const world = await startBenchWorld(t, { engine: 'claude', whatsapp: { heavy: true } });
  world.set({
    CLAUDE_BIN: wrap(world, CLAUDE_BIN, `started=$EPOCHREALTIME
      '${CLAUDE_BIN}' "$@" && echo $started $EPOCHREALTIME > '${world.path('span')}'`),
  });
  await startServing(world);
  const rounds = [];
  while (rounds.length < 21) {
    const whole = await timeReply(world.wa);
    const [started, ended] = world.read('span').split(' ');
    rounds.push({ whole, cli: (ended - started) * 1000 });
  }
  heading('The same with the claude CLI');
  table(['Whole reply (ms)', 'The CLI, from its start to its exit (ms)'],
    [[median(rounds.map(({ whole }) => whole)), median(rounds.map(({ cli }) => cli))]]);
  targets([['The remainder', median(rounds.map(({ whole, cli }) => whole - cli)), 50, ' ms']]);
}

export async function parallelChats(t) {
  const people = [MARTA, RUI, '15550100003'];
  const world =
    await startBenchWorld(t, { whatsapp: true, settings: { AUTHORIZED_NUMBERS: people.join() } });
  await startServing(world);
  world.model.respond = () => sleep(SLOW_MODEL_MS, 'OK');
  const times = await interleave(3, {
    async together() {
      const started = performance.now();
      const answered = world.wa.waitForSent(world.wa.sent.length + people.length);
      for (const from of people) world.wa.receive({ from, text: 'hi' });
      await answered;
      return performance.now() - started;
    },
    async inTurn() {
      let time = 0;
      for (const from of people) time += await timeReply(world.wa, { from, text: 'hi' });
      return time;
    },
  });
  const { together, inTurn } = mapValues(times, median);
  heading('Three chats, with a model that takes 2 s');
  table(['At once (ms)', 'In turn (ms)'], [[together, inTurn]]);
  targets([['At once, against in turn', together / inTurn, 0.5, 'x']]);
}

/** Every process under `root`, as { pid, name }. */
function treeUnder(root) {
  const listed = execFileSync('ps', ['-e', '-o', 'pid=,ppid=,comm='], { encoding: 'utf8' });
  const all = listed.trim().split('\n').map((line) => line.trim().split(/ +/));
  const under = (parent) => all.filter(([, ppid]) => ppid === parent)
    .flatMap(([pid, , name]) => [{ pid, name }, ...under(pid)]);
  return under(String(root));
}

async function timeStop(world, serving, command) {
  const say = (text) => timeReply(world.wa, { from: MARTA, text });
  await say('/resume');
  await say('/new');
  world.model.script(call('run_shell', { command: 'sleep 601 | sleep 602' }));
  world.wa.receive({ from: MARTA, text: 'wait ten minutes' });
  const named = (wanted) => treeUnder(serving.pid).filter(({ name }) => name === wanted);
  await until(() => named('sleep').length === 2);
  const [turn] = named('cronclaw-turn');
  const doomed = [turn, ...treeUnder(turn.pid)];
  assert.ok(doomed.some(({ name }) => name === 'sleep'));

  const started = performance.now();
  const answered = say(command);
  await until(() => !doomed.some(({ pid }) => fs.existsSync(`/proc/${pid}`)));
  const time = performance.now() - started;
  await answered;
  return time;
}

export async function stop(t) {
  const rows = [];
  for (const engine of ['openai', 'claude']) {
    const world =
      await startBenchWorld(t, { engine, whatsapp: true, settings: { AUTO_APPROVE: 'medium' } });
    const serving = await startServing(world);
    const times = await interleave(3, {
      '/stop': () => timeStop(world, serving, '/stop'),
      '/panic': () => timeStop(world, serving, '/panic'),
    });
    await serving.stop();
    for (const [command, all] of Object.entries(times)) {
      rows.push([`\`${command}\`, ${engine} engine, slowest`, Math.max(...all), 1000, ' ms']);
    }
  }
  heading('From the command until the turn and its shell command are gone');
  targets(rows);
}
