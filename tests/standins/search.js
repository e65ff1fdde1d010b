// Stand-ins for the search services on loopback: SearXNG, Brave, Tavily, and Anthropic's search
// tool as the real claude CLI uses it.
//
//   const search = await startSearch(t, { modelUrl });   other Anthropic requests go on to modelUrl
//   search.settings.searxng, .brave, .tavily             what .env needs for each
//   search.url                                           for ANTHROPIC_BASE_URL
//   search.results = [{ title, url, snippet }]
//   search.fault = [status, body]
//   search.queries, search.bodies (of the requests that the CLI made in order to search)
import { request as forward } from 'node:http';
import { text } from 'node:stream/consumers';
import { startSite } from '../support/site.js';

const BRAVE_KEY = 'BSA-stand-in-key';
const TAVILY_KEY = 'tvly-stand-in-key';

const json = (response, status, body) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** Each block is [how it starts, its one delta]. */
function stream(response, model, stop, blocks) {
  const emit = (type, fields) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const usage = { input_tokens: 1, output_tokens: 1 };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  emit('message_start', {
    message: { id: 'msg_1', type: 'message', role: 'assistant', model, content: [], usage },
  });
  blocks.forEach(([start, delta], index) => {
    emit('content_block_start', { index, content_block: start });
    if (delta) emit('content_block_delta', { index, delta });
    emit('content_block_stop', { index });
  });
  emit('message_delta', { delta: { stop_reason: stop }, usage });
  emit('message_stop');
  response.end();
}

const toolUse = (type, id, name, query) => [
  { type, id, name, input: {} },
  { type: 'input_json_delta', partial_json: JSON.stringify({ query }) },
];

function lastWords({ messages }) {
  const { content } = messages.findLast(({ role }) => role === 'user');
  return typeof content === 'string' ? content : content.at(-1).text;
}

export async function startSearch(t, { modelUrl } = {}) {
  const search = { results: [], queries: [], bodies: [] };
  const answer = (response, query, snippetKey, wrap) => {
    search.queries.push(query);
    if (search.fault) return response.writeHead(search.fault[0]).end(search.fault[1]);
    const named = ({ snippet, ...rest }) => ({ ...rest, [snippetKey]: snippet });
    const results = search.results.map(named);
    json(response, 200, wrap({ results }));
  };
  const parameters = (request) => new URL(request.url, search.url).searchParams;

  function anthropicSearch(response, body) {
    const query = lastWords(body).replace(/^.*?query: /, '');
    search.queries.push(query);
    const content = search.fault
      ? { type: 'web_search_tool_result_error', error_code: 'unavailable' }
      : search.results.map(({ title, url }) => ({ type: 'web_search_result', title, url }));
    const summary = `For ${query}: ${search.results.map(({ snippet }) => snippet).join(' ')}`;
    stream(response, body.model, 'end_turn', [
      toolUse('server_tool_use', 'srvtoolu_1', 'web_search', query),
      [{ type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content }],
      [{ type: 'text', text: '' }, { type: 'text_delta', text: summary }],
    ]);
  }

  const site = await startSite(t, {
    '/searx/search': (response, request) => {
      if (parameters(request).get('format') !== 'json') return response.end('<html>');
      answer(response, parameters(request).get('q'), 'content', (found) => found);
    },
    '/res/v1/web/search': (response, request) => {
      if (request.headers['x-subscription-token'] !== BRAVE_KEY)
        return json(response, 422, { error: { detail: 'The subscription token is invalid.' } });
      answer(response, parameters(request).get('q'), 'description', (web) =>
        web.results.length ? { type: 'search', web } : { type: 'search' });
    },
    '/search': async (response, request) => {
      if (request.method !== 'POST' || request.headers.authorization !== `Bearer ${TAVILY_KEY}`)
        return json(response, 401, { detail: { error: 'Unauthorized: invalid API key.' } });
      answer(response, JSON.parse(await text(request)).query, 'content', (found) => found);
    },
    '/v1/messages': async (response, request) => {
      const raw = await text(request);
      const body = JSON.parse(raw);
      const loaded = (body.tools ?? []).filter((tool) => !tool.defer_loading);
      const names = loaded.map(({ name }) => name).join();
      if (names === 'WebSearch' || names === 'web_search') search.bodies.push(body);
      if (names === 'web_search') return anthropicSearch(response, body);
      if (names === 'WebSearch') {
        const use = toolUse('tool_use', 'toolu_1', 'WebSearch', lastWords(body));
        return stream(response, body.model, 'tool_use', [use]);
      }
      const { method, headers } = request;
      forward(modelUrl + request.url, { method, headers }, (answered) =>
        answered.pipe(response.writeHead(answered.statusCode, answered.headers)),
      ).end(raw);
    },
  });
  search.url = site.url;
  search.settings = {
    searxng: { SEARCH_URL: `${site.url}/searx/`, SEARCH_KEY: undefined },
    brave: { SEARCH_URL: site.url, SEARCH_KEY: BRAVE_KEY },
    tavily: { SEARCH_URL: site.url, SEARCH_KEY: TAVILY_KEY },
  };
  return search;
}
