#include "mail/imap_stream.h"

#include "base/clock.h"

#include <poll.h>

#define SESSION_MS (3 * MINUTE_MS)
#define BUFFER_BYTES 16384

typedef struct {
    MailServer *server;
    GError **failure;
    int64_t deadline;
} Link;

static int socket_of(mailstream_low *low)
{
    const Link *link = low->data;
    curl_socket_t socket = CURL_SOCKET_BAD;
    curl_easy_getinfo(link->server->curl, CURLINFO_ACTIVESOCKET, &socket);
    return socket;
}

static bool await(mailstream_low *low, short events)
{
    const Link *link = low->data;
    struct pollfd watched = {socket_of(low), events};
    int64_t deadline = MIN(link->deadline, clock_deadline(MAIL_SILENCE_SECONDS * SECOND_MS));
    return (clock_left_ms(deadline) > 0 && poll(&watched, 1, clock_left_ms(deadline)) != 0) ||
           fail_as(link->failure, ERROR_TIMEOUT, "%s did not answer in time", link->server->host);
}

static ssize_t transfer(mailstream_low *low, void *into, const void *from, size_t length)
{
    const Link *link = low->data;
    while (!*link->failure) {
        size_t count = 0;
        CURLcode code = into ? curl_easy_recv(link->server->curl, into, length, &count)
                             : curl_easy_send(link->server->curl, from, length, &count);
        if (code == CURLE_OK && count > 0)
            return (ssize_t)count;
        if (code == CURLE_AGAIN)
            await(low, into ? POLLIN : POLLOUT);
        else
            fail_as(link->failure, ERROR_CLOSED, "%s closed the connection", link->server->host);
    }
    return -1;
}

static ssize_t read_bytes(mailstream_low *low, void *bytes, size_t length)
{
    return transfer(low, bytes, NULL, length);
}

static ssize_t write_bytes(mailstream_low *low, const void *bytes, size_t length)
{
    return transfer(low, NULL, bytes, length);
}

static int close_nothing(G_GNUC_UNUSED mailstream_low *low)
{
    return 0;
}

static void free_link(mailstream_low *low)
{
    g_free(low->data);
    free(low);
}

mailimap *imap_stream_attach(MailServer *server, GError **failure)
{
    static mailstream_low_driver driver = {read_bytes, write_bytes, close_nothing, socket_of,
                                           free_link};
    Link *link = g_memdup2(&(Link){server, failure, clock_deadline(SESSION_MS)}, sizeof(Link));
    mailimap *session = mailimap_new(0, NULL);
    session->imap_stream = mailstream_new(mailstream_low_new(link, &driver), BUFFER_BYTES);
    session->imap_connection_info = mailimap_connection_info_new();
    session->imap_state = MAILIMAP_STATE_AUTHENTICATED;
    return session;
}
