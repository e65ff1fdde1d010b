// Fills a world's store as two busy years would: a million messages and 100,000 recorded turns.
//
//   const world = await startWorld(null);
//   await fillBigHome(world);
//
// Marta's and Rui's WhatsApp chats have the turns, with 150,000 model steps and 50,000 calls.
// Twenty groups that are no longer allowed have the rest. All of it is finished.
import { execFileSync } from 'node:child_process';
import { startDashboard } from '../support/dashboard.js';
import { HOUR, MARTA, MINUTE, RUI } from '../support/world.js';

const SPAN_MS = 730 * 24 * HOUR;
const GROUPS = 20;
const WORDS = ['the', 'dinner', 'train', 'tomorrow', 'invoice', 'garden', 'school', 'weather',
  'ticket', 'doctor', 'holiday', 'coffee', 'meeting', 'birthday', 'parcel', 'recipe', 'bicycle'];

/** SQL for a sentence of common words and one rare one, such as "ref4711". */
function sentence(number) {
  const word = (step) => `json_extract('${JSON.stringify(WORDS)}',
    '$[' || (${number} / ${step} % ${WORDS.length}) || ']')`;
  return `printf('Is the %s before the %s or after the %s? See ref%d.',
    ${[1, 7, 31].map(word)}, ${number} % 50021)`;
}

export function script({ messages, turns, end }) {
  const each = Math.floor(messages / turns);
  const chatOf = (key) => `(SELECT id FROM chats WHERE channel = 'whatsapp' AND key = ${key})`;
  return `
    PRAGMA cache_size = -200000;
    BEGIN;
    INSERT OR IGNORE INTO chats (channel, key, name)
      VALUES ('whatsapp', '${MARTA}', 'Marta'), ('whatsapp', '${RUI}', 'Rui');
    INSERT INTO chats (channel, key, name, is_group)
      SELECT 'whatsapp', value || '@g.us', 'Group ' || value, 1 FROM generate_series(1, ${GROUPS});
    CREATE TEMP TABLE base AS SELECT (SELECT ifnull(max(id), 0) FROM turns) AS turn,
      (SELECT ifnull(max(id), 0) FROM invocations) AS run,
      (SELECT ifnull(max(id), 0) FROM pieces) AS piece,
      (SELECT min(id) FROM chats WHERE key = '1@g.us') AS first_group;
    CREATE TEMP TABLE plan (n INTEGER PRIMARY KEY, turn, run, piece, chat, at);
    INSERT INTO plan SELECT value, turn + value, run + value, piece + 2 + value,
      iif(value % 5, ${chatOf(`'${MARTA}'`)}, ${chatOf(`'${RUI}'`)}),
      ${end} - (${turns} - value) * ${Math.floor(SPAN_MS / turns)}
      FROM generate_series(1, ${turns}), base;

    INSERT INTO turns (id, chat_id, kind, state, created_at, ended_at)
      SELECT turn, chat, 'chat', iif(n % 9973, 'done', 'failed'), at, at + 5000 FROM plan;
    INSERT INTO messages (chat_id, external_id, is_ours, sender_name, sent_at, stored_at, text,
        state, fate, turn_id)
      SELECT iif(value < 2, chat, first_group + n % ${GROUPS}),
        iif(value = 1, NULL, printf('OLD%09d', n * ${each} + value)), value = 1,
        iif(value = 1, NULL, 'Sender ' || (n % 7)), at + value * 4000, at + value * 4000,
        ${sentence(`(n * ${each} + value)`)}, 'done',
        CASE value WHEN 0 THEN 'answered' WHEN 1 THEN NULL ELSE 'not addressed to the agent' END,
        iif(value < 2, plan.turn, NULL)
      FROM plan CROSS JOIN generate_series(0, ${each - 1}) CROSS JOIN base;
    INSERT INTO outbox (chat_id, message_id, text, send_key, state, attempts, created_at, sent_at)
      SELECT chat_id, id, text, 'OLD' || id, 'sent', 1, sent_at, sent_at + 300 FROM messages
      WHERE turn_id > (SELECT turn FROM base) AND is_ours ORDER BY turn_id;

    INSERT INTO pieces (id, text, used_at) SELECT piece + 1, 'Be helpful.', ${end} FROM base
      UNION ALL SELECT piece + 2, '[]', ${end} FROM base
      UNION ALL SELECT piece, ${sentence('n')}, at FROM plan;
    INSERT INTO invocations (id, turn_id, purpose, engine, model, system_piece, tools_piece,
        prompt_pieces, images, started_at, ended_at, outcome)
      SELECT plan.run, plan.turn, 'answer', 'openai', 'stand-in', base.piece + 1,
      base.piece + 2, json_array(plan.piece), '[]', at, at + 3900, 'answered' FROM plan, base;
    INSERT INTO steps (invocation_id, chat_id, is_guest, at, text, input_tokens, output_tokens,
        duration_ms)
      SELECT run, chat, n % 5 = 0, at + 1500 + value * 2000, ${sentence('n')}, 1500 + n % 900,
        40 + n % 200, 1400 FROM plan CROSS JOIN generate_series(0, 1) WHERE value <= n % 2;
    INSERT INTO calls (turn_id, invocation_id, at, tool, arguments, summary, is_effect, is_guest,
        risk,
        verdict, state, result, duration_ms)
      SELECT turn, run, at + 1600, iif(n % 3, 'search_history', 'set_reminder'), '{}',
        ${sentence('n')}, n % 3 = 0, n % 5 = 0, 'low', 'low risk',
        iif(n % 1001, 'done', 'refused'), ${sentence('n')}, 12 FROM plan WHERE n % 2;
    COMMIT;
    PRAGMA wal_checkpoint(TRUNCATE);`;
}

/** Also raises RETENTION_DAYS, so that no run prunes it, and has the search index built. */
export async function fillBigHome(world, { messages = 1_000_000, turns = 100_000 } = {}) {
  world.set({ RETENTION_DAYS: 36500 });
  await world.status();
  execFileSync('sqlite3', ['-bail', world.path('state/cronclaw.db')],
    { input: script({ messages, turns, end: world.now() - 2 * MINUTE }) });
  const dashboard = await startDashboard(world);
  await dashboard.data('search?q=ref1');
  await dashboard.running.stop();
}
