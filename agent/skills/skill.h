/* One skill, as its SKILL.md describes it: the Agent Skills format, read leniently. */
#pragma once

#include "base/error.h"

#define SKILL_FILE "SKILL.md"
#define SKILLS_MOUNT "/skills/" /* Followed by its name, where a command sees a skill's folder. */

typedef struct {
    char *name;        /* Only letters, digits and ._- */
    char *folder;      /* NULL for one that is built in. */
    char *text;        /* All of SKILL.md. */
    char *problem;     /* Why it is skipped. When set, none of the following is. */
    char *description; /* One line. */
    char *body;
    char *permissions; /* See skills/permissions.h. */
    char *ignored;     /* Permissions that we do not know, or NULL. */
    GStrv variables;   /* Those that it cannot work without. */
    GStrv programs;    /* Likewise. Where any of several will do, spaces separate them. */
    bool has_derived_permissions; /* Keys, or others that it does not list in so many words. */
    bool is_for_guests;
    bool invites_guests; /* It says so itself. */
    bool is_unlisted;    /* disable-model-invocation: it is used only when asked for by name. */
} Skill;

void skill_free(Skill *skill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Skill, skill_free)

/* As if the text, whose lines end in LF, were the SKILL.md of a folder, which may be NULL. Never
 * NULL: see Skill.problem. */
Skill *skill_parse(const char *folder, const char *folder_name, const char *text);
Skill *skill_read(const char *folder);
/* The path of its SKILL.md, which some spell in lower case. */
char *skill_file_in(const char *folder);

bool skill_name_is_usable(const char *name);
