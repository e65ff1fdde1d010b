// Setting mail up, a server that fails, and the job that waits for a mail.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { after, before, test } from 'node:test';
import { MAIL_PASSWORD, startMail } from '../../support/mail.js';
import { use } from '../../support/tools.js';
import { MARTA, MARTA_ID, MINUTE, RUI_ID, call, startWorld } from '../../support/world.js';

let mail;
before(async () => (mail = await startMail()));
after(() => mail.close());

/** A server that says its greeting, and answers each command with what `answer` gives. */
async function startImpostor(t, answer) {
  const heard = [];
  const server = net.createServer((socket) => {
    socket.on('error', () => {}).write('* OK ready\r\n');
    socket.on('data', (bytes) => {
      heard.push(String(bytes));
      socket.write(answer(...String(bytes).trim().split(' ')));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return { heard, port: server.address().port };
}

test('init finds the servers of the common providers, without connecting', async (t) => {
  const world = await startWorld(t);
  const mailSettings = () =>
    [
      ...world
        .read('.env')
        .matchAll(/^(?:IMAP_URL|SMTP_URL|MAIL_PASSWORD|MAIL_TOKEN_COMMAND)=(.+)/gm),
    ]
      .map(([, value]) => value)
      .sort();
  /** Answers the questions about mail, and takes the offer of all others. */
  async function init(answers) {
    const run = world.start(['init', '--owner', MARTA, '--whatsapp', 'none'], { input: null });
    let answered = 0;
    const timer = setInterval(() => {
      if (run.stdout.length === answered || !run.stdout.endsWith(': ')) return;
      answered = run.stdout.length;
      const isMail = run.stdout.includes('Your e-mail address');
      run.stdin.write(`${(isMail && answers.shift()) || ''}\n`);
    }, 5);
    const { stdout } = await run.done.finally(() => clearInterval(timer));
    return stdout;
  }
  for (const [answers, advice, expected] of [
    [
      ['Marta <Marta@GMail.com>', 'abcd'],
      /app password/,
      ['abcd', 'imaps://imap.gmail.com', 'smtps://smtp.gmail.com'],
    ],
    [
      ['marta@me.com', 'efgh'],
      /app-specific/,
      ['efgh', 'imaps://imap.mail.me.com', 'smtp://smtp.mail.me.com:587'],
    ],
    [
      ['marta@hotmail.co.uk', 'get-token'],
      /OAuth/,
      ['get-token', 'imaps://outlook.office365.com', 'smtp://smtp-mail.outlook.com:587'],
    ],
    [
      ['marta', 'marta@silva.example', 'f', 'abcd'],
      /expected an address/,
      ['abcd', 'imaps://imap.fastmail.com', 'smtps://smtp.fastmail.com'],
    ],
    [
      ['marta@own.example', '', 'https://own.example', '', '', 'abcd'],
      /expected a server/,
      ['abcd', 'imaps://imap.own.example', 'smtps://smtp.own.example'],
    ],
  ]) {
    assert.match(await init(answers), advice);
    assert.deepEqual(mailSettings(), expected);
  }
});

test('doctor logs in to both servers, and names what is wrong', async (t) => {
  const world = await startWorld(t);
  const findings = async (settings) => {
    world.set({ ...mail.settings, MAIL_TOKEN_COMMAND: undefined, ...settings });
    return (await world.run(['doctor'])).stdout.match(/^\w+ +mail .*/gm).join('\n');
  };
  fs.copyFileSync(mail.settings.SSL_CERT_FILE, `${world.userHome}/ca.pem`);
  assert.match(await findings({ SSL_CERT_FILE: '~/ca.pem' }), /^ok .*imaps:.*5 folders\nok .*smtp:/);
  assert.match(
    await findings({ MAIL_PASSWORD: 'not-the-password' }),
    /^(FAIL .*refused the login; check MAIL_USER and MAIL_PASSWORD. See docs\S+\n?){2}$/,
  );
  assert.match(
    await findings({ SSL_CERT_FILE: undefined }),
    /^(FAIL .*certificate .* cannot be trusted.*\n?){2}$/,
  );
  assert.deepEqual(mail.sent(), []);
});

test('a failing server ends a call with its cause', async (t) => {
  const world = await startWorld(t);
  const cause = async (settings) => {
    world.set({ ...mail.settings, MAIL_TOKEN_COMMAND: undefined, ...settings });
    return (await use(world, 'search_mail', {})).result;
  };
  const otherName = mail.settings.IMAP_URL.replace('127.0.0.1', 'localhost');
  assert.match(await cause({ IMAP_URL: otherName }), /certificate of localhost cannot be trusted/);
  assert.match(await cause({ IMAP_URL: new URL(otherName).host }), /certificate of localhost/);
  assert.match(await cause({ SSL_CERT_FILE: '/no/such.pem' }), /SSL_CERT_FILE is no readable/);
  assert.match(await cause({ MAIL_TOKEN_COMMAND: 'false' }), /MAIL_TOKEN_COMMAND: /);
  assert.match(await cause({ IMAP_URL: 'imap://127.0.0.1:9' }), /IMAP_URL.*connect/);

  const wary = await startImpostor(t, (tag, command) =>
    `${tag} ${command === 'LOGIN' ? 'NO [ALERT] Use an app password' : 'OK'}\r\n`);
  assert.match(
    await cause({ IMAP_URL: `imap://127.0.0.1:${wary.port}` }),
    /refused the login; check MAIL_USER and MAIL_PASSWORD. It said: Use an app password$/,
  );

  // It lets curl, whose tags begin with a letter, log in, and then falls silent.
  const { heard, port } = await startImpostor(t, (tag) =>
    /^A\d+$/.test(tag) ? `${tag} OK\r\n` : '',
  );
  // curl takes 127.1 for this machine, while cronclaw treats it like any other host.
  assert.match(await cause({ IMAP_URL: `imap://127.1:${port}` }), /offers no TLS/);
  assert.ok(!heard.join().includes(MAIL_PASSWORD));
  world.env = world.fastClock(20);
  assert.match(await cause({ IMAP_URL: `imap://127.0.0.1:${port}` }), /did not answer in time/);
  assert.match(heard.join(), /LOGIN/);
});

test("another owner can neither read the first one's mail nor send as them", async (t) => {
  const world = await startWorld(t, { telegram: true, settings: mail.settings });
  world.set({ OWNERS: `telegram:${MARTA_ID},telegram:${RUI_ID}` });
  const attachments = [{ name: 'a.txt', type: 'text/plain', data: 'Biopsy' }];
  mail.deliver({ subject: 'Biopsy', attachments });
  assert.match((await use(world, 'search_mail', {})).result, /id=m1 [^]*Biopsy/);
  const resultsForRui = async (...steps) => {
    world.model.script({ calls: steps.flatMap(({ calls }) => calls) });
    world.telegram.receive({ from: RUI_ID, name: 'Rui', text: 'any mail?' });
    await world.poll();
    return world.model.requests.at(-1).results.map(({ text }) => text);
  };
  const steps = [
    call('search_mail'),
    call('read_mail', { id: 'm1' }),
    call('send_file', { path: 'm1/1' }),
    call('file_mail', { id: 'm1', action: 'trash' }),
    call('send_mail', { to: 'ana@example.org', subject: 'Hi', body: 'Hi' }),
    call('schedule_job', { prompt: 'Tell me.', watch: 'mail:biopsy' }),
  ];
  const results = await resultsForRui(...steps);
  assert.equal(results.length, steps.length);
  for (const result of results) assert.match(result, /the mailbox is the first owner's/);

  world.set({ OWNER_NAMES: `Marta=telegram:${MARTA_ID},Marta=telegram:${RUI_ID}` });
  assert.match((await resultsForRui(call('search_mail', { query: 'biopsy' })))[0], /Biopsy/);
});

test('a watch wakes the model only for a new match, and idle polls stay offline', async (t) => {
  const world = await startWorld(t, { telegram: true, settings: mail.settings });
  const say = (text, from = MARTA_ID) => (world.telegram.receive({ from, text }), world.poll());
  const look = () => (world.travel(15 * MINUTE), world.run(['poll']));
  const landlord = { from: 'Mr Lobo <lobo@flats.example>' };
  mail.deliver({ ...landlord, subject: 'Old', at: Date.now() - MINUTE });
  await world.poll();
  await say('hi', RUI_ID);
  assert.deepEqual(
    world.model.requests[0].tools.filter((name) => name.includes('mail')),
    [],
  );
  world.model.script(
    call('schedule_job', { prompt: 'Tell me what he wants.', watch: 'mail:from:lobo' }),
  );
  await say('tell me when the landlord writes');
  await say('yes');
  const asked = world.model.requests.length;
  const logins = mail.logins();
  await world.poll();
  assert.equal(mail.logins(), logins);

  mail.deliver({ subject: 'Sale', at: world.now() });
  await look();
  assert.equal(world.model.requests.length, asked);
  mail.deliver({ ...landlord, subject: 'Boiler', body: 'Friday at ten?', at: world.now() });
  world.set({ MAIL_PASSWORD: 'not-the-password' });
  for (let i = 0; i < 6; i++) await look();
  const texts = () => world.telegram.sent.map(({ text }) => text);
  assert.equal(
    texts().filter((text) => /cannot check your mail.*refused the login/.test(text)).length,
    1,
  );

  world.set({ MAIL_PASSWORD });
  world.model.script('Mr Lobo offers Friday at ten.');
  await look();
  await look();
  assert.equal(world.model.requests.length, asked + 1);
  const { prompt } = world.model.requests.at(-1);
  assert.match(prompt, /Boiler \| Friday at ten\?/);
  assert.doesNotMatch(prompt, /Old \||Sale/);
  assert.match(texts().at(-1), /Mr Lobo offers Friday/);
});
