/* What save_event and delete_event have in common. */
#pragma once

#include "calendar/change.h"
#include "calendar/undo.h"
#include "tools/tool.h"

/* These fill in the wish's seed, zone and time. */
bool event_call_inspect(const ToolContext *context, EventWish wish, Intent *intent, GError **error);
bool event_call_run(const ToolContext *context, EventWish wish, ToolResult *result, GError **error);

bool event_call_is_offered(const Settings *settings, Db *db, bool is_guest);
