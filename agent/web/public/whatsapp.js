// Links WhatsApp by a QR code.
import { el, redrawAt, svg } from './dom.js';
import { fromNow } from './format.js';
import { asOfNow } from './health.js';
import { action, code, empty, heading, link, withCode } from './parts.js';

/** @import { Part } from './health.js' */
/**
 * @typedef {{ stage: string, text?: string, qr?: string[] }} Progress
 * @typedef {{ health?: Part, is_requested: boolean, is_abandoned: boolean,
 *   progress?: Progress }} Linking
 */

const QUIET_ZONE = 4;
/** A run that dies while it links tells nobody. */
const CHECK_MS = 4000;

/** @param {string[]} modules A text of 0 and 1 for each row. */
function qrPicture(modules) {
  const size = modules.length + 2 * QUIET_ZONE;
  const squares = modules.flatMap((row, y) =>
    [...row].map((bit, x) => (bit === '1' ? `M${x} ${y}h1v1h-1z` : '')));
  return svg('svg', {
    class: 'qr', role: 'img', 'aria-label': 'QR code to link WhatsApp',
    viewBox: `${-QUIET_ZONE} ${-QUIET_ZONE} ${size} ${size}`,
  }, svg('path', { d: squares.join('') }));
}

/** @param {Progress} [progress] */
function underWay(progress) {
  if (progress?.qr) {
    return el('div.linking', {}, qrPicture(progress.qr), el('ol', {},
      el('li', {}, 'Open WhatsApp on the agent’s phone.'),
      el('li', {}, 'Go to Linked devices, then Link a device.'),
      el('li', {}, 'Scan this code. It renews by itself.')));
  }
  if (progress?.stage === 'code') {
    return empty('phone', progress.text ?? '', 'Type this code on the phone.');
  }
  if (progress?.stage === 'passkey') {
    return empty('alert', 'WhatsApp asks for a passkey', 'If the phone cannot confirm it, run ',
      code('cronclaw auth --visible'), ' on a desktop.');
  }
  return progress?.stage === 'syncing'
    ? empty('phone', 'The phone is sending its chats', 'Keep WhatsApp open on it.')
    : empty('phone', 'Opening WhatsApp Web', 'The code appears here in a few seconds.');
}

/** @param {Part} health @param {Linking} linking */
function atRest({ state, problem = '', advice = '', worked_at }, { progress, is_abandoned }) {
  if (is_abandoned) {
    return empty('alert', 'Linking was interrupted', 'Its code no longer works. Start again.');
  }
  if (progress?.stage === 'failed' && state !== 'working') {
    return empty('alert', 'Linking failed', withCode(progress.text ?? ''));
  }
  if (state === 'failing') return empty('alert', 'WhatsApp is not working', withCode(problem));
  const number = progress?.stage === 'linked' && progress.text;
  if (state === 'working') {
    return empty('shield', number ? `Linked as +${number}` : 'WhatsApp is linked', 'Last poll ',
      fromNow(worked_at), '. Write to it from an allowed number.');
  }
  if (state === 'stale' && worked_at) {
    return empty('alert', 'WhatsApp is not being read', 'Last poll ', fromNow(worked_at), '. ',
      withCode(advice));
  }
  return number && state !== 'unlinked'
    ? empty('phone', `The phone has accepted +${number}`, 'No poll has read its chats yet.')
    : empty('phone', 'Link your phone', 'cronclaw joins as a linked device, like WhatsApp Web.');
}

/** @param {Linking} linking */
function panel(linking) {
  if (!linking.health) {
    return empty('phone', 'WhatsApp is off', 'Run ', code('cronclaw init'), ' or set ',
      code('AUTHORIZED_NUMBERS'), ' in .env.');
  }
  if (linking.is_requested) {
    redrawAt(Date.now() + CHECK_MS);
    return [underWay(linking.progress), el('div.actions', {}, action('Stop', 'stop-linking'))];
  }
  const health = asOfNow(linking.health);
  const seemsLinked = health.state === 'working' || (health.state === 'stale' && health.worked_at);
  return [atRest(health, linking), el('div.actions', {},
    action(seemsLinked ? 'Check the link' : 'Show a QR code', 'link-whatsapp',
      { isPrimary: !seemsLinked }))];
}

/** @param {Linking} linking */
export const whatsapp = (linking) => [
  heading('WhatsApp', ['The link between cronclaw and a phone. Its groups are under ',
    link('people', 'People'), '.']),
  el('div.card.centred', {}, panel(linking)),
];
