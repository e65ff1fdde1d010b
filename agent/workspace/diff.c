#include "workspace/diff.h"

#include "base/clock.h"
#include "base/process.h"

#include <string.h>

#define TIMEOUT_MS (10 * SECOND_MS)
#define MAX_BYTES (256 << 20)

bool diff_can_show(GBytes *bytes)
{
    size_t size = g_bytes_get_size(bytes);
    return size == 0 || g_utf8_validate_len(g_bytes_get_data(bytes, NULL), size, NULL);
}

char *diff_hunks(GBytes *before, GBytes *after, int context_lines, GError **error)
{
    g_autofree char *unified = g_strdup_printf("--unified=%d", context_lines);
    g_auto(Fd) old =
        file_in_memory(g_bytes_get_data(before, NULL), g_bytes_get_size(before), error);
    if (old < 0)
        return NULL;
    ProcessSpec spec = {(const char *const[]){"diff", "--text", unified, "--label=a", "--label=b",
                                              "/dev/fd/3", "-", NULL},
                        (const char *const[]){"LC_ALL=C", NULL}, .fds = &old, .fd_count = 1};
    g_autoptr(ProcessResult) result = process_run(&spec, after, TIMEOUT_MS, MAX_BYTES, error);
    if (!result)
        return NULL;
    if (result->status > 1 || result->overflowed) {
        fail(error, "the two versions are too large to compare");
        return NULL;
    }
    const char *hunks = strstr(result->output->str, "@@");
    return g_strdup(hunks ? hunks : "");
}
