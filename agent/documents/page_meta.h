/* What a page's Content-Type and <meta> tags say about it. html is raw bytes, or NULL for a body of
 * another type. Each gives NULL when nothing is said. */
#pragma once

#include <glib.h>

/* As declared by the type, else near the start of the page. */
char *page_meta_charset(const char *content_type, const GString *html);

/* Where a short page refreshes to at once, as written. A search engine's links and some moved
 * pages redirect so, under status 200. */
char *page_meta_refresh(const GString *html);
