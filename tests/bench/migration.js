// The first poll of a format-1 home with a million messages, which converts and indexes them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDashboard } from '../support/dashboard.js';
import { ROOT, startWorld, until } from '../support/world.js';
import { script } from './big-home.js';
import { heading, targets } from './report.js';

const DB = 'state/cronclaw.db';
const SIZE = { messages: 1_000_000, turns: 100_000 };
const CONTENT = `SELECT count(*) AS count, total(length(text)) AS length FROM messages
  WHERE NOT is_note`;

function makeFormat1(world) {
  const filling = script({ ...SIZE, end: world.now() })
    .replaceAll('invocation_id', 'run_id').replaceAll('invocations', 'runs');
  fs.mkdirSync(world.path('state'));
  execFileSync('sqlite3', ['-bail', world.path(DB)], {
    input: `PRAGMA journal_mode = WAL; PRAGMA user_version = 1;
      ${fs.readFileSync(`${ROOT}agent/store/schema_1.sql`, 'utf8')}
      ${filling}
      INSERT INTO search (rowid, words) SELECT id, text FROM messages;
      INSERT INTO variables SELECT 'search_indexed', max(id) FROM messages;`,
  });
}

async function checkIsWhole(world, content) {
  assert.deepEqual(world.sql(CONTENT), content);
  assert.deepEqual(world.sql('PRAGMA quick_check'), [{ quick_check: 'ok' }]);
  assert.deepEqual(world.sql(`SELECT (SELECT count(*) FROM search_old_docsize) +
    (SELECT count(*) FROM search_new_docsize) AS count`), [{ count: SIZE.messages }]);
  const dashboard = await startDashboard(world);
  assert.equal((await dashboard.data('search?q=ref4711')).messages.length, 20);
  await dashboard.running.stop();
}

/** Once inside the conversion's transaction, and once halfway through the index. */
async function killTwice(world) {
  const converting = world.start(['poll']);
  const log = world.path(`${DB}-wal`);
  await until(() => fs.statSync(log, { throwIfNoEntry: false })?.size > 1 << 20);
  converting.kill();
  await converting.done;
  assert.deepEqual(world.sql('PRAGMA user_version'), [{ user_version: 1 }]);

  const indexing = world.start(['poll']);
  await until(() => indexing.stdout.includes('50%'), 600_000);
  await sleep(100);
  indexing.kill();
  await indexing.done;
  assert.doesNotMatch(await world.poll(), /\b[0-4]?0%/);
}

export async function migration(t) {
  const [world, killed] = await Promise.all([0, 1].map(() =>
    startWorld(t, { telegram: true, settings: { RETENTION_DAYS: 36500 } })));
  makeFormat1(world);
  fs.cpSync(world.path('state'), killed.path('state'), { recursive: true });
  const content = world.sql(CONTENT.replace('NOT is_note', 'true'));

  const started = performance.now();
  const poll = world.start(['poll']);
  await until(() => poll.stdout, 600_000);
  const silentMs = performance.now() - started;
  const { code, stdout, stderr } = await poll.done;
  const wholeMs = performance.now() - started;
  assert.equal(code, 0, stderr);
  assert.match(stdout, /10%[^]*90%/);
  await checkIsWhole(world, content);

  await killTwice(killed);
  await checkIsWhole(killed, content);
  heading('A format-1 home with a million messages; two kills on the way lost nothing');
  targets([['Until it says what it is doing', silentMs / 1000, 1, ' s'],
    ['Until all are converted and indexed', wholeMs / 1000, 60, ' s']]);
}
