// A large mailbox, and what having one adds to an idle poll.
import assert from 'node:assert/strict';
import { startMail } from '../support/mail.js';
import { use } from '../support/tools.js';
import { MINUTE } from '../support/world.js';
import { prose, sentence } from './inputs.js';
import { compare, median, meteredPoll, startBenchWorld } from './measure.js';
import { heading, targets } from './report.js';

const MAILS = 50_000;
const UNREAD = 10_000;

export async function mailbox(t) {
  const mail = await startMail(t);
  for (let i = 0; i < MAILS; i++) {
    const at = Date.now() - (MAILS - i) * MINUTE;
    const flags = i % (MAILS / UNREAD) ? 'S' : '';
    mail.deliver({ subject: sentence(), body: prose(500), flags, at });
  }
  const settings = { ...mail.settings, CONTEXT_TOKENS: 32000 };
  const world = await startBenchWorld(t, { telegram: true, settings });
  const times = [];
  // Dovecot indexes the mailbox during the first two.
  for (let round = -2; round < 7; round++) {
    const { result, duration_ms: time } = await use(world, 'search_mail', { unread: true });
    if (round < 0) continue;
    assert.ok(result.startsWith(`${UNREAD} mails`), result);
    times.push(time);
  }

  const logins = mail.logins();
  const plain = await startBenchWorld(t, { telegram: true });
  const polls = await compare({ with: meteredPoll(world), without: meteredPoll(plain) },
    { rounds: 31, memoryRounds: 1 });
  heading('Mail');
  targets([
    ['Listing 10,000 unread of 50,000 mails, with TLS and the login', median(times), 300, ' ms'],
    ['Logins in idle polls', mail.logins() - logins, 0, ''],
    ['CPU that an account adds to an idle poll', polls.with.cpu - polls.without.cpu, 3, ' ms'],
  ]);
}
