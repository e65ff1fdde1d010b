/* The files that come with messages, kept in state/media under names of our own making.
 * Only the run can reach a channel, so a turn asks it through the store. */
#pragma once

#include "store/messages.h"

#define MEDIA_MAX_BYTES (20 << 20)

/* "media/ID.EXT": what prompts show and read_file takes. A document keeps its extension. */
char *media_name(const Message *message);
/* The chat's message that a name stands for, or NULL. */
Message *media_find(Db *db, int64_t chat_id, const char *name);

/* The path of the message's file, once the run has downloaded it. Call outside a transaction. */
char *media_fetch(Db *db, const Settings *settings, const Message *message, GError **error);

/* Sets the error for a file that passes the limit of a download, and returns false. */
bool media_fail_too_big(size_t max_bytes, GError **error);

/* For the run: keeps a download, or (for NULL bytes) the reason that there is none. The oldest
 * files make room for it once the folder is full, and can be downloaded again. */
void media_save(Db *db, const Settings *settings, const Message *message, GBytes *bytes,
                const GError *problem);
/* Removes the files of deleted messages and of those stored before a time. */
void media_remove_old(Db *db, const Settings *settings, int64_t stored_before);
