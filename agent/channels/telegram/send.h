/* What we send to Telegram: ChannelOps.send and .show_typing. */
#pragma once

#include "channels/channel.h"

SendResult telegram_send(const Settings *settings, Db *db, const Chat *chat, const Outgoing *part,
                         SendReceipt *receipt, GCancellable *cancel, GError **error);
void telegram_show_typing(const Settings *settings, Db *db, const Chat *chat, GCancellable *cancel);
/* Stops a pressed button's spinner, and takes the buttons away. */
void telegram_acknowledge_press(const Settings *settings, const cJSON *press, GCancellable *cancel);
