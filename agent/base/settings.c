#include "base/settings.h"

#include "base/dotenv.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/setting_table.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define MIN_PROMPT_TOKENS 1024

const char *const home_entries[] = {"soul", "contacts.md", ".mcp.json", "state", ".env", NULL};
const char *const claude_credentials[] = {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN",
                                          "CLAUDE_CODE_OAUTH_TOKEN", NULL};

char *settings_find_home(void)
{
    const char *home = g_getenv("CRONCLAW_HOME");
    return text_is_set(home) ? g_canonicalize_filename(home, NULL)
                             : g_build_filename(g_get_user_data_dir(), "cronclaw", NULL);
}

static char *normalize(const Setting *setting, const char *value, GError **error)
{
    const SettingType *type = setting->type;
    char *normal = type->normalize(setting, value);
    if (normal)
        return normal;
    g_autoptr(GString) expected = g_string_new(type->expected);
    if (setting->choices)
        g_string_append_printf(expected, " %s", setting->choices);
    if (type->storage == STORED_AS_INT)
        g_string_append_printf(expected, " from %d to %d", setting->min, setting->max);
    g_autofree char *shown = text_one_line(type->storage == STORED_AS_SECRET ? "…" : value, 100);
    fail_as(error, ERROR_USAGE, "%s has \"%s\"; expected %s", setting->name, shown, expected->str);
    return NULL;
}

static bool read_list(const Setting *setting, const char *value, GStrv *list, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) items = g_strsplit_set(value, ",;", -1);
    for (char **item = items; *item; item++) {
        if (!*g_strstrip(g_strdelimit(*item, "\"", ' ')))
            continue;
        g_autofree char *normal = normalize(setting, *item, error);
        if (!normal)
            return false;
        g_strv_builder_add(builder, normal);
    }
    *list = g_strv_builder_end(builder);
    return true;
}

static bool read_setting(Settings *settings, const Setting *setting, const char *value,
                         GError **error)
{
    void *field = G_STRUCT_MEMBER_P(settings, (glong)setting->offset);
    SettingStorage storage = setting->type->storage;
    g_autofree char *valid = g_strstrip(g_utf8_make_valid(value ? value : "", -1));
    value = *valid ? valid : setting->fallback;
    if (storage == STORED_AS_LIST)
        return read_list(setting, value, field, error);
    if (!*value)
        return true;
    g_autofree char *normal = normalize(setting, value, error);
    if (!normal)
        return false;
    if (storage == STORED_AS_SECRET)
        secret_register(normal);
    if (storage == STORED_AS_INT)
        *(int *)field = (int)strtol(normal, NULL, 10);
    else if (storage == STORED_AS_BOOL)
        *(bool *)field = text_is(normal, "1");
    else
        *(char **)field = g_steal_pointer(&normal);
    return true;
}

/* Skills and MCP servers have their own GMAIL_USER, SMTP_SSL or SEARX_URL. A real slip in one of
 * these names leaves a connection off, which doctor shows. */
static bool is_much_used(const char *name)
{
    return g_regex_match_simple("^(MAIL|IMAP|SMTP|SEARCH)_", name, 0, 0);
}

/* Other names are for the CLI and MCP servers, but a slip would silently mean a default. */
static bool check_names(GHashTable *variables, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Setting *setting = setting_table; setting->name; setting++)
        g_ptr_array_add(names, (char *)setting->name);
    for (const char *const *name = claude_credentials; *name; name++)
        g_ptr_array_add(names, (char *)*name);
    g_ptr_array_add(names, NULL);
    const char *const *known = (const char *const *)names->pdata;

    g_autofree const char **given = (const char **)g_hash_table_get_keys_as_array(variables, NULL);
    for (const char **name = given; *name; name++) {
        const char *nearest = g_strv_contains(known, *name) ? NULL : text_nearest(*name, known);
        if (nearest && !is_much_used(nearest))
            return fail_as(error, ERROR_USAGE, "unknown setting %s; did you mean %s?", *name,
                           nearest);
    }
    return true;
}

static GHashTable *read_variables(const char *path, const char *text, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GHashTable) variables = dotenv_parse(text, &problem);
    if (!variables || !check_names(variables, &problem)) {
        fail_as(error, ERROR_USAGE, "%s: %s", path, problem->message);
        return NULL;
    }
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        g_hash_table_insert(variables, g_strdup(*name), g_strdup(g_getenv(*name)));
    return g_steal_pointer(&variables);
}

/* A Telegram id without its prefix, or its minus, passes for a phone number. */
static bool check_prefixes(const Settings *settings, const char *name, GStrv keys, GError **error)
{
    for (; keys && *keys; keys++) {
        g_autofree char *user = g_strconcat("telegram:", *keys, NULL);
        g_autofree char *group = g_strconcat("telegram:-", *keys, NULL);
        const char *meant = settings_lists(settings->telegram_allowed_users, user)     ? user
                            : settings_lists(settings->telegram_allowed_groups, group) ? group
                                                                                       : NULL;
        if (meant && !settings_lists(settings->authorized_numbers, *keys) &&
            !settings_lists(settings->whatsapp_allowed_numbers, *keys))
            return fail_as(error, ERROR_USAGE,
                           "%s has \"%s\", which would be a phone number; expected %s", name, *keys,
                           meant);
    }
    return true;
}

static bool check_together(const Settings *settings, GError **error)
{
    if (!check_prefixes(settings, "OWNERS", settings->owners, error) ||
        !check_prefixes(settings, "LISTEN_ONLY", settings->listen_only, error))
        return false;
    if (settings->context_tokens &&
        settings->reply_tokens + MIN_PROMPT_TOKENS > settings->context_tokens)
        return fail_as(error, ERROR_USAGE,
                       "REPLY_TOKENS has \"%d\"; expected at most %d, to leave room for the prompt "
                       "in CONTEXT_TOKENS",
                       settings->reply_tokens, settings->context_tokens - MIN_PROMPT_TOKENS);
    if (settings->whatsapp_token && !settings->whatsapp_phone_number_id)
        return fail_as(error, ERROR_USAGE,
                       "WHATSAPP_PHONE_NUMBER_ID is empty; expected the id that goes with "
                       "WHATSAPP_TOKEN");
    if ((settings->imap_url || settings->smtp_url) && !settings->mail_address)
        return fail_as(
            error, ERROR_USAGE,
            "MAIL_ADDRESS is empty; expected the address that goes with the mail servers");
    if (settings->smtp_url && !settings->imap_url)
        return fail_as(error, ERROR_USAGE,
                       "IMAP_URL is empty; expected the server that goes with SMTP_URL");
    return true;
}

Settings *settings_load(const char *home, GError **error)
{
    g_autofree char *path = g_build_filename(home, ".env", NULL);
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = file_read_text(path, "", &problem);
    if (!text)
        fail_as(error, ERROR_USAGE, "%s", problem->message);
    return text ? settings_parse(home, text, error) : NULL;
}

Settings *settings_parse(const char *home, const char *text, GError **error)
{
    g_autoptr(Settings) settings = g_new0(Settings, 1);
    settings->home = g_strdup(home);
    settings->text = g_strdup(text);
    settings->state = settings_home_path(settings, "state");
    g_autofree char *path = settings_home_path(settings, ".env");
    settings->variables = read_variables(path, text, error);
    if (!settings->variables)
        return NULL;
    for (const Setting *setting = setting_table; setting->name; setting++)
        if (!read_setting(settings, setting, settings_variable(settings, setting->name), error))
            return NULL;
    for (const char *const *name = claude_credentials; *name; name++)
        secret_register(settings_variable(settings, *name));
    return check_together(settings, error) ? g_steal_pointer(&settings) : NULL;
}

void settings_free(Settings *settings)
{
    for (const Setting *setting = setting_table; setting->name; setting++) {
        void *field = G_STRUCT_MEMBER_P(settings, (glong)setting->offset);
        SettingStorage storage = setting->type->storage;
        if (storage == STORED_AS_LIST)
            g_strfreev(*(GStrv *)field);
        else if (storage == STORED_AS_TEXT || storage == STORED_AS_SECRET)
            g_free(*(char **)field);
    }
    g_clear_pointer(&settings->variables, g_hash_table_unref);
    g_free(settings->text);
    g_free(settings->home);
    g_free(settings->state);
    g_free(settings);
}

bool settings_check(const char *name, const char *value, GError **error)
{
    g_autoptr(Settings) scratch = g_new0(Settings, 1);
    const Setting *setting = setting_named(name);
    return !setting || read_setting(scratch, setting, value, error);
}

const char *settings_variable(const Settings *settings, const char *name)
{
    const char *value = g_hash_table_lookup(settings->variables, name);
    return text_is_set(value) ? value : NULL;
}

void settings_declare_budget(const char *name, int limit)
{
    g_hash_table_insert(setting_budget_defaults(), (char *)name, GINT_TO_POINTER(limit));
}

int settings_budget(const Settings *settings, const char *name)
{
    size_t length = strlen(name);
    for (char **entry = settings->daily_budgets; *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return (int)strtol(*entry + length + 1, NULL, 10);
    void *limit = g_hash_table_lookup(setting_budget_defaults(), name);
    return limit ? GPOINTER_TO_INT(limit) : -1;
}

bool settings_lists(GStrv list, const char *item)
{
    return item && g_strv_contains((const char *const *)list, item);
}

char *settings_home_path(const Settings *settings, const char *relative)
{
    return g_build_filename(settings->home, relative, NULL);
}

char *settings_state_path(const Settings *settings, const char *relative)
{
    return g_build_filename(settings->state, relative, NULL);
}

char *settings_example(void)
{
    GString *text = g_string_new(
        "# cronclaw's settings, with their defaults. `cronclaw init` writes your .env from this.\n"
        "# Lists are separated by commas. The environment overrides this file.\n"
        "# Other variables here reach the claude CLI (CLAUDE_CODE_OAUTH_TOKEN, ANTHROPIC_API_KEY,\n"
        "# ANTHROPIC_BASE_URL and the like) and fill ${NAME} in .mcp.json.\n");
    for (const Setting *setting = setting_table; setting->name; setting++) {
        if (setting->section)
            g_string_append_printf(text, "\n## %s\n", setting->section);
        g_string_append_printf(text, "\n# %s\n#%s=%s\n", setting->help, setting->name,
                               setting->fallback);
    }
    return g_string_free(text, false);
}

LogLevel settings_log_level(const Settings *settings)
{
    if (settings->debug || text_is(settings->log_level, "debug"))
        return LOG_DEBUG;
    if (text_is(settings->log_level, "info"))
        return LOG_INFO;
    return text_is(settings->log_level, "warn") ? LOG_WARN : LOG_ERROR;
}
