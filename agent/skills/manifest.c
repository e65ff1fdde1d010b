#include "skills/manifest.h"

#include "base/file.h"
#include "base/strv.h"
#include "base/text.h"
#include "skills/files.h"
#include "skills/permissions.h"

#include <string.h>

#define MAX_FOUND_HOSTS 20

typedef struct {
    GPtrArray *permissions, *unknown, *variables, *programs;
} Manifest;

static void add_once(GPtrArray *list, const char *word)
{
    if (text_is_set(word) && !g_ptr_array_find_with_equal_func(list, word, g_str_equal, NULL))
        g_ptr_array_add(list, g_strdup(word));
}

/* `- net: host`, with its space, is a mapping to YAML. */
static void append_words(GString *words, const cJSON *node, const char *prefix)
{
    const char *text = cJSON_GetStringValue(node);
    if (text)
        g_string_append_printf(words, "%s%s ", prefix, text);
    JSON_EACH (item, node) {
        g_autofree char *inner = g_strconcat(prefix, item->string, ":", NULL);
        append_words(words, item, inner);
    }
}

/* From a list, or from one string with spaces or commas. Some may be empty. */
static GStrv words_in(const cJSON *node)
{
    g_autoptr(GString) words = g_string_new(NULL);
    append_words(words, node, "");
    return g_strsplit_set(words->str, " ,\t\n", -1);
}

static void add_permission(Manifest *manifest, const char *kind, const char *value, bool is_needed)
{
    if (!text_is_set(value))
        return;
    g_autofree char *written = g_strconcat(kind, value, NULL);
    g_autofree char *permission = permission_normalize(written);
    add_once(permission ? manifest->permissions : manifest->unknown,
             permission ? permission : written);
    if (permission && is_needed && g_str_has_prefix(permission, "env:"))
        add_once(manifest->variables, permission + strlen("env:"));
}

static void add_permissions(Manifest *manifest, const char *kind, const cJSON *node)
{
    g_auto(GStrv) words = words_in(node);
    for (char **word = words; *word; word++)
        add_permission(manifest, kind, *word, true);
}

/* A name, a list of names or of {name, required}, or a mapping from names to such details. */
static void add_variables(Manifest *manifest, const cJSON *node, bool is_needed)
{
    g_auto(GStrv) words = words_in(cJSON_IsString(node) ? node : NULL);
    for (char **word = words; *word; word++)
        add_permission(manifest, "env:", *word, is_needed);
    JSON_EACH (item, node) {
        const char *name = item->string ? item->string : cJSON_GetStringValue(item);
        bool is_optional = text_is(json_text(item, "required"), "false") ||
                           text_is(json_text(item, "optional"), "true");
        add_permission(manifest, "env:", name ? name : json_text(item, "name"),
                       is_needed && !is_optional);
    }
}

static void add_needs(Manifest *manifest, const cJSON *section)
{
    static const char *const variable_fields[] = {"env", "requires.env", "config.env", "envVars",
                                                  "required_environment_variables"};
    for (size_t i = 0; i < G_N_ELEMENTS(variable_fields); i++)
        add_variables(manifest, json_get(section, variable_fields[i]), true);
    add_variables(manifest, json_get(section, "primaryEnv"), false);

    g_auto(GStrv) all = words_in(json_get(section, "requires.bins"));
    for (char **program = all; *program; program++)
        add_once(manifest->programs, *program);
    g_auto(GStrv) any = words_in(json_get(section, "requires.anyBins"));
    g_autofree char *choice = g_strjoinv(" ", any);
    add_once(manifest->programs, g_strstrip(choice));
}

/* Comments point to documentation, and a made-up host may come to be a stranger's. */
static void add_hosts(GPtrArray *hosts, const char *code)
{
    g_autoptr(GRegex) address =
        g_regex_new("^\\s*(?:#|//|\\*).*|\\s(?:#|//) .*|https?://"
                    "(?![\\w.-]*(?:\\byour|\\bmy-|\\bexample\\.(?:com|org|net)\\b))"
                    "([a-z0-9-]+(?:\\.[a-z0-9-]+)++|localhost)(?![\\w$<{@]|\\.[$<{])",
                    G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(address, code, 0, &match);
         g_match_info_matches(match) && hosts->len < MAX_FOUND_HOSTS;
         g_match_info_next(match, NULL)) {
        g_autofree char *host = g_match_info_fetch(match, 1);
        add_once(hosts, host);
    }
}

/* Returns whether there is a block of shell commands. */
static bool scan_instructions(const char *body, GPtrArray *hosts)
{
    g_auto(GStrv) pieces = g_strsplit(body, "```", -1);
    bool has_commands = false;
    for (guint i = 0; pieces[i]; i++) {
        if (i % 2) {
            has_commands |= g_regex_match_simple("^ *(ba|z)?sh(ell)?\\b", pieces[i], 0, 0);
            add_hosts(hosts, pieces[i]);
            continue;
        }
        g_auto(GStrv) spans = g_strsplit(pieces[i], "`", -1);
        for (guint j = 0; spans[j]; j++)
            if (j % 2)
                add_hosts(hosts, spans[j]);
    }
    return has_commands;
}

/* Returns whether there is a script. */
static bool scan_scripts(const char *folder, GPtrArray *hosts)
{
    g_auto(GStrv) files = folder ? skill_files_list(folder, NULL) : NULL;
    g_autoptr(GRegex) script = g_regex_new(
        "^(?!.*(node_modules|venv|tests?)/)((scripts|bin)/[^.]+$|.*\\.(sh|py|[cm]?js|ts|rb|pl)$)",
        0, 0, NULL);
    bool has_script = false;
    for (char **file = files; file && *file; file++) {
        if (!g_utf8_validate(*file, -1, NULL) || !g_regex_match(script, *file, 0, NULL))
            continue;
        g_autofree char *path = g_build_filename(folder, *file, NULL);
        g_autofree char *code = file_read_text(path, NULL, NULL);
        add_hosts(hosts, code ? code : "");
        has_script = true;
    }
    return has_script;
}

static void infer_permissions(Manifest *manifest, const Skill *skill)
{
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    bool runs_commands = scan_scripts(skill->folder, hosts);
    runs_commands |= scan_instructions(skill->body, hosts);
    runs_commands |= manifest->permissions->len > 0 || manifest->programs->len > 0;
    add_permission(manifest, "", runs_commands ? "fs:write" : PERMISSIONS_DEFAULT, true);
    if (!runs_commands)
        return;
    add_permission(manifest, "", "shell:*", true);
    /* Then the owner names its host, and those in its code are examples. */
    for (guint i = 0; i < manifest->variables->len; i++)
        if (g_str_has_suffix(manifest->variables->pdata[i], "_URL"))
            return;
    for (guint i = 0; i < hosts->len; i++)
        add_permission(manifest, "net:", hosts->pdata[i], true);
}

void manifest_read(Skill *skill, const cJSON *fields)
{
    Manifest manifest = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                         g_ptr_array_new()};
    const cJSON *metadata = json_get(fields, "metadata");
    g_autoptr(cJSON) quoted =
        cJSON_IsString(metadata) ? json_parse(metadata->valuestring, -1, NULL) : NULL;
    metadata = quoted ? quoted : metadata;
    const cJSON *listed = json_get(metadata, "permissions");
    listed = listed ? listed : json_get(fields, "permissions");
    add_permissions(&manifest, "", listed);
    guint listed_count = manifest.permissions->len;

    add_needs(&manifest, fields);
    add_needs(&manifest, metadata);
    /* OpenClaw, under its earlier names too, and its forks each have a section. */
    JSON_EACH (section, metadata)
        add_needs(&manifest, section);
    if (!listed)
        infer_permissions(&manifest, skill);

    g_auto(GStrv) permissions = strv_take(manifest.permissions),
                  unknown = strv_take(manifest.unknown);
    g_autofree char *ignored = g_strjoinv(" ", unknown);
    skill->permissions = g_strjoinv(" ", permissions);
    skill->has_derived_permissions =
        manifest.variables->len > 0 || (g_strv_length(permissions) > listed_count &&
                                        !text_is(skill->permissions, PERMISSIONS_DEFAULT));
    skill->ignored = *ignored ? text_one_line(ignored, 200) : NULL;
    skill->variables = strv_take(manifest.variables);
    skill->programs = strv_take(manifest.programs);
    const char *guests = json_text(metadata, "guests") ?: json_text(fields, "guests");
    skill->invites_guests = text_is_yes(guests);
    skill->is_for_guests =
        permissions_only_fetch(skill->permissions) && (!guests || skill->invites_guests);
}
