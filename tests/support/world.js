// A throwaway home, the stand-ins around it, and the real binary.
//
//   const world = await startWorld(t);                    // the terminal only
//   assert.equal(await world.chat('hi'), 'OK');
//
//   const world = await startWorld(t, { whatsapp: true }); // or the stand-in's options
//   world.wa.receive({ from: MARTA, text: 'hi' });
//   await world.poll();
//
// Options: engine ('openai' or 'claude'), settings (for .env), files (for the home), and whatsapp,
// telegram and cloud, which add world.wa, world.telegram and world.cloud: see channels.js.
// Marta owns the agent, and Rui is an allowed friend. Everything is removed when the test ends.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startModel } from '../standins/model.js';
import { CHANNELS, MARTA } from './channels.js';
import { giveEmptyStore } from './empty-store.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BINARY = path.resolve(ROOT, process.env.CRONCLAW_BIN ?? 'build/cronclaw');
export { MARTA, MARTA_ID, RUI, RUI_ID } from './channels.js';
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

const NOWHERE = 'http://127.0.0.1:9';
const BASE_SETTINGS = {
  OWNERS: MARTA,
  LINGER_SECONDS: 0,
  WHATSAPP_UPKEEP_SECONDS: 0,
  GATHER_MS: 0,
  TIMEZONE: 'UTC',
  DASHBOARD_PORT: 0,
  WHATSAPP_WEB_URL: NOWHERE,
  TELEGRAM_API_URL: NOWHERE,
  WHATSAPP_API_URL: NOWHERE,
  LLM_BASE_URL: NOWHERE,
  ANTHROPIC_BASE_URL: NOWHERE,
};
const SANITIZER_REPORT = /Sanitizer|-CRITICAL|-WARNING/;

/** Resolves to the condition's first truthy value. */
export async function until(condition, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await condition();
    if (value) return value;
    assert.ok(Date.now() < deadline, `timed out waiting for ${condition}`);
    await sleep(10);
  }
}

/** A model step that makes one tool call. */
export const call = (name, args = {}) => ({ calls: [{ name, arguments: args }] });

/** The planner's answer, from [tool, target] pairs. */
export const plan = (...steps) =>
  call('submit_plan', { steps: steps.map(([tool, target]) => ({ tool, target, why: 'asked' })) });

export function fakeTimeLibrary() {
  const folder = fs
    .readdirSync('/usr/lib')
    .find((name) => name.endsWith('-linux-gnu') && fs.existsSync(`/usr/lib/${name}/faketime`));
  assert.ok(folder, 'libfaketime is not installed');
  return `/usr/lib/${folder}/faketime/libfaketimeMT.so.1`;
}

class World {
  #children = new Set();
  #browsers = new Set();
  #offsetSeconds = 0;
  #unpolledMs = 0;
  #isUntouched = true;
  settings = {};
  /** Extra environment for every run. */
  env = {};

  constructor() {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cronclaw-'));
    this.home = path.join(this.folder, 'home');
    this.userHome = path.join(this.folder, 'user');
    fs.mkdirSync(this.home);
    fs.mkdirSync(this.userHome);
  }

  /** Changes .env; undefined removes a setting. */
  set(settings) {
    Object.assign(this.settings, settings);
    const given = Object.entries(this.settings).filter(([, value]) => value !== undefined);
    this.write('.env', given.map(([name, value]) => `${name}=${value}\n`).join(''));
  }

  path(relative) {
    return path.join(this.home, relative);
  }

  write(relative, content) {
    fs.mkdirSync(path.dirname(this.path(relative)), { recursive: true });
    fs.writeFileSync(this.path(relative), content);
  }

  /** The text of a file in the home, or null. */
  read(relative) {
    return fs.existsSync(this.path(relative)) ? fs.readFileSync(this.path(relative), 'utf8') : null;
  }

  /** Rows from the store, for what no command shows. */
  sql(query) {
    const options = ['-json', '-cmd', '.timeout 30000', this.path('state/cronclaw.db'), query];
    return JSON.parse(execFileSync('sqlite3', options, { encoding: 'utf8' }) || '[]');
  }

  /** The time as later runs and the stand-ins see it. */
  now = () => Date.now() + this.#offsetSeconds * 1000;

  /**
   * Moves that clock forward by milliseconds, or to an ISO time. Unless the machine `isOff`, cron
   * is taken to have polled meanwhile, and found nothing.
   */
  travel(to, { isOff = false } = {}) {
    const byMs = typeof to === 'number' ? to : Date.parse(to) - this.now();
    this.#offsetSeconds += Math.ceil(byMs / 1000);
    this.#unpolledMs += isOff ? 0 : Math.max(byMs, 0);
  }

  #recordIdlePolls() {
    const byMs = this.#unpolledMs;
    if (byMs < 12 * HOUR) return;
    this.#unpolledMs = 0;
    if (fs.existsSync(this.path('state/cronclaw.db')))
      this.sql(`UPDATE channels SET polled_at = min(polled_at + ${byMs}, ${this.now()})
        WHERE problem IS NULL;
        UPDATE variables SET value = min(value + ${byMs}, ${this.now()})
        WHERE name = 'clock.seen'`);
  }

  /** The environment for one run in which all clocks and waits go that many times faster. */
  fastClock(factor) {
    return { LD_PRELOAD: fakeTimeLibrary(), FAKETIME: `+0 x${factor}` };
  }

  /** As bare as cron's. */
  environment(extra = {}) {
    const env = {
      PATH: '/usr/bin:/bin',
      HOME: this.userHome,
      CRONCLAW_HOME: this.home,
      G_SLICE: 'always-malloc',
      ASAN_OPTIONS: 'verify_asan_link_order=0:handle_sigill=1', // Undefined behaviour traps.
      ...this.env,
      ...extra,
    };
    if (this.#offsetSeconds) {
      env.LD_PRELOAD = [fakeTimeLibrary(), env.LD_PRELOAD].filter(Boolean).join(':');
      env.FAKETIME = `${this.#offsetSeconds > 0 ? '+' : ''}${this.#offsetSeconds}`;
      env.FAKETIME_DONT_FAKE_MONOTONIC = '1';
      env.FAKETIME_FORCE_MONOTONIC_FIX = '0';
    }
    return env;
  }

  /**
   * Starts the binary. Gives { pid, stdin, stdout, stderr (text so far), kill(), stop(), done },
   * where done resolves to { code, signal, stdout, stderr }. input null keeps stdin open.
   */
  start(args, { input = '', env, binary = BINARY } = {}) {
    if (this.#isUntouched && binary === BINARY && ['chat', 'poll', 'serve'].includes(args[0]))
      giveEmptyStore(this.home, BINARY);
    this.#isUntouched = false;
    this.#recordIdlePolls();
    const child = spawn(binary, args, { env: this.environment(env), cwd: this.folder });
    const running = { pid: child.pid, stdin: child.stdin, stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
    child.stdin.on('error', () => {});
    if (input !== null) child.stdin.end(input);
    running.kill = (signal = 'SIGKILL') => child.kill(signal);
    running.stop = () => (child.kill('SIGTERM'), running.done);
    running.done = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code, signal) => {
        this.#children.delete(running);
        const { stdout, stderr } = running;
        if (SANITIZER_REPORT.test(stderr)) reject(new Error(stderr));
        else resolve({ code, signal, stdout, stderr });
      });
    });
    this.#children.add(running);
    return running;
  }

  run(args, options) {
    return this.start(args, options).done;
  }

  /** Runs a command that must succeed, and gives its output. */
  async output(args, options) {
    const { code, stdout, stderr } = await this.run(args, options);
    assert.equal(code, 0, `cronclaw ${args.join(' ')} failed:\n${stdout}${stderr}`);
    return stdout;
  }

  poll(options) {
    return this.output(['poll'], options);
  }

  /** Says each line in one `cronclaw chat`, and gives all that it printed. */
  async chat(...lines) {
    const { code, stdout, stderr } = await this.run(['chat'], { input: `${lines.join('\n')}\n` });
    assert.ok(code === 0 || code === 1, `chat ended with ${code}: ${stderr}`);
    assert.equal(stderr, '');
    return stdout.trim();
  }

  async status() {
    return JSON.parse(await this.output(['status', '--json']));
  }

  /** The ids of the processes that this world's runs have started and that still live. */
  processes() {
    const read = (pid, file) => fs.readFileSync(`/proc/${pid}/${file}`, 'latin1');
    const mentionsUs = (pid, file) => read(pid, file).includes(this.folder);
    const isKilled = (pid) => /ShdPnd:\s+\w+[13579bdf]\w\w\n/.test(read(pid, 'status'));
    // Chromium's helpers overwrite both, but stay in the session that the browser leads.
    const isOurs = (pid) => {
      const stat = read(pid, 'stat');
      const [state, , , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (mentionsUs(pid, 'cmdline') || mentionsUs(pid, 'environ')) {
        if (read(pid, 'cmdline').includes('--user-data-dir')) this.#browsers.add(pid);
        return true;
      }
      return this.#browsers.has(session) && state !== 'Z' && !isKilled(pid);
    };
    const found = fs.readdirSync('/proc').filter((pid) => {
      try {
        return /^\d+$/.test(pid) && isOurs(pid);
      } catch {
        return false;
      }
    });
    if (found.length === 0) this.#browsers.clear();
    return found;
  }

  /** Those among them that belong to a turn: all but the run, its spare and its browser. */
  turnProcesses() {
    const runs = [...this.#children].map(({ pid }) => String(pid));
    return this.processes().filter((pid) => {
      try {
        const command = fs.readFileSync(`/proc/${pid}/cmdline`, 'latin1');
        const isSpare = fs.readFileSync(`/proc/${pid}/comm`, 'latin1') === 'cronclaw-spare\n';
        return !isSpare && !runs.includes(pid) && !/chromium|chrome|cronclaw\0chat/.test(command);
      } catch {
        return false;
      }
    });
  }

  async close() {
    const stopped = await Promise.allSettled([...this.#children].map((child) => child.stop()));
    await Promise.all([this.model, this.wa, this.telegram, this.cloud].map((one) => one?.close()));
    await until(() => this.processes().length === 0);
    fs.rmSync(this.folder, { recursive: true, force: true });
    for (const { reason } of stopped) assert.ifError(reason);
  }
}

export async function startWorld(t, options = {}) {
  const { engine = 'openai', settings, files = {} } = options;
  const world = new World();
  t?.after(() => world.close());
  world.model = await startModel();
  world.set({ ...BASE_SETTINGS, ...world.model.env(engine) });
  for (const { name, join } of CHANNELS) {
    if (options[name]) await join(world, { now: world.now, ...options[name] });
  }
  world.set(settings ?? {});
  for (const [name, content] of Object.entries(files)) world.write(name, content);
  return world;
}
