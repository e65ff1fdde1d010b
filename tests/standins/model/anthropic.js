// The Anthropic Messages API, as far as the claude CLI uses it.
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

const PREFIX = 'mcp__t__';
const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const bare = (name) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : name);
const blocksOf = (content = []) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;
const ofType = (content, type) => blocksOf(content).filter((block) => block.type === type);
const textsOf = (content) => ofType(content, 'text').map((block) => block.text);

function checkMessages(messages) {
  demand(messages?.[0]?.role === 'user', 'messages: the first must have the user role');
  let open = [];
  for (const { role, content } of messages) {
    demand(['user', 'assistant', 'system'].includes(role), `messages: unexpected role ${role}`);
    demand(
      textsOf(content).every((text) => text.trim()),
      'messages: text content blocks must be non-empty',
    );
    const answered = ofType(content, 'tool_result').map((block) => block.tool_use_id);
    demand(
      answered.sort().join() === open.sort().join(),
      'messages: each tool_use needs its tool_result in the next message',
    );
    open = ofType(content, 'tool_use').map((block) => block.id);
  }
}

function checkCacheMarks({ tools = [], system, messages }) {
  const blocks = [...tools, ...blocksOf(system), ...messages.flatMap((m) => blocksOf(m.content))];
  const lives = blocks.flatMap(({ cache_control: mark }) => (mark ? [mark.ttl ?? '5m'] : []));
  demand(lives.length <= 4, 'A maximum of 4 blocks with cache_control may be provided');
  demand(!/5m.*1h/.test(lives.join()), "a ttl='1h' block must not come after a ttl='5m' block");
}

export function read(body, headers) {
  demand(headers['x-api-key'] || headers.authorization, 'x-api-key header is required', 401);
  demand(headers['anthropic-version'], 'anthropic-version: header is required');
  demand(body.model && body.max_tokens > 0, 'model and max_tokens are required');
  checkMessages(body.messages);
  checkCacheMarks(body);
  const tools = body.tools ?? [];
  checkToolNames(tools.map((tool) => tool.name));
  for (const { name, input_schema: schema } of tools)
    demand(isObject(schema) && schema.type === 'object', `${name}: input_schema must be an object`);

  const blocks = body.messages.flatMap((message) => blocksOf(message.content));
  const names = new Map(ofType(blocks, 'tool_use').map((use) => [use.id, bare(use.name)]));
  const results = ofType(blocks, 'tool_result');
  const nested = results.flatMap((result) => blocksOf(result.content));
  const isOurs = (text) => !text.startsWith('<system-reminder>');
  return {
    engine: 'claude',
    system: textsOf(body.system).at(-1) ?? '',
    prompt: textsOf(body.messages[0].content).filter(isOurs).slice(1).join(''), // Less its heading.
    tools: tools.map((tool) => bare(tool.name)),
    results: results.map((result) => ({
      name: names.get(result.tool_use_id),
      text: textsOf(result.content).join('\n'),
      isError: Boolean(result.is_error),
    })),
    images: ofType([...blocks, ...nested], 'image').map(({ source }) =>
      readImage(source.media_type, source.data),
    ),
  };
}

export const cap = (until) => ({
  status: 429,
  message: "This request would exceed your account's rate limit.",
  headers: {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': Math.ceil(until / 1000),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'retry-after': Math.ceil((until - Date.now()) / 1000),
  },
});

const errorBody = (status, message) => ({
  type: 'error',
  error: { type: ERROR_TYPES[status] ?? 'api_error', message },
});

export function fail(response, { status, message = `stand-in error ${status}`, headers }) {
  sendJson(response, status, errorBody(status, message), headers);
}

// Each block as it opens, the deltas that fill it, and how it reads when whole.
function blocksFor({ reasoning, text, calls = [] }) {
  const deltas = (type, key, whole) => pieces(whole).map((piece) => ({ type, [key]: piece }));
  const blocks = [];
  if (reasoning) {
    blocks.push({
      start: { type: 'thinking', thinking: '', signature: '' },
      deltas: [
        ...deltas('thinking_delta', 'thinking', reasoning),
        { type: 'signature_delta', signature: 'c2lnbmVk' },
      ],
      whole: () => ({ thinking: reasoning, signature: 'c2lnbmVk' }),
    });
  }
  if (text) {
    blocks.push({
      start: { type: 'text', text: '' },
      deltas: deltas('text_delta', 'text', text),
      whole: () => ({ text }),
    });
  }
  for (const call of calls) {
    blocks.push({
      start: { type: 'tool_use', id: newId('toolu_'), name: PREFIX + call.name, input: {} },
      deltas: deltas('input_json_delta', 'partial_json', argumentText(call)),
      whole: () => ({ input: JSON.parse(argumentText(call)) }),
    });
  }
  return blocks;
}

export function answer(response, step, { body, bytes }) {
  const blocks = blocksFor(step);
  const usual = step.calls?.length ? 'tool_use' : 'end_turn';
  const stop = { length: 'max_tokens', refusal: 'refusal' }[step.stop] ?? usual;
  const usage = {
    input_tokens: tokens(bytes) - (step.cached ?? 0),
    cache_read_input_tokens: step.cached ?? 0,
    output_tokens: tokens(JSON.stringify(step).length),
  };
  const message = { id: newId('msg_'), type: 'message', role: 'assistant', model: body.model };

  // The CLI falls back on a plain request after a broken stream.
  if (!body.stream) {
    const content = blocks.map((block) => ({ ...block.start, ...block.whole() }));
    if (step.streamError) fail(response, { status: 500, message: step.streamError });
    else if (!breaks(response, step))
      sendJson(response, 200, { ...message, content, stop_reason: stop, usage });
    return;
  }

  const emit = (type, fields) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  emit('message_start', {
    message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  });
  emit('ping');
  blocks.forEach(({ start, deltas }, index) => {
    emit('content_block_start', { index, content_block: start });
    for (const delta of deltas) emit('content_block_delta', { index, delta });
    emit('content_block_stop', { index });
  });
  if (breaks(response, step)) return;
  if (step.streamError) {
    emit('error', errorBody(500, step.streamError));
  } else {
    emit('message_delta', { delta: { stop_reason: stop }, usage });
    emit('message_stop');
  }
  response.end();
}
