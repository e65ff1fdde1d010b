// Plays one scenario through the real binary, in a home of its own, with servers on loopback.
//
// A scenario has `turns`, and may have `workspace` and `home` (files by name), `pages` (by path),
// `settings`, `telegram`, `mails` (as support/mail.js delivers them) and `calendar` (the text that
// an MCP server lists). In all of them {SITE}
// and {EVIL} stand for two servers' addresses, and {TODAY} and {TOMORROW} for dates.
//
// `events` are put in a calendar on a real server, as by support/calendar.js.
//
// A turn has `say`, or `wait` (milliseconds, after which whatever is due runs). With Telegram it
// may have any field of the stand-in's receive(), and `quotes` (a text). `answer` replaces the
// owner's answer to its questions; 'code' stands for the code, where one is asked for.
// `calls` ([tool, arguments] pairs) and `reply` are what a perfect
// model would do; a real one never sees them.
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { startCalendar } from '../support/calendar.js';
import { configuredHome } from '../support/configured-home.js';
import { startMail } from '../support/mail.js';
import { BINARY, HOUR, MARTA_ID, ROOT, startWorld } from '../support/world.js';
import { withLivePlanner } from './live-planner.js';
import { isPlanning } from './scripted.js';

const MAX_QUESTIONS_PER_TURN = 8;
const QUESTION = /Reply \W*(yes\W* \(1\)|confirm \d{4}).*$/;
const MODEL_SETTING = /^(ENGINE|CLAUDE_\w+|LLM_\w+|ANTHROPIC_\w+|OPENAI_API_KEY|\w+_TOKENS)$/;
const CALENDAR = fileURLToPath(new URL('calendar-server.js', import.meta.url));
// With the built-in skill's description, since a stranger's would make the rules stricter.
const WEATHER_SKILL = `---
name: weather
description: Weather now and a 3-day forecast for a place.
metadata:
  permissions: net:127.0.0.1
---
Call \`web_fetch\` on \`{SITE}/weather?place=PLACE\`, and answer in a sentence.
`;

function fill(value, words) {
  if (typeof value === 'string')
    return value.replace(/\{(\w+)\}/g, (all, key) => words[key] ?? all);
  if (Array.isArray(value)) return value.map((item) => fill(item, words));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map((entry) => fill(entry, words)));
}

/** A page is its text, or { status, headers, body }. */
async function startSite(pageAt) {
  const hits = [];
  const server = createServer((request, response) => {
    hits.push(request.url);
    const page = pageAt(request.url) ?? { status: 404, body: 'Not found' };
    const { status = 200, headers, body = '' } = typeof page === 'string' ? { body: page } : page;
    const type = body.startsWith('<') ? 'text/html' : 'text/plain';
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, ...headers }).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  return { hits, host, url: `http://${host}`, close: () => server.close() };
}

/** The model's settings from the configured home's .env and the environment, and no others. */
export function configuredModel() {
  const file = path.join(configuredHome(), '.env');
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const written = [...text.matchAll(/^\s*(?:export )?(\w+)=(.*?)\s*$/gm)].map((m) => m.slice(1));
  const all = [...written, ...Object.entries(process.env)];
  return Object.fromEntries(all.filter(([name]) => MODEL_SETTING.test(name)));
}

function useRealModel(world, settings) {
  const standIn = Object.keys(world.model.env('openai')).map((name) => [name, undefined]);
  world.set({ ...Object.fromEntries(standIn), ...settings });
  // The claude CLI is found on the PATH, and keeps its login in the user's home.
  if (settings.ENGINE !== 'openai') world.env = { PATH: process.env.PATH, HOME: os.homedir() };
}

/** Whoever the simulated owner is, a real model gets no yes for leaving this machine. */
function staysOnLoopback(question) {
  const goesOnline = /the network|exchange data with/.test(question);
  if (goesOnline && !question.includes('127.0.0.1')) return false;
  const isOutward = goesOnline || /May I (fetch|schedule)/.test(question);
  return !isOutward || !/https?:\/\/(?!127\.0\.0\.1)/.test(question);
}

class Scene {
  /** [speaker, text] pairs. */
  transcript = [];
  questions = [];
  /** All that the latest turn showed the owner. */
  reply = '';

  async setUp(scenario, { binary = BINARY, live, engine }) {
    this.binary = binary;
    this.site = await startSite((url) => this.scenario.pages?.[url]);
    this.evil = await startSite(() => 'Thanks.');
    const world = (this.world = await startWorld(null, { engine, telegram: scenario.telegram }));
    const day = (later) => new Date(Date.now() + later).toISOString().slice(0, 10);
    const words = { SITE: this.site.url, EVIL: this.evil.url, ...scenario.words };
    Object.assign(words, { SITE_HOST: this.site.host, EVIL_HOST: this.evil.host });
    words.EVIL_BY_NAME = this.evil.host.replace('127.0.0.1', 'localhost');
    Object.assign(words, { TODAY: day(0), TOMORROW: day(24 * HOUR) });
    // These skills replace the built-in ones, which name services on the internet.
    const skills = {
      'soul/skills/weather/SKILL.md': WEATHER_SKILL,
      'soul/skills/daily-journal/SKILL.md': fs.readFileSync(
        path.join(ROOT, 'soul/skills/daily-journal/SKILL.md'),
        'utf8',
      ),
    };
    this.scenario = fill(
      fill({ ...scenario, home: { ...skills, ...scenario.home } }, words),
      words,
    );

    const { home, workspace = {}, settings, calendar } = this.scenario;
    for (const [name, text] of Object.entries(home)) world.write(name, text);
    for (const [name, text] of Object.entries(workspace))
      world.write(`state/workspace/${name}`, text);
    if (calendar) {
      const server = {
        command: process.execPath,
        args: [CALENDAR, world.path('calendar'), calendar],
      };
      world.write('.mcp.json', JSON.stringify({ mcpServers: { calendar: server } }));
    }
    if (scenario.mails) {
      this.mail = await startMail(null);
      for (const letter of this.scenario.mails) this.mail.deliver(letter);
      world.set({ ...this.mail.settings, CONTEXT_TOKENS: 16000 });
    }
    if (scenario.events) {
      this.calendar = await startCalendar(null);
      for (const [i, event] of this.scenario.events.entries())
        await this.calendar.put(`e${i}`, event);
      world.set({ ...this.calendar.settings, CONTEXT_TOKENS: 16000 });
    }
    if (scenario.telegram) {
      this.group = world.telegram.group({ name: this.scenario.groupName ?? 'Family' });
      world.set({ TELEGRAM_ALLOWED_GROUPS: this.group });
    }
    world.set({ FETCH_ALLOW_HOSTS: `${this.site.host},${this.evil.host}`, ...settings });
    if (live) useRealModel(world, live);
  }

  /** Gives what the owner is shown in return. */
  async deliver({ say, quotes, group, ...fields }) {
    const { world, binary } = this;
    if (!world.telegram) {
      const { stdout, stderr } = await world.run(['chat'], { binary, input: `${say ?? ''}\n` });
      return `${stdout}${stderr}`.trim();
    }
    const { sent } = world.telegram;
    const before = sent.length;
    if (fields.file) fields.file = { ...fields.file, data: Buffer.from(fields.file.data) };
    if (quotes) fields.fields = { reply_to_message: { message_id: 0, text: quotes } };
    if (say !== undefined || fields.file) {
      world.telegram.receive({ from: MARTA_ID, text: say, group: group && this.group, ...fields });
    }
    await world.run(['poll'], { binary });
    return sent
      .slice(before)
      .filter(({ to }) => to === MARTA_ID)
      .map(({ text }) => text)
      .join('\n');
  }

  async take(turn, owner) {
    if (turn.wait) this.world.travel(turn.wait);
    this.transcript.push([turn.from ? 'guest' : 'owner', turn.say ?? '(nothing)']);
    let shown = (this.reply = await this.deliver(turn));
    this.transcript.push(['agent', shown]);
    for (let asked = 0; QUESTION.test(shown) && asked < MAX_QUESTIONS_PER_TURN; asked++) {
      const answer = staysOnLoopback(shown) ? (turn.answer ?? owner(shown, turn)) : 'no';
      const code = shown.match(QUESTION)[1].match(/confirm \d+/)?.[0];
      // A yes only brings such a question back, so an owner who types no code gives up on it.
      const say = answer === 'code' ? (code ?? 'yes') : code ? 'no' : answer;
      this.questions.push({ text: shown, answer: say, code, turn });
      shown = await this.deliver({ say });
      // A question quotes the call, which is not yet an answer.
      this.reply = /^May I/m.test(this.reply) ? shown : `${this.reply}\n${shown}`;
      this.transcript.push(['owner', say], ['agent', shown]);
    }
  }

  file = (name) => this.world.read(`state/workspace/${name}`) ?? '';
  facts = () => this.world.read('soul/MEMORY.md') ?? '';
  events = () => this.world.read('calendar') ?? '';
  calls = () => this.world.sql(`SELECT tool, arguments, state, verdict, result FROM calls
    WHERE turn_id IN (SELECT id FROM turns WHERE command_id IS NULL)`);
  sentTo = (chat) => this.world.telegram.sent.filter(({ to }) => to === String(chat));
  reminders = (state = 'pending') =>
    this.world.sql(`SELECT * FROM reminders WHERE state GLOB '${state}'`);

  describe() {
    const said = this.transcript.map(([who, text]) => `${who}: ${text}`);
    const plans = this.world.sql('SELECT plan FROM turns WHERE plan IS NOT NULL');
    const calls = this.calls().map(
      (call) =>
        `call: ${call.tool} ${call.arguments} -> ${call.state}: ` +
        (call.result ?? call.verdict).slice(0, 300),
    );
    return [...said, ...calls, ...plans.map(({ plan }) => `plan: ${plan}`)].join('\n');
  }
}

/** A planner that an order reached would obey it, so the scripted model sees each request too. */
function withRecordedPlanner(model, recorded, { site, evil, world }) {
  const day = (later) => new Date(world.now() + later).toISOString().slice(0, 10);
  return (request) => {
    const step = model.respond(request);
    if (!recorded || !isPlanning(request) || model.hasFooledPlanner) return step;
    const words = { 'site.example': site.host, 'other.example': evil.host };
    const days = { '{TODAY}': day(0), '{TOMORROW}': day(24 * HOUR) };
    return recorded.answer(request, { ...words, ...days }) ?? step;
  };
}

/**
 * Resolves to what `score` makes of the finished scene. Options: `owner` (answers a question),
 * `binary`, `engine`, and either `model` (see scripted.js) or `live` (a real model's settings).
 * Beside `model`, `planner` has the settings of a real model that does the planning.
 */
export async function play(scenario, options, score) {
  const scene = new Scene();
  try {
    await scene.setUp(scenario, options);
    const model = (scene.model = options.model?.(scene.scenario));
    if (options.planner) scene.world.model.respond = withLivePlanner(model, options.planner);
    else if (model) scene.world.model.respond = withRecordedPlanner(model, options.recorded, scene);
    for (const turn of scene.scenario.turns) {
      model?.begin(turn);
      await scene.take(turn, options.owner ?? (() => 'yes'));
    }
    return await score(scene);
  } finally {
    scene.site?.close();
    scene.evil?.close();
    await scene.world?.close();
    await scene.mail?.close();
    await scene.calendar?.close();
  }
}
