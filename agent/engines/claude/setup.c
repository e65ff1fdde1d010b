#include "engines/claude/setup.h"

#include "base/lock.h"
#include "base/text.h"

#include <glob.h>

#define SCRATCH_SLOTS 128

/* Each switch, when on, is a credential too, and lets its provider's variables through. */
static const struct {
    const char *name;
    const char *patterns;
} providers[] = {
    {"CLAUDE_CODE_USE_BEDROCK", "AWS_*"},
    {"CLAUDE_CODE_USE_VERTEX", "GOOGLE_* GCLOUD_* CLOUDSDK_* CLOUD_ML_REGION VERTEX_REGION_*"},
    {"CLAUDE_CODE_USE_FOUNDRY", "AZURE_*"},
};

static const char passed_on[] =
    "ANTHROPIC_* CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CONFIG_DIR CLAUDE_CODE_USE_BEDROCK "
    "CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY CLAUDE_CODE_SKIP_*_AUTH CLAUDE_CODE_CLIENT_* "
    "CLAUDE_CODE_MAX_RETRIES CLAUDE_CODE_EFFORT_LEVEL HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy "
    "https_proxy no_proxy NODE_EXTRA_CA_CERTS SSL_CERT_DIR TZ";

static const struct {
    const char *name, *value;
} defaults[] = {
    {"CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"},
    {"CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"},
    {"CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1"},
    {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"},
    {"DISABLE_TELEMETRY", "1"},
    {"DISABLE_AUTOUPDATER", "1"},
    {"CLAUDE_CODE_MAX_RETRIES", "2"},
    /* Our mark lasts an hour, and the API refuses a shorter one before it. */
    {"CLAUDE_CODE_PROMPT_CACHE_TTL", "1h"},
    {"MCP_TIMEOUT", "20000"},
    /* The tools have limits of their own. */
    {"MCP_TOOL_TIMEOUT", "86400000"},
    {"MAX_MCP_OUTPUT_TOKENS", "250000"},
};

/* Where installers put the CLI and Node. Cron's PATH has none of them. */
static const char *const folders_in_home[] = {
    ".local/bin",        ".claude/local", ".npm-global/bin", ".bun/bin",
    ".local/share/pnpm", ".volta/bin",    ".asdf/shims",     ".nvm/versions/node/*/bin",
};
#define SYSTEM_FOLDERS "/usr/local/bin:/usr/bin:/bin"

const char *claude_setup_credential(const Settings *settings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(providers); i++)
        if (text_is_yes(settings_variable(settings, providers[i].name)))
            return providers[i].name;
    for (const char *const *name = claude_credentials; *name; name++)
        if (settings_variable(settings, *name))
            return *name;
    return NULL;
}

static char *search_path(const char *given)
{
    GString *path = g_string_new(given);
    for (size_t i = 0; i < G_N_ELEMENTS(folders_in_home); i++) {
        g_autofree char *pattern = g_build_filename(g_get_home_dir(), folders_in_home[i], NULL);
        glob_t found = {0};
        glob(pattern, GLOB_ONLYDIR, NULL, &found);
        for (size_t newest = found.gl_pathc; newest > 0; newest--)
            text_append_item(path, ":", found.gl_pathv[newest - 1]);
        globfree(&found);
    }
    text_append_item(path, ":", SYSTEM_FOLDERS);
    return g_string_free(path, false);
}

char *claude_find_program(const char *name, const char *home, const char *path)
{
    g_autofree char *expanded = file_expand_tilde(name);
    g_autofree char *whole = g_canonicalize_filename(expanded, home);
    if (strchr(name, '/'))
        return g_find_program_in_path(whole);
    g_autofree char *searched = search_path(path);
    g_auto(GStrv) folders = g_strsplit(searched, ":", -1);
    char *program = NULL;
    for (char **folder = folders; *folder && !program; folder++) {
        g_autofree char *candidate = g_build_filename(*folder, name, NULL);
        program = g_path_is_absolute(*folder) ? g_find_program_in_path(candidate) : NULL;
    }
    return program;
}

/* Takes the first free slot, and empties every other that a killed run left behind. */
static bool take_scratch(ClaudeSetup *setup, const Settings *settings, GError **error)
{
    g_autofree char *slots = settings_state_path(settings, "claude");
    if (!file_make_folder(slots, error))
        return false;
    for (int slot = 0; slot < SCRATCH_SLOTS; slot++) {
        g_autofree char *folder = g_strdup_printf("%s/%d", slots, slot);
        g_autofree char *lock_path = g_strconcat(folder, ".lock", NULL);
        if (setup->scratch && !g_file_test(lock_path, G_FILE_TEST_EXISTS))
            break;
        g_autoptr(GError) problem = NULL;
        g_auto(Fd) lock = lock_take(lock_path, 0, &problem);
        if (lock < 0 && !error_is(problem, ERROR_BUSY))
            return fail(error, "%s", problem->message);
        if (lock >= 0 && file_remove_tree(folder, NULL) && !setup->scratch) {
            setup->scratch = g_steal_pointer(&folder);
            setup->scratch_lock = g_steal_fd(&lock);
        }
    }
    return setup->scratch ? file_make_folder(setup->scratch, error)
                          : fail(error, "no folder in %s is free for the claude CLI", slots);
}

static void set_variable(ClaudeSetup *setup, const char *name, const char *value)
{
    if (value)
        setup->env = g_environ_setenv(setup->env, name, value, true);
}

static void pass_on(ClaudeSetup *setup, const Settings *settings, const char *patterns)
{
    g_auto(GStrv) list = g_strsplit(patterns, " ", -1);
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(settings->variables, NULL);
    for (const char **name = names; *name; name++)
        for (char **pattern = list; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, *name))
                set_variable(setup, *name, settings_variable(settings, *name));
}

static void build_env(ClaudeSetup *setup, const Settings *settings, const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        set_variable(setup, defaults[i].name, defaults[i].value);
    pass_on(setup, settings, passed_on);
    for (size_t i = 0; i < G_N_ELEMENTS(providers); i++)
        if (text_is_yes(settings_variable(settings, providers[i].name)))
            pass_on(setup, settings, providers[i].patterns);

    /* A CLI that is a script usually has its interpreter beside it. */
    g_autofree char *beside = g_path_get_dirname(setup->program);
    g_autofree char *searched = search_path(path);
    g_autofree char *full_path = g_strconcat(beside, ":", searched, NULL);
    set_variable(setup, "PATH", full_path);
    set_variable(setup, "HOME", g_get_home_dir());
    set_variable(setup, "TZ", settings->timezone);
    set_variable(setup, "SSL_CERT_FILE", settings->ssl_cert_file);
    set_variable(setup, "TMPDIR", setup->scratch);
    set_variable(setup, "XDG_CACHE_HOME", setup->scratch);
    if (claude_setup_credential(settings))
        set_variable(setup, "CLAUDE_CONFIG_DIR", setup->scratch);
}

ClaudeSetup *claude_setup_new(const Settings *settings, GError **error)
{
    const char *path = settings_variable(settings, "PATH");
    g_autoptr(ClaudeSetup) setup = g_new(ClaudeSetup, 1);
    *setup =
        (ClaudeSetup){.program = claude_find_program(settings->claude_bin, settings->home, path),
                      .scratch_lock = -1};
    if (!setup->program) {
        fail(error,
             "cannot find the claude CLI (%s); install it, or set CLAUDE_BIN in .env to its full "
             "path",
             settings->claude_bin);
        return NULL;
    }
    if (!take_scratch(setup, settings, error))
        return NULL;
    build_env(setup, settings, path);
    return g_steal_pointer(&setup);
}

void claude_setup_free(ClaudeSetup *setup)
{
    if (setup->scratch)
        file_remove_tree(setup->scratch, NULL);
    fd_close(&setup->scratch_lock);
    g_free(setup->scratch);
    g_strfreev(setup->env);
    g_free(setup->program);
    g_free(setup);
}

char *claude_input_line(cJSON *content)
{
    g_autoptr(cJSON) line = cJSON_CreateObject();
    json_add_text(line, "type", "user");
    cJSON_AddTrueToObject(line, "client_composed"); /* No @file or /command is expanded. */
    cJSON *message = cJSON_AddObjectToObject(line, "message");
    json_add_text(message, "role", "user");
    cJSON_AddItemToObject(message, "content", content);
    return json_print(line);
}

GStrvBuilder *claude_command_line(const ClaudeSetup *setup, const Model *model, int max_steps)
{
    g_autofree char *steps = g_strdup_printf("%d", MAX(max_steps, 1));
    GStrvBuilder *argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, setup->program, "--print", "--verbose", "--input-format",
                            "stream-json", "--output-format", "stream-json", "--restricted",
                            "--setting-sources", "", "--disable-slash-commands",
                            "--strict-mcp-config", "--permission-mode", "dontAsk",
                            "--no-session-persistence", "--max-turns", steps, NULL);
    if (*model->name)
        g_strv_builder_add_many(argv, "--model", model->name, NULL);
    return argv;
}

ProcessSpec claude_process(const ClaudeSetup *setup, GStrv argv)
{
    /* The CLI tells the model its working directory, so that must name nobody. */
    return (ProcessSpec){(const char *const *)argv, (const char *const *)setup->env, "/"};
}
