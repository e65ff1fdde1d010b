/* The installed skills as they are listed for the owner. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* [{name, description, permissions, missing, ignored, status}], where the first four are words
 * and status is "new", "allowed" or "changed"; or [{name, problem, status: "broken"}]. */
cJSON *skills_report(Db *db, const Settings *settings);
/* That report as a list: Markdown, or plain text for a terminal. */
char *skills_report_text(Db *db, const Settings *settings, bool as_markdown);
