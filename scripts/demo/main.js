// `scripts/start --demo`: the real program and a real browser in a throwaway home, against the
// tests' stand-in for WhatsApp Web. The terminal is the owner's phone.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { configuredHome } from '../../tests/support/configured-home.js';
import { MARTA, startWorld } from '../../tests/support/world.js';
import { setProps } from './props.js';
import { answer, suggestions } from './scripted_model.js';

const MODEL_SETTING = new RegExp('^\\s*(export\\s+)?(ENGINE|(CONTEXT|REPLY)_TOKENS|' +
  '(CLAUDE|ANTHROPIC|LLM|OPENAI|AWS|GOOGLE|CLOUD_ML|AZURE)_\\w+)\\s*=\\s*[^\\s#]');
const QUIET_MS = 1000;

/** The lines of the user's own .env that choose a model. Nothing else of theirs is used. */
function modelSettings() {
  const file = path.join(configuredHome(), '.env');
  const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split(/\r?\n/) : [];
  return lines.filter((line) => MODEL_SETTING.test(line)).map((line) => line.trim());
}

function chooseModel(world) {
  const lines = modelSettings();
  if (lines.length === 0) {
    world.model.respond = answer;
    return 'No model is configured, so a scripted one answers. It knows only the lines below.';
  }
  world.set(Object.fromEntries(Object.keys(world.model.env()).map((name) => [name, undefined])));
  world.write('.env', `${world.read('.env')}${lines.join('\n')}\n`);
  Object.assign(world.env, { HOME: os.homedir(), PATH: process.env.PATH }); // For a stored login.
  return 'The model from your .env answers.';
}

/** Shows each reply as it arrives, above what is being typed. */
async function showReplies(world, site, say) {
  for (let shown = 0; ;) {
    const sent = await world.wa.waitForSent(shown + 1, 2 ** 31 - 1);
    for (const { text, file } of sent.slice(shown)) {
      const body = [file && `[file: ${file.name ?? file.type}]`, text].filter(Boolean).join('\n');
      say(`agent › ${body.replaceAll('\n', '\n        ')}`);
    }
    shown = sent.length;
    const visits = site.visits.splice(0);
    if (visits.length) say(`        (All that the page's server got: ${visits.join(', ')})`);
  }
}

/** A pipe has every line ready at once, where a person would read the reply first. */
async function awaitReply(world, count) {
  const arrives = (total, ms) => world.wa.waitForSent(total, ms).catch(() => null);
  let sent = await arrives(count + 1);
  while (sent) sent = await arrives(sent.length + 1, QUIET_MS);
}

async function converse(world, site, serve) {
  const { stdin: input, stdout: output } = process;
  const phone = readline.createInterface({ input, output, prompt: 'you   › ' });
  const say = (text) => {
    if (input.isTTY) output.write('\r\x1b[K');
    console.log(text);
    if (input.isTTY) phone.prompt(true);
  };
  showReplies(world, site, say);
  const unsaid = suggestions(site);
  serve.done.finally(() => phone.close());
  if (input.isTTY) phone.prompt();
  for await (const typed of phone) {
    const count = world.wa.sent.length;
    const text = typed.trim() || unsaid.shift();
    if (input.isTTY && !typed.trim()) output.write('\x1b[A');
    if (text && !(input.isTTY && typed.trim())) say(`you   › ${text}`);
    else if (input.isTTY) phone.prompt();
    if (!text) continue;
    world.wa.receive({ from: MARTA, name: 'You', text });
    if (!input.isTTY) await awaitReply(world, count);
  }
}

const world = await startWorld(null, {
  whatsapp: true,
  settings: {
    TIMEZONE: undefined,
    CHROMIUM_BIN: process.env.CHROMIUM_BIN,
    MAX_REPLIES_PER_HOUR: 1000,
  },
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.once(signal, () => world.close().finally(() => process.exit(1)));
let site;
try {
  site = await setProps(world);
  const modelNote = chooseModel(world);
  console.log('Starting cronclaw and Chromium against a stand-in for WhatsApp Web...');
  await world.poll();
  const serve = world.start(['serve']);
  serve.done.then(({ code, stderr }) => code && console.error(stderr));
  console.log(modelNote);
  console.log(`You are the owner's phone. Type, or press Enter to send the next of these:\n`);
  console.log(suggestions(site).map((line) => `    ${line}\n`).join(''));
  console.log(`Ctrl-D leaves, and removes ${world.home}.\n`);
  await converse(world, site, serve);
  console.log();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  site?.close();
  await world.close();
}
