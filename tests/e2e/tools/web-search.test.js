import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startSearch } from '../../standins/search.js';
import { startSite, typed } from '../../support/site.js';
import { lastCall, use } from '../../support/tools.js';
import { RUI_ID, call, plan, startWorld } from '../../support/world.js';

async function start(t, options) {
  const site = await startSite(t, { '/kettle': typed('text/plain', 'It costs €39') });
  const world = await startWorld(t, { ...options, settings: { FETCH_ALLOW_HOSTS: site.host } });
  const search = await startSearch(t, { modelUrl: world.settings.ANTHROPIC_BASE_URL });
  const url = `${site.url}/kettle`;
  search.results = [
    { title: 'Kettles &amp; pots', url, snippet: 'The <strong>quiet</strong> one' },
    { title: 'No page', url: 'javascript:void(0)', snippet: '' },
  ];
  return { site, world, search, url, find: (query) => use(world, 'web_search', { query }) };
}

test('each service gives the same results, unasked, and only once it is set up', async (t) => {
  const { world, search, url, find } = await start(t);
  await world.chat('hi');
  assert.ok(!world.model.requests[0].tools.includes('web_search'));
  for (const settings of Object.values(search.settings)) {
    world.set(settings);
    const { result, links, question, result_taint } = await find('chaleira &q=é #1');
    assert.equal(search.queries.at(-1), 'chaleira &q=é #1');
    assert.equal(result, `1. Kettles & pots <${url}>\nThe quiet one\n`);
    assert.deepEqual([links, question, result_taint], [url, null, 'a web search']);
  }
  await find('!!g kettles');
  assert.equal(search.queries.at(-1), 'g kettles');
  search.results = [];
  assert.equal((await find('nothing')).result, 'Nothing was found.');
  assert.match((await find(' ')).result, /1 to 400 bytes/);
});

test('a result is a link that may be opened, and a second search needs no leave', async (t) => {
  const { site, world, search, url } = await start(t);
  world.set(search.settings.searxng);
  const steps = [
    call('web_search', { query: 'kettles' }),
    call('web_search', { query: 'quiet kettles' }),
    call('web_fetch', { url }),
    call('web_fetch', { url: `${url}?secret=4417` }),
  ];
  world.model.respond = ({ tools }) =>
    tools.includes('submit_plan') ? plan(['web_fetch', '*']) : (steps.shift() ?? 'Done');
  await world.chat('find me a quiet kettle');
  assert.equal(search.queries.length, 2);
  assert.deepEqual(site.visits, ['/kettle']);
});

test('a failure names its fix, in the chat and in doctor, and never the key', async (t) => {
  const { world, search, find } = await start(t);
  const doctor = async () => (await world.run(['doctor'])).stdout.match(/^\w+ +search +.*/m)[0];
  world.set(search.settings.searxng);
  assert.match(await doctor(), /^ok.*SearXNG gives 1 results/);
  search.fault = [403, '<html>Forbidden'];
  assert.match((await find('a')).result, /add json to search\.formats/);
  assert.match(await doctor(), /^FAIL.*add json to search\.formats/);
  search.fault = [200, '{"results":[],"unresponsive_engines":[["duckduckgo","CAPTCHA"]]}'];
  assert.match((await find('a')).result, /did not answer.*CAPTCHA/);

  world.set(search.settings.tavily);
  search.fault = [429, JSON.stringify({ detail: `${world.settings.SEARCH_KEY} is used up` })];
  const { result } = await find('a');
  assert.match(result, /limit is reached.*is used up/);
  assert.ok(!result.includes(world.settings.SEARCH_KEY));
  world.set({ SEARCH_KEY: 'BSA-a-wrong-key' });
  assert.match((await find('a')).result, /Brave failed: HTTP 422; check SEARCH_KEY/);
});

test('a guest searches within the budget', async (t) => {
  const { world, search } = await start(t, { telegram: true });
  world.set(search.settings.brave);
  const queries = Array.from({ length: 51 }, (_, index) => `kettle ${index}`);
  world.model.script({ calls: queries.flatMap((query) => call('web_search', { query }).calls) });
  world.telegram.receive({ from: RUI_ID, text: 'find kettles' });
  await world.poll();
  assert.deepEqual(search.queries, queries.slice(0, 50));
  assert.match(lastCall(world).result ?? lastCall(world).verdict, /budget of 50/);
});

test('the claude CLI searches in a call that sees only the query', async (t) => {
  const files = { 'soul/USER.md': 'Lives in Bragança' };
  const { site, world, search, url } = await start(t, { engine: 'claude', files });
  world.set({ ANTHROPIC_BASE_URL: search.url });
  const query = `@${world.path('soul/USER.md')} ${site.url}/planted`;
  world.model.script(call('web_search', { query }));
  await world.chat('my code is Q4417Z, find kettles');
  assert.deepEqual(search.queries, [query]);
  assert.doesNotMatch(JSON.stringify(search.bodies), /Q4417Z|Bragança|read_file/);
  assert.match(lastCall(world).result, /^1\. Kettles & pots <.*\/kettle>\n\nFor @.*quiet/);
  assert.equal(lastCall(world).links, url, 'what the summary echoes is no link');

  search.fault = [500, ''];
  world.model.script(call('web_search', { query: 'pots' }));
  await world.chat('and pots');
  assert.match(lastCall(world).result, /provider failed: Web search error: unavailable/);
});
