#include "workspace/merge.h"

#include "workspace/diff.h"

#include <string.h>

#define MAX_BYTES (8 << 20)

/* The lines [start, end) of the base give way to text. */
typedef struct {
    guint start, end;
    GString *text;
} Hunk;

static void hunk_clear(void *hunk)
{
    g_string_free(((Hunk *)hunk)->text, true);
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

/* With its last line ended, so that adding a line does not count as changing that one. */
static char *whole_lines(GBytes *bytes, const char *line_end)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size == 0)
        return g_strdup("");
    if (size > MAX_BYTES || memchr(data, '\0', size))
        return NULL;
    return g_strdup_printf("%.*s%s", (int)size, data, data[size - 1] == '\n' ? "" : line_end);
}

static GArray *hunks_between(const char *base, const char *other)
{
    g_autoptr(GBytes) before = g_bytes_new_static(base, strlen(base));
    g_autoptr(GBytes) after = g_bytes_new_static(other, strlen(other));
    g_autofree char *diff = diff_hunks(before, after, 0, NULL);
    if (!diff)
        return NULL;
    GArray *hunks = g_array_new(false, false, sizeof(Hunk));
    g_array_set_clear_func(hunks, hunk_clear);
    GString *text = NULL;
    for (const char *line = diff; *line; line = next_line(line)) {
        if (*line == '@') { /* "@@ -first,count", where the count may be left out. */
            char *rest = NULL;
            guint first = (guint)g_ascii_strtoull(line + strlen("@@ -"), &rest, 10);
            guint count = *rest == ',' ? (guint)g_ascii_strtoull(rest + 1, NULL, 10) : 1;
            guint start = count ? first - 1 : first;
            Hunk hunk = {start, start + count, text = g_string_new(NULL)};
            g_array_append_val(hunks, hunk);
        } else if (*line == '+' && text) {
            g_string_append_len(text, line + 1, next_line(line) - line - 1);
        }
    }
    return hunks;
}

static const Hunk *hunk_at(const GArray *hunks, guint index)
{
    return index < hunks->len ? &g_array_index(hunks, Hunk, index) : NULL;
}

static GString *weave(const char *base, const GArray *ours, const GArray *theirs)
{
    g_autoptr(GString) merged = g_string_new(NULL);
    guint line = 0;
    for (guint i = 0, j = 0; i < ours->len || j < theirs->len;) {
        const Hunk *our = hunk_at(ours, i), *their = hunk_at(theirs, j), *next = NULL;
        if (our && their && our->start == their->start && our->end == their->end &&
            g_string_equal(our->text, their->text))
            next = hunk_at(ours, i++), j++;
        else if (our && (!their || our->end <= their->start))
            next = hunk_at(ours, i++);
        else if (their && (!our || their->end <= our->start))
            next = hunk_at(theirs, j++);
        else
            return NULL;
        for (; line < next->end; line++, base = next_line(base))
            if (line < next->start)
                g_string_append_len(merged, base, next_line(base) - base);
        g_string_append(merged, next->text->str);
    }
    g_string_append(merged, base);
    return g_steal_pointer(&merged);
}

GBytes *merge_edit(GBytes *base, GBytes *target, GBytes *present)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(present, &size);
    const char *line_end = size && memmem(data, size, "\r\n", 2) ? "\r\n" : "\n";
    g_autofree char *base_text = whole_lines(base, line_end);
    g_autofree char *target_text = whole_lines(target, line_end);
    g_autofree char *present_text = whole_lines(present, line_end);
    if (!base_text || !target_text || !present_text)
        return NULL;
    g_autoptr(GArray) ours = hunks_between(base_text, target_text);
    g_autoptr(GArray) theirs = hunks_between(base_text, present_text);
    GString *merged = ours && theirs ? weave(base_text, ours, theirs) : NULL;
    if (!merged)
        return NULL;
    if (size && data[size - 1] != '\n' && g_str_has_suffix(merged->str, line_end))
        g_string_truncate(merged, merged->len - strlen(line_end));
    return g_string_free_to_bytes(merged);
}
