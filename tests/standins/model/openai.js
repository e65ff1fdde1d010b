// OpenAI chat completions, refusing what the compatible servers would refuse.
import { PROVIDERS } from './providers.js';
import {
  argumentText,
  breaks,
  checkToolNames,
  demand,
  isObject,
  newId,
  pieces,
  readImage,
  sendJson,
  tokens,
} from './wire.js';

const QUIRKS = [
  'no-index', // Ollama: whole calls without an index.
  'zero-index', // Ollama: whole calls, each with index 0.
  'no-id', // Calls without an id.
  'stop-after-calls', // Ollama: finish_reason is "stop" though there are calls.
  'no-finish', // Ollama after an error: an empty chunk, then the stream ends cleanly.
  'keep-alives', // OpenRouter: comment lines.
  'crlf',
  'reasoning-content', // llama.cpp's name for the field.
  'groq-error', // streamError comes in x_groq.
  'plain-body', // One JSON document, though a stream was asked for.
];
const REQUEST_KEYS = [
  ...['model', 'messages', 'tools', 'tool_choice', 'stream', 'stream_options', 'temperature'],
  ...['max_tokens', 'max_completion_tokens'],
];
const MESSAGE_KEYS = {
  system: ['role', 'content'],
  user: ['role', 'content'],
  assistant: ['role', 'content', 'tool_calls'],
  tool: ['role', 'content', 'tool_call_id'],
};
// The protocol has no flag for a failed call, so cronclaw says it in words.
export const ERROR_MARK = 'Error: ';

const partsOf = ({ content }) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
const textOf = (message) =>
  partsOf(message)
    .flatMap((part) => (part.type === 'text' ? [part.text] : []))
    .join('');

export function checkKeys(object, allowed) {
  for (const key of Object.keys(object))
    demand(allowed.includes(key), `property '${key}' is unsupported`);
}

function holdsObject(text) {
  try {
    return isObject(JSON.parse(text));
  } catch {
    return false;
  }
}

function checkCalls(calls, provider) {
  demand(calls.length > 0, 'tool_calls must not be empty');
  for (const call of calls) {
    demand(call.id && call.type === 'function', 'a tool call needs an id and the type function');
    checkKeys(call, ['id', 'type', 'function', ...(provider.callKeys ?? [])]);
    checkToolNames([call.function?.name]);
    demand(holdsObject(call.function.arguments), 'invalid tool call arguments');
  }
  demand(new Set(calls.map((call) => call.id)).size === calls.length, 'duplicate tool call id');
}

function checkMessages(messages, provider) {
  demand(Array.isArray(messages) && messages.length > 0, 'messages must not be empty');
  let open = [];
  for (const message of messages) {
    const { role, content, tool_calls: calls } = message;
    demand(role in MESSAGE_KEYS, `unknown role ${role}`);
    checkKeys(message, [...MESSAGE_KEYS[role], ...(calls ? provider.stepKeys ?? [] : [])]);
    for (const part of partsOf(message))
      checkKeys(part, ['type', part.type, ...(provider.partKeys ?? [])]);
    demand(
      typeof content === 'string' || (Array.isArray(content) ? role !== 'tool' : calls && !content),
      `invalid content in a ${role} message`,
    );
    if (role === 'tool') {
      demand(open.includes(message.tool_call_id), 'a tool message must answer a tool call');
      open = open.filter((id) => id !== message.tool_call_id);
      continue;
    }
    demand(open.length === 0, 'each tool call must be followed by a tool message');
    if (calls) checkCalls(calls, provider);
    open = (calls ?? []).map((call) => call.id);
  }
  demand(open.length === 0, 'each tool call must be followed by a tool message');
}

function checkOptions(body, server) {
  checkKeys(body, REQUEST_KEYS);
  demand(body.model, 'you must provide a model parameter');
  demand(body.stream || !body.stream_options, 'stream_options is only allowed with stream');
  const { temperature = 1 } = body;
  demand(Number.isFinite(temperature) && temperature <= 2, 'invalid temperature');
  demand(
    server.takesMaxTokens || !('max_tokens' in body),
    "Unsupported parameter: 'max_tokens' is not supported with this model. " +
      "Use 'max_completion_tokens' instead.",
  );
  if (!body.tools) return;
  const lack = [`registry.ollama.ai/library/${body.model} does not support tools`];
  demand(server.takesTools, ...(PROVIDERS[server.kind].noTools ?? lack));
  demand(body.tools.length > 0, 'tools must not be empty');
  checkToolNames(body.tools.map((tool) => tool.function?.name));
  for (const { type, function: tool } of body.tools)
    demand(type === 'function' && tool.parameters?.type === 'object', `invalid tool ${tool.name}`);
}

function imagesOf(messages, server) {
  const parts = messages.flatMap(partsOf).filter(({ type }) => !/^(text|thinking)$/.test(type));
  return parts.map((part) => {
    demand(server.takesImages, 'image input is not supported', 500);
    const [, type, base64] = /^data:(.+?);base64,(.*)$/.exec(part.image_url?.url) ?? [];
    demand(part.type === 'image_url' && type, 'invalid image input');
    return readImage(type, base64);
  });
}

function resultsOf(messages) {
  let calls = [];
  return messages.flatMap((message) => {
    calls = message.tool_calls ?? calls;
    if (message.role !== 'tool') return [];
    const { name } = calls.find((call) => call.id === message.tool_call_id).function;
    const isError = message.content.startsWith(ERROR_MARK);
    return [{ name, text: message.content.slice(isError ? ERROR_MARK.length : 0), isError }];
  });
}

export function read(body, _headers, server) {
  checkOptions(body, server);
  checkMessages(body.messages, PROVIDERS[server.kind]);
  PROVIDERS[server.kind].check?.(body, server);
  const first = (role) => textOf(body.messages.find((message) => message.role === role) ?? {});
  return {
    engine: 'openai',
    system: first('system'),
    prompt: first('user'),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    results: resultsOf(body.messages),
    images: imagesOf(body.messages, server),
  };
}

export const cap = (until) => ({
  status: 429,
  message: 'Rate limit reached.',
  code: 'rate_limit_exceeded',
  headers: { 'retry-after': Math.ceil((until - Date.now()) / 1000) },
});

export function fail(response, step, server) {
  const { status, message = `stand-in error ${status}`, code, headers, metadata } = step;
  const type = status < 500 ? 'invalid_request_error' : 'server_error';
  const body = PROVIDERS[server?.kind]?.envelope?.(message, status) ??
    { error: { message, type, code: code ?? null } };
  if (metadata) body.error.metadata = metadata;
  sendJson(response, status, body, headers);
}

function callDeltas(calls, has) {
  return calls.flatMap((call, index) => {
    if (has('no-index')) return [call];
    if (has('zero-index')) return [{ index: 0, ...call }];
    const { name, arguments: text } = call.function;
    return [
      { index, ...call, function: { name, arguments: '' } },
      ...pieces(text).map((piece) => ({ index, function: { arguments: piece } })),
    ];
  });
}

function reasoningDelta(text, has) {
  if (has('reasoning-content')) return { reasoning_content: text };
  return { reasoning: text };
}

export function answer(response, step, { body, bytes }, server) {
  const { quirks = [], text, reasoning, streamError } = step;
  for (const quirk of quirks) if (!QUIRKS.includes(quirk)) throw new Error(`no quirk ${quirk}`);
  const has = (quirk) => quirks.includes(quirk);
  const calls = (step.calls ?? []).map((call) => ({
    id: has('no-id') ? undefined : newId('call_'),
    type: 'function',
    function: { name: call.name, arguments: argumentText(call) },
  }));
  const attached = PROVIDERS[server.kind].attach?.(calls, step, server);
  const usual = calls.length && !has('stop-after-calls') ? 'tool_calls' : 'stop';
  const finish = { length: 'length', refusal: 'content_filter' }[step.stop] ?? usual;
  const head = { id: newId('chatcmpl-'), created: 1, model: body.model };
  const usage = {
    prompt_tokens: tokens(bytes),
    prompt_tokens_details: { cached_tokens: step.cached ?? 0 },
    completion_tokens: tokens(JSON.stringify(step).length),
    ...PROVIDERS[server.kind].usage,
  };
  const error = { message: streamError, code: step.code };

  if (!body.stream || has('plain-body')) {
    const message = { role: 'assistant', content: text ?? null, tool_calls: calls };
    const choices = [{ index: 0, message, finish_reason: finish }];
    sendJson(response, 200, streamError ? { error } : { ...head, choices, usage });
    return;
  }

  const gap = has('crlf') ? '\r\n\r\n' : '\n\n';
  const emit = (fields) => {
    if (has('keep-alives')) response.write(`: OPENROUTER PROCESSING${gap}`);
    const chunk = { ...head, object: 'chat.completion.chunk', ...fields };
    response.write(`data: ${JSON.stringify(chunk)}${gap}`);
  };
  const emitDelta = (delta, reason = null) =>
    emit({ choices: [{ index: 0, delta, finish_reason: reason }] });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  emitDelta({ role: 'assistant', content: '' });
  for (const delta of attached ?? pieces(reasoning).map((piece) => reasoningDelta(piece, has)))
    emitDelta(delta);
  for (const piece of pieces(text)) emitDelta({ content: piece });
  for (const piece of callDeltas(calls, has)) emitDelta({ tool_calls: [piece] });
  if (breaks(response, step)) return;
  if (streamError) {
    emit(has('groq-error') ? { choices: [], x_groq: { error: streamError } } : { error });
  } else if (has('no-finish')) {
    emitDelta({ content: '' });
  } else {
    emitDelta({}, finish);
    if (body.stream_options?.include_usage) emit({ choices: [], usage });
    response.write(`data: [DONE]${gap}`);
  }
  response.end();
}
