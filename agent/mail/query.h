/* Searches as people and models write them: `invoice from:"Ana Reis" -draft in:sent`. */
#pragma once

#include "mail/imap.h"

typedef struct {
    ImapKey *key;
    bool is_ascii;
    bool has_words;        /* It is a search, and not a mere listing. */
    char *folder;          /* After "in:", or NULL. */
    int64_t since, before; /* The key is wider by a day, since the server has its own zone. */
} MailQuery;

void mail_query_free(MailQuery *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MailQuery, mail_query_free)

/* text and since may be NULL. The error quotes neither. */
MailQuery *mail_query_parse(const char *text, bool is_unread, const char *since, GTimeZone *zone,
                            int64_t now, GError **error);

/* A query for all the mails that meet a key, which it takes. */
MailQuery *mail_query_new(ImapKey *key);
/* Narrows it by a key, which it takes. */
void mail_query_add(MailQuery *query, ImapKey *key);
void mail_query_set_since(MailQuery *query, int64_t since);
