#include "mail/imap_stream.h"

#include "base/clock.h"
#include "base/stream.h"

#include <poll.h>

#define SESSION_MS (3 * MINUTE_MS)
#define BUFFER_BYTES 16384

static int socket_of(mailstream_low *low)
{
    curl_socket_t socket = CURL_SOCKET_BAD;
    curl_easy_getinfo(((MailServer *)low->data)->curl, CURLINFO_ACTIVESOCKET, &socket);
    return socket;
}

static ssize_t transfer(mailstream_low *low, void *into, const void *from, size_t length)
{
    MailServer *server = low->data;
    while (!server->failure) {
        size_t count = 0;
        CURLcode code = into ? curl_easy_recv(server->curl, into, length, &count)
                             : curl_easy_send(server->curl, from, length, &count);
        if (code == CURLE_OK && count > 0)
            return (ssize_t)count;
        int64_t deadline = MIN(server->deadline, clock_deadline(MAIL_SILENCE_SECONDS * SECOND_MS));
        if (code != CURLE_AGAIN)
            fail_as(&server->failure, ERROR_CLOSED, "%s closed the connection", server->host);
        else if (!clock_left_ms(deadline) ||
                 !stream_wait(socket_of(low), into ? POLLIN : POLLOUT, deadline))
            fail_as(&server->failure, ERROR_TIMEOUT, "%s did not answer in time", server->host);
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

static void free_stream(mailstream_low *low)
{
    free(low);
}

mailimap *imap_stream_attach(MailServer *server)
{
    static mailstream_low_driver driver = {read_bytes, write_bytes, close_nothing, socket_of,
                                           free_stream};
    server->deadline = clock_deadline(SESSION_MS);
    mailimap *session = mailimap_new(0, NULL);
    session->imap_stream = mailstream_new(mailstream_low_new(server, &driver), BUFFER_BYTES);
    session->imap_connection_info = mailimap_connection_info_new();
    session->imap_state = MAILIMAP_STATE_AUTHENTICATED;
    return session;
}
