/* What a page's Content-Type and <meta> tags say about it. Each takes raw bytes, and
 * gives NULL when nothing is said. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* As declared by the type, which may be NULL, else by the XML or HTML itself. */
char *page_meta_charset(const char *content_type, GBytes *bytes, bool is_html);

/* Where a short page refreshes to at once, as written. A search engine's links and some moved
 * pages redirect so, under status 200. */
char *page_meta_refresh(const GString *html);
