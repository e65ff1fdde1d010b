// How much of the evidence for a question search_history finds: see docs/memory.md.
//
//   make eval-recall DATA=locomo.json.gz
//
// The file is a JSON array, gzipped or not, of conversations: { turns: [[id, unix time, speaker,
// text]], questions: [[question, [ids of the turns that answer it]]] }. Each becomes a listen-only
// group, and each question, as written, a query.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { startPhones } from '../support/phones.js';
import { call } from '../support/world.js';

const READ_CHARACTERS = 6000;
const TARGET = 0.8;
const GROUP = '-4000000001';
const WINDOW = 128_000;

const flat = (text) => text.replace(/\s+/g, ' ').trim();

function store(world, turns) {
  world.write('turns.json', JSON.stringify(turns));
  world.sql(`UPDATE chats SET name = 'Friends' WHERE is_group;
    INSERT INTO messages (chat_id, sent_at, stored_at, sender_name, text, state)
    SELECT (SELECT id FROM chats WHERE is_group), (value ->> 1) * 1000, 1, value ->> 2, value ->> 3,
      'done' FROM json_each(CAST(readfile('${world.path('turns.json')}') AS TEXT))`);
}

/** Leaves no trace of the asking, which the next question would find. */
async function search(world, query) {
  world.model.script(call('search_history', { query }), 'OK');
  await world.chat('/new', '?');
  fs.rmSync(world.path('state/notes'), { recursive: true });
  return world.model.requests.splice(0).at(-1).results.at(-1).text.slice(0, READ_CHARACTERS);
}

/** A long turn is shown in part, so it is known by its minute, its speaker and what is shown. */
function isShown(result, [, time, speaker, text]) {
  const minute = new Date(time * 1000).toISOString().slice(0, 16).replace('T', ' ');
  const label = `[${minute}, chat Friends] ${speaker}: `;
  return result.split('\n').slice(0, -1).some((line) => {
    const shown = line.slice(label.length).replace(/^…|…$/g, '');
    return line.startsWith(label) && flat(text).includes(shown.trim());
  });
}

async function measure({ turns, questions }) {
  const closers = [];
  const settings = {
    TELEGRAM_ALLOWED_GROUPS: GROUP,
    LISTEN_ONLY: `telegram:${GROUP}`,
    CONTEXT_TOKENS: WINDOW,
    DAILY_BUDGETS: 'model=100000',
  };
  const world = await startPhones({ after: (close) => closers.push(close) }, { settings });
  world.model.server.window = WINDOW;
  try {
    store(world, turns);
    const shares = [];
    for (const [question, ids] of questions) {
      const result = await search(world, question);
      const found = turns.filter((turn) => ids.includes(turn[0]) && isShown(result, turn));
      shares.push(found.length / new Set(ids).size);
    }
    return shares;
  } finally {
    for (const close of closers) await close();
  }
}

const [file] = process.argv.slice(2);
assert.ok(file, 'Name the data: make eval-recall DATA=FILE');
const bytes = fs.readFileSync(file);
const conversations = JSON.parse(file.endsWith('.gz') ? gunzipSync(bytes) : bytes);
const mean = (shares) => shares.reduce((sum, share) => sum + share) / shares.length;
const all = [];
for (const [i, conversation] of conversations.entries()) {
  const shares = await measure(conversation);
  console.log(`Conversation ${i + 1}: ${mean(shares).toFixed(3)} over ${shares.length} questions`);
  all.push(...shares);
}
console.log(`Recall: ${mean(all).toFixed(3)} over ${all.length} questions; target ${TARGET}`);
process.exitCode = mean(all) >= TARGET ? 0 : 1;
