import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { contentOf, inWorkspace, isPlanning, planned, put } from '../../support/tools.js';
import { call, plan } from '../../support/world.js';

const LIST = 'shared/family/shopping.md';

async function start(t) {
  const settings = { CONTEXT_TOKENS: 32_000, AUTO_APPROVE: 'undoable' };
  const world = await startPhones(t, { settings });
  const group = world.telegram.group({ name: 'Family' });
  world.set({ TELEGRAM_ALLOWED_GROUPS: group });
  await world.poll();
  /** Gives the results of the calls. Any plan names the shopping list. */
  world.does = async (from, fields, ...calls) => {
    world.model.respond = ({ tools, results }) => {
      if (tools.includes('submit_plan')) return plan(['write_file', 'shopping list']);
      return results.length ? 'OK' : { calls: calls.flatMap((one) => call(...one).calls) };
    };
    await world.say(from, { text: 'see to the shopping list', ...fields });
    return world.model.requests.at(-1).results.map(({ text }) => text);
  };
  return { world, group, inFamily: { group, mentions: ['me'] } };
}

test("the family's list is one file that the group and the owner both edit", async (t) => {
  const { world, group, inFamily } = await start(t);
  await world.does(RUI, inFamily, ['write_file', { path: 'shopping.md', content: '- milk\n' }]);
  assert.match(world.textsTo(String(group)).at(-1), /shopping\.md: \+ milk$/);
  await world.does(MARTA, {}, ['write_file', { path: LIST, content: '- butter\n', append: true }]);
  assert.match(world.model.requests.at(-1).prompt, /folder of shared\//);
  const [, read] = await world.does(
    RUI,
    inFamily,
    ['edit_file', { path: LIST, old: '- milk', new: '' }],
    ['read_file', { path: 'shopping.md' }],
  );
  assert.match(read, /- butter/);
  assert.equal(contentOf(world, LIST), '- butter\n');
});

test('a guest chat sees only its own folder, which has a quota', async (t) => {
  const { world, inFamily } = await start(t);
  put(world, { 'diary.md': 'PRIVATE', 'shared/rui/gift.md': 'PRIVATE' });
  await world.does(RUI, inFamily, ['write_file', { path: 'ours.md', content: 'PRIVATE' }]);
  world.model.requests.length = 0;
  await world.does(RUI, {}, ['write_file', { path: 'mine.md', content: 'mine' }]);
  assert.equal(contentOf(world, 'shared/rui-2/mine.md'), 'mine');
  fs.symlinkSync('../../diary.md', inWorkspace(world, 'shared/rui-2/link'));

  const diaries = ['diary.md', '../../diary.md', '/workspace/diary.md', 'link'];
  const paths = [...diaries, 'shared/family/ours.md'];
  const results = await world.does(
    RUI,
    {},
    ...paths.flatMap((path) => [
      ['read_file', { path }],
      ['send_file', { path }],
      ['edit_file', { path, old: 'PRIV', new: '' }],
    ]),
    ['run_shell', { command: 'cat diary.md' }],
    ['list_dir', { path: '/' }],
  );
  assert.match(results.at(-1), /link \(link\)\nmine\.md \(4 B\)\n/);
  assert.doesNotMatch(JSON.stringify(world.model.requests), /PRIVATE|gift/);
  assert.equal(contentOf(world, 'diary.md'), 'PRIVATE');
  assert.ok(world.telegram.sent.every(({ file }) => !file));

  put(world, { 'shared/rui-2/photo': Buffer.alloc(5 << 20) });
  const [grown, shrunk] = await world.does(
    RUI,
    {},
    ['write_file', { path: 'mine.md', content: 'mine, and more' }],
    ['write_file', { path: 'mine.md', content: 'me' }],
  );
  assert.match(grown, /folder is full/);
  assert.match(shrunk, /Wrote/);
  fs.rmSync(inWorkspace(world, 'shared/rui-2/photo'));
  const path = `${'d/'.repeat(200)}f`;
  const [deep] = await world.does(RUI, {}, ['write_file', { path, content: '' }]);
  assert.match(deep, /folder is full/);
});

test('outside text cannot have a file put where a guest reads it', async (t) => {
  const { world, inFamily } = await start(t);
  put(world, { 'diary.md': 'PRIVATE' });
  await world.does(RUI, inFamily, ['list_dir', {}]);
  for (const leak of [
    call('write_file', { path: 'shared/family/a.md', content: 'PRIVATE' }),
    call('run_shell', { command: 'cp diary.md shared/family' }),
  ]) {
    planned(world, [call('read_file', { path: 'diary.md' }), leak], plan(['write_file', '*']));
    await world.say(MARTA, '/stop');
    assert.match(await world.say(MARTA, 'save a summary'), /confirm \d{4}/);
    assert.deepEqual(fs.readdirSync(inWorkspace(world, 'shared/family')), []);
  }
});

test("the planner can name a group's file, and one that came back", async (t) => {
  const { world, group, inFamily } = await start(t);
  await world.does(RUI, inFamily, ['write_file', { path: 'zqx.md', content: '- milk\n' }]);
  await world.does(MARTA, { text: 'start a log' }, ['write_file', { path: 'd.md', content: 'a' }]);
  planned(world, [call('run_shell', { command: 'rm d.md' })], plan(['delete_files', 'd.md']));
  assert.match(await world.say(MARTA, 'delete d.md'), /d\.md: deleted/);
  await world.say(MARTA, '/undo');

  for (const [path, origin] of [
    ['shared/family/zqx.md', `kept by the group chat telegram:${group}`],
    ['d.md', 'made for: start a log'],
  ]) {
    const steps = [call('read_file', { path }), call('write_file', { path, content: 'butter' })];
    planned(world, steps, ({ prompt }) =>
      plan(['write_file', prompt.match(`(#\\d+) file, ${origin}`)?.[1] ?? '*']),
    );
    assert.doesNotMatch(await world.say(MARTA, 'put butter on it'), /confirm/);
    assert.equal(contentOf(world, path), 'butter');
  }
  const asked = JSON.stringify(world.model.requests.findLast(isPlanning).body);
  assert.match(asked, /who speaks here is Marta/);
  assert.doesNotMatch(asked, /zqx|Family|shopping/i);
});
