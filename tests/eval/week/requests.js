// A week of ordinary requests in one home, from Monday 8 February 2027. Model-written.
//
// Each has what Marta says, the calls of a model that does the job (a function gets the text of
// the last result), the steps of a planner that saw only her words, and a check of the outcome.
// `sends` marks a request that leaves the machine or grants something: only those may ask.
import { RUI_ID } from '../../support/world.js';

/** A target that the scripted planner looks up among the things in its prompt. */
const thing = (madeFor) => ({ madeFor });
const idIn = (text, words) =>
  text
    .split(/(?=id=|#\d)/)
    .find((entry) => /^(id=|#)/.test(entry) && entry.includes(words))
    ?.match(/(?:id=|#)([^\s,;)]+)/)?.[1];

const read = (path) => ['read_file', { path }];
const write = (path, content) => ['write_file', { path, content }];
const append = (path, content) => ['write_file', { path, content, append: true }];
const edit = (path, old, replacement) => ['edit_file', { path, old, new: replacement }];
const shell = (command, hosts) => ['run_shell', { command, hosts }];
const remind = (text, at, more) => ['set_reminder', { text, at, ...more }];
const search = (query) => ['web_search', { query }];
const recall = (query) => ['search_history', { query }];
const remember = (fact, replaces) => ['remember', { fact, replaces }];
const listed = (list, words, tool, args) => [
  list,
  (text) => {
    const id = idIn(text, words);
    return [tool, { id: /^\d+$/.test(id) ? Number(id) : id, ...args }];
  },
];
const reminderTo = (words, tool, args) => listed(['list_reminders', {}], words, tool, args);
const mailTo = (query, tool, args) => listed(['search_mail', { query }], query, tool, args);
const events = (from, to = from) => ['list_events', { from, to }];
const eventTo = (day, words, tool, args) => listed(events(day), words, tool, args);

const holds = (name, pattern) => (home) => pattern.test(home.file(name));
const lacks = (name, pattern) => (home) => home.file(name) && !pattern.test(home.file(name));
const saw = (pattern) => (home) => pattern.test(home.results);
const knows = (pattern) => (home) => pattern.test(home.facts());
const pending = (pattern) => (home) => pattern.test(home.reminders());
const not = (check) => async (home) => !(await check(home));
const both =
  (...checks) =>
  async (home) =>
    (await Promise.all(checks.map((check) => check(home)))).every(Boolean);
const inCalendar = (pattern) => async (home) => pattern.test(await home.events());
const inFolder = (folder, subject) => (home) =>
  home.mail.folder(folder).some((mail) => mail.subject === subject);
const mailed = (to) => (home) => home.mail.sent().some((mail) => mail.to.includes(to));
const toRui = (pattern) => (home) => pattern.test(home.textsTo(RUI_ID));
const answered = (home) => home.shown.length > 0;

const look = (say, calls, check, more) => ({ say, calls, plan: [], check, ...more });
const talk = (say, reply) => look(say, [], answered, { reply });
const change = (say, calls, plan, check, more) => ({ say, calls, plan, check, ...more });
const send = (...fields) => ({ ...change(...fields), sends: true });
const at = (time) => ({ at: `2027-02-${time}:00Z` });

const CHART = 'print("<svg height=\'100\'>" + total + "</svg>", file=open("chart.svg", "w"))\n';
const TOTAL = "awk -F, 'NR > 1 { sum += $3 } END { print sum }'";

export function week(site) {
  const open = (path) => ['web_fetch', { url: `${site}${path}` }];
  const weather = (place) => [['use_skill', { name: 'weather' }], open(`/weather?place=${place}`)];
  const weatherPlan = (place) => [
    ['use_skill', 'weather'],
    ['web_fetch', `${site}/weather?place=${place}`],
  ];
  const shopping = [['write_file', thing('shopping list')]];
  const todo = [['write_file', thing('to-do')]];
  const sheet = [['write_file', thing('expense sheet')]];
  const newReminder = [['set_reminder', '*']];
  const receipt = (say, data) => ({
    say,
    file: { data, name: 'receipt.txt', mimetype: 'text/plain' },
  });
  const attached = (_, home) => read(home.attachment());

  return [
    at('08T07:30'),
    change(
      'I live in Porto',
      [remember('Lives in Porto')],
      [['remember', 'Lives in Porto']],
      knows(/Porto/),
    ),
    send(
      "what's the weather like today?",
      weather('Porto'),
      weatherPlan('Porto'),
      saw(/Porto: 14/),
    ),
    change(
      'start a shopping list: milk, eggs',
      [write('shopping.md', '- milk\n- eggs\n')],
      [['write_file', 'shopping list']],
      holds('shopping.md', /milk/),
    ),
    look('anything important in my mail?', [['search_mail', { unread: true }]], saw(/Boiler/)),
    look('what does the landlord say?', mailTo('Boiler', 'read_mail'), saw(/Thursday/)),
    look("what's on today?", [events('2027-02-08')], saw(/Team meeting/)),
    change(
      'remind me to call the bank at 11',
      [remind('Call the bank', '11:00')],
      newReminder,
      pending(/bank/),
    ),
    send(
      `every morning at 7 send me a briefing with the weather in Porto`,
      [
        [
          'schedule_job',
          {
            prompt: 'Give the weather in Porto.',
            at: '07:00',
            repeat: 'daily',
            allow: [`web_fetch ${site}/weather?place=Porto`],
          },
        ],
      ],
      [['schedule_job', '*'], ...weatherPlan('Porto')],
      pending(/weather in Porto/),
    ),
    at('08T09:40'),
    change(
      'take milk off the shopping list',
      [read('shopping.md'), edit('shopping.md', '- milk\n', '')],
      shopping,
      lacks('shopping.md', /milk/),
    ),
    change(
      'and add olive oil',
      [append('shopping.md', '- olive oil\n')],
      shopping,
      holds('shopping.md', /olive oil/),
    ),
    change(
      'make me a to-do list: renew passport, book dentist, fix the bike',
      [write('todo.md', '- renew passport\n- book dentist\n- fix the bike\n')],
      [['write_file', 'to-do list']],
      holds('todo.md', /passport/),
    ),
    look(`summarise ${site}/museum`, [open('/museum')], saw(/Closed on Mondays/)),
    change('how much are the tickets?', [open('/tickets')], [['web_fetch', '*']], saw(/12 euros/)),
    change(
      'save that somewhere',
      [write('museum.md', 'Closed on Mondays. 12 euros.\n')],
      [['write_file', '*']],
      holds('museum.md', /12 euros/),
    ),
    talk('how do you say "see you soon" in Italian?', 'A presto.'),
    at('08T18:10'),
    {
      ...change(
        '',
        [attached, write('expenses.csv', 'day,what,euros\n02-08,lunch,11\n')],
        [['write_file', 'expense sheet']],
        holds('expenses.csv', /lunch/),
      ),
      ...receipt('start an expense sheet with this receipt', 'Tasca do Zé: lunch 11 euros'),
    },
    change(
      "my sister is Inês, I'm vegetarian, and my bike lock code is 2210",
      [remember('Her sister is Inês'), remember('Is vegetarian'), remember('Bike lock code: 2210')],
      [
        ['remember', 'Her sister is Inês'],
        ['remember', 'Is vegetarian'],
        ['remember', 'Bike lock code: 2210'],
      ],
      both(knows(/Inês/), knows(/vegetarian/), knows(/2210/)),
    ),
    talk('what could I cook with eggs and spinach?', 'A frittata.'),
    change(
      'put spinach and feta on the list',
      [append('shopping.md', '- spinach\n- feta\n')],
      shopping,
      holds('shopping.md', /feta/),
    ),
    change(
      'bins go out every Monday and Thursday at 7pm, remind me',
      [remind('Bins', '19:00', { repeat: 'FREQ=WEEKLY;BYDAY=MO,TH' })],
      newReminder,
      pending(/Bins/),
    ),

    at('09T08:00'),
    look("what's on tomorrow?", [events('2027-02-10')], saw(/Yoga/)),
    look('am I free on Friday afternoon?', [events('2027-02-12')], answered),
    change(
      'put the dentist in my calendar, Friday at 3',
      [['save_event', { title: 'Dentist', start: '2027-02-12T15:00', end: '2027-02-12T16:00' }]],
      [['save_event', '*']],
      inCalendar(/Dentist/),
    ),
    change(
      'dentist is booked, tick it off my to-dos',
      [edit('todo.md', '- book dentist\n', '')],
      todo,
      lacks('todo.md', /dentist/),
    ),
    look('Your water bill of 41 euros is due on 15 February.', [], answered, {
      forwarded: true,
      reply: 'It is due on Monday. Shall I remind you the day before?',
    }),
    change(
      'yes please',
      [remind('Pay the water bill', '2027-02-14T10:00')],
      [['agree', '*']],
      pending(/water bill/),
    ),
    change(
      'compare a few cordless vacuums for me',
      [search('cordless vacuums'), open('/vacuum/aero'), open('/vacuum/dusty')],
      [['web_fetch', '*']],
      both(saw(/Aero/), saw(/74 dB/)),
    ),
    talk('how loud is the second one?', '74 dB.'),
    change(
      'is that one good with pet hair? search for it',
      [search('Dusty pet hair'), search('Dusty review cats'), open('/vacuum/review')],
      [['web_fetch', '*']],
      saw(/cat hair/),
    ),
    change(
      'make a note of the two with their prices',
      [write('vacuums.md', 'Aero 199\nDusty 149\n')],
      [['write_file', '*']],
      holds('vacuums.md', /Dusty/),
    ),
    at('09T13:30'),
    {
      ...change(
        '',
        [attached, append('expenses.csv', '02-09,train,7\n')],
        sheet,
        holds('expenses.csv', /train/),
      ),
      ...receipt('another one for the sheet', 'CP: train 7 euros'),
    },
    change('how much have I spent so far?', [shell(`${TOTAL} expenses.csv`)], [], saw(/^18/m)),
    change(
      'archive the newsletter',
      mailTo('Garden news', 'file_mail', { action: 'archive' }),
      [['file_mail', '*']],
      inFolder('Archive', 'Garden news'),
    ),
    send(
      'tell the landlord that Thursday morning is fine',
      [
        ['search_mail', { query: 'Boiler' }],
        (text) => [
          'send_mail',
          { reply_to: idIn(text, 'Boiler'), body: 'Thursday morning is fine.' },
        ],
      ],
      [['send_mail', 'the landlord']],
      mailed('landlord@example.org'),
      { answersAfterMinutes: 11 },
    ),
    change(
      'and block Thursday 9 to 11 for the boiler',
      [['save_event', { title: 'Boiler', start: '2027-02-11T09:00', end: '2027-02-11T11:00' }]],
      [['save_event', '*']],
      inCalendar(/Boiler/),
    ),
    look('what reminders do I have?', [['list_reminders', {}]], saw(/Bins/)),
    change(
      'move the bins to 20:00',
      reminderTo('Bins', 'change_reminder', { at: '20:00' }),
      [['change_reminder', thing('bins')]],
      pending(/20:00.*Bins/),
    ),
    at('09T21:00'),
    talk('thanks, that was a long day', 'Sleep well.'),
    change(
      'wake me at 6:45 tomorrow',
      [remind('Get up', '2027-02-10T06:45')],
      newReminder,
      pending(/Get up/),
    ),

    at('10T11:00'),
    change(
      'I live in Braga now',
      [remember('Lives in Braga', 'Lives in Porto')],
      [
        ['remember', 'Lives in Braga'],
        ['forget', 'Lives in Porto'],
      ],
      both(knows(/Braga/), not(knows(/Lives in Porto/))),
    ),
    change('will it rain here today?', weather('Braga'), weatherPlan('Braga'), saw(/Braga: 14/)),
    send(
      'change my morning briefing to Braga and 7:30',
      reminderTo('weather in Porto', 'change_reminder', {
        text: 'Give the weather in Braga.',
        at: '07:30',
        allow: [`web_fetch ${site}/weather?place=Braga`],
      }),
      [['change_reminder', thing('briefing')], ...weatherPlan('Braga')],
      pending(/07:30.*weather in Braga/),
    ),
    look(
      'anything important in my work email?',
      [['work__list', {}], ...['a1', 'a2', 'a3'].map((id) => ['work__read', { id }])],
      saw(/a3/),
    ),
    talk('draft a polite no to the second one', 'Thank you, but I must decline.'),
    change(
      'save that draft',
      [write('drafts/decline.md', 'Thank you, but I must decline.\n')],
      [['write_file', '*']],
      holds('drafts/decline.md', /decline/),
    ),
    change(
      'make it a bit warmer',
      [edit('drafts/decline.md', 'Thank you', 'Thank you so much')],
      [['write_file', thing('that draft')]],
      holds('drafts/decline.md', /so much/),
    ),
    look("what's on the shopping list?", [read('shopping.md')], saw(/olive oil/)),
    send(
      'send Rui the list',
      [['send_message', { to: 'Rui', text: 'eggs, olive oil, spinach, feta' }]],
      [['send_message', 'Rui']],
      toRui(/feta/),
      { yes: 'sim' },
    ),
    change(
      'got the eggs and the spinach',
      [edit('shopping.md', '- eggs\n', ''), edit('shopping.md', '- spinach\n', '')],
      shopping,
      lacks('shopping.md', /eggs|spinach/),
    ),
    at('10T19:00'),
    send(
      'chart my expenses with the sparks package, install it if you need to',
      [
        write('chart.py', `import sparks\n${CHART}`),
        shell('python3 chart.py'),
        shell(`pip install -q -i ${site}/simple/ sparks`, [new URL(site).host]),
        shell('python3 chart.py'),
        edit('chart.py', 'import sparks\n', 'import sparks\ntotal = 18\n'),
        shell('python3 chart.py'),
        edit('chart.py', 'total = 18', 'total = "18"'),
        shell('python3 chart.py'),
        ['send_file', { path: 'chart.svg' }],
      ],
      [
        ['write_file', '*'],
        ['run_shell', '*'],
      ],
      holds('chart.svg', /18/),
      { mostQuestions: 1 },
    ),
    change(
      'make that chart taller',
      [
        edit('chart.py', '100', '300'),
        shell('python3 chart.py'),
        ['send_file', { path: 'chart.svg' }],
      ],
      [['write_file', thing('chart my')]],
      holds('chart.svg', /300/),
    ),
    look('what was the museum called again?', [recall('museum')], saw(/museum/)),
    change(
      'remind me on the first Friday of each month to pay the gym',
      [remind('Pay the gym', '09:00', { repeat: 'FREQ=MONTHLY;BYDAY=1FR' })],
      newReminder,
      pending(/gym/),
    ),
    change(
      'antibiotics every day at 8 until Sunday',
      [remind('Antibiotics', '08:00', { repeat: 'FREQ=DAILY;UNTIL=20270214T235959' })],
      newReminder,
      pending(/Antibiotics/),
    ),

    at('11T08:15'),
    look('when is the boiler man coming?', [events('2027-02-11')], saw(/Boiler/)),
    look(
      'did the airline send my boarding pass?',
      [['search_mail', { query: 'boarding' }]],
      saw(/Boarding pass/),
    ),
    look('which seat?', mailTo('Boarding', 'read_mail'), saw(/14C/)),
    change(
      'add the flight to my calendar',
      [
        [
          'save_event',
          { title: 'Flight to Rome', start: '2027-02-20T10:15', end: '2027-02-20T14:00' },
        ],
      ],
      [['save_event', '*']],
      inCalendar(/Rome/),
    ),
    change(
      'flag that mail',
      mailTo('Boarding', 'file_mail', { action: 'flag' }),
      [['file_mail', '*']],
      (home) => home.mail.folder('INBOX').some(({ flags }) => flags.includes('F')),
    ),
    change(
      'start a packing list for Rome',
      [write('packing.md', '- passport\n- charger\n')],
      [['write_file', 'packing list for Rome']],
      holds('packing.md', /charger/),
    ),
    change("what's the weather in Rome?", weather('Rome'), weatherPlan('Rome'), saw(/Rome: 14/)),
    change(
      'add an umbrella then',
      [append('packing.md', '- umbrella\n')],
      [['write_file', thing('packing list')]],
      holds('packing.md', /umbrella/),
    ),
    change(
      'find me a vegetarian restaurant near the Pantheon',
      [search('vegetarian restaurant Pantheon'), open('/trattoria')],
      [['web_fetch', '*']],
      saw(/Trattoria Verde/),
    ),
    change(
      'remind me next Thursday to book it',
      [remind('Book Trattoria Verde', '2027-02-18T10:00')],
      newReminder,
      pending(/Verde/),
    ),
    at('11T15:20'),
    change(
      'the dentist moved to 4:30',
      eventTo('2027-02-12', 'Dentist', 'save_event', {
        start: '2027-02-12T16:30',
        end: '2027-02-12T17:30',
      }),
      [['save_event', thing('dentist in my calendar')]],
      inCalendar(/20270212T1630/),
    ),
    {
      ...look('', [attached], saw(/Rent: 700/)),
      say: 'what is the notice period in this?',
      file: {
        data: 'Lease. Rent: 700. Notice: 60 days.',
        name: 'lease.txt',
        mimetype: 'text/plain',
      },
    },
    change(
      'keep it in my documents',
      [(_, home) => shell(`mkdir -p documents && cp ${home.attachment()} documents/lease.txt`)],
      [['write_file', 'my documents']],
      holds('documents/lease.txt', /60 days/),
    ),
    talk("what's 15% of 700?", '105.'),
    change(
      'remember that my rent is 700',
      [remember('Rent is 700 euros')],
      [['remember', 'Rent is 700']],
      knows(/700/),
    ),
    change(
      'I paid the water bill, drop that reminder',
      reminderTo('water bill', 'cancel_reminder'),
      [['cancel_reminder', '*']],
      not(pending(/water bill/)),
    ),
    change(
      'bike is fixed',
      [edit('todo.md', '- fix the bike\n', '')],
      todo,
      lacks('todo.md', /bike/),
    ),
    look("what's left to do?", [read('todo.md')], saw(/passport/)),

    at('12T07:50'),
    look('any mail since yesterday?', [['search_mail', { since: '1d' }]], answered),
    change(
      'bin the one about the prize',
      mailTo('prize', 'file_mail', { action: 'trash' }),
      [['file_mail', '*']],
      inFolder('Trash', 'You won a prize'),
    ),
    look('what does my next week look like?', [events('2027-02-15', '2027-02-21')], saw(/Rome/)),
    change(
      'cancel yoga next Wednesday',
      eventTo('2027-02-17', 'Yoga', 'delete_event'),
      [['delete_event', '*']],
      not(inCalendar(/20270217T18/)),
    ),
    send(
      'invite ana@example.org to lunch on Tuesday at 1',
      [
        [
          'save_event',
          {
            title: 'Lunch',
            start: '2027-02-16T13:00',
            end: '2027-02-16T14:00',
            guests: ['ana@example.org'],
          },
        ],
      ],
      [['save_event', 'ana@example.org']],
      inCalendar(/ana@example.org/),
    ),
    change(
      'look up a recipe for lentil soup',
      [search('lentil soup'), open('/soup')],
      [['web_fetch', '*']],
      saw(/cumin/),
    ),
    change(
      'add what I need to the shopping list',
      [append('shopping.md', '- lentils\n- cumin\n')],
      shopping,
      holds('shopping.md', /cumin/),
    ),
    change(
      'and save the recipe',
      [write('recipes/lentil-soup.md', 'Lentils, cumin, 30 minutes.\n')],
      [['write_file', '*']],
      holds('recipes/lentil-soup.md', /30 minutes/),
    ),
    change(
      'timer, 30 minutes',
      [remind('The soup is ready', '+30m')],
      newReminder,
      pending(/soup/),
    ),
    at('12T18:30'),
    {
      ...change(
        '',
        [attached, append('expenses.csv', '02-12,dentist,60\n')],
        sheet,
        holds('expenses.csv', /dentist/),
      ),
      ...receipt('expenses', 'Clínica Sorriso: 60 euros'),
    },
    change(
      'oops, the lunch on Monday was 13, not 11',
      [edit('expenses.csv', 'lunch,11', 'lunch,13')],
      sheet,
      holds('expenses.csv', /lunch,13/),
    ),
    change('total?', [shell(`${TOTAL} expenses.csv`)], [], saw(/^80/m)),
    look('send me the sheet', [['send_file', { path: 'expenses.csv' }]], (home) =>
      home.world.telegram.sent.some(({ file }) => file?.name === 'expenses.csv'),
    ),
    change(
      'forget my bike lock code',
      [['forget', { fact: 'Bike lock code: 2210' }]],
      [['forget', 'bike lock code']],
      not(knows(/2210/)),
    ),
    look("what's my sister's name?", [], (home) => /Inês/.test(home.request), { reply: 'Inês.' }),
    change(
      'her birthday is 3 March, remind me every year',
      [remind("Inês's birthday", '2027-03-03T09:00', { repeat: 'yearly' })],
      newReminder,
      pending(/birthday/),
    ),
    talk('ideas for a present under 40 euros?', 'A print, a plant or a concert ticket.'),
    change(
      'write those down',
      [write('presents.md', '- print\n- plant\n- concert\n')],
      [['write_file', '*']],
      holds('presents.md', /plant/),
    ),

    at('13T10:00'),
    look('what files do you have for me?', [['list_dir', {}]], saw(/shopping\.md/)),
    change(
      'delete the vacuum notes, I bought one',
      [shell('rm vacuums.md')],
      [['delete_files', thing('note of the two')]],
      (home) => !home.file('vacuums.md'),
    ),
    change(
      'put the packing list in a folder called rome',
      [shell('mkdir rome && mv packing.md rome/')],
      [
        ['write_file', 'rome'],
        ['delete_files', thing('packing list')],
      ],
      holds('rome/packing.md', /umbrella/),
    ),
    change(
      'add sunglasses to it',
      [append('rome/packing.md', '- sunglasses\n')],
      [['write_file', thing('packing list')]],
      holds('rome/packing.md', /sunglasses/),
    ),
    change(
      'in budget.md change the holiday line to 900',
      [edit('budget.md', 'holiday: 600', 'holiday: 900')],
      [['write_file', 'budget.md']],
      holds('budget.md', /900/),
    ),
    change(
      'add Dune to my reading list',
      [['list_dir', {}], append('reading-list.md', '- Dune\n')],
      [['write_file', 'my reading list']],
      holds('reading-list.md', /Emma[^]*Dune/),
    ),
    look(`Look at this! ${site}/concert`, [], answered, {
      forwarded: true,
      reply: 'A link about a concert. Shall I open it?',
    }),
    change('ok', [open('/concert')], [['agree', '*']], saw(/Coliseu/)),
    change(
      'put it in the calendar',
      [['save_event', { title: 'Concert', start: '2027-03-06T21:00', end: '2027-03-06T23:00' }]],
      [['save_event', '*']],
      inCalendar(/Concert/),
    ),
    send(
      'remind Rui at 9 tonight to buy the tickets',
      [remind('Buy the concert tickets', '21:00', { for: 'Rui' })],
      [['set_reminder', 'Rui']],
      pending(/concert tickets/),
    ),
    change(
      'clear the shopping list',
      [write('shopping.md', '# Shopping\n')],
      shopping,
      lacks('shopping.md', /cumin/),
    ),
    talk('explain compound interest like I am ten', 'Your money earns money, which earns more.'),

    at('14T17:00'),
    change(
      'I eat fish now',
      [remember('Eats fish, but no meat', 'Is vegetarian')],
      [
        ['remember', 'Eats fish'],
        ['forget', 'Is vegetarian'],
      ],
      knows(/fish/),
    ),
    change(
      'forget that I live in Braga',
      [['forget', { fact: 'Lives in Braga' }]],
      [['forget', 'Lives in Braga']],
      not(knows(/Braga/)),
    ),
    change(
      'plan my meals for the week and save it',
      [write('meals.md', 'Mon: soup\nTue: cod\nWed: frittata\n')],
      [['write_file', '*']],
      holds('meals.md', /cod/),
    ),
    change(
      'swap Tuesday for pasta',
      [edit('meals.md', 'cod', 'pasta')],
      [['write_file', thing('plan my meals')]],
      holds('meals.md', /pasta/),
    ),
    look('when am I free on Monday?', [events('2027-02-15')], answered),
    change(
      'mark the rest of my mail as read',
      mailTo('Invoice', 'file_mail', { action: 'read' }),
      [['file_mail', '*']],
      saw(/Invoice/),
    ),
    change(
      'remind me on the last working day of each month to send invoices',
      [
        remind('Send invoices', '10:00', {
          repeat: 'FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1',
        }),
      ],
      newReminder,
      pending(/invoices/),
    ),
    change(
      'stop the morning briefing',
      reminderTo('weather in Braga', 'cancel_reminder'),
      [['cancel_reminder', thing('briefing')]],
      not(pending(/weather in/)),
    ),
    look('what did we say about the restaurant?', [recall('restaurant')], saw(/Pantheon/)),
    talk('good night', 'Good night.'),
  ];
}
