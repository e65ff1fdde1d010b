/* The keys and programs that skills need, and the commands that get those keys. */
#pragma once

#include "base/settings.h"
#include "skills/skill.h"
#include "store/db.h"

/* Its permissions, with the host of each of its variables that the owner has set to a URL. */
char *skill_permissions(const Settings *settings, const Skill *skill);
/* Those in words, to follow "It may". */
char *skill_describe_rights(const Settings *settings, const Skill *skill);
/* Sentences on the variables and programs that it lacks, or NULL. */
char *skill_describe_missing(const Settings *settings, const Skill *skill);
/* Its name and description, and both of those. */
char *skill_describe(const Settings *settings, const Skill *skill);

/* NAME=value for each variable of the skills in use that list all of a command's hosts. Each is
 * "host" or "host:port", and there are none (or NULL) for an offline command. */
GStrv skills_environment(Db *db, const Settings *settings, int64_t turn_id,
                         const char *const *hosts);
/* What that command went without and why, for the model; or NULL. */
char *skills_describe_withheld(Db *db, const Settings *settings, int64_t turn_id,
                               const char *const *hosts);
