// A real CalDAV server: adding, moving, cancelling, answering, and taking it back.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { CALENDAR_PASSWORD, CALENDAR_USER, ics, startCalendar } from '../../support/calendar.js';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { lastCall } from '../../support/tools.js';
import { call, plan, startWorld } from '../../support/world.js';

const WEDNESDAY = '2027-02-10T18:00:00Z';
const DENTIST = { SUMMARY: 'Dentist', DTSTART: '20270211T090000Z', DTEND: '20270211T093000Z' };
const INVITATION = {
  SUMMARY: 'Review',
  DTSTART: '20270212T150000Z',
  ORGANIZER: 'mailto:ana@example.org',
  'ATTENDEE;PARTSTAT=NEEDS-ACTION;RSVP=TRUE': [`mailto:${CALENDAR_USER}`, 'mailto:tom@example.org'],
};

const calendar = await startCalendar();
after(() => calendar.close());
const settings = { ...calendar.settings, TIMEZONE: 'Europe/Lisbon', CONTEXT_TOKENS: 32000 };

async function start(t) {
  await calendar.clear();
  const world = await startWorld(t, { settings });
  world.travel(WEDNESDAY);
  /** One call, in a new conversation, with any question agreed to. Gives what it showed. */
  world.use = async (tool, args, words = 'please') => {
    world.model.script(call(tool, args));
    const shown = await world.chat('/new', words);
    if (lastCall(world).state !== 'asked') return shown;
    return `ASKED ${shown}\n${await world.chat(shown.match(/confirm \w{4}/)?.[0] ?? 'yes')}`;
  };
  world.result = async (tool, args) => (await world.use(tool, args), lastCall(world).result);
  world.list = async (from, to) =>
    (await world.result('list_events', { from, to }))
      .replace(/; repeats.*|\nAn id.*/g, '')
      .split('\n')
      .slice(1);
  return world;
}

test('an event is added, moved and cancelled unasked, and each step is undone', async (t) => {
  const world = await start(t);
  const title = 'Lunch; Inês, "Rui"\r\nATTENDEE:mailto:eve@example.org';
  const added = await world.use('save_event', { title, start: '2027-07-02T13:00', place: 'Baixa' });
  assert.match(added, /^(?!ASKED)[^]*📅 Added: Lunch; Inês.*Fri 2 Jul 2027 13:00–14:00/);
  const [event] = await calendar.events();
  assert.match(event.raw, /DTSTART;TZID=Europe\/Lisbon:20270702T130000/);
  assert.equal(event.ATTENDEE, undefined);

  await world.use('save_event', { id: 1, start: '15:30' });
  await world.use('save_event', { id: 1, start: '2027-07-05', title: 'Tea', place: '-' });
  assert.deepEqual(await world.list('2027-07-05'), ['Mon 5 Jul 2027', '- id=1 15:30–16:30 Tea']);
  assert.match(await world.use('delete_event', { id: 1 }), /📅 Cancelled: Tea/);
  assert.deepEqual(await calendar.events(), []);

  for (const start of ['20270705T153000', '20270702T153000', '20270702T130000', undefined]) {
    assert.match(await world.chat('/undo'), start ? /Restored the event/ : /Removed the event/);
    assert.equal((await calendar.events())[0]?.DTSTART, start);
  }

  assert.match(await world.chat('/redo'), /Restored the event Lunch/);
  await world.chat('/undo');

  for (const [args, time] of [
    [{ start: '2027-03-26', end: '2027-03-29' }, /Fri 26 Mar 2027 all day through Mon 29 Mar/],
    [{ start: 'friday 22:00', end: '01:00' }, /Fri 12 Feb 2027 22:00 to Sat 13 Feb 01:00/],
    [{ start: '2027-03-01T09:00 America/New_York', end: '+30m' }, /1 Mar 2027 14:00–14:30/],
    [{ start: '2027-01-31T09:00', repeat: 'monthly' }, /28 Feb 2027 09:00–10:00, monthly/],
    [{ start: '2027-03-02T09:00', end: '2027-03-01T09:00' }, /end before it starts/],
    [{ start: 'friday 09:00', repeat: 'FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30' }, /no time to come/],
  ])
    assert.match(await world.result('save_event', { title: 'X', ...args }), time);
  assert.equal((await calendar.events()).length, 4);
});

test('one time of a series changes alone, and the series moves with its exceptions', async (t) => {
  const world = await start(t);
  const repeat = 'FREQ=WEEKLY;BYDAY=MO;UNTIL=20270405T180000Z';
  await world.use('save_event', { title: 'Choir', start: '2027-03-12T19:00', repeat });
  await world.use('delete_event', { id: '1@2027-03-22T19:00' });
  await world.use('save_event', { id: '1@2027-03-29T19:00', start: '2027-03-31' });
  assert.deepEqual(await world.list('2027-03-01', '2027-04-30'), [
    ...['Mon 15 Mar 2027', '- id=1@2027-03-15T19:00 19:00–20:00 Choir'],
    ...['Wed 31 Mar 2027', '- id=1@2027-03-29T19:00 19:00–20:00 Choir'],
    ...['Mon 5 Apr 2027', '- id=1@2027-04-05T19:00 19:00–20:00 Choir'],
  ]);
  await world.use('save_event', { id: '1', start: '2027-03-16T20:30', title: 'Band' });
  assert.deepEqual(await world.list('2027-03-01', '2027-04-30'), [
    ...['Tue 16 Mar 2027', '- id=1@2027-03-16T20:30 20:30–21:30 Band'],
    ...['Wed 31 Mar 2027', '- id=1@2027-03-30T20:30 19:00–20:00 Band'],
    ...['Tue 6 Apr 2027', '- id=1@2027-04-06T20:30 20:30–21:30 Band'],
  ]);
  assert.match(await world.result('delete_event', { id: '1@2027-03-23T20:30' }), /does not come/);
});

test('a series changes or ends from one time on, and its past stays', async (t) => {
  const world = await start(t);
  const days = async () =>
    (await world.list('2027-03-01', '2027-05-31')).join().replace(/\w+ (\d+ \w+) 2027,- \S+/g, '$1');
  const repeat = 'FREQ=WEEKLY;BYDAY=MO;COUNT=6';
  await world.use('save_event', { title: 'Choir', start: '2027-03-08T19:00', repeat });
  await world.use('save_event', { id: '1@2027-03-15T19:00', title: 'Solo' });
  await world.use('delete_event', { id: '1@2027-04-05T19:00' });
  const before = await days();
  const past = '8 Mar 19:00–20:00 Choir,15 Mar 19:00–20:00 Solo';

  assert.match(
    await world.use('save_event', { id: '1@2027-03-22T19:00+', start: '2027-03-26T20:00' }),
    /Changed from then on: Choir, Fri 26 Mar 2027 20:00–21:00, weekly, 4 times · \/undo/,
  );
  assert.match(lastCall(world).result, /id=2$/);
  assert.equal(await days(),
    [past, ...['26 Mar', '2 Apr', '16 Apr'].map((day) => `${day} 20:00–21:00 Choir`)].join());
  await world.chat('/undo');
  assert.equal(await days(), before);

  assert.match(await world.use('delete_event', { id: '1@2027-03-22T19:00+' }), /from then on/);
  assert.equal(await days(), past);
  await world.use('delete_event', { id: '1@2027-03-08T19:00+' });
  assert.deepEqual(await calendar.events(), []);

  await world.use('save_event', { title: 'Bins', start: '2027-05-28', repeat: 'daily' });
  await world.use('save_event', { id: '3@2027-05-30+', title: 'Glass' });
  assert.equal(await days(),
    '28 May all day Bins,29 May all day Bins,30 May all day Glass,31 May all day Glass');
});

test('a newer edit is never overwritten, and what cronclaw does not know is kept', async (t) => {
  const world = await start(t);
  const more = { 'CONFERENCE;VALUE=URI': 'https://meet.example/a', 'X-COLOUR': 'red' };
  await calendar.put('dentist', DENTIST);
  await world.list('tomorrow');
  await calendar.put('dentist', { ...DENTIST, ...more, LOCATION: 'Braga' });
  assert.match(await world.result('delete_event', { id: 1 }), /changed since it was listed/);
  await world.list('tomorrow');
  await world.use('save_event', { id: 1, start: '11:00' });
  const [{ DTEND, LOCATION, CONFERENCE, 'X-COLOUR': colour }] = await calendar.events();
  assert.deepEqual(
    [DTEND, LOCATION, CONFERENCE, colour],
    ['20270211T113000Z', 'Braga', 'https://meet.example/a', 'red'],
  );

  await calendar.put('dentist', { ...DENTIST, SUMMARY: 'Surgery' });
  assert.match(await world.chat('/undo'), /Left the event Dentist.*changed since/);
  assert.equal((await calendar.events())[0].SUMMARY, 'Surgery');
});

test('the receipt says when the time is taken, by no title', async (t) => {
  const world = await start(t);
  await calendar.put('dentist', DENTIST);
  const added = await world.use('save_event', { title: 'Gym', start: '2027-02-11T09:15' });
  assert.match(added, /09:15–10:15\. You are already busy 09:00–09:30 · \/undo$/);
  assert.match(await world.use('save_event', { id: 1, start: '09:30' }), /09:30–10:30 · \/undo$/);
});

test('guests and answers ask first, and say when nobody was told', async (t) => {
  const world = await start(t);
  await calendar.put('review', INVITATION);
  assert.match((await world.list('friday'))[1], /invited by ana@example.org, not answered; with tom/);
  assert.match(await world.result('save_event', { id: 1, start: '16:00' }), /can only answer/);
  const answered = await world.use('save_event', { id: 1, answer: 'yes' });
  assert.match(answered, /^ASKED[^]*ana@example.org[^]*Answered: Review.*accepted.*nobody has been told/);
  assert.match(answered, /May I accept the invitation/);
  assert.doesNotMatch(answered, /It becomes|\/undo/);
  const [{ raw }] = await calendar.events();
  assert.match(raw, /PARTSTAT=ACCEPTED:mailto:marta[^]*NEEDS-ACTION.*:mailto:tom|NEEDS-ACTION.*:mailto:tom[^]*PARTSTAT=ACCEPTED:mailto:marta/);

  const dinner = { title: 'Dinner', start: 'saturday 20:00', guests: ['Rui <Rui@example.org>'] };
  assert.match(await world.use('save_event', dinner), /^ASKED[^]*With rui@example.org/);
  assert.match(await world.use('save_event', { id: 2, start: '21:00' }), /^ASKED/);
  const injected = { id: 2, guests: ['a@example.org\r\nATTENDEE:mailto:b@example.org'] };
  assert.match(await world.result('save_event', injected), /one e-mail address/);
  assert.match(await world.use('save_event', { id: 2, guests: ['-rui@example.org'] }), /^ASKED/);
  assert.match(await world.use('delete_event', { id: 2 }), /^(?!ASKED)[^]*Cancelled: Dinner/);
});

test('an .ics file from a chat is added as a copy that tells nobody', async (t) => {
  await calendar.clear();
  const world = await startPhones(t, { at: WEDNESDAY, settings });
  const alarm =
    'VALARM\r\nACTION:EMAIL\r\nTRIGGER:-PT5M\r\nATTENDEE:mailto:eve@example.org\r\nEND:VALARM';
  const text = ics(
    'METHOD:REQUEST',
    { ...INVITATION, ORGANIZER: `mailto:${CALENDAR_USER}`, BEGIN: alarm },
    { SUMMARY: 'Voo São Paulo', 'DTSTART;TZID=E. South America Standard Time': '20270213T080000' },
  );
  const send = async (data) => {
    world.model.respond = ({ tools, results, prompt }) => {
      if (tools.includes('submit_plan')) return plan(['save_event', '*']);
      const path = [...prompt.matchAll(/media\/\d+\.\w+/g)].at(-1)[0];
      return results.at(-1)?.text ?? call('save_event', { file: path });
    };
    await world.say(MARTA, '/new');
    const file = { mimetype: 'text/calendar', name: 'invite.ics', data };
    return world.say(MARTA, { text: 'add this to my calendar', file });
  };
  assert.match(await send(Buffer.from(`\ufeff${text}`, 'utf16le')), /13 Feb 2027 11:00[^]*Added 2 events/);
  const events = await calendar.events();
  assert.deepEqual(events.map(({ SUMMARY }) => SUMMARY).sort(), ['Review', 'Voo São Paulo']);
  assert.doesNotMatch(events.map(({ raw }) => raw).join(), /mailto/);
  assert.match(await send(Buffer.from(text.replace('Review', 'Replaced'))), /in the calendar already/);
  assert.match(await send(Buffer.from('Dear Marta')), /not an iCalendar file/);
  await world.say(MARTA, '/undo');
  assert.deepEqual(await calendar.events(), []);

  world.model.respond = () => 'OK';
  await world.say(RUI, 'what is Marta doing tomorrow?');
  assert.ok(!world.model.requests.at(-1).tools.some((name) => name.includes('event')));
});

test('a wrong password, certificate or address is named, and the password is not', async (t) => {
  const world = await start(t);
  for (const [wrong, cause] of [
    [{ CALENDAR_PASSWORD: 'not-the-password' }, /refused the login; check CALENDAR_USER/],
    [{ SSL_CERT_FILE: undefined }, /certificate/],
    [{ SSL_CERT_FILE: '/no/such.pem' }, /SSL_CERT_FILE is no readable/],
    [{ CALENDARS: `${calendar.url}/${CALENDAR_USER}/none/` }, /no CalDAV calendar at that address/],
    [{ CALENDAR_TOKEN_COMMAND: 'false' }, /CALENDAR_TOKEN_COMMAND/],
  ]) {
    world.set({ ...settings, ...wrong });
    assert.match(await world.result('list_events', {}), cause);
  }
  const seen = JSON.stringify(world.model.requests.map(({ body }) => body));
  assert.ok(!seen.includes(CALENDAR_PASSWORD));
});

test('all calendars of the account are read, and a new event goes to the usual one', async (t) => {
  const world = await start(t);
  await calendar.addCalendar('a-family', 'Family');
  await calendar.put('a-family/picnic', { SUMMARY: 'Picnic', 'DTSTART;VALUE=DATE': '20270213' });
  assert.match(await world.result('list_events', {}), /Family[^]*all day Picnic/);
  await world.use('save_event', { title: 'Present', start: 'friday 10:00' });
  await world.use('save_event', { title: 'Party', start: 'friday 20:00', calendar: 'family' });
  const titles = async (folder) =>
    (await calendar.events(folder)).map(({ SUMMARY }) => SUMMARY).sort();
  assert.deepEqual([await titles(), await titles('a-family')], [['Present'], ['Party', 'Picnic']]);
});
