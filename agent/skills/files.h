/* The files of a skill's folder, to which the owner's consent is tied. */
#pragma once

#include "skills/skill.h"

/* The paths within a folder of its regular files, sorted. Links and .git are no part of a skill.
 * Fails for a folder too large to be one. */
GStrv skill_files_list(const char *folder, GError **error);

/* Covers the name and the contents of every file. */
char *skill_hash(const Skill *skill, GError **error);
