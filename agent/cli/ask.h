/* Questions to the person at the terminal, or to whatever writes stdin. */
#pragma once

#include <stdbool.h>

/* The next line without its ending, or NULL at the end of input. */
char *ask_read_line(void);
/* The same after a prompt. A terminal does not show a secret as it is typed. */
char *ask_line(const char *prompt, bool is_secret);
/* Anything but a yes is a no. */
bool ask_yes(const char *prompt);
