// A throwaway machine, for what needs root or a second user: private mount and process namespaces
// with their own /etc, /home, /tmp and crontabs. It shares the loopback, and so the stand-ins.
//
//   const machine = await startMachine(t);          // without the rights: null, and a skip
//   await machine.asMarta('agent/run.sh status');   // in her checkout; gives { code, output }
//   await machine.asRoot('cron');
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { CLAUDE_BIN } from '../standins/model.js';
import { BINARY, ROOT, until } from './world.js';

export const CHECKOUT = "/home/marta/Marta's 100% agent";
export const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const ENVIRONMENT = { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' };
const NAMESPACES = ['--mount', '--pid', '--fork', '--mount-proc', '--kill-child'];
const WAYS_IN = [
  ['unshare', ...NAMESPACES],
  ['unshare', '--map-auto', '--map-root-user', ...NAMESPACES],
  ['sudo', '--non-interactive', 'unshare', ...NAMESPACES],
];

export async function startMachine(t) {
  const way = WAYS_IN.find(([program, ...args]) =>
    spawnSync(program, [...args, 'true'], { env: ENVIRONMENT }).status === 0);
  if (!way) {
    t.skip('needs root, sudo, or user namespaces with a range in /etc/subuid');
    return null;
  }
  const script = [`${ROOT}tests/support/machine.sh`, ROOT, BINARY, fs.realpathSync(CLAUDE_BIN)];
  const shell = spawn(way[0], [...way.slice(1), ...script], { env: ENVIRONMENT });
  const closed = once(shell, 'close');
  let received = '';
  for (const stream of [shell.stdout, shell.stderr])
    stream.setEncoding('utf8').on('data', (text) => (received += text));
  shell.stdin.on('error', () => {});
  // The kernel ends every process in there with the first.
  t.after(() => {
    shell.stdin.end();
    shell.kill('SIGKILL');
    return closed;
  });

  async function asRoot(command) {
    shell.stdin.write(`${command}\0`);
    await until(() => {
      assert.equal(shell.exitCode, null, `the machine stopped: ${received}`);
      return received.split('\0').length > 2;
    }, 120_000);
    const [output, code, rest] = received.split('\0');
    received = rest;
    assert.doesNotMatch(output, /Sanitizer/);
    return { code: Number(code), output };
  }

  const asMarta = (command) => asRoot(`as_marta ${quote(command)}`);

  /** The output of a command of Marta's that must succeed. */
  async function output(command) {
    const result = await asMarta(command);
    assert.equal(result.code, 0, `${command} failed:\n${result.output}`);
    return result.output;
  }

  /** Runs `cronclaw init` so that the checkout uses this world's stand-ins. */
  function init({ settings }, command = 'agent/run.sh') {
    const { OWNERS, CLAUDE_BIN: _found, ...rest } = settings;
    const flags = Object.entries({ CHROMIUM_BIN: process.env.CHROMIUM_BIN ?? '', ...rest })
      .map(([name, value]) => `--set ${quote(`${name}=${value}`)}`);
    return output(`${command} init --yes --owner ${OWNERS} ${flags.join(' ')}`);
  }

  return { asRoot, asMarta, output, init };
}
