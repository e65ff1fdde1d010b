/* What stands at a URL, as a document. */
#pragma once

#include "documents/document.h"
#include "net/fetch.h"

typedef struct {
    bool renders;       /* Runs a page's scripts even when it has text without them. */
    bool must_be_whole; /* A shell that cannot be rendered is an error, and not a warning. */
    int page;           /* See DocumentSource. */
} PageOptions;

/* An empty shell is rendered unasked. A status other than 2xx is an error, and an error may quote
 * the server. */
Document *web_page_read(const FetchRequest *request, PageOptions options, GError **error);
