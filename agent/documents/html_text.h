/* A web page as readable text. */
#pragma once

#include "base/error.h"

/* html is UTF-8. Headings, lists and tables keep their shape, a link becomes "label <URL>", and
 * menus and footers come last. Each URL so shown is added to links. */
char *html_text(const char *html, const char *page_url, GPtrArray *links, GError **error);
