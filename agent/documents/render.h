/* A page as its scripts build it, in a throwaway Chromium in the sandbox, behind the gate. */
#pragma once

#include "base/settings.h"

/* Returns the HTML. private_hosts are the entries of FETCH_ALLOW_HOSTS that it may reach, or NULL.
 */
GBytes *render_page(const Settings *settings, const char *url, GStrv private_hosts, GError **error);
