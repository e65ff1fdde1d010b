/* The chats that are, or once were, on an allow-list. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

typedef struct {
    int64_t id;
    char *channel;
    char *key;     /* As in the allow-lists: see Settings. */
    char *address; /* Where the channel last saw it; NULL before its first message. */
    char *name;    /* Chosen by others, so untrusted. May be NULL. */
    char *label;   /* See chat_label(). */
    bool is_group;
    bool is_local;      /* The terminal, and the dashboard's chat box. */
    int64_t allowed_at; /* 0 while it is on no allow-list. */
    int64_t watermark;  /* When its newest stored message was sent. */
    int64_t history_from;
} Chat;

void chat_free(Chat *chat);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chat, chat_free)

/* The audience rule: an owner's direct chat and the terminal. All others are guest chats. */
bool chat_is_owners(const Chat *chat, const Settings *settings);
bool chat_is_listen_only(const Chat *chat, const Settings *settings);
/* The name, else the number or id in words. */
const char *chat_label(const Chat *chat);
/* For the owner's eyes. Anyone can pick a name, so a person's number stands beside it. */
char *chat_full_label(const Chat *chat);
/* The text with that label for each word that is an allowed chat's key. */
char *chats_label_keys(Db *db, const char *text);
char *chats_label_keys_in_markdown(Db *db, const char *markdown);
/* A key as people type it, without the name of its service. Borrowed from the key. */
const char *chat_bare_id(const char *key);

Chat *chat_get(Db *db, int64_t id);
Chat *chat_local(Db *db);
/* NULL unless the chat is allowed. */
Chat *chat_find(Db *db, const char *channel, const char *key);
/* The allowed chats of a channel, or of all for NULL; the most recently active first. */
GPtrArray *chats_allowed(Db *db, const char *channel);
/* Likewise, but only those with an open turn, a queued message, a command under way or a proposal
 * that has yet to be asked about. */
GPtrArray *chats_with_work(Db *db);
/* Whether it is a group whose name has all these words: "family" for "Silva Family 🏠". */
bool chat_is_group_like(const Chat *chat, const char *typed);
/* The one allowed chat that a person means by a number, an id or a name. */
Chat *chat_resolve(Db *db, const char *typed, GError **error);

/* Makes exactly these chats of a channel allowed. Writes only what changed. */
void chats_allow(Db *db, const char *channel, GStrv people, GStrv groups, int64_t now);
/* Makes the one chat of a local channel, unless it is there. */
void chats_allow_local(Db *db, const char *channel, int64_t now);
/* Counts a channel's chats as first allowed now. */
void chats_restart(Db *db, const char *channel, int64_t now);
/* Counts those that were first allowed after that time as allowed at it. */
void chats_allow_no_later(Db *db, const char *channel, int64_t time);

/* NULL keeps a value. */
void chat_describe(Db *db, int64_t id, const char *address, const char *name);
/* Leaves all that is finished out of later prompts. */
void chat_start_conversation(Db *db, int64_t id);
