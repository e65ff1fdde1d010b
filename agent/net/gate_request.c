#include "net/gate_request.h"

#include "base/text.h"
#include "net/url.h"

#include <string.h>

#define MAX_HEAD_BYTES (64 << 10)
#define HEAD_END "\r\n\r\n"
#define HTTP "http://"

void gate_target_clear(GateTarget *target)
{
    g_free(target->host);
    g_free(target->name);
    g_free(target->authority);
}

bool gate_target_parse(const char *text, GateTarget *target)
{
    g_autofree char *whole = g_strconcat(strstr(text, "://") ? "" : HTTP, text, NULL);
    g_autofree char *url = url_normalize(whole);
    int port = -1;
    if (!url || !g_uri_split_network(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL,
                                     &target->host, &port, NULL))
        return false;
    target->names_port = port >= 0 && port != 443;
    target->port = (uint16_t)(port >= 0 ? port : g_str_has_prefix(url, HTTP) ? 80 : 443);
    target->name = g_strdup_printf(strchr(target->host, ':') ? "[%s]" : "%s", target->host);
    target->authority = g_strdup_printf("%s:%d", target->name, target->port);
    return true;
}

void gate_request_clear(GateRequest *request)
{
    gate_target_clear(&request->target);
    if (request->onward)
        g_string_free(request->onward, true);
}

static bool is_ours_to_write(const char *header)
{
    return g_regex_match_simple("^(host|connection|keep-alive|proxy-[^:]*)\\s*:", header,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* One request a connection, since the next one might be meant for another host. */
static bool parse_plain(GateRequest *request, char **words, char **headers)
{
    if (!g_str_has_prefix(words[1], HTTP))
        return false;
    const char *path = words[1] + strlen(HTTP) + strcspn(words[1] + strlen(HTTP), "/?");
    g_autofree char *origin = g_strndup(words[1], (size_t)(path - words[1]));
    GateTarget *target = &request->target;
    if (!gate_target_parse(origin, target))
        return false;
    g_string_printf(request->onward, "%s %s%s %s\r\nHost: %s\r\nConnection: close\r\n", words[0],
                    *path == '/' ? "" : "/", path, words[2],
                    target->port == 80 ? target->name : target->authority);
    for (; *headers; headers++)
        if (!is_ours_to_write(*headers))
            g_string_append_printf(request->onward, "%s\r\n", *headers);
    g_string_append(request->onward, "\r\n");
    return true;
}

static bool parse_head(GateRequest *request, const char *head)
{
    g_auto(GStrv) lines = g_strsplit(head, "\r\n", -1);
    g_auto(GStrv) words = g_strsplit(*lines ? *lines : "", " ", -1);
    if (g_strv_length(words) != 3)
        return false;
    request->is_tunnel = text_is(words[0], "CONNECT");
    return request->is_tunnel ? gate_target_parse(words[1], &request->target)
                              : parse_plain(request, words, lines + 1);
}

bool gate_request_read(GSocket *client, GCancellable *cancellable, GateRequest *request,
                       GError **error)
{
    g_autofree char *bytes = g_malloc(MAX_HEAD_BYTES);
    size_t length = 0;
    char *end = NULL;
    while (!(end = memmem(bytes, length, HEAD_END, strlen(HEAD_END)))) {
        if (length == MAX_HEAD_BYTES)
            return fail(error, "a request's headers can have at most %d KiB", MAX_HEAD_BYTES >> 10);
        gssize count =
            g_socket_receive(client, bytes + length, MAX_HEAD_BYTES - length, cancellable, NULL);
        if (count <= 0)
            return false;
        length += (size_t)count;
    }
    *end = '\0';
    request->onward = g_string_new(NULL);
    if (!parse_head(request, bytes))
        return fail(error, "only CONNECT and requests for a whole http URL are understood");
    const char *rest = end + strlen(HEAD_END);
    g_string_append_len(request->onward, rest, bytes + length - rest);
    return true;
}
