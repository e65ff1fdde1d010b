/* Rates a shell command. The rating decides what the owner is asked; the sandbox is the boundary.
 */
#pragma once

#include "safety/intent.h"

/* Sets the intent's rating (at least medium) and grant. */
void shell_rate(const char *command, Intent *intent);
