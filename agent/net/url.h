/* Web addresses in the one form in which they are shown, compared and fetched. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define URL_MAX_BYTES 4096

/* An ASCII http or https URL with a lower-case host, no default port and no fragment. A bare
 * "host/path" gets https://. NULL when the text is no such URL, or names a user or password. */
char *url_normalize(const char *text);
/* The same for a link or a redirect, which may be relative to the normal URL base. */
char *url_resolve(const char *base, const char *reference);

/* The normal forms of the URLs that stand whole in a text as people type them, bare domains too,
 * each once and in order. Takes linear time. */
GStrv url_find_all(const char *text);

/* NULL when it is no URL. */
char *url_host(const char *url);
/* Whether its host is this machine, whatever the scheme. */
bool url_is_local(const char *url);
/* Whether a login may go there: over https, or within this machine. url may be NULL. */
bool url_keeps_secrets(const char *url);
