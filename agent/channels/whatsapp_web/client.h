/* WhatsApp Web in Chromium, with the bridge (bridge/) inside. For the whatsapp_web files. */
#pragma once

#include "base/settings.h"
#include "browser/tab.h"
#include "channels/channel.h"

#define WHATSAPP_CHANNEL "whatsapp"

/* Begins what we send from an owner's own number, where both sides have the same sender. */
#define WHATSAPP_MARK "🤖"

#define WHATSAPP_CHALLENGE_ADVICE                                                                  \
    "WhatsApp asks this linked device to prove itself with a passkey or a captcha, and may drop "  \
    "the link. On a desktop, stop `serve` and run `cronclaw auth --visible`."

typedef struct {
    Channel channel;
    Tab *tab;
    int wake;           /* See wake_listen(). */
    char *number;       /* The linked account's key, once connected. */
    bool is_own_number; /* The account is an owner's own. */
    int64_t opened_at, next_full_read;
    int64_t server_time; /* When the current reading began, by WhatsApp's clock. */
} WhatsAppWeb;

/* Starts the browser and begins to load the page. */
WhatsAppWeb *whatsapp_web_start(const Settings *settings, Db *db, bool is_visible,
                                GCancellable *cancel, GError **error);
void whatsapp_web_stop(WhatsAppWeb *web);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhatsAppWeb, whatsapp_web_stop)

/* Runs one of the bridge's calls; request may be NULL. ERROR_BUSY means that the page was
 * reloading or not connected. */
cJSON *whatsapp_web_call(WhatsAppWeb *web, const char *name, const cJSON *request,
                         int64_t timeout_ms, GCancellable *cancel, GError **error);

/* Waits until the page is connected and has stored its backlog, and returns the account's number.
 * Fails with ERROR_UNLINKED when only a person can help. */
char *whatsapp_web_connect(WhatsAppWeb *web, GCancellable *cancel, GError **error);

/* Connects and records the account. With another account than last time, every chat counts
 * as first allowed now, so that its history is never answered. */
bool whatsapp_web_sign_in(WhatsAppWeb *web, GCancellable *cancel, GError **error);

/* What WhatsApp may call an allowed chat: its group id, or the forms of its number. */
GStrv whatsapp_web_forms(const Chat *chat);

/* In account.c. Records the bridge's ban, and fails with ERROR_UNLINKED. */
bool whatsapp_web_fail_banned(const WhatsAppWeb *web, const cJSON *ban, GError **error);
int64_t whatsapp_web_banned_until(Db *db);
/* For a page that works: any ban is over, and the owner is told once of a challenge (or NULL). */
void whatsapp_web_record_standing(const WhatsAppWeb *web, const char *challenge);
/* The page starts its upkeep, such as syncing contacts, only when it is ready, which is when a poll
 * would leave. So it stays open after linking, and once an hour. */
void whatsapp_web_stay_for_upkeep(WhatsAppWeb *web);
void whatsapp_web_plan_upkeep(WhatsAppWeb *web);
void whatsapp_web_record_upkeep(const WhatsAppWeb *web);

/* In pair.c: ChannelOps.pair, and the same for a request that another process has stored. */
bool whatsapp_web_pair(const Settings *settings, Db *db, const PairingSpec *spec,
                       GCancellable *cancel, GError **error);
bool whatsapp_web_answer_pairing(WhatsAppWeb *web, GCancellable *cancel, GError **error);

/* In read.c: stores what has arrived. */
bool whatsapp_web_read(WhatsAppWeb *web, GCancellable *cancel, GError **error);

/* In store.c: stores one of the bridge's records of a chat. Safe to repeat. */
void whatsapp_web_store(const WhatsAppWeb *web, const Chat *chat, const cJSON *said);

/* In send.c, for ChannelOps. */
SendResult whatsapp_web_send(Channel *self, Db *db, const Chat *chat, const Outgoing *part,
                             SendReceipt *receipt, GCancellable *cancel, GError **error);
