import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CHECKOUT, quote, startMachine } from '../../support/machine.js';
import { MARTA, startWorld, until } from '../../support/world.js';

const LOG = 'cat state/cronclaw.log';
const OTHER_LINES = [
  'MAILTO=""',
  '# Ana\'s backups, caf\xe9',
  '',
  '0 3 * * * date +\\%F >>/tmp/dates',
  '* * * * * CRONCLAW_HOME=/home/marta/second /usr/bin/cronclaw poll',
  '',
].join('\n');

test('under cron, as a user, a message gets one acknowledged reply', async (t) => {
  const machine = await startMachine(t);
  if (!machine) return;
  const world = await startWorld(t, { engine: 'claude', whatsapp: { linked: false } });
  const { wa, model } = world;
  await machine.init(world);
  assert.match(await machine.output('cat .env'), /^CLAUDE_BIN=\/home\/marta\/.local\/bin\/claude$/m);

  const linking = machine.output('agent/run.sh auth');
  wa.scan(await wa.waitForQr());
  assert.match(await linking, /WhatsApp is linked as \+15550100000/);
  assert.match(await machine.output('agent/run.sh cron install'), /No cron daemon is running/);

  let pages;
  model.respond = async () => {
    // A sandboxed page has a process namespace of its own, and a system call filter.
    pages = await machine.asRoot(`for pid in $(pgrep -u marta -f -- --type=[r]enderer); do
      awk '/^NSpid/ { depth = NF - 1 } /^Seccomp:/ { print (depth > 1), $2 }' /proc/$pid/status
      done | sort -u`);
    return 'Hello from cron.';
  };
  wa.receive({ from: MARTA, text: 'Are you there?' });
  // The daemon's minutes take two seconds. Its jobs get the real clock.
  await machine.asRoot('faketime -f "+0 x30" cron -f >/dev/null 2>&1 &');

  const [reply] = await wa.waitForSent(1).catch(async () => {
    assert.fail((await machine.asRoot('ps axf; cat /home/marta/*/state/cronclaw.log')).output);
  });
  assert.deepEqual([reply.to, reply.text], [MARTA, 'Hello from cron.']);
  assert.match(model.requests[0].prompt, /Are you there\?/);
  assert.equal(pages.output, '1 2\n');
  await until(async () => (await machine.output(LOG)).includes('done (active=1 errors=0)'));
  const { chats } = JSON.parse(await machine.output('agent/run.sh status --json'));
  const chat = chats.find(({ key }) => key === MARTA);
  assert.ok(chat.watermark > Date.now() - 600_000, `the watermark is ${chat.watermark}`);
  assert.deepEqual([chat.waiting, chat.unsent], [0, 0]);

  const log = await machine.output(LOG);
  const loads = wa.pageLoads;
  await wa.waitFor(() => wa.pageLoads > loads);
  await machine.output('agent/run.sh cron remove');
  await until(async () => (await machine.asRoot('pgrep -u marta')).code === 1);
  assert.equal(await machine.output('agent/run.sh'), '');
  // The browser's helpers were killed with it, but the kernel may still be taking them down.
  const left = (await machine.asRoot('ps -u marta -o pending=,stat=,args=')).output.split('\n');
  assert.deepEqual(left.filter((line) => !/^$|^\w+[13579bdf]\w\w |^\w+ Z/.test(line)), []);
  assert.equal(await machine.output(LOG), log);
  assert.deepEqual([wa.sent.length, wa.attempts.length, model.requests.length], [1, 1, 1]);

  await machine.output('agent/run.sh cron install');
  const report = await machine.output('agent/run.sh doctor');
  assert.match(report, /^ok +cron +a daemon runs/m);
  assert.match(report, /^ok +sandbox/m);
});

test('install and remove touch only their own line, however often they run', async (t) => {
  const machine = await startMachine(t);
  if (!machine) return;
  const table = async () => atob(await machine.output('crontab -l | base64'));
  const setTable = (text) => machine.output(`echo ${btoa(text)} | base64 -d | crontab -`);
  const folder = "'/home/marta/Marta'\\''s 100\\% agent";
  const line = `* * * * * CRONCLAW_HOME=${folder}' ${folder}/agent/run.sh' poll >/dev/null 2>&1\n`;

  assert.match(await machine.output('agent/run.sh cron remove'), /has no line for/);
  await machine.output('agent/run.sh cron install');
  assert.equal(await table(), line);

  const nightly = `0 4 * * * ${folder}/agent/run.sh' backup /tmp/b </tmp/passphrase\n`;
  const others = `${OTHER_LINES}${nightly}#${line}`;
  await setTable(`*/5 * * * * ${folder}/agent/run.sh' >>/tmp/by-hand.log\n${others}`);
  await machine.output('agent/run.sh cron install && agent/run.sh cron install');
  assert.equal(await table(), others + line);
  await machine.output('agent/run.sh cron remove && agent/run.sh cron remove');
  assert.equal(await table(), others);
});

test('an installed program names itself and its home', async (t) => {
  const machine = await startMachine(t);
  if (!machine) return;
  await machine.output(`cp build/cronclaw ~/.local/bin && cd && rm -r ${quote(CHECKOUT)}/*`);
  await machine.output('~/.local/bin/cronclaw cron install');
  assert.equal(await machine.output('crontab -l'),
    "* * * * * CRONCLAW_HOME='/home/marta/.local/share/cronclaw' " +
    "'/home/marta/.local/bin/cronclaw' poll >/dev/null 2>&1\n");
});

test('a crontab that cannot be read, a wrong setting or an odd path writes nothing', async (t) => {
  const machine = await startMachine(t);
  if (!machine) return;
  await machine.output('echo "0 3 * * * true" | crontab -');
  const refusals = [
    ['GATHER_MS=soon agent/run.sh cron install', 2, /GATHER_MS has "soon"/],
    ["CRONCLAW_HOME=$'/tmp/two\\nlines' agent/run.sh cron install", 2, /line break/],
    ['agent/run.sh cron', 2, /usage: cronclaw cron install\|remove/],
  ];
  for (const [command, code, message] of refusals) {
    const result = await machine.asMarta(command);
    assert.match(result.output, message);
    assert.equal(result.code, code);
  }
  await machine.asRoot('echo marta >/etc/cron.deny');
  const denied = await machine.asMarta('agent/run.sh cron install');
  assert.match(denied.output, /`crontab -l` failed: .*not allowed/);
  assert.equal(denied.code, 1);
  await machine.asRoot('rm /etc/cron.deny');
  assert.equal(await machine.output('crontab -l'), '0 3 * * * true\n');
});

test('with --stay, cron keeps one serve alive until the line is removed', async (t) => {
  const machine = await startMachine(t);
  if (!machine) return;
  const serving = async () =>
    (await machine.asRoot("lslocks -uno PID,PATH | awk '/serve.lock$/ { print $1 }'")).output;
  await machine.output('touch .env; agent/run.sh cron install; agent/run.sh cron install --stay');
  assert.match(await machine.output('crontab -l'), /^[^\n]* poll --stay >\/dev\/null 2>&1\n$/);
  await machine.asRoot('faketime -f "+0 x60" cron -f >/dev/null 2>&1 &');
  const first = await until(serving);
  assert.equal(await machine.output('agent/run.sh poll --stay'), '');
  assert.equal(await serving(), first);

  await machine.asRoot(`kill -9 ${first}`);
  await until(async () => ![first, ''].includes(await serving()));
  await machine.output('echo a long enough passphrase | agent/run.sh backup /tmp/backup');
  await until(serving);
  await until(async () => /Stopped/.test(await machine.output('agent/run.sh cron remove')));
  assert.equal(await serving(), '');
});
