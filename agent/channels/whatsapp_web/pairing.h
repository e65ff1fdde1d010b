/* Linking WhatsApp Web to a phone, in this process or in the one that has the browser.
 *
 * Progress is a JSON object whose "stage" is one of these:
 *   "qr", "code"  "text" is to be scanned, or typed on the phone. It is a secret.
 *   "passkey"     WhatsApp asks for a passkey, which takes a visible browser.
 *   "syncing"     The phone is sending its chats.
 *   "linked"      "text" is the number, and "groups" has the "id" and "name" of each group.
 * whatsapp_pairing_progress() has two more:
 *   "starting"    A run has taken the request up.
 *   "failed"      "text" says why.
 */
#pragma once

#include "channels/whatsapp_web/client.h"

typedef struct {
    const char *phone; /* The account's digits, to link by a code; NULL for a QR. */
    /* Called at each change. */
    void (*show)(const cJSON *progress, void *data);
    /* Optional. Asked a few times a second while nothing is linked; false gives up. */
    bool (*is_wanted)(void *data);
    void *data;
} PairingSpec;

/* Returns once the first sync is over, which is at once for a page that is linked already. */
bool whatsapp_pair(WhatsAppWeb *web, const PairingSpec *spec, GCancellable *cancel, GError **error);

/* Asks `serve`, or the next `poll`, to link. It publishes its progress with wake_all(). */
void whatsapp_pairing_request(Db *db, const Settings *settings, const char *phone);
/* NULL until the run has something to show. */
cJSON *whatsapp_pairing_progress(Db *db);
/* Ends the request and forgets its progress. */
void whatsapp_pairing_withdraw(Db *db);

/* For the channel. */
bool whatsapp_pairing_is_requested(Db *db);
bool whatsapp_pairing_answer_request(WhatsAppWeb *web, GCancellable *cancel, GError **error);
void whatsapp_pairing_fail_request(Db *db, const Settings *settings, const GError *reason);
