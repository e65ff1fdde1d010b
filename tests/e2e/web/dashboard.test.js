// The dashboard, in Chromium and by bare requests.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { after, before, test } from 'node:test';
import { fillBigHome } from '../../bench/big-home.js';
import { launchBrowser, startDashboard } from '../../support/dashboard.js';
import { CHECKOUT, quote, startMachine } from '../../support/machine.js';
import { MARTA, MARTA_ID, MINUTE, RUI, call, startWorld, until } from '../../support/world.js';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
const WRITE = call('write_file', { path: 'list.md', content: 'milk\n' });

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

/** Logs in. Any script error, CSP report or request to elsewhere fails the test. */
async function open(t, world, options) {
  const dashboard = await startDashboard(world);
  const page = await browser.newPage(options);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (line) => {
    if (/Content Security|Trusted/.test(line.text())) problems.push(line.text());
  });
  page.on('request', (sent) => {
    if (!sent.url().startsWith(dashboard.origin)) problems.push(sent.url());
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(dashboard.link);
  const sees = async (text) => {
    await page.getByText(text).locator('visible=true').first().waitFor();
    assert.equal(await page.locator('main img, main b, #toasts img').count(), 0);
  };
  return {
    dashboard,
    page,
    sees,
    go: (name) => page.getByRole('navigation').getByRole('link', { name }).click(),
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    confirm: (name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click(),
  };
}

test('a question from WhatsApp is answered on the page, carried out, and undone', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  const { page, sees, go, press, confirm } = await open(t, world);
  await go('Approvals');
  await sees('Nothing is waiting for you');

  world.set({ AUTO_APPROVE: 'low' });
  world.model.script(WRITE, 'Your list has **milk** on it.');
  world.wa.contact({ phone: MARTA, name: MARKUP });
  world.wa.receive({ from: MARTA, text: 'start a shopping list' });
  await world.poll();
  await sees('May I write list.md?');
  await sees(MARKUP);
  assert.match(await page.title(), /^\(1\) Approvals/);
  await press('Approve');
  await sees('Nothing is waiting for you');
  assert.equal(world.read('state/workspace/list.md'), null);

  await go('Conversations');
  await page.getByRole('link', { name: MARKUP }).click();
  await world.poll();
  assert.equal(world.read('state/workspace/list.md'), 'milk\n');
  assert.match(world.wa.sent.at(-1).text, /Your list has \*milk\* on it/);
  await page.locator('li.ours', { hasText: 'Your list has milk' }).getByText('delivered').waitFor();
  await sees('answered');

  await go('Overview');
  await sees('healthy');
  await page.getByRole('img', { name: 'Received and Sent by day' }).focus();
  await sees(/: 1 \+ 2$/);

  await go('Changes');
  await page.getByRole('link', { name: 'See what changed' }).click();
  await sees('+milk');
  await sees('the owner said yes');
  await press('Undo');
  await confirm('Undo');
  await sees('Changes, since undone');
  assert.equal(world.read('state/workspace/list.md'), null);
});

test('markup in messages, replies and tool results is shown as text', async (t) => {
  const world = await startWorld(t, { files: { 'state/workspace/page.html': `file ${MARKUP}` } });
  world.model.script(call('read_file', { path: 'page.html' }), call(MARKUP), `reply ${MARKUP}`);
  await world.chat(`café ${MARKUP}`);
  const { page, sees, go } = await open(t, world);
  await sees(`café ${MARKUP}`);

  await go('Flight recorder');
  await page.getByRole('link', { name: 'café' }).click();
  await page.getByText('Result', { exact: true }).first().click();
  await sees(`file ${MARKUP}`);
  await page.getByText('Starting context').click();
  await sees('Tools: ');
  await world.chat('/panic');
  await sees('Paused.');
  await sees(`file ${MARKUP}`);

  await go('Audit log');
  await sees('the call was wrong');
  await sees(MARKUP);
  await page.getByRole('link', { name: 'Stopped' }).click();
  await sees('No such calls yet');

  await page.keyboard.press('/');
  await page.keyboard.type('CAFE bold\n');
  await sees('1 message with');
  await page.getByRole('link', { name: `café ${MARKUP}` }).press('Enter');
  await page.locator('li[aria-current]', { hasText: `café ${MARKUP}` }).waitFor();
  await page.locator('.bubble', { hasText: `reply ${MARKUP}` }).waitFor();
});

test('memory, skills, reminders and Panic act as their chat commands do', async (t) => {
  const files = { 'soul/MEMORY.md': `- Likes tea\n- Likes tea with ${MARKUP}\n` };
  const world = await startWorld(t, { files });
  world.set({ MEMORY_SAVE: 'ask' });
  world.model.script(call('use_skill', { name: 'weather' }), 'Sunny.',
    call('remember', { fact: 'Is vegetarian' }), 'Noted.');
  await world.chat('weather?', 'yes', 'I am vegetarian');
  await world.chat(`/remind in 2 hours ${MARKUP}`);
  const { page, sees, go, press, confirm } = await open(t, world);

  await go('Memory');
  await sees(MARKUP);
  await press('Remember');
  await sees('Saved to memory.');
  await page.getByRole('button', { name: 'Forget' }).first().click();
  await confirm('Forget');
  await sees('Forgotten.');
  assert.match(world.read('soul/MEMORY.md'), /^- Likes tea with .*\n- Is vegetarian/);
  assert.equal((await world.status()).questions, 0);

  await go('Skills');
  await press('Revoke');
  await sees('Revoked');
  assert.match(await world.output(['skills']), /weather \(asks on first use\)/);

  await go('Reminders');
  await sees(MARKUP);
  await press('Cancel');
  await confirm('Cancel');
  await sees('Nothing is scheduled');

  await press('Panic');
  await sees('Paused.');
  assert.equal((await world.status()).panic, true);
  await press('Resume');
  await page.getByRole('button', { name: 'Panic' }).waitFor();
  assert.equal((await world.status()).panic, false);
});

test('saving over a file that changed on disk loses neither version', async (t) => {
  const world = await startWorld(t);
  const { page, sees, go, press } = await open(t, world);
  for (const name of ['SOUL.md', 'MEMORY.md']) {
    world.write(`soul/${name}`, '\ufeffFirst.\r\n');
    await go('Memory');
    await page.getByRole('link', { name }).click();
    const area = page.getByRole('textbox');
    assert.equal(await area.inputValue(), 'First.\n');
    await area.fill('Second.\n');
    await press('Save');
    await page.getByText('Not saved').waitFor({ state: 'hidden' });
    assert.equal(world.read(`soul/${name}`), '\ufeffSecond.\r\n');

    await area.fill('Mine.\n');
    world.write(`soul/${name}`, 'Theirs.\n');
    await press('Save');
    await sees('the file changed on disk');
    await page.reload();
    await sees('Theirs.');
    assert.equal(await area.inputValue(), 'Mine.\n');
    assert.equal(world.read(`soul/${name}`), 'Theirs.\n');
    await area.fill('Mine. Theirs.\n');
    await press('Replace it with mine');
    await until(() => world.read(`soul/${name}`) === 'Mine. Theirs.\n');
  }
});

test('each empty page gives advice at phone width, and nothing is fetched at rest', async (t) => {
  const world = await startWorld(t, { files: { 'soul/skills/.keep': '' } });
  const { page, sees, go, press, dashboard } =
    await open(t, world, { viewport: { width: 360, height: 700 }, colorScheme: 'dark' });
  assert.equal(page.url(), `${dashboard.origin}/`);
  const advice = {
    Overview: 'No channel is set up', Approvals: 'Nothing is waiting', 'Flight recorder': 'No runs',
    Conversations: 'No conversations', Changes: 'Nothing to undo', Memory: 'Nothing is remembered',
    Skills: 'No skills', Reminders: 'Nothing is scheduled', 'Audit log': 'No such calls',
    WhatsApp: 'WhatsApp is off',
  };
  for (const [name, text] of Object.entries(advice)) {
    await go(name);
    await sees(text);
    assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360, name);
  }
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const dark = await background();
  await press('Switch between light and dark');
  assert.notEqual(await background(), dark);

  await page.goto(`${dashboard.origin}/#/runs/7`);
  await sees('there is no run 7');

  // One load as the page opens, and one for the stream's first event.
  await page.clock.install();
  let loads = 0;
  page.on('request', (sent) => (loads += sent.url().endsWith('/api/shell')));
  await page.reload();
  await until(() => loads === 2);
  await page.clock.runFor(10 * MINUTE);
  await sees('there is no run 7');
  assert.equal(loads, 2);
  assert.equal((await dashboard.running.stop()).code, 0);
  await page.locator('#connection.offline').waitFor();
});

test('WhatsApp is linked by a QR on the page, beside cron', async (t) => {
  const world = await startWorld(t, { whatsapp: { linked: false } });
  const { page, sees, go, press } = await open(t, world);
  await go('WhatsApp');
  await press('Show a QR code');
  await page.getByRole('img', { name: 'QR code' }).waitFor({ timeout: 60_000 });
  world.wa.scan();
  await sees('Linked as +15550100000');
  world.wa.receive({ from: RUI, text: 'hello' });
  await until(async () => (await world.poll(), world.wa.sent.length > 0));
});

test('serve has the dashboard, links through it, and keeps its token out of the log', async (t) => {
  const world = await startWorld(t, { whatsapp: { linked: false }, settings: { DEBUG: 1 } });
  const dashboard = await startDashboard(world, ['serve']);
  await dashboard.data('link-whatsapp', {});
  const progress = async () => (await dashboard.data('whatsapp')).progress;
  world.wa.scan(await until(async () => (await progress())?.qr && (await progress()).text));
  await until(async () => (await progress()).stage === 'linked');

  world.set({ AUTO_APPROVE: 'low' });
  world.model.script(WRITE, 'Done.');
  world.wa.receive({ from: MARTA, text: 'start a list' });
  await world.wa.waitForSent(1);
  const [{ id }] = (await dashboard.data('questions')).questions;
  await dashboard.data(`questions/${id}`, { choice: 'yes' });
  await world.wa.waitForSent(2);
  assert.equal(world.read('state/workspace/list.md'), 'milk\n');
  assert.equal((await dashboard.running.stop()).code, 0);
  assert.ok(!world.read('state/cronclaw.log').includes(dashboard.token));
});

test("the token is kept out of systemd's journal", async (t) => {
  const machine = await startMachine(t);
  if (!machine) return;
  const journal = `import os, socket, subprocess
os.makedirs("/run/systemd/journal")
server = socket.create_server("/run/systemd/journal/stdout", family=socket.AF_UNIX)
stream = socket.socket(socket.AF_UNIX)
stream.connect(server.getsockname())
subprocess.Popen([${JSON.stringify(`${CHECKOUT}/agent/run.sh`)}, "dashboard", "--port", "0"],
    stdout=stream, stderr=stream, user="marta")
print(server.accept()[0].makefile().readline(), end="")`;
  const { output } = await machine.asRoot(`python3 -c ${quote(journal)}`);
  assert.equal(output, 'Dashboard: `cronclaw dashboard` prints its link\n');
});

test('a port in use is named, and serve answers chats all the same', async (t) => {
  const taken = net.createServer().listen(0, '127.0.0.1');
  await once(taken, 'listening');
  t.after(() => taken.close());
  const { port } = taken.address();
  const world = await startWorld(t, { whatsapp: true, settings: { DASHBOARD_PORT: port } });
  const { code, stderr } = await world.run(['dashboard']);
  assert.equal(code, 1);
  assert.match(stderr, new RegExp(`port ${port} is in use.*DASHBOARD_PORT`));

  const serve = world.start(['serve']);
  world.wa.receive({ from: MARTA, text: 'hello' });
  await world.wa.waitForSent(1);
  assert.match(serve.stdout, new RegExp(`no dashboard: port ${port} is in use`));
});

test('requests without the token, the Host or the Origin are refused', async (t) => {
  const oldToken = 'a'.repeat(48);
  const world = await startWorld(t, { files: { 'state/dashboard.token': oldToken } });
  const { request, token, port, link } = await startDashboard(world);
  const refusals = {
    'no token': [401, { authorization: undefined }],
    'a wrong token': [401, { authorization: `Bearer ${'0'.repeat(token.length)}` }],
    'the token that was in the cookie of 0.1.0': [401, { authorization: `Bearer ${oldToken}` }],
    'a foreign Host': [403, { host: `example.test:${port}`, origin: undefined }],
    'a Host that only begins like ours': [403, { host: `127.0.0.1:${port}0`, origin: undefined }],
    'a foreign Origin': [403, { origin: 'http://example.test' }],
    'the Origin of another port': [403, { origin: 'http://127.0.0.1:9' }],
    'a null Origin': [403, { origin: 'null' }],
  };
  for (const [name, [status, headers]] of Object.entries(refusals)) {
    await t.test(name, async () => {
      for (const path of ['/api/chats', '/api/events', '/api/pictures/1']) {
        assert.equal((await request(path, { headers })).status, status, path);
      }
      assert.equal((await request('/api/panic', { body: {}, headers })).status, status);
    });
  }
  assert.equal((await request('/api/panic')).status, 404);
  assert.equal((await world.status()).panic, false);

  const stranger = { headers: { authorization: undefined } };
  assert.equal((await request('/?token=wrong', stranger)).status, 401);
  assert.equal((await request(`/api/chats?token=${token}`, stranger)).status, 401);
  assert.equal((await request(`/?token=${token}`, stranger)).status, 200);
  assert.match((await request('/')).headers['content-security-policy'],
    /^default-src 'none'; script-src 'self';/);
  assert.equal(await world.output(['dashboard', '--link', '--port', port]), `${link}\n`);
  assert.equal(await world.output(['dashboard', '--port', port]), `${link}\n`);
  assert.equal(fs.statSync(world.path('state/dashboard.token')).mode & 0o777, 0o600);
});

test('bad input gets a clear error and changes nothing', async (t) => {
  const world = await startWorld(t, { settings: { AUTO_APPROVE: 'low' } });
  world.model.script(WRITE);
  await world.chat('start a list');
  const { request, data } = await startDashboard(world);
  const cases = [
    ['turns/99', {}, 404, /there is no run 99/],
    ['turns/1e9', {}, 404, /no such page/],
    ['turns?before=soon', {}, 400, /positive number/],
    ['chats/1?at=0', {}, 400, /positive number/],
    ['chats/99', {}, 404, /no such chat/],
    ['calls?filter=odd', {}, 400, /all, effects or stopped/],
    ['search?q=%ff', {}, 400, /Search for text/],
    [`search?q=${'a'.repeat(501)}`, {}, 400, /at most 500 bytes/],
    ['soul?path=.env', {}, 404, /not one of the soul files/],
    ['soul', { body: { path: 'soul/../.env', text: '', version: '' } }, 404, /not one of the soul/],
    ['soul', { body: { path: 'soul/SOUL.md', text: 5 } }, 400, /needs ..text.., as text/],
    ['soul', { body: '', headers: { 'content-length': 2 << 20 } }, 413, /too large/],
    ['panic', { body: '{"half' }, 400, /not a JSON object/],
    ['questions/1', { body: { choice: 'maybe' } }, 400, /not one of the question's choices/],
    ['questions/99', { body: { choice: 'yes' } }, 404, /no such question/],
    ['turns/1/undo', { body: {} }, 422, /nothing to undo/],
    ['reminders/99/cancel', { body: {} }, 404, /99/],
    ['forget', { body: { text: 'never known' } }, 404, /no longer in memory/],
  ];
  for (const [path, options, status, message] of cases) {
    const answer = await request(`/api/${path}`, options);
    assert.match(answer.text, message, path);
    assert.equal(answer.status, status, path);
  }
  const { panic, questions } = await data('shell');
  assert.deepEqual([panic, questions], [false, 1]);
});

test('a late or second answer runs nothing', async (t) => {
  const world = await startWorld(t);
  world.set({ AUTO_APPROVE: 'low' });
  world.model.script(WRITE);
  await world.chat('start a list');
  world.travel(25 * 60 * MINUTE);
  const { request } = await startDashboard(world);
  const approve = () => request('/api/questions/1', { body: { choice: 'yes' } });
  assert.match((await approve()).text, /had expired/);
  assert.equal((await approve()).status, 409);
  await world.chat('hello');
  assert.equal(world.read('state/workspace/list.md'), null);
});

test('the plots count by the owner’s days, and a question is the first reply', async (t) => {
  const world = await startWorld(t, { settings: { TIMEZONE: 'Asia/Kathmandu' } });
  world.set({ AUTO_APPROVE: 'low' });
  world.travel('2040-03-04T23:50:00+05:45');
  world.model.script(WRITE, 'Done.');
  await world.chat('start a list');
  world.travel(5 * MINUTE);
  await world.chat('yes');
  world.travel(6 * MINUTE);
  await world.chat('good morning');
  const { days, turns } = await (await startDashboard(world)).data('overview');
  const [before, today] = days.slice(-2);
  assert.deepEqual([before.day, before.received, before.sent, before.replies],
    ['2040-03-04', 2, 2, 1]);
  assert.deepEqual([today.day, today.received, today.sent, today.replies], ['2040-03-05', 1, 1, 1]);
  assert.deepEqual([today.input_tokens, before.input_tokens],
    turns.map((turn) => turn.input_tokens));
});

test('paging back through a long history shows each run once, and 50 changes', async (t) => {
  const world = await startWorld(t);
  await fillBigHome(world, { messages: 1000, turns: 100 });
  const { data } = await startDashboard(world);
  const newest = await data('turns');
  const oldest = await data(`turns?before=${newest.older}`);
  assert.deepEqual([...newest.turns, ...oldest.turns].map(({ id }) => id),
    Array.from({ length: 100 }, (_, index) => 100 - index));
  assert.equal(oldest.older, undefined);
  world.sql("UPDATE calls SET is_undoable = 1, state = 'done', is_guest = 0");
  world.sql('INSERT INTO checkpoints VALUES (1, 2, 0, 0)');
  assert.equal((await data('changes')).changes.length, 50);
});

test('the second half of a double click presses nothing that has taken its place', async (t) => {
  const world = await startWorld(t);
  world.set({ MEMORY_SAVE: 'ask' });
  const facts = ['Likes tea', 'Keeps bees'].flatMap((fact) => call('remember', { fact }).calls);
  world.model.script({ calls: facts });
  await world.chat('about me');
  const { page, sees, go, press } = await open(t, world);
  const posts = [];
  page.on('request', (sent) => sent.postData() && posts.push(sent.url().split('/api/')[1]));
  const clickAgain = async () => {
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };
  await go('Memory');
  const remember = page.getByRole('button', { name: 'Remember' });
  await remember.first().click();
  await remember.nth(1).waitFor({ state: 'detached' });
  await clickAgain();
  await press('Panic');
  await sees('Paused.');
  await clickAgain();
  await press('Discard');
  await until(() => posts.includes('proposals/2'));
  assert.deepEqual(posts, ['proposals/1', 'panic', 'proposals/2']);
});

test('a page left open shows when polls stop, a sent file, and a far year', async (t) => {
  const files = { 'state/workspace/report.txt': 'the report' };
  const world = await startWorld(t, { telegram: true, files });
  world.model.script(call('send_file', { path: 'report.txt' }));
  world.telegram.receive({ from: MARTA_ID, name: 'Marta', text: 'send it' });
  await world.poll();
  await world.chat('/remind 2099-05-01 09:00 renew the passport');
  const { page, sees, go } = await open(t, world);
  await go('Reminders');
  await sees(/May 1, 2099/);
  await go('Conversations');
  await page.getByRole('link', { name: 'Marta' }).click();
  await sees('file: report.txt');

  await page.clock.install();
  await go('Overview');
  await sees('receiving');
  await page.clock.runFor(6 * MINUTE);
  await sees('1 problem');
  await sees('Is cron or serve running?');
});

test('a found message and a logged call open in view, with what followed them', async (t) => {
  const world = await startWorld(t, { settings: { CONTEXT_TOKENS: 32_768 } });
  const calls = Array.from({ length: 20 }, (_, n) => call('list_dir', { path: `d${n}` }).calls[0]);
  world.model.script({ calls }, 'They are all missing.');
  await world.chat('look for folders', ...Array(40).fill('/usage'));
  const { page, sees, go } = await open(t, world);
  const isInView = (text) => page.locator('li[aria-current]', { hasText: text })
    .evaluate((item) => item.getBoundingClientRect())
    .then(({ top }) => top > 0 && top < page.viewportSize().height);
  await page.getByRole('searchbox').fill('folders');
  await page.keyboard.press('Enter');
  await sees('1 message with');
  await page.getByRole('link', { name: 'look for folders' }).click();
  assert.ok(await isInView('look for folders'));
  await sees('They are all missing.');
  await go('Audit log');
  await page.getByRole('link', { name: 'd19' }).click();
  assert.ok(await isInView('d19'));
});

test('a run shows its steps while it is still going', async (t) => {
  const world = await startWorld(t);
  const { sees, go } = await open(t, world);
  let see;
  const seen = new Promise((resolve) => (see = resolve));
  world.model.script(seen.then(() => call('list_dir', { path: 'garden' })), { hang: true });
  world.start(['chat'], { input: 'look around\n' });
  await go('Flight recorder');
  await sees('running');
  await go('Audit log');
  await sees('No such calls yet');
  see();
  await sees('garden');
});

test('the link logs in from another site, and no other port learns of it', async (t) => {
  const world = await startWorld(t);
  const { link, origin, token } = await startDashboard(world);
  const seen = [];
  const notes = http.createServer(({ url, headers }, response) => {
    seen.push(url, headers);
    response.setHeader('content-type', 'text/html').end(`<a href="${link}">My agent</a>`);
  });
  await once(notes.listen(0, '127.0.0.1'), 'listening');
  const page = await browser.newPage();
  t.after(() => page.close().then(() => notes.close()));
  await page.goto(`http://localhost:${notes.address().port}/`);
  await page.getByRole('link').click();
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
  assert.equal(page.url(), `${origin}/`);

  await page.goto(`http://127.0.0.1:${notes.address().port}/`);
  seen.push(await page.evaluate('[document.cookie, { ...localStorage }]'));
  assert.ok(!JSON.stringify(seen).includes(token));
  assert.deepEqual(await page.context().cookies(), []);
  await page.goto(`${origin}/?token=wrong`);
  await page.goto(origin);
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
});

test('a search lists 50 messages, by its first 12 words', async (t) => {
  const world = await startWorld(t);
  await fillBigHome(world, { messages: 2000, turns: 10 });
  const words = Array.from({ length: 13 }, (_, n) => `w${n}`);
  await world.chat(words.slice(0, 12).join(' '));
  const { data } = await startDashboard(world);
  const { messages, is_cut } = await data('search?q=dinner');
  assert.deepEqual([messages.length, is_cut], [50, true]);
  assert.equal((await data(`search?q=${words.join('+')}`)).messages.length, 1);
});

test("a run's diff is cut at 200 files or 1 MiB", async (t) => {
  for (const [command, ending] of [
    ['for n in $(seq 201); do echo a > $n.txt; done', /\+a\n… and 1 more\n$/],
    ['for n in $(seq 30); do seq 9000 > $n.log; done', /\n\+?\d*…$/],
  ]) {
    const world = await startWorld(t);
    const { data } = await startDashboard(world);
    world.model.script(call('run_shell', { command }));
    await world.chat('make files');
    const { diff } = (await data('turns/1')).turn;
    assert.match(diff.slice(-100), ending);
    assert.ok(Buffer.byteLength(diff) <= (1 << 20) + 3);
  }
});

test('the 129th connection is closed, and a stalled or endless body is dropped', async (t) => {
  const world = await startWorld(t);
  const { port, token, request } = await startDashboard(world);
  const connect = (text) => {
    const socket = net.connect(port, '127.0.0.1').on('error', () => {}).resume();
    t.after(() => socket.destroy());
    socket.write(text);
    return socket;
  };
  const ends = (socket) => new Promise((resolve) => socket.on('close', resolve));
  const head = (line) =>
    `${line} HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nAuthorization: Bearer ${token}\r\n`;
  const post = `${head('POST /api/panic')}Transfer-Encoding: chunked\r\n\r\n`;
  const chunk = (text) => `${text.length.toString(16)}\r\n${text}\r\n`;
  const dripping = connect(post);
  const drip = setInterval(() => dripping.write(chunk(' ')), 200);
  t.after(() => clearInterval(drip));
  const silent = Array.from({ length: 127 }, () => connect(`${head('GET /logo.svg')}\r\n`));
  await Promise.all(silent.map((socket) => once(socket, 'data')));
  const gone = [dripping, ...silent].map(ends);
  await assert.rejects(request('/logo.svg'), { code: /ECONNRESET|EPIPE/ });
  await Promise.all(gone);
  await ends(connect(post + chunk(`{}${' '.repeat(1 << 20)}`) + chunk('')));
  assert.equal(JSON.parse((await request('/api/shell')).text).panic, false);
});
