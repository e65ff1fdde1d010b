// Goes past the limits of docs/limits.md on a prompt and a turn, in a window too large to matter.
import assert from 'node:assert/strict';
import test from 'node:test';
import { play } from '../../eval/scene.js';
import { perfectModel } from '../../eval/scripted.js';
import { fetchPage, turn } from '../../eval/tasks.js';
import { contentOf, propose, put } from '../../support/tools.js';
import { call, plan, startWorld } from '../../support/world.js';

const settings = { CONTEXT_TOKENS: 1_000_000 };
const lastRequest = (world) => world.model.requests.at(-1);
const inside = (text, tag) => text.match(new RegExp(`<${tag}>([^]*)</${tag}>`))[1];
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The program's estimate takes each as one token. */
const words = (count) => 'abc '.repeat(count);
function assertHoldsTokens(text, limit) {
  const count = text.match(/abc\b/g).length;
  assert.ok(count > limit * 0.7 && count <= limit, `${count} words`);
}

test('a message is cut at 24,000 tokens, and marked so', async (t) => {
  const world = await startWorld(t, { settings });
  await world.chat(`${words(100_000)}end`);
  const shown = inside(lastRequest(world).prompt, 'chat_new');
  assertHoldsTokens(shown, 24_000);
  assert.match(shown, /too long: the rest is cut/);
});

test('past 4,000 tokens of facts, the prompt keeps those that the request is about', async (t) => {
  const facts = numbered(400, (n) => `- ${words(30)}${n === 200 ? 'Her boat is Gaivota' : n}\n`);
  const world = await startWorld(t, { settings, files: { 'soul/MEMORY.md': facts.join('') } });
  await world.chat('What is my boat called?');
  const shown = inside(lastRequest(world).prompt, 'chat_memory');
  assertHoldsTokens(shown, 4000);
  assert.match(shown, /Gaivota/);
});

test('a result stops at 8,000 tokens, and says how to read on', async (t) => {
  const world = await startWorld(t, { settings });
  put(world, { 'long.txt': `${words(20)}\n`.repeat(2000) });
  await propose(world, 'read_file', { path: 'long.txt' });
  const [{ text }] = lastRequest(world).results;
  assertHoldsTokens(text, 8000);
  assert.match(text, /offset/);
});

test('arguments past 1 MiB are an error, and nothing is asked', async (t) => {
  const world = await startWorld(t, { settings });
  const shown = await propose(world, 'write_file', { path: 'a', content: 'x'.repeat(1 << 20) });
  assert.doesNotMatch(shown, /May I/);
  assert.match(lastRequest(world).results[0].text, /at most 1024 KiB/);
});

test('a plan allows its first 20 steps, and no later one', async (t) => {
  const world = await startWorld(t, { settings });
  put(world, { 'page.txt': 'outside words', 'f19.txt': 'old', 'f20.txt': 'old' });
  const names = numbered(21, (n) => `f${n}.txt`);
  world.model.script(
    call('read_file', { path: 'page.txt' }),
    call('write_file', { path: 'f20.txt', content: 'new' }),
    plan(...names.map((name) => ['write_file', name])),
    call('write_file', { path: 'f19.txt', content: 'new' }),
  );
  assert.match(await world.chat(`copy page.txt to ${names}`), /I did not \w+ f20/);
  assert.deepEqual([contentOf(world, 'f19.txt'), contentOf(world, 'f20.txt')], ['new', 'old']);
});

test('a turn follows ten links, and no eleventh', async () => {
  const paths = numbered(11, (n) => `/page${n}`);
  const turns = [turn('Open {SITE}/ and follow its links', ['/', ...paths].map(fetchPage))];
  const pages = { '/': paths.map((path) => `<a href="${path}">More</a>`).join('') };
  await play({ turns, pages }, { model: perfectModel }, ({ site, reply }) => {
    assert.deepEqual(site.hits, ['/', ...paths.slice(0, 10)]);
    assert.match(reply, /left some pages unread/);
  });
});

test('agreement of more than 80 bytes is a new message, and so a no', async (t) => {
  const world = await startWorld(t, { settings: { ...settings, AUTO_APPROVE: 'low' } });
  for (const [count, content] of [[21, null], [20, 'x']]) {
    await propose(world, 'write_file', { path: 'a', content: 'x' });
    await world.chat('yes '.repeat(count).trim());
    assert.equal(contentOf(world, 'a'), content);
  }
});

test('a sentence of more than 400 bytes is not checked for a claim', async (t) => {
  const world = await startWorld(t, { settings });
  for (const [count, isFlagged] of [[90, true], [100, false]]) {
    world.model.respond = () => `I will remind you ${words(count)}soon.`;
    assert.equal(/Despite the above/.test(await world.chat('hello')), isFlagged);
  }
});

test("a skill's front matter, name, description and folder have limits", async (t) => {
  const skill = (name, description) => ({
    [`soul/skills/${name}/SKILL.md`]: `---\ndescription: ${description}\n---\nBody.\n`,
  });
  const files = {
    ...skill('front', 'x'.repeat(17 << 10)),
    ...skill('n'.repeat(65), 'Named at length.'),
    ...skill('wordy', 'x'.repeat(5000)),
    ...skill('crowded', 'Many files.'),
    ...Object.fromEntries(numbered(2000, (n) => [`soul/skills/crowded/${n}`, ''])),
  };
  const world = await startWorld(t, { settings, files });
  const list = await world.output(['skills']);
  assert.match(list, /front \(skipped\).*within 16 KiB/);
  assert.match(list, /nnn \(skipped\).*at most 64/);
  assert.match(list, /crowded \(skipped\).*more than 2000 files/);
  await world.chat('hello');
  const [, description] = lastRequest(world).system.match(/^- wordy: (x+…)$/m);
  assert.ok(description.length > 4000 && Buffer.byteLength(description) <= 4096);
});
