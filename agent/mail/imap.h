/* The IMAP commands that are needed, in plain types. Nothing here marks a mail as read by itself.
 */
#pragma once

#include "base/settings.h"
#include "store/db.h"

#include <libetpan/libetpan.h>

typedef struct Imap Imap;

Imap *imap_open(const Settings *settings, Db *db, GError **error);
void imap_close(Imap *imap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Imap, imap_close)

typedef struct {
    char *name;  /* As the server spells it. */
    GStrv marks; /* Such as "Sent", by RFC 6154. */
} ImapFolder;

/* Those that can hold mail. */
GPtrArray *imap_folders(Imap *imap, GError **error);
bool imap_create(Imap *imap, const char *folder, GError **error);
/* Adds a mail, marked as read. */
bool imap_append(Imap *imap, const char *folder, const char *mail, GError **error);

typedef struct {
    uint32_t validity, uid;
} ImapPosition;

/* Opens the folder for the commands below. next, unless NULL, gets the place of the next mail. */
bool imap_select(Imap *imap, const char *folder, bool will_change, ImapPosition *next,
                 GError **error);

typedef struct mailimap_search_key ImapKey;

/* The UIDs, as uint32_t in rising order. The key must hold no control character. */
GArray *imap_search(Imap *imap, ImapKey *key, bool is_ascii, GError **error);

typedef enum {
    FETCH_FACTS, /* No bytes. */
    FETCH_START, /* The main headers, and the first lines. */
    FETCH_MUCH,  /* The first megabyte. */
    FETCH_WHOLE,
} FetchDepth;

typedef struct {
    uint32_t uid, size;
    int64_t received_at;
    bool is_read, is_flagged, is_answered;
    GString *bytes;
} ImapMail;

void imap_mail_free(ImapMail *mail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImapMail, imap_mail_free)

/* Mails that are gone are left out. */
GPtrArray *imap_fetch(Imap *imap, const uint32_t *uids, guint count, FetchDepth depth,
                      GError **error);

typedef enum {
    IMAP_SEEN = MAILIMAP_FLAG_SEEN,
    IMAP_FLAGGED = MAILIMAP_FLAG_FLAGGED,
    IMAP_ANSWERED = MAILIMAP_FLAG_ANSWERED,
    IMAP_DELETED = MAILIMAP_FLAG_DELETED,
} ImapFlag;

bool imap_set_flag(Imap *imap, uint32_t uid, ImapFlag flag, bool is_set, GError **error);
/* moved is left at zero by a server that does not tell where the mail went. */
bool imap_move(Imap *imap, uint32_t uid, const char *folder, ImapPosition *moved, GError **error);
