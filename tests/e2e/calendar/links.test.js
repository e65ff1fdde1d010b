// Read-only .ics links, and through them how events are read: repeats, zones and odd files.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { ics } from '../../support/calendar.js';
import { use } from '../../support/tools.js';
import { startWorld } from '../../support/world.js';

const SECRET_PATH = '/private-0123456789abcdef/basic.ics';

async function startLink(t) {
  const link = { body: '', requests: [] };
  const server = createServer((request, response) => {
    link.requests.push(request.headers);
    if (link.body !== null) response.writeHead(link.status ?? 200).end(link.body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => (server.closeAllConnections(), server.close()));
  link.url = `http://127.0.0.1:${server.address().port}${SECRET_PATH}`;
  const settings = { CALENDARS: link.url, TIMEZONE: 'Europe/Lisbon', CONTEXT_TOKENS: 32000 };
  const world = await startWorld(t, { settings });
  world.travel('2027-02-10T18:00:00Z');
  const list = async (body, args) => {
    link.body = body;
    return (await use(world, 'list_events', args)).result;
  };
  return { world, link, list };
}

const below = (result) => result.split('\n').slice(1);
const custom = (name) =>
  `BEGIN:VTIMEZONE\r\nTZID:${name}\r\nBEGIN:STANDARD\r\nDTSTART:16010101T020000\r\n` +
  'TZOFFSETFROM:-0400\r\nTZOFFSETTO:-0500\r\nRRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11\r\n' +
  'END:STANDARD\r\nBEGIN:DAYLIGHT\r\nDTSTART:16010101T020000\r\nTZOFFSETFROM:-0500\r\n' +
  'TZOFFSETTO:-0400\r\nRRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3\r\nEND:DAYLIGHT\r\nEND:VTIMEZONE';

test('repeats, moved times, days and other zones', async (t) => {
  const { world, link, list } = await startLink(t);
  const inNewYork = (name, value) => ({ [`${name};TZID=America/New_York`]: value });
  const standup = { UID: 'standup', SUMMARY: 'Standup', DURATION: 'PT15M' };
  const dropped = '20270322T130000Z';
  const series = ics(
    {
      ...standup,
      ...inNewYork('DTSTART', '20190107T090000'),
      RRULE: 'FREQ=WEEKLY;BYDAY=MO',
      ...inNewYork('EXDATE', '20270222T090000,20270301T090000'),
    },
    { ...standup, 'RECURRENCE-ID': '20270215T140000Z', DTSTART: '20270601T100000Z' },
    { ...standup, ...inNewYork('RECURRENCE-ID', '20261005T090000'), DTSTART: '20270216T100000Z' },
    { ...standup, 'RECURRENCE-ID': dropped, DTSTART: dropped, STATUS: 'CANCELLED' },
  );
  assert.deepEqual(below(await list(series, { from: '2027-02-15', to: '2027-03-29' })), [
    ...['Tue 16 Feb 2027', '- 10:00–10:15 Standup'],
    ...['Mon 8 Mar 2027', '- 14:00–14:15 Standup; repeats weekly on Monday'],
    ...['Mon 15 Mar 2027', '- 13:00–13:15 Standup; repeats weekly on Monday'],
    ...['Mon 29 Mar 2027', '- 14:00–14:15 Standup; repeats weekly on Monday'],
  ]);

  const day = ics(
    custom('Customized Time Zone'),
    { SUMMARY: 'Birthday', 'DTSTART;VALUE=DATE': '19550701', RRULE: 'FREQ=YEARLY' },
    { SUMMARY: 'Trip', 'DTSTART;VALUE=DATE': '20270601', 'DTEND;VALUE=DATE': '20270703' },
    { SUMMARY: 'Over', 'DTSTART;VALUE=DATE': '20270630', 'DTEND;VALUE=DATE': '20270701' },
    { SUMMARY: 'Night', DTSTART: '20270630T210000Z', DTEND: '20270701T050000Z' },
    { SUMMARY: 'Floating', DTSTART: '20270701T080000', LOCATION: 'Café\\, 2nd floor' },
    { SUMMARY: 'Windows', 'DTSTART;TZID=W. Europe Standard Time': '20270701T100000' },
    { SUMMARY: 'Defined', 'DTSTART;TZID=Customized Time Zone': '20270701T100000' },
    { SUMMARY: 'Prefixed', 'DTSTART;TZID=/mozilla.org/20050126_1/Asia/Tokyo': '20270702T050000' },
    { SUMMARY: 'Nowhere', 'DTSTART;TZID=../../../etc/localtime': '20270701T230000' },
    { SUMMARY: 'Extra', DTSTART: '20200101T110000Z', RDATE: '20270701T110000Z' },
    { SUMMARY: 'Last', DTSTART: '20270624T120000Z', RRULE: 'FREQ=WEEKLY;UNTIL=20270701' },
    { SUMMARY: 'Counted', DTSTART: '20270617T120000Z', RRULE: 'FREQ=WEEKLY;COUNT=2' },
  );
  const expected = [
    'Thu 1 Jul 2027',
    '- all day through Fri 2 Jul Trip',
    '- from Wed 30 Jun 22:00 to Thu 1 Jul 06:00 Night',
    '- all day Birthday; repeats yearly',
    '- 08:00 Floating; at Café, 2nd floor',
    '- 09:00 Windows',
    '- 12:00 Extra',
    '- 13:00 Last; repeats weekly, until Thursday 1 July 2027',
    '- 15:00 Defined',
    '- 21:00 Prefixed',
    '- 23:00 (in an unknown time zone) Nowhere',
  ];
  const foldedInsideLetters = Buffer.from(
    Buffer.from(day).toString('latin1').replace(/[^\r\n]{13}(?=[^\r\n])/g, '$&\r\n '),
    'latin1',
  );
  const saved = `\ufeff${day.replaceAll('\r\n', '\n\n').trim()}`;
  for (const body of [day, foldedInsideLetters, saved])
    assert.deepEqual(below(await list(body, { from: '2027-07-01' })), expected);

  const feed = ics(
    'X-WR-TIMEZONE:America/New_York',
    { SUMMARY: 'Holiday', 'DTSTART;VALUE=DATE': '20270701' },
    { SUMMARY: 'Exact', DTSTART: '20270701T080000Z' },
    { SUMMARY: 'Match', DTSTART: '20270701T080000' },
  );
  assert.deepEqual(below(await list(feed, { from: '2027-07-01' })), [
    ...['Thu 1 Jul 2027', '- all day Holiday', '- 09:00 Exact', '- 13:00 Match'],
  ]);
  assert.deepEqual(below(await list(day, { query: 'CAFE' })), [expected[0], expected[4]]);

  assert.ok(!world.model.requests[0].tools.includes('save_event'));
  assert.ok(link.requests.every(({ authorization }) => !authorization));
});

test('free time', async (t) => {
  const { list } = await startLink(t);
  const at = (from, until, more) => ({
    DTSTART: `20270211T${from}00Z`,
    DTEND: `20270211T${until}00Z`,
    ...more,
  });
  const body = ics(
    ...[at('0900', '1200'), at('1000', '1100'), at('1230', '1400'), at('1900', '2100')],
    at('1500', '1600', { TRANSP: 'TRANSPARENT' }),
    { SUMMARY: 'Carnival', 'DTSTART;VALUE=DATE': '20270211' },
  );
  assert.deepEqual(below(await list(body, { to: 'friday', free: 60 })), [
    'Wed 10 Feb 2027: 18:00–20:00',
    'Thu 11 Feb 2027: 08:00–09:00, 14:00–19:00; all day: Carnival',
    'Fri 12 Feb 2027: 08:00–20:00',
  ]);
  assert.deepEqual(below(await list(body, { from: 'tomorrow 18:00', to: '23:00', free: 90 })), [
    'Thu 11 Feb 2027: 21:00–23:00; all day: Carnival',
  ]);
});

test('a bad link or rule is never an empty day, and the link stays secret', async (t) => {
  const { world, link, list } = await startLink(t);
  const lunch = { SUMMARY: 'Lunch', DTSTART: '20270211T130000Z' };
  const ruled = (RRULE) => ({ SUMMARY: 'Odd', DTSTART: '20270101T130000Z', RRULE });
  const never = 'BYMONTH=2;BYMONTHDAY=30';
  const rules = [`FREQ=SECONDLY;${never}`, 'FREQ=SOMETIMES', `FREQ=DAILY;${never}`];
  assert.match(
    await list(ics(...rules.map(ruled), { DTSTART: 'soon' }, lunch), { from: 'tomorrow' }),
    /^The time or repeat of 3 events could not be read\.\n.*\n.*\n- 13:00 Lunch$/,
  );
  for (const [body, cause] of [
    ['<html>Sign in</html>', /not an iCalendar file/],
    [ics(lunch).slice(0, -20), /cut short/],
    [ics('BEGIN:VEVENT\r\n'.repeat(100_000)), /nested too deeply/],
  ])
    assert.match(await list(body, {}), cause);
  link.status = 404;
  assert.match(await list('', {}), /link at 127\.0\.0\.1 could not be read: HTTP 404/);
  assert.match(await list('', { from: '2027-01-01', to: '2030-01-01' }), /two years at most/);
  assert.match(await list('', { from: '2027-02-30' }), /no such date/);
  assert.match(await list(null, {}), /could not be read: .*(too slow|timed out)/i);
  assert.ok(!JSON.stringify(world.model.requests.map(({ body }) => body)).includes(SECRET_PATH));
});
