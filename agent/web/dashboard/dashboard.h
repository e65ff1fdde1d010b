/* The dashboard, on loopback. It works through the store, so it needs no run lock. */
#pragma once

#include "base/settings.h"

typedef struct Dashboard Dashboard;

/* Serves on its own threads, and prints the login link on stdout, never in the log.
 * Borrows the settings. */
Dashboard *dashboard_start(const Settings *settings, GError **error);
void dashboard_stop(Dashboard *dashboard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dashboard, dashboard_stop)

/* Whether another process serves this home's dashboard on DASHBOARD_PORT. */
bool dashboard_is_running(const Settings *settings);
/* The login link. Its token lasts until state/dashboard.token is removed. */
char *dashboard_login_url(const Settings *settings, int port, GError **error);
