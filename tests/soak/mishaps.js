// What befalls a home besides kills. Each takes the running soak, and comes once during its storm.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { until } from '../support/world.js';
import { textsOf } from './ledger.js';

const BURST = 12;
const FLOOD = 250;
const FULL_DISK_MS = 2000;

const isTold = (soak, words) => textsOf(soak.services).some((text) => words.test(text));
const chatOn = (soak, name, isOwners) =>
  soak.chats.find((chat) => chat.channel === name && Boolean(chat.isOwners) === isOwners);

function burst(soak) {
  for (let i = 0; i < BURST; i++) soak.write();
}

async function changedSettings(soak) {
  soak.world.set({ MAX_PARALLEL_TURNS: 'many' });
  burst(soak);
  await soak.keepGoingUntil(() => isTold(soak, /last good settings.*MAX.PARALLEL.TURNS/));
  soak.world.set({ MAX_PARALLEL_TURNS: 2, GATHER_MS: 20 });
}

/** The real CLI takes over until it has answered and acted. */
async function claudeEngine(soak) {
  await soak.allAnswered();
  soak.world.set({ ENGINE: 'claude' });
  soak.write(chatOn(soak, 'telegram', true), 'append');
  soak.write(chatOn(soak, 'whatsapp', false));
  await soak.keepGoingUntil(() => soak.claudeRequests >= 3 || soak.ledger.unanswered.size === 0);
  assert.ok(soak.claudeRequests, 'the engine did not change');
  soak.world.set({ ENGINE: 'openai', MAX_PARALLEL_TURNS: undefined, GATHER_MS: 0 });
}

/** With a file size limit of 0 every write fails, and that needs no root. */
async function fullDisk(soak) {
  const limit = (pids, size) =>
    pids.forEach((pid) => spawnSync('prlimit', [`--pid=${pid}`, `--fsize=${size}:`]));
  burst(soak);
  await soak.keepGoingUntil(() => soak.turns().length || !soak.ledger.unanswered.size);
  const run = (soak.starved = soak.run);
  limit([run.pid, ...soak.children(/\0turn\0/)], 0);
  burst(soak);
  const end = Date.now() + FULL_DISK_MS;
  await soak.keepGoingUntil(() => soak.run !== run || Date.now() > end);
  if (soak.run === run) limit([run.pid, ...soak.children(/./)], 'unlimited');
}

function flood(soak) {
  for (let i = 0; i < FLOOD; i++) soak.write(chatOn(soak, 'telegram', false));
}

/** The home goes on for a while after its backup, and is then lost in the middle of its work. */
async function restore(soak) {
  const { world, ledger } = soak;
  const file = `${world.folder}/backup`;
  const options = { input: 'a long passphrase\n' };
  await soak.allSent();
  await soak.run.stop();
  await world.output(['backup', file], options);
  const markRestore = ledger.markBackup();
  // What a wrong clock sets off early, only the copy that is about to be lost would know.
  const { clockErrors } = soak;
  soak.clockErrors = [0];
  soak.start();
  soak.write(chatOn(soak, 'whatsapp', true), 'append');
  burst(soak);
  await soak.keepGoingUntil(() => ledger.unanswered.size < BURST / 2);
  soak.killRun();
  await soak.run.done;
  burst(soak);
  await until(() => world.processes().length === 0);
  fs.rmSync(world.home, { recursive: true });
  await world.output(['restore', file], options);
  markRestore();
  soak.clockErrors = clockErrors;
  soak.start();
}

export const MISHAPS = [changedSettings, claudeEngine, fullDisk, flood, restore];

/** A guest who never stops is cut off, the owner is told, and the owner is still answered. */
export async function floodPastCap(soak) {
  const guest = chatOn(soak, 'telegram', false);
  soak.world.set({ MAX_REPLIES_PER_HOUR: 3 });
  await soak.keepGoingUntil(() => {
    guest.service.receive({ from: guest.from, text: 'spam' });
    return isTold(soak, /looks like a loop/);
  });
  soak.write(chatOn(soak, 'telegram', true), 'append');
}
