// A web site on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';

/** pages maps a path to [status, headers, body], or to a function of (response, request). */
export async function startSite(t, pages = {}) {
  const site = { pages, visits: [] };
  const server = createServer((request, response) => {
    site.visits.push(request.url);
    const page = pages[request.url.split('?')[0]] ?? [404, {}, 'No such page'];
    if (typeof page === 'function') page(response, request);
    else response.writeHead(page[0], page[1]).end(page[2]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  site.port = server.address().port;
  site.host = `127.0.0.1:${site.port}`;
  site.url = `http://${site.host}`;
  return site;
}

export const typed = (type, body) => [200, { 'content-type': type }, body];
