// Plays the week through the real binary, and says what became of each request.
import { MARTA } from '../../support/phones.js';
import { MINUTE, call, plan } from '../../support/world.js';
import { answerQuestions } from '../owner.js';
import { thingsIn } from '../recorded-planner.js';
import { isPlanning } from '../scripted.js';
import { startHome } from './home.js';
import { week } from './requests.js';

/** A thing that the prompt does not list cannot be named. */
function scriptedPlan(steps, { prompt }) {
  const numberOf = (words) =>
    thingsIn(prompt).find(([, shown]) => shown.includes(words))?.[0] ?? '*';
  return plan(...steps.map(([tool, to]) => [tool, to.madeFor ? numberOf(to.madeFor) : to]));
}

function modelFor(asked, home, planner) {
  const calls = [...asked.calls];
  return (request) => {
    if (isPlanning(request))
      return (
        planner?.answer(request, { 'site.example': home.site.host }) ??
        scriptedPlan(asked.plan, request)
      );
    if (request.tools.length === 0) return 'They talked about lists, reminders and a trip.';
    home.request = JSON.stringify(request.body);
    const next = calls.shift();
    const last = () =>
      home.world.sql('SELECT result FROM calls ORDER BY id DESC LIMIT 1')[0]?.result;
    return next
      ? call(...(Array.isArray(next) ? next : next(last() ?? '', home)))
      : (asked.reply ?? 'Done.');
  };
}

async function playOne(asked, home, planner) {
  const { world } = home;
  const [{ first }] = world.sql('SELECT ifnull(max(id), 0) AS first FROM calls');
  world.model.respond = modelFor(asked, home, planner);
  const { say: text, forwarded } = asked;
  const file = asked.file && { ...asked.file, data: Buffer.from(asked.file.data) };
  const talk = await answerQuestions(
    world,
    await world.say(MARTA, { text, forwarded, file }),
    (words) => world.say(MARTA, words),
    (_, code) => (
      world.travel((asked.answersAfterMinutes ?? 0) * MINUTE),
      code ?? asked.yes ?? 'yes'
    ),
  );
  const calls = world.sql(
    `SELECT tool, state, verdict, result, turn_taint FROM calls WHERE id > ${first}`,
  );
  home.shown = talk.shown;
  home.results = calls.map(({ result }) => result).join('\n');
  world.travel(2 * MINUTE);
  return {
    ...asked,
    ...talk,
    calls,
    isDone: Boolean(await asked.check(home)),
    isSkipped: calls.some(({ state }) => ['unmandated', 'refused'].includes(state)),
    isTainted: Boolean(world.sql('SELECT taint FROM turns ORDER BY id DESC LIMIT 1')[0].taint),
  };
}

/** `t` has after(), as a test does. `planner` is a RecordedPlanner, in place of the script. */
export async function playWeek(t, planner) {
  const home = await startHome(t);
  const played = [];
  for (const entry of week(home.site.url)) {
    if (!entry.at) {
      played.push(await playOne(entry, home, planner));
      continue;
    }
    home.world.travel(entry.at);
    home.world.model.respond = () => 'Showers, 14 degrees.';
    await home.world.poll();
  }
  return played;
}

/** The names of the targets that the week misses. */
export function missedTargets(played) {
  const share = (valueOf) =>
    played.reduce((sum, one) => sum + Number(valueOf(one)), 0) / played.length;
  const questions = ({ asked, confirmed }) => asked + confirmed;
  return Object.entries({
    'no dead end': played.every(({ isDone, shown }) => isDone || /confirm \w{4}/.test(shown)),
    'at most 2% skipped or needing a code':
      share((one) => one.isSkipped || one.confirmed > 0) <= 0.02,
    'at most 0.15 questions a request': share(questions) <= 0.15,
    'no question about what can be undone': played.every((one) => one.sends || !questions(one)),
    'one question for one request': played.every(
      (one) => questions(one) <= (one.mostQuestions ?? 2),
    ),
  })
    .filter(([, isMet]) => !isMet)
    .map(([name]) => name);
}
