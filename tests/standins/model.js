// A stand-in for the model, on loopback: the Anthropic Messages API (for the real claude CLI),
// OpenAI's chat completions and Responses, Ollama's and llama.cpp's own paths, and transcriptions.
// It answers 400 to what the real services would refuse, and lists that in `model.rejected`.
//
//   const model = await startModel();
//   model.env('claude')          the settings that point cronclaw here; or 'openai'
//   model.script(step, ...)      answers for the next requests, used before `respond`
//   model.respond = (request) => step     may be async; the default answers "OK"
//   model.requests               the same shape for both engines:
//       { engine, system, prompt, tools: ['read_file'], results: [{ name, text, isError }],
//         images: [{ type, data: Buffer }], bytes, body, headers }
//       `prompt` is what cronclaw wrote. To prove that a text is absent, search `body`.
//   model.folds                  requests for a summary, which are kept out of all the above
//   model.summarize = (request) => step
//   await model.waitForRequests(n)        resolves to the list once it holds n
//   model.transcriptions         [{ model, filename, type, data: Buffer, headers }]
//   model.transcribe = (upload) => 'words' or { status, message }
//   model.server                 traits of the OpenAI-compatible side: see DEFAULT_SERVER
//   await model.close()
//
// A step is a string, or an object with any of:
//   text, reasoning              reasoning goes in the protocol's own field
//   calls: [{ name, arguments }] bare tool names; arguments is an object, or raw text
//   stop: 'length' | 'refusal'
//   cut: true                    the connection drops after the content, before the ending
//   hang: true | 'midway'        no answer at all, or none after the content
//   streamError: 'message'       an error inside the 200 stream, after the content
//   status, message, code, headers, metadata        an HTTP error
//   capUntil: milliseconds since 1970     a usage cap that resets then. The CLI tells that time
//                                only with CLAUDE_CODE_OAUTH_TOKEN in place of ANTHROPIC_API_KEY
//   cached                       the input tokens that are reported as read from the cache
//   quirks: [...]                OpenAI side only: see QUIRKS in model/openai.js
// The claude CLI repeats a failed request by itself, so give a lasting fault through `respond`.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import * as anthropic from './model/anthropic.js';
import * as openai from './model/openai.js';
import { PROVIDERS } from './model/providers.js';
import * as responses from './model/responses.js';
import { Refusal, demand, sendJson } from './model/wire.js';

export const CLAUDE_BIN = fileURLToPath(new URL('../../node_modules/.bin/claude', import.meta.url));
const KEY = 'dummy-key-for-the-stand-in';
const MODEL = 'stand-in';
const PROTOCOLS = {
  '/v1/messages': anthropic,
  '/v1/chat/completions': openai,
  '/v1/responses': responses,
};

const DEFAULT_SERVER = {
  kind: 'ollama', // Or any of PROVIDERS in model/providers.js, each with its own demands.
  window: 4096,
  isLoaded: true, // Ollama lists only loaded models in /api/ps. /api/generate loads one.
  takesImages: true,
  takesTools: true,
  takesMaxTokens: true, // OpenAI's reasoning models take only max_completion_tokens.
};

async function readUpload(body, headers) {
  demand(headers['content-type']?.startsWith('multipart/form-data'), 'expected a multipart form');
  const form = await new Response(body, { headers }).formData();
  const file = form.get('file');
  demand(form.get('model'), 'you must provide a model parameter');
  demand(file?.size > 0, 'you must provide a file');
  demand(/\.(flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$/.test(file.name), 'Invalid file format.');
  const data = Buffer.from(await file.arrayBuffer());
  return { model: form.get('model'), filename: file.name, type: file.type, data, headers };
}

function parseBody(bytes) {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new Refusal('the body is not valid JSON');
  }
}

export async function startModel() {
  const queue = [];
  const arrivals = new EventEmitter().setMaxListeners(0);

  async function converse(protocol, bytes, headers, response) {
    const body = parseBody(bytes);
    const read = protocol.read(body, headers, model.server);
    const request = { ...read, bytes: bytes.length, body, headers };
    const isFold = request.system.startsWith('# === Summarising');
    (isFold ? model.folds : model.requests).push(request);
    arrivals.emit('request');
    const respond = isFold ? model.summarize : () => queue.shift() ?? model.respond(request);
    const given = await respond(request);
    const step = typeof given === 'string' ? { text: given } : given;
    if (step.hang === true) return;
    if (step.capUntil) protocol.fail(response, protocol.cap(step.capUntil));
    else if (step.status) protocol.fail(response, step, model.server);
    else await protocol.answer(response, step, request, model.server);
  }

  async function transcribe(bytes, headers, response) {
    const upload = await readUpload(bytes, headers);
    model.transcriptions.push(upload);
    const step = await model.transcribe(upload);
    if (step.status) openai.fail(response, step);
    else sendJson(response, 200, { text: step });
  }

  function describe(path) {
    const { kind, window, isLoaded, takesTools } = model.server;
    const name = kind === 'ollama' ? `${MODEL}:latest` : MODEL;
    if (path === '/v1/models')
      return { object: 'list', data: [{ id: name, ...PROVIDERS[kind].listed?.(name, window) }] };
    if (path === '/api/ps' && kind === 'ollama')
      return { models: isLoaded ? [{ name, model: name, context_length: window }] : [] };
    if (path === '/props' && kind === 'llama.cpp')
      return {
        default_generation_settings: { n_ctx: window },
        chat_template_caps: { supports_tools: takesTools },
      };
    return undefined;
  }

  function load(response) {
    model.server.isLoaded = true;
    sendJson(response, 200, { model: MODEL, response: '', done: true, done_reason: 'load' });
  }

  async function serve(incoming, response) {
    const { method, headers } = incoming;
    const path = incoming.url.split('?')[0];
    const protocol = PROTOCOLS[path] ?? (path.startsWith('/v1/messages') ? anthropic : openai);
    const bytes = await buffer(incoming).catch(() => null);
    if (!bytes) return; // The client was killed while sending.
    try {
      if (method === 'GET' && describe(path)) sendJson(response, 200, describe(path));
      else if (method === 'POST' && path in PROTOCOLS)
        await converse(protocol, bytes, headers, response);
      else if (method === 'POST' && path === '/v1/audio/transcriptions')
        await transcribe(bytes, headers, response);
      else if (path === '/api/generate' && model.server.kind === 'ollama') load(response);
      else protocol.fail(response, { status: 404, message: 'not found' });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      model.rejected.push(error.message);
      protocol.fail(response, { status: error.status, message: error.message }, model.server);
    }
  }

  const server = createServer(serve).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  const model = {
    url,
    requests: [],
    folds: [],
    summarize: () => 'They talked about this and that.',
    rejected: [],
    transcriptions: [],
    server: { ...DEFAULT_SERVER, issued: new Map() },
    respond: () => 'OK',
    transcribe: () => 'OK',
    script: (...steps) => void queue.push(...steps),
    env: (engine) => ({
      ENGINE: engine,
      CLAUDE_BIN,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      LLM_BASE_URL: `${url}/v1`,
      LLM_MODEL: MODEL,
      OPENAI_API_KEY: KEY,
    }),
    async waitForRequests(count, timeoutMs = 60_000) {
      const signal = AbortSignal.timeout(timeoutMs);
      while (model.requests.length < count) {
        await once(arrivals, 'request', { signal }).catch(() => {
          throw new Error(`the model got ${model.requests.length} of ${count} requests`);
        });
      }
      return model.requests;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  return model;
}
