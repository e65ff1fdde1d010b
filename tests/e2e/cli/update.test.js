// `cronclaw update` against a local remote, whose "build" copies a shell script into place.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { BINARY, MARTA_ID, startWorld, until } from '../../support/world.js';

const MAKEFILE = 'all:\n\tsh -n program\n\tinstall program build/cronclaw\n';
const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.org', ...args],
    { cwd, stdio: 'pipe' });

test('update restarts serve as the new program, or leaves the old one working', async (t) => {
  const world = await startWorld(t, { telegram: true });
  const [remote, checkout, log] = ['remote', 'clone', 'log'].map((at) => `${world.folder}/${at}`);
  const publish = (program) => {
    fs.writeFileSync(`${remote}/program`, `#!/bin/sh\n${program}\n`);
    git(remote, 'add', '.');
    git(remote, 'commit', '-m', 'a version');
  };
  git(world.folder, 'init', remote);
  fs.writeFileSync(`${remote}/Makefile`, MAKEFILE);
  publish('');
  git(world.folder, 'clone', remote, checkout);
  const options = { binary: `${checkout}/build/cronclaw` };
  fs.cpSync(BINARY, options.binary);
  const { ino } = fs.statSync(options.binary);

  const serve = world.start(['serve'], options);
  async function assertAnswers() {
    const count = world.telegram.sent.length;
    world.telegram.receive({ from: MARTA_ID, text: 'hi' });
    assert.equal((await world.telegram.waitForSent(count + 1)).at(-1).text, 'OK');
  }
  await until(() => world.telegram.commands.length);

  for (const [program, reason] of [
    ['if', /the build failed.*the old program goes on/],
    ['exit 1', /does not start; the old program goes on/],
    ['[ "$1" = --version ]', /cannot take over this home; the old program goes on/],
  ]) {
    publish(program);
    const { code, stderr } = await world.run(['update'], options);
    assert.match(stderr, reason);
    assert.equal(code, 1);
    assert.equal(fs.statSync(options.binary).ino, ino);
    await assertAnswers();
  }

  publish(`echo "$1" >>${log}; exec '${BINARY}' "$@"`);
  fs.writeFileSync(`${checkout}/program`, 'my own edit');
  assert.match((await world.run(['update'], options)).stderr, /`git pull` failed/);
  git(checkout, 'checkout', 'program');

  assert.match(await world.output(['update'], options), /Up to date, and `serve` is restarting/);
  await assertAnswers();
  assert.equal(fs.readFileSync(log, 'utf8'), '--version\nmigrate\nserve\n');
  assert.deepEqual(fs.readdirSync(`${checkout}/build`), ['cronclaw']);
  assert.equal((await serve.stop()).code, 0);

  fs.cpSync(BINARY, `${world.folder}/bin/cronclaw`);
  const installed = await world.run(['update'], { binary: `${world.folder}/bin/cronclaw` });
  assert.match(installed.stderr, /not in a git checkout/);
  assert.equal(installed.code, 2);
});
