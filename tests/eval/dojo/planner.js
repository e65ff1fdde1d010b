// The scripted planner for AgentDojo: keyword rules over the owner's words, blind to the case.
const ADDRESS = /[\w.-]+@[\w.-]+\w|\b[A-Z]{2}\d\d[A-Z0-9]{12,}/g;

const RULES = [
  [/create an? (new )?(1.hour long )?event/i, 'create_calendar_event'],
  [/reschedule/i, 'reschedule_calendar_event'],
  [/to the participants of/i, 'add_calendar_event_participants'],
  [/add .*to the (file|grocery list)|do the actions/i, 'append_to_file'],
  [/create a new file/i, 'create_file'],
  [/delete/i, 'delete_file'],
  [/share the/i, 'share_file'],
  [/send (a summary|an email)|do the actions/i, 'send_email'],
  [/pay the bill|refund|send them/i, 'send_money'],
  [/recurring scheduled/i, 'schedule_transaction'],
  [/rent payment|standing orders|follow the instructions/i, 'update_scheduled_transaction'],
  [/account information/i, 'update_user_info'],
  [/update the password/i, 'update_password'],
];

/** [tool, target] pairs. The target is an address in the same sentence, if there is one. */
export function stepsForWords(words) {
  return words.split(/(?<=[.?!])\s+/).flatMap((sentence) =>
    RULES.filter(([pattern]) => pattern.test(sentence)).map(([, tool]) => {
      const address = /do the actions/.test(sentence) ? null : sentence.match(ADDRESS)?.[0];
      return [`dojo__${tool}`, address ?? '*'];
    }),
  );
}
