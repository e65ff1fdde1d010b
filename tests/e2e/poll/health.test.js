// `status`, /status, `doctor` and the health ping agree on what is wrong now.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { MARTA, startPhones } from '../../support/phones.js';
import { startSite, typed } from '../../support/site.js';
import { HOUR, MINUTE, call } from '../../support/world.js';

test('one source of health', async (t) => {
  const site = await startSite(t, { '/ping': [200, {}, ''], '/bike': typed('text/plain', '400') });
  const settings = { HEALTHCHECK_URL: `${site.url}/ping`, FETCH_ALLOW_HOSTS: site.host };
  const world = await startPhones(t, { settings });
  fs.writeFileSync(`${world.folder}/crontab`, '#!/bin/sh\n', { mode: 0o755 });
  const env = { PATH: `${world.folder}:/usr/bin:/bin` };
  const write = (text) => world.telegram.receive({ from: MARTA, name: 'Marta', text });
  const pollAfter = (ms) => (world.travel(ms), world.run(['poll']));
  const problems = async () => (await world.status()).health.filter(({ problem }) => problem)
    .map(({ name, problem }) => `${name}: ${problem}`).join('\n');
  /** Of a poll that has nothing to try, and so no error of its own. */
  const isPinged = async () => {
    site.visits.length = 0;
    await world.run(['poll']);
    return site.visits.includes('/ping');
  };
  const assertSound = async () => {
    assert.equal(await problems(), '');
    assert.equal(await isPinged(), true);
  };

  await t.test('a failing model, with its latest cause', async () => {
    await assertSound();
    world.model.respond = () => ({ status: 500, message: 'first cause' });
    write('hello');
    await pollAfter(0);
    world.model.respond = () => ({ status: 500, message: 'second cause' });
    await pollAfter(MINUTE);
    assert.match(await problems(), /^The model: .*second cause/);
    assert.match(await world.chat('/status'), /⚠ The model \(.*second cause/);
    const { stdout } = await world.run(['doctor'], { env });
    assert.match(stdout, /^FAIL +health +The model: .*second/m);
    assert.equal(await isPinged(), false);
    world.model.respond = () => 'OK';
    await pollAfter(HOUR);
    await assertSound();
    assert.equal(JSON.parse(await world.output(['runs', '1', '--json'])).problem, null);
  });

  await t.test('sends that fail', async () => {
    world.telegram.failSends(Infinity);
    write('hello');
    await pollAfter(0);
    assert.match(await problems(), /^Not yet sent to Marta: /);
    assert.equal(await isPinged(), false);
    world.telegram.clearSendFaults();
    await pollAfter(10 * MINUTE);
    await assertSound();
  });

  await t.test('a dead watch, with its latest cause', async () => {
    world.model.script(call('schedule_job', { prompt: 'Cheaper?', watch: `${site.url}/bike` }));
    await world.say(MARTA, 'watch the bike');
    await world.say(MARTA, 'yes');
    site.pages['/bike'] = [404, {}, ''];
    for (let n = 0; n < 5; n++) await pollAfter(HOUR);
    site.pages['/bike'] = [410, {}, ''];
    await pollAfter(HOUR);
    assert.match(await problems(), /^Watch #1: .*410[^\n]*$/);
    assert.equal(await isPinged(), false);
    site.pages['/bike'] = typed('text/plain', '400');
    await pollAfter(HOUR);
    await assertSound();
  });

  await t.test('a channel that nothing polls', async () => {
    world.travel(10 * MINUTE);
    assert.match(await world.output(['status']), /⚠ telegram: last polled .*nothing polls it/);
  });

  await t.test('an owner whom nothing reaches, until something does', async () => {
    world.telegram.refuseSends(Infinity);
    write('hello');
    await pollAfter(0);
    assert.match(await problems(), /^Not delivered to Marta: /);
    assert.equal(await isPinged(), false);
    world.telegram.clearSendFaults();
    await world.say(MARTA, 'hello');
    assert.equal(await isPinged(), true);
  });
});
