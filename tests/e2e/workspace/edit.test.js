import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { PNG, contentOf, inWorkspace, propose, put, use } from '../../support/tools.js';
import { startWorld } from '../../support/world.js';

const UNDOABLE = { settings: { AUTO_APPROVE: 'undoable' } };
test('edit_file changes one passage, and the reply ends with what changed', async (t) => {
  const world = await startWorld(t, UNDOABLE);
  const edit = (path, old, to) => use(world, 'edit_file', { path, old, new: to });
  put(world, {
    'shopping.md': '- milk\n- eggs\n',
    plain: 'oat milk\nmilk\ntea\ntea\n',
    'sheet.csv': Buffer.from('Jos\xe9;1\r\nM\xfcller;2\r\n', 'latin1'),
    picture: PNG,
  });
  assert.match(
    await propose(world, 'edit_file', { path: 'shopping.md', old: 'milk', new: 'olive oil' }),
    /✎ shopping\.md: \+ olive oil, − milk · \/undo$/,
  );
  await edit('plain', 'milk', '');
  assert.equal(contentOf(world, 'plain'), 'oat milk\ntea\ntea\n');
  await edit('sheet.csv', '1\nMüller', '3\nSeñor');
  const sheet = fs.readFileSync(inWorkspace(world, 'sheet.csv'), 'latin1');
  assert.equal(sheet, 'Jos\xe9;3\r\nSe\xf1or;2\r\n');

  for (const [path, old, cause] of [
    ['plain', 'tea', /more than once/],
    ['plain', 'figs', /not in the file/],
    ['plain', '', /old is empty/],
    ['absent', 'a', /no such file/],
    ['picture', 'PNG', /not a text file/],
  ]) {
    assert.match((await edit(path, old, 'x')).result, cause);
  }
  assert.equal(contentOf(world, 'plain'), 'oat milk\ntea\ntea\n');
  assert.equal((await edit('plain', 'oat', 'oat')).receipt, null);
});
