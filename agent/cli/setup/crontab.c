#include "cli/setup/crontab.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/run_lock.h"
#include "base/text.h"

#include <glob.h>
#include <string.h>

#define HOME_VARIABLE "CRONCLAW_HOME="
#define WRAPPER "agent/run.sh"

/* For the shell, and before it for cron, to which a bare % is the end of the command. */
static char *quote(const char *path)
{
    g_autofree char *quoted = g_shell_quote(path);
    GString *escaped = g_string_new(quoted);
    g_string_replace(escaped, "%", "\\%", 0);
    return g_string_free(escaped, false);
}

/* A checkout's wrapper, else this very file. */
static char *program_for_cron(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program || !g_str_has_suffix(program, "/build/cronclaw"))
        return g_steal_pointer(&program);
    g_autofree char *wrapper = g_canonicalize_filename("../../" WRAPPER, program);
    return g_strdup(g_file_test(wrapper, G_FILE_TEST_IS_EXECUTABLE) ? wrapper : program);
}

char *crontab_line(const char *home, bool stays, GError **error)
{
    g_autofree char *program = program_for_cron(error);
    if (!program)
        return NULL;
    /* Cron daemons disagree on what a backslash means. */
    if (strpbrk(home, "\\\r\n") || strpbrk(program, "\\\r\n")) {
        fail_as(error, ERROR_USAGE, "cron cannot take a path with a backslash or a line break");
        return NULL;
    }
    g_autofree char *quoted_home = quote(home), *quoted_program = quote(program);
    return g_strdup_printf("* * * * * " HOME_VARIABLE "%s %s poll%s >/dev/null 2>&1", quoted_home,
                           quoted_program, stays ? " " RUN_LOCK_STAY_FLAG : "");
}

/* The words of a line's command; NULL for a comment, a variable or what the shell would refuse. */
static GStrv command_of(const char *line)
{
    g_autoptr(GString) unescaped = g_string_new(line);
    g_string_replace(unescaped, "\\%", "%", 0);
    g_auto(GStrv) parts = g_regex_split_simple("^\\s*(?:@\\w+|[\\d*]\\S*(?:\\s+\\S+){4})\\s+",
                                               unescaped->str, G_REGEX_RAW, 0);
    GStrv words = NULL;
    return parts[0] && parts[1] && g_shell_parse_argv(parts[1], NULL, &words, NULL) ? words : NULL;
}

static bool are_redirections(char **words)
{
    g_autofree char *text = g_strjoinv("\n", words);
    return g_regex_match_simple("^(?:[\\d&]?[<>]++&?\\n?[^\\n;&|]++\\n?)*+\\z", text, G_REGEX_RAW,
                                0);
}

/* Also knows a line written by hand. One that does anything but poll is the user's to change. */
static bool polls_home(const char *line, const char *home)
{
    g_auto(GStrv) words = command_of(line);
    if (!words)
        return false;
    char **word = words;
    g_autofree char *named_home = NULL;
    if (g_str_has_prefix(*word, HOME_VARIABLE "/"))
        named_home = g_canonicalize_filename(*word++ + strlen(HOME_VARIABLE), NULL);
    const char *program = *word++;
    g_autofree char *wrapper = g_build_filename(home, WRAPPER, NULL);
    if (!program || !(named_home ? text_is(named_home, home) : text_is(program, wrapper)))
        return false;
    bool says_poll = text_is(*word, "poll");
    word += says_poll;
    word += says_poll && text_is(*word, RUN_LOCK_STAY_FLAG);
    return (says_poll || g_str_has_suffix(program, WRAPPER)) && are_redirections(word);
}

void crontab_split(const char *table, const char *home, GString *ours, GString *others)
{
    g_auto(GStrv) lines = g_strsplit(table, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++)
        g_string_append_c(g_string_append(polls_home(*line, home) ? ours : others, *line), '\n');
}

static char *run_crontab(const char *argument, GBytes *input, GError **error)
{
    g_autofree char *program = g_find_program_in_path("crontab");
    if (!program) {
        fail(error, "there is no crontab command; install the cron package");
        return NULL;
    }
    g_auto(GStrv) env = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    ProcessSpec spec = {(const char *[]){program, argument, NULL}, (const char *const *)env};
    g_autoptr(ProcessResult) result =
        process_run(&spec, input, MINUTE_MS, FILE_MAX_TEXT_BYTES, error);
    if (!result)
        return NULL;
    /* Any other failure to read must not pass for an empty table, which we would then write. */
    bool has_none = !input && strstr(result->errors->str, "no crontab for");
    if (has_none || (result->status == 0 && !result->overflowed))
        return g_strdup(result->output->str);
    g_autofree char *said = text_from_bytes(result->errors->str, result->errors->len);
    fail(error, "`crontab %s` failed: %s", argument, g_strstrip(said));
    return NULL;
}

static bool read_table(const char *home, GString *ours, GString *others, GError **error)
{
    g_autofree char *table = run_crontab("-l", NULL, error);
    if (table)
        crontab_split(table, home, ours, others);
    return table;
}

char *crontab_find(const char *home, GError **error)
{
    g_autoptr(GString) ours = g_string_new(NULL), others = g_string_new(NULL);
    return read_table(home, ours, others, error) ? g_strchomp(text_take(&ours)) : NULL;
}

bool crontab_put(const char *home, const char *line, GError **error)
{
    g_autoptr(GString) ours = g_string_new(NULL), table = g_string_new(NULL);
    if (!read_table(home, ours, table, error))
        return false;
    if (text_is(g_strchomp(ours->str), line ? line : ""))
        return true;
    if (line)
        g_string_append_c(g_string_append(table, line), '\n');
    g_autoptr(GBytes) input = g_bytes_new(table->str, table->len);
    g_autofree char *output = run_crontab("-", input, error);
    return output;
}

bool crontab_daemon_runs(void)
{
    bool runs = false;
    glob_t names = {0};
    glob("/proc/[0-9]*/comm", GLOB_NOSORT, NULL, &names);
    for (size_t i = 0; i < names.gl_pathc && !runs; i++) {
        g_autofree char *name = NULL;
        g_file_get_contents(names.gl_pathv[i], &name, NULL, NULL);
        runs = text_is(name, "cron\n") || text_is(name, "crond\n");
    }
    globfree(&names);
    return runs;
}
