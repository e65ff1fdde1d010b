// Reading documents and rendering pages, at a usual size and at ten times that.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { startSite, typed } from '../support/site.js';
import { inWorkspace, lastCall } from '../support/tools.js';
import { BINARY, ROOT, call } from '../support/world.js';
import * as make from './inputs.js';
import { compare, metered, startBenchWorld } from './measure.js';
import { heading, targets } from './report.js';

const FACTOR = 10;
const PAGE_BYTES = 3000;

function python(script, input, ...args) {
  execFileSync('/usr/bin/python3', ['-c', `import sys\n${script}`, ...args], { input });
}

/** The letter of the tests, with that many more pages. Each sentence is a styled run. */
function writeDocx(path, pages) {
  const run = (text) => `<w:r><w:rPr><w:b/><w:sz w:val="22"/></w:rPr><w:t>${text}</w:t></w:r>`;
  const paragraph = () => `<w:p>${make.prose(PAGE_BYTES / 6).split('\n').map(run).join('')}</w:p>`;
  const script = `import zipfile
old = zipfile.ZipFile(sys.argv[1])
body = b"<w:body>" + sys.stdin.buffer.read()
with zipfile.ZipFile(sys.argv[2], "w", zipfile.ZIP_DEFLATED) as new:
    for name in old.namelist():
        new.writestr(name, old.read(name).replace(b"<w:body>", body))`;
  const letter = `${ROOT}/tests/fixtures/documents/letter.docx`;
  python(script, make.many(pages * 6, paragraph).join(''), letter, path);
}

/** A bank's export, of five columns. */
function writeXlsx(path, rows) {
  const script = `import datetime, openpyxl
book = openpyxl.Workbook()
for i, line in enumerate(sys.stdin):
    book.active.append([datetime.date(2027, 1, 1 + i % 28), *line.split(), i / 4, i * 1.5])
book.save(sys.argv[1])`;
  python(script, make.many(rows, () => `${make.word()} ${make.word()}\n`).join(''), path);
}

function shell(site, name, bytes) {
  site.pages[`/${name}.json`] = typed('application/json', JSON.stringify(make.html(bytes)));
  site.pages[`/${name}`] = typed('text/html', `<body><script>fetch('/${name}.json')
    .then((answer) => answer.json()).then((html) => (document.body.innerHTML = html))</script>`);
  return { url: `${site.url}/${name}` };
}

export async function documents(t) {
  heading('Documents and pages');
  const site = await startSite(t);
  const world = await startBenchWorld(t, { settings: { FETCH_ALLOW_HOSTS: site.host } });
  fs.mkdirSync(inWorkspace(world), { recursive: true });
  const file = (write, path, size) => {
    write(inWorkspace(world, path), size);
    return { path };
  };
  const kinds = {
    'A docx of 100 pages': ['read_file', (n) => file(writeDocx, `${n}.docx`, 100 * n)],
    'An xlsx of 10,000 rows': ['read_file', (n) => file(writeXlsx, `${n}.xlsx`, 10_000 * n)],
    'A rendered page of 100 KB': ['web_fetch', (n) => shell(site, n, 100_000 * n)],
  };
  const turn = (tool, args) => async (mode) => {
    world.model.script(call(tool, args));
    const input = `/new\nread ${args.url ?? args.path}\n`;
    const report = await metered(world, mode, [BINARY, 'chat'], { input });
    assert.match(lastCall(world).result, /bytes more: call again/);
    return report;
  };
  const rows = [];
  for (const [name, [tool, argumentsFor]] of Object.entries(kinds)) {
    const at = (scale) => turn(tool, argumentsFor(scale));
    const variants = { usual: at(1), large: at(FACTOR) };
    const { usual, large } = await compare(variants, { rounds: 3, warmUps: 0, memoryRounds: 0 });
    rows.push([`${name}, as a whole turn`, usual.wall, 1000, ' ms']);
    rows.push(['Ten times that', large.wall / usual.wall, FACTOR, 'x']);
  }
  targets(rows);
}
