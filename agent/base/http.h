/* One blocking HTTP request. Redirects are never followed. Safe from any thread. */
#pragma once

#include "base/json.h"

#include <gio/gio.h>
#include <sys/socket.h>

typedef struct {
    const char *name;
    const char *text; /* Either this, */
    GBytes *bytes;    /* or a file with its name and media type. */
    const char *filename, *type;
} HttpPart;

typedef struct {
    const char *url;
    const char *bearer;          /* Sent as Authorization when set. */
    const char *user, *password; /* Sent only when the server asks for a login. */
    const char *authorities;     /* A file of trusted certificates, beside the system's. */
    const char *const *headers;  /* "Name: value", ending in NULL; may be NULL. */
    const cJSON *json;           /* Any of these three bodies makes it a POST. */
    const char *body;            /* A form, unless the headers give another Content-Type. */
    const HttpPart *parts;       /* Ends with a NULL name. */
    const char *method;          /* In place of GET or POST; may be NULL. */
    int64_t timeout_ms;          /* For the whole request; 0 means 30 s. */
    int64_t silence_ms;          /* When set, also gives up after so long without a byte. */
    size_t max_bytes;            /* After decompression; 0 means 8 MiB. */
    bool never_repeat;           /* Uses a new connection, on which curl makes no second try. */
    GCancellable *cancel;
    /* Gets the body of a 2xx answer as it arrives, in place of HttpResponse. false ends the
     * request early, without an error. */
    bool (*on_data)(const char *bytes, size_t length, void *data);
    /* Asked about each address before connecting to it; such a request uses no proxy. */
    bool (*may_connect)(const struct sockaddr *address, void *data, GError **error);
    void *data;
} HttpRequest;

typedef struct {
    long status;
    GString *body;
    GHashTable *headers; /* Lower-case name to value. */
} HttpResponse;

void http_response_free(HttpResponse *response);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpResponse, http_response_free)

/* Any status is a response. NULL with ERROR_UNREACHABLE means that nothing was sent; after any
 * other error the server may have acted. Errors name the host but never the path, which can hold
 * a token. A thread keeps its connections open between requests. */
HttpResponse *http_send(const HttpRequest *request, GError **error);

/* Has a curl handle trust the system's roots, and those in a file if it is not NULL. */
void http_trust(void *curl, const char *authorities);

bool http_is_ok(const HttpResponse *response);
/* The body, or NULL when it is no JSON. */
cJSON *http_json(const HttpResponse *response);
const char *http_header(const HttpResponse *response, const char *lower_case_name);
