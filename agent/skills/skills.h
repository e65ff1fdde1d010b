/* The installed skills: the folders of soul/skills, or the built-in ones while that is missing. */
#pragma once

#include "base/settings.h"
#include "skills/needs.h"
#include "skills/skill.h"
#include "store/db.h"

#define SKILLS_FOLDER "soul/skills"

/* An array of Skill, by folder name. The broken ones are there too, each with its problem. */
GPtrArray *skills_load(const Settings *settings);
GPtrArray *skills_built_in(void);
/* The skill of that name if it is not broken. The error holds nothing but names. */
Skill *skills_find(const Settings *settings, const char *name, GError **error);
/* The same from a list, which it leaves. */
Skill *skills_take(GPtrArray *skills, const char *name, GError **error);
char *skills_names(const GPtrArray *skills);

/* Whether the owner has allowed it as it is now. */
bool skill_is_allowed(Db *db, const Skill *skill);
/* The allowed ones that the turn or its chat's last hour used. */
GPtrArray *skills_in_use(Db *db, const Settings *settings, int64_t turn_id);
/* The allowed ones that only fetch. */
GPtrArray *skills_of_guests(Db *db, const Settings *settings);
/* Whether a guest's turn has used a skill that names this host and says `guests: true`. Only then
 * may the host be a private one. */
bool skills_open_to_guests(Db *db, const Settings *settings, int64_t turn_id, const char *host);
/* False for guests while there is none for them. */
bool skills_are_offered(const Settings *settings, Db *db, bool is_guest);

/* A line with the name and description of each, the longest descriptions cut to keep within
 * max_tokens; NULL when there are none. */
char *skills_for_prompt(Db *db, const Settings *settings, bool is_guest, size_t max_tokens);
/* Whether the owner's list holds a stranger's words which no consent has shown to the owner, or a
 * model's that had read outside text. */
bool skills_have_unseen_description(Db *db, const Settings *settings);
/* Only what the owner has consented to: of other skills the name, of consented ones the
 * description too, and the instructions if the turn or its chat's last hour used them. */
char *skills_for_planner(Db *db, const Settings *settings, int64_t turn_id);

/* The folder and the mount point of each skill in use, in pairs. */
GStrv skills_for_sandbox(Db *db, const Settings *settings, int64_t turn_id);

/* For redirects: false when the turn has used skills and none of them may fetch from the host. */
bool skills_allow_host(Db *db, int64_t turn_id, const char *host);
