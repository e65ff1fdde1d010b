// `cronclaw auth`, with the QR read off its output as a phone would.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { FAMILY, startLinked } from '../../support/whatsapp.js';
import { MARTA, RUI, until } from '../../support/world.js';

const SCALE = 4;
const startUnlinked = (t, more) => startLinked(t, { whatsapp: { linked: false, ...more } });
const drawings = (output) => output.match(/^([ ▀▄█]{25,}\n)+(?=On the phone)/gm) ?? [];

function decode(world, drawing) {
  const rows = drawing.split('\n').slice(0, -1).flatMap((line) =>
    ['▀█', '▄█'].map((dark) => [...line].map((cell) => (dark.includes(cell) ? '1 ' : '0 '))));
  const enlarge = (row) => `${row.map((bit) => bit.repeat(SCALE)).join('')}\n`.repeat(SCALE);
  const pixels = rows.map(enlarge);
  world.write('qr.pbm', `P1 ${rows[0].length * SCALE} ${rows.length * SCALE}\n${pixels.join('')}`);
  const options = ['--quiet', '--raw', '--nodbus', '-Sdisable', '-Sqrcode.enable'];
  return execFileSync('zbarimg', [...options, world.path('qr.pbm')], { encoding: 'utf8' }).trim();
}

/** Scans the newest QR on the screen, once that is the one on offer. */
async function scanScreen({ world, wa }, running) {
  const onScreen = () => drawings(running.stdout).slice(-1).map((qr) => decode(world, qr))[0];
  await until(() => wa.qr && onScreen() === wa.qr);
  wa.scan();
}

const codeOnScreen = (running) => until(() => running.stdout.match(/code is (\S{9})\n/)?.[1]);

test('linking by QR', async (t) => {
  const linked = await startUnlinked(t, { qrMs: [60_000, 60_000] });
  const { world, wa } = linked;
  wa.receive({ from: RUI, group: 'Family', text: 'old', t: 1_700_000_000 });
  wa.receive({ from: RUI, group: 'Chess\u001b[2J club', text: 'old', t: 1_700_000_000 });

  for (const signal of ['SIGINT', 'SIGTERM']) {
    await t.test(`${signal} closes the browser`, async () => {
      const running = world.start(['auth']);
      await until(() => drawings(running.stdout).length);
      running.kill(signal);
      const { code, stderr } = await running.done;
      assert.deepEqual([code, stderr], [1, 'cronclaw: stopped before linking was finished\n']);
      assert.deepEqual(world.processes(), []);
    });
  }

  await t.test('it stays until the first sync is over, and lists the groups', async () => {
    const release = wa.holdHistory();
    const running = world.start(['auth']);
    await scanScreen(linked, running);
    await wa.waitForReady();
    await until(() => running.stdout.includes('Waiting for the phone'));
    release();
    const { code, stdout } = await running.done;
    assert.deepEqual([code, wa.historySynced], [0, true]);
    assert.ok(stdout.includes(`linked as +${wa.me.phone}.`));
    assert.ok(stdout.includes(`${FAMILY}  Family (allowed)\n`));
    assert.match(stdout, /\d+@g\.us {2}Chess \[2J club\n/);
    assert.doesNotMatch(world.read('state/cronclaw.log') ?? '', /linked_devices/);
  });

  await t.test('it waits for a poll to end, and only lists them when linked', async () => {
    let finishTurn;
    world.model.respond = () => new Promise((resolve) => (finishTurn = resolve));
    wa.receive({ from: MARTA, text: 'hi' });
    const polled = world.poll();
    await until(() => finishTurn);
    const running = world.start(['auth']);
    await until(() => running.stdout.includes('Waiting for the running poll'));
    finishTurn('OK');
    await polled;
    const { code, stdout } = await running.done;
    assert.deepEqual([code, drawings(stdout), wa.sent.length], [0, [], 1]);
    assert.ok(stdout.includes(FAMILY));
  });
});

test('the QR is redrawn as it rotates, also after the page has used up its six', async (t) => {
  const { world, wa } = await startUnlinked(t, { qrMs: [400, 10] });
  const offered = new Set();
  const running = world.start(['auth']);
  await wa.waitFor(() => wa.qr && offered.add(wa.qr).size > 12);
  await until(() => drawings(running.stdout).length >= 3);
  const shown = drawings(running.stdout).map((drawing) => decode(world, drawing));
  assert.equal(new Set(shown).size, shown.length);
  assert.ok(offered.has(shown[0]) && offered.has(shown[1]));
});

test('the QR is built from its parts when the page does not show it', async (t) => {
  const linked = await startUnlinked(t, { qrInPage: false, me: MARTA });
  const running = linked.world.start(['auth']);
  await scanScreen(linked, running);
  assert.match((await running.done).stdout, /your own number.*message-yourself/);
});

test('linking by code, with a passkey', async (t) => {
  const { world, wa } = await startUnlinked(t, { passkey: true, me: '554780000001' });
  const running = world.start(['auth', '--phone', '+55 (47) 8000-0001']);
  wa.enterCode(await codeOnScreen(running));
  await until(() => /passkey.*auth --visible/.test(running.stdout));
  wa.approvePasskey();
  assert.equal((await running.done).code, 0);
});

test('wrong usage is refused before a browser starts', async (t) => {
  const { world, wa } = await startUnlinked(t);
  const wrong = await world.run(['auth', '--phone', '555-01']);
  assert.equal(wrong.code, 2);
  assert.match(wrong.stderr, /--phone is "555-01"; expected a number with its country code/);
  assert.match((await world.run(['auth', '--visible'])).stderr, /needs a desktop/);
  assert.equal(wa.pageLoads, 0);
});

test('beside serve', async (t) => {
  const linked = await startUnlinked(t);
  const { world, wa, exchange } = linked;
  const serving = world.start(['serve']);
  await until(() => serving.stdout.includes('cronclaw auth'));
  const leftovers = () => world.sql("SELECT * FROM variables WHERE name LIKE 'pairing.%'");

  await t.test('giving up withdraws the QR and closes the browser', async () => {
    const running = world.start(['auth']);
    await until(() => drawings(running.stdout).length);
    await running.stop();
    await wa.waitFor(() => !wa.connected);
    assert.deepEqual(leftovers(), []);
  });

  await t.test('serve links, and answers at once', async () => {
    const running = world.start(['auth']);
    await scanScreen(linked, running);
    assert.equal((await running.done).code, 0);
    await exchange({ text: 'hello' });
    assert.deepEqual(leftovers(), []);
  });

  await t.test('once linked, it answers from the open page', async () => {
    const loads = wa.pageLoads;
    assert.match(await world.output(['auth']), /linked as/);
    assert.equal(wa.pageLoads, loads);
  });

  await t.test('a link lost meanwhile is mended by a code', async () => {
    const seen = serving.stdout.length;
    wa.unlink();
    await until(() => serving.stdout.slice(seen).includes('cronclaw auth'));
    const running = world.start(['auth', '--phone', wa.me.phone]);
    wa.enterCode(await codeOnScreen(running));
    assert.equal((await running.done).code, 0);
    await exchange({ text: 'hello again' });
  });
});
