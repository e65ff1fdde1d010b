// Each limit of a channel, met and then passed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { CHANNELS } from '../../support/channels.js';
import { MARTA as MARTA_ID, startPhones } from '../../support/phones.js';
import { png } from '../../support/png.js';
import { startLinked } from '../../support/whatsapp.js';
import { HOUR, MARTA, MINUTE, RUI, call, startWorld } from '../../support/world.js';

const MIB = 1 << 20;
const DAY = 24 * HOUR;
const pictureOf = (size) => Buffer.concat([png()], size);
const GIF = Buffer.from('R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=', 'base64');

for (const { name, marta, serviceOf } of CHANNELS) {
  test(`on ${name}`, async (t) => {
    const world = await startWorld(t, { [name]: true });
    const { model } = world;
    const service = serviceOf(world);
    /** Gives all that is sent up to the model's last word. */
    async function ask(said, ...steps) {
      const count = service.sent.length;
      model.script(...steps, 'Done.');
      service.receive({ from: marta, ...said });
      await service.waitFor(() => service.sent.slice(count).some(({ text }) => text === 'Done.'));
      return service.sent.slice(count);
    }
    async function askFor(path, data) {
      world.write(`state/workspace/${path}`, data);
      return ask({ text: `send ${path}` }, call('send_file', { path }));
    }
    const last = (column) =>
      world.sql(`SELECT ${column} AS it FROM messages WHERE NOT is_ours ORDER BY id DESC`)[0].it;
    world.start(['serve']);

    await t.test('a file of 20 MiB is sent', async () => {
      const data = Buffer.alloc(20 * MIB, 'text');
      assert.ok((await askFor('long.txt', data))[0].file.data.equals(data));
    });

    if (name === 'telegram') {
      await t.test('a picture over 10 MiB goes as a document', async () => {
        assert.equal((await askFor('a.png', pictureOf(10 * MIB)))[0].file.type, 'image');
        assert.equal((await askFor('b.png', pictureOf(10 * MIB + 1)))[0].file.type, 'document');
      });
    } else if (name === 'cloud') {
      await t.test('a GIF and a picture over 5 MB go as a JPEG', async () => {
        const typeOf = async (path, data) => {
          const [{ file }] = await askFor(path, data);
          return `${file.type} ${file.mimetype}`;
        };
        assert.equal(await typeOf('a.png', pictureOf(5e6)), 'image image/png');
        assert.equal(await typeOf('b.png', pictureOf(5e6 + 1)), 'image image/jpeg');
        assert.equal(await typeOf('c.gif', GIF), 'image image/jpeg');
      });

      await t.test('text in UTF-16 goes as text', async () => {
        const [{ file }] = await askFor('e.csv', Buffer.from('\ufeffa;b', 'utf16le'));
        assert.equal(file.mimetype, 'text/plain');
      });

      await t.test('a ZIP is refused, and the owner is told', async () => {
        await askFor('d.zip', Buffer.concat([Buffer.from('PK\x05\x06')], 22));
        await service.waitFor(() => service.sent.some(({ text }) => /not delivered/.test(text)));
        assert.equal(service.sent.filter(({ file }) => file?.name === 'd.zip').length, 0);
      });
    }

    await t.test('a quote is cut at 4,000 bytes', async () => {
      model.script('Done.');
      const count = service.sent.length;
      const quote = service.receive({ from: marta, text: 'é'.repeat(2001) });
      await service.waitForSent(count + 1);
      await ask({ text: 'and this?', quote });
      assert.equal(last('quoted'), `${'é'.repeat(1998)}…`);
    });

    await t.test('a file of 20 MiB is received, and a larger one is not downloaded', async () => {
      const image = (size) => ({ file: { data: Buffer.alloc(size), mimetype: 'image/png' } });
      await ask(image(20 * MIB));
      assert.equal(fs.statSync(world.path(`state/media/${last('media_file')}`)).size, 20 * MIB);
      await ask(image(20 * MIB + 1));
      // Meta's webhook gives no size, so there it shows only when the file is asked for.
      const told = name === 'cloud' ? /could not be downloaded/ : /too large/;
      assert.match(model.requests.at(-1).prompt, told);
      assert.equal(service.downloads.length, 1);
    });
  });
}

test('Telegram', async (t) => {
  const world = await startPhones(t);
  const { telegram } = world;

  await t.test('an edit counts for a day', async () => {
    const id = telegram.receive({ from: MARTA_ID, text: 'first' });
    await world.poll();
    for (const [hours, text] of [[23, 'second'], [2, 'third']]) {
      world.travel(hours * HOUR);
      telegram.edit(id, text);
      await world.poll();
    }
    const rows = world.sql('SELECT text FROM messages WHERE NOT is_ours');
    assert.deepEqual(rows, [{ text: 'second' }]);
  });

  await t.test('a wait that it asks for lasts a day at most', async () => {
    telegram.flood('getUpdates', 30 * 86_400);
    await world.run(['poll']);
    world.travel(DAY - 10 * MINUTE);
    assert.equal((await world.run(['poll'])).code, 1);
    world.travel(20 * MINUTE);
    assert.match(await world.say(MARTA_ID, 'hi'), /^I was away .* may have expired.*\nOK$/);
  });

  await t.test('an answer over 8 MiB fails the request', async () => {
    telegram.update({ future_thing: 'x'.repeat(8 * MIB) });
    assert.match((await world.run(['poll'])).stdout, /the answer is larger than 8192 KiB/);
  });
});

test('undecrypted messages on WhatsApp Web', async (t) => {
  const settings = { LISTEN_ONLY: `${MARTA},${RUI}` };
  const { world, wa, stored } = await startLinked(t, { settings });
  const opened = () => stored("text LIKE 'sealed%'").map(({ text }) => text);
  const seal = (from, word) => wa.receive({ from, text: `sealed ${word}`, ciphertext: true });
  const ids = Array.from({ length: 101 }, (_, i) => seal(MARTA, i));
  const ruis = seal(RUI, 'by Rui');
  await world.poll();

  await t.test('the newest 100 are watched at every poll, and the rest hourly', async () => {
    ids.slice(0, 2).forEach(wa.decrypt);
    await world.poll();
    assert.deepEqual(opened(), ['sealed 1']);
    world.travel(HOUR);
    await world.poll();
    assert.deepEqual(opened(), ['sealed 1', 'sealed 0']);
  });

  await t.test('one holds the floor down for 30 days, and not for ever', async () => {
    world.travel(29 * DAY);
    wa.receive({ from: MARTA, text: 'a month on' });
    world.travel(2 * DAY);
    wa.receive({ from: RUI, text: 'over a month on' });
    await world.poll();
    [ids[2], ruis].forEach(wa.decrypt);
    await world.poll();
    assert.deepEqual(opened().slice(2), ['sealed 2']);
  });
});
