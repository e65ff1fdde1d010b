// The dashboard says only what is so, and keeps the owner's work and aim. One page, one home.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { after, before, test } from 'node:test';
import { launchBrowser, startDashboard } from '../../support/dashboard.js';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { png } from '../../support/png.js';
import { startSite } from '../../support/site.js';
import { call, until } from '../../support/world.js';

const STRANGER = '7000000009';
const endings = [];
const scope = { after: (ending) => endings.unshift(ending) };
const errors = [];
let world, dashboard, page, site;

before(async () => {
  site = await startSite(scope);
  world = await startPhones(scope, { settings: { FETCH_ALLOW_HOSTS: site.host } });
  dashboard = await startDashboard(world);
  const browser = await launchBrowser();
  scope.after(() => browser.close());
  page = await (await browser.newContext()).newPage();
  page.on('pageerror', (error) => errors.push(error.message));
  await page.goto(dashboard.link);
});

after(async () => {
  for (const ending of endings) await ending();
  assert.deepEqual(errors, []);
});

const open = (route) => page.goto(`${dashboard.origin}/#/${route}`);
const shown = (text) => page.getByText(text).locator('visible=true').first();
const sees = (text) => shown(text).waitFor();
const misses = (text) => shown(text).waitFor({ state: 'hidden' });
const button = (name, within = page) => within.getByRole('button', { name, exact: true });
const confirm = (name) => button(name, page.getByRole('dialog')).click();
// An element has no place for the moment in which the page replaces it.
const placeOf = (locator) => until(() => locator.boundingBox());
const write = (path) => call('write_file', { path, content: 'milk\n' });
const rowOf = (text) => page.locator('.row', { hasText: text });
const chatId = (key) => world.sql(`SELECT id FROM chats WHERE key LIKE '%${key}'`)[0].id;

/** After a change made behind the program's back. */
async function refresh(sql) {
  world.sql(sql);
  await page.evaluate("dispatchEvent(new Event('store-changed'))");
}

test('an outage has its cause and time, can be dismissed, and ends with recovery', async () => {
  world.model.respond = () => ({ status: 500, message: 'out of order' });
  world.telegram.receive({ from: MARTA, name: 'Marta', text: 'hello' });
  await world.run(['poll']);
  const banner = page.locator('.banner', { hasText: 'out of order' });
  await banner.getByText('just now').waitFor();
  await button('Dismiss', banner).click();
  await rowOf('The model').filter({ hasText: 'out of order' }).getByText('failing').waitFor();
  await page.locator('#trouble').waitFor({ state: 'hidden' });
  world.model.respond = () => ({ status: 500, message: 'the disk is full' });
  await world.run(['chat'], { input: 'and now?\n' });
  await page.locator('.banner', { hasText: 'the disk is full' }).waitFor();
  await open('runs');
  await rowOf('and now?').getByText('the disk is full').waitFor();
  await page.getByRole('link', { name: '1 problem' }).click();
  world.model.respond = () => ({ text: 'OK', cached: 500 });
  await world.say(MARTA, 'hello again');
  await rowOf('The model').getByText('healthy').waitFor();
  await sees(/saved by the cache/);
  await open('runs/1');
  await sees('Timeline');
  assert.equal(await page.locator('main .notice').count(), 0);
});

test('failing sends and a broken .env are told on every page', async () => {
  world.telegram.failSends(Infinity);
  world.telegram.receive({ from: MARTA, name: 'Marta', text: '/usage' });
  await world.run(['poll']);
  await open(`chats/${chatId(MARTA)}`);
  await page.locator('.caution', { hasText: /still to be sent.*503/ }).waitFor();
  world.set({ TIMEZONE: 'Mars' });
  await open('skills');
  await page.getByRole('link', { name: '2 problems' }).click();
  await page.locator('.banner', { hasText: /Not yet sent to Marta.*503/ }).waitFor();
  await page.locator('.banner', { hasText: /TIMEZONE has "Mars".*Correct \.env/ }).waitFor();
  assert.equal(await rowOf('Telegram').getByText('healthy').count(), 0);

  world.set({ TIMEZONE: 'UTC' });
  world.telegram.clearSendFaults();
  world.sql('UPDATE outbox SET due_at = 0');
  await world.poll();
  await page.locator('#trouble').waitFor({ state: 'hidden' });
});

test('an undo that is stuck is not called undone, and can be tried again', async () => {
  world.model.script(write('stuck.md'));
  await world.chat('write it');
  world.write('state/workspace/stuck.md', 'MILK\n');
  await open('changes');
  await button('Undo', rowOf('stuck.md')).click();
  await confirm('Undo');
  await page.locator('.toast.problem', { hasText: 'changed since: stuck.md' }).waitFor();
  await button('Dismiss', page.locator('.toast')).click();
  await rowOf('stuck.md').getByText('not fully undone').waitFor();
  await rowOf('stuck.md').getByRole('link').click();
  await sees('could not be undone');
  await sees('Changes to the workspace');
  world.write('state/workspace/stuck.md', 'milk\n');
  await button('Undo').click();
  await confirm('Undo');
  await sees('Changes, since undone');
  await misses('not fully undone');
  await button('Redo').waitFor();
});

test('no page cuts a long name, even on a phone', async (t) => {
  const name = 'Maria da Conceição Albuquerque de Vasconcelos e Sousa Guimarães';
  world.model.script(call('list_dir'));
  await world.say(RUI, { text: 'hello', name });
  const wide = page.viewportSize();
  t.after(() => page.setViewportSize(wide));
  await page.setViewportSize({ width: 360, height: 700 });
  for (const route of ['runs', 'chats', 'people', `chats/${chatId(RUI)}`, 'audit']) {
    await open(route);
    await page.locator(`#nav-${route.split('/')[0]}[aria-current=page]`).waitFor();
    const hidden = await shown(name).evaluate((text) => {
      const boxes = [];
      for (let box = text; box; box = box.parentElement) boxes.push(box);
      return boxes.filter((box) => box.clientWidth && box.scrollWidth > box.clientWidth).length;
    });
    assert.equal(hidden, 0, route);
  }
});

test('the chat box keeps a draft, sends it, and takes the answer to a question', async () => {
  world.set({ AUTO_APPROVE: 'low' });
  await open('chat');
  const box = page.getByRole('textbox', { name: 'Message' });
  await box.fill('start a list');
  await world.chat('/usage');
  await sees('/usage');
  await page.reload();
  assert.equal(await box.inputValue(), 'start a list');
  world.model.script(write('list.md'), 'It has milk on it.');
  await box.press('Enter');
  await button('Always allow').click();
  await sees('It has milk on it.');
  assert.equal(await box.inputValue(), '');
  assert.equal(world.read('state/workspace/list.md'), 'milk\n');

  await page.getByRole('link', { name: /^run / }).last().click();
  await sees('You answered “always”');
  await button('Undo').click();
  await confirm('Undo');
  await sees('Changes, since undone');
  await open('approvals');
  await button('Revoke', rowOf('list.md')).click();
  await misses('Always allowed');
  assert.match(await world.chat('/always'), /not answered any/);
});

test('a question that goes leaves a gap, and an expired one has no buttons', async () => {
  world.model.script(write('first.md'), write('second.md'));
  await world.say(MARTA, 'write the first');
  await world.chat('write the second');
  const second = page.locator('.question', { hasText: 'second.md' });
  await second.waitFor();
  await button('Approve').first().hover();
  const place = await placeOf(second);
  await world.say(MARTA, 'no');
  await misses('first.md');
  assert.deepEqual(await placeOf(second), place);
  await page.mouse.move(0, 0);
  await misses('No longer here');

  await refresh('UPDATE questions SET expires_at = 1 WHERE answer IS NULL');
  await sees('not answered in time');
  assert.equal(await button('Approve').count(), 0);
  await world.chat('/stop');
});

test('a stale approval and a note are called what they are', async () => {
  world.model.script(write('stale.md'));
  await world.say(MARTA, 'write it');
  world.write('state/workspace/stale.md', 'mine\n');
  await world.say(MARTA, 'yes');
  await open('audit');
  await rowOf('stale.md').getByText('it changed after the owner was shown it').waitFor();
  const [{ notes, sent }] = world.sql(`SELECT (SELECT sum(is_note) FROM messages) AS notes,
    count(DISTINCT message_id) AS sent FROM outbox WHERE state = 'sent'`);
  assert.ok(notes > 0);
  const { days } = await dashboard.data('overview');
  assert.equal(days.reduce((sum, day) => sum + day.sent, 0), sent);
  world.set({ AUTO_APPROVE: undefined });
});

test('Enter twice on Panic stays paused, the page stays put, and the log has it all', async () => {
  const place = await placeOf(page.locator('h1'));
  await button('Panic').press('Enter');
  await sees('Paused.');
  await page.keyboard.press('Enter');
  assert.equal((await world.status()).panic, true);
  assert.deepEqual(await placeOf(page.locator('h1')), place);
  await open('chat');
  const wide = page.viewportSize();
  for (const size of [{ width: 375, height: 800 }, wide]) {
    await page.setViewportSize(size);
    const { y, height } = await placeOf(button('Send'));
    assert.ok(y + height < (await placeOf(page.locator('#paused'))).y, 'Resume covers Send');
  }
  await page.goBack();
  await button('Resume').click();
  for (const text of ['Paused all actions, from the dashboard', 'Allowed actions', 'Undid run']) {
    await rowOf(text).first().waitFor();
  }
});

test('a killed run has its diff', async () => {
  world.model.script(write('new/killed.md'), { hang: true });
  const asked = world.model.requests.length;
  const chat = world.start(['chat'], { input: '/new\nwrite it down\n' });
  await world.model.waitForRequests(asked + 2);
  chat.kill();
  await chat.done;
  await open(`runs/${world.sql('SELECT max(id) AS id FROM turns')[0].id}`);
  await sees('+++ new/killed.md');
  const coloured = page.locator('.diff :is(.added, .removed)');
  assert.deepEqual(await coloured.allTextContents(), ['+milk\n']);
  await world.chat('/stop');
});

test('a failing watch says why, beside the time zone and its permissions', async () => {
  const job = { prompt: 'Cheaper?', watch: `${site.url}/gone`, allow: ['remember'] };
  world.model.script(call('schedule_job', job));
  await world.say(MARTA, '/new');
  await world.say(MARTA, 'watch the bike');
  world.telegram.receive({ from: MARTA, name: 'Marta', text: 'yes' });
  await world.run(['poll']);
  await open('reminders');
  await sees(/cannot check .*404/);
  await sees('Times are in UTC');
  await sees(/may use .*remember$/);
  // Or its next try would fail the poll of a later test.
  await button('Cancel').click();
  await confirm('Cancel');
  await sees('Cancelled job #1');
});

test('a conversation shows photos, and holds still as messages arrive', async () => {
  await world.say(RUI, { text: 'look', file: { data: png(), mimetype: 'image/png' } });
  const id = chatId(RUI);
  await open(`chats/${id}`);
  await until(() => page.locator('.picture').evaluate((picture) => picture.naturalWidth === 8));

  const add = (count, text) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n
    WHERE i < ${count}) INSERT INTO messages (chat_id, sent_at, stored_at, text, state)
    SELECT ${id}, ${Date.now()}, ${Date.now()}, '${text} ' || i || '.', 'done' FROM n`;
  world.sql(add(1, `${'Long ago. '.repeat(90)}Two cafés ${'and so on '.repeat(90)}by the ferry`));
  world.sql(add(100, 'note'));
  await page.reload();
  await shown('note 60.').evaluate((bubble) => bubble.scrollIntoView({ block: 'center' }));
  const place = await placeOf(shown('note 60.'));
  await refresh(add(3, 'late'));
  await page.locator('.bubble', { hasText: 'late 3.' }).waitFor();
  assert.deepEqual(await placeOf(shown('note 60.')), place);
});

test('a search shows its words, outlasts Back and reload, and leads forward', async () => {
  await page.getByRole('searchbox').fill('cafe ferries');
  await page.keyboard.press('Enter');
  await sees('1 message with');
  assert.deepEqual(await page.locator('mark').allTextContents(), ['cafés', 'ferry']);
  await rowOf('ferry').click();
  await sees('note 25.');
  await page.getByRole('link', { name: 'Newer' }).click();
  await page.locator('li:first-child', { hasText: 'note 26.' }).waitFor();
  await page.goBack();
  await page.goBack();
  await page.reload();
  await sees('1 message with');
  assert.equal(await page.getByRole('searchbox').inputValue(), 'cafe ferries');
});

test('the editor asks before it discards or leaves, and saves after a conflict', async () => {
  await open('soul?path=soul/SOUL.md');
  const area = page.getByRole('textbox');
  await area.fill('Mine.\n');
  await button('Discard my changes').click();
  await confirm('Keep it');
  const warning = once(page, 'dialog').then(([dialog]) => (dialog.accept(), dialog.type()));
  await page.reload();
  assert.equal(await warning, 'beforeunload');
  await sees('Not saved');
  world.write('soul/SOUL.md', 'Theirs.\n');
  await button('Save').click();
  await sees('Theirs.');
  await button('Save').click();
  await confirm('Replace');
  await until(() => world.read('soul/SOUL.md') === 'Mine.\n');
});

test('a soul file that is kept from guests is shown so', async () => {
  world.write('soul/IDENTITY.md', '<!-- private -->\nI am Beto.\n');
  await open('memory');
  await rowOf('IDENTITY.md').getByText('your chats only').waitFor();
  await rowOf('AGENTS.md').getByText('every chat').waitFor();
});

test('someone who knocked is allowed, made listen-only and disallowed', async () => {
  assert.equal(await world.say(STRANGER, { text: 'hello', name: 'Ana' }), '');
  await open('people');
  assert.equal(await rowOf('Marta').getByRole('button').count(), 0);
  const choose = async (verb, outcome) => {
    await button(verb, rowOf(STRANGER)).click();
    await confirm(verb);
    await sees(outcome);
  };
  await choose('Allow', 'may now write');
  assert.equal(await world.say(STRANGER, 'hello'), 'OK');
  await choose('Listen only', 'is listen-only');
  assert.equal(await world.say(STRANGER, 'hello'), '');
  await choose('Disallow', 'no longer allowed');
  assert.doesNotMatch(world.read('.env'), new RegExp(STRANGER));
  await page.getByRole('textbox').fill('nobody');
  await button('Add a guest').click();
  await sees('is no number');
});

test('mail, the calendar, search and MCP are shown with their last problem', async () => {
  world.set({
    MAIL_ADDRESS: 'marta@example.org', MAIL_PASSWORD: 'correct-horse',
    IMAP_URL: 'imaps://127.0.0.1:9', CALENDARS: `${site.url}/gone.ics`, SEARCH_URL: site.url,
  });
  world.write('.mcp.json', JSON.stringify({ mcpServers: { diary: { command: '/no/such' } } }));
  await open('');
  await rowOf('Web search').getByText('no problem known').waitFor();
  const calls = [call('search_mail'), call('list_events'), call('web_search', { query: 'bikes' })];
  world.model.script(...calls);
  await world.chat('/new', 'try them all');
  for (const name of ['Mail', 'Calendar', 'Web search', 'MCP: diary']) {
    await page.locator(`.banner:has(strong:has-text("${name}")) time`).waitFor();
  }
  await rowOf('try them all').click();
  await page.locator('.call .caution', { hasText: 'HTTP 404' }).first().waitFor();
});

test('WhatsApp is called linked only while polls work, and a dead QR is not shown', async (t) => {
  world.set({ AUTHORIZED_NUMBERS: '15550100001' });
  const state = (polledAt, problem) => refresh(`REPLACE INTO channels VALUES
    ('whatsapp', ${polledAt}, ${problem}, 0, ${problem} NOT NULL, 0,
      nullif(${problem} NOT NULL, 0))`);
  const UNLINKED = "'not linked; run `cronclaw auth`'";
  await state(null, UNLINKED);
  await open('');
  await page.locator('.banner.info', { hasText: 'not linked yet' }).getByRole('link').click();
  await button('Show a QR code').waitFor();
  assert.doesNotMatch(await page.locator('main').innerText(), /`|not working/);
  await state(Date.now() - 3 * 86_400_000, null);
  await sees('WhatsApp is not being read');
  await state(Date.now(), UNLINKED);
  await page.locator('code', { hasText: 'cronclaw auth' }).waitFor();

  // Stands in for the run that has the browser.
  const run = spawn('flock', ['-F', world.path('state/run.lock'), 'sh', '-c', 'echo; read line']);
  t.after(() => run.kill());
  await once(run.stdout, 'data');
  await button('Show a QR code').click();
  await button('Stop').click();
  await sees('Link your phone');

  await button('Show a QR code').click();
  await sees('Opening WhatsApp Web');
  await refresh(`REPLACE INTO variables VALUES
    ('pairing.progress', '{"stage":"qr","text":"abc"}')`);
  await sees('It renews by itself');
  await until(() => world.processes().length === 1);
  run.kill();
  await sees('Linking was interrupted');
});

test('a tab comes back by itself after a new login', async () => {
  await open('');
  await dashboard.running.stop();
  world.write('state/dashboard.token', '');
  dashboard = await startDashboard(world, ['dashboard', '--port', dashboard.port]);
  await page.locator('code', { hasText: 'cronclaw dashboard --link' }).waitFor();
  const other = await page.context().newPage();
  await other.goto(dashboard.link);
  await other.close();
  await page.locator('#connection.live').waitFor();
  await sees('Recent runs');
});

test('a damaged database is named, with what to do', async () => {
  world.sql('PRAGMA wal_checkpoint(TRUNCATE)');
  world.write('state/cronclaw.db', 'x'.repeat(8192));
  await open('memory');
  await sees(/is damaged.*cronclaw doctor can replace it/);
  await page.locator('#nav-memory[aria-current=page]').waitFor();
});
