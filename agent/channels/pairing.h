/* Linking a channel to a phone (ChannelOps.pair), in this process or in the run that has it open.
 *
 * Progress is a JSON object whose "stage" is one of these:
 *   "qr", "code"  "text" is to be scanned, or typed on the phone. It is a secret.
 *   "passkey"     The service asks for a passkey, which takes a visible browser.
 *   "syncing"     The phone is sending its chats.
 *   "linked"      "text" is the number, and "groups" has the "id" and "name" of each group. On an
 *                 owner's own number, "mark" is what our replies begin with.
 *   "settling"    Only from ChannelOps.pair: the link is made, and needs "seconds" more.
 * pairing_progress() has two more:
 *   "starting"    A run has taken the request up.
 *   "failed"      "text" says why.
 */
#pragma once

#include "base/clock.h"
#include "channels/channel.h"

#define PAIRING_TIMEOUT_MS (15 * MINUTE_MS)

struct PairingSpec {
    const char *phone; /* The account's digits, to link by a code; NULL for a QR. */
    bool is_visible;   /* In a window on the desktop. */
    /* Called at each change. */
    void (*show)(const cJSON *progress, void *data);
    /* Optional. Asked a few times a second while nothing is linked; false gives up. */
    bool (*is_wanted)(void *data);
    void *data;
};

/* The channel that is linked to a phone. */
const ChannelOps *pairing_channel(void);

/* Asks `serve`, or the next `poll`, to link. It publishes its progress with wake_all(). */
void pairing_request(Db *db, const Settings *settings, const char *phone);
bool pairing_is_requested(Db *db);
/* NULL until the run has something to show. */
cJSON *pairing_progress(Db *db);
/* Ends the request and forgets its progress. */
void pairing_withdraw(Db *db);

/* For the channel, which pair() links while it is open. */
typedef bool (*Pair)(Channel *self, const PairingSpec *spec, GCancellable *cancel, GError **error);
bool pairing_answer_request(Channel *channel, Pair pair, GCancellable *cancel, GError **error);
void pairing_fail_request(Db *db, const Settings *settings, const GError *reason);
