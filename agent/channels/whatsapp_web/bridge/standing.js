// What WhatsApp has to say about the account: a ban, a demand for a passkey, or news of itself.
import { find, wakeHost, whenLoaded } from './bridge.js';

/** @type {{ seconds: number, reason: string } | undefined} */
let ban;
let isListening = false;

/** The page keeps a ban only in its screen's state, so we must hear it as it comes. */
export function listenForBans() {
  const commands = !isListening && find('commands');
  if (!commands) return;
  isListening = true;
  commands.on(
    'account_temporarily_banned_from_bridge',
    (/** @type {{ banned: boolean, expire: number, message?: string }} */ event) => {
      ban = event.banned ? { seconds: event.expire, reason: event.message ?? '' } : undefined;
      if (ban) wakeHost();
    },
  );
}

export const currentBan = () => ban;

/** @returns {string | undefined} 'PASSKEY' or 'CAPTCHA', while a linked page is asked for one. */
export const challenge = () =>
  find('challengeKey') && find('storedPreference')?.(find('challengeKey'))?.challenge_type;

/** A business account's dialog opens three seconds after the page has decided to show it. */
const LATE_DIALOG_MS = 4000;

const closeDialog = () => challenge() || find('closeDialog')?.();

function closeWhatsNew() {
  try {
    const dialog = find('whatsNew')?.(find('whatsNewPauseDays')?.());
    if (!dialog?.shouldShow()) return;
    dialog.dismiss();
    closeDialog();
    setTimeout(closeDialog, LATE_DIALOG_MS);
  } catch {
    // Messages matter more than this.
  }
}

let isDismissing = false;

/** Some report that a new link is dropped while its "What's new" dialog stays open. */
export function dismissWhatsNew() {
  if (!isDismissing) whenLoaded('whatsNew', closeWhatsNew);
  isDismissing = true;
}
