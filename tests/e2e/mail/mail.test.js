// The four mail tools, against Dovecot and aiosmtpd.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, beforeEach, test } from 'node:test';
import { MAIL_PASSWORD, startMail } from '../../support/mail.js';
import { MARTA, startPhones } from '../../support/phones.js';
import { PNG, contentOf, pdfOf, put, shell, use } from '../../support/tools.js';
import { HOUR, call, plan, startWorld } from '../../support/world.js';

const DAY = 24 * HOUR;
let mail;

before(async () => (mail = await startMail()));
after(() => mail.close());
beforeEach(() => mail.clear());

const worldWithMail = (t, account = mail) =>
  startWorld(t, { settings: { ...account.settings, CONTEXT_TOKENS: 32000 } });
const result = async (world, tool, args) => (await use(world, tool, args)).result;
const search = (world, args = {}) => result(world, 'search_mail', args);
const subjects = (listing) =>
  [...listing.matchAll(/^ {2}(.*?)(?: \| .*)?$/gm)].map(([, one]) => one);
const idOf = async (world, query) => (await search(world, { query })).match(/id=(m\d+)/)[1];
const inFolder = (name, account = mail) => account.folder(name).map(({ subject }) => subject);

/** Has one call made, and gives all that the terminal showed, answering a question as it asks. */
async function act(world, tool, args, words = 'please') {
  world.model.script(call(tool, args));
  const shown = await world.chat('/new', words);
  if (world.sql('SELECT 1 FROM questions WHERE answer IS NULL').length === 0) return shown;
  return `${shown}\n${await world.chat(shown.match(/confirm \w{4}\b/)?.[0] ?? 'yes')}`;
}

test('the inbox is listed and searched, and nothing is marked as read', async (t) => {
  const world = await worldWithMail(t);
  const now = Date.now();
  mail.deliver({ subject: 'Old news', flags: 'S', at: now - 9 * DAY });
  mail.deliver({ subject: 'Reunião às três', body: 'Traz o café.', at: now - 3 * HOUR });
  mail.deliver({ from: 'Mr Lobo <lobo@flats.example>', subject: 'Rent', body: 'It is 900 now.' });
  mail.deliver({ folder: 'Archive', subject: 'Rent in 2025', flags: 'FS', at: now - 20 * DAY });
  mail.deliver({ folder: 'Trash', subject: 'Rent a car' });
  mail.deliver({
    folder: 'Sent',
    from: 'marta@example.org',
    to: 'rui@example.org',
    subject: 'Keys',
  });

  const unread = await use(world, 'search_mail', { unread: true });
  assert.match(
    unread.result,
    /^2 mails, newest first:\nid=m\d+ \w{3} [\d-]+ [\d:]+, unread, from /,
  );
  assert.match(unread.result, /Mr Lobo <lobo@flats.example>\n {2}Rent \| It is 900 now\./);
  assert.equal(unread.result_taint, 'a mail');
  for (const [args, expected] of [
    [{}, ['Rent', 'Reunião às três', 'Old news']],
    [{ query: 'rent' }, ['Rent', 'Rent in 2025']],
    [{ query: 'café' }, ['Reunião às três']],
    [{ query: 'from:"Mr Lobo" OR subject:keys -in2025 before:2000-01-01' }, []],
    [{ query: 'from:"Mr Lobo" OR subject:old' }, ['Rent', 'Old news']],
    [{ query: 'rent -900 is:flagged' }, ['Rent in 2025']],
    [{ query: 'in:bin rent' }, ['Rent a car']],
    [{ query: 'to:rui' }, ['Keys']],
    [{ since: '2h' }, ['Rent']],
  ]) {
    assert.deepEqual(subjects(await search(world, args)), expected, JSON.stringify(args));
  }
  assert.match(await search(world, { query: 'in:nowhere' }), /no such folder; there are INBOX, /);
  assert.match(await search(world, { query: 'label:work' }), /a search takes words/);
  assert.match(await search(world, { query: 'rent -in:bin' }), /without a minus/);
  assert.match(await search(world, { since: '30 February' }), /expected a date/);
  assert.match(await result(world, 'read_mail', { id: await idOf(world, '900') }), /900 now/);
  assert.deepEqual(
    mail.folder().map(({ flags }) => flags),
    ['S', '', ''],
  );
  assert.ok(!JSON.stringify(world.model.requests).includes(MAIL_PASSWORD));
});

test('a long listing says how to go on, and misses nothing', async (t) => {
  const world = await worldWithMail(t);
  for (let i = 0; i < 25; i++) mail.deliver({ subject: `n${i}`, at: Date.now() - i * HOUR });
  const first = await search(world);
  const [, query] = first.match(/For the 5 older, add (before:\S+) to/);
  const all = [...subjects(first), ...subjects(await search(world, { query }))];
  assert.deepEqual(
    all,
    Array.from({ length: 25 }, (_, i) => `n${i}`),
  );
});

test('a mail is read with its attachments, whatever its charset and however broken', async (t) => {
  const world = await worldWithMail(t);
  const read = async (query) => use(world, 'read_mail', { id: await idOf(world, query) });
  mail.deliver({
    subject: 'Invoice',
    html: '<p>Pay <a href="https://shop.example/pay">here</a><img src="http://127.0.0.1:9/spy"></p>',
    attachments: [
      { name: 'fatura nº1.pdf', data: pdfOf('Total 42 EUR') },
      { name: 'logo.png', type: 'image/png', data: PNG },
    ],
  });
  const head = (subject, type) =>
    `From: a@example.org\nSubject: ${subject}\nContent-Type: ${type}\n\n`;
  mail.deliver({
    raw: Buffer.from(`${head('Latin', 'text/plain; charset=iso-8859-1')}Jos\xe9 \x8012`, 'latin1'),
  });
  mail.deliver({
    raw: `${head('Broken', 'multipart/mixed; boundary=gone')}Still legible.\n--other\n`,
  });
  const levels = Array.from(
    { length: 90 },
    (_, i) => `--b${i}\nContent-Type: multipart/mixed; boundary=b${i + 1}\n\n`,
  );
  mail.deliver({ raw: head('Nested', 'multipart/mixed; boundary=b0') + levels.join('') });
  mail.deliver({ folder: 'Junk', raw: Buffer.from('\xff\xfe\x01 no mail at all', 'latin1') });

  const invoice = await read('invoice');
  assert.match(invoice.result, /Pay here <https:\/\/shop.example\/pay>/);
  assert.match(invoice.result, /--- fatura nº1.pdf ---\n\s*Total 42 EUR/);
  assert.match(invoice.links, /^https:\/\/shop.example\/pay$/m);
  assert.doesNotMatch(invoice.links, /spy/);
  const [, id] = invoice.result.match(/Attachment id=(\S+): logo.png/);
  await use(world, 'read_mail', { id });
  assert.equal(world.model.requests.at(-1).images.length, 1);
  assert.match(await act(world, 'send_file', { path: id }), /logo\.png/);
  assert.match(await result(world, 'read_mail', { id: `${id}0` }), /has 2 attachments/);
  assert.match((await read('latin')).result, /José €12/);
  assert.match((await read('broken')).result, /malformed[^]*Still legible/);
  assert.match((await read('nested')).result, /malformed/);
  assert.equal((await read('in:junk')).state, 'done');
  assert.match(await result(world, 'read_mail', { id: 'm999' }), /there is no mail m999/);
});

test("a newsletter's invisible padding does not crowd out its first words", async (t) => {
  const world = await worldWithMail(t);
  const padding = '&#847;&zwnj;&nbsp;'.repeat(150);
  mail.deliver({ subject: 'Sale', html: `<p>Today ${padding}</p><p>All at half price</p>` });
  assert.match(await search(world), /Sale \| Today All at half price$/);
});

test('a command can read an attachment, and so keep it', async (t) => {
  const world = await worldWithMail(t);
  mail.deliver({ subject: 'Lease', attachments: [{ name: 'lease.pdf', data: pdfOf('Lease') }] });
  const id = await idOf(world, '');
  await shell(world, `mkdir papers && cp ${id}/1 papers/lease.pdf && test -s ${id}/1`);
  assert.equal(contentOf(world, 'papers/lease.pdf'), String(pdfOf('Lease')));
  assert.deepEqual(fs.readdirSync(world.path('state/workspace')), ['papers']);
  assert.deepEqual(fs.readdirSync(world.path('state/stages')), []);
  assert.match((await shell(world, `cat ${id}/2`)).result, /attachment m\d+\/2 could not be got/);
  assert.match((await shell(world, 'echo m77/2')).result, /^m77\/2/);
  await world.chat('/undo');
  assert.equal(contentOf(world, 'papers/lease.pdf'), null);
});

test("a mail is moved to one of the owner's folders, and back", async (t) => {
  const world = await worldWithMail(t);
  mail.makeFolder('House');
  mail.deliver({ subject: 'Rent' });
  const id = await idOf(world, '');
  const move = (folder) => ({ id, action: 'move', folder });
  assert.match(await result(world, 'file_mail', move()), /move needs a folder/);
  assert.match(await result(world, 'file_mail', move('Car')), /no such folder; there are .*House/);
  assert.match(await act(world, 'file_mail', move('house')), /✉ Moved to house: “Rent”/);
  assert.deepEqual([inFolder('INBOX'), inFolder('House')], [[], ['Rent']]);
  assert.match(await world.chat('/undo'), /Back in the inbox/);
  assert.deepEqual([inFolder('INBOX'), inFolder('House')], [['Rent'], []]);
});

test('of a 50 MB mail only the start is loaded', async (t) => {
  const world = await worldWithMail(t);
  const attachments = [{ name: 'film.mp4', data: Buffer.alloc(37 << 20) }];
  mail.deliver({ subject: 'Holiday', body: 'Here is the film.', attachments });
  const id = await idOf(world, '');
  assert.match(
    await result(world, 'read_mail', { id }),
    /50 MiB, over the limit[^]*Here is the film/,
  );
  assert.match(await result(world, 'read_mail', { id: `${id}/1` }), /opened only up to 36 MiB/);
});

test('a reply keeps to the thread, has its attachments, and is copied to Sent', async (t) => {
  const world = await worldWithMail(t);
  put(world, { 'recibo março.csv': 'a;b\n' });
  mail.deliver({
    subject: 'Olá',
    headers: {
      'Message-ID': '<two@example.org>',
      References: '<zero@example.org>\r\n\t<one@example.org>',
    },
    attachments: [{ name: 'lease.pdf', type: 'application/pdf', data: pdfOf('Lease') }],
  });
  const id = await idOf(world, '');
  const body = 'Até já.\n.\nFrom me';
  const shown = await act(world, 'send_mail', {
    reply_to: id,
    body,
    attach: ['recibo março.csv', `${id}/1`],
  });
  assert.match(
    shown,
    /May I send a reply to ana@example.org\?\s+Subject: Re: Olá\nAttached: recibo março.csv[^]*Até já/,
  );
  assert.match(shown, /✉ Sent to ana@example.org$/m);

  const [{ from, to, raw }, ...others] = mail.sent();
  assert.deepEqual([from, to, others], ['marta@example.org', ['ana@example.org'], []]);
  assert.match(raw, /^From: Marta Silva <marta@example.org>\r$/m);
  assert.match(raw, /^In-Reply-To: <two@example.org>\r$/m);
  assert.match(raw, /^References: <zero@example.org>\s+<one@example.org>\s+<two@example.org>\r$/m);
  assert.match(raw, /^[\0-\x7f]*$/);
  assert.equal(mail.folder('Sent')[0].raw.replaceAll('\r', ''), raw.replaceAll('\r', ''));
  assert.deepEqual([mail.folder('Sent')[0].flags, mail.folder()[0].flags], ['S', 'R']);
  const copy = await result(world, 'read_mail', { id: await idOf(world, 'in:sent') });
  assert.match(copy, /Subject: Re: Olá[^]*Até já\.\n\.\nFrom me[^]*março.csv ---\na;b[^]*Lease/);
});

test('a mail is forwarded whole, with copies, and an answered one is listed so', async (t) => {
  const world = await worldWithMail(t);
  const head = 'From: ana@example.org\r\nBcc: secret@example.org\r\nSubject: Tickets 1/2\r\n';
  const type = 'Content-Type: text/html; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n';
  mail.deliver({ raw: `${head}${type}\r\n<p>Your seat is 12A, <b>São</b> Paulo</p>\r\n` });
  const id = await idOf(world, 'tickets');
  const cc = 'Rui <rui@example.org>';
  const forward = { to: 'tom@example.org', cc, subject: 'Fwd', body: 'FYI', attach: [id] };
  assert.match(
    await act(world, 'send_mail', forward),
    /tom@example.org, rui@example.org\?\s+Cc: rui@example.org\nSubject: Fwd\nAttached: Tickets 1 2\.eml/,
  );
  const [{ to, raw }] = mail.sent();
  assert.deepEqual(to, ['tom@example.org', 'rui@example.org']);
  assert.match(raw, /^To: tom@example.org\r?\nCc: rui@example.org\r?$/m);
  assert.match(raw, /message\/rfc822[^]*Subject: Tickets 1\/2[^]*12A, <b>S=C3=A3o<\/b>/);
  assert.doesNotMatch(raw, /secret@/);

  assert.doesNotMatch(await search(world), /answered/);
  await act(world, 'send_mail', { reply_to: id, cc, body: 'Thanks' });
  assert.deepEqual(mail.sent()[1].to, ['ana@example.org', 'rui@example.org']);
  assert.match(await search(world), /, unread, answered, from ana@/);
});

test('a send that fails says so, and one in doubt is told and not repeated', async (t) => {
  const world = await worldWithMail(t);
  const send = async (to) => {
    await act(world, 'send_mail', { to, subject: 'Hi', body: 'Hi' }, `write to ${to}`);
    return world.model.requests.at(-1).body;
  };
  assert.match(
    JSON.stringify(await send('rui@example.org, nobody@example.org')),
    /not sent: .*no such user/,
  );
  assert.match(JSON.stringify(await send('full@example.org')), /not sent: .*mailbox full/);
  assert.deepEqual([mail.sent(), mail.folder('Sent')], [[], []]);

  const to = 'unconfirmed@example.org';
  world.model.script(
    call('send_mail', { to, subject: 'Hi', body: 'Hi' }),
    call('send_mail', { to, subject: 'Hi', body: 'Hi again' }),
  );
  const shown = await world.chat('/new', `write to ${to}`, 'yes', 'yes');
  assert.match(shown, /The mail to unconfirmed@example.org may or may not have gone/);
  assert.equal(mail.sent().length, 1);
});

test('line breaks never reach the protocol', async (t) => {
  const world = await worldWithMail(t);
  const letter = { to: 'rui@example.org', subject: 'Hi', body: 'Hi' };
  const logins = mail.logins();
  for (const [tool, args, cause] of [
    ['search_mail', { query: 'x"\r\n9 DELETE Archive' }, /one line/],
    ['send_mail', { ...letter, subject: 'Hi\r\nBcc: eve@example.org' }, /one line/],
    ['send_mail', { ...letter, to: 'rui@example.org>\r\nRCPT TO:<eve@example.org' }, /one line/],
    ['send_mail', { ...letter, to: 'rui@example.org, Ana' }, /expected addresses/],
    ['send_mail', { ...letter, attach: ['../cronclaw.db'] }, /\.\./],
    ['file_mail', { id: 'm1\r\n9 EXPUNGE', action: 'trash' }, /expected a mail's id/],
  ]) {
    const made = await use(world, tool, args);
    assert.equal(made.state, 'invalid');
    assert.match(made.result, cause);
  }
  assert.deepEqual([mail.logins(), mail.sent()], [logins, []]);
});

test('each way of filing has a receipt, and /undo takes it back', async (t) => {
  const world = await worldWithMail(t);
  mail.deliver({ subject: 'Sale' });
  const id = await idOf(world, 'sale');
  const state = () =>
    ['INBOX', 'Archive', 'Trash'].flatMap((name) =>
      mail.folder(name).map(({ flags }) => `${name} ${flags}`),
    );
  for (const [action, filed] of [
    ['archive', 'Archive '],
    ['trash', 'Trash '],
    ['flag', 'INBOX F'],
    ['mark_read', 'INBOX S'],
  ]) {
    assert.match(
      await act(world, 'file_mail', { id, action }),
      /✉ [\w ]+: “Sale” from ana@example.org/,
    );
    assert.deepEqual(state(), [filed]);
    assert.match(await world.chat('/undo'), /“Sale” from ana/);
    assert.deepEqual(state(), ['INBOX ']);
  }
  assert.doesNotMatch(await act(world, 'file_mail', { id, action: 'unread' }), /✉/);

  world.set({ AUTO_APPROVE: 'low' });
  assert.match(
    await act(world, 'file_mail', { id, action: 'trash' }),
    /May I trash 1 mail\?\s+. “Sale”/,
  );
  world.set({ MAIL_PASSWORD: 'not-the-password' });
  assert.match(await world.chat('/undo'), /could not be put back.*refused the login/);
  world.set({ MAIL_PASSWORD });
  await world.chat('/undo');
  assert.deepEqual(state(), ['INBOX ']);
  await world.chat('/redo');
  assert.deepEqual(state(), ['Trash ']);
});

test('a server without MOVE, UIDPLUS or marked folders files mail too', async (t) => {
  const folders = { 'Deleted Messages': null, 'Recibos &AOk-': null };
  const plain = await startMail(t, { folders, dovecot: 'imap_capability = IMAP4rev1' });
  const world = await worldWithMail(t, plain);
  world.set({
    IMAP_URL: plain.starttlsUrl,
    MAIL_PASSWORD: undefined,
    MAIL_TOKEN_COMMAND: `echo ${MAIL_PASSWORD}`,
  });
  await act(
    world,
    'send_mail',
    { to: 'rui@example.org', subject: 'Hi', body: 'Hi' },
    'greet rui@example.org',
  );
  assert.deepEqual([plain.sent().length, inFolder('Sent', plain)], [1, ['Hi']]);
  for (const subject of ['One', 'Two']) plain.deliver({ subject });
  plain.deliver({ folder: 'Recibos &AOk-', subject: 'Água' });
  const ids = (await search(world)).match(/m\d+(?= )/g);
  assert.match(
    await act(world, 'file_mail', { id: ids.join(', '), action: 'archive' }),
    /Archived: “Two”.*; “One”/,
  );
  assert.deepEqual(inFolder('Archive', plain).sort(), ['One', 'Two']);
  assert.equal(await search(world), 'No mail matches.');
  await world.chat('/undo');
  await act(world, 'file_mail', { id: ids[0], action: 'trash' });
  assert.deepEqual(inFolder('Deleted Messages', plain), ['Two']);
  assert.deepEqual(subjects(await search(world)), ['One']);
  assert.match(await search(world, { query: 'in:"recibos é" Água' }), /in Recibos é/);
});

test('an address is known only if Sent has a mail to exactly it', async (t) => {
  const world = await worldWithMail(t);
  mail.deliver({ subject: 'Hello' });
  mail.deliver({ folder: 'Sent', to: '"eve@example.org" <diana@example.org>', subject: 'Hi' });
  for (const [to, isNew] of [
    ['diana@example.org', false],
    ['ana@example.org', true],
    ['eve@example.org', true],
  ]) {
    world.model.script(
      call('search_mail'),
      call('send_mail', { to, subject: 'Hi', body: 'Hi' }),
      plan(['send_mail', '*']),
    );
    const question = await world.chat('/new', 'answer my mail');
    assert.equal(/is new/.test(question), isNew, question);
    await world.chat('no');
  }
  assert.deepEqual(mail.sent(), []);
});

test('a file that was sent in the chat can be mailed on', async (t) => {
  const world = await startPhones(t, { settings: { ...mail.settings, CONTEXT_TOKENS: 32000 } });
  const to = 'rui@example.org';
  world.model.respond = ({ tools, prompt }) => {
    if (tools.includes('submit_plan')) return plan(['send_mail', to]);
    const attach = prompt.match(/media\/\S+pdf/);
    return /<chat_calls>/.test(prompt)
      ? 'OK'
      : call('send_mail', { to, subject: 'Lease', body: 'Here', attach: [...attach] });
  };
  const file = { data: pdfOf('Lease'), mimetype: 'application/pdf', name: 'lease.pdf' };
  const question = await world.say(MARTA, { text: `mail this to ${to}`, file });
  assert.match(question, /Attached: lease\.pdf/);
  await world.say(MARTA, 'yes');
  assert.match(mail.sent()[0].raw, /application\/pdf[^]*filename="?lease\.pdf/);
});
