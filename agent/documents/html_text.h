/* A web page as readable text. */
#pragma once

#include "base/error.h"

/* html is UTF-8. Headings, lists and tables keep their shape, a link becomes "label <URL>", and
 * menus and footers come last, after any JSON-LD. Each URL so shown is added to links. page_url
 * and is_shell (see Document) may be NULL. */
char *html_text(const char *html, const char *page_url, GPtrArray *links, bool *is_shell,
                GError **error);

/* The words of a title or a snippet, without its tags and entities. */
char *html_one_line(const char *html, size_t max_bytes);
