// Tasks of many steps: their limit, a correction midway, kills, and the line of progress.
import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { contentOf } from '../../support/tools.js';
import { MARTA_ID, call, fakeTimeLibrary, plan, startWorld, until } from '../../support/world.js';

const settings = { CONTEXT_TOKENS: 128_000, AUTO_APPROVE: 'medium' };

/** The highest number that the request shows after this word: all that the model remembers. */
const highest = ({ body }, word) => Math.max(0,
  ...[...JSON.stringify(body).matchAll(new RegExp(`${word}(\\d+)`, 'g'))].map(([, n]) => +n));

// Starting the CLI forty times takes too long for every run; KILL_EVERY=1 does it.
const KILL_EVERY = { openai: 1, claude: Number(process.env.KILL_EVERY ?? 19) };

for (const engine of ['openai', 'claude']) {
  test(`${engine}: 40 steps take a correction at the next step, and outlive kills`, async (t) => {
    const world = await startWorld(t, { engine, telegram: true, settings });
    const killedAt = new Set();
    let poll;
    world.model.respond = async (request) => {
      if (request.tools.includes('submit_plan')) return plan(['write_file', 'trip.txt']);
      const leg = highest(request, 'leg') + 1;
      if (leg % KILL_EVERY[engine] === 0 && leg !== 21 && !killedAt.has(leg)) {
        killedAt.add(leg);
        poll.kill();
        return { hang: true };
      }
      if (leg === 20) {
        world.telegram.receive({ from: MARTA_ID, text: 'sorry, I meant Osaka!' });
        await until(() => world.sql("SELECT id FROM messages WHERE state = 'queued'").length);
      }
      const city = /<chat_new>[^]*Osaka/.test(request.prompt) ? 'Osaka' : 'Kyoto';
      const content = `leg${leg} ${city}\n`;
      if (leg > 40) return 'All done';
      return call('write_file', { path: 'trip.txt', content, append: true });
    };
    world.telegram.receive({ from: MARTA_ID, text: 'plan 40 days in Kyoto in trip.txt' });
    do {
      await until(() => world.processes().length === 0);
      poll = world.start(['poll']);
    } while ((await poll.done).signal);

    const lines = Array.from({ length: 40 }, (_, n) =>
      `leg${n + 1} ${n < 20 ? 'Kyoto' : 'Osaka'}\n`);
    assert.equal(contentOf(world, 'trip.txt'), lines.join(''));
    const replies = world.telegram.sent.filter(({ text }) => !text.startsWith('⏳'));
    assert.equal(replies.length, 1);
    assert.match(replies[0].text, /^All done/);
    assert.ok(killedAt.size >= 2);
    assert.match(world.model.requests.at(-1).prompt, /sent="while you worked">sorry, I meant Osaka/);
  });

  test(`${engine}: at 60 steps it says what is done, and "continue" goes on`, async (t) => {
    const world = await startWorld(t, { engine, settings });
    for (let n = 1; n <= 62; n++) world.write(`state/workspace/book/${n}.txt`, `chapter${n}`);
    world.model.respond = (request) => {
      const read = highest(request, 'chapter');
      return request.tools.length && read < 62
        ? call('read_file', { path: `book/${read + 1}.txt` })
        : `I have read ${read}.`;
    };
    assert.match(await world.chat('read the book'), /^I have read 59\.\s+I stopped after 60 steps/);
    assert.equal(world.model.requests.length, 60);
    assert.equal(await world.chat('continue'), 'I have read 62.');
    assert.equal(world.model.requests.length, 64);
  });
}

test('after half a minute the chat hears what is going on, and seldom again', async (t) => {
  const files = { 'state/workspace/a.txt': 'apples' };
  const world = await startWorld(t, { telegram: true, files, settings });
  const texts = () => world.telegram.sent.map(({ text }) => text);
  world.model.script(call('read_file', { path: 'a.txt' }));
  async function moveClock(seconds) {
    world.write('clock', `+${seconds}`);
    world.write('state/wake', '');
    await sleep(300);
  }
  world.model.respond = async () => {
    await moveClock(31);
    await until(() => texts().length === 1);
    await moveClock(200);
    return 'Apples';
  };
  world.write('clock', '+0');
  world.telegram.receive({ from: MARTA_ID, text: 'read a.txt' });
  await world.poll({
    env: {
      LD_PRELOAD: fakeTimeLibrary(), FAKETIME_TIMESTAMP_FILE: world.path('clock'),
      FAKETIME_NO_CACHE: '1', FAKETIME_DONT_FAKE_MONOTONIC: '1', FAKETIME_FORCE_MONOTONIC_FIX: '0',
    },
  });
  assert.deepEqual(texts(), ['⏳ Still on it. Step 1: read a.txt', 'Apples']);
});
