/* RSS and Atom feeds as a list of their entries. */
#pragma once

#include <glib.h>

/* NULL when the XML, which is UTF-8, is no feed. url is what relative links start from, or NULL.
 * Each entry's URL is added to links. */
char *feed_text(const char *xml, const char *url, GPtrArray *links);
