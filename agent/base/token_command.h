/* Access tokens that a program of the owner's choice keeps fresh, as OAuth needs. */
#pragma once

#include "base/settings.h"

/* Runs the command in the home, with no shell, and returns the first line that it prints. That
 * is a secret from then on. Errors begin with setting_name. */
char *token_command_run(const Settings *settings, const char *setting_name, const char *command,
                        GError **error);
