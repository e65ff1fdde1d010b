/* The look that a job takes at the mailbox before any model is asked. */
#pragma once

#include "store/reminders.h"
#include "tools/tool.h"

/* Whether matching mail has come; it is then stored as the turn's input. */
bool watch_mail_has_news(const ToolContext *context, const Reminder *job, GError **error);
