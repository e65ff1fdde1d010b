import { el } from './dom.js';
import { channelName, fromNow } from './format.js';
import {
  act, action, badge, card, code, empty, fieldOf, heading, meta, named, rows,
} from './parts.js';

/**
 * @typedef {{ channel: string, key: string, name?: string, is_group: boolean, seen_at: number,
 *   role?: 'owner' | 'guest' | 'listen-only' }} Person
 */

const ROLES = { guest: 'Allow', 'listen-only': 'Listen only', none: 'Disallow' };

/** Names are anyone's to choose, so the question has the id too.
 * @param {Person} person */
function buttons({ key, name, role }) {
  const label = name ? `${name} (${key})` : key;
  /** @type {Record<string, string>} */
  const questions = {
    guest: `Let ${label} write to the agent and get answers?`,
    'listen-only': `Read and keep what ${label} writes, without ever answering?`,
    none: `Stop reading and answering ${label}?`,
  };
  const others = Object.entries(ROLES).filter(([other]) => other !== (role ?? 'none'));
  return others.map(([other, verb]) =>
    action(verb, 'people', { body: { who: key, role: other }, confirm: questions[other] }));
}

/** @param {string} list @param {Person[]} members */
const personRows = (list, members) => members.map((person) => {
  const { channel, key, name, is_group, seen_at, role } = person;
  return el('div.row', { 'data-place': `${list}:${channel}:${key}` },
    el('div.grow', {}, el('strong', {}, named(name ?? key)), ' ',
      role && badge(role === 'owner' ? 'allowed' : role, role),
      meta(channelName(channel), is_group && 'group', name && key,
        seen_at > 0 && ['wrote ', fromNow(seen_at)])),
    role !== 'owner' && el('div.actions', {}, buttons(person)));
});

/** @param {Event} event */
async function submit(event) {
  event.preventDefault();
  const field = fieldOf(event);
  if (await act('people', { who: field.value, role: 'guest' })) field.value = '';
}

/** @param {{ people: Record<'allowed' | 'groups' | 'knocked', Person[]> }} data */
export function people({ people: { allowed, groups, knocked } }) {
  return [
    heading('People', 'Guests can talk to the agent, and see nothing private. Owners are in .env.',
      el('form.actions', { submit },
        el('input', { 'aria-label': 'Number or id', placeholder: '+number or telegram:id',
          size: 24, required: true, autocomplete: 'off', 'data-key': 'who' }),
        el('button.button', {}, 'Add a guest'))),
    card('Allowed', rows(personRows('allowed', allowed),
      empty('people', 'Nobody is allowed yet', 'Run ', code('cronclaw init'), ' to be added.'))),
    knocked.length > 0 &&
      card('Wrote, and got no answer', el('div.rows', {}, personRows('knocked', knocked))),
    groups.length > 0 && card('Other groups', el('div.rows', {}, personRows('groups', groups))),
  ];
}
