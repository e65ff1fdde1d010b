/* Which folder of the workspace is which guest chat's. */
#pragma once

#include "store/db.h"

/* NULL while the chat has none. */
char *guest_folder_get(Db *db, int64_t chat_id);
void guest_folder_set_once(Db *db, int64_t chat_id, const char *path);
/* Whether a guest chat can read what is at a path of the workspace. */
bool guest_folder_holds(Db *db, const char *path);
GStrv guest_folders_all(Db *db);

/* The notes of format 1 that have yet to move into a folder. */
GArray *guest_notes_chats(Db *db);
bool guest_notes_exist(Db *db, int64_t chat_id);
/* Removes them, and gives those that still hold as a Markdown list; NULL for none. */
char *guest_notes_take(Db *db, int64_t chat_id);
