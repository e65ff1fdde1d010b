#include "documents/web_page.h"

#include "base/text.h"
#include "documents/page_meta.h"
#include "documents/render.h"
#include "net/url.h"

#define MAX_ERROR_BYTES 300

static char *find_redirect(const HttpResponse *response)
{
    return document_is_html(http_header(response, "content-type"))
               ? page_meta_refresh(response->body)
               : NULL;
}

static Document *read_rendered(const FetchRequest *request, const char *url, GError **error)
{
    const Settings *settings = request->settings;
    /* A public page that a listed one led to gets no way back into the home network. */
    FetchRequest last = *request;
    last.url = url;
    bool is_private = fetch_may_be_private(request) && fetch_may_be_private(&last);
    g_autoptr(GBytes) html =
        render_page(settings, url, is_private ? settings->fetch_allow_hosts : NULL, error);
    DocumentSource source = {html, "text/html; charset=utf-8", url};
    g_autoptr(Document) page = html ? document_read(settings, &source, error) : NULL;
    if (!page || *page->text)
        return g_steal_pointer(&page);
    fail(error, "the page stays empty in a browser");
    return NULL;
}

static Document *with_warning(const Document *shell, const GError *problem)
{
    Document *warned = document_new();
    warned->text =
        g_strdup_printf("(Scripts fill this page, and what they add is missing: %s.)\n%s",
                        problem->message, shell->text);
    for (guint i = 0; i < shell->links->len; i++)
        g_ptr_array_add(warned->links, g_strdup(shell->links->pdata[i]));
    return warned;
}

static void fail_with_status(const FetchRequest *request, long status, const Document *document,
                             GError **error)
{
    g_autofree char *host = url_host(request->url);
    g_autofree char *said = text_one_line(document ? document->text : "", MAX_ERROR_BYTES);
    fail(error, "%s answered HTTP %ld%s%s", host, status, *said ? ": " : "", said);
}

Document *web_page_read(const FetchRequest *request, PageOptions options, GError **error)
{
    FetchRequest following = *request;
    following.find_redirect = find_redirect;
    g_autofree char *url = NULL;
    g_autoptr(HttpResponse) response = fetch_get(&following, &url, error);
    if (!response)
        return NULL;
    const char *type = http_header(response, "content-type");
    g_autoptr(GBytes) bytes = g_bytes_new(response->body->str, response->body->len);
    DocumentSource source = {bytes, type ? type : "", url, options.page};
    g_autoptr(Document) document =
        document_read(request->settings, &source, http_is_ok(response) ? error : NULL);
    /* Some hosts serve a scripted site under 404, for every path but the first. */
    if (options.renders && document && document_is_html(type) &&
        (http_is_ok(response) || document->is_shell))
        return read_rendered(request, url, error);
    if (!http_is_ok(response)) {
        fail_with_status(request, response->status, document, error);
        return NULL;
    }
    if (!document || !document->is_shell)
        return g_steal_pointer(&document);
    if (options.must_be_whole)
        return read_rendered(request, url, error);
    g_autoptr(GError) problem = NULL;
    Document *rendered = read_rendered(request, url, &problem);
    return rendered ? rendered : with_warning(document, problem);
}
