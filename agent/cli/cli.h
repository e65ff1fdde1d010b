/* What the commands of the command line share. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

typedef struct {
    Settings *settings;
    Db *db;
} Home;

typedef struct {
    const char *name;
    const char *usage; /* The arguments; may be NULL. */
    const char *help;  /* NULL hides a command that only cronclaw itself starts. */
    /* The arguments end with NULL, and the home is closed afterwards. An ERROR_USAGE exits with 2,
     * any other error with 1, and false without an error exits with 1 in silence. */
    bool (*run)(Home *home, char **arguments, GError **error);
    bool (*open)(Home *home, GError **error); /* Called before run(), if set. */
    const GOptionEntry *options;              /* May be NULL. */
    int min_arguments, max_arguments;
} CliCommand;

#define CLI_COMMAND(name) extern const CliCommand name##_cli;
#include "cli/commands.def"
#undef CLI_COMMAND

bool cli_fail_usage(const CliCommand *command, GError **error);

/* An id as `runs` lists it. */
bool cli_parse_turn_id(const char *text, int64_t *id, GError **error);

/* Loads the settings, and opens the log and the store. */
bool home_open_strictly(Home *home, GError **error);
/* The same, but a broken .env is only mentioned if there are last good settings, since a run goes
 * on with those, and must still be seen and stopped. */
bool home_open_as_is(Home *home, GError **error);
/* The same, and makes the chats that the settings list the allowed ones. */
bool home_open(Home *home, GError **error);
/* For `poll` and `serve`: a broken .env sets mistake, and the last good settings are used. */
bool home_open_for_run(Home *home, GError **mistake, GError **error);
/* With the settings of the loop that started this process. */
bool home_open_for_worker(Home *home, bool echoes_log, GError **error);
void home_close(Home *home);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Home, home_close)

/* Prints Markdown as plain text. */
void cli_print(const char *markdown);

/* For a command that needs the run lock and finds it taken. */
void cli_say_waiting(void);

/* Overrides the settings for --engine and --model, each of which may be NULL. Call it before
 * home_open(). */
void cli_choose_model(const char *engine, const char *model);
