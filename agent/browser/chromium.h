/* Finds, starts and stops Chromium, with the DevTools Protocol on a pipe and no TCP port. */
#pragma once

#include "browser/cdp.h"

typedef struct {
    const char *program; /* NULL looks for one. */
    const char *profile; /* A folder, made if need be. */
    bool is_visible;
} ChromiumSpec;

/* The path of the program that would be started. */
char *chromium_find(const ChromiumSpec *spec, GError **error);

typedef struct Chromium Chromium;

/* Returns once the browser answers. It holds a lock on the profile for as long as it lives, and
 * stops by itself when this process dies. */
Chromium *chromium_start(const ChromiumSpec *spec, CdpListener listener, void *data,
                         GCancellable *cancel, GError **error);
/* Lets it save the profile, and returns when it has gone. */
void chromium_stop(Chromium *chromium);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chromium, chromium_stop)

Cdp *chromium_cdp(const Chromium *chromium);
/* For Emulation.setUserAgentOverride: no flag takes "HeadlessChrome" out of the client hints. */
cJSON *chromium_identity(const Chromium *chromium);
/* Its path and version. */
const char *chromium_description(const Chromium *chromium);
