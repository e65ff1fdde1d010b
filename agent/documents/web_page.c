#include "documents/web_page.h"

#include "documents/page_meta.h"

void web_page_free(WebPage *page)
{
    g_bytes_unref(page->image);
    g_free(page->text);
    g_ptr_array_unref(page->links);
    g_free(page);
}

static char *find_redirect(const HttpResponse *response)
{
    return document_is_html(http_header(response, "content-type"))
               ? page_meta_refresh(response->body)
               : NULL;
}

WebPage *web_page_fetch(const FetchRequest *request, GError **error)
{
    FetchRequest following = *request;
    following.find_redirect = find_redirect;
    g_autofree char *url = NULL;
    g_autoptr(HttpResponse) response = fetch_get(&following, &url, error);
    if (!response)
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new(response->body->str, response->body->len);
    DocumentSource source = {bytes, http_header(response, "content-type"), url};
    g_autoptr(Document) document = document_read(request->settings, &source, error);
    if (!document)
        return NULL;
    WebPage *page = g_new(WebPage, 1);
    *page = (WebPage){response->status, g_steal_pointer(&document->image),
                      g_steal_pointer(&document->text), g_ptr_array_ref(document->links)};
    return page;
}
