// Marta's calendar, on Debian's Radicale: on loopback, with TLS and a login.
//
//   const calendar = await startCalendar(t);    // without t, call `await calendar.close()`
//   world.set(calendar.settings);
//   await calendar.put('dentist', { SUMMARY: 'Dentist', DTSTART: '20270211T090000Z' });
//       a name, then one or more events; a property may have parameters in its key, and a list of
//       values. It replaces what had that name, as an edit in a calendar app does.
//   await calendar.events()                     [{ SUMMARY, DTSTART, …, raw }], one for each VEVENT
//   await calendar.clear()
//   await calendar.addCalendar('work', 'Work')  and put('work/standup', …), events('work')
//   calendar.requests()                         how many the server has had
//   ics(event, …)                               the text of a file or a feed
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { freePorts, makeCertificate } from './loopback.js';
import { until } from './world.js';

export const CALENDAR_USER = 'marta@example.org';
export const CALENDAR_PASSWORD = 'staple-horse-battery';
const USUAL = 'personal';

function lines(event, number) {
  return Object.entries({ UID: `event-${number}`, DTSTAMP: '20270101T000000Z', ...event }).flatMap(
    ([name, values]) => [values].flat().map((value) => `${name}:${value}`),
  );
}

/** An event is its properties; a string goes in as it is. */
export const ics = (...events) => icsOf(events);

export function icsOf(events) {
  const parts = events.flatMap((event, i) =>
    typeof event === 'string' ? [event] : ['BEGIN:VEVENT', ...lines(event, i), 'END:VEVENT'],
  );
  const head = ['BEGIN:VCALENDAR', 'VERSION:2.0', 'PRODID:-//tests//EN'];
  return [...head, ...parts, 'END:VCALENDAR', ''].join('\r\n');
}

class Calendar {
  #log = '';

  async start() {
    this.root = fs.mkdtempSync(path.join(os.tmpdir(), 'cronclaw-calendar-'));
    const file = (name) => path.join(this.root, name);
    makeCertificate(this.root);
    fs.writeFileSync(file('users'), `${CALENDAR_USER}:${CALENDAR_PASSWORD}\n`);
    const [port] = await freePorts(1);
    fs.writeFileSync(
      file('config'),
      `[server]\nhosts = 127.0.0.1:${port}\nssl = True\n` +
        `certificate = ${file('certificate.pem')}\nkey = ${file('key.pem')}\n` +
        `[auth]\ntype = htpasswd\nhtpasswd_filename = ${file('users')}\n` +
        'htpasswd_encryption = plain\ndelay = 0\n[rights]\ntype = owner_only\n' +
        `[storage]\nfilesystem_folder = ${file('store')}\n` +
        '[logging]\nlevel = info\n',
    );
    this.server = spawn('/usr/bin/radicale', ['--config', file('config')], {
      env: { PATH: '/usr/bin:/bin' },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.server.stderr.setEncoding('utf8').on('data', (more) => (this.#log += more));
    this.ended = once(this.server, 'close');
    await until(() => {
      assert.equal(this.server.exitCode, null, this.#log);
      return this.#log.includes('server ready');
    });
    this.url = `https://127.0.0.1:${port}`;
    this.settings = {
      CALENDARS: this.url,
      CALENDAR_USER,
      CALENDAR_PASSWORD,
      SSL_CERT_FILE: file('certificate.pem'),
    };
    await this.addCalendar(USUAL, 'Personal');
  }

  async #send(method, relative, body) {
    const request = https.request(`${this.url}/${CALENDAR_USER}/${relative}`, {
      method,
      auth: `${CALENDAR_USER}:${CALENDAR_PASSWORD}`,
      ca: fs.readFileSync(this.settings.SSL_CERT_FILE),
    });
    const [response] = await once(request.end(body), 'response');
    const answer = await text(response);
    assert.ok(response.statusCode < 300, `${method} ${relative}: ${response.statusCode} ${answer}`);
    return answer;
  }

  addCalendar(folder, name) {
    const body =
      '<c:mkcalendar xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><set><prop>' +
      `<displayname>${name}</displayname></prop></set></c:mkcalendar>`;
    return this.#send('MKCALENDAR', `${folder}/`, body);
  }

  put(name, ...events) {
    const named = events.map((one) => (typeof one === 'string' ? one : { UID: name, ...one }));
    return this.#send('PUT', `${name.includes('/') ? '' : `${USUAL}/`}${name}.ics`, ics(...named));
  }

  async events(folder = USUAL) {
    const all = (await this.#send('GET', `${folder}/`)).replace(/\r\n[ \t]/g, '');
    return [...all.matchAll(/BEGIN:VEVENT\r\n([^]*?)END:VEVENT/g)].map(([, raw]) => {
      const properties = [...raw.matchAll(/^([A-Z-]+)(?:;(?:"[^"]*"|[^:"])*)?:(.*)/gm)];
      return { ...Object.fromEntries(properties.map(([, name, value]) => [name, value])), raw };
    });
  }

  async clear() {
    await this.#send('DELETE', `${USUAL}/`);
    await this.addCalendar(USUAL, 'Personal');
  }

  requests() {
    return this.#log.split(' request for ').length - 1;
  }

  async close() {
    this.server?.kill('SIGKILL');
    await this.ended;
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}

export async function startCalendar(t) {
  const calendar = new Calendar();
  t?.after(() => calendar.close());
  await calendar.start();
  return calendar;
}
