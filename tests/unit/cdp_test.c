#include "browser/cdp.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/stream.h"

#include "table.h"

#include <glib-unix.h>
#include <signal.h>
#include <string.h>

typedef struct {
    const char *name;
    size_t answer_bytes; /* 0 for no answer. */
    int64_t timeout_ms;
    ErrorCode code;
    const char *complaint;
} Case;

static const Case cases[] = {
    {"longest-answer", 64 << 20, 5 * MINUTE_MS},
    {"too-long", (64 << 20) + 1, 5 * MINUTE_MS, ERROR_CLOSED,
     "the browser sent a message of more than 64 MiB"},
    {"no-answer", 0, 10, ERROR_TIMEOUT, "the browser gave no answer in 0 s"},
};

typedef struct {
    const Case *row;
    int requests[2], answers[2];
} Browser;

static void *answer(void *data)
{
    static const char start[] = "{\"id\":1,\"result\":{}}";
    const Browser *browser = data;
    size_t size = browser->row->answer_bytes;
    if (!size || !stream_wait(browser->requests[0], G_IO_IN, NEVER))
        return NULL;
    g_autofree char *frame = g_strnfill(size, ' ');
    memcpy(frame, start, sizeof start - 1);
    stream_write(browser->answers[1], frame, size + 1, NEVER, NULL);
    return NULL;
}

static void ignore(G_GNUC_UNUSED Cdp *cdp, G_GNUC_UNUSED const char *method,
                   G_GNUC_UNUSED const cJSON *params, G_GNUC_UNUSED void *data)
{
}

static void check_case(const void *data)
{
    Browser browser = {data};
    g_assert_true(g_unix_open_pipe(browser.requests, FD_CLOEXEC, NULL));
    g_assert_true(g_unix_open_pipe(browser.answers, FD_CLOEXEC, NULL));
    Cdp *cdp = cdp_new(browser.requests[1], browser.answers[0], ignore, NULL);
    GThread *thread = g_thread_new("browser", answer, &browser);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) result =
        cdp_call(cdp, NULL, "A.b", NULL, browser.row->timeout_ms, NULL, &error);
    g_assert_cmpstr(error ? error->message : NULL, ==, browser.row->complaint);
    g_assert_true(error ? error_is(error, browser.row->code) : cJSON_IsObject(result));
    cdp_free(cdp);
    g_thread_join(thread);
    fd_close(&browser.requests[0]);
    fd_close(&browser.answers[1]);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/cdp", cases, check_case);
    return g_test_run();
}
