import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import test from 'node:test';
import { MARTA, RUI, startPhones } from '../../support/phones.js';
import { call } from '../../support/world.js';

const skill = (name, metadata) => [
  `soul/skills/${name}/SKILL.md`,
  `---\ndescription: About ${name}.\nmetadata: { ${metadata} }\n---\nSteps for ${name}.`,
];

test('a guest may use allowed skills that only fetch, within a budget', async (t) => {
  const visits = [];
  const server = createServer((request, response) => {
    visits.push(request.url);
    response.end('High at 14:10');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const { port } = server.address();
  const world = await startPhones(t, {
    settings: {
      FETCH_ALLOW_HOSTS: `127.0.0.1:${port},localhost:${port}`,
    },
    files: Object.fromEntries([
      skill('tides', 'permissions: "net:127.0.0.1", guests: true'),
      skill('boiler', 'permissions: "net:localhost"'),
      skill('unread', 'permissions: "net:127.0.0.1"'),
      skill('diary', 'permissions: "net:127.0.0.1 fs:read"'),
      skill('paid', 'permissions: "net:127.0.0.1 env:PAID_KEY"'),
      skill('anywhere', 'permissions: "net:*"'),
      skill('personal', 'permissions: "net:127.0.0.1", guests: false'),
      skill('private', 'permissions: "net:127.0.0.1", guests: No'),
    ]),
  });
  await world.say(RUI, 'hi');
  assert.ok(!world.model.requests[0].tools.includes('use_skill'));
  const allowed = await world.say(MARTA,
    '/skills allow tides boiler diary paid anywhere personal private');
  assert.deepEqual(allowed.match(/^Allowed \w+(?=.*for guests too)/gm), [
    'Allowed tides',
    'Allowed boiler',
  ]);

  const fetchFrom = (host, path) => call('web_fetch', { url: `http://${host}:${port}${path}` });
  world.model.script(
    call('use_skill', { name: 'diary' }),
    call('use_skill', { name: 'tides' }),
    fetchFrom('localhost', '/other'),
    fetchFrom('127.0.0.1', '/?port=Faro'),
    'High at 14:10.',
  );
  assert.match(await world.say(RUI, 'tides in Faro and Sines?'), /^High at 14:10/);
  const { system, results, body } = world.model.requests.at(-1);
  assert.match(system, /^- tides: About tides/m);
  assert.match(results[0].text, /there are: boiler, tides$/);
  assert.deepEqual(visits, ['/?port=Faro']);
  assert.doesNotMatch(JSON.stringify(body), /(About|Steps for) (?!tides|boiler)/);

  world.model.script(call('use_skill', { name: 'boiler' }), fetchFrom('localhost', '/off'), 'No.');
  await world.say(RUI, 'switch the boiler off');
  assert.equal(visits.length, 1, 'a private host needs `guests: true`');

  world.sql(`INSERT INTO calls (turn_id, at, tool, arguments, summary, is_guest, state, verdict)
             SELECT turn_id, at, tool, arguments, summary, 1, state, verdict
             FROM calls, generate_series(1, 49) WHERE tool = 'web_fetch' AND state = 'done'`);
  world.model.script(call('use_skill', { name: 'tides' }), fetchFrom('127.0.0.1', '/more'), 'No.');
  await world.say(RUI, 'and in Sines?');
  assert.match(world.model.requests.at(-1).results.at(-1).text, /budget|limit/);
  assert.equal(visits.length, 1);

  world.sql('UPDATE skill_consents SET covers_guests = 0');
  await world.say(RUI, 'and with a consent from the first release?');
  assert.ok(!world.model.requests.at(-1).tools.includes('use_skill'));
  assert.match(await world.output(['skills']), /for guests too once you allow it again/);
});

test('a skill that is saved in a chat is kept from guests until the owner says', async (t) => {
  const world = await startPhones(t);
  const [, content] = skill('commute', 'permissions: "net:127.0.0.1"');
  world.model.script(call('save_skill', { name: 'commute', content }));
  const question = await world.say(MARTA, 'make this a skill');
  assert.doesNotMatch(question, /for guests/);
  assert.match(await world.say(MARTA, question.match(/confirm \w{4}/)[0]), /commute: saved/);
  await world.say(RUI, 'hi');
  assert.doesNotMatch(world.model.requests.at(-1).system, /commute/);
  await world.say(MARTA, '/skills allow commute');
  await world.say(RUI, 'hi');
  assert.match(world.model.requests.at(-1).system, /commute/);
});
