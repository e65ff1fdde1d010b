// What the soak said, what came of it, and whether that kept the promises.
//
// Message 12 reads "m12", "m12 append" or "m12 remind". The model names each message that it
// answers, so a reply reads "answer 7: m12 m13". No two of its answers have the same number.
import assert from 'node:assert/strict';
import { plan } from '../support/world.js';

const ANSWER = /answer \d+:((?: m\d+)+)/;
const REMINDER = /⏰ Reminder[^\n]*: (m\d+)$/;
const PASSED_OVER = /passed them over:([^]*)/;
export const APPENDED_TO = 'appended.txt';

function callFor(name, action) {
  return action === 'append'
    ? { name: 'write_file', arguments: { path: APPENDED_TO, content: `${name}\n`, append: true } }
    : { name: 'set_reminder', arguments: { text: name, at: '+1m' } };
}

export class Ledger {
  /** By name: { chat, action }. */
  messages = new Map();
  unanswered = new Set();
  /** What a restore took back. None may repeat, but the restore's notice stands in for each. */
  undone = new Set();
  #answers = 0;
  #read = new Map();

  /** Gives the text to send. */
  add(chat, action) {
    const name = `m${this.messages.size}`;
    this.messages.set(name, { chat, action });
    this.unanswered.add(name);
    return action ? `${name} ${action}` : name;
  }

  /** A model with no memory: after a crash it asks for every action again. */
  respond({ prompt, results, tools }) {
    // Sooner or later a guest's words are recalled in an owner's chat, which taints it.
    if (tools.includes('submit_plan'))
      return plan(['set_reminder', '*'], ['write_file', APPENDED_TO]);
    const [, fresh] = /<chat_new>([^]*)<\/chat_new>/.exec(prompt);
    const asked = [...fresh.matchAll(/>(m\d+) ?(\w*)</g)];
    const calls = asked.filter(([, , action]) => action).map(([, ...what]) => callFor(...what));
    if (calls.length && !results.length) return { calls };
    return `answer ${this.#answers++}:${asked.map(([, name]) => ` ${name}`).join('')}`;
  }

  /** Crosses off what a service has delivered since the last look. */
  read(service) {
    for (const { text } of service.sent.slice(this.#read.get(service))) {
      for (const name of namesAnswered(text)) this.unanswered.delete(name);
    }
    this.#read.set(service, service.sent.length);
  }

  withAction(action) {
    return [...this.messages].filter(([, one]) => one.action === action).map(([name]) => name);
  }

  /** The reminders that have yet to reach their chat. */
  unreminded(services) {
    const reached = new Set([...remindersAt(services), ...passedOverAt(services)]);
    return this.withAction('remind').filter((name) => !reached.has(name));
  }

  /** Gives a function to call once the home is back as it is now. */
  markBackup() {
    const count = this.messages.size;
    return () => {
      for (const name of [...this.messages.keys()].slice(count)) {
        this.undone.add(name);
        this.unanswered.delete(name);
      }
    };
  }

  /** Throws on a broken promise, and gives the counts. */
  check(world, chats) {
    const parts = world.sql('SELECT text, unknowns FROM outbox');
    const unknown = new Set(parts.filter((part) => part.unknowns).map(({ text }) => keyOf(text)));
    const counts = { replies: 0, repeatedAfterUnknownSend: 0 };
    const services = [...new Set(chats.map(({ service }) => service))];
    const all = textsOf(services);
    const answered = [];
    const reminded = [];
    for (const chat of chats) {
      const texts = chat.service.sent.filter(({ to }) => to === chat.from).map(({ text }) => text);
      for (const [key, copies] of tally(texts.map(keyOf).filter(Boolean))) {
        const allowed = chat.channel !== 'whatsapp' && unknown.has(key) ? 2 : 1;
        assert.ok(copies <= allowed, `${chat.channel} got "${key}" ${copies} times of ${allowed}`);
        counts.replies++;
        counts.repeatedAfterUnknownSend += copies - 1;
        const names = ANSWER.test(key) ? namesAnswered(key) : [key];
        (ANSWER.test(key) ? answered : reminded).push(...names);
        for (const name of names) assert.equal(this.messages.get(name).chat, chat, name);
      }
    }
    assert.ok(all.some((text) => /^I was restored/.test(text)), 'the restore was not told');
    this.#assertEachOnce('answered', answered, [...this.messages.keys()]);
    const listed = passedOverAt(services).filter((name) => !reminded.includes(name));
    const passedOver = [...new Set(listed)];
    this.#assertEachOnce('reminded of', [...reminded, ...passedOver], this.withAction('remind'));
    Object.assign(counts, { reminders: reminded.length, passedOver: passedOver.length });
    return { ...counts, ...this.#checkAppends(world) };
  }

  /** A call that a kill interrupted may be missing, since it is reported and not run again. */
  #checkAppends(world) {
    const lines = (world.read(`state/workspace/${APPENDED_TO}`) ?? '').split('\n').slice(0, -1);
    const interrupted = world
      .sql("SELECT arguments FROM calls WHERE tool = 'write_file' AND state = 'interrupted'")
      .map((call) => JSON.parse(call.arguments).content.trim());
    const unwritten = interrupted.filter((name) => !lines.includes(name));
    this.#assertEachOnce('appended', [...lines, ...unwritten], this.withAction('append'));
    return { appends: lines.length, interruptedBeforeAppending: unwritten.length };
  }

  #assertEachOnce(verb, found, expected) {
    const counts = tally(found);
    const isWrong = (name) => (counts.get(name) ?? Number(this.undone.has(name))) !== 1;
    const wrong = expected.filter(isWrong);
    assert.deepEqual(wrong.map((name) => `${name} ${verb} ${counts.get(name) ?? 0} times`), []);
    const known = new Set(expected);
    assert.deepEqual(found.filter((name) => !known.has(name)), [], `something else was ${verb}`);
  }
}

export const textsOf = (services) => services.flatMap(({ sent }) => sent.map(({ text }) => text));

const remindersAt = (services) => textsOf(services).map((text) => REMINDER.exec(text)?.[1]);

/** The reminders that a restore has listed in place of sending them. */
const passedOverAt = (services) =>
  textsOf(services).flatMap((text) => PASSED_OVER.exec(text)?.[1].match(/\bm\d+/g) ?? []);

const namesAnswered = (text) => ANSWER.exec(text)?.[1].trim().split(' ') ?? [];

/** What tells one reply or reminder from all others. */
const keyOf = (text) => ANSWER.exec(text)?.[0] ?? REMINDER.exec(text)?.[1];

function tally(items) {
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}
