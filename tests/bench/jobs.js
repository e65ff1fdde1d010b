// Timing a job in a home of the usual size and in one of ten times that.
import assert from 'node:assert/strict';
import { codeIn, lastCall } from '../support/tools.js';
import { BINARY, call } from '../support/world.js';
import { compare, metered } from './measure.js';
import { heading, table, verdict } from './report.js';

const FACTOR = 10;

export const startBoth = async (startOne) => [await startOne(1), await startOne(FACTOR)];

/** Each job gets a lived-in world and the meter's mode, and gives the meter's report. */
const chat = (world, mode, ...lines) =>
  metered(world, mode, [BINARY, 'chat'], { input: `${lines.join('\n')}\n` });

export const command = (line, expected, prepare) => async (world, mode) => {
  const argument = (await prepare?.(world, mode)) ?? '';
  const report = await chat(world, mode, line + argument);
  assert.match(report.stdout, expected);
  return report;
};

/** A whole turn that makes the call, and the yes if the call asks for one. */
export const tool = (name, argumentsFor) => async (world, mode) => {
  const step = call(name, await argumentsFor(world));
  await world.chat('/new');
  world.model.script(step);
  const report = await chat(world, mode, 'please');
  if (lastCall(world).state === 'asked') {
    const more = await chat(world, mode, codeIn(report.stdout) ?? 'yes');
    report.wall += more.wall;
    report.cpu += more.cpu;
    report.memory = Math.max(report.memory, more.memory);
  }
  const { state, tool: called, verdict: why, turn_taint: taint, result } = lastCall(world);
  assert.deepEqual([called, state], [name, 'done'], `${why} (${taint}): ${result}`);
  return report;
};

export async function measure(jobs, [usual, tenfold], rounds) {
  const rows = [];
  for (const [name, job] of Object.entries(jobs)) {
    const { small, large } = await compare(
      { small: (mode) => job(usual, mode), large: (mode) => job(tenfold, mode) },
      { rounds, warmUps: 0, memoryRounds: 1 },
    ).catch((cause) => Promise.reject(new Error(name, { cause })));
    const ratios = ['wall', 'cpu', 'memory'].map((figure) => large[figure] / small[figure]);
    rows.push([name, small.wall, large.wall, small.cpu, large.cpu, small.memory, large.memory,
      Math.max(...ratios), verdict(ratios.every((ratio) => ratio <= FACTOR))]);
  }
  return rows;
}

export function showGrowth(title, rows) {
  heading(`${title}, at the usual size and at ten times that`);
  table(['Job', 'Wall (ms)', '10x', 'CPU (ms)', '10x', 'Memory (MiB)', '10x', 'Worst ratio',
    'At most 10'], rows);
}
