// The browser's life, and what happens when WhatsApp's page changes or turns us away.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { PNG, startLinked } from '../../support/whatsapp.js';
import { HOUR, MARTA, RUI, until } from '../../support/world.js';

/** Empty for a process that has gone. */
function procFile(pid, name) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

const withFlag = (pids, flag) =>
  Number(pids.find((pid) => procFile(pid, 'cmdline').includes(flag)));
const browserProcess = (world) => withFlag(world.processes(), '--user-data-dir');

/** The living processes of the session that a browser leads. */
const sessionOf = (leader) =>
  fs.readdirSync('/proc').filter((pid) =>
    new RegExp(`\\) [^Z] \\d+ \\d+ ${leader} `).test(procFile(pid, 'stat')));

async function failedPoll(world) {
  const { code, stdout } = await world.run(['poll']);
  assert.equal(code, 1);
  return stdout;
}

test('the browser', async (t) => {
  const { world, wa, exchange, serve } = await startLinked(t);
  world.env.SOME_API_KEY = 'not-for-the-browser';
  let running = await serve();

  await t.test('has no port, no secret and no headless name, and its sandbox if it can', () => {
    const pid = browserProcess(world);
    const command = procFile(pid, 'cmdline');
    assert.match(command, /--remote-debugging-pipe.*--disable-background-networking/s);
    assert.doesNotMatch(command, /--remote-debugging-port/);
    assert.ok(command.includes(`--disk-cache-size=${256 << 20}`));
    assert.equal(command.includes('--no-sandbox'), process.getuid() === 0);
    assert.doesNotMatch(procFile(pid, 'environ'), /not-for-the-browser/);
    assert.equal(procFile(pid, 'status').match(/PPid:\s+(\d+)/)[1], String(running.pid));
    assert.match(wa.loads[0].userAgent, / Chrome\/[1-9]\d+\.0\.0\.0 /);
  });

  await t.test('is started again when it dies', async () => {
    process.kill(browserProcess(world), 'SIGKILL');
    await wa.waitFor(() => !wa.connected);
    await exchange({ text: 'still there?' });
    assert.match(running.stdout, /the browser has stopped/);
  });

  await t.test('or when only its page does', async () => {
    const loads = wa.pageLoads;
    process.kill(withFlag(sessionOf(browserProcess(world)), '--type=renderer'), 'SIGKILL');
    await wa.waitFor(() => wa.pageLoads > loads);
    await exchange({ text: 'and now?' });
    assert.match(running.stdout, /the page crashed/);
  });

  await t.test('goes when the run is stopped', async () => {
    const pid = browserProcess(world);
    assert.ok(withFlag(world.processes(), '--type=renderer'));
    assert.equal((await running.stop()).code, 0);
    assert.deepEqual(world.processes(), []);
    await until(() => sessionOf(pid).length === 0);
  });

  await t.test('outlives a killed run with the profile locked, and then goes', async () => {
    running = await serve();
    const pid = browserProcess(world);
    process.kill(pid, 'SIGSTOP');
    running.kill();
    await running.done;
    const lock = world.path('state/session/cronclaw.lock');
    const { status } = spawnSync('flock', ['-n', lock, 'true']);
    process.kill(pid, 'SIGCONT');
    assert.equal(status, 1);
    wa.receive({ from: MARTA, text: 'still linked?' });
    await world.poll();
    assert.equal(wa.sent.length, 3);
    await until(() => sessionOf(pid).length === 0);
  });
});

test('a browser or a site that is not there is named', async (t) => {
  const { world } = await startLinked(t);
  const failure = async (settings) => {
    world.set(settings);
    const { code, stderr } = await world.run(['auth']);
    assert.equal(code, 1);
    return stderr;
  };
  assert.match(await failure({ WHATSAPP_WEB_URL: 'http://127.0.0.1:9' }), /cannot load http/);
  world.write('broken-browser', '#!/bin/sh\necho "FATAL: No usable sandbox" >&2\nexit 5\n');
  assert.match(await failure({ CHROMIUM_BIN: world.path('none') }), /CHROMIUM_BIN is .*none/);
  fs.chmodSync(world.path('broken-browser'), 0o700);
  assert.match(
    await failure({ CHROMIUM_BIN: world.path('broken-browser') }),
    /status 5: FATAL: No usable sandbox; install chromium-sandbox/,
  );
});

test('when modules move', async (t) => {
  const { world, wa, model, stored } = await startLinked(t);

  await t.test('one that registers late is waited for', async () => {
    wa.delayModule('WAWebSocketModel', 200);
    wa.delayModule('WAWebSendTextMsgChatAction', 300);
    wa.delayModule('WAWebSendMsgChatAction', 300);
    wa.receive({ from: MARTA, text: 'hi' });
    await world.poll();
    assert.equal(wa.sent.length, 1);
    wa.restoreModules();
  });

  await t.test("one that comes with another screen's code is fetched", async () => {
    wa.diagnostics.length = 0;
    wa.delayModule('WAWebPrepRawMedia', 'prefetched');
    assert.doesNotMatch((await world.run(['doctor'])).stdout, /lack of/);
    assert.deepEqual(wa.diagnostics, ['prefetch']);
    wa.restoreModules();
    wa.delayModule('WAWebWidFactory', 'prefetched');
    await world.poll();
    wa.restoreModules();
  });

  await t.test('the fallbacks do the whole job', async () => {
    const firstChoices = `WAWebSocketModel WAWebEventsWaitForOfflineDeliveryEnd
      WAWebUserPrefsMeUser WAWebApiContact WAWebChatCollection WAWebMsgCollection
      WAWebContactCollection WAWebDBMessageFindLocal WAWebDownloadManager
      WAWebSendTextMsgChatAction WAWebSendMsgRecordAction WAWebResendMsgAction`;
    firstChoices.split(/\s+/).forEach(wa.removeModule);
    wa.contact({ phone: MARTA, disappearing: 86_400 });
    for (let i = 0; i < 60; i++) wa.receive({ from: MARTA, text: `line ${i}` });
    wa.receive({ from: MARTA, file: { data: PNG, mimetype: 'image/png' } });
    wa.failSends(1);
    await world.run(['poll']);
    await world.poll();
    assert.equal(stored().length, 62);
    assert.deepEqual(model.requests.at(-1).images[0].data, PNG);
    assert.deepEqual([wa.sent[1].id, wa.sent[1].disappearing], [wa.attempts[1].id, 86_400]);
  });

  await t.test('doctor names one that only a feature needs', async () => {
    wa.removeModule('WAWebPrepRawMedia');
    const { stdout } = await world.run(['doctor']);
    assert.match(stdout, /linked as \+15550100000; build 2\.3000.*lack of WAWebPrepRawMedia/s);
  });

  await t.test('one with no fallback is named with the build, and nothing is lost', async () => {
    const count = wa.sent.length;
    wa.removeModule('WAWebChatLoadMessages');
    wa.receive({ from: RUI, text: 'hello' });
    assert.match(await failedPoll(world), /build 2\.3000\.\d+ has no WAWebDBMessageFindLocal/);
    wa.restoreModules();
    await world.poll();
    assert.equal(wa.sent.length, count + 1);
  });
});

test('a lost link', async (t) => {
  const { world, wa, stored } = await startLinked(t);
  await world.poll();

  await t.test('is said once, and then no browser starts', async () => {
    wa.unlink();
    assert.match(await failedPoll(world), /not linked; run `cronclaw auth`/);
    const loads = wa.pageLoads;
    assert.equal((await world.run(['poll'])).stdout, '');
    assert.equal(wa.pageLoads, loads);
  });

  await t.test('is mended by auth, and the last days are then answered', async () => {
    world.travel(HOUR);
    wa.receive({ from: MARTA, text: 'long ago' });
    world.travel(30 * 24 * HOUR);
    wa.receive({ from: MARTA, text: 'this morning' });
    world.travel(HOUR);
    const linked = world.output(['auth']);
    wa.scan(await wa.waitForQr());
    await linked;
    await world.poll();
    assert.deepEqual(stored().map(({ text }) => text), ['this morning']);
  });

  await t.test('a blocked account says so', async () => {
    wa.refuseLogin('TOS_BLOCK');
    assert.match(await failedPoll(world), /has blocked this account/);
  });
});
