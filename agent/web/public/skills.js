import { el } from './dom.js';
import { action, badge, code, empty, heading, withCode } from './parts.js';

/**
 * @typedef {{ name: string, status: 'new' | 'allowed' | 'changed' | 'broken', problem?: string,
 *   description?: string, permissions?: string, ignored?: string }} Skill
 */

const STATUSES = {
  new: 'asks on first use', allowed: 'allowed', changed: 'changed: asks again', broken: 'skipped',
};

/** @param {Skill} skill */
function skillCard({ name, status, problem, description, permissions, ignored }) {
  return el('section.card', {},
    el('header', {}, el('h2', {}, name), badge(status, STATUSES[status])),
    el('div.body', {},
      problem && el('div.caution', {}, withCode(problem)),
      el('p', {}, problem ? ['Correct or remove it in ', code('soul/skills'), '.'] : description),
      permissions && el('p.muted', {}, `It may ${permissions}.`),
      ignored && el('div.caution', {}, `Unknown permissions, ignored: ${ignored}`),
      (status === 'allowed' || status === 'changed') &&
        el('div.actions', {}, action('Revoke', 'revoke-skill', { body: { name } }))));
}

/** @param {{ skills: Skill[] }} data */
export function skills(data) {
  return [
    heading('Skills', 'You allow a skill when it is first used, and again whenever it changes.'),
    data.skills.length
      ? el('div.thirds', {}, data.skills.map(skillCard))
      : el('div.card', {}, empty('bolt', 'No skills are installed', 'Put a folder with a ',
        code('SKILL.md'), ' into ', code('soul/skills'), '.')),
  ];
}
