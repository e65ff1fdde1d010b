/* A connection to the IMAP or SMTP server, on which libcurl does the TLS and the login. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

#include <curl/curl.h>

#define MAIL_SILENCE_SECONDS 20L

typedef enum {
    SERVER_IMAP,
    SERVER_SMTP,
} ServerKind;

typedef struct {
    const Settings *settings;
    ServerKind kind;
    CURL *curl;
    char *host;
    char *refusal;       /* The server's words, when its latest answer was a no. */
    bool is_login_wrong; /* By the code of that answer. */
    int64_t deadline;    /* For libetpan, */
    GError *failure;     /* and why its connection failed. */
    char detail[CURL_ERROR_SIZE];
} MailServer;

/* Ready for more options; not connected yet. */
MailServer *mail_server_new(const Settings *settings, ServerKind kind, GError **error);
void mail_server_free(MailServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MailServer, mail_server_free)

/* Connects, logs in and does what the options say. A refused login is ERROR_UNLINKED. */
bool mail_server_perform(MailServer *server, GError **error);
/* A connection that is logged in and has done nothing else. The outcome is recorded as its health.
 */
MailServer *mail_server_log_in(const Settings *settings, Db *db, ServerKind kind, GError **error);
