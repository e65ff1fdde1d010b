import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { inWorkspace, put, use } from '../../support/tools.js';
import { MARTA_ID, ROOT, call, startWorld } from '../../support/world.js';

const FIXTURES = `${ROOT}/tests/fixtures/documents`;
const SUMMARY = '(A summary of vCard or iCalendar data.)\n\n';
const fixture = (name) => fs.readFileSync(`${FIXTURES}/${name}`);

async function start(t, options) {
  const world = await startWorld(t, options);
  fs.cpSync(FIXTURES, inWorkspace(world), { recursive: true });
  /** Reads them all in one turn. Each is a path, or the call's arguments. */
  const read = async (...files) => {
    const calls = files.map((path) => call('read_file', path.path ? path : { path }).calls[0]);
    world.model.script({ calls });
    await world.chat('/new', 'read these');
    const rows = world.sql(`SELECT result FROM calls ORDER BY id DESC LIMIT ${files.length}`);
    return rows.map(({ result }) => result).reverse();
  };
  return { world, read };
}

const describeImage = ({ data }) =>
  execFileSync('identify', ['-format', '%m %wx%h', '-'], { input: data, encoding: 'utf8' });

test('documents, slides and sheets read the same in each of their formats', async (t) => {
  const { read } = await start(t);
  const [docx, odt, doc] = await read('letter.docx', 'letter.odt', 'letter.doc');
  const letter =
    '# Lease\nJosé Müller pays €1200 a month, see the terms <https://example.org/terms>.\n' +
    '- Keys\n- Parking\nRoom | Size | Note\nKitchen |  | new oven\nSigned in 東京.\n';
  assert.deepEqual([docx, odt], [letter, letter]);
  assert.match(doc, /José Müller pays €1200 a month[^]*Kitchen[^]*東京/);

  const slide = (n) => `# Slide ${n}\nPoint ${n}\n${n === 2 ? 'Speak slowly\n' : ''}`;
  const talk = Array.from({ length: 11 }, (_, index) => slide(index + 1)).join('');
  assert.deepEqual(await read('talk.pptx', 'talk.odp'), [talk, talk]);

  const budget =
    '# Sheet: January\nDate | Who | Note | Amount\n2027-01-02 | José Müller |  | 1200.5\n' +
    '2027-01-03 14:30:00 | a\\|b | two lines | 0.1\nTotal |  |  | 1200.6\n' +
    '# Sheet: Año\n7 | 7 | 7 | TRUE\n7 | 7 | 7 | TRUE\n';
  assert.deepEqual(await read('budget.xlsx', 'budget.ods', 'budget.xls'), [budget, budget, budget]);
});

test('a zip is listed, and cards lose their photos and bookkeeping', async (t) => {
  const { world, read } = await start(t);
  put(world, {
    'android.vcf':
      'BEGIN:VCARD\r\nVERSION:2.1\r\nFN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4A=6F=C3=\r\n' +
      '=A3=6F\r\nTEL;CELL:555\r\nEND:VCARD\r\n',
  });
  const [zip, card, android, events] = await read(
    'files.zip', 'ines.vcf', 'android.vcf', 'dentist.ics');
  assert.match(zip, /^ +3 .* trip\/Inês\.txt$/m);
  assert.equal(
    card,
    `${SUMMARY}Address: Rua Nova, 5, Braga\nName: Inês Gonçalves\n` +
      'Surname, given name: Gonçalves, Inês\n' +
      'Note: Não esquecer a chave da garagem, que está na gaveta da cozinha, ' +
      'à esquerda do fogão\n' +
      'Phone: +1 555 010 0009 (CELL)\n',
  );
  assert.match(android, /\nName: João.*\nPhone: 555 \(CELL\)\n$/);
  assert.equal(
    events,
    `${SUMMARY}Start: 2027-01-05 09:00 (Europe/Lisbon)\nRepeats: FREQ=MONTHLY;COUNT=3\n` +
      'Summary: Dentist; bring the X-ray\n\n' +
      'Start: 2027-02-01\nEnd: 2027-02-03 (not included)\nSummary: Holiday\n',
  );
});

test('scans, HEIC and large photos reach the model as pictures that fit', async (t) => {
  const { world, read } = await start(t);
  const shown = () => world.model.requests.at(-1).images.map(describeImage);
  assert.match((await read('scan.pdf'))[0], /Page 1 of 2 is the picture[^]*again with page 2/);
  assert.deepEqual(shown(), ['JPEG 1120x1568']);
  await read({ path: 'scan.pdf', page: 2 });
  assert.deepEqual(shown(), ['JPEG 1120x1568']);
  assert.match((await read({ path: 'scan.pdf', page: 3 }))[0], /page range/);
  await read('photo.heic');
  assert.deepEqual(shown(), ['JPEG 64x32']);

  const noise = Buffer.alloc(2400 * 1800 * 3).map(() => Math.random() * 256);
  const options = '-size 2400x1800 -depth 8 rgb:- -quality 95'.split(' ');
  execFileSync('convert', [...options, inWorkspace(world, 'big.jpg')], { input: noise });
  execFileSync('convert', ['-size', '40x9000', 'xc:red', inWorkspace(world, 'long.png')]);
  assert.ok(fs.statSync(inWorkspace(world, 'big.jpg')).size > 5 << 20);
  await read('big.jpg');
  assert.match(shown()[0], /^JPEG 163\dx122\d$/);
  await read('long.png');
  assert.deepEqual(shown(), ['JPEG 35x7900']);
});

/** Runs a script before each launch of the sandbox. */
function wrapBubblewrap(world, script) {
  world.write('bin/bwrap', `#!/bin/bash\n${script}\nexec /usr/bin/bwrap "$@"\n`);
  fs.chmodSync(world.path('bin/bwrap'), 0o755);
  world.env = { PATH: `${world.path('bin')}:/usr/bin:/bin` };
}

/** A copy of a zip in which one member has what a Python expression gives. */
function withMember(world, from, to, member, expression) {
  const script = `import zipfile
old = zipfile.ZipFile("${from}")
with zipfile.ZipFile("${to}", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
    for name in old.namelist():
        data = old.read(name)
        new.writestr(name, ${expression} if name == "${member}" else data)`;
  execFileSync('/usr/bin/python3', ['-c', script], { cwd: inWorkspace(world) });
}

test('a locked, damaged or explosive document is refused with the cause', async (t) => {
  const { world, read } = await start(t);
  put(world, {
    'cut.docx': fixture('letter.docx').subarray(0, 3000),
    'cut.xls': fixture('budget.xls').subarray(0, 3000),
    'cut.heic': fixture('photo.heic').subarray(0, 200),
  });
  withMember(world, 'letter.docx', 'bomb.docx', 'word/document.xml', 'bytes(257 << 20)');
  withMember(world, 'letter.docx', 'torn.docx', 'word/document.xml', 'data[:2000]');
  withMember(world, 'budget.xlsx', 'torn.xlsx', 'xl/worksheets/sheet2.xml', 'data[:900]');
  withMember(world, 'budget.ods', 'endless.ods', 'content.xml',
    `data.replace(b'-row ', b'-row table:number-rows-repeated="2000000000" ', 1)`);
  const causes = Object.entries({
    'locked.docx': /locked with a password/,
    'locked.pdf': /locked with a password/,
    'cut.docx': /damaged/,
    'cut.xls': /damaged/,
    'cut.heic': /damaged/,
    'torn.docx': /damaged/,
    'torn.xlsx': /damaged/,
    'bomb.docx': /unpack to more than 256 MiB/,
    'endless.ods': /more than 32 MiB of text/,
  });
  const results = await read(...causes.map(([name]) => name));
  causes.forEach(([name, cause], index) => assert.match(results[index], cause, name));
});

test('a missing converter is named with its package', async (t) => {
  const { world, read } = await start(t);
  const folders = ['/usr/lib/python3/dist-packages', '/etc/alternatives', '/usr/local'];
  const hidden = folders.map((folder) => `--tmpfs ${folder}`).join(' ');
  wrapBubblewrap(world, `for word; do
    [[ $word == --remount-ro ]] && words+=(${hidden})
    words+=("$word")
  done; set -- "\${words[@]}"`);
  const [xls, heic] = await read('budget.xls', 'photo.heic');
  assert.match(xls, /apt install python3-xlrd$/);
  assert.match(heic, /apt install imagemagick$/);
});

test('a document is not overwritten with its own text', async (t) => {
  const { world } = await start(t);
  const { result } = await use(world, 'write_file', { path: 'budget.xlsx', content: 'a | b' });
  assert.match(result, /not text/);
  assert.deepEqual(fs.readFileSync(inWorkspace(world, 'budget.xlsx')), fixture('budget.xlsx'));
});

test('paging through a document converts it once', async (t) => {
  const { world, read } = await start(t);
  wrapBubblewrap(world, `echo >>${world.path('launches')}`);
  await read('letter.docx');
  const launches = world.read('launches');
  const pages = await read(...[0, 8, 20].map((offset) => ({ path: 'letter.docx', offset })));
  assert.match(pages[1], /^José/);
  assert.equal(world.read('launches'), launches.repeat(2));
});

test('a file sent in a chat keeps its extension, and is read', async (t) => {
  const world = await startWorld(t, { telegram: true });
  const mimetype = 'application/octet-stream';
  const file = { name: 'Budget 2027.XLSX', mimetype, data: fixture('budget.xlsx') };
  world.telegram.receive({ from: MARTA_ID, text: 'what is the total?', file });
  world.model.script(call('read_file', { path: 'media/1.xlsx' }));
  await world.poll();
  assert.match(world.model.requests[0].prompt, /media\/1\.xlsx/);
  assert.match(world.model.requests[1].results[0].text, /Total \| {2}\| {2}\| 1200\.6/);
});

test('amounts, dates and hours are told apart, and a bare formula is shown', async (t) => {
  const { world, read } = await start(t);
  const script = `import datetime, openpyxl, sys
for path, year in zip(sys.argv[1:], [1899, 1904]):
    book = openpyxl.Workbook()
    if year == 1904:
        book.epoch = datetime.datetime(1904, 1, 1)
    sheet = book.active
    sheet.title = "R&D"
    sheet.append([datetime.timedelta(hours=37.5), datetime.time(8, 30), 4, "=C1*2"])
    for column, code in enumerate(['0 "days"', "[Red]0 \\\\m", "[$-816]d/mmm"], 2):
        sheet.cell(9, column, datetime.date(2027, 3, 5) if column == 4 else 70).number_format = code
    book.save(path)`;
  const names = ['windows.xlsx', 'mac.xlsx'];
  execFileSync('/usr/bin/python3', ['-c', script, ...names.map((one) => inWorkspace(world, one))]);
  const text = '# Sheet: R&D\n37:30:00 | 08:30:00 | 4 | =C1*2\n | 70 | 70 | 2027-03-05\n';
  assert.deepEqual(await read(...names), [text, text]);
});
