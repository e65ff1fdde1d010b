// What each OpenAI-compatible service adds to the protocol, and what it refuses. Each may have:
//   listed(name, window)          more fields of its entry in /v1/models
//   stepKeys, callKeys, partKeys  the fields that it takes beyond the common ones
//   attach(calls, step, server)   changes the calls, and gives the deltas that come before them
//   check(body, server)           its demands on a request
//   noTools                       its [message, status] for a model without tools
//   envelope(message, status)     the body of its errors, where that is not OpenAI's
import { isDeepStrictEqual } from 'node:util';
import { demand, newId, pieces, tokens } from './wire.js';

const stepsOf = ({ messages }) => messages.filter((message) => message.tool_calls);
const size = (body) => tokens(JSON.stringify([body.messages, body.tools]).length);

/** Notes what must come back with this step, and gives it. */
function issue(server, calls, value) {
  if (calls.length) server.issued.set(calls[0].id, value);
  return value;
}

const demandBack = (find, message) => (body, server) => {
  for (const step of stepsOf(body))
    demand(isDeepStrictEqual(find(step), server.issued.get(step.tool_calls[0].id)), message);
};

// The request types of Mistral's and Groq's SDKs have no such field.
const refuseStreamOptions = (body, status) =>
  demand(!body.stream_options, 'stream_options: Extra inputs are not permitted', status);

const reasoningAs = (key) => (calls, { reasoning = '' }, server) =>
  ['', ...pieces(issue(server, calls, reasoning))].map((piece) => ({ [key]: piece }));

export const PROVIDERS = {
  ollama: { stepKeys: ['reasoning'] },
  'llama.cpp': { stepKeys: ['reasoning_content'] },
  openai: { attach: () => [] }, // It never shows its reasoning.
  azure: { listed: () => ({ id: 'gpt-4.1', lifecycle_status: 'generally-available' }) },

  // GPT-5.6 and later.
  'openai-reasoning': {
    check: ({ tools, model }) =>
      demand(!tools, `Function tools with reasoning_effort are not supported for ${model} in ` +
        '/v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort ' +
        "to 'none'."),
  },

  gemini: {
    listed: (name) => ({ id: `models/${name}` }),
    callKeys: ['extra_content'],
    envelope: (message, code) => [{ error: { code, message, status: 'INVALID_ARGUMENT' } }],
    attach(calls, _step, server) {
      const extra = issue(server, calls, { google: { thought_signature: newId('sig') } });
      if (calls.length) calls[0].extra_content = extra;
      return [];
    },
    check: demandBack((step) => step.tool_calls[0].extra_content,
      'Function call is missing a thought_signature in functionCall parts.'),
  },

  deepseek: {
    stepKeys: ['reasoning_content'],
    attach: reasoningAs('reasoning_content'),
    check(body, server) {
      demand((body.max_tokens ?? 1) <= 393_216,
        'Invalid max_tokens value, the valid range of max_tokens is [1, 393216]');
      demandBack((step) => step.reasoning_content,
        'The `reasoning_content` in the thinking mode must be passed back to the API.',
      )(body, server);
    },
  },

  mistral: {
    listed: (_name, window) => ({ max_context_length: window }),
    envelope: (message, status) => ({
      object: 'error',
      message: status === 422 ? { detail: [{ type: 'extra_forbidden', msg: message }] } : message,
      type: 'invalid_request_error',
    }),
    attach(calls, { reasoning }) {
      for (const call of calls) call.id = newId('').slice(0, 9);
      return pieces(reasoning).map((text) =>
        ({ content: [{ type: 'thinking', thinking: [{ type: 'text', text }] }] }));
    },
    check(body) {
      refuseStreamOptions(body, 422);
      for (const { id } of stepsOf(body).flatMap((step) => step.tool_calls))
        demand(/^[a-z0-9]{9}$/i.test(id), 'Tool call id must be a-z, A-Z, 0-9, with a length of 9');
      const roles = body.messages.map(({ role }) => role).join();
      demand(!roles.includes('tool,user'), "Unexpected role 'user' after role 'tool'");
    },
  },

  openrouter: {
    listed: (_name, window) =>
      ({ context_length: window, top_provider: { max_completion_tokens: 4000 } }),
    stepKeys: ['reasoning', 'reasoning_details'],
    partKeys: ['cache_control'],
    envelope: (message, code) => ({ error: { code, message } }),
    usage: { cost: 0.0125 },
    noTools: ['No endpoints found that support tool use.', 404],
    attach(calls, { reasoning = 'Hm' }, server) {
      const head = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
      const signature = newId('sig');
      issue(server, calls, [{ ...head, text: reasoning, signature }]);
      return [
        ...pieces(reasoning).map((text) =>
          ({ reasoning: text, reasoning_details: [{ ...head, text }] })),
        { reasoning: null, reasoning_details: [{ ...head, signature }] },
      ];
    },
    check: demandBack((step) => step.reasoning_details, 'Invalid `signature` in `thinking` block'),
  },

  // It sends a channel with its reasoning, and does not take that back.
  groq: {
    listed: (_name, window) => ({ context_window: window, max_completion_tokens: 8192 }),
    stepKeys: ['reasoning'],
    attach: (_calls, { reasoning }) =>
      pieces(reasoning).map((piece) => ({ reasoning: piece, channel: 'analysis' })),
    check(body, { allowances = {} }) {
      refuseStreamOptions(body);
      const [ITPM, OTPM] = [size(body), body.max_tokens];
      for (const [kind, limit] of Object.entries(allowances)) {
        const asked = { ITPM, OTPM, TPM: ITPM + OTPM }[kind];
        demand(asked <= limit, `Request too large for model \`${body.model}\` on tokens per ` +
          `minute (${kind}): Limit ${limit}, Requested ${asked}, please reduce your message ` +
          'size and try again.', kind === 'OTPM' ? 429 : 413);
      }
    },
  },

  vllm: {
    listed: (_name, window) => ({ max_model_len: window }),
    stepKeys: ['reasoning'],
    noTools: ['"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser ' +
      'to be set'],
    check: (body, { window }) =>
      demand(size(body) + body.max_tokens <= window,
        `This model's maximum context length is ${window} tokens. However, you requested more.`),
  },
};
