/* The Channel seam. The loop opens and receives on one thread per channel, and sends, types and
 * downloads on others at the same time, so every operation may simply block. */
#pragma once

#include "base/json.h"
#include "store/chats.h"
#include "store/outbox.h"

#include <gio/gio.h>

typedef enum {
    SEND_ACKED,   /* The server has it. */
    SEND_RETRY,   /* It never left; try again later. */
    SEND_UNKNOWN, /* It may have left. */
    SEND_REFUSED, /* It will never be accepted. */
} SendResult;

typedef struct {
    char *external_id;  /* The service's id for it, when that is not the send key. */
    int64_t sent_at;    /* By the server's clock, where it says. */
    int64_t not_before; /* After a failure: no other attempt is made before then. */
} SendReceipt;

typedef struct Channel Channel;
typedef struct PairingSpec PairingSpec;

typedef struct {
    const char *name;
    const char *title; /* As people call the service. */
    /* The allow-lists, borrowed. Returns false when the channel is not set up. */
    bool (*lists)(const Settings *settings, GStrv *people, GStrv *groups);
    /* Markdown as parts in the channel's markup, each within its limit. With has_attachment, the
     * last part will carry a file or buttons. */
    GStrv (*format)(const char *markdown, bool has_attachment);
    /* Set if send() finds an earlier attempt by its key, so that no unknown send repeats. */
    char *(*new_send_key)(void);
    int64_t pause_ms;        /* Between the parts of a reply. */
    int64_t reply_period_ms; /* When set, we may write only so long after they did: see
                                channels/reply_period.h. */
    int64_t keeps_ms; /* How long the service is sure to keep a message for us; 0 is for ever. */
    /* When set, it takes no picture but a JPEG or a PNG of at most this size, even as a file. */
    size_t max_picture_bytes;
    bool is_cheap_to_open; /* So it is tried again soon even when it needs a person. */
    /* The owner sits at this machine: only `cronclaw chat` runs it, and nothing is held back. */
    bool is_local;

    /* This and receive() fail with ERROR_UNLINKED when only a person can mend it; after any
     * failure the loop closes the channel. */
    Channel *(*open)(const Settings *settings, Db *db, GCancellable *cancel, GError **error);
    /* Stores all that has arrived for allowed chats (store/inbox.h). With wait, it first sleeps
     * until something may have, or for up to a minute. */
    bool (*receive)(Channel *self, bool wait, GCancellable *cancel, GError **error);
    /* Sets error for every result but SEND_ACKED. One send at a time per chat. db is its own. */
    SendResult (*send)(Channel *self, Db *db, const Chat *chat, const Outgoing *part,
                       SendReceipt *receipt, GCancellable *cancel, GError **error);
    /* Optional. Repeated every few seconds during a turn. */
    void (*show_typing)(Channel *self, Db *db, const Chat *chat, bool is_typing,
                        GCancellable *cancel);
    GBytes *(*download)(Channel *self, const Chat *chat, const char *media_ref, size_t max_bytes,
                        GCancellable *cancel, GError **error);
    /* Called once no other operation is running. */
    void (*close)(Channel *self);

    /* The rest is optional. For doctor: a line that describes it, or an error that says the fix. */
    char *(*check)(const Settings *settings, Db *db, GError **error);
    /* Sends a formatted part to a chat key, unopened and without the store: see poll/alarm.h. */
    SendResult (*tell)(const Settings *settings, const char *key, const char *text, GError **error);
    /* After a failure: the time before which the service will not have us back, or 0. */
    int64_t (*closed_until)(Db *db);
    /* For init: waits for someone to send the code in a direct chat, and returns their chat key.
     * It first gives tell() a line that says where to send it. */
    char *(*await_code)(const Settings *settings, const char *code, void (*tell)(const char *how),
                        GError **error);
    /* For auth, while no run has the channel open: links it to a phone. See channels/pairing.h. */
    bool (*pair)(const Settings *settings, Db *db, const PairingSpec *spec, GCancellable *cancel,
                 GError **error);
    /* The setting that would allow a chat key; NULL when the key is not of this channel's kind. */
    const char *(*list_for)(const char *key);
    /* Adds to the service's menu of commands, before the channel opens. name has no slash. */
    void (*offer_command)(const char *name, const char *help);
    /* For a channel whose messages come to the webhook listener. store_webhook() gets a verified
     * body and is safe to repeat; after a failure the service must deliver it again. */
    bool (*can_listen)(const Settings *settings, GError **error);
    bool (*store_webhook)(Db *db, const Settings *settings, const cJSON *body, GError **error);
} ChannelOps;

struct Channel {
    const ChannelOps *ops; /* Each channel embeds this as its first member. */
    const Settings *settings;
    Db *db;                       /* Of the thread that opened it, so only for receive(). */
    _Atomic int64_t wanted_until; /* A poll stays until then, for work of the channel's own. */
    /* How far the service's clock is ahead of ours. It must be set by the end of the first
     * receive() while restore_is_undated(). */
    int64_t clock_lead_ms;
    bool lacks_time; /* That is unknown until the next receive() with wait, and nothing is due. */
};

/* Ends with NULL. */
extern const ChannelOps *const channels[];

const ChannelOps *channel_named(const char *name);
const ChannelOps *channel_of(const Chat *chat);
/* For receive(): sleeps until a descriptor (-1 for none) is readable, the deadline has come or the
 * work is cancelled. Returns whether the first descriptor is readable. */
bool channel_wait(int first, int second, int64_t deadline, GCancellable *cancel);
bool channel_is_set_up(const ChannelOps *ops, const Settings *settings);
/* Brings the store's allowed chats in line with the settings. */
void channels_apply_lists(Db *db, const Settings *settings);
