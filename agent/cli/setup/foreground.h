#pragma once

#include "base/error.h"

/* Runs a program to its end in our own process group, unlike other children, so that it can talk
 * to the terminal. Fails unless it succeeds. folder may be NULL. */
bool foreground_run(const char *folder, const char *const *argv, GError **error);
