#include "cli/cli.h"

#include "base/live_settings.h"
#include "base/log.h"
#include "base/run_lock.h"
#include "channels/channel.h"
#include "markup/markup.h"
#include "mcp/keeper.h"
#include "poll/spare.h"

#include <stdio.h>
#include <sys/stat.h>

bool cli_fail_usage(const CliCommand *command, GError **error)
{
    return fail_as(error, ERROR_USAGE, "usage: cronclaw %s %s", command->name, command->usage);
}

bool cli_parse_turn_id(const char *text, int64_t *id, GError **error)
{
    return g_ascii_string_to_signed(text, 10, 1, G_MAXINT64, id, NULL) ||
           fail_as(error, ERROR_USAGE, "\"%s\" is not a run's number; `cronclaw runs` lists them",
                   text);
}

/* Git and editors make files readable to others. */
static void make_private(const char *home)
{
    /* The folder covers the owner's own skills, which can hold keys. */
    static const char *const names[] = {".env", ".mcp.json",    "contacts.md",
                                        "soul", "soul/USER.md", "soul/MEMORY.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(home, names[i], NULL);
        struct stat status;
        if (stat(path, &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)))
            chmod(path, status.st_mode & S_IRWXU);
    }
}

static char *find_home(bool echoes_log)
{
    char *folder = settings_find_home();
    make_private(folder);
    g_autofree char *log_path = g_build_filename(folder, "state", "cronclaw.log", NULL);
    /* Opened first: under cron, the log is the only place to learn of a wrong setting. */
    log_open(log_path, LOG_INFO, echoes_log);
    return folder;
}

static bool open_with(Home *home, Settings *settings, GError **error)
{
    home->settings = settings;
    if (!settings)
        return false;
    log_set_level(settings_log_level(settings));
    home->db = db_open(settings->state, error);
    return home->db;
}

bool home_open_strictly(Home *home, GError **error)
{
    g_autofree char *folder = find_home(false);
    return open_with(home, settings_load(folder, error), error);
}

bool home_open_as_is(Home *home, GError **error)
{
    g_autofree char *folder = find_home(false);
    g_autoptr(GError) mistake = NULL;
    Settings *settings = settings_load_or_last_good(folder, &mistake, error);
    if (mistake)
        fprintf(stderr, "cronclaw: %s. The last good settings are used.\n", mistake->message);
    return open_with(home, settings, error);
}

bool home_open_for_run(Home *home, GError **mistake, GError **error)
{
    g_autofree char *folder = find_home(true);
    return open_with(home, settings_load_or_last_good(folder, mistake, error), error);
}

bool home_open_for_worker(Home *home, bool echoes_log, GError **error)
{
    g_autofree char *folder = find_home(echoes_log);
    g_auto(Fd) given = SPARE_SETTINGS_FD;
    g_autofree char *text =
        file_read_text("/proc/self/fd/" G_STRINGIFY(SPARE_SETTINGS_FD), NULL, error);
    return text && open_with(home, settings_parse(folder, text, error), error);
}

bool home_open(Home *home, GError **error)
{
    if (!home_open_as_is(home, error))
        return false;
    /* The lists of a running `serve` stand, because its environment may not be ours. */
    if (!run_lock_is_served(home->settings))
        channels_apply_lists(home->db, home->settings);
    return db_check(home->db, error);
}

void home_close(Home *home)
{
    if (home->settings)
        mcp_keepers_stop(home->settings);
    g_clear_pointer(&home->db, db_close);
    g_clear_pointer(&home->settings, settings_free);
}

void cli_print(const char *markdown)
{
    g_auto(GStrv) parts = markup_render(markdown, MARKUP_PLAIN, G_MAXINT);
    for (char **part = parts; *part; part++)
        puts(*part);
}

void cli_say_waiting(void)
{
    puts("Waiting for the running poll to end...");
    fflush(stdout);
}

void cli_choose_model(const char *engine, const char *model)
{
    if (engine)
        g_setenv("ENGINE", engine, true);
    if (model) {
        g_setenv("LLM_MODEL", model, true);
        g_setenv("CLAUDE_MODEL", model, true);
    }
}
