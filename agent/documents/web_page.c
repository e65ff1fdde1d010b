#include "documents/web_page.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/http.h"
#include "base/text.h"
#include "documents/document.h"
#include "documents/html_text.h"
#include "documents/page_meta.h"
#include "net/address.h"
#include "net/url.h"

#include <netinet/in.h>
#include <string.h>

#define TIMEOUT_MS (30 * SECOND_MS)
#define MAX_BYTES (5 << 20)
#define MAX_REDIRECTS 5
#define URI_FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED)

typedef struct {
    const FetchRequest *request;
    const char *url;
} Hop;

void web_page_free(WebPage *page)
{
    g_bytes_unref(page->image);
    g_free(page->text);
    g_ptr_array_unref(page->links);
    g_free(page);
}

char *fetch_host_of(const char *url)
{
    char *host = NULL;
    g_uri_split_network(url, URI_FLAGS, NULL, &host, NULL, NULL);
    return host;
}

static bool is_listed(const Settings *settings, const char *url)
{
    g_autofree char *host = NULL;
    int port = -1;
    g_uri_split_network(url, URI_FLAGS, NULL, &host, &port, NULL);
    if (port < 0)
        port = g_str_has_prefix(url, "https:") ? 443 : 80;
    g_autofree char *entry = g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port);
    return settings_lists(settings->fetch_allow_hosts, entry);
}

static bool check_address(const Hop *hop, GInetAddress *address, GError **error)
{
    const FetchRequest *request = hop->request;
    const char *kind = address_why_private(address);
    /* The first URL must be listed too, or any public page could redirect into the home network. */
    if (!kind || (!request->is_guest && is_listed(request->settings, hop->url) &&
                  is_listed(request->settings, request->url)))
        return true;
    g_autofree char *host = fetch_host_of(hop->url);
    return fail(error, "%s is %s%s", host, kind,
                request->is_guest ? "" : ", which only an entry in FETCH_ALLOW_HOSTS opens");
}

bool fetch_check_literal(const FetchRequest *request, GError **error)
{
    g_autofree char *host = fetch_host_of(request->url);
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(host);
    return !address || check_address(&(Hop){request, request->url}, address, error);
}

static bool may_connect(const struct sockaddr *native, void *data, GError **error)
{
    g_autoptr(GSocketAddress) address = g_socket_address_new_from_native(
        (void *)native,
        native->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in));
    if (!G_IS_INET_SOCKET_ADDRESS(address))
        return fail(error, "that is not an internet address");
    return check_address(data, g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(address)),
                         error);
}

static char *redirect_target(const Hop *hop, const char *location, GError **error)
{
    const FetchRequest *request = hop->request;
    g_autofree char *url = url_resolve(hop->url, location);
    g_autofree char *host = url ? fetch_host_of(url) : NULL;
    g_autofree char *first_host = fetch_host_of(request->url);
    if (!url)
        fail(error, "it redirects to something that is not an http or https address");
    else if (request->may_visit && !text_is(host, first_host) &&
             !request->may_visit(request->data, host))
        fail(error, "it redirects to %s, which the skill in use may not reach", host);
    else
        return g_steal_pointer(&url);
    return NULL;
}

static const char *type_of(const HttpResponse *response)
{
    const char *type = http_header(response, "content-type");
    return type ? type : "";
}

/* The body if it is HTML, else NULL. */
static const GString *html_of(const HttpResponse *response)
{
    g_autofree char *type = g_ascii_strdown(type_of(response), -1);
    return g_str_has_prefix(type, "text/html") || g_str_has_prefix(type, "application/xhtml")
               ? response->body
               : NULL;
}

static char *location_of(const HttpResponse *response)
{
    if (response->status / 100 == 3)
        return g_strdup(http_header(response, "location"));
    return http_is_ok(response) ? page_meta_refresh(html_of(response)) : NULL;
}

static void add_written_links(WebPage *page)
{
    /* JSON may escape its slashes. */
    g_auto(GStrv) pieces = g_strsplit(page->text, "\\/", -1);
    g_autofree char *text = g_strjoinv("/", pieces);
    g_auto(GStrv) urls = url_find_all(text);
    for (char **url = urls; *url; url++)
        g_ptr_array_add(page->links, g_strdup(*url));
}

static WebPage *read_page(const Hop *hop, const HttpResponse *response, GError **error)
{
    g_autoptr(WebPage) page = g_new(WebPage, 1);
    *page = (WebPage){response->status, .links = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GBytes) bytes = g_bytes_new(response->body->str, response->body->len);
    if (file_image_type(bytes)) {
        page->image = g_steal_pointer(&bytes);
        return g_steal_pointer(&page);
    }
    const GString *html = html_of(response);
    g_autofree char *charset = page_meta_charset(type_of(response), html);
    g_autofree char *text = document_text(hop->request->settings, bytes, charset, error);
    page->text =
        text && html ? html_text(text, hop->url, page->links, error) : g_steal_pointer(&text);
    if (!page->text)
        return NULL;
    add_written_links(page);
    return g_steal_pointer(&page);
}

WebPage *web_page_fetch(const FetchRequest *request, GError **error)
{
    int64_t deadline = clock_deadline(TIMEOUT_MS);
    g_autofree char *url = g_strdup(request->url);
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        Hop hop = {request, url};
        g_autoptr(HttpResponse) response = http_send(
            &(HttpRequest){url, .timeout_ms = MAX(clock_left_ms(deadline), 1),
                           .max_bytes = MAX_BYTES, .may_connect = may_connect, .data = &hop},
            error);
        if (!response)
            return NULL;
        g_autofree char *location = location_of(response);
        if (!location)
            return read_page(&hop, response, error);
        g_autofree char *next = redirect_target(&hop, location, error);
        if (!next)
            return NULL;
        text_replace(&url, next);
    }
    fail(error, "it redirects more than %d times", MAX_REDIRECTS);
    return NULL;
}
