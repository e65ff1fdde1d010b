// A home that the first release left behind, and its backup, must keep working after every change
// of format. Never make the fixtures again with a newer program.
//
// They were made on Wednesday 10 February 2027 at 18:00 UTC, on Telegram. Marta and Tom are owners,
// Rui is a friend, and Family is a group.
//   Marta   spoke of the Hotel Miramar; saved a fact and left one for later; has a daily job at
//           07:00 that may write log.md, and four reminders; said "always" to writing diary.md;
//           added eggs to shopping.md; and has not been sent her last reply
//   Tom     has not answered whether Rui may be sent a message
//   Rui     has a note and a reminder; Family has a note
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { startTelegram } from '../../standins/telegram.js';
import { MARTA, RUI } from '../../support/phones.js';
import { contentOf, isPlanning } from '../../support/tools.js';
import { ROOT, call, plan, startWorld } from '../../support/world.js';

const FIXTURES = `${ROOT}/tests/fixtures/format-1`;
const TOM = '7000000003';
const NAMES = { [MARTA]: 'Marta', [RUI]: 'Rui', [TOM]: 'Tom' };

const OPENERS = {
  home: (world) => execFileSync('tar', ['xzf', `${FIXTURES}/home.tar.gz`, '-C', world.home]),
  backup: (world) =>
    world.output(['restore', `${FIXTURES}/home.backup`], { input: 'format one\n' }),
};

async function startOldHome(t, open) {
  const world = await startWorld(t);
  // Past the ten minutes that Tom's question was given.
  world.travel('2027-02-10T18:40:00Z');
  const telegram = (world.telegram = await startTelegram({ now: world.now }));
  const family = telegram.group({ name: 'Family' });
  // The service's message ids go on from those that the home has seen.
  for (let i = 0; i < 100; i++) telegram.receive({ from: MARTA, text: 'long gone', t: 1 });

  fs.rmSync(world.path('.env'));
  await open(world);
  world.set({
    TELEGRAM_API_URL: telegram.url,
    TELEGRAM_BOT_TOKEN: telegram.token,
    TELEGRAM_ALLOWED_USERS: `${MARTA},${RUI},${TOM}`,
    TELEGRAM_ALLOWED_GROUPS: family,
    OWNERS: `telegram:${MARTA},telegram:${TOM}`,
  });

  /** Gives what each chat gets from one poll, and what the model was sent meanwhile. */
  world.next = async () => {
    const [sent, asked] = [telegram.sent.length, world.model.requests.length];
    await world.poll();
    const to = (chat) =>
      telegram.sent.slice(sent).flatMap((one) => (one.to === chat ? one.text : [])).join('\n');
    const shown = JSON.stringify(world.model.requests.slice(asked).map(({ body }) => body));
    return { marta: to(MARTA), rui: to(RUI), tom: to(TOM), shown };
  };
  world.say = (from, text, fields) => {
    telegram.receive({ from, name: NAMES[from], text, ...fields });
    return world.next();
  };
  /** The model makes these calls, which the planner has foreseen, and then says OK. */
  world.willCall = (...calls) => {
    const steps = calls.map(([tool, { path = '*' }]) => [tool, path]);
    world.model.respond = ({ tools }) => {
      if (tools.includes('submit_plan')) return plan(...steps);
      return calls.length ? call(...calls.shift()) : 'OK';
    };
  };
  return world;
}

async function checkWhatWasUnderWay(world) {
  const first = await world.next();
  assert.equal(first.marta.match(/The train leaves at nine/g).length, 1);
  assert.equal(first.rui, '');
  // The notice of a restore comes between Tom and his question, which is therefore shown again.
  if (/I was restored/.test(first.tom))
    assert.match((await world.say(TOM, 'yes')).tom, /what your yes is for[^]*Dinner is at eight/);
  const { marta, rui } = await world.say(TOM, 'yes');
  assert.equal(rui, 'Dinner is at eight.');
  assert.doesNotMatch(marta, /train/);
}

async function checkUndoAndGrant(world) {
  assert.equal(contentOf(world, 'shopping.md'), 'milk\neggs\n');
  await world.say(MARTA, '/undo');
  assert.equal(contentOf(world, 'shopping.md'), 'milk\n');

  world.set({ AUTO_APPROVE: 'low' });
  const append = (path) => ['write_file', { path, content: 'Tuesday\n', append: true }];
  world.willCall(append('diary.md'), append('shopping.md'));
  await world.say(MARTA, 'add Tuesday to diary.md and shopping.md');
  assert.equal(contentOf(world, 'diary.md'), 'Monday\nTuesday\n');
  assert.equal(contentOf(world, 'shopping.md'), 'milk\n');
  await world.say(MARTA, 'no');
  world.set({ AUTO_APPROVE: undefined });
}

async function checkThingsAreTheOwners(world) {
  const write = ['write_file', { path: 'costs.md', content: 'rent' }];
  world.willCall(['read_file', { path: 'diary.md' }], write);
  await world.say(MARTA, 'note what rent and football cost');
  const { prompt } = world.model.requests.findLast(isPlanning);
  assert.match(prompt, /reminder, made for: on the last of each month: rent/);
  assert.doesNotMatch(prompt, /remind me of football/);
}

async function checkMemory(world) {
  assert.match((await world.say(MARTA, '/inbox')).marta, /Takes oolong/);
  await world.say(MARTA, '/inbox yes all');
  const { marta } = await world.say(MARTA, '/memory');
  for (const fact of [/5 May/, /bicycle is green/, /Takes oolong/]) assert.match(marta, fact);

  world.willCall(['search_history', { query: 'hotel' }]);
  await world.say(MARTA, 'look it up');
  assert.match(world.model.requests.at(-1).results.at(-1).text, /Miramar/);
}

/** A guest's notes are in the prompt, or in a file that it can list and read. */
async function checkGuestNotes(world, fields, own, others) {
  world.model.respond = ({ tools, results }) => {
    if (tools.includes('submit_plan')) return plan();
    if (!tools.includes('list_dir')) return 'OK';
    const last = results.at(-1);
    if (last?.name === 'read_file') return 'OK';
    if (last?.name !== 'list_dir') return call('list_dir');
    return call('read_file', { path: last.text.match(/[\w-]+\.md/)[0] });
  };
  const { shown } = await world.say(RUI, 'what do you have?', fields);
  assert.match(shown, own);
  assert.doesNotMatch(shown, others);
}

async function checkSchedule(world) {
  const write = (path) => ['write_file', { path, content: 'fine' }];
  const at = (time) => (world.travel(time), world.next());
  world.willCall(write('log.md'), write('other.md'));
  const morning = await at('2027-02-11T07:00:00Z');
  assert.match(morning.shown, /Write the morning log/);
  assert.equal(contentOf(world, 'log.md'), 'fine');
  assert.equal(contentOf(world, 'other.md'), null);
  assert.doesNotMatch(morning.marta, /dentist/);

  const thursday = await at('2027-02-11T12:00:00Z');
  assert.match(thursday.marta, /dentist[^]*vitamins/);
  assert.doesNotMatch(thursday.marta, /bins|rent|football/);
  assert.match(thursday.rui, /football/);
  const friday = await at('2027-02-12T20:00:00Z');
  assert.match(friday.marta, /vitamins[^]*bins/);
  assert.doesNotMatch(friday.marta, /dentist/);
  assert.match(friday.shown, /Write the morning log/);
  assert.doesNotMatch((await at('2027-02-14T21:00:00Z')).marta, /vitamins|bins/);
  assert.match((await at('2027-02-19T20:00:00Z')).marta, /bins/);
  assert.match((await at('2027-03-31T09:00:00Z')).marta, /\brent\b/);
  // April has no 31st.
  const april = await at('2027-04-30T09:00:00Z');
  assert.match(april.marta, /\brent\b/);
  assert.doesNotMatch(april.tom, /rent|bins|vitamins/);
}

for (const [name, open] of Object.entries(OPENERS)) {
  test(`a ${name} of format 1 goes on where it stopped`, async (t) => {
    const world = await startOldHome(t, open);
    await checkWhatWasUnderWay(world);
    await checkUndoAndGrant(world);
    await checkThingsAreTheOwners(world);
    await checkMemory(world);
    await checkGuestNotes(world, {}, /locker 42/, /oat milk|bicycle/);
    const inFamily = { group: 'Family', mentions: ['me'] };
    await checkGuestNotes(world, inFamily, /oat milk/, /locker 42|bicycle/);
    await checkSchedule(world);
  });
}
