/* Tells an open page that the store has changed, as server-sent events. Silent at rest. */
#pragma once

#include "base/file.h"
#include "base/settings.h"
#include "web/server.h"

/* The stream ends when the browser leaves, or `stopping` turns readable. */
void dashboard_events_serve(WebRequest *request, const Settings *settings, Fd stopping);
