#include "skills/report.h"

#include "base/text.h"
#include "skills/files.h"
#include "skills/skills.h"
#include "store/skill_consents.h"

static void report_skill(Db *db, const Settings *settings, const Skill *skill, cJSON *row)
{
    json_add_text(row, "name", skill->name);
    g_autoptr(GError) error = NULL;
    g_autofree char *hash = skill->problem ? NULL : skill_hash(skill, &error);
    if (!hash) {
        json_add_text(row, "problem", error ? error->message : skill->problem);
        json_add_text(row, "status", "broken");
        return;
    }
    g_autofree char *consented = skill_consent_get(db, skill->name);
    g_autofree char *permissions = skill_describe_rights(settings, skill);
    g_autofree char *missing = skill_describe_missing(settings, skill);
    const char *if_consented = text_is(hash, consented) ? "allowed" : "changed";
    json_add_text(row, "description", skill->description);
    bool keeps_guests_out = skill->is_for_guests && text_is(hash, consented) &&
                            !skill_consent_covers_guests(db, skill->name);
    g_autofree char *rights =
        g_strconcat(permissions, keeps_guests_out ? " once you allow it again" : "", NULL);
    json_add_text(row, "permissions", rights);
    json_add_text(row, "missing", missing);
    json_add_text(row, "ignored", skill->ignored);
    json_add_text(row, "status", consented ? if_consented : "new");
}

cJSON *skills_report(Db *db, const Settings *settings)
{
    g_autoptr(GPtrArray) skills = skills_load(settings);
    cJSON *rows = cJSON_CreateArray();
    for (guint i = 0; i < skills->len; i++)
        report_skill(db, settings, skills->pdata[i], json_append_object(rows));
    return rows;
}

static char *line_of(const cJSON *row)
{
    const char *name = json_text(row, "name"), *status = json_text(row, "status");
    if (text_is(status, "broken"))
        return g_strdup_printf("%s (skipped): %s", name, json_text(row, "problem"));
    if (!text_is(status, "allowed"))
        status = text_is(status, "new") ? "asks on first use" : "changed, so it asks again";
    g_autofree char *description = text_clip(json_text(row, "description"), 200);
    GString *line = g_string_new(NULL);
    bool is_ended = g_regex_match_simple("[.!?…。]\\W*$", description, 0, 0);
    g_string_printf(line, "%s (%s): %s%s It may %s.", name, status, description,
                    is_ended ? "" : ".", json_text(row, "permissions"));
    if (json_text(row, "missing"))
        g_string_append_printf(line, " %s", json_text(row, "missing"));
    if (json_text(row, "ignored"))
        g_string_append_printf(line, " Not granted, being unknown or reserved: %s",
                               json_text(row, "ignored"));
    return g_string_free(line, false);
}

char *skills_report_text(Db *db, const Settings *settings, bool as_markdown)
{
    g_autoptr(cJSON) rows = skills_report(db, settings);
    GString *text = g_string_new(NULL);
    JSON_EACH (row, rows) {
        g_autofree char *line = line_of(row);
        g_autofree char *markdown = text_as_markdown(line);
        g_string_append_printf(text, "- %s\n", as_markdown ? markdown : line);
    }
    if (text->len == 0)
        g_string_append(text, "No skills are installed in " SKILLS_FOLDER ".\n");
    return g_string_free(text, false);
}
