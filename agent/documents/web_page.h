/* Fetches a URL on someone's behalf, from public addresses only. */
#pragma once

#include "base/settings.h"

typedef struct {
    const Settings *settings;
    const char *url; /* In normal form. */
    bool is_guest;   /* FETCH_ALLOW_HOSTS is for owners alone. */
    /* Optional: asked about a redirect to another host. */
    bool (*may_visit)(const void *data, const char *host);
    const void *data;
} FetchRequest;

typedef struct {
    long status;
    GBytes *image;    /* Either this, */
    char *text;       /* or readable text; for JSON, the body as it came. */
    GPtrArray *links; /* The URLs that stand whole in the body, in normal form. */
} WebPage;

void web_page_free(WebPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebPage, web_page_free)

/* Any final status is a page. An error may quote the server. */
WebPage *web_page_fetch(const FetchRequest *request, GError **error);

/* Fails when the URL's host is a private address written out that the request may not reach. Names
 * are checked only when connecting, since looking one up already sends it out. */
bool fetch_check_literal(const FetchRequest *request, GError **error);

char *fetch_host_of(const char *url);
