// Setting a calendar up, the briefing, and what hosted servers do that Radicale does not.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { buffer, text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { CALENDAR_PASSWORD, CALENDAR_USER, ics, startCalendar } from '../../support/calendar.js';
import { startMail } from '../../support/mail.js';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { use } from '../../support/tools.js';
import { MARTA as NUMBER, startWorld } from '../../support/world.js';

const calendar = await startCalendar();
after(() => calendar.close());

test('init offers the server of the mail provider, without connecting', async (t) => {
  const world = await startWorld(t);
  async function init(address, answers) {
    world.set({ MAIL_ADDRESS: address, MAIL_PASSWORD: 'app-password' });
    const run = world.start(['init', '--owner', NUMBER, '--whatsapp', 'none'], { input: null });
    let answered = 0;
    const timer = setInterval(() => {
      if (run.stdout.length === answered || !/[:\]] $/.test(run.stdout)) return;
      answered = run.stdout.length;
      run.stdin.write(`${(run.stdout.includes('see your calendar') && answers.shift()) || ''}\n`);
    }, 5);
    await run.done.finally(() => clearInterval(timer));
    return [...world.read('.env').matchAll(/^CALENDAR\w+=(.+)/gm)].map(([, one]) => one).sort();
  }
  assert.deepEqual(await init('marta@icloud.com', ['y']), [
    'app-password',
    'https://caldav.icloud.com',
    'marta@icloud.com',
  ]);
  const link = 'http://127.0.0.1:9/private/basic.ics';
  assert.deepEqual(await init('marta@gmail.com', ['y', 'calendar', link]), [link]);
  const own = ['https://127.0.0.1:9', 'marta', 'other-password'];
  assert.deepEqual(await init('marta@icloud.com', ['y', ...own]), own);
});

test('doctor logs in, and an idle poll does not', async (t) => {
  const world = await startPhones(t, { settings: calendar.settings });
  const requests = calendar.requests();
  await world.poll();
  assert.equal(calendar.requests(), requests);
  const doctor = async () => (await world.run(['doctor'])).stdout;
  assert.match(await doctor(), /read 1 calendar[^]*new events go to "Personal".*does not send/);
  world.set({ CALENDAR_PASSWORD: 'not-the-password' });
  assert.match(await doctor(), /calendar server refused the login/);
});

test("the first owner's briefing has today's events and the unread mail", async (t) => {
  const mail = await startMail(t);
  const data = ics({ SUMMARY: 'Flight', DTSTART: '20270301T060000Z' });
  mail.deliver({ attachments: [{ name: 'a.ics', type: 'text/calendar', data }] });
  await calendar.put('dentist', { SUMMARY: '*Dentist*', DTSTART: '20270211T093000Z' });
  await calendar.put('later', { SUMMARY: 'Later', DTSTART: '20270212T000000Z' });
  const OWNERS = `telegram:${MARTA},telegram:${RUI}`;
  const settings = { ...mail.settings, ...calendar.settings, OWNERS, BRIEFING_TIME: '08:00' };
  const world = await startPhones(t, { at: '2027-02-11T07:00:00Z', settings });
  world.travel('2027-02-11T08:00:00Z');
  assert.match(await world.heard(MARTA), /February\n\n. 09:30 \*Dentist\*\n\n1 unread mail\.\n/);
  assert.doesNotMatch(world.textsTo(RUI).join(), /Dentist|unread/);
  assert.equal(await world.heard(MARTA), '');
  assert.equal(world.model.requests.length, 0);
  await world.say(MARTA, 'where is that?');
  assert.match(JSON.stringify(world.model.requests[0].body), /<untrusted[^<]*Dentist/);

  await use(world, 'search_mail', { unread: true });
  assert.match((await use(world, 'save_event', { file: 'm1/1' })).result, /Added: Flight/);

  world.set({ CALENDARS: 'https://127.0.0.1:9' });
  world.travel('2027-02-12T08:00:00Z');
  assert.match(await world.heard(MARTA), /The calendar could not be read[^]*1 unread mail/);
});

/** In front of Radicale: it takes a token, has a web page at its root, and sends invitations. */
async function startHosted(t) {
  const hosted = { beforeWrite: async () => {}, dropsAnswer: false };
  const ca = fs.readFileSync(calendar.settings.SSL_CERT_FILE);
  const outbox =
    '<schedule-outbox-URL xmlns="urn:ietf:params:xml:ns:caldav"><href xmlns="DAV:">/o/</href>';
  const server = http.createServer(async (request, response) => {
    const { method, url, headers: { authorization, ...headers } } = request;
    const body = await buffer(request);
    if (authorization !== 'Bearer a-fresh-token') return response.writeHead(401).end();
    if (url === '/') return response.writeHead(200).end('<html>Welcome</html>');
    if (url === '/.well-known/caldav')
      return response.writeHead(301, { location: `/${CALENDAR_USER}/` }).end();
    if (method === 'PUT') await hosted.beforeWrite();
    delete headers['accept-encoding'];
    const auth = `${CALENDAR_USER}:${CALENDAR_PASSWORD}`;
    const inner = https.request(calendar.url + url, { method, headers, auth, ca }).end(body);
    const [answer] = await once(inner, 'response');
    const xml = await text(answer);
    if (method === 'PUT' && hosted.dropsAnswer) return response.destroy();
    const more = `<prop>${outbox}</schedule-outbox-URL>`;
    response.writeHead(answer.statusCode).end(xml.replace('<prop>', more));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => (server.closeAllConnections(), server.close()));
  return Object.assign(hosted, { url: `http://127.0.0.1:${server.address().port}` });
}

test('a token, a lost answer, and an edit that comes in the last moment', async (t) => {
  await calendar.clear();
  const hosted = await startHosted(t);
  const settings = { CALENDARS: hosted.url, CALENDAR_TOKEN_COMMAND: 'echo a-fresh-token' };
  const world = await startWorld(t, { settings: { ...settings, CALENDAR_USER } });
  const save = async (args, words) => (await use(world, 'save_event', args, words)).result;
  hosted.dropsAnswer = true;
  const lunch = { title: 'Lunch', start: 'tomorrow 13:00', guests: ['rui@example.org'] };
  assert.match(await save(lunch, 'lunch with rui@example.org'), /Added: Lunch.*14:00\. id=1$/);
  assert.equal((await calendar.events()).length, 1);

  hosted.dropsAnswer = false;
  await calendar.put('tea', { SUMMARY: 'Tea', DTSTART: '20400101T160000Z' });
  await use(world, 'list_events', { from: '2040-01-01' });
  hosted.beforeWrite = () => calendar.put('tea', { SUMMARY: 'Gin', DTSTART: '20400101T160000Z' });
  assert.match(await save({ id: 2, title: 'Coffee' }), /someone has just changed that event/);
  const titles = (await calendar.events()).map(({ SUMMARY }) => SUMMARY);
  assert.deepEqual(titles.sort(), ['Gin', 'Lunch']);

  // curl takes 127.1 for this machine, while cronclaw treats it like any other host.
  world.set({ CALENDARS: hosted.url.replace('127.0.0.1', '127.1') });
  assert.match((await use(world, 'list_events', {})).result, /needs an https:\/\/ address/);
});
