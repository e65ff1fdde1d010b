/* The state of things, for /status and /why as well as for the command line. */
#pragma once

#include "store/chats.h"

/* {panic, zone, health, channels, chats, questions, undelivered, budgets}; times are in
 * milliseconds. */
cJSON *report_status(Db *db, const Settings *settings);
char *report_status_markdown(Db *db, const Settings *settings);

/* The fate of the latest messages of a chat, or of all for NULL. */
char *report_why_markdown(Db *db, const Settings *settings, const Chat *chat, int64_t limit);
