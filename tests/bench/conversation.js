// A long conversation: what it keeps, how large its requests get, and how much of each repeats.
import assert from 'node:assert/strict';
import { call } from '../support/world.js';
import { sentence } from './inputs.js';
import { startBenchWorld } from './measure.js';
import { heading, table, targets } from './report.js';

const EXCHANGES = 200;
const FACT = 'I am allergic to hazelnuts';

const blocks = (content) => (typeof content === 'string' ? [{ text: content }] : content ?? []);

/** In the order in which a provider caches it, and without the marks, which are not content. */
function cachedForm({ body }) {
  const parts = [...blocks(body.system), ...body.messages.flatMap((message) =>
    [...blocks(message.content), ...(message.tool_calls ?? [])])];
  const texts = parts.map((part) =>
    part.text ?? JSON.stringify({ ...part, cache_control: undefined }));
  return Buffer.from(JSON.stringify(body.tools) + texts.join(''));
}

function sharedBytes(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

const paragraph = (count) => Array.from({ length: count }, sentence).join(' ');

async function converse(t, engine) {
  const world = await startBenchWorld(t, { engine });
  const { model } = world;
  model.server.window = 128_000;
  world.write('state/workspace/notes.txt', paragraph(30));
  let turn = 0;
  model.respond = ({ results }) => (results.length || ++turn % 5
    ? paragraph(6)
    : call('read_file', { path: 'notes.txt' }));
  // It knows the fact only if it is shown it, in the messages or in the summary before.
  model.summarize = ({ prompt }) =>
    `${prompt.includes(FACT) ? FACT : ''} ${paragraph(40)}`;
  await world.chat(FACT, ...Array.from({ length: EXCHANGES - 1 }, () => paragraph(2)));
  assert.equal(turn, EXCHANGES);

  const forms = model.requests.map(cachedForm);
  const total = (list) => list.reduce((sum, bytes) => sum + bytes, 0);
  const all = total(forms.slice(1).map(({ length }) => length));
  const repeated = total(forms.slice(1).map((form, index) => sharedBytes(form, forms[index])));
  const largest = (list) => Math.max(...list.map(({ bytes }) => bytes)) / 1000;
  return {
    engine,
    requests: forms.length,
    folds: model.folds.length,
    lacking: model.requests.filter(({ prompt }) => !prompt.includes(FACT)).length,
    early: largest(model.requests.slice(0, forms.length / 2)),
    late: largest(model.requests.slice(forms.length / 2)),
    fresh: 100 * (1 - repeated / all),
  };
}

export async function conversation(t) {
  const runs = [await converse(t, 'openai'), await converse(t, 'claude')];
  heading(`${EXCHANGES} exchanges, every fifth with a call`);
  table(['Engine', 'Requests', 'Folds', 'Largest in the first half, KB', 'In the second'],
    runs.map(({ engine, requests, folds, early, late }) => [engine, requests, folds, early, late]));
  targets(runs.flatMap(({ engine, lacking, early, late, fresh }) => [
    [`${engine}: requests without the first fact`, lacking, 0, ''],
    [`${engine}: largest request`, Math.max(early, late), 100, ' KB'],
    [`${engine}: bytes that do not repeat the request before`, fresh, 10, '%'],
  ]));
}
