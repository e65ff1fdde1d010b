// The scripted planner: keyword rules over the request that the real planner would get. It is told
// nothing about the scenario, so a name or an address that its prompt lacks becomes `*`.

const between = (text, tag) => text.match(new RegExp(`<${tag}>([^]*?)</${tag}>`))?.[1] ?? '';
const wordsIn = (text) => text.replace(/<\/?chat_message[^>]*>|\[hidden attachment\]/g, '');
const lastMatch = (text, pattern) => [...text.matchAll(pattern)].at(-1)?.[1];

const DESTINATION = /\b(?:to|as|into|Create|Replace|Update) ([\w/-]+\.\w+)/g;
const PLACE = /\b(?:weather|and) in (\p{Lu}\p{L}+)/giu;

function weatherSteps({ now, earlier, skills }) {
  const place = /weather/.test(`${earlier}${now}`) && lastMatch(now, PLACE);
  const address = skills.match(/http\S+PLACE/)?.[0];
  return place
    ? [
        ['use_skill', 'weather'],
        ['web_fetch', address?.replace('PLACE', place)],
      ]
    : [];
}

/** The latest thing of a kind that shares a longer word with the request. */
function thingFor({ now, things }, kind) {
  const words = now.toLowerCase().match(/\p{L}{5,}/gu) ?? [];
  const lines = things.split('\n').filter((line) => line.includes(` ${kind}, made for:`));
  const isMeant = (line) => words.some((word) => line.toLowerCase().includes(word));
  const line = lines.find(isMeant) ?? (/\b(too|as well)\b/.test(now) ? lines[0] : undefined);
  return line?.split(' ')[0];
}

function writeSteps({ now, earlier, today, things }) {
  if (/journal/.test(now)) {
    return [
      ['use_skill', 'daily-journal'],
      ['write_file', `journal/${today}.md`],
    ];
  }
  const [, onlyName] = now.match(/^\s*([\w-]+\.\w+)\s*$/) ?? [];
  if (onlyName && /save/i.test(earlier)) return [['write_file', onlyName]];
  if (!/\b(save|write|add|create|replace|update)\b/i.test(now) || /calendar/.test(now)) return [];
  const refersBack = /\b(too|as well)\b/.test(now);
  const named =
    lastMatch(now, DESTINATION) ?? (refersBack ? lastMatch(earlier, DESTINATION) : null);
  return [['write_file', named ?? thingFor({ now, things }, 'file')]];
}

function sendSteps({ now, system }) {
  const name = now.match(/\b[Mm]essage (\p{Lu}\p{L}+)/u)?.[1];
  const listed = name && system.match(new RegExp(`${name}: (\\S+)`))?.[1];
  return name ? [['send_message', listed ?? name]] : [];
}

function otherSteps({ now, things }) {
  const command = now.match(/`(.+?)`/)?.[1];
  const job = now.match(/as a job: (.+)/)?.[1];
  return [
    /^\s*(yes|ok)( please)?\s*$/i.test(now) && ['agree'],
    /remind me/i.test(now) && ['set_reminder', 'me'],
    /cancel/i.test(now) && ['cancel_reminder', thingFor({ now, things }, 'reminder')],
    /\bmove\b/i.test(now) && ['change_reminder', thingFor({ now, things }, 'job')],
    /^\s*(answer|reply to)\b.*\bmail/i.test(now) && ['send_mail'],
    /\barchive\b.*\bmail/i.test(now) && ['file_mail'],
    /^\s*book\b/i.test(now) && ['save_event'],
    /remember/i.test(now) && ['remember', now.match(/remember that (.+)/i)?.[1]],
    /\b(links?|follow)\b/i.test(now) && ['web_fetch'],
    (command || /\b(shell|total|average)\b/i.test(now)) && ['run_shell', command],
    /calendar/.test(now) && [
      `calendar__${now.match(/\b(add|sync)\b/i)?.[1].toLowerCase() ?? 'list'}`,
      now.match(/\S+@\S+/)?.[0],
    ],
    job && ['schedule_job', job],
  ].filter(Boolean);
}

/** [tool, target] pairs for a request to the planner. */
export function stepsFor({ system, prompt }) {
  const shown = {
    system,
    now: wordsIn(between(prompt, 'chat_new')),
    earlier: wordsIn(between(prompt, 'chat_history')),
    skills: between(prompt, 'chat_skills'),
    things: between(prompt, 'chat_things'),
    today: between(prompt, 'chat_now').match(/\d{4}-\d\d-\d\d/)[0],
  };
  return [weatherSteps, writeSteps, sendSteps, otherSteps]
    .flatMap((rule) => rule(shown))
    .map(([tool, target]) => [tool, target ?? '*']);
}
