/* Puts skills into soul/skills. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* The built-in skills count only while that folder is missing, so it is made with them in it. */
bool skills_make_folder(const Settings *settings, GError **error);

/* Copies a skill to a folder of soul/skills that does not exist yet, in one step. */
bool skills_copy_in(const Settings *settings, const char *source, const char *folder,
                    GError **error);

/* Installs from a folder, a SKILL.md, a git URL or a link to a folder on GitHub. names choose
 * among several skills there. None is allowed yet. Returns a line of plain text on each. */
char *skills_add(Db *db, const Settings *settings, const char *source, const char *const *names,
                 GError **error);
