/* Where channels put what they receive. Store a batch and its cursor in one transaction. */
#pragma once

#include "store/chats.h"

/* Everything is borrowed. Only id, sent_at and kind are required. */
typedef struct {
    const char *id; /* The service's, unique within the chat. */
    int64_t sent_at;
    int64_t expires_at; /* Of a disappearing message. */
    const char *sender; /* A chat key where known. */
    const char *sender_name;
    /* "text", "image", "sticker", "voice" (recorded in the app), "audio", "video", "document",
     * "reaction", "encrypted" (a later inbox_put() replaces it), or another lower-case word such as
     * "location", for which text is a description. */
    const char *kind;
    const char *text;      /* Or the caption, the button's choice, or the reaction's emoji. */
    const char *quoted;    /* The text that it replies to. */
    bool is_forwarded;     /* The words are someone else's. */
    bool is_addressed;     /* It mentions us, or replies to us. */
    bool is_edited;        /* The text replaces that of a known id. */
    const char *answers;   /* A button's question token, or the id of the message reacted to. */
    const char *media_ref; /* What the channel's download() needs; NULL when it cannot be had. */
    const char *media_type, *media_name;
    int64_t media_size;
    const char *topic; /* In a chat that has them; our answer goes there. */
    const char *album; /* The same for files that were sent together. */
} Incoming;

/* Whether this changed anything: a known id is dropped. Moves the chat's watermark. */
bool inbox_put(Db *db, int64_t chat_id, const Incoming *incoming, int64_t now);
/* The same for a line of the local chat. */
void inbox_put_typed(Db *db, const Chat *chat, const char *text, int64_t now);

/* Erases a message that its sender deleted. Returns whether there was one. */
bool inbox_delete(Db *db, int64_t chat_id, const char *id);
/* The same for a JSON array of our own ids. */
void inbox_erase(Db *db, const char *message_ids);
/* Erases disappearing messages whose time has come. */
void inbox_expire(Db *db, int64_t now);

/* When the oldest message that is still "encrypted" was sent, or 0. */
int64_t inbox_oldest_encrypted(Db *db, int64_t chat_id);

/* For `why`: a chat that could not be matched to the lists, or read. A NULL reason clears it. */
void inbox_record_unmatched(Db *db, const char *channel, const char *address, const char *reason,
                            int64_t seen_at);
