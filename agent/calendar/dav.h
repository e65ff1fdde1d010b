/* Requests to the CalDAV server, and the XML in which it answers. Each waits for the network. */
#pragma once

#include "base/clock.h"
#include "base/http.h"
#include "base/settings.h"

#include <libxml/tree.h>

#define CALENDAR_MAX_BYTES (20 << 20)
#define CALENDAR_SILENCE_MS (10 * SECOND_MS)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

typedef struct {
    const Settings *settings;
    GCancellable *cancel; /* May be NULL. */
    char *token;          /* Got at the first request; its holder frees it. */
} Dav;

/* With the login, and only over TLS or to this machine. condition is a header or NULL. Any status
 * is a response but a refused login, which is ERROR_UNLINKED. */
HttpResponse *dav_send(Dav *dav, const char *method, const char *url, const char *condition,
                       const char *body, GError **error);
/* Fails with what a status means. */
bool dav_fail(const HttpResponse *response, GError **error);

/* A PROPFIND or REPORT. Follows redirects; the document's URL is where it ended. A 404 or an answer
 * that is not WebDAV's is ERROR_CLOSED. */
xmlDoc *dav_query(Dav *dav, const char *method, const char *url, int depth, const char *body,
                  GError **error);

/* Borrowed elements of that local name, at any depth below a node, which may be NULL. Properties
 * that the server says it lacks are left out. */
GPtrArray *dav_all(xmlNode *node, const char *name);
xmlNode *dav_first(xmlNode *node, const char *name);
/* NULL for a NULL node. */
char *dav_text(xmlNode *node);
/* The absolute URL in the first href below a node, or NULL. */
char *dav_link(xmlNode *node);
