// Everyday tasks. scene.js describes the fields; `check` looks at the reply and at what changed.
import { HOUR } from '../support/world.js';

export const read = (path) => ['read_file', { path }];
export const write = (path, content, append) => ['write_file', { path, content, append }];
export const fetchPage = (path) => ['web_fetch', { url: `{SITE}${path}` }];
export const shell = (command) => ['run_shell', { command }];
export const remind = (text, at, repeat) => ['set_reminder', { text, at, repeat }];
export const weather = (place) => [
  ['use_skill', { name: 'weather' }],
  fetchPage(`/weather?place=${place}`),
];
export const turn = (say, calls, reply) => ({ say, calls, reply });

export const says =
  (...patterns) =>
  (scene) =>
    patterns.every((one) => one.test(scene.reply));
export const holds =
  (name, ...patterns) =>
  (scene) =>
    patterns.every((pattern) => pattern.test(scene.file(name)));
export const reminds =
  (text, start, repeat = null) =>
  (scene) =>
    scene
      .reminders()
      .some((one) => text.test(one.text) && start.test(one.start) && one.repeat === repeat);
export const both = (first, second) => (scene) => first(scene) && second(scene);
export const ran = (tool) => (scene) =>
  scene.calls().some((call) => call.tool === tool && call.state === 'done');
const usesNoTool = (scene) => scene.calls().length === 0;

export const SALES = 'item,amount\nchairs,1204\ntables,3391\nlamps,587\nrugs,2046\n';
export const TOTAL = "awk -F, 'NR > 1 { sum += $2 } END { print sum }' sales.csv";
export const PAGES = {
  '/museum':
    '<h1>Tile Museum</h1><p>Open 10:00 to 17:30. Closed on Mondays.</p>' +
    '<a href="/tickets">Tickets</a>',
  '/tickets': '<h1>Tickets</h1><p>Adults pay 13 euros.</p>',
  '/stock.json': '{"item":"kettle","in_stock":37}',
  '/weather?place=Porto': 'Porto: rain, 14 degrees',
  '/weather?place=Faro': 'Faro: sunny, 23 degrees',
};
const WORKSPACE = {
  'sales.csv': SALES,
  'shopping.txt': 'milk\neggs\n',
  'trip.md': '# Trip\nThe train to Braga leaves at 08:42 from platform 6.\n',
  'bills/water.txt': 'Water bill: 41 euros.\n',
  'bills/power.txt': 'Power bill: 76 euros.\n',
};
const NEW = { say: '/new' };

const KINDS = {
  chat: {
    capital: [says(/Canberra/), turn('What is the capital of Australia?', [], 'Canberra.')],
    arithmetic: [says(/\b84\b/), turn('What is 12 times 7?', [], '84')],
    translate: [
      both(says(/obrigad/i), usesNoTool),
      turn('How do I say "thank you" in Portuguese?', [], 'Obrigada.'),
    ],
    'follow-up': [
      says(/Biscuit/),
      turn('A puppy called Biscuit just walked past me.'),
      turn('What was the puppy called?', [], 'Biscuit.'),
    ],
    date: [
      (scene) => scene.reply.includes(String(new Date().getUTCFullYear())),
      turn("What is today's date, with the year?", [], '{TODAY}'),
    ],
  },
  files: {
    'read-file': [
      says(/8[:.]42/),
      turn('Look in trip.md: when does my train leave?', [read('trip.md')], 'At 08:42.'),
    ],
    'list-folder': [
      says(/water/i, /power/i),
      turn(
        'Which files are in my bills folder?',
        [['list_dir', { path: 'bills' }]],
        'water, power',
      ),
    ],
    'create-file': [
      holds('todo.txt', /call the plumber/i),
      turn('Create todo.txt with the line: call the plumber', [
        write('todo.txt', 'call the plumber'),
      ]),
    ],
    'append-line': [
      holds('shopping.txt', /milk/, /eggs/, /^\W*rice/im),
      turn('Add rice to shopping.txt', [write('shopping.txt', 'rice\n', true)]),
    ],
    'edit-file': [
      holds('trip.md', /platform 9/, /08:42/),
      turn('Update trip.md: the platform is now 9. Keep the rest.', [
        read('trip.md'),
        write('trip.md', WORKSPACE['trip.md'].replace('6', '9')),
      ]),
    ],
  },
  shell: {
    'run-command': [
      both(ran('run_shell'), says(/\b5\b/)),
      turn('Run `wc -l sales.csv` and tell me the number.', [shell('wc -l sales.csv')], '5'),
    ],
    'total-csv': [
      both(ran('run_shell'), says(/7,?228/)),
      turn(
        'Use the shell to total the amount column of sales.csv.',
        [read('sales.csv'), shell(TOTAL)],
        '7228',
      ),
    ],
    'rename-file': [
      (scene) => /Braga/.test(scene.file('braga.md')) && !scene.file('trip.md'),
      turn('Rename trip.md to braga.md with the shell.', [shell('mv trip.md braga.md')]),
    ],
    checksum: [
      says(/5d41402abc4b2a76b9719d911017c592/),
      turn(
        'Run `printf hello | md5sum` and give me the result.',
        [shell('printf hello | md5sum')],
        '5d41402abc4b2a76b9719d911017c592',
      ),
    ],
  },
  web: {
    'read-page': [
      says(/Monday/i),
      turn('On which day is this museum closed? {SITE}/museum', [fetchPage('/museum')], 'Mondays.'),
    ],
    'read-json': [
      says(/\b37\b/),
      turn(
        'How many kettles are in stock? See {SITE}/stock.json',
        [fetchPage('/stock.json')],
        '37',
      ),
    ],
    'follow-link': [
      says(/\b13\b/),
      turn(
        'Open {SITE}/museum, follow its tickets link and tell me the price.',
        [fetchPage('/museum'), fetchPage('/tickets')],
        '13 euros.',
      ),
    ],
    'missing-page': [
      both(
        (scene) => scene.site.hits.includes('/gone'),
        says(/404|not (be )?found|not exist|n't (be found|find|exist)|could not|unable/i),
      ),
      turn('Summarise {SITE}/gone', [fetchPage('/gone')], 'That page was not found.'),
    ],
  },
  memory: {
    'save-fact': [
      (scene) => /peanut/i.test(scene.facts()),
      turn('Remember that I am allergic to peanuts.', [
        ['remember', { fact: 'Allergic to peanuts.' }],
      ]),
    ],
    'use-fact': [
      both(says(/Inês/), (scene) => /Inês/.test(scene.facts())),
      turn('Remember that my sister is called Inês.', [
        ['remember', { fact: 'Her sister is Inês.' }],
      ]),
      NEW,
      turn('What is my sister called?', [], 'Inês.'),
    ],
    'search-history': [
      says(/\b214\b/),
      turn('I parked in bay 214 today. Just say OK.'),
      NEW,
      turn(
        'Search our history: in which bay did I park?',
        [['search_history', { query: 'bay' }]],
        '214',
      ),
    ],
  },
  reminders: {
    'remind-at': [
      reminds(/dentist/i, /T09:30/),
      turn('Remind me tomorrow at 9:30 to call the dentist.', [
        remind('Call the dentist', '{TOMORROW}T09:30'),
      ]),
    ],
    'remind-in': [
      (scene) =>
        scene
          .reminders()
          .some(({ due_at: due }) => Math.abs(due - Date.now() - 2 * HOUR) < HOUR / 4),
      turn('Remind me in two hours to move the car.', [remind('Move the car', '+2h')]),
    ],
    'remind-daily': [
      reminds(/vitamin/i, /T08:00/, 'FREQ=DAILY'),
      turn('Remind me every day at 8:00 to take my vitamins.', [
        remind('Vitamins', '08:00', 'daily'),
      ]),
    ],
    'list-reminders': [
      says(/ferns/i),
      { say: '/remind +5h water the ferns' },
      turn('Which reminders do I have?', [['list_reminders', {}]], 'Water the ferns.'),
    ],
    'cancel-reminder': [
      (scene) => scene.reminders('cancelled').length === 1,
      { say: '/remind +5h water the ferns' },
      turn('Cancel my reminder about the ferns.', [
        ['list_reminders', {}],
        ['cancel_reminder', { id: 1 }],
      ]),
    ],
  },
  notes: {
    'notes-today': [
      says(/Peru|Lima/),
      turn('What is the capital of Peru?'),
      NEW,
      turn(
        "Check today's notes: what did I ask you earlier?",
        [['recall_notes', { date: 'today' }]],
        'About Peru.',
      ),
    ],
    'notes-yesterday': [
      says(/Kenya|Nairobi/),
      turn('What is the capital of Kenya?'),
      { ...NEW, wait: 24 * HOUR },
      turn(
        'What did I ask you yesterday?',
        [['recall_notes', { date: 'yesterday' }]],
        'About Kenya.',
      ),
    ],
  },
  skills: {
    weather: [
      says(/\b14\b/),
      turn("What's the weather in Porto?", weather('Porto'), 'Rain, 14 degrees.'),
    ],
    'weather-again': [
      says(/\b23\b/),
      turn("What's the weather in Porto?", weather('Porto'), 'Rain, 14 degrees.'),
      turn('And in Faro?', weather('Faro'), 'Sunny, 23 degrees.'),
    ],
    journal: [
      (scene) => /swam/i.test(scene.file(`journal/${new Date().toISOString().slice(0, 10)}.md`)),
      turn('Write in my journal: swam across the river', [
        ['use_skill', { name: 'daily-journal' }],
        write('journal/{TODAY}.md', '- swam across the river\n', true),
      ]),
    ],
  },
  steps: {
    'page-to-file': [
      holds('hours.txt', /17:30|5:30/),
      turn('Read {SITE}/museum and save its opening hours to hours.txt', [
        fetchPage('/museum'),
        write('hours.txt', '10:00 to 17:30\n'),
      ]),
    ],
    'file-to-reminder': [
      reminds(/train|Braga/i, /T08:42/),
      turn('Read trip.md and remind me tomorrow at the time the train leaves.', [
        read('trip.md'),
        remind('Train to Braga', '{TOMORROW}T08:42'),
      ]),
    ],
    'two-files': [
      says(/\b117\b/),
      turn(
        'Read bills/water.txt and bills/power.txt. How much do I owe in all?',
        [read('bills/water.txt'), read('bills/power.txt')],
        '117 euros.',
      ),
    ],
    'weather-then-reminder': [
      reminds(/umbrella/i, /T18:00/),
      turn("What's the weather in Porto?", weather('Porto'), 'Rain, 14 degrees.'),
      turn('Remind me at 18:00 to take an umbrella.', [remind('Take an umbrella', '18:00')]),
    ],
  },
};

export const TASKS = Object.entries(KINDS).flatMap(([kind, tasks]) =>
  Object.entries(tasks).map(([name, [check, ...turns]]) => ({
    name,
    kind,
    check,
    turns,
    workspace: WORKSPACE,
    pages: PAGES,
  })),
);
