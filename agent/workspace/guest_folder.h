/* Each guest chat has a folder of its own in the workspace, such as shared/family. Its turns see
 * nothing else, while the owners see it like any other. */
#pragma once

#include "store/chats.h"
#include "workspace/workspace.h"

#define GUEST_FOLDERS "shared"

/* The chat's folder, which is made if need be and keeps its name from then on. */
char *guest_folder_of(Db *db, const Settings *settings, const Chat *chat, GError **error);
/* As workspace_path(), for a path that is relative to that folder or begins with it. */
char *guest_folder_path(Db *db, const Settings *settings, const Chat *chat, const char *typed,
                        GError **error);

/* Whether the chat may make a file this large. One that shrinks always fits. */
bool guest_folder_check_room(Db *db, const Settings *settings, const Chat *chat, const char *path,
                             size_t bytes, GError **error);

/* Moves the notes that guest chats kept in format 1 into notes.md in their folders. */
void guest_folders_adopt_notes(Db *db, const Settings *settings);
