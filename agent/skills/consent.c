#include "skills/consent.h"

#include "base/text.h"
#include "skills/files.h"
#include "skills/skills.h"
#include "store/skill_consents.h"

bool skills_revoke(Db *db, const char *name, GError **error)
{
    bool was_allowed = skill_consent_revoke(db, name);
    return db_check(db, error) &&
           (was_allowed || fail(error, "no skill called \"%s\" has been allowed", name));
}

static bool allow(Db *db, const Settings *settings, const char *name, GString *report,
                  GError **error)
{
    g_autoptr(Skill) skill = skills_find(settings, name, error);
    g_autofree char *hash = skill ? skill_hash(skill, error) : NULL;
    if (!hash) {
        g_prefix_error(error, "%s: ", name);
        return false;
    }
    skill_consent_give(db, skill->name, hash, true);
    g_autofree char *words = skill_describe(settings, skill);
    g_string_append_printf(report, "Allowed %s\n", words);
    return true;
}

static bool withdraw(Db *db, const Settings *settings, const char *name, GString *report,
                     GError **error)
{
    /* A skill that has been removed can be revoked too, by its exact name. */
    g_autoptr(Skill) skill = skills_find(settings, name, NULL);
    name = skill ? skill->name : name;
    g_string_append_printf(report, "Revoked: the next use of %s asks again.\n", name);
    return skills_revoke(db, name, error);
}

char *skills_change_consent(Db *db, const Settings *settings, const char *request, GError **error)
{
    g_auto(GStrv) words = g_regex_split_simple("[\\s,]+", request, 0, 0);
    bool allows = words[0] && g_ascii_strcasecmp(words[0], "allow") == 0;
    bool revokes = words[0] && g_ascii_strcasecmp(words[0], "revoke") == 0;
    if ((!allows && !revokes) || !text_is_set(words[1])) {
        fail_as(error, ERROR_USAGE, "say allow or revoke, and the names of skills");
        return NULL;
    }
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(GString) report = g_string_new(NULL);
    for (char **name = words + 1; text_is_set(*name); name++)
        if (!(allows ? allow : withdraw)(db, settings, *name, report, error))
            return NULL;
    return db_commit(transaction, error) ? text_take(&report) : NULL;
}
