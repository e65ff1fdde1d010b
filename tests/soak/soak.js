// Many messages over all three channels under `serve`: first a storm of kills and faults, then a
// calm stretch in one process, over which memory and descriptors must stay level.
// The seed fixes the messages and the order of the faults, but not what each one interrupts.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CHANNELS } from '../support/channels.js';
import { HOUR, MINUTE, startWorld } from '../support/world.js';
import { clockWrongBy } from '../support/wrong-clock.js';
import { APPENDED_TO, Ledger } from './ledger.js';
import { MISHAPS, floodPastCap } from './mishaps.js';

const CALM_SHARE = 0.4;
const STALL_MS = 5 * MINUTE;
const NUDGE_MS = 1000;
const MAX_GROWTH = { memoryKb: 8192, descriptors: 8, threads: 16 };
// Sockets come and go with the pooled threads, each of which keeps a connection and a pair.
const MAX_SOCKETS = { fixed: 8, eachThread: 3 };
const MAX_DISK_KB = { fixed: 48 * 1024, eachMessage: 8 };
const SETTINGS = {
  AUTO_APPROVE: 'medium',
  CONTEXT_TOKENS: 32_768,
  MAX_REPLIES_PER_HOUR: 1_000_000,
  DAILY_BUDGETS: 'write_file=1000000,model=1000000,guest=1000000',
};
/** How wrong the machine's clock is at each start during the storm. The services' stays right. */
const CLOCK_ERRORS = [3 * HOUR, 0, -3 * HOUR, 40 * 24 * HOUR, 0];
const MODEL_ERRORS = [
  { status: 500, message: 'something broke' },
  { status: 429, message: 'slow down' },
  { text: 'half an ans', cut: true },
  { text: 'half an ans', streamError: 'overloaded' },
];

/** Numbers from 0 up to 1, by the Park-Miller generator. */
function seeded(seed) {
  let state = (seed * 7919 + 1) % 2147483647;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function readProc(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

function openFiles(pid) {
  return fs.readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return [];
    }
  });
}

const statusOf = (pid, field) =>
  Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readProc(pid, 'status'))?.[1]);

class Soak {
  ledger = new Ledger();
  faults = {};
  /** Faults that wait for their moment. Each is tried often, and says when it has struck. */
  #armed = [];
  #deck = [];
  /** Each takes the place of an answer that would follow a tool call. */
  #afterAction = [];
  clockErrors = [...CLOCK_ERRORS];
  clockError = 0;
  claudeRequests = 0;
  /** The run that may fail, since its disk is full. */
  starved = null;

  constructor(world, seed, actionShare) {
    this.actionShare = actionShare;
    this.world = world;
    this.random = seeded(seed);
    this.services = CHANNELS.map(({ serviceOf }) => serviceOf(world));
    this.chats = CHANNELS.flatMap(({ name, marta, rui }, i) => [
      { channel: name, service: this.services[i], from: marta, isOwners: true },
      { channel: name, service: this.services[i], from: rui },
    ]);
    world.model.server.window = SETTINGS.CONTEXT_TOKENS;
    world.model.respond = (request) => {
      world.model.requests.length = 0;
      this.claudeRequests += request.engine === 'claude';
      const fault = request.results.length ? this.#afterAction.shift() : undefined;
      return fault?.() ?? this.ledger.respond(request);
    };
    this.run = world.start(['serve']);
  }

  count(fault) {
    this.faults[fault] = (this.faults[fault] ?? 0) + 1;
  }

  start() {
    const error = this.clockErrors.shift();
    this.clockErrors.push(error);
    if (error !== this.clockError) this.count('clock jump');
    this.clockError = error;
    const env = error && clockWrongBy(error);
    this.run = this.world.start(['serve'], { env });
  }

  pick = (list) => list[Math.floor(this.random() * list.length)];

  /** The run's own children whose command line matches. */
  children(pattern) {
    return this.world.processes().filter((pid) =>
      statusOf(pid, 'PPid') === this.run.pid && pattern.test(readProc(pid, 'cmdline')));
  }

  /** Not the process that waits for the next one. */
  turns = () => this.children(/\0turn\0/).filter((pid) => /-turn/.test(readProc(pid, 'comm')));

  kill([pid]) {
    try {
      return pid && process.kill(Number(pid), 'SIGKILL');
    } catch {
      return false; // It has just ended.
    }
  }

  killRun = () => this.run.kill('SIGKILL');

  /** Between a send's arrival and its acknowledgement. */
  duringSend(service, strike) {
    service.onAccept(() => {
      service.onAccept(null);
      strike();
    });
    return true;
  }

  allFaults() {
    const { wa, model } = this.world;
    const killBrowser = () => this.kill(this.children(/--remote-debugging-pipe/));
    const killRunMidTurn = () => (this.killRun(), { hang: true });
    const onEach = (name, strike) =>
      CHANNELS.map((channel, i) => [`${name} on ${channel.name}`, () => strike(this.services[i])]);
    return [
      ['run killed', this.killRun],
      ['run killed after an action', () => this.#afterAction.push(killRunMidTurn)],
      ['model error after an action', () => this.#afterAction.push(() => MODEL_ERRORS[0])],
      ['turn killed', () => this.kill(this.turns())],
      ['browser killed', killBrowser],
      ['browser killed during a send', () => this.duringSend(wa, killBrowser)],
      ['page reloaded', () => wa.ready && (wa.reload(), true)],
      ...onEach('run killed during a send', (service) => this.duringSend(service, this.killRun)),
      ...onEach('ack dropped', (service) => (service.dropAcks(), true)),
      ...MODEL_ERRORS.map((step) => ['model error', () => (model.script(step), true)]),
    ];
  }

  /** Each comes once before any comes again. */
  armFault() {
    if (!this.#deck.length) this.#deck = this.allFaults();
    const [[name, strike]] = this.#deck.splice(Math.floor(this.random() * this.#deck.length), 1);
    this.#armed.push({ name, strike, at: Date.now() + this.random() * 300 });
  }

  /** A failed turn waits most of a minute, unless its sender writes again. */
  nudge() {
    const now = this.world.now() + this.clockError;
    const waiting = this.world.sql(`SELECT channel, key FROM turns JOIN chats ON chats.id = chat_id
                                    WHERE state = 'pending' AND due_at > ${now}`);
    for (const { channel, key } of waiting) {
      const chat = this.chats.find((one) => one.channel === channel && key.endsWith(one.from));
      chat.service.receive({ from: chat.from, text: 'still there?' });
    }
  }

  async #restartIfKilled() {
    const ended = await Promise.race([this.run.done, sleep(10)]);
    if (!ended) return;
    if (this.run !== this.starved)
      assert.equal(ended.signal, 'SIGKILL', `serve ended by itself: ${ended.stderr}`);
    this.start();
  }

  async keepGoingUntil(condition) {
    const started = Date.now();
    for (let nudgedAt = started; !condition(); ) {
      await this.#restartIfKilled();
      for (const service of this.services) this.ledger.read(service);
      this.#armed = this.#armed.filter(({ name, strike, at }) => {
        if (Date.now() < at || !strike()) return true;
        this.count(name);
      });
      if (Date.now() - nudgedAt > NUDGE_MS) {
        this.nudge();
        nudgedAt = Date.now();
      }
      if (Date.now() - started > STALL_MS) {
        const log = this.world.read('state/cronclaw.log')?.slice(-3000);
        assert.fail(`stalled on ${condition}; unanswered: ${[...this.ledger.unanswered]}\n${log}`);
      }
    }
  }

  /** By default in any chat, and now and then with an action. */
  write(chat = this.pick(this.chats), action = undefined) {
    const acts = chat.isOwners && this.random() < this.actionShare;
    action ??= acts && this.pick(['append', 'remind']);
    chat.service.receive({ from: chat.from, text: this.ledger.add(chat, action) });
  }

  async say(count, { window, faultEvery = Infinity, onProgress, mishaps = [] }) {
    const mishapEvery = Math.floor(count / (mishaps.length + 1));
    for (let i = 1; i <= count; i++) {
      await this.keepGoingUntil(() => this.ledger.unanswered.size < window);
      this.write();
      const mishap = i % mishapEvery === 0 && mishaps[i / mishapEvery - 1];
      if (mishap) {
        await mishap(this);
        this.count(mishap.name);
      }
      if (i % faultEvery === 0) this.armFault();
      onProgress?.(this.ledger.messages.size);
    }
    await this.allAnswered();
  }

  allAnswered = () => this.keepGoingUntil(() => this.ledger.unanswered.size === 0);

  async allSent() {
    await this.allAnswered();
    const open = "SELECT 1 FROM outbox WHERE state IN ('pending', 'sending')";
    await this.keepGoingUntil(() => this.world.sql(open).length === 0);
  }

  /** Also puts the clock right, or the calm's turns would all count against its first true hour. */
  async disarm() {
    this.#armed = [];
    this.#afterAction = [];
    for (const service of this.services) {
      service.onAccept(null);
      service.clearSendFaults();
    }
    this.clockErrors = [0];
    await this.run.stop();
    this.start();
  }

  /** Of the run, at rest. */
  async measure() {
    await this.keepGoingUntil(() => this.turns().length === 0);
    const { pid } = this.run;
    const open = openFiles(pid);
    const sockets = open.filter((name) => name.startsWith('socket:')).length;
    return {
      pid,
      memoryKb: statusOf(pid, 'VmRSS'),
      descriptors: open.length - sockets,
      sockets,
      threads: statusOf(pid, 'Threads'),
    };
  }

  /** Reminders fall due and the hour's caps start afresh, which is quicker than waiting. */
  async skipAhead() {
    assert.equal((await this.run.stop()).stderr, '');
    this.world.travel(2 * HOUR);
    this.start();
    const { ledger, services } = this;
    await this.keepGoingUntil(() => ledger.unreminded(services).every((m) => ledger.undone.has(m)));
  }
}

function diskKb(world) {
  const names = fs.readdirSync(world.path('state'));
  const lines = execFileSync('du', ['-sk', '--', ...names], { cwd: world.path('state') });
  const sizes = String(lines).trim().split('\n').map((line) => line.split('\t'));
  return Object.fromEntries(sizes.filter(([kb]) => kb > 64).map(([kb, name]) => [name, +kb]));
}

/**
 * Throws on a broken promise, and gives the figures. At most `window` messages are unanswered at
 * a time, and during the storm one fault comes with every `faultEvery` of them.
 * `actionShare` of the owner's messages cause an action.
 */
export async function soak(t, { messages, seed, actionShare, faultEvery, window, onProgress }) {
  const channels = { whatsapp: true, telegram: true, cloud: true };
  const files = { [`state/workspace/${APPENDED_TO}`]: '' };
  const world = await startWorld(t, { ...channels, settings: SETTINGS, files });
  // The sanitizer would otherwise hold on to 256 MB of freed memory.
  world.env.ASAN_OPTIONS = `${world.environment().ASAN_OPTIONS}:quarantine_size_mb=1`;
  const running = new Soak(world, seed, actionShare);
  const calm = Math.round(messages * CALM_SHARE);
  const warmUp = Math.round(calm / 4);
  const started = Date.now();

  await running.keepGoingUntil(() => world.wa.ready);
  await running.say(messages - calm, { window, faultEvery, onProgress, mishaps: MISHAPS });
  await running.disarm();
  await running.say(warmUp, { window, onProgress });
  const before = await running.measure();
  await running.say(calm - warmUp, { window, onProgress });
  const after = await running.measure();
  const disk = diskKb(world);
  await running.skipAhead();
  await floodPastCap(running);
  await running.allSent();
  await running.run.stop();

  const counts = running.ledger.check(world, running.chats);
  assert.deepEqual(world.model.rejected, []);
  assert.equal(after.pid, before.pid);
  for (const [what, most] of Object.entries(MAX_GROWTH)) {
    assert.ok(after[what] - before[what] <= most, `${what}: ${before[what]} to ${after[what]}`);
  }
  const maxSockets = MAX_SOCKETS.fixed + after.threads * MAX_SOCKETS.eachThread;
  assert.ok(after.sockets <= maxSockets, JSON.stringify(after));
  const usedKb = Object.values(disk).reduce((sum, kb) => sum + kb, 0);
  assert.ok(usedKb <= MAX_DISK_KB.fixed + messages * MAX_DISK_KB.eachMessage, JSON.stringify(disk));
  const seconds = Math.round((Date.now() - started) / 1000);
  const { faults } = running;
  return { seed, messages, seconds, faults, ...counts, before, after, diskKb: disk };
}
