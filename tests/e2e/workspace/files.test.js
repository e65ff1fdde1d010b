import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import {
  PNG,
  contentOf,
  inWorkspace,
  lastCall,
  pdfDrawing,
  pdfOf,
  propose,
  put,
  use,
} from '../../support/tools.js';
import { MARTA, RUI, call, startWorld, until } from '../../support/world.js';

const ASKING = { settings: { AUTO_APPROVE: 'low' } };
const read = (world, path, offset) => use(world, 'read_file', { path, offset });

test('a file as Windows saves it reaches the model clean, and marked untrusted', async (t) => {
  const world = await startWorld(t);
  put(world, { 'notes.txt': '\uFEFFolá\r\nmundo\r\n' });
  const { result, question } = await read(world, 'notes.txt');
  assert.equal(result, 'olá\nmundo\n');
  assert.equal(question, null);
  assert.match(world.model.requests.at(-1).results[0].text, /^<untrusted.*notes\.txt.*\nolá/);
});

test('an edit keeps the way a file was saved, and an added line stands on its own', async (t) => {
  const world = await startWorld(t);
  put(world, { 'prices.csv': '\uFEFFtea,2\r\nmilk,1\r\n', 'list.md': '- tea' });
  await use(world, 'write_file', { path: 'prices.csv', content: 'tea,3\nmilk,1\n' });
  assert.equal(contentOf(world, 'prices.csv'), '\uFEFFtea,3\r\nmilk,1\r\n');
  await use(world, 'write_file', { path: 'prices.csv', content: 'rye,4', append: true });
  await use(world, 'write_file', { path: 'prices.csv', content: 'figs,5\n', append: true });
  assert.match(contentOf(world, 'prices.csv'), /milk,1\r\nrye,4\r\nfigs,5\r\n$/);
  for (const content of ['- milk', ' and eggs', '\n- rice', 'That is all.\n']) {
    await use(world, 'write_file', { path: 'list.md', content, append: true });
  }
  assert.equal(contentOf(world, 'list.md'), '- tea\n- milk and eggs\n- rice\nThat is all.\n');
  for (const [before, content, after] of [
    ['a\r\nb', 'c\r\n', 'a\r\nb\r\nc\r\n'],
    ['a\r\n', 'b\r\nc\n', 'a\r\nb\r\nc\r\n'],
    ['\uFEFF', '- tea\n', '\uFEFF- tea\n'],
  ]) {
    put(world, { 'saved.txt': before });
    await use(world, 'write_file', { path: 'saved.txt', content, append: true });
    assert.equal(contentOf(world, 'saved.txt'), after);
  }
});

test('the pages of a long text add up to it, and none is cut', async (t) => {
  const world = await startWorld(t);
  const text = `${'linha número 7 😀\n'.repeat(600)}${'長'.repeat(6000)}`;
  put(world, { 'long.txt': text });
  const pages = [];
  for (let offset = 0; offset !== undefined;) {
    const { result } = await read(world, 'long.txt', offset);
    assert.doesNotMatch(world.model.requests.at(-1).results[0].text, /cut to fit/);
    const [, page, next] = result.match(/^(.*?)(?:\n\[\d+ bytes more: .* offset (\d+)\])?$/s);
    pages.push(page);
    offset = next && Number(next);
  }
  assert.ok(pages.length > 2);
  assert.equal(pages.join(''), text);
  assert.match((await read(world, 'long.txt', 1e6)).result, /offset is outside/);
});

test('in one turn, each page ends with the way to the next', async (t) => {
  const world = await startWorld(t);
  put(world, { 'long.txt': 'one more line\n'.repeat(5000) });
  const offsets = [];
  world.model.respond = ({ results }) => {
    if (results.length) offsets.push(results.at(-1).text.match(/with offset (\d+)/)?.[1]);
    if (offsets.length === 3) return 'OK';
    return call('read_file', { path: 'long.txt', offset: offsets.at(-1) });
  };
  await world.chat('read it');
  assert.equal(new Set(offsets.filter(Boolean)).size, 3);
});

test('images and PDFs are read, and what cannot be is refused with the cause', async (t) => {
  const world = await startWorld(t);
  put(world, {
    'dot.png': PNG,
    'bill.pdf': pdfOf('Total 41 EUR'),
    'scan.pdf': pdfOf(''),
    'torn.pdf': '%PDF-1.4 and no more',
    'a.bin': Buffer.from([1, 0, 2]),
    empty: '',
    huge: '',
    'folder/a': '',
  });
  fs.truncateSync(inWorkspace(world, 'huge'), 21 << 20);
  execFileSync('mkfifo', [inWorkspace(world, 'pipe')]);

  assert.equal((await read(world, 'dot.png')).result_taint, 'the file dot.png');
  assert.deepEqual(world.model.requests.at(-1).images, [{ type: 'image/png', data: PNG }]);
  for (const [name, said] of Object.entries({
    'bill.pdf': /^Total 41 EUR/,
    'scan.pdf': /Page 1 of 1 is the picture/,
    'torn.pdf': /PDF cannot be read/,
    'a.bin': /binary data \(3 bytes\)/,
    empty: /^\(empty\)$/,
    huge: /larger than 20 MiB/,
    folder: /is a folder/,
    pipe: /not a regular file/,
    missing: /does not exist/,
  })) {
    assert.match((await read(world, name)).result, said);
  }
});

test('no file tool leaves the workspace', async (t) => {
  const world = await startWorld(t, { files: { 'outside/secret': 'door 4417' } });
  put(world, { 'app/.git/config': 'door 4417' });
  fs.symlinkSync(world.path('outside'), inWorkspace(world, 'folder-link'));
  fs.symlinkSync(world.path('outside/secret'), inWorkspace(world, 'link'));
  for (const [path, said] of [
    ['../../outside/secret', /"\.\."/],
    [world.path('outside/secret'), /outside the workspace/],
    ['link', /symbolic link/],
    ['folder-link/secret', /symbolic link/],
    ['app/.git/config', /\.git/],
  ]) {
    for (const tool of ['read_file', 'list_dir', 'send_file']) {
      assert.match((await use(world, tool, { path })).result, said);
    }
    assert.match((await use(world, 'write_file', { path, content: 'x' })).result, said);
  }
  assert.equal(world.read('outside/secret'), 'door 4417');
  assert.doesNotMatch(JSON.stringify(world.model.requests), /door 4417/);
});

test('a listing has one line for each name, and is untrusted', async (t) => {
  const world = await startWorld(t);
  assert.equal((await use(world, 'list_dir', {})).result, '(empty)');
  put(world, { 'b.txt': 'four', 'a/inner': '', 'two\nlines': '' });
  fs.symlinkSync('b.txt', inWorkspace(world, 'c'));
  const { result, result_taint } = await use(world, 'list_dir', {});
  assert.equal(result, 'a/\nb.txt (4 B)\nc (link)\ntwo lines (0 B)\n');
  assert.match(result_taint, /file names/);
});

test('a write shows its diff, makes folders and keeps the mode', async (t) => {
  const world = await startWorld(t, ASKING);
  const write = (args) => use(world, 'write_file', { path: 'a/b/list.md', ...args });
  assert.match((await write({ content: 'milk\neggs\n' })).question, /\+ milk\n\+ eggs/);
  fs.chmodSync(inWorkspace(world, 'a/b/list.md'), 0o750);
  assert.match((await write({ content: 'milk\nrye\n' })).question, /− eggs\n\+ rye/);
  const { question } = await write({ content: '\u202Etea\n', append: true });
  assert.match(question, /\+ <U\+202E>tea/);
  assert.equal(contentOf(world, 'a/b/list.md'), 'milk\nrye\n\u202Etea\n');
  assert.equal(fs.statSync(inWorkspace(world, 'a/b/list.md')).mode & 0o777, 0o750);
  assert.deepEqual(fs.readdirSync(inWorkspace(world, 'a/b')), ['list.md']);
});

test('replacing a long or binary file shows the new content instead of a diff', async (t) => {
  const world = await startWorld(t, ASKING);
  put(world, { long: 'old line\n'.repeat(5000), binary: PNG });
  for (const path of ['long', 'binary']) {
    const { question } = await use(world, 'write_file', { path, content: 'short' });
    assert.match(question, /are replaced by:[^]*short/);
    assert.doesNotMatch(question, /old line/);
  }
});

test('a yes does not overwrite an edit made since the question', async (t) => {
  const world = await startWorld(t, ASKING);
  put(world, { 'list.md': 'milk\n' });
  await propose(world, 'write_file', { path: 'list.md', content: 'tea\n' });
  put(world, { 'list.md': 'milk\nby hand\n' });
  await world.chat('yes');
  assert.equal(contentOf(world, 'list.md'), 'milk\nby hand\n');
  assert.match(lastCall(world).result, /changed after/);
});

test('each chat reads its own documents, and only the owner gets workspace files', async (t) => {
  const world = await startWorld(t, { whatsapp: true, settings: { LINGER_SECONDS: 60 } });
  put(world, { 'diary.txt': 'door 4417' });
  const run = world.start(['poll']);
  const say = async (message, step) => {
    const count = world.wa.sent.length;
    world.model.respond = (request) => (request.results.length ? 'OK' : step(request));
    world.wa.receive({ text: 'please', ...message });
    await until(() => world.wa.sent.slice(count).some(({ text }) => /OK/.test(text)));
    return lastCall(world);
  };
  const document = (line) => ({
    type: 'document',
    file: { data: pdfOf(line), mimetype: 'application/pdf', name: 'a.pdf' },
  });
  const readNewest = (request) =>
    call('read_file', { path: request.prompt.match(/media\/\S+pdf/)[0] });

  await say({ from: MARTA }, () => call('send_file', { path: 'diary.txt' }));
  const { file } = world.wa.sent.find((message) => message.file);
  assert.deepEqual([file.name, String(file.data)], ['diary.txt', 'door 4417']);
  await until(() => fs.readdirSync(world.path('state/outgoing')).length === 0);

  const martas = await say({ from: MARTA, ...document('Salary 900') }, readNewest);
  assert.match(martas.result, /Salary 900/);
  assert.match((await say({ from: RUI, ...document('Menu') }, readNewest)).result, /Menu/);
  // A guest's paths are in the chat's own folder, where there are no such files.
  for (const path of [JSON.parse(martas.arguments).path, 'diary.txt']) {
    for (const tool of ['read_file', 'send_file']) {
      const { result } = await say({ from: RUI }, () => call(tool, { path }));
      assert.ok(result.includes(`${path} does not exist`), result);
    }
  }
  assert.equal(world.wa.sent.filter((message) => message.file).length, 1);
  await run.stop();
});

for (const [append, outcome] of [[true, 'first\nother\nmine\n'], [false, 'first\nother\n']]) {
  const name = append ? 'an append still lands' : 'a rewrite is refused';
  test(`when another chat writes the file just before, ${name}`, async (t) => {
    const world = await startWorld(t, { settings: { AUTO_APPROVE: 'medium' } });
    put(world, { 'log.txt': 'first\n' });
    const otherChat = spawn('flock', [world.path('state/workspace.lock'), '-c', 'echo; cat']);
    t.after(() => otherChat.stdin.end());
    await once(otherChat.stdout, 'data');
    world.model.script(call('write_file', { path: 'log.txt', content: 'mine\n', append }));
    const chat = world.chat('note it');
    await world.model.waitForRequests(1);
    await until(() => world.sql("SELECT 1 FROM calls WHERE state = 'running'").length);
    put(world, { 'log.txt': 'first\nother\n' });
    otherChat.stdin.end();
    await chat;
    assert.equal(world.read('state/workspace/log.txt'), outcome);
  });
}

test('what cannot be written, shown or sent is refused with the reason', async (t) => {
  const world = await startWorld(t);
  put(world, { 'empty.txt': '' });
  fs.writeFileSync(inWorkspace(world, 'film'), '');
  fs.truncateSync(inWorkspace(world, 'film'), (63 << 20) + 1);
  for (const [tool, args, reason] of [
    ['write_file', { path: 'film', content: 'x', append: true }, /larger than 63 MiB/],
    ['send_file', { path: 'film' }, /larger than 20 MiB/],
    ['write_file', { path: 'notes/', content: 'x' }, /must end in a file's name/],
    ['write_file', { path: 'a/'.repeat(600) + 'b', content: 'x' }, /at most 1024 bytes/],
    ['send_file', { path: 'empty.txt' }, /empty\.txt is empty/],
  ]) {
    assert.match((await use(world, tool, args)).result, reason);
  }
  assert.deepEqual(fs.readdirSync(inWorkspace(world)).sort(), ['empty.txt', 'film']);
});

test('an offset inside a character starts at that character', async (t) => {
  const world = await startWorld(t);
  put(world, { 'city.txt': 'to 東京' });
  assert.equal((await read(world, 'city.txt', 5)).result, '東京');
});

test('a yes writes nothing once a folder has taken the place of the file', async (t) => {
  const world = await startWorld(t, ASKING);
  await propose(world, 'write_file', { path: 'plans', content: 'x' });
  put(world, { 'plans/june.md': 'Lisbon' });
  await world.chat('yes');
  assert.equal(lastCall(world).state, 'invalid');
  assert.equal(contentOf(world, 'plans/june.md'), 'Lisbon');
});

test('the terminal names a file that is sent to it', async (t) => {
  const world = await startWorld(t);
  put(world, { 'trip/plan.md': 'Lisbon' });
  assert.match(await propose(world, 'send_file', { path: 'trip/plan.md' }),
    /\[plan\.md is in the workspace\]/);
});

test('a PDF with too much text, or that takes too long, is given up', async (t) => {
  const world = await startWorld(t);
  const line = `(${'x'.repeat(2000)}) Tj 0 -2 Td `;
  put(world, { 'book.pdf': pdfDrawing(`BT /F 0.3 Tf 1 190 Td ${line.repeat(20)} ET`, 250) });
  assert.match((await read(world, 'book.pdf')).result, /printed more than 8 MiB/);
  world.set({ SHELL_TIMEOUT_SECONDS: 1 });
  put(world, { 'map.pdf': pdfDrawing('q Q '.repeat(1e6), 2000) });
  assert.match((await read(world, 'map.pdf')).result, /cannot be read: it ran for 1 s/);
});

test('a write gives up after five minutes behind another chat', async (t) => {
  const settings = { AUTO_APPROVE: 'medium', LLM_TIMEOUT_MS: 3_000_000 };
  const world = await startWorld(t, { settings, files: { 'state/workspace.lock': '' } });
  const otherChat = spawn('flock', [world.path('state/workspace.lock'), '-c', 'echo; cat']);
  t.after(() => otherChat.stdin.end());
  await once(otherChat.stdout, 'data');
  world.model.script(call('write_file', { path: 'a', content: 'a' }));
  await world.run(['chat'], { input: 'note it\n', env: world.fastClock(100) });
  otherChat.stdin.end();
  assert.match(lastCall(world).result, /cannot take a checkpoint: another cronclaw process/);
  assert.equal(contentOf(world, 'a'), null);
});

test('a write whose diff takes too long is refused', async (t) => {
  const world = await startWorld(t, { settings: { LLM_TIMEOUT_MS: 3_000_000 } });
  fs.writeFileSync(`${world.folder}/diff`, '#!/bin/sh\nexec /bin/sleep 300\n', { mode: 0o755 });
  world.env = { ...world.fastClock(10), PATH: `${world.folder}:/usr/bin:/bin` };
  const { result } = await use(world, 'write_file', { path: 'a', content: 'a' });
  assert.match(result, /too large to compare/);
});

test('a long document is converted once, and its kept text cannot be read', async (t) => {
  const world = await startWorld(t);
  put(world, { 'long.pdf': pdfDrawing('BT /F 12 Tf 20 100 Td (The quokka sleeps.) Tj ET', 400) });
  const first = await use(world, 'read_file', { path: 'long.pdf' });
  const offset = Number(first.result.match(/offset (\d+)/)[1]);
  world.env.PATH = '/nowhere'; // No converter can start.
  assert.match((await use(world, 'read_file', { path: 'long.pdf', offset })).result, /quokka/);
  const [kept] = fs.readdirSync(world.path('state/converted'));
  assert.doesNotMatch(world.read(`state/converted/${kept}`), /quokka/);
  fs.appendFileSync(inWorkspace(world, 'long.pdf'), '\n');
  assert.equal((await use(world, 'read_file', { path: 'long.pdf', offset })).state, 'failed');
});

test('a short file with one stray byte is still UTF-8', async (t) => {
  const world = await startWorld(t);
  put(world, { 'list.md': Buffer.concat([Buffer.from('- pão'), Buffer.from([0xa0])]) });
  assert.equal((await use(world, 'read_file', { path: 'list.md' })).result, '- pão\uFFFD');
});
