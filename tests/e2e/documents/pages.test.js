import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startSite, typed } from '../../support/site.js';
import { use } from '../../support/tools.js';
import { ROOT, call, startWorld } from '../../support/world.js';

async function start(t, pages) {
  const site = await startSite(t, pages);
  const world = await startWorld(t, { settings: { FETCH_ALLOW_HOSTS: site.host } });
  const get = (path, more) =>
    use(world, 'web_fetch', { url: site.url + path, ...more }, `read ${site.url}${path}`);
  return { site, world, get };
}

const bytes = (text) => Buffer.from(text, 'latin1');
const html = (body) => typed('text/html', body);
const WORDS = `<p>${'Enough words to be a page. '.repeat(6)}</p>`;

test('pages are decoded as a browser would', async (t) => {
  const pages = {
    '/sjis': [typed('text/html; charset=shift_jis', bytes('\x87\x40')), '①'],
    '/gb': [typed('text/html; charset=gb2312', bytes('\xe9\x46')), '镕'],
    '/korean': [typed('text/html; charset=ks_c_5601-1987', bytes('\xc7\xd1')), '한'],
    '/latin1': [typed('text/html; charset=latin1', bytes('\x80')), '€'],
    '/late': [html(bytes(`<style>${' '.repeat(70_000)}</style><meta charset=koi8-r>\xd1`)), 'я'],
    '/mark': [typed('text/html; charset=iso-8859-1', '\uFEFFé'), 'é'],
  };
  const { site, get } = await start(t, {});
  for (const [path, [page, text]] of Object.entries(pages)) {
    site.pages[path] = page;
    assert.equal((await get(path)).result, text);
  }
});

test('feeds, descriptions, JSON-LD and documents on the web are read', async (t) => {
  const { site, get } = await start(t, {
    '/rss': typed('application/rss+xml', bytes(
      '<?xml version="1.0" encoding="ISO-8859-1"?><rss version="2.0"><channel>' +
      '<title>Not\xedcias</title><item><title>P\xe3o &amp; sal</title><link>/1</link>' +
      '<pubDate>Sat, 02 Jan 2027</pubDate><description><![CDATA[<p>Mais <b>caro</b></p>]]>' +
      '</description></item></channel></rss>')),
    '/atom': typed('text/xml',
      '<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><title>One</title>' +
      '<link rel="edit" href="/edit"/><link href="/1"/><updated>2027-01-02</updated>' +
      '</entry></feed>'),
    '/shop': html(
      '<title>Kettle</title><meta name=description content="Boils fast">' +
      `<script type="application/ld+json">{ "offers": { "price": "39.90" } }</script>${WORDS}`),
    '/lease': typed('application/octet-stream',
      fs.readFileSync(`${ROOT}/tests/fixtures/documents/letter.docx`)),
  });
  const rss = await get('/rss');
  assert.equal(
    rss.result, `# Notícias\n\n## Pão & sal <${site.url}/1>\nSat, 02 Jan 2027\nMais caro\n`);
  assert.equal(rss.links, `${site.url}/1`);
  assert.equal((await get('/atom')).result, `# Log\n\n## One <${site.url}/1>\n2027-01-02\n`);
  assert.match(
    (await get('/shop')).result,
    /^Kettle\n\nDescription: Boils fast\n\nEnough.*\n\nJSON-LD: {"offers":{"price":"39.90"}}$/,
  );
  assert.match((await get('/lease')).result, /^# Lease/);
});

test('the rest of a long page comes from its stored copy', async (t) => {
  const { site, world } = await start(t, { '/long': typed('text/plain', 'line\n'.repeat(9000)) });
  const url = `${site.url}/long`;
  world.model.script(call('web_fetch', { url }), call('web_fetch', { url, offset: 44_995 }));
  await world.chat(`read ${url}`);
  assert.equal(world.sql('SELECT result FROM calls')[1].result, 'line\n');
  assert.deepEqual(site.visits, ['/long']);
});

const FILL = `<script>fetch('/price').then((answer) => answer.text()).then((price) =>
  setTimeout(() => document.body.append(price), 1500))</script>`;

test('an empty shell is rendered unasked, a page with text only when asked', async (t) => {
  const other = await startSite(t);
  const { site, world, get } = await start(t, {
    '/shell': html(`<title>Shop</title><div></div>${FILL}<script>fetch('${other.url}')</script>`),
    '/wordy': html(WORDS + FILL),
    '/price': typed('text/plain', '€39.90'),
  });
  assert.equal((await get('/shell')).result, 'Shop\n\n€39.90');
  assert.deepEqual(other.visits, [], 'the gate keeps a page from an unlisted private server');
  assert.doesNotMatch((await get('/wordy')).result, /39/);
  assert.match((await get('/wordy', { render: true })).result, /€39\.90$/);

  world.set({ CHROMIUM_BIN: '/no/browser' });
  site.visits.length = 0;
  assert.match((await get('/shell')).result, /what they add is missing: CHROMIUM_BIN.*\nShop$/);
  assert.deepEqual(site.visits, ['/shell']);
});

test('a page that never settles gives what it has, or the cause', async (t) => {
  const { world, get } = await start(t, {
    '/live': html("<body><script>document.body.append('2:1'); fetch('/events')</script>"),
    '/events': (response) => response.write('more to come'),
    '/stuck': html('<script>for (;;);</script>'),
  });
  world.set({ SHELL_TIMEOUT_SECONDS: 6 });
  assert.equal((await get('/live')).result, '2:1');
  world.set({ SHELL_TIMEOUT_SECONDS: 1 });
  assert.match((await get('/stuck', { render: true })).result, /did not settle in two tries of 1 s/);
});
