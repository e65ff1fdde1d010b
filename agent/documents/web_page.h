/* What stands at a URL, as a document. */
#pragma once

#include "documents/document.h"
#include "net/fetch.h"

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
