/* What the mail tools share. */
#pragma once

#include "mail/mailbox.h"
#include "tools/tool.h"

#define MAIL_TAINT "a mail"

static inline bool mail_tool_is_offered(const Settings *settings, G_GNUC_UNUSED Db *db,
                                        bool is_guest)
{
    return !is_guest && mail_is_set_up(settings);
}
