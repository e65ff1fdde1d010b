#include "calendar/dav.h"

#include "base/text.h"
#include "base/token_command.h"
#include "net/url.h"

#include <libxml/parser.h>
#include <string.h>

#define MAX_REDIRECTS 5

HttpResponse *dav_send(Dav *dav, const char *method, const char *url, const char *condition,
                       const char *body, GError **error)
{
    const Settings *settings = dav->settings;
    if (!url_keeps_secrets(url)) {
        fail(error, "a calendar server needs an https:// address, to keep the login secret");
        return NULL;
    }
    if (settings->calendar_token_command && !dav->token &&
        !(dav->token = token_command_run(settings, "CALENDAR_TOKEN_COMMAND",
                                         settings->calendar_token_command, error)))
        return NULL;
    const char *type = text_is(method, "PUT") ? "Content-Type: text/calendar; charset=utf-8"
                                              : "Content-Type: application/xml; charset=utf-8";
    HttpRequest request = {.url = url,
                           .method = method,
                           .body = body,
                           .headers = (const char *const[]){type, condition, NULL},
                           .bearer = dav->token,
                           .user = dav->token ? NULL : settings->calendar_user,
                           .password = settings->calendar_password,
                           .authorities = settings->ssl_cert_file,
                           .timeout_ms = 2 * CALENDAR_SILENCE_MS,
                           .silence_ms = CALENDAR_SILENCE_MS,
                           .max_bytes = CALENDAR_MAX_BYTES,
                           .never_repeat = text_is(method, "PUT") || text_is(method, "DELETE"),
                           .cancel = dav->cancel};
    g_autoptr(HttpResponse) response = http_send(&request, error);
    if (!response || response->status != 401)
        return g_steal_pointer(&response);
    fail_as(error, ERROR_UNLINKED, "the calendar server refused the login; check %s",
            dav->token ? "CALENDAR_TOKEN_COMMAND" : "CALENDAR_USER and CALENDAR_PASSWORD");
    return NULL;
}

bool dav_fail(const HttpResponse *response, GError **error)
{
    if (response->status == 403)
        return fail(error, "the calendar server does not allow that (HTTP 403); the calendar may "
                           "be read-only, or the login wrong");
    return fail(error, "the calendar server answered HTTP %ld", response->status);
}

static char *resolve(const char *base, const char *link)
{
    return g_uri_resolve_relative(base, link, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED,
                                  NULL);
}

static xmlDoc *read_answer(const HttpResponse *response, const char *url, GError **error)
{
    xmlDoc *answer = response->status == 207
                         ? xmlReadMemory(response->body->str, (int)response->body->len, NULL, NULL,
                                         XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING)
                         : NULL;
    /* Entities could make a small answer a huge one. */
    if (answer && answer->intSubset)
        g_clear_pointer(&answer, xmlFreeDoc);
    if (answer)
        answer->URL = xmlStrdup((const xmlChar *)url);
    else if (response->status == 403 || response->status == 429 || response->status > 501 ||
             response->status == 500)
        dav_fail(response, error);
    else
        fail_as(error, ERROR_CLOSED, "there is no CalDAV calendar at that address (HTTP %ld)",
                response->status);
    return answer;
}

xmlDoc *dav_query(Dav *dav, const char *method, const char *first_url, int depth, const char *body,
                  GError **error)
{
    g_autofree char *url = g_strdup(first_url);
    for (int redirects = 0;; redirects++) {
        g_autoptr(HttpResponse) response =
            dav_send(dav, method, url, depth ? "Depth: 1" : "Depth: 0", body, error);
        if (!response)
            return NULL;
        const char *location =
            response->status / 100 == 3 ? http_header(response, "location") : NULL;
        g_autofree char *next = location ? resolve(url, location) : NULL;
        if (!next || redirects == MAX_REDIRECTS)
            return read_answer(response, url, error);
        text_replace(&url, next);
    }
}

static bool is_named(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && text_is((const char *)node->name, name);
}

static bool is_lacking(xmlNode *node)
{
    g_autofree char *status =
        is_named(node, "propstat") ? dav_text(dav_first(node, "status")) : NULL;
    return status && !strstr(status, " 200");
}

GPtrArray *dav_all(xmlNode *node, const char *name)
{
    GPtrArray *found = g_ptr_array_new();
    for (xmlNode *child = node ? node->children : NULL; child; child = child->next) {
        if (is_named(child, name))
            g_ptr_array_add(found, child);
        else if (child->type == XML_ELEMENT_NODE && !is_lacking(child))
            g_ptr_array_extend_and_steal(found, dav_all(child, name));
    }
    return found;
}

xmlNode *dav_first(xmlNode *node, const char *name)
{
    g_autoptr(GPtrArray) found = dav_all(node, name);
    return found->len ? found->pdata[0] : NULL;
}

char *dav_text(xmlNode *node)
{
    xmlChar *content = node ? xmlNodeGetContent(node) : NULL;
    char *text = content ? g_strstrip(g_strdup((const char *)content)) : NULL;
    xmlFree(content);
    return text;
}

char *dav_link(xmlNode *node)
{
    g_autofree char *link = dav_text(dav_first(node, "href"));
    return link ? resolve((const char *)node->doc->URL, link) : NULL;
}
