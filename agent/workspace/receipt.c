#include "workspace/receipt.h"

#include "base/encoding.h"
#include "base/strv.h"
#include "base/text.h"
#include "workspace/workspace.h"

#include <string.h>

#define MAX_ITEMS 4
#define MAX_QUOTED_LINES 5
#define MAX_LINE_BYTES 60
#define MAX_NEW_FILE_BYTES 100 /* A short list is quoted, and a document is not. */
#define MAX_NAME_BYTES 100
#define MAX_COMPARED_BYTES (4 << 20)

static void append_shown(GString *receipt, const char *text, size_t max_bytes)
{
    g_autofree char *line = text_one_line(text, max_bytes);
    g_autofree char *revealed = text_reveal(line);
    g_string_append(receipt, revealed);
}

/* NULL for anything but a text file. */
static GStrv lines_at(Fd root, const char *path, int64_t mode)
{
    g_autoptr(GBytes) bytes =
        mode ? workspace_read(root, path, MAX_COMPARED_BYTES, NULL) : g_bytes_new("", 0);
    g_autofree char *text = bytes ? encoding_decode(bytes, NULL, NULL) : NULL;
    return text ? g_strsplit_set(text, "\n", -1) : NULL;
}

static void append_lines(GString *words, const char *sign, const GPtrArray *lines, bool quotes)
{
    if (!quotes && lines->len > 0)
        g_string_append_printf(words, "%s%s %u line%s", words->len ? ", " : "", sign, lines->len,
                               lines->len == 1 ? "" : "s");
    for (guint i = 0; quotes && i < lines->len; i++) {
        const char *line = lines->pdata[i];
        line += strspn(line, " \t");
        bool has_bullet = strchr("-*+", *line) && line[1] == ' ';
        g_string_append_printf(words, "%s%s ", words->len ? ", " : "", sign);
        append_shown(words, line + (has_bullet ? 2 : 0), MAX_LINE_BYTES);
    }
}

static char *describe(const Change *change, Fd root, Fd stages)
{
    if (!change->new_mode)
        return g_strdup("deleted");
    if (change->old_mode && text_is(change->old_content, change->new_content))
        return g_strdup("permissions changed");
    g_auto(GStrv) old = lines_at(root, change->path, change->old_mode);
    g_auto(GStrv) new = change->source ? lines_at(stages, change->source, change->new_mode) : NULL;
    g_autoptr(GString) words = g_string_new(NULL);
    if (old && new) {
        g_autoptr(GPtrArray) added = strv_surplus(new, old);
        g_autoptr(GPtrArray) removed = strv_surplus(old, new);
        bool quotes = added->len + removed->len <= MAX_QUOTED_LINES;
        append_lines(words, "+", added, quotes);
        if (!change->old_mode && (!quotes || words->len > MAX_NEW_FILE_BYTES))
            return g_strdup_printf("new, %u lines", added->len);
        append_lines(words, "−", removed, quotes);
    }
    return words->len ? text_take(&words) : g_strdup(change->old_mode ? "changed" : "new");
}

static bool is_folder(const Change *change)
{
    return S_ISDIR(change->new_mode ? change->new_mode : change->old_mode);
}

/* Leaves out folders when there are files, and the new name of a file that moved. */
static GPtrArray *worth_telling(const GPtrArray *changes)
{
    g_autoptr(GHashTable) arrivals = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_files = false;
    ARRAY_EACH (const Change, change, changes) {
        has_files |= !is_folder(change);
        if (change->moved_to)
            g_hash_table_add(arrivals, change->moved_to);
    }
    GPtrArray *told = g_ptr_array_new();
    ARRAY_EACH (Change, change, changes)
        if (!(has_files && is_folder(change)) && !g_hash_table_contains(arrivals, change->path))
            g_ptr_array_add(told, change);
    return told;
}

static void append_one(GString *receipt, const Change *change, Fd root, Fd stages)
{
    append_shown(receipt, change->path, MAX_NAME_BYTES);
    if (change->moved_to) {
        g_string_append(receipt, " → ");
        append_shown(receipt, change->moved_to, MAX_NAME_BYTES);
        return;
    }
    g_autofree char *words = describe(change, root, stages);
    g_string_append_printf(receipt, "%s: %s", is_folder(change) ? "/" : "", words);
}

static void append_counts(GString *receipt, Change *const *changes, guint count)
{
    static const char *const verbs[] = {"new", "changed", "moved", "deleted"};
    guint counts[G_N_ELEMENTS(verbs)] = {0};
    for (guint i = 0; i < count; i++)
        counts[!changes[i]->old_mode  ? 0
               : changes[i]->new_mode ? 1
               : changes[i]->moved_to ? 2
                                      : 3]++;
    const char *separator = "";
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (counts[i]) {
            g_string_append_printf(receipt, "%s%u %s", separator, counts[i], verbs[i]);
            separator = ", ";
        }
    }
}

/* How many of the changes, from the first on, lie in its top folder. */
static guint count_neighbours(Change *const *changes, guint count)
{
    size_t length = strcspn(changes[0]->path, "/") + 1;
    guint same = 1;
    while (same < count && strncmp(changes[0]->path, changes[same]->path, length) == 0)
        same++;
    return same;
}

char *receipt_for(const GPtrArray *changes, Fd root, Fd stages)
{
    g_autoptr(GPtrArray) told = worth_telling(changes);
    g_autoptr(GString) receipt = g_string_new(NULL);
    for (guint i = 0, items = 0, taken; i < told->len; i += taken, items++) {
        Change *const *rest = (Change *const *)told->pdata + i;
        taken = told->len > MAX_ITEMS ? count_neighbours(rest, told->len - i) : 1;
        g_string_append(receipt, items ? "; " : "");
        if (items == MAX_ITEMS) {
            g_string_append(receipt, "other files: ");
            append_counts(receipt, rest, taken = told->len - i);
        } else if (taken > 1) {
            g_autofree char *folder = g_strndup(rest[0]->path, strcspn(rest[0]->path, "/"));
            append_shown(receipt, folder, MAX_NAME_BYTES);
            g_string_append(receipt, "/: ");
            append_counts(receipt, rest, taken);
        } else {
            append_one(receipt, rest[0], root, stages);
        }
    }
    return text_take(&receipt);
}
