/* What the briefing gets from outside: today's events and the count of unread mail. */
#pragma once

#include "base/settings.h"

#include <gio/gio.h>

bool news_is_set_up(const Settings *settings);
/* Markdown, which says so when a server could not be asked. Waits for the network, with a database
 * connection of its own. Sets *taint when it quotes an event. */
char *news_gather(const Settings *settings, int64_t now, GCancellable *cancel, char **taint);
