#include "cli/line_editor.h"

#include "base/clock.h"
#include "cli/ask.h"

#include <errno.h>
#include <histedit.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define PROMPT "you › "
#define CLEAR_LINE "\r\033[K"
#define HISTORY_LINES 500

static struct {
    EditLine *line; /* NULL on a pipe. */
    History *history;
    char *history_path;
} editor;

static char *prompt(G_GNUC_UNUSED EditLine *line)
{
    return PROMPT;
}

static void ignore_signal(G_GNUC_UNUSED int signal_number)
{
}

/* Without SA_RESTART, so that Ctrl-C ends the read and not the program. */
static void catch_interrupts(void)
{
    sigaction(SIGINT, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
}

void line_editor_open(const char *history_path)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return;
    HistEvent event;
    editor.history_path = g_strdup(history_path);
    editor.history = history_init();
    history(editor.history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor.history, &event, H_LOAD, history_path);
    editor.line = el_init("cronclaw", stdin, stdout, stderr);
    el_set(editor.line, EL_EDITOR, "emacs");
    el_set(editor.line, EL_PROMPT, prompt);
    el_set(editor.line, EL_HIST, history, editor.history);
}

bool line_editor_await(Fd other, int64_t deadline)
{
    if (!editor.line)
        return true;
    catch_interrupts();
    el_set(editor.line, EL_PREP_TERM, 1);
    fputs(PROMPT, stdout);
    fflush(stdout);
    struct pollfd watched[] = {{STDIN_FILENO, POLLIN}, {other, POLLIN}};
    poll(watched, G_N_ELEMENTS(watched), clock_left_ms(deadline));
    fputs(CLEAR_LINE, stdout);
    fflush(stdout);
    if (!watched[0].revents)
        el_set(editor.line, EL_PREP_TERM, 0);
    return watched[0].revents;
}

char *line_editor_read(void)
{
    if (!editor.line)
        return ask_read_line();
    int length = 0;
    errno = 0;
    const char *typed = el_gets(editor.line, &length);
    if (!typed) {
        bool was_interrupted = errno == EINTR;
        el_set(editor.line, EL_PREP_TERM, 0);
        putchar('\n');
        return was_interrupted ? g_strdup("") : NULL;
    }
    char *line = g_strstrip(g_utf8_make_valid(typed, -1));
    HistEvent event;
    if (*line) {
        history(editor.history, &event, H_ENTER, line);
        history(editor.history, &event, H_SAVE, editor.history_path);
    }
    return line;
}
