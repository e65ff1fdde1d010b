import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARTA, startPhones } from '../../support/phones.js';
import { MARTA as MARTAS_NUMBER, call, startWorld, until } from '../../support/world.js';

const AUDIO = Buffer.from('OggS\0\u0002 call Inês at six');
const NOTE = { file: { data: AUDIO, mimetype: 'audio/ogg' } };
const TRANSCRIPT = /\[voice note, transcribed\]\ncall Inês at six</;

test('a WhatsApp voice note reaches the model as marked words, and sets a reminder', async (t) => {
  const settings = { TRANSCRIBE_COMMAND: 'tail -c +8 {}' };
  const world = await startWorld(t, { whatsapp: true, settings });
  world.model.script(call('set_reminder', { text: 'call Inês', at: '18:00' }), 'Will do.');
  const file = { data: AUDIO, mimetype: 'audio/ogg; codecs=opus' };
  world.wa.receive({ from: MARTAS_NUMBER, type: 'ptt', file });
  await world.poll();
  const [request] = world.model.requests;
  assert.match(request.prompt, TRANSCRIPT);
  assert.doesNotMatch(JSON.stringify(request.body), /OggS|T2dnU/);
  assert.match(world.wa.sent[0].text, /Reminder #1 is set for .* 18:00/);
});

test('the command is split into words, and no shell reads it', async (t) => {
  const settings = { TRANSCRIBE_COMMAND: "echo 'two  words' $HOME; --in={}" };
  const world = await startPhones(t, { settings });
  await world.say(MARTA, NOTE);
  assert.match(world.model.requests[0].prompt, /two words \$HOME; --in=\/.*\/media\/\d+\.ogg</);
});

test('a server gets the audio, and the key only if it is the model’s host', async (t) => {
  const world = await startPhones(t, { settings: { OPENAI_API_KEY: 'a-key-for-the-model' } });
  const url = world.settings.LLM_BASE_URL;
  world.model.transcribe = () => 'call Inês at six';
  for (const TRANSCRIBE_URL of [url, url.replace('127.0.0.1', 'localhost')]) {
    world.set({ TRANSCRIBE_URL });
    assert.equal(await world.say(MARTA, NOTE), 'OK');
  }
  const [same, other] = world.model.transcriptions;
  assert.deepEqual([same.data, same.model], [AUDIO, 'gpt-transcribe']);
  assert.equal(same.headers.authorization, 'Bearer a-key-for-the-model');
  assert.equal(other.headers.authorization, undefined);
  assert.match(world.model.requests[0].prompt, TRANSCRIPT);
});

test('without words there is one honest reply and no model call', async (t) => {
  const world = await startPhones(t);
  assert.match(await world.say(MARTA, NOTE), /^I cannot listen to voice notes/);
  world.model.transcribe = () => ({ status: 500, message: 'no model is loaded' });
  world.set({ TRANSCRIBE_URL: world.settings.LLM_BASE_URL });
  for (const TRANSCRIBE_COMMAND of [undefined, 'true', 'false']) {
    world.set({ TRANSCRIBE_COMMAND });
    assert.match(await world.say(MARTA, NOTE), /^I could not make out that voice note/);
  }
  assert.match(world.read('state/cronclaw.log'), /500: no model is loaded[^]*no words[^]*status 1/);
  assert.deepEqual([world.telegram.sent.length, world.model.requests.length], [4, 0]);
});

test('a transcript past 1 MiB, or later than five minutes, is no transcript', async (t) => {
  const world = await startPhones(t, { settings: { TRANSCRIBE_COMMAND: 'yes' } });
  assert.match(await world.say(MARTA, NOTE), /^I could not make out/);
  world.set({ TRANSCRIBE_COMMAND: undefined, TRANSCRIBE_URL: world.settings.LLM_BASE_URL });
  world.model.transcribe = () => 'a'.repeat((1 << 20) + 1);
  assert.match(await world.say(MARTA, NOTE), /^I could not make out/);

  world.model.transcribe = () => new Promise(() => {});
  world.telegram.receive({ from: MARTA, ...NOTE });
  await world.run(['poll'], { env: world.fastClock(30) });
  assert.match(world.textsTo(MARTA)[2], /^I could not make out/);
  assert.deepEqual([world.model.transcriptions.length, world.model.requests.length], [2, 0]);
});

test('a note that is deleted while an earlier one is transcribed is never fetched', async (t) => {
  const world = await startWorld(t, { whatsapp: true });
  world.set({ TRANSCRIBE_URL: world.settings.LLM_BASE_URL });
  const file = { data: AUDIO, mimetype: 'audio/ogg; codecs=opus' };
  const note = { from: MARTAS_NUMBER, type: 'ptt', file };
  world.wa.receive(note);
  const second = world.wa.receive(note);
  world.model.transcribe = async () => {
    world.wa.revoke(second);
    await until(() => world.sql("SELECT 1 FROM messages WHERE kind = 'deleted'").length);
    return 'call Inês at six';
  };
  const log = await world.poll();
  assert.match(log, /voice: it was deleted/);
  assert.deepEqual([world.wa.downloads.length, world.wa.sent.length], [1, 1]);
});
