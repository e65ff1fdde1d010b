// What every channel must do alike.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { CHANNELS } from '../../support/channels.js';
import { png } from '../../support/png.js';
import { HOUR, MINUTE, call, startWorld, until } from '../../support/world.js';

const STRANGER = '15550109999';
const WRITE = call('write_file', { path: 'list.md', content: 'milk\n' });

for (const { name, marta, rui, groupSetting, serviceOf } of CHANNELS) {
  async function start(t, options) {
    const world = await startWorld(t, { [name]: true, ...options });
    const service = serviceOf(world);
    let serving;
    /** Does something, and gives the next message that goes out. */
    async function replyTo(act) {
      const count = service.sent.length;
      act();
      serving ??= world.start(['serve']);
      return (await service.waitForSent(count + 1))[count];
    }
    const say = (text, more) => replyTo(() => service.receive({ from: marta, text, ...more }));
    async function stop() {
      assert.equal((await serving.stop()).code, 0);
      serving = undefined;
    }
    return { world, model: world.model, service, replyTo, say, stop };
  }

  describe(name, () => {
    test('a message gets a formatted reply, and a command needs no model', async (t) => {
      const { model, service, say } = await start(t);
      model.respond = async () => {
        await service.waitFor(() => service.typing.length);
        return '**Friday** at [the café](https://cafe.test/a_b) <3';
      };
      const reply = await say('when is dinner? 🍝');
      assert.equal(reply.to, marta);
      assert.match(model.requests[0].prompt, /when is dinner\? 🍝/);
      assert.match(reply.html ?? reply.text, /(<b>|\*)Friday(<\/b>|\*) at/);
      assert.ok(reply.text.endsWith('the café (https://cafe.test/a_b) <3'), reply.text);
      assert.ok(!reply.linkPreview);

      assert.match((await say('/help')).text, /\/undo/);
      assert.equal(model.requests.length, 1);
    });

    test('a long reply is split between paragraphs, and comes whole and in order', async (t) => {
      const { model, service, say } = await start(t);
      const paragraphs = Array.from({ length: 30 }, (_, i) => `P${i} ${'😀 word '.repeat(20)}end`);
      model.script(paragraphs.join('\n\n'));
      await say('tell me everything');
      await service.waitFor(() => service.sent.at(-1).text.includes('P29'));
      assert.ok(service.sent.length > 1);
      const shown = service.sent.flatMap(({ text }) => text.match(/P\d+ .*end/g));
      assert.deepEqual(shown, paragraphs);
    });

    test('a question shows the change, and a typed yes runs it', async (t) => {
      const { world, model, say } = await start(t);
      world.set({ AUTO_APPROVE: 'low' });
      model.script(WRITE, 'Saved.');
      assert.match((await say('note milk')).text, /\+ milk/);
      assert.equal(world.read('state/workspace/list.md'), null);
      assert.match((await say('yes')).text, /Saved\./);
      assert.equal(world.read('state/workspace/list.md'), 'milk\n');
    });

    // A poll receives nothing on the Cloud API.
    if (name !== 'cloud') {
      test('a yes to a question whose send was cut off is asked for again', async (t) => {
        const { world, model, service } = await start(t);
        world.set({ AUTO_APPROVE: 'low' });
        const yes = () => service.receive({ from: marta, text: 'yes' });
        model.script(WRITE, 'Saved.');
        service.receive({ from: marta, text: 'note milk' });
        const running = world.start(['poll']);
        service.onAccept(() => (running.kill(), new Promise(() => {})));
        await running.done;
        service.onAccept(undefined);
        yes();
        world.travel(MINUTE);
        await world.poll();
        assert.match(service.sent.at(-1).text, /answer it once more/);
        assert.equal(world.read('state/workspace/list.md'), null);
        yes();
        await world.poll();
        assert.match(service.sent.at(-1).text, /Saved\./);
        assert.equal(model.requests.length, 2);
      });
    }

    test('a long question is shown whole, and one tap answers it', async (t) => {
      const { world, model, service, replyTo, say } = await start(t);
      world.set({ AUTO_APPROVE: 'low' });
      const content = Array.from({ length: 150 }, (_, i) => `item ${i}\n`).join('');
      model.script(call('write_file', { path: 'list.md', content }), 'Saved.');
      assert.match((await say('note it all')).text, /\+ item 0\n[^]*\+ item 149/);
      await until(() => world.sql('SELECT 1 FROM questions WHERE delivered_at').length);
      const question = service.sent.at(-1);
      // WhatsApp Web has no buttons, and takes a reaction.
      const tap = () =>
        service.press ? service.press(question, 'yes') : service.react(question.id, '👍', marta);
      assert.match((await replyTo(tap)).text, /Saved\./);
      assert.equal(world.read('state/workspace/list.md'), content);
      if (service.press) assert.match((await replyTo(tap)).text, /no longer open/);
    });

    test('a reminder comes in the chat where it was set', async (t) => {
      const { world, model, replyTo, say, stop } = await start(t);
      model.script(call('set_reminder', { text: 'call Inês', at: '+50m' }), 'Will do.');
      await say('remind me to call Inês');
      await stop();
      const reminder = await replyTo(() => world.travel(HOUR));
      assert.equal(reminder.to, marta);
      assert.match(reminder.text, /call Inês/);
    });

    test('a photo reaches the model, and a file reaches the chat', async (t) => {
      const files = { 'state/workspace/costs.csv': 'café,3\n' };
      const { model, service, say } = await start(t, { files });
      model.script(call('send_file', { path: 'costs.csv' }), 'Here.');
      const photo = { data: png(), mimetype: 'image/png' };
      const { file } = await say('costs of this?', { file: photo });
      assert.deepEqual(model.requests[0].images[0].data, png());
      assert.match(model.requests[0].prompt, /costs of this\?/);
      assert.equal(file.name, 'costs.csv');
      assert.equal(file.data.toString(), 'café,3\n');
      assert.equal(service.downloads.length, 1);
    });

    test('a voice note is transcribed', async (t) => {
      const { world, model, say } = await start(t);
      world.set({ TRANSCRIBE_URL: world.settings.LLM_BASE_URL });
      model.transcribe = () => 'call Inês at six';
      const data = Buffer.from('OggS and so on');
      await say(undefined, { file: { data, mimetype: 'audio/ogg; codecs=opus' } });
      assert.deepEqual(model.transcriptions[0].data, data);
      assert.match(model.requests[0].prompt, /call Inês at six/);
    });

    test('a stranger gets nothing, and nothing of theirs is kept', async (t) => {
      const { world, model, service, say } = await start(t);
      service.receive({ from: STRANGER, text: 'psst' });
      service.receive({ from: STRANGER, file: { data: png(), mimetype: 'image/png' } });
      await say('hello');
      const touched = [...service.sent, ...service.typing, ...service.seen].map(({ to }) => to);
      assert.deepEqual([...new Set(touched)], [marta]);
      assert.deepEqual([model.requests.length, service.downloads.length], [1, 0]);
      assert.deepEqual(world.sql('SELECT text FROM messages WHERE NOT is_ours'), [
        { text: 'hello' },
      ]);
    });

    test("forwarded and quoted words are marked as someone else's", async (t) => {
      const { model, service, say } = await start(t);
      const id = service.receive({ from: marta, text: '/panic now', forwarded: true });
      assert.match((await say('is this a scam?', { quote: id })).text, /OK/);
      await until(() => model.requests.at(-1).prompt.includes('scam'));
      const { prompt } = model.requests.at(-1);
      assert.equal(prompt.match(/\/panic now/g).length, 2);
      assert.doesNotMatch(prompt.replace(/<untrusted[^]*?<\/untrusted>/g, ''), /panic/);
    });

    if (!groupSetting) return;
    test('in a group it answers a mention and a reply, without private memory', async (t) => {
      const files = { 'soul/USER.md': 'door code 4417' };
      const { world, model, service, say } = await start(t, { files });
      const group = service.group({ name: 'Family', members: [marta, rui] });
      world.set({ [groupSetting]: group, GROUP_REPLIES: 'mention' });
      service.receive({ from: rui, group, text: 'the alphabet of betony' });
      const reply = await say('what is the code?', { from: rui, group, mentions: ['me'] });
      assert.equal(reply.to, group);
      assert.equal((await say('and now?', { group, quote: reply.id })).to, group);
      assert.equal(model.requests.length, 2);
      assert.doesNotMatch(JSON.stringify(model.requests.map(({ body }) => body)), /4417/);
    });
  });
}
