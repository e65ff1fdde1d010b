#include "mcp/config.h"

#include "base/file.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"

#include <string.h>

static void free_config(void *data)
{
    McpConfig *config = data;
    g_free(config->name);
    g_free(config->problem);
    g_strfreev(config->argv);
    g_strfreev(config->env);
    g_free(config->folder);
    g_free(config->hash);
    g_free(config);
}

typedef struct {
    const Settings *settings;
    McpConfig *config;
    GString *filled; /* Every value so far. */
} Expansion;

static void note_problem(McpConfig *config, const char *subject, const char *fault)
{
    if (!config->problem)
        config->problem = g_strconcat(subject, " ", fault, NULL);
}

static gboolean fill_variable(const GMatchInfo *match, GString *result, void *data)
{
    const Expansion *expansion = data;
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *fallback = g_match_info_fetch(match, 2);
    const char *value = settings_variable(expansion->settings, name);
    if (value || text_is_set(fallback))
        g_string_append(result, value ? value : fallback + strlen(":-"));
    else
        note_problem(expansion->config, name, "is not set");
    if (value && g_regex_match_simple("KEY|TOKEN|SECRET|PASS", name, G_REGEX_CASELESS, 0))
        secret_register(value);
    return false;
}

static char *expand(Expansion *expansion, const cJSON *item, const char *field)
{
    if (!cJSON_IsString(item) && !json_is_number(item) && !cJSON_IsBool(item)) {
        note_problem(expansion->config, field, "must be text");
        return g_strdup("");
    }
    g_autofree char *text = cJSON_IsString(item) ? g_strdup(item->valuestring) : json_print(item);
    g_autoptr(GRegex) variable = g_regex_new("\\$\\{(\\w+)(:-[^}]*)?\\}", 0, 0, NULL);
    char *value = g_regex_replace_eval(variable, text, -1, 0, 0, fill_variable, expansion, NULL);
    g_string_append_printf(expansion->filled, "%s=%s\n", field, value);
    return value;
}

/* A server sees none of our keys unless its entry names them. */
static GStrv environment(Expansion *expansion, const cJSON *own)
{
    static const char *const inherited[] = {"PATH", "HOME", "USER", "LOGNAME", "LANG", "TMPDIR"};
    GStrv env = g_new0(char *, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++) {
        const char *value = settings_variable(expansion->settings, inherited[i]);
        if (value)
            env = g_environ_setenv(env, inherited[i], value, true);
    }
    JSON_EACH (item, own) {
        if (!text_is_set(item->string) || strchr(item->string, '=')) {
            note_problem(expansion->config, "\"env\"", "must map names to values");
            break;
        }
        g_autofree char *value = expand(expansion, item, item->string);
        env = g_environ_setenv(env, item->string, value, true);
    }
    return env;
}

/* On the server's own PATH, since cron's is short. */
static void locate_program(McpConfig *config)
{
    const char *path = g_environ_getenv(config->env, "PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    for (char **folder = folders; *folder && !strchr(config->argv[0], '/'); folder++) {
        g_autofree char *candidate = g_build_filename(*folder, config->argv[0], NULL);
        g_autofree char *found = g_find_program_in_path(candidate);
        if (found)
            text_replace(&config->argv[0], found);
    }
}

static McpConfig *read_entry(const Settings *settings, const cJSON *entry)
{
    McpConfig *config = g_new0(McpConfig, 1);
    config->name = text_one_line(entry->string, 100);
    const cJSON *args = json_get(entry, "args");
    if (!text_is_set(json_text(entry, "command")))
        config->problem =
            g_strdup(json_get(entry, "url") ? "only servers started by a \"command\" are supported"
                                            : "it has no \"command\"");
    else if (args && !cJSON_IsArray(args))
        note_problem(config, "\"args\"", "must be a list");
    if (config->problem)
        return config;

    g_autoptr(GString) filled = g_string_new(NULL);
    Expansion expansion = {settings, config, filled};
    GPtrArray *argv = g_ptr_array_new();
    g_ptr_array_add(argv, expand(&expansion, json_get(entry, "command"), "\"command\""));
    JSON_EACH (item, args)
        g_ptr_array_add(argv, expand(&expansion, item, "each of \"args\""));
    g_ptr_array_add(argv, NULL);
    config->argv = (GStrv)g_ptr_array_free(argv, false);
    config->env = environment(&expansion, json_get(entry, "env"));
    config->folder = g_strdup(settings->home);
    config->hash = text_hash(filled->str, filled->len);
    locate_program(config);
    return config;
}

GPtrArray *mcp_config_load(const Settings *settings, GError **error)
{
    g_autofree char *path = settings_home_path(settings, MCP_CONFIG_FILE);
    g_autofree char *text = file_read_text(path, "", error);
    if (!text)
        return NULL;
    g_autoptr(GPtrArray) configs = g_ptr_array_new_with_free_func(free_config);
    if (!*g_strchomp(text))
        return g_steal_pointer(&configs);
    g_autoptr(cJSON) root = json_parse(text, -1, error);
    const cJSON *servers = json_get(root, "mcpServers");
    if (!cJSON_IsObject(servers)) {
        if (root)
            fail(error, "it has no \"mcpServers\" object");
        return NULL;
    }
    JSON_EACH (entry, servers)
        if (!json_bool(entry, "disabled"))
            g_ptr_array_add(configs, read_entry(settings, entry));
    return g_steal_pointer(&configs);
}
