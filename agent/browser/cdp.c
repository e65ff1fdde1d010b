#include "browser/cdp.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/stream.h"

#include <glib-unix.h>
#include <string.h>

#define MAX_FRAME_MIB 64
#define WRITE_TIMEOUT_MS (30 * SECOND_MS)

struct Cdp {
    Fd to_browser, from_browser;
    CdpListener listener;
    void *data;
    GThread *reader;
    GCancellable *stop;
    GMutex writing;

    GMutex mutex; /* Guards the rest. */
    GCond changed;
    int last_id;
    GHashTable *waiting; /* A call's id to the cJSON * in which its caller expects the answer. */
    char *end_reason;
};

void cdp_abort(Cdp *cdp, const char *reason)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cdp->mutex);
    if (!cdp->end_reason)
        cdp->end_reason = g_strdup(reason);
    g_cond_broadcast(&cdp->changed);
}

static void dispatch(Cdp *cdp, const char *frame)
{
    g_autoptr(cJSON) message = json_parse(frame, -1, NULL);
    const char *method = json_text(message, "method");
    if (method) {
        cdp->listener(cdp, method, json_get(message, "params"), cdp->data);
        return;
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cdp->mutex);
    cJSON **answer = g_hash_table_lookup(cdp->waiting, GINT_TO_POINTER(json_int(message, "id")));
    if (answer && !*answer) {
        *answer = g_steal_pointer(&message);
        g_cond_broadcast(&cdp->changed);
    }
}

static void *read_frames(void *data)
{
    Cdp *cdp = data;
    g_autoptr(Stream) stream = stream_new(cdp->from_browser, '\0', MAX_FRAME_MIB << 20);
    GPollFD watched[2] = {{cdp->from_browser, G_IO_IN}};
    g_cancellable_make_pollfd(cdp->stop, &watched[1]);
    g_autoptr(GError) error = NULL;
    while (!error && !g_cancellable_is_cancelled(cdp->stop)) {
        g_autofree char *frame = stream_read(stream, 0, &error);
        if (frame) {
            dispatch(cdp, frame);
        } else if (error_is(error, ERROR_TIMEOUT)) {
            g_clear_error(&error);
            g_poll(watched, G_N_ELEMENTS(watched), -1);
        }
    }
    g_cancellable_release_fd(cdp->stop);
    if (error_is(error, ERROR_TOO_BIG))
        cdp_abort(cdp,
                  "the browser sent a message of more than " G_STRINGIFY(MAX_FRAME_MIB) " MiB");
    else
        cdp_abort(cdp, "the browser has stopped");
    cdp->listener(cdp, NULL, NULL, cdp->data);
    return NULL;
}

Cdp *cdp_new(int to_browser, int from_browser, CdpListener listener, void *data)
{
    Cdp *cdp = g_new(Cdp, 1);
    *cdp = (Cdp){to_browser,
                 from_browser,
                 listener,
                 data,
                 .stop = g_cancellable_new(),
                 .waiting = g_hash_table_new(NULL, NULL)};
    g_mutex_init(&cdp->writing);
    g_mutex_init(&cdp->mutex);
    g_cond_init(&cdp->changed);
    g_unix_set_fd_nonblocking(to_browser, true, NULL);
    cdp->reader = g_thread_new("cdp", read_frames, cdp);
    return cdp;
}

void cdp_free(Cdp *cdp)
{
    g_cancellable_cancel(cdp->stop);
    g_thread_join(cdp->reader);
    fd_close(&cdp->to_browser);
    fd_close(&cdp->from_browser);
    g_object_unref(cdp->stop);
    g_hash_table_unref(cdp->waiting);
    g_mutex_clear(&cdp->writing);
    g_mutex_clear(&cdp->mutex);
    g_cond_clear(&cdp->changed);
    g_free(cdp->end_reason);
    g_free(cdp);
}

static int new_id(Cdp *cdp, cJSON **answer)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cdp->mutex);
    cdp->last_id = cdp->last_id % G_MAXINT + 1;
    if (answer)
        g_hash_table_insert(cdp->waiting, GINT_TO_POINTER(cdp->last_id), answer);
    return cdp->last_id;
}

static void write_request(Cdp *cdp, int id, const char *session, const char *method, cJSON *params)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_int(request, "id", id);
    json_add_text(request, "sessionId", session);
    json_add_text(request, "method", method);
    if (params)
        cJSON_AddItemToObject(request, "params", params);
    g_autofree char *frame = json_print(request);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cdp->writing);
    /* Half a frame would spoil every later one. */
    if (!stream_write(cdp->to_browser, frame, strlen(frame) + 1, clock_deadline(WRITE_TIMEOUT_MS),
                      NULL))
        cdp_abort(cdp, "the browser has stopped");
}

void cdp_post(Cdp *cdp, const char *session, const char *method, cJSON *params)
{
    write_request(cdp, new_id(cdp, NULL), session, method, params);
}

static void wake_callers(G_GNUC_UNUSED GCancellable *cancel, Cdp *cdp)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cdp->mutex);
    g_cond_broadcast(&cdp->changed);
}

static bool await_answer(Cdp *cdp, int id, cJSON *const *answer, int64_t timeout_ms,
                         GCancellable *cancel, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cdp->mutex);
    int64_t end_us = g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
    while (!*answer && !cdp->end_reason && !g_cancellable_is_cancelled(cancel) &&
           g_cond_wait_until(&cdp->changed, &cdp->mutex, end_us))
        continue;
    g_hash_table_remove(cdp->waiting, GINT_TO_POINTER(id));
    if (*answer)
        return true;
    if (g_cancellable_is_cancelled(cancel))
        return fail_as(error, ERROR_CANCELLED, "stopped");
    if (cdp->end_reason)
        return fail_as(error, ERROR_CLOSED, "%s", cdp->end_reason);
    return fail_as(error, ERROR_TIMEOUT, "the browser gave no answer in %d s",
                   (int)(timeout_ms / SECOND_MS));
}

cJSON *cdp_call(Cdp *cdp, const char *session, const char *method, cJSON *params,
                int64_t timeout_ms, GCancellable *cancel, GError **error)
{
    g_autoptr(cJSON) answer = NULL;
    int id = new_id(cdp, &answer);
    write_request(cdp, id, session, method, params);
    gulong handler =
        cancel ? g_cancellable_connect(cancel, G_CALLBACK(wake_callers), cdp, NULL) : 0;
    bool is_answered = await_answer(cdp, id, &answer, timeout_ms, cancel, error);
    g_cancellable_disconnect(cancel, handler);
    if (!is_answered)
        return NULL;
    cJSON *result = cJSON_DetachItemFromObjectCaseSensitive(answer, "result");
    const char *refusal = json_text(answer, "error.message");
    if (!result)
        fail(error, "the browser refused %s: %s", method, refusal ? refusal : "no reason given");
    return result;
}
