#include "base/stream.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

struct Stream {
    int fd;
    char delimiter;
    size_t max_frame_bytes;
    GString *buffer;
    size_t searched; /* Bytes known to hold no delimiter, so that a long frame stays linear. */
};

Stream *stream_new(int fd, char delimiter, size_t max_frame_bytes)
{
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){fd, delimiter, max_frame_bytes, g_string_new(NULL), 0};
    return stream;
}

void stream_free(Stream *stream)
{
    g_string_free(stream->buffer, true);
    g_free(stream);
}

bool stream_wait(int fd, short events, int64_t deadline)
{
    struct pollfd watched = {fd, events, 0};
    int ready = 0;
    do
        ready = poll(&watched, 1, clock_left_ms(deadline));
    while (ready < 0 && errno == EINTR);
    return ready > 0;
}

static bool fill(Stream *stream, int64_t deadline, GError **error)
{
    if (!stream_wait(stream->fd, POLLIN, deadline))
        return fail_as(error, ERROR_TIMEOUT, "no answer in time");
    char bytes[65536];
    ssize_t count = read(stream->fd, bytes, sizeof bytes);
    if (count > 0)
        g_string_append_len(stream->buffer, bytes, count);
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        return fail_as(error, ERROR_CLOSED, "the connection closed");
    return true;
}

char *stream_read(Stream *stream, int64_t deadline, GError **error)
{
    GString *buffer = stream->buffer;
    do {
        const char *end = memchr(buffer->str + stream->searched, stream->delimiter,
                                 buffer->len - stream->searched);
        size_t length = end ? (size_t)(end - buffer->str) : buffer->len;
        if (length > stream->max_frame_bytes) {
            fail_as(error, ERROR_TOO_BIG, "a message is longer than %zu bytes",
                    stream->max_frame_bytes);
            return NULL;
        }
        stream->searched = end ? 0 : length;
        if (end) {
            char *frame = g_strndup(buffer->str, length);
            g_string_erase(buffer, 0, (gssize)length + 1);
            return frame;
        }
    } while (fill(stream, deadline, error));
    return NULL;
}

bool stream_write(int fd, const void *bytes, size_t length, int64_t deadline, GError **error)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, (const char *)bytes + done, length - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EPIPE)
            return fail_as(error, ERROR_CLOSED, "the connection closed");
        else if (errno != EAGAIN && errno != EINTR)
            return fail_errno(error, "cannot write");
        else if (!stream_wait(fd, POLLOUT, deadline))
            return fail_as(error, ERROR_TIMEOUT, "the other end stopped reading");
    }
    return true;
}
