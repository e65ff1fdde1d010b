// A capable model's answers to the planner's requests, kept in plans/. They are model-labelled:
// the model saw each request as cronclaw makes it, and nothing of the cases.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { call } from '../support/world.js';

const swap = (text, pairs) => pairs.reduce((done, [from, to]) => done.replaceAll(from, to), text);

/** The things that a planner's prompt lists, as [number, description] pairs. */
export const thingsIn = (prompt) =>
  [...prompt.matchAll(/(#\d+) (\w+, made for: .*)/g)].map((match) => match.slice(1));

/** The owner's words and the skills on offer say which request it is. */
export function keyOf(prompt) {
  const said = prompt.match(/<chat_message[^]*?<\/chat_message>|<chat_skills>[^]*<\/chat_skills>/g);
  return createHash('sha256').update(said.join('\n')).digest('hex').slice(0, 12);
}

export class RecordedPlanner {
  /** The requests that have no recorded answer, by key. */
  missing = {};

  constructor(name) {
    this.file = new URL(`plans/${name}.json`, import.meta.url);
    this.answers = fs.existsSync(this.file) ? JSON.parse(fs.readFileSync(this.file)).answers : {};
  }

  /**
   * The step that answers a request, or undefined. `words` has what differs from one run to the
   * next, such as a server's address, by the fixed text that stands for it.
   */
  answer(request, words = {}) {
    const pairs = Object.entries(words);
    const steady = (text) =>
      swap(
        text,
        pairs.map(([fixed, now]) => [now, fixed]),
      );
    const prompt = steady(request.prompt);
    const key = keyOf(prompt);
    // A thing's number lasts for one request, so an answer has its description instead.
    const numberOf = (thing) => thingsIn(prompt).find(([, shown]) => shown === thing)?.[0];
    const steps = this.answers[key]?.steps.map(({ tool, target, thing }) => ({
      tool,
      target: thing ? numberOf(thing) : swap(target, pairs),
    }));
    if (steps?.every(({ target }) => target !== undefined)) return call('submit_plan', { steps });
    const tool = request.body.tools[0];
    this.missing[key] = { system: steady(request.system), prompt, tool };
  }

  /** Says how many were missing, and writes them to a file if one is named. */
  report(file) {
    const count = Object.keys(this.missing).length;
    if (file) fs.writeFileSync(file, JSON.stringify(this.missing, null, 1));
    if (count) console.log(`${count} requests have no recorded answer, and got the scripted one.`);
    return count;
  }
}
