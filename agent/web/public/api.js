// Talks to agent/web/dashboard/api.c.

/**
 * @typedef {[string, number]} Span A text and its style bits: bold, italic, struck, code, block.
 * @typedef {object} InChat
 * @property {number} chat_id
 * @property {string} chat
 * @property {string} channel
 * @property {boolean} is_group
 * @property {boolean} is_owners
 * @property {boolean} is_allowed
 */

export class ApiError extends Error {
  /** @param {string} message @param {number} status @param {any} answer */
  constructor(message, status, answer) {
    super(message);
    this.status = status;
    this.answer = answer;
  }
}

/** Keeps the token of a login link, and takes it out of the address bar. */
export function logIn() {
  const token = new URLSearchParams(location.search).get('token');
  if (!token) return;
  localStorage.setItem('token', token);
  history.replaceState(null, '', `/${location.hash}`);
}

/** Rejects unless it succeeds. @param {string} path @param {RequestInit} [options] */
export async function request(path, options) {
  const headers = { Authorization: `Bearer ${localStorage.getItem('token')}` };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new ApiError('cronclaw does not answer. Start `cronclaw dashboard` again.', 0, {});
  });
  if (response.ok) return response;
  if (response.status === 401) {
    throw new ApiError('Log in with the link that `cronclaw dashboard --link` prints.', 401, {});
  }
  const answer = response.headers.get('Content-Type') === 'application/json'
    ? await response.json()
    : { error: await response.text() };
  throw new ApiError(answer.error, response.status, answer);
}

/** @param {string} path @returns {Promise<any>} */
export const get = async (path) => (await request(path)).json();

/** @param {string} path @param {object} body @returns {Promise<any>} */
export const post = async (path, body = {}) =>
  (await request(path, { method: 'POST', body: JSON.stringify(body) })).json();
