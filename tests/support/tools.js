// Has the model make one tool call in the owner's terminal chat, and looks at the workspace.
import fs from 'node:fs';
import path from 'node:path';
import { call, plan } from './world.js';

export const lastCall = (world) => world.sql('SELECT * FROM calls ORDER BY id DESC LIMIT 1')[0];

/** Gives what the terminal showed, in a new conversation so that nothing earlier taints it. */
export function propose(world, tool, args, words = 'please') {
  world.model.script(call(tool, args));
  return world.chat('/new', words);
}

/** Says yes if asked. Gives the call's record, with the `question` that was asked, or null. */
export async function use(world, tool, args, words) {
  const shown = await propose(world, tool, args, words);
  const isAsked = lastCall(world).state === 'asked';
  if (isAsked) await world.chat(codeIn(shown) ?? 'yes');
  return { ...lastCall(world), question: isAsked ? shown : null };
}

export const shell = (world, command) => use(world, 'run_shell', { command });

export const inWorkspace = (world, name = '') => world.path(path.join('state/workspace', name));

/** Writes files as the owner would by hand. */
export function put(world, files) {
  for (const [name, content] of Object.entries(files)) {
    world.write(`state/workspace/${name}`, content);
  }
}

export const contentOf = (world, name) => world.read(`state/workspace/${name}`);

/** Every path in the workspace with its mode and its bytes or target. Names are Latin-1. */
export function snapshot(world, folder = '') {
  const onDisk = (name) => Buffer.from(inWorkspace(world, name), 'latin1');
  return fs
    .readdirSync(onDisk(folder), 'latin1')
    .sort()
    .flatMap((entry) => {
      const name = path.join(folder, entry);
      const status = fs.lstatSync(onDisk(name));
      if (status.isDirectory()) return [[name, status.mode], ...snapshot(world, name)];
      const read = status.isSymbolicLink() ? fs.readlinkSync : fs.readFileSync;
      return [[name, status.mode, read(onDisk(name), 'latin1')]];
    });
}

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ' +
    'AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

/** A one-page PDF that shows a line of ASCII. */
export const pdfOf = (line) => pdfDrawing(`BT /F 12 Tf 20 100 Td (${line}) Tj ET`, 1);

/** A PDF whose pages all draw the same content. */
export function pdfDrawing(content, pageCount) {
  const page =
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Contents 3 0 R ' +
    '/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier >> >> >> >>';
  const pages = Array(pageCount).fill(page);
  const kids = pages.map((_, index) => `${index + 4} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${kids}] /Count ${pageCount} >>`,
    `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ...pages,
  ];
  const size = objects.length + 1;
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${size}\n0000000000 65535 f \n`;
  objects.forEach((object, index) => {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  });
  return Buffer.from(
    `${body}${table}trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`,
  );
}

/** Whether the latest call's command has written a file, which has yet to reach the workspace. */
export const isStaged = (world, name) =>
  fs.existsSync(world.path(`state/stages/${lastCall(world).id}/upper/${name}`));

export const isPlanning = ({ tools }) => tools.includes('submit_plan');

/** The next requests get these steps, and the planner's get `answer`, a step or a function. */
export function planned(world, steps, answer = plan()) {
  const planner = typeof answer === 'function' ? answer : () => answer;
  world.model.respond = (request) =>
    isPlanning(request) ? planner(request) : (steps.shift() ?? 'OK');
}

/** The code that a question or an offer asks for. */
export const codeIn = (text) => text.match(/confirm (\d{4})/)?.[1];
