#include "safety/shell_risk.h"

#include "base/array.h"
#include "base/text.h"
#include "safety/shell_split.h"

#include <string.h>

#define MAX_NESTING 8
#define MAX_PIPE_STAGES 16

/* Lists are words between spaces. */
#define SHELLS "sh bash dash zsh ksh fish"
#define INTERPRETERS SHELLS " python perl ruby node deno bun php lua eval source ."
#define DOWNLOADERS "curl wget"
#define KEYWORDS "if then elif else fi while until do done ! { }"
/* Each runs the command that follows its own arguments. */
#define WRAPPERS                                                                                   \
    "env xargs nice nohup time timeout command builtin exec busybox stdbuf setsid watch ionice "   \
    "flock coproc"
/* None of these can write a file or start a program, whatever its arguments. */
#define READERS                                                                                    \
    "ls cat head tail wc grep pwd echo du df stat cut tr nl diff cmp basename dirname cal "        \
    "sha256sum md5sum"

#define DELETES "deletes files"
#define RUNS_CODE "runs code that the rules cannot read"

typedef struct {
    const char *programs;
    const char *arguments; /* When set, one of these must be among them. */
    Risk risk;
    const char *reason;
} Rule;

static const Rule rules[] = {
    {"sudo su doas pkexec runuser", NULL, RISK_BLOCKED, "asks for another user's rights"},
    {"shutdown reboot halt poweroff systemctl crontab mount umount chroot nsenter", NULL,
     RISK_BLOCKED, "controls the machine itself"},
    {"mkfs fdisk parted wipefs mkswap", NULL, RISK_BLOCKED, "formats disks"},

    {"rm rmdir unlink shred truncate", NULL, RISK_HIGH, DELETES},
    {"find", "-delete", RISK_HIGH, DELETES},
    {"git", "clean reset restore checkout rm", RISK_HIGH, "can discard changes"},
    {"dd", NULL, RISK_HIGH, "overwrites raw data"},
    {"chmod chown chgrp", NULL, RISK_HIGH, "changes permissions"},
    {"kill pkill killall", NULL, RISK_HIGH, "ends processes"},
    {INTERPRETERS " make trap alias function case", NULL, RISK_HIGH, RUNS_CODE},
    {"npm pnpm yarn cargo go uv", "run test start exec build", RISK_HIGH, RUNS_CODE},

    {"mv", NULL, RISK_MEDIUM, "moves or renames files"},
    {"cp tee touch mkdir ln", NULL, RISK_MEDIUM, "writes files"},
};

/* Some words of a simple command, the first being its program. */
typedef struct {
    char **words;
    guint count;
} Words;

static bool is_in(const char *list, const char *word)
{
    size_t length = strlen(word);
    while (*list) {
        size_t item_length = strcspn(list, " ");
        if (item_length == length && strncmp(list, word, length) == 0)
            return true;
        list += item_length + (list[item_length] == ' ');
    }
    return false;
}

static Words after(Words words, guint skipped)
{
    return (Words){words.words + skipped, words.count - skipped};
}

static bool has_argument(Words words, const char *list)
{
    for (guint i = 1; i < words.count; i++)
        if (is_in(list, words.words[i]))
            return true;
    return false;
}

/* "/usr/bin/python3.11" is "python", and "mkfs.ext4" is "mkfs". */
static char *program_name(const char *word)
{
    char *name = g_path_get_basename(word);
    static const char *const families[] = {"python", "mkfs"};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_has_prefix(name, families[i]) && !g_ascii_isalpha(name[strlen(families[i])]))
            name[strlen(families[i])] = '\0';
    return name;
}

static bool is_assignment(const char *word)
{
    const char *end = word;
    while (g_ascii_isalnum(*end) || *end == '_')
        end++;
    return end > word && (*end == '=' || g_str_has_prefix(end, "+="));
}

static bool names_program(const char *word, const char *list)
{
    g_autofree char *name = program_name(word);
    return is_in(list, name);
}

static bool is_rated_program(const char *word)
{
    g_autofree char *name = program_name(word);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (is_in(rules[i].programs, name))
            return !text_is(name, ".");
    return is_in(READERS " " DOWNLOADERS, name);
}

/* The words from the program that really runs. Every wrapper has options of its own, so behind one
 * the first known program is taken, and failing that the first word that could be one. */
static Words unwrap(Words words)
{
    bool is_wrapped = false;
    for (; words.count > 0; words = after(words, 1)) {
        const char *word = words.words[0];
        if (names_program(word, WRAPPERS))
            is_wrapped = true;
        else if (!is_in(KEYWORDS, word) && !is_assignment(word) &&
                 !(is_wrapped && (*word == '-' || g_ascii_isdigit(*word) || text_is(word, "{}"))))
            break;
    }
    for (guint i = 0; is_wrapped && i < words.count; i++)
        if (is_rated_program(words.words[i]))
            return after(words, i);
    return words;
}

static Words words_of(const ShellCommand *command)
{
    return unwrap((Words){(char **)command->words->pdata, command->words->len});
}

static bool is_home_or_system(const char *word)
{
    return g_regex_match_simple("^(~|\\$HOME|\\$\\{HOME\\}|/+(bin|boot|dev|etc|home|lib|opt|root|"
                                "usr|var)?)[/.*]*$",
                                word, 0, 0);
}

static void rate_line(const char *text, int nesting, Intent *intent);

static void rate_words(Words words, int nesting, Intent *intent)
{
    if (words.count == 0)
        return;
    const char *word = words.words[0];
    g_autofree char *name = program_name(word);
    if (strpbrk(word, "$*?{") || (strchr(word, '[') && !is_in("[ [[", word)) ||
        nesting > MAX_NESTING)
        rating_raise(&intent->rating, RISK_HIGH, "runs a program that the rules cannot name");
    else if (strchr(word, '/') && !g_regex_match_simple("^(/usr)?/s?bin/[^/]+$", word, 0, 0))
        rating_raise(&intent->rating, RISK_HIGH, RUNS_CODE);
    for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        if (is_in(rule->programs, name) &&
            (!rule->arguments || has_argument(words, rule->arguments)))
            rating_raise(&intent->rating, rule->risk, "%s", rule->reason);
    }
    for (guint i = 1; i < words.count && nesting <= MAX_NESTING; i++) {
        const char *argument = words.words[i], *previous = words.words[i - 1];
        if (is_in("rm shred chmod chown", name) && is_home_or_system(argument))
            rating_raise(&intent->rating, RISK_BLOCKED, "aims at the home folder or the system");
        if (text_is(name, "eval") ||
            (is_in(SHELLS, name) && *previous == '-' && g_str_has_suffix(previous, "c")))
            rate_line(argument, nesting + 1, intent);
        if (text_is(name, "find") && is_in("-exec -execdir -ok -okdir", previous)) {
            guint end = i;
            while (end < words.count && !is_in("; +", words.words[end]))
                end++;
            rate_words(unwrap((Words){words.words + i, end - i}), nesting + 1, intent);
            i = end;
        }
        if (is_in("awk gawk mawk", name) && (strstr(argument, "system") || strchr(argument, '|')))
            rating_raise(&intent->rating, RISK_HIGH, RUNS_CODE);
    }
}

/* An interpreter that is given a script or a module only reads data from its input. */
static bool runs_its_input(Words words)
{
    if (words.count == 0 || !names_program(words.words[0], INTERPRETERS))
        return false;
    for (guint i = 1; i < words.count && !names_program(words.words[0], SHELLS); i++)
        if (*words.words[i] != '-' && !strstr(words.words[i], "$()"))
            return false;
    return true;
}

static bool is_fed_a_download(const ShellCommand *command)
{
    const ShellCommand *source = command->fed_by;
    for (int i = 0; source && i < MAX_PIPE_STAGES; i++, source = source->fed_by) {
        Words words = words_of(source);
        if (words.count > 0 && names_program(words.words[0], DOWNLOADERS))
            return true;
    }
    return false;
}

static void rate_line(const char *text, int nesting, Intent *intent)
{
    g_autoptr(ShellLine) line = shell_split(text);
    if (line->unclear)
        rating_raise(&intent->rating, RISK_HIGH, "has what the rules cannot follow: %s",
                     line->unclear);
    ARRAY_EACH (const ShellCommand, command, line->commands) {
        Words words = words_of(command);
        rate_words(words, nesting, intent);
        for (guint j = 0; j < command->outputs->len; j++)
            if (!text_is(command->outputs->pdata[j], "/dev/null"))
                rating_raise(&intent->rating, RISK_MEDIUM, "writes files");
        if (intent->rating.risk < RISK_BLOCKED && runs_its_input(words) &&
            is_fed_a_download(command))
            rating_raise(&intent->rating, RISK_BLOCKED, "runs a download unseen");
    }
}

/* The programs of a line that only reads, such as "ls, wc"; else NULL. */
static char *reading_programs(const char *text)
{
    g_autoptr(ShellLine) line = shell_split(text);
    g_autoptr(GString) programs = g_string_new(NULL);
    ARRAY_EACH (const ShellCommand, command, line->commands) {
        const char *program = command->words->len ? command->words->pdata[0] : NULL;
        if (command->outputs->len || (program && !is_in(READERS, program)))
            return NULL;
        if (program)
            text_append_item(programs, ", ", program);
    }
    return programs->len ? text_take(&programs) : NULL;
}

void shell_rate(const char *command, Intent *intent)
{
    rating_raise(&intent->rating, RISK_MEDIUM, "runs a command in the workspace");
    rate_line(command, 0, intent);
    if (g_regex_match_simple("([\\w:]{1,32})\\(\\)\\s*\\{\\s*\\1\\s*\\|\\s*\\1\\s*&", command, 0,
                             0))
        rating_raise(&intent->rating, RISK_BLOCKED, "starts processes without end");
    if (intent->rating.risk != RISK_MEDIUM)
        return;
    g_autofree char *programs = reading_programs(command);
    intent->grant = programs ? g_strconcat("reading with ", programs, NULL)
                             : g_strconcat("running exactly: ", command, NULL);
}
