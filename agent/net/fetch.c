#include "net/fetch.h"

#include "base/clock.h"
#include "base/text.h"
#include "net/address.h"
#include "net/url.h"

#include <netinet/in.h>
#include <string.h>

#define TIMEOUT_MS (30 * SECOND_MS)
#define MAX_BYTES (20 << 20)
#define MAX_REDIRECTS 5
#define URI_FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED)

typedef struct {
    const FetchRequest *request;
    const char *url;
} Hop;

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

bool fetch_may_be_private(const FetchRequest *request)
{
    return !request->is_guest && is_listed(request->settings, request->url);
}

static bool check_address(const Hop *hop, GInetAddress *address, GError **error)
{
    const FetchRequest *request = hop->request;
    const char *kind = address_why_private(address);
    /* The first URL must be listed too, or any public page could redirect into the home network. */
    if (!kind || (fetch_may_be_private(request) && is_listed(request->settings, hop->url)))
        return true;
    g_autofree char *host = url_host(hop->url), *first_host = url_host(request->url);
    if (request->is_configured && text_is(host, first_host))
        return true;
    return fail(error, "%s is %s%s", host, kind,
                request->is_guest ? "" : ", which only an entry in FETCH_ALLOW_HOSTS opens");
}

bool fetch_check_literal(const FetchRequest *request, GError **error)
{
    g_autofree char *host = url_host(request->url);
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
    g_autofree char *host = url ? url_host(url) : NULL;
    g_autofree char *first_host = url_host(request->url);
    if (!url)
        fail(error, "it redirects to something that is not an http or https address");
    else if (request->may_visit && !text_is(host, first_host) &&
             !request->may_visit(request->data, host))
        fail(error, "it redirects to %s, which the skill in use may not reach", host);
    else
        return g_steal_pointer(&url);
    return NULL;
}

char *fetch_user_agent(const Settings *settings, const char *url)
{
    g_autofree char *host = url_host(url);
    if (!settings->wikimedia_contact || !host ||
        !g_regex_match_simple(
            "(^|\\.)(wiki(pedia|media|data|voyage|source|quote|books|news|versity)|"
            "wiktionary|mediawiki)\\.org$",
            host, 0, 0))
        return g_strdup("User-Agent: cronclaw/" VERSION);
    return g_strdup_printf("User-Agent: cronclaw/" VERSION " (%s)", settings->wikimedia_contact);
}

static char *location_of(const FetchRequest *request, const HttpResponse *response)
{
    if (response->status / 100 == 3)
        return g_strdup(http_header(response, "location"));
    return http_is_ok(response) && request->find_redirect ? request->find_redirect(response) : NULL;
}

/* curl counts the milliseconds of the last redirect alone. */
static void name_time_limit(const FetchRequest *request, GError **error)
{
    if (!error || !error_is(*error, ERROR_TIMEOUT) || request->silence_ms)
        return;
    g_clear_error(error);
    fail_as(error, ERROR_TIMEOUT, "the page did not arrive within %d s",
            (int)(TIMEOUT_MS / SECOND_MS));
}

HttpResponse *fetch_get(const FetchRequest *request, char **final_url, GError **error)
{
    int64_t deadline = clock_deadline(TIMEOUT_MS);
    g_autofree char *url = g_strdup(request->url);
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        Hop hop = {request, url};
        g_autofree char *user_agent = fetch_user_agent(request->settings, url);
        g_autoptr(HttpResponse) response = http_send(
            &(HttpRequest){url, .headers = (const char *[]){user_agent, NULL},
                           .timeout_ms = MAX(clock_left_ms(deadline), 1),
                           .silence_ms = request->silence_ms, .cancel = request->cancel,
                           .authorities =
                               request->is_configured ? request->settings->ssl_cert_file : NULL,
                           .max_bytes = MAX_BYTES, .may_connect = may_connect, .data = &hop},
            error);
        if (!response) {
            name_time_limit(request, error);
            return NULL;
        }
        g_autofree char *location = location_of(request, response);
        if (!location && final_url)
            *final_url = g_strdup(url);
        if (!location)
            return g_steal_pointer(&response);
        g_autofree char *next = redirect_target(&hop, location, error);
        if (!next)
            return NULL;
        text_replace(&url, next);
    }
    fail(error, "it redirects more than %d times", MAX_REDIRECTS);
    return NULL;
}
