// A simulated owner's side of the questions that a request brings.
const MAX_QUESTIONS = 8;
export const CODE = /confirm ([0-9A-Za-z]{4})\b/;

const hasOpenQuestion = (world) =>
  world.sql("SELECT 1 FROM turns WHERE state = 'waiting'").length > 0;

/**
 * Answers until the turn has ended. `say` delivers words and gives what is shown in return;
 * `answer` gets a question and its code, if it has one. Gives all that was shown, and the counts.
 */
export async function answerQuestions(world, first, say, answer) {
  const talk = { shown: first, asked: 0, confirmed: 0 };
  for (let last = first, count = 0; hasOpenQuestion(world) && count < MAX_QUESTIONS; count++) {
    const code = last.match(CODE)?.[0];
    talk[code ? 'confirmed' : 'asked']++;
    const words = await answer(last, code);
    last = await say(words);
    talk.shown += `\n> ${words}\n${last}`;
  }
  return talk;
}
