#include "cli/ask.h"

#include "base/text.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

static struct termios usual_modes;

static void restore_echo(void)
{
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual_modes);
}

static void restore_echo_and_end(int signal_number)
{
    restore_echo();
    raise(signal_number);
}

static bool stop_echo(void)
{
    if (tcgetattr(STDIN_FILENO, &usual_modes) != 0)
        return false;
    struct sigaction action = {.sa_handler = restore_echo_and_end, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct termios quiet = usual_modes;
    quiet.c_lflag &= ~(tcflag_t)ECHO;
    return tcsetattr(STDIN_FILENO, TCSANOW, &quiet) == 0;
}

char *ask_read_line(void)
{
    g_autofree char *bytes = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&bytes, &capacity, stdin);
    char *line = length < 0 ? NULL : text_from_bytes(bytes, (size_t)length);
    if (line && g_str_has_suffix(line, "\n"))
        line[strlen(line) - 1] = '\0';
    return line;
}

char *ask_line(const char *prompt, bool is_secret)
{
    bool is_hidden = is_secret && stop_echo();
    fputs(prompt, stdout);
    fflush(stdout);
    char *line = ask_read_line();
    if (is_hidden)
        restore_echo();
    if (is_hidden || !line || !isatty(STDIN_FILENO))
        putchar('\n');
    return line;
}

bool ask_yes(const char *prompt)
{
    g_autofree char *answer = ask_line(prompt, false);
    return answer && g_regex_match_simple("^\\s*y(es)?\\s*$", answer, G_REGEX_CASELESS, 0);
}
