/* Learns who someone is on Telegram from a code that they send to the bot. */
#pragma once

#include "base/settings.h"

/* See ChannelOps.await_code. */
char *telegram_await_code(const Settings *settings, const char *code, void (*tell)(const char *how),
                          GError **error);
