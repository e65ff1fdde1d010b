/* Splits a bash command line into its simple commands, without running or expanding anything. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct ShellCommand ShellCommand;
struct ShellCommand {
    GPtrArray *words;   /* Without their quotes; variables stay as written. */
    GPtrArray *outputs; /* The files that its output is redirected to. */
    /* The command that feeds it through a pipe or a substitution, or NULL. */
    const ShellCommand *fed_by;
};

typedef struct {
    GPtrArray *commands; /* Those inside substitutions too. */
    /* What makes the list unreliable, such as "an unclosed quote"; NULL when nothing does. */
    const char *unclear;
} ShellLine;

ShellLine *shell_split(const char *text);
void shell_line_free(ShellLine *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShellLine, shell_line_free)
