/* One web page in a browser of its own, with a script of ours inside. Safe from any thread. */
#pragma once

#include "browser/chromium.h"

typedef struct {
    ChromiumSpec browser;
    const char *url;
    const char *script;  /* Runs before the page's own, again after each reload. */
    const char *binding; /* Names a function that the script calls, with a string, to wake us. */
} TabSpec;

typedef struct Tab Tab;

/* Returns when the page has begun to load. */
Tab *tab_open(const TabSpec *spec, GCancellable *cancel, GError **error);
/* Call once nothing else is using it. */
void tab_close(Tab *tab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tab, tab_close)

/* The value of an expression or of the promise that it gives. Fails like cdp_call(), and with
 * ERROR_BUSY when the page was reloading or the expression threw. */
cJSON *tab_evaluate(Tab *tab, const char *expression, int64_t timeout_ms, GCancellable *cancel,
                    GError **error);

/* A borrowed descriptor that turns readable when the script calls its binding, the page reloads or
 * the browser ends, and stays so until tab_clear_signal(). */
int tab_signal_fd(const Tab *tab);
void tab_clear_signal(const Tab *tab);

const char *tab_browser_description(const Tab *tab);
