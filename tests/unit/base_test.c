#include "base/clock.h"
#include "base/json.h"
#include "base/process.h"
#include "base/secret.h"
#include "base/stream.h"
#include "base/text.h"

#include "table.h"

#include <glib-unix.h>
#include <signal.h>
#include <string.h>

typedef struct {
    const char *name, *given, *expected;
} Case;

static const Case json_strings[] = {
    {"pair", "\"\\ud83d\\ude00\"", "😀"},        {"cut-emoji", "\"a\\ud83d b\"", "a\uFFFD b"},
    {"lone-low-half", "\"\\ude00\"", "\uFFFD"}, {"nul", "\"a\\u0000b\"", "a\uFFFDb"},
    {"bad-byte", "\"a\xff\"", "a\uFFFD"},       {"escaped-backslash", "\"\\\\ud83d\"", "\\ud83d"},
    {"bad-escape", "\"a\\uZZZZ\"", NULL},       {"trailing-junk", "\"a\" x", NULL},
};

static void check_json(const void *data)
{
    const Case *row = data;
    g_autoptr(cJSON) json = json_parse(row->given, -1, NULL);
    g_assert_cmpstr(cJSON_GetStringValue(json), ==, row->expected);
}

static void json_keeps_large_ids_and_case(void)
{
    g_autoptr(cJSON) json = json_parse("{\"A\":1,\"a\":{\"id\":-4503599627370495}}", -1, NULL);
    g_autoptr(cJSON) copy = cJSON_CreateObject();
    json_add_int(copy, "id", json_int(json, "a.id"));
    g_autofree char *printed = json_print(copy);
    g_assert_cmpstr(printed, ==, "{\"id\":-4503599627370495}");
}

static const Case secrets[] = {
    {"registered", "key is correct-horse.", "key is [redacted]."},
    {"api-key", "sk-ant-0123456789abcdefgh", "[redacted]"},
    {"bot-token", "/bot123456789:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA/getMe",
     "/bot[redacted]/getMe"},
    {"bearer", "-H 'Authorization: Bearer abcdef123456'", "-H 'Authorization: Bearer [redacted]'"},
    {"assignment", "DB_PASSWORD=hunter22 run", "DB_PASSWORD=[redacted] run"},
    {"json", "{\"token\":\"abcd1234\"}", "{\"token\":\"[redacted]\"}"},
    {"url", "https://marta:hunter22@example.com/", "https://marta:[redacted]@example.com/"},
    {"beyond-ascii", "password=voilà-tout end", "password=[redacted] end"},
    {"before-a-letter", "sk-ant-0123456789abcdefghé", "[redacted]é"},
    {"prose", "the secret to a good token: patience", "the secret to a good token: patience"},
};

static void check_secret(const void *data)
{
    const Case *row = data;
    g_autofree char *redacted = secret_redact(row->given);
    g_assert_cmpstr(redacted, ==, row->expected);
}

static const Case lines[] = {
    {"controls", " a\n\033[2Jb\t", "a [2Jb"},
    {"cut-between-characters", "ééééééééé", "ééé…"},
    {"exact-fit", "0123456789", "0123456789"},
};

static void check_line(const void *data)
{
    const Case *row = data;
    g_autofree char *line = text_one_line(row->given, 10);
    g_assert_cmpstr(line, ==, row->expected);
}

/* Sorting the marks, as normalizing does, would not end within the suite's time. */
static void folds_a_tower_of_accents(void)
{
    g_autoptr(GString) tower = g_string_new("É");
    for (int i = 0; i < 500000; i++)
        g_string_append(tower, "\u0301\u0316\u302E\u1B44");
    g_autofree char *folded = text_fold(tower->str);
    g_assert_cmpstr(folded, ==, "e");
}

static ProcessResult *run_script(const char *script, GBytes *input, int64_t timeout_ms)
{
    const char *argv[] = {"sh", "-c", script, NULL};
    return process_run(&(ProcessSpec){argv}, input, timeout_ms, 1 << 20, NULL);
}

static void process_passes_more_than_a_pipe_holds(void)
{
    g_autoptr(GBytes) input = g_bytes_new_take(g_strnfill(500000, 'x'), 500000);
    g_autoptr(ProcessResult) result = run_script("cat; echo oops >&2; exit 3", input, MINUTE_MS);
    g_assert_cmpuint(result->output->len, ==, 500000);
    g_assert_cmpstr(result->errors->str, ==, "oops\n");
    g_assert_cmpint(result->status, ==, 3);
}

static void process_is_bounded(void)
{
    g_autoptr(ProcessResult) slow = run_script("sleep 600", NULL, 50);
    g_assert_true(slow->timed_out);
    g_autoptr(ProcessResult) loud = run_script("yes", NULL, MINUTE_MS);
    g_assert_true(loud->overflowed);
    g_autoptr(ProcessResult) parent = run_script("sleep 600 & echo left", NULL, MINUTE_MS);
    g_assert_false(parent->timed_out);
    g_assert_cmpstr(parent->output->str, ==, "left\n");
}

static void expect_frame(Stream *stream, const char *expected, ErrorCode code)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *frame = stream_read(stream, 0, &error);
    g_assert_cmpstr(frame, ==, expected);
    g_assert_true(expected || error_is(error, code));
}

static void stream_gives_only_whole_frames(void)
{
    int ends[2];
    g_assert_true(g_unix_open_pipe(ends, FD_CLOEXEC, NULL));
    g_autoptr(Stream) stream = stream_new(ends[0], '\n', 8);
    g_assert_true(stream_write(ends[1], "one\ntw", 6, NEVER, NULL));
    expect_frame(stream, "one", ERROR_FAILED);
    expect_frame(stream, NULL, ERROR_TIMEOUT);
    g_assert_true(stream_write(ends[1], "o\nfar too long", 14, NEVER, NULL));
    expect_frame(stream, "two", ERROR_FAILED);
    expect_frame(stream, NULL, ERROR_TOO_BIG);
    fd_close(&ends[0]);
    g_autoptr(GError) error = NULL;
    g_assert_false(stream_write(ends[1], "x", 1, NEVER, &error));
    g_assert_true(error_is(error, ERROR_CLOSED));
    fd_close(&ends[1]);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    g_test_init(&argc, &argv, NULL);
    secret_register("correct-horse");
    ADD_TABLE("/json", json_strings, check_json);
    ADD_TABLE("/secret", secrets, check_secret);
    ADD_TABLE("/one-line", lines, check_line);
    g_test_add_func("/json/large-ids-and-case", json_keeps_large_ids_and_case);
    g_test_add_func("/fold/tower-of-accents", folds_a_tower_of_accents);
    g_test_add_func("/process/more-than-a-pipe-holds", process_passes_more_than_a_pipe_holds);
    g_test_add_func("/process/bounded", process_is_bounded);
    g_test_add_func("/stream/whole-frames", stream_gives_only_whole_frames);
    return g_test_run();
}
