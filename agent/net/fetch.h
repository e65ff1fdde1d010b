/* Gets a URL on someone's behalf, from public addresses only. */
#pragma once

#include "base/http.h"
#include "base/settings.h"

typedef struct {
    const Settings *settings;
    const char *url; /* In normal form. */
    bool is_guest;   /* FETCH_ALLOW_HOSTS is for owners alone. */
    /* Optional: asked about a redirect to another host. */
    bool (*may_visit)(const void *data, const char *host);
    const void *data;
    /* Optional: where a 2xx answer redirects to by its body, or NULL. */
    char *(*find_redirect)(const HttpResponse *response);
    /* The URL is from the settings, so its own host may be private, with a private authority. */
    bool is_configured;
    int64_t silence_ms;   /* See HttpRequest. */
    GCancellable *cancel; /* May be NULL. */
} FetchRequest;

/* Follows redirects, and checks each address as it connects. Any final status is a response, and
 * final_url, if given, gets its address. An error may quote the server. */
HttpResponse *fetch_get(const FetchRequest *request, char **final_url, GError **error);

/* Fails when the URL's host is a private address written out that the request may not reach. Names
 * are checked only when connecting, since looking one up already sends it out. */
bool fetch_check_literal(const FetchRequest *request, GError **error);

/* Whether the request starts at an entry of FETCH_ALLOW_HOSTS, and so may reach all of them. */
bool fetch_may_be_private(const FetchRequest *request);

/* The header line. Wikimedia limits clients that name no contact; no other site learns it. */
char *fetch_user_agent(const Settings *settings, const char *url);
