#include "web/dashboard/events.h"

#include "base/wake.h"

#include <errno.h>
#include <poll.h>

#define EVENT "data: changed\n\n"
#define BLOCK_BYTES 256

typedef struct {
    Fd wake, stopping, socket; /* Owns only the first. */
} Listener;

/* The first event comes at once: it covers what changed while the page was not listening. */
static ssize_t next_event(void *data, uint64_t position, char *buffer, size_t size)
{
    const Listener *listener = data;
    struct pollfd watched[] = {
        {listener->wake, POLLIN}, {listener->stopping, POLLIN}, {listener->socket, POLLRDHUP}};
    while (position && poll(watched, G_N_ELEMENTS(watched), -1) < 0)
        if (errno != EINTR)
            return MHD_CONTENT_READER_END_WITH_ERROR;
    if (watched[1].revents || watched[2].revents || size < sizeof EVENT)
        return MHD_CONTENT_READER_END_OF_STREAM;
    wake_clear(listener->wake);
    return (ssize_t)g_strlcpy(buffer, EVENT, size);
}

static void listener_free(void *data)
{
    fd_close(&((Listener *)data)->wake);
    g_free(data);
}

void dashboard_events_serve(WebRequest *request, const Settings *settings, Fd stopping)
{
    g_autoptr(GError) error = NULL;
    Listener listener = {
        wake_listen(settings->state, &error), stopping,
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
            ->connect_fd};
    if (listener.wake < 0) {
        web_respond(request, 503, error->message);
        return;
    }
    MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT, 0u);
    web_respond_with(request, 200, "text/event-stream",
                     MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, next_event,
                                                       g_memdup2(&listener, sizeof listener),
                                                       listener_free));
}
