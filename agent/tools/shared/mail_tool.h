/* What the mail tools share. */
#pragma once

#include "mail/mailbox.h"
#include "tools/tool.h"

#define MAIL_TAINT "a mail"

bool mail_tool_is_offered(const Settings *settings, Db *db, bool is_guest);
/* Mail is one person's: the first owner's. Every use of it in a turn passes one of these. */
bool mail_tool_check_owner(const ToolContext *context, GError **error);
Mailbox *mail_tool_open(const ToolContext *context, GError **error);

/* Whether what stands in place of a path is an attachment's id, such as m12/1. */
bool mail_tool_is_attachment(const ToolContext *context, const char *path);
/* Downloads that attachment. */
LetterPart *mail_tool_attachment(const ToolContext *context, const char *id, GError **error);
/* Writes the attachments whose ids stand in a command into a folder, and adds each file and its id
 * to the pairs. */
bool mail_tool_fetch_named(const ToolContext *context, const char *command, const char *folder,
                           GStrvBuilder *pairs, GError **error);
