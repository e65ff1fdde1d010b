/* Sending a mail at most once. */
#pragma once

#include "mail/draft.h"
#include "store/db.h"

typedef enum {
    MAIL_SENT,
    MAIL_NOT_SENT,
    MAIL_IN_DOUBT, /* The server got all of it, and did not say whether it took it. */
} MailOutcome;

/* Commits the Message-ID first, so call it outside any transaction. Sets error unless it is sent.
 */
MailOutcome mail_send(const Settings *settings, Db *db, int64_t turn_id, const MailDraft *draft,
                      GTimeZone *zone, GError **error);
