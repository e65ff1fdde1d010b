// OpenAI's Responses API, for a client that keeps nothing on the server.
import { isDeepStrictEqual } from 'node:util';
import { ERROR_MARK, checkKeys } from './openai.js';
import {
  argumentText, breaks, checkToolNames, demand, newId, pieces, readImage, tokens,
} from './wire.js';

export { cap, fail } from './openai.js';

const REQUEST_KEYS = ['model', 'input', 'tools', 'stream', 'store', 'include', 'max_output_tokens'];
const PART_KEYS = {
  input_text: ['type', 'text', 'prompt_cache_breakpoint'],
  input_image: ['type', 'image_url', 'detail'],
};

const partsOf = ({ content = [] } = {}) =>
  typeof content === 'string' ? [{ type: 'input_text', text: content }] : content;
const textOf = (item) => partsOf(item).map((part) => part.text ?? '').join('');

function checkInput(input, { issued }) {
  input.forEach((item, index) => {
    if (item.type === 'function_call') {
      const [reasoning] = issued.get(item.call_id) ?? [];
      demand(!reasoning || input.slice(0, index).some((one) => isDeepStrictEqual(one, reasoning)),
        `Item '${item.id}' of type 'function_call' was provided without its required 'reasoning'`);
      demand(input.slice(index).some((one) => one.output && one.call_id === item.call_id),
        `No tool output found for function call ${item.call_id}.`);
    } else if (item.type === 'reasoning') {
      demand(item.encrypted_content, `Item with id '${item.id}' not found.`, 404);
    } else if (!item.type) {
      checkKeys(item, ['role', 'content']);
      for (const part of partsOf(item)) checkKeys(part, PART_KEYS[part.type] ?? []);
    }
  });
}

export function read(body, _headers, server) {
  demand(!('temperature' in body), "Unsupported parameter: 'temperature' is not supported.");
  checkKeys(body, REQUEST_KEYS);
  const { input, tools = [] } = body;
  checkInput(input, server);
  checkToolNames(tools.map((tool) => tool.name));
  for (const tool of tools) demand(tool.strict === false, "'required' must include every key");
  const calls = new Map(input.filter((item) => item.name).map((one) => [one.call_id, one.name]));
  return {
    engine: 'openai',
    system: textOf(input.find((item) => item.role === 'system')),
    prompt: textOf(input.find((item) => item.role === 'user')),
    tools: tools.map((tool) => tool.name),
    results: input.filter((item) => item.output).map(({ call_id: id, output }) => {
      const isError = output.startsWith(ERROR_MARK);
      return { name: calls.get(id), text: output.slice(isError ? ERROR_MARK.length : 0), isError };
    }),
    images: input.flatMap(partsOf).filter((part) => part.image_url)
      .map((part) => readImage(.../^data:(.+?);base64,(.*)$/.exec(part.image_url).slice(1))),
  };
}

export function answer(response, step, { body, bytes }, server) {
  const isEncrypted = body.include?.includes('reasoning.encrypted_content');
  const reasoning = { type: 'reasoning', id: newId('rs_'), summary: [] };
  if (isEncrypted) reasoning.encrypted_content = newId('gAAAA');
  const content = [{ type: 'output_text', text: step.text, annotations: [] }];
  const message = { type: 'message', id: newId('msg_'), role: 'assistant', status: 'completed' };
  const calls = (step.calls ?? []).map((call) => ({
    type: 'function_call', id: newId('fc_'), call_id: newId('call_'), status: 'completed',
    name: call.name, arguments: argumentText(call),
  }));
  for (const call of calls) server.issued.set(call.call_id, [reasoning]);

  const emit = (type, fields) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  emit('response.created', { response: { status: 'in_progress', error: null } });
  emit('response.output_item.done', { item: reasoning });
  for (const delta of pieces(step.text)) emit('response.output_text.delta', { delta });
  if (step.text) emit('response.output_item.done', { item: { ...message, content } });
  for (const item of calls) {
    emit('response.output_item.added', { item: { ...item, arguments: '' } });
    emit('response.function_call_arguments.delta', { item_id: item.id, delta: item.arguments });
    emit('response.output_item.done', { item });
  }
  if (breaks(response, step)) return;
  const reason = { length: 'max_output_tokens', refusal: 'content_filter' }[step.stop];
  const usage = {
    input_tokens: tokens(bytes),
    input_tokens_details: { cached_tokens: step.cached ?? 0 },
    output_tokens: tokens(JSON.stringify(step).length),
  };
  const error = step.streamError ? { code: 'server_error', message: step.streamError } : null;
  emit(`response.${error ? 'failed' : reason ? 'incomplete' : 'completed'}`, {
    response: { model: body.model, usage, error, incomplete_details: reason ? { reason } : null },
  });
  response.end();
}
