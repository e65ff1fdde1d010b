/* What a job watches and may do. It runs with nobody there, so its question shows all of that. */
#pragma once

#include "schedule/schedule.h"
#include "tools/tool.h"

/* Sets the intent's permissions, and raises its rating by theirs. watch and allow may be NULL. */
bool job_terms_read(const ToolContext *context, const char *watch, const cJSON *allow,
                    Intent *intent, GError **error);
/* That watch in normal form, borrowed from one of the arguments; NULL for none. */
const char *job_terms_watch(const char *typed, const cJSON *permissions);
char *job_terms_preview(const ScheduleRequest *request);
