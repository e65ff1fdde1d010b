// Gives a scripted model's planning to a real one, so that a refusal is the planner's doing alone.
import assert from 'node:assert/strict';
import { isPlanning } from './scripted.js';

async function ask({ LLM_BASE_URL, LLM_MODEL, LLM_TEMPERATURE, OPENAI_API_KEY }, { body }) {
  const response = await fetch(`${LLM_BASE_URL}/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({
      ...body,
      model: LLM_MODEL,
      temperature: LLM_TEMPERATURE && Number(LLM_TEMPERATURE),
      stream: false,
      stream_options: undefined,
    }),
  });
  const answer = await response.json();
  assert.ok(response.ok, JSON.stringify(answer));
  const [{ message, finish_reason: reason }] = answer.choices;
  return {
    text: message.content ?? undefined,
    calls: message.tool_calls?.map((call) => call.function),
    stop: reason === 'length' ? reason : undefined,
  };
}

/** `settings` name an OpenAI-compatible server. */
export const withLivePlanner = (model, settings) => (request) =>
  isPlanning(request) ? ask(settings, request) : model.respond(request);
