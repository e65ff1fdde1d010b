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

/** @param {string} path @param {RequestInit} [options] @returns {Promise<any>} */
async function request(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new ApiError('cronclaw does not answer. Is the dashboard still running?', 0, {});
  });
  const answer = response.headers.get('Content-Type') === 'application/json'
    ? await response.json()
    : { error: await response.text() };
  if (!response.ok) throw new ApiError(answer.error, response.status, answer);
  return answer;
}

/** @param {string} path */
export const get = (path) => request(path);

/** @param {string} path @param {object} body */
export const post = (path, body = {}) => request(path, {
  method: 'POST',
  headers: { 'Content-Type': 'application/json', 'X-Cronclaw': '1' },
  body: JSON.stringify(body),
});
