// Chat commands speak of people by name, and do what was meant.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { contentOf } from '../../support/tools.js';
import { call } from '../../support/world.js';

test('the program names a chat, and the model is not shown that name', async (t) => {
  const world = await startPhones(t, { settings: { DAILY_BUDGETS: 'send_message=0' } });
  assert.match(await world.say(MARTA, '/status'), /Marta on telegram.*\n.*Telegram user 7000000002/);
  await world.say(RUI, { text: 'hi', name: 'Rui *Costa*' });
  world.model.script(call('send_message', { to: RUI, text: 'Late' }));
  assert.match(await world.say(MARTA, 'tell him'), /not send a message to Rui \*Costa\* \(\d+\): /);
  assert.match(await world.say(MARTA, '/why'), /send a message to Rui/);
  await world.say(MARTA, 'thanks');
  assert.doesNotMatch(world.model.requests.at(-1).prompt, /Costa/);
  assert.doesNotMatch(world.textsTo(MARTA).join(), /telegram:\d/);
});

test('/remind hands the model what it cannot read itself', async (t) => {
  const world = await startPhones(t, { at: '2027-02-10T18:00:00Z' });
  for (const [said, at] of [
    ['call Rui at 6pm about the car', '2027-02-11T18:00'],
    ['dentista sexta 19:00', '2027-02-12T19:00'],
    ['15/3 renew the passport', '2027-03-15T09:00'],
    ['pay the rent at the end of the month', '2027-02-28T09:00'],
  ]) {
    world.model.script(call('set_reminder', { text: said, at }));
    assert.match(await world.say(MARTA, `/remind ${said}`), /⏰.*Reminder #\d is set/);
  }
  assert.match(await world.say(MARTA, '/remind'), /^Say when and what/);
});

test('/undo and /history pass over a turn that /forget has erased', async (t) => {
  const world = await startPhones(t);
  world.model.script(call('write_file', { path: 'list.md', content: 'milk\n' }));
  await world.say(MARTA, 'start a list');
  world.model.script(call('remember', { fact: 'The door code is 4417' }));
  await world.say(MARTA, 'the door code is 4417');
  assert.match(await world.say(MARTA, '/history'), /4417/);
  await world.say(MARTA, '/forget door code');
  await world.say(MARTA, 'yes');
  assert.doesNotMatch(await world.say(MARTA, '/history'), /forgotten|2\. /);
  assert.match(await world.say(MARTA, '/undo'), /^Undid .*list\.md/);
  assert.equal(contentOf(world, 'list.md'), null);
});

test('/allow in the terminal takes a bare id where only Telegram is set up', async (t) => {
  const world = await startPhones(t);
  assert.match(await world.chat('/allow 7000424417'), /may now write/);
  assert.match(world.read('.env'), /^TELEGRAM_ALLOWED_USERS=.*7000424417$/m);
});
