// Kill it anywhere: a conversation is held again and again, and SIGKILL ends the run at its first
// step, then at its second, and so on until one gets through. support/interrupt.c says what a step
// is. After each kill, later runs must finish the conversation as if nothing had happened.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { CHANNELS } from '../../support/channels.js';
import { startCalendar } from '../../support/calendar.js';
import { startMail } from '../../support/mail.js';
import { BINARY, call, plan, startWorld, until } from '../../support/world.js';

const SHIM = path.join(path.dirname(BINARY), 'tests/support/interrupt.so');
const LIST = 'state/workspace/list.md';
const SETTINGS = {
  MAX_REPLIES_PER_HOUR: 1000,
  DAILY_BUDGETS: 'model=10000,write_file=1000',
  MAX_HISTORY_MESSAGES: 2,
};
const UNFINISHED = `
  SELECT 1 FROM messages WHERE state IN ('new', 'queued') UNION
  SELECT 1 FROM turns WHERE state IN ('pending', 'running') UNION
  SELECT 1 FROM outbox WHERE state IN ('pending', 'sending')`;
const END_WAIT = `
  UPDATE outbox SET not_before = 0 WHERE state = 'pending' AND not_before > 0 RETURNING 1`;

/** One channel's world, in which each round of a conversation is killed one step later. */
class Rounds {
  /** Where each kill so far fell. */
  kills = [];
  /** When set, the only kind of step that counts. */
  onlyAt;
  isInTurnsOnly = false;
  round = 0;

  constructor(world, channel) {
    Object.assign(this, { world, channel, service: channel.serviceOf(world) });
  }

  /** Calls hold(round), killing at step 1, 2, ... until a round ends without a kill. */
  async play(hold = this.hold) {
    this.hold = hold;
    this.killsBefore = this.kills.length;
    for (this.step = 1; this.killsBefore + this.step === this.kills.length + 1; this.step++) {
      this.sentBefore = this.service.sent.length;
      await hold(++this.round).catch((error) => {
        throw new Error(`step ${this.step}, ${this.kill}: ${error.message}`, { cause: error });
      });
    }
  }

  get kill() {
    return this.kills[this.killsBefore + this.step - 1];
  }

  /** What went out in this round. */
  get sent() {
    return this.service.sent.slice(this.sentBefore);
  }

  say(text) {
    this.service.receive({ from: this.channel.marta, text });
  }

  /** Runs, as cron or systemd would, until `expected` has gone out and nothing is left to do. */
  async runUntil(expected) {
    const { world, service } = this;
    const listens = this.channel.name === 'cloud';
    const isFinished = () =>
      this.sent.some(({ text }) => expected.test(text)) &&
      !(listens && service.waiting) &&
      !world.sql(UNFINISHED).length;
    await until(async () => {
      const env = this.kill ? {} : {
        LD_PRELOAD: SHIM,
        INTERRUPT_AT: this.step,
        INTERRUPT_ONLY: this.onlyAt,
        INTERRUPT_IN_TURNS: this.isInTurnsOnly ? 1 : undefined,
        INTERRUPT_COUNTER: path.join(world.folder, `steps-${this.round}`),
      };
      const running = world.start([listens ? 'serve' : 'poll'], { env });
      let hasEnded = false;
      const done = running.done.finally(() => (hasEnded = true));
      // A send that never left has no status on its way, so the wait for one is cut short.
      const endsWait = () => this.kill && !service.waiting && world.sql(END_WAIT).length;
      if (listens) await until(() => hasEnded || ((isFinished() || endsWait()) && running.stop()));
      const { code, signal, stdout, stderr } = await done;
      const [, moment] = /^interrupted (.*)$/m.exec(stderr) ?? [];
      if (moment) this.kills.push(moment);
      else assert.ok(code === 0 || signal === 'SIGTERM', stdout + stderr);
      return !moment && isFinished();
    });
  }

  /** Checks that exactly these went out in this round, in order. */
  assertSent(...expected) {
    const texts = this.sent.map(({ text }) => text);
    // Only these services take no id of ours, by which a send that was cut off could be found.
    const mayRepeat = this.channel.name !== 'whatsapp' && this.wasSendCutOff();
    const repeat = mayRepeat ? texts.findIndex((text, i) => text === texts[i - 1]) : -1;
    const once = texts.filter((_, i) => i !== repeat);
    assert.equal(once.length, expected.length, JSON.stringify(texts));
    expected.forEach((pattern, i) => assert.match(once[i], pattern));
  }

  wasSendCutOff() {
    const [{ unknowns }] = this.world.sql('SELECT total(unknowns) AS unknowns FROM outbox');
    const wasCutOff = unknowns > (this.unknowns ?? 0);
    this.unknowns = unknowns;
    return wasCutOff;
  }

  /** Threads interleave, so the count can slip past a moment. Its kind is then played alone. */
  async ensureKilled(...moments) {
    for (const moment of moments) {
      if (this.kills.includes(moment)) continue;
      this.onlyAt = moment.replace(/^\w+ /, '');
      await this.play();
      assert.ok(this.kills.includes(moment), `never ${moment}`);
    }
  }
}

// The engine is at work only within a turn, so the second needs one channel and only those steps.
const SETUPS = [
  ...CHANNELS.map((channel) => ({ channel, engine: 'openai' })),
  { channel: CHANNELS.find(({ name }) => name === 'telegram'), engine: 'claude' },
];

for (const { channel, engine } of SETUPS) {
  const edges = engine === 'claude'
    ? ['before a request to the model', 'after a request to the model']
    : ['before a send', 'after a send'];

  async function start(t) {
    assert.ok(fs.existsSync(SHIM), 'run `make unit-tests` first');
    const world = await startWorld(t, { engine, [channel.name]: true, settings: SETTINGS });
    await world.poll();
    const rounds = new Rounds(world, channel);
    rounds.isInTurnsOnly = engine === 'claude';
    t.after(() => t.diagnostic(`${rounds.kills.length} kills`));
    return { world, rounds };
  }

  describe(`${channel.name} with ${engine}`, { concurrency: true }, () => {
    test('a message is answered once, wherever the run is killed', async (t) => {
      const { world, rounds } = await start(t);
      await rounds.play(async (step) => {
        world.model.respond = () => `pong ${step}`;
        rounds.say(`ping ${step}`);
        await rounds.runUntil(/pong/);
        rounds.assertSent(new RegExp(`pong ${step}$`));
        assert.match(world.model.requests.at(-1).prompt, new RegExp(`ping ${step}\\b`));
      });
      await rounds.ensureKilled('after a commit', ...edges);
    });

    test('an approved append happens once, wherever the run is killed', async (t) => {
      const { world, rounds } = await start(t);
      world.set({ AUTO_APPROVE: 'low' });
      // Each round starts a browser three times there, and only its sends are that channel's own.
      if (channel.name === 'whatsapp') rounds.onlyAt = 'a send';
      await rounds.play(async (step) => {
        const before = world.read(LIST) ?? '';
        const content = `item ${step}\n`;
        // A stubborn model: it makes the call again each time that the turn is taken up.
        world.model.respond = ({ results }) =>
          results.at(-1)?.text ?? call('write_file', { path: 'list.md', content, append: true });
        rounds.say(`add item ${step}`);
        await rounds.runUntil(/May I/);
        assert.equal(world.read(LIST) ?? '', before);
        if (rounds.service.press) rounds.service.press(rounds.sent[0], 'yes');
        else rounds.say('yes');
        await rounds.runUntil(/Not repeated/);

        // A kill inside the call leaves it done or not; the turn must then say that it cannot tell.
        const isUnsure = /may or may not/.test(rounds.sent.at(-1).text);
        const added = (world.read(LIST) ?? '').slice(before.length);
        assert.ok(added === content || (isUnsure && added === ''), `added ${added}`);
        rounds.assertSent(new RegExp(`\\+ item ${step}`), isUnsure ? /Interrupted/ : /Appended/);
      });
      const inFile = rounds.onlyAt ? [] : ['before replacing a file', 'after replacing a file'];
      const inCli =
        engine === 'claude' ? ['before answering a call', 'after answering a call'] : [];
      await rounds.ensureKilled(...edges, ...inFile, ...inCli);
    });
  });
}

test('a mail is sent at most once, and the owner hears of any doubt', async (t) => {
  const mail = await startMail(t);
  const settings = { ...SETTINGS, ...mail.settings, DAILY_BUDGETS: 'model=10000,send_mail=1000' };
  const world = await startWorld(t, { telegram: true, settings });
  world.env.INTERRUPT_MAIL_PORT = new URL(settings.SMTP_URL).port;
  await world.poll();
  const rounds = new Rounds(world, CHANNELS.find(({ name }) => name === 'telegram'));
  rounds.isInTurnsOnly = true;
  const outcomes = new Set();
  await rounds.play(async (step) => {
    const letter = { to: 'rui@example.org', subject: `Note ${step}`, body: 'Hello.' };
    const copiesIn = (mails) => mails.filter(({ raw }) => raw.match(`Note ${step}\\s`)).length;
    world.model.respond = ({ results }) => (results.length ? 'Over.' : call('send_mail', letter));
    rounds.say('/new');
    rounds.say(`mail note ${step} to rui@example.org`);
    // The steps up to a question are those of any other call.
    await until(async () => (await world.poll(), rounds.sent.some(({ text }) => /May I/.test(text))));
    rounds.say('yes');
    await rounds.runUntil(/Over/);
    const isInDoubt = /interrupted while trying to send a mail/.test(rounds.sent.at(-1).text);
    const count = copiesIn(mail.sent());
    assert.ok(count === 1 || (count === 0 && isInDoubt), `sent ${count} times`);
    assert.ok(isInDoubt || copiesIn(mail.folder('Sent')) === 1, 'it is not in Sent');
    assert.ok(copiesIn(mail.folder('Sent')) <= count);
    outcomes.add(`${isInDoubt ? 'in doubt' : 'sure'}, sent ${count}`);
  });
  t.diagnostic(`${rounds.kills.length} kills`);
  assert.deepEqual([...outcomes].sort(), ['in doubt, sent 0', 'in doubt, sent 1', 'sure, sent 1']);
  assert.deepEqual(world.sql('SELECT message_id FROM mail_sends WHERE copy NOT NULL'), []);
});

test('an event is changed at most once, and the owner hears of any doubt', async (t) => {
  const calendar = await startCalendar(t);
  const settings = { ...SETTINGS, ...calendar.settings };
  const world = await startWorld(t, { telegram: true, settings });
  world.model.script(call('save_event', { title: 'Tea', start: '2040-01-01T16:00' }));
  await world.chat('add tea');
  await world.poll();
  const rounds = new Rounds(world, CHANNELS.find(({ name }) => name === 'telegram'));
  rounds.isInTurnsOnly = true;
  const outcomes = new Set();
  let writes = 0;
  await rounds.play(async (step) => {
    const minute = String(step).padStart(2, '0');
    const move = call('save_event', { id: 1, start: `16:${minute}` });
    world.model.respond = ({ tools, results }) => {
      if (tools.includes('submit_plan')) return plan(['save_event', '*']);
      return results.length ? 'Over.' : move;
    };
    rounds.say('/new');
    rounds.say(`move tea to 16:${minute}`);
    await rounds.runUntil(/Over/);
    const isInDoubt = /interrupted while trying to change the event/.test(rounds.sent.at(-1).text);
    const [event, ...others] = await calendar.events();
    const isMoved = event.DTSTART === `20400101T16${minute}00Z`;
    writes += isMoved;
    assert.deepEqual([Number(event.SEQUENCE ?? 0), others], [writes, []]);
    assert.ok(isMoved || isInDoubt, rounds.sent.at(-1).text);
    outcomes.add(`${isInDoubt ? 'in doubt' : 'sure'}, ${isMoved ? 'moved' : 'not moved'}`);
    if (!isInDoubt) return;
    world.model.script(call('list_events', { from: '2040-01-01' }), 'Seen.');
    await world.chat('/new', 'look again');
  });
  t.diagnostic(`${rounds.kills.length} kills`);
  assert.deepEqual([...outcomes].sort(), ['in doubt, moved', 'in doubt, not moved', 'sure, moved']);
});
