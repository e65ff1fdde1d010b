// The demo's model when none is configured. Only its words are canned: the questions, files, undo
// and reminders that follow from its calls are the real program's.
import { call, plan } from '../../tests/support/world.js';

export const SUGGESTIONS = [
  'hello',
  'add oat milk to my shopping list',
  'show my shopping list',
  '/undo',
  'remind me in 1 minute to stretch',
  '/help',
];

const LIST = 'shopping.md';

/** Each has the words that it answers, its step, and what to say once a call has worked. */
const SCENES = [
  {
    words: /\badd (.+?) to\b/i,
    step: (item) => call('write_file', { path: LIST, content: `- ${item}\n`, append: true }),
    done: 'It is on the list.',
  },
  {
    words: /\bremind me in (\d+) ?min\w* to (.+)/i,
    step: (minutes, text) => call('set_reminder', { text, at: `+${minutes}m` }),
    done: 'I will. Stay here, and it will arrive.',
  },
  { words: /\b(?:show|read|what).* list\b/i, step: () => call('read_file', { path: LIST }) },
  {
    words: /\b(?:hello|hi|hey)\b/i,
    step: () => 'Hello! Your message came through a real browser, and so does this one.',
  },
];

const withoutTags = (text) => text.replace(/<\/?[a-z_]+[^>]*>/g, '').trim();

export function answer({ prompt, tools, results }) {
  const request = prompt.slice(prompt.lastIndexOf('<chat_new>'));
  const said = withoutTags(request.slice(0, request.indexOf('</chat_new>')));
  const scene = SCENES.find(({ words }) => words.test(said));
  if (!scene) return 'I am only a script. scripts/start sets up a real model.';
  const step = scene.step(...said.match(scene.words).slice(1));

  if (tools.includes('submit_plan')) {
    const steps = (step.calls ?? []).map(({ name, arguments: { path } }) => [name, path ?? '*']);
    return results.length > 0 ? 'Planned.' : plan(...steps);
  }
  // After a question, the turn goes on with the call's outcome in its prompt.
  const state = request.match(/<chat_call [^>]*state="(\w+)"/)?.[1];
  if (state) return state === 'done' ? scene.done : 'All right, I left it.';
  if (results.length === 0) return step;
  const { text, isError } = results.at(-1);
  return (!isError && scene.done) || withoutTags(text);
}
