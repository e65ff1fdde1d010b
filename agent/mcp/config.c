#include "mcp/config.h"

#include "base/file.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/strv.h"
#include "base/text.h"

#include <string.h>

void mcp_config_free(McpConfig *config)
{
    g_free(config->name);
    g_free(config->problem);
    g_strfreev(config->argv);
    g_strfreev(config->env);
    g_free(config->folder);
    g_free(config->cwd);
    g_free(config->hash);
    g_free(config->url);
    g_strfreev(config->headers);
    g_free(config->client_id);
    g_free(config->client_secret);
    g_free(config->scopes);
    g_free(config);
}

typedef struct {
    const Settings *settings;
    McpConfig *config;
    GString *filled; /* Every value so far. */
} Expansion;

static void set_problem(McpConfig *config, const char *subject, const char *fault)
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
        set_problem(expansion->config, name, "is not set");
    secret_register_variable(name, value);
    return false;
}

static char *expand(Expansion *expansion, const cJSON *item, const char *field)
{
    if (!cJSON_IsString(item) && !json_is_number(item) && !cJSON_IsBool(item)) {
        set_problem(expansion->config, field, "must be text");
        return g_strdup("");
    }
    g_autofree char *text = cJSON_IsString(item) ? g_strdup(item->valuestring) : json_print(item);
    g_autoptr(GRegex) variable = g_regex_new("\\$\\{(?:env:)?(\\w+)(:-[^}]*)?\\}", 0, 0, NULL);
    char *value = g_regex_replace_eval(variable, text, -1, 0, 0, fill_variable, expansion, NULL);
    g_string_append_printf(expansion->filled, "%s=%s\n", field, value);
    return value;
}

/* With ~/ as in .env, since no shell does that for us. */
static char *expand_word(Expansion *expansion, const cJSON *item, const char *field)
{
    g_autofree char *word = expand(expansion, item, field);
    return file_expand_tilde(word);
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
            set_problem(expansion->config, "\"env\"", "must map names to values");
            break;
        }
        g_autofree char *value = expand(expansion, item, item->string);
        secret_register_variable(item->string, value);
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

static void read_program(Expansion *expansion, const cJSON *entry)
{
    McpConfig *config = expansion->config;
    const cJSON *args = json_get(entry, "args");
    if (args && !cJSON_IsArray(args))
        set_problem(config, "\"args\"", "must be a list");
    GPtrArray *argv = g_ptr_array_new();
    g_ptr_array_add(argv, expand_word(expansion, json_get(entry, "command"), "\"command\""));
    JSON_EACH (item, args) {
        char *word = expand_word(expansion, item, "each of \"args\"");
        const char *before = argv->pdata[argv->len - 1];
        if (g_str_has_prefix(before, "--") && !strchr(before, '=') && *word != '-' && *word != '/')
            secret_register_variable(before, word);
        g_ptr_array_add(argv, word);
    }
    config->argv = strv_take(argv);
    config->env = environment(expansion, json_get(entry, "env"));
    const cJSON *cwd = json_get(entry, "cwd");
    g_autofree char *folder = cwd ? expand_word(expansion, cwd, "\"cwd\"") : NULL;
    config->cwd = g_canonicalize_filename(folder ? folder : ".", config->folder);
    if (strchr(config->argv[0], ' ') && !args && !g_file_test(config->argv[0], G_FILE_TEST_EXISTS))
        set_problem(config, "\"command\"", "must be the program alone, with the rest in \"args\"");
    locate_program(config);
}

static char *expand_optional(Expansion *expansion, const cJSON *entry, const char *path)
{
    const cJSON *item = json_get(entry, path);
    return item ? expand(expansion, item, path) : NULL;
}

static void register_keys_in(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    g_auto(GStrv) pairs =
        g_strsplit(uri && g_uri_get_query(uri) ? g_uri_get_query(uri) : "", "&", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        if (sides[0])
            secret_register_variable(sides[0], sides[1]);
    }
}

static void read_remote(Expansion *expansion, const cJSON *entry)
{
    McpConfig *config = expansion->config;
    config->url = g_strstrip(expand(expansion, json_get(entry, "url"), "\"url\""));
    if (!g_regex_match_simple("^https?://[^\\s/]+\\S*$", config->url, 0, 0))
        set_problem(config, "\"url\"", "must be an http or https address");
    if (text_is(json_text(entry, "type"), "sse"))
        set_problem(config, "the older transport \"sse\"",
                    "is not supported; use \"type\": \"http\" and the address for it, often /mcp");
    register_keys_in(config->url);
    g_autoptr(GStrvBuilder) headers = g_strv_builder_new();
    JSON_EACH (item, json_get(entry, "headers")) {
        const char *name = item->string ? item->string : "";
        g_autofree char *value = g_strstrip(expand(expansion, item, name));
        g_autofree char *line = g_strconcat(name, ": ", value, NULL);
        if (!g_regex_match_simple("^[\\w-]+: [^\\r\\n]*\\z", line, 0, 0))
            set_problem(config, "\"headers\"", "must map names to values of one line");
        secret_register_variable(name, value);
        g_strv_builder_add(headers, line);
    }
    config->headers = g_strv_builder_end(headers);
    config->client_id = expand_optional(expansion, entry, "oauth.clientId");
    config->client_secret = expand_optional(expansion, entry, "oauth.clientSecret");
    config->scopes = expand_optional(expansion, entry, "oauth.scopes");
    g_autofree char *port = expand_optional(expansion, entry, "oauth.callbackPort");
    guint64 number = 0;
    if (port && !g_ascii_string_to_unsigned(port, 10, 1, G_MAXUINT16, &number, NULL))
        set_problem(config, "oauth.callbackPort", "must be a port's number");
    config->callback_port = (int)number;
    secret_register(config->client_secret);
}

/* What a switch says, however it was typed: 1, 0, or -1 when it is not there. */
static int read_switch(McpConfig *config, const cJSON *entry, const char *field)
{
    const cJSON *item = json_get(entry, field);
    if (!item || cJSON_IsNull(item))
        return -1;
    g_autofree char *text = json_print(item);
    if (g_regex_match_simple("^\"? *(true|yes|on|1) *\"?$", text, G_REGEX_CASELESS, 0))
        return 1;
    if (!g_regex_match_simple("^\"? *(false|no|off|0) *\"?$", text, G_REGEX_CASELESS, 0))
        set_problem(config, field, "must be true or false");
    return 0;
}

/* NULL for one that is switched off. */
static McpConfig *read_entry(const Settings *settings, const cJSON *entry)
{
    g_autoptr(McpConfig) config = g_new0(McpConfig, 1);
    config->name = text_one_line(entry->string, 100);
    config->folder = g_strdup(settings->home);
    bool is_off =
        read_switch(config, entry, "disabled") == 1 || read_switch(config, entry, "enabled") == 0;
    if (is_off && !config->problem)
        return NULL;
    g_autoptr(GString) filled = g_string_new(NULL);
    Expansion expansion = {settings, config, filled};
    if (text_is_set(json_text(entry, "command")))
        read_program(&expansion, entry);
    else if (json_get(entry, "url"))
        read_remote(&expansion, entry);
    else
        set_problem(config, "it", "has neither a \"command\" nor a \"url\"");
    config->hash = text_hash(filled->str, filled->len);
    return g_steal_pointer(&config);
}

static void blank_outside_strings(char *text, const char *pattern)
{
    g_autofree char *whole =
        g_strconcat("\"(?:[^\"\\\\]++|\\\\.)*+\"(*SKIP)(*FAIL)|", pattern, NULL);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0, end = 0;
    for (g_regex_match(regex, text, 0, &match);
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
         g_match_info_next(match, NULL))
        for (int i = start; i < end; i++)
            text[i] = text[i] == '\n' ? '\n' : ' ';
}

/* Editors and other clients allow comments and a last comma in this file, and people paste it
 * from pages, with their fences and no-break spaces. */
static cJSON *parse_leniently(char *text, GError **error)
{
    blank_outside_strings(text, "(?://|#|```)[^\\n]*|/\\*(?s:.*?)\\*/|\\xC2\\xA0");
    blank_outside_strings(text, ",(?=\\s*[]}])");
    cJSON *root = json_parse(*g_strchomp(text) ? text : "{}", -1, NULL);
    if (root)
        return root;
    const char *end = text;
    cJSON_Delete(cJSON_ParseWithOpts(text, &end, true));
    int line = 1;
    for (const char *at = text; at < end; at++)
        line += *at == '\n';
    fail(error, "invalid JSON in line %d%s", line,
         strstr(text, "“") ? "; its quotes must be straight ones" : "");
    return NULL;
}

static gboolean is_named(const void *config, const void *name)
{
    return text_is(((const McpConfig *)config)->name, name);
}

GPtrArray *mcp_config_load(const Settings *settings, GError **error)
{
    g_autofree char *path = settings_home_path(settings, MCP_CONFIG_FILE);
    g_autofree char *text = file_read_text(path, "", error);
    g_autoptr(GPtrArray) configs = g_ptr_array_new_with_free_func((GDestroyNotify)mcp_config_free);
    if (text && !*text)
        return g_steal_pointer(&configs);
    g_autoptr(cJSON) root = text ? parse_leniently(text, error) : NULL;
    if (!root)
        return NULL;
    const cJSON *servers = json_get(root, json_get(root, "servers") ? "servers" : "mcpServers");
    if (!cJSON_IsObject(servers) && (json_first(root) || !cJSON_IsObject(root))) {
        fail(error, "it has no \"mcpServers\" object");
        return NULL;
    }
    JSON_EACH (entry, servers) {
        McpConfig *config = read_entry(settings, entry);
        if (config && g_ptr_array_find_with_equal_func(configs, config->name, is_named, NULL)) {
            fail(error, "two servers are called %s", config->name);
            mcp_config_free(config);
            return NULL;
        }
        if (config)
            g_ptr_array_add(configs, config);
    }
    return g_steal_pointer(&configs);
}

McpConfig *mcp_config_find(const Settings *settings, const char *name, GError **error)
{
    g_autoptr(GPtrArray) configs = mcp_config_load(settings, error);
    guint index = 0;
    if (!configs)
        g_prefix_error(error, MCP_CONFIG_FILE ": ");
    else if (!g_ptr_array_find_with_equal_func(configs, name, is_named, &index))
        fail(error, MCP_CONFIG_FILE " has no server called %s", name);
    else if (((McpConfig *)configs->pdata[index])->problem)
        fail(error, "%s: %s", name, ((McpConfig *)configs->pdata[index])->problem);
    else
        return g_ptr_array_steal_index(configs, index);
    return NULL;
}
