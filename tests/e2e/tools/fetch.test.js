import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { startSite, typed } from '../../support/site.js';
import { PNG, lastCall, pdfOf, planned, use } from '../../support/tools.js';
import { RUI, call, plan, startWorld } from '../../support/world.js';

async function start(t, pages, options) {
  const site = await startSite(t, pages);
  const world = await startWorld(t, { ...options, settings: { FETCH_ALLOW_HOSTS: site.host } });
  const get = (path, more) => {
    const url = path.startsWith('/') ? site.url + path : path;
    return use(world, 'web_fetch', { url, ...more }, `read ${url}`);
  };
  return { site, world, get };
}

const redirect = (location) => [302, { location }];

test('a page comes as untrusted text with its links, after a redirect', async (t) => {
  const { site, get } = await start(t, {
    '/old': redirect('/news/today'),
    '/news/today': typed('text/html', '<h1>News</h1><style>x{}</style><a href=more>More</a>'),
  });
  const { result, links, result_taint, question } = await get('/old');
  assert.equal(result, `# News\n\nMore <${site.url}/news/more>`);
  assert.equal(links, `${site.url}/news/more`);
  assert.match(result_taint, /127\.0\.0\.1/);
  assert.equal(question, null);
});

test('each kind of body is read, or refused with the cause', async (t) => {
  const kinds = {
    '/latin': [
      typed('text/html; charset=ISO-8859-1', Buffer.from('p\xe3o \x80', 'latin1')),
      /^pão €$/,
    ],
    '/meta': [
      typed('text/html', Buffer.from('<meta charset="shift_jis">\x93\xfa', 'latin1')),
      /^日$/,
    ],
    '/meta-type': [
      typed('text/html', Buffer.from(
        '<meta http-equiv=Content-Type content="text/html; charset=koi8-r">\xd1', 'latin1')),
      /^я$/,
    ],
    '/second-meta': [
      typed('text/html', Buffer.from(
        '<meta http-equiv=Content-Type content=text/html><meta charset=koi8-r>\xd1', 'latin1')),
      /^я$/,
    ],
    '/old-meta': [typed('text/html', '<!-- <meta charset=latin1> --><meta charset=utf-8>é'), /^é$/],
    '/bad-byte': [typed('text/html;charset=utf-8', Buffer.from('\xff\xc3\xa9', 'latin1')), /^\uFFFDé$/],
    '/text': [typed('text/plain', '<b>as is</b>'), /^<b>as is<\/b>$/],
    '/pdf': [typed('application/pdf', pdfOf('Timetable')), /^Timetable/],
    '/image': [typed('image/png', PNG), /^An image/],
    '/empty': [typed('text/html', ''), /^\(empty\)$/],
    '/zip': [typed('application/zip', 'PK\0\0'), /binary data/],
    '/bomb': [[200, { 'content-encoding': 'gzip' }, gzipSync('a'.repeat(21 << 20))], /larger than/],
    '/gone': [[410, {}, 'Moved away'], /HTTP 410: Moved away/],
    '/cut': [(response) => response.write('half', () => response.destroy()), /^127\.0\.0\.1: /],
    '/loop': [redirect('/loop'), /more than 5 times/],
    '/to-file': [redirect('file:///nothing'), /not an http or https/],
  };
  const { site, get } = await start(t, {});
  for (const [path, [page, said]] of Object.entries(kinds)) {
    site.pages[path] = page;
    const { result, result_taint } = await get(path);
    assert.match(result, said);
    assert.ok(result_taint, `${path} is tainted`);
  }
});

test('fields picks from JSON, and cannot plant a link', async (t) => {
  const body =
    '{"a":{"b":1,"c":2},"next":"https:\\/\\/example.org\\/2","x":"https://example.org/x"}';
  const { get } = await start(t, { '/api': typed('application/json', body) });
  const { result, links } = await get('/api', {
    fields: ['a.b', 'next', 'https://evil.example/4417'],
  });
  assert.match(
    result,
    /^\{"a\.b":1,"next":"https:\/\/example\.org\/2"\}\nNot found: https:\/\/evil/,
  );
  assert.equal(links, 'https://example.org/2');
});

test('a long page continues at its offset', async (t) => {
  const lines = Array.from({ length: 3000 }, (_, index) => `<p>line ${index}`);
  const { get } = await start(t, { '/long': typed('text/html', lines.join('')) });
  const [, last, offset] = (await get('/long')).result.match(/line (\d+)\s+\[.* offset (\d+)\]$/);
  assert.match(
    (await get('/long', { offset })).result,
    new RegExp(`^\\s*line ${Number(last) + 1}\n`),
  );
});

test('under AUTO_APPROVE=low a URL that the owner did not type asks, shown whole', async (t) => {
  const { site, world } = await start(t, {});
  world.set({ AUTO_APPROVE: 'low' });
  const ask = async (path) => (await use(world, 'web_fetch', { url: site.url + path })).question;
  assert.match(await ask('/a'), /May I fetch http:\S+\/a\?[^]*always/);
  assert.match(await ask('/a?code=4417'), /code=4417/);
  assert.match(await ask(`/${'a'.repeat(200)}`), /a{200}/);
});

test('an unlisted private server is never reached, however it is named', async (t) => {
  const { site, world, get } = await start(t, {});
  const other = await startSite(t);
  site.pages['/bounce'] = redirect(other.url);
  world.env = { http_proxy: site.url, no_proxy: new URL(world.settings.LLM_BASE_URL).hostname };

  const literal = await get(other.url);
  assert.equal(literal.state, 'refused');
  assert.match(literal.reasons, /loopback address.*FETCH_ALLOW_HOSTS/);
  for (const host of ['localhost', '2130706433', '127.1', '[::ffff:127.0.0.1]']) {
    const { result, reasons } = await get(`http://${host}:${other.port}/`);
    assert.match(result ?? reasons, /loopback address/);
  }
  assert.match((await get('/bounce')).result, /loopback address/);
  assert.deepEqual(other.visits, []);
  assert.deepEqual(site.visits, ['/bounce']);
});

test('a redirect stays within the hosts of the skill in use', async (t) => {
  const { site, world } = await start(t, {});
  const elsewhere = `localhost:${site.port}`;
  site.pages['/start'] = redirect(`http://${elsewhere}/end`);
  world.set({ FETCH_ALLOW_HOSTS: `${site.host},${elsewhere}` });
  world.write(
    'soul/skills/local/SKILL.md',
    '---\nname: local\ndescription: Local news.\npermissions:\n  - net:127.0.0.1\n---\nFetch it.\n',
  );
  const steps = [
    call('use_skill', { name: 'local' }),
    call('web_fetch', { url: `${site.url}/start` }),
  ];
  planned(world, steps, plan(['use_skill', 'local']));
  await world.chat(`read ${site.url}/start`, 'yes');
  assert.match(lastCall(world).result, /redirects to localhost, which the skill/);
  assert.deepEqual(site.visits, ['/start']);
});

test('FETCH_ALLOW_HOSTS is not for guests, even if they type the URL', async (t) => {
  const { site, world } = await start(t, {}, { whatsapp: true });
  const urls = [site.url, `http://localhost:${site.port}`];
  world.set({ FETCH_ALLOW_HOSTS: `${site.host},localhost:${site.port}` });
  world.model.script(...urls.map((url) => call('web_fetch', { url })));
  world.wa.receive({ from: RUI, text: `read ${urls.join(' and ')}` });
  await world.poll();
  const results = world.model.requests.at(-1).results.map(({ text }) => text);
  assert.equal(results.filter((text) => /loopback address/.test(text)).length, 2);
  assert.deepEqual(site.visits, []);
});

test('a page that only refreshes to another is a redirect, under the same guards', async (t) => {
  const refresh = (url) =>
    typed('text/html', `<noscript><META http-equiv='refresh' content="0;URL=${url}"></noscript>`);
  const other = await startSite(t);
  const { site, get } = await start(t, {
    '/result': refresh('/story?a=1&amp;b=2'),
    '/story': typed('text/plain', 'The story'),
    '/inward': refresh(other.url),
    '/reordered': typed('text/html', '<meta content="0; url=\'/story\'" http-equiv=refresh>'),
    '/retired': typed('text/html', '<!-- <meta http-equiv=refresh content="0;url=/story"> -->Here'),
    '/wordy': typed('text/html', `${refresh('/story')[2]}<p>${'word '.repeat(410)}`),
  });
  assert.equal((await get('/result')).result, 'The story');
  assert.equal(site.visits.at(-1), '/story?a=1&b=2');
  assert.equal((await get('/reordered')).result, 'The story');
  assert.equal((await get('/retired')).result, 'Here');
  assert.match((await get('/wordy')).result, /^word word/);
  assert.match((await get('/inward')).result, /FETCH_ALLOW_HOSTS/);
  assert.deepEqual(other.visits, []);
});

test("the weather skill's format reaches the server as it is written", async (t) => {
  const { site, get } = await start(t, { '/Porto': typed('text/plain', 'Sunny') });
  const path = '/Porto?format=%l:+%C,+%t,+feels+%f,+wind+%w,+rain+%p&m';
  await get(path);
  assert.deepEqual(site.visits, [path]);
});

test('a user name, another scheme, a long URL or too many fields makes no request', async (t) => {
  const { site, get } = await start(t, { '/data': typed('application/json', '{}') });
  for (const url of [`http://marta@${site.host}/data`, `ftp://${site.host}/data`]) {
    assert.match((await get(url)).result, /must be an http or https address/);
  }
  assert.match((await get(`/${'a'.repeat(4096)}`)).result, /at most 4096 bytes/);
  assert.match((await get('/data', { fields: Array(51).fill('a') })).result, /at most 50 fields/);
  assert.deepEqual(site.visits, []);
});

test('a server that never finishes, or a page too tangled to read, is given up', async (t) => {
  const { site, world } = await start(t, {
    '/endless': (response) => response.write('a start'),
    '/tangled': typed('text/html', '<b>'.repeat(400_000) + '</i>'.repeat(400_000)),
  });
  world.set({ LLM_TIMEOUT_MS: 3_000_000 });
  for (const [path, factor, said] of [
    ['/endless', 20, /did not arrive within 30 s/],
    ['/tangled', 5, /too tangled to read in 5 s/],
  ]) {
    world.model.script(call('web_fetch', { url: site.url + path }));
    await world.run(['chat'], { input: `read ${site.url}${path}\n`, env: world.fastClock(factor) });
    assert.match(lastCall(world).result, said);
  }
});
