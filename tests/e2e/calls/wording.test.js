// What questions, receipts and /undo say on the phone, in a conversation that holds outside text.
import assert from 'node:assert/strict';
import test from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { contentOf, isPlanning, planned, put } from '../../support/tools.js';
import { call, plan } from '../../support/world.js';

const read = call('read_file', { path: 'page.txt' });
const tell = (text) => call('send_message', { to: 'Rui', text });
const shell = (command, hosts) => call('run_shell', { command, hosts });
const write = (path, content) => call('write_file', { path, content });
const toRui = plan(['send_message', 'Rui']);

test('questions, receipts and /undo say what matters, once', async (t) => {
  const world = await startPhones(t, { at: '2027-02-10T08:00:00Z' });
  const say = (text, steps = [], answer = plan()) => {
    planned(world, steps, answer);
    return world.say(MARTA, text);
  };
  const thing = (words) => (request) =>
    plan(['run_shell', request.prompt.match(new RegExp(`(#\\d+) file, [^\\n]*${words}`))[1]]);
  put(world, { 'page.txt': '- ripe\n' });
  await world.say(RUI, 'hi');
  await say('start a list', [write('l.md', '- milk\n')]);
  await say('read page.txt', [read]);

  await t.test('a requested message is asked about plainly, and its receipt shows it', async () => {
    assert.equal(
      await say('tell Rui I am late', [tell('Marta is late.')], toRui),
      `May I send a message to Rui (${RUI})?\n\nMarta is late.\n\n` +
        'Reply yes (1), no (2) or always (3).',
    );
    assert.equal(await say('always'), 'OK\n\n➤ To Rui: Marta is late.');
    assert.match(await say('/always'), new RegExp(`1\\. sending messages to Rui \\(${RUI}\\)\n`));
  });

  await t.test('/undo after a message does not hit an earlier change', async () => {
    assert.match(await say('/undo'), /^That cannot be undone.* to Rui[^]*\/undo 1 .*write l\.md$/);
    assert.equal(contentOf(world, 'l.md'), '- milk\n');
    assert.match(await say('/undo 1'), /Removed: l\.md/);
    await say('/redo');
    await say('/always revoke 1');
  });

  await t.test('a question that is passed by is not dropped in silence', async () => {
    await say('tell Rui to bring wine', [tell('Bring wine.')], toRui);
    assert.match(await say('no wait, make it beer', [tell('Bring beer.')], toRui), /^May I send/);
    assert.equal(
      await say('what is the capital of Peru?', ['Lima.']),
      `Lima.\nYou left my question open, so I did not send a message to Rui (${RUI}).`,
    );
    assert.equal(await say('and that of Chile?'), 'OK');
  });

  await t.test('a command stands once, and only a source just read is named', async () => {
    const any = plan(['run_shell', '*']);
    const asked = await say('install it', [shell('echo install', ['127.0.0.1:9'])], any);
    assert.match(asked, /^May I run this command\?\n\necho install\n[^]*did not type this command/);
    assert.doesNotMatch(asked, /in the workspace|after reading/);
    await say('no');
    assert.match(
      await say('fix that typo', [read, write('page.txt', '- raw\n')], plan(['write_file', '*'])),
      /− • ripe\n\+ • raw[^]*This comes after reading the file page\.txt\./,
    );
    await say('no');
  });

  await t.test("a reminder's receipt has its text", async () => {
    const set = call('set_reminder', { text: 'Pay the bill', at: '18:00' });
    assert.match(
      await say('yes please', [set], plan(['agree', '*'])),
      /\n⏰ “Pay the bill”: Reminder #1 is set for .* 18:00 \(UTC\) · \/undo$/,
    );
    assert.equal(
      await say('drop it', [call('cancel_reminder', { id: 1 })], plan(['cancel_reminder', '*'])),
      'OK\n\n⏰ “Pay the bill”: Cancelled reminder #1 · /undo',
    );
    const { prompt } = world.model.requests.findLast(isPlanning);
    assert.match(prompt, /reminder, made for: yes please \(after: fix that typo\)/);
  });

  await t.test('a reminder for someone else is undone whole', async () => {
    const set = call('set_reminder', { text: 'Bins', at: '21:00', for: 'Rui' });
    await say('remind Rui of the bins', [set], plan(['set_reminder', 'Rui']));
    assert.match(await say('yes'), /⏰ “Bins” for Rui: /);
    assert.match(await say('/reminders'), /Bins \(for Rui\)/);
    assert.match(await say('/undo'), /Cancelled reminder #2: Bins$/);
  });

  await t.test('a receipt that the model writes is left out', async () => {
    const copied = 'Fine.\n\n🧠 + Likes jam\n✎ l.md: + jam · /undo';
    assert.equal(await say('jam is nice', [copied]), 'Fine.');
    assert.equal(await say('tips?', ['Two:\n➤ Rest\n➤ Drink']), 'Two:\n➤ Rest\n➤ Drink');
  });

  await t.test('a file is still known after its move is undone', async () => {
    await say('rename my list', [shell('mv l.md m.md')], thing('start a list'));
    assert.equal(contentOf(world, 'm.md'), '- milk\n');
    await say('/undo');
    await say('add tea to it', [shell('echo - tea >> l.md')], thing('start a list'));
    assert.equal(contentOf(world, 'l.md'), '- milk\n- tea\n');
  });
});
