// A running dashboard, for a browser or for bare requests.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import { until } from './world.js';

/** Starts `cronclaw dashboard`, or another command that serves it. */
export async function startDashboard(world, command = ['dashboard']) {
  const running = world.start(command);
  let hasEnded = false;
  running.done.finally(() => (hasEnded = true)).catch(() => {});
  const [, link] = await until(() => {
    assert.ok(!hasEnded, running.stderr);
    return /^Dashboard: (\S+)\n/m.exec(running.stdout);
  });
  const { origin, port, searchParams } = new URL(link);
  const token = searchParams.get('token');

  /** As the page would send it; a header set to undefined is left out. A body makes it a POST. */
  const request = (path, { body, headers } = {}) => new Promise((resolve, reject) => {
    const isWrite = body !== undefined;
    const all = {
      authorization: `Bearer ${token}`,
      ...(isWrite && { origin }),
      ...headers,
    };
    const options = {
      method: isWrite ? 'POST' : 'GET',
      headers: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)),
      agent: false,
    };
    const read = async (response) =>
      ({ status: response.statusCode, headers: response.headers, text: await text(response) });
    http.request(origin + path, options, (response) => resolve(read(response)))
      .on('error', reject)
      .end(typeof body === 'object' ? JSON.stringify(body) : body);
  });

  const data = async (path, body) => {
    const answer = await request(`/api/${path}`, { body });
    assert.equal(answer.status, 200, answer.text);
    return JSON.parse(answer.text);
  };
  return { running, link, origin, port, token, request, data };
}

export function launchBrowser() {
  return chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-background-networking'],
  });
}
