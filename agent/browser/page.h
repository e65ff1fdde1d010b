/* One web page in a browser of its own, with a script of ours inside. Safe from any thread. */
#pragma once

#include "browser/chromium.h"

typedef struct {
    ChromiumSpec browser;
    const char *url;
    const char *script;  /* Runs before the page's own, again after each reload. */
    const char *binding; /* Names a function that the script calls, with a string, to wake us. */
} PageSpec;

typedef struct Page Page;

/* Returns when the page has begun to load. */
Page *page_open(const PageSpec *spec, GCancellable *cancel, GError **error);
/* Call once nothing else is using it. */
void page_close(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_close)

/* The value of an expression or of the promise that it gives. Fails like cdp_call(), and with
 * ERROR_BUSY when the page was reloading or the expression threw. */
cJSON *page_evaluate(Page *page, const char *expression, int64_t timeout_ms, GCancellable *cancel,
                     GError **error);

/* A borrowed descriptor that turns readable when the script calls its binding, the page reloads or
 * the browser ends, and stays so until page_clear_signal(). */
int page_signal_fd(const Page *page);
void page_clear_signal(const Page *page);

const char *page_browser_description(const Page *page);
