#include "workspace/turn_diff.h"

#include "base/text.h"
#include "store/changes.h"
#include "workspace/blobs.h"
#include "workspace/content.h"
#include "workspace/diff.h"

#define MAX_DIFF_BYTES (1 << 20)
#define MAX_FILES_IN_DIFF 200

static char *describe(Blobs *blobs, const Change *change, GError **error)
{
    if (content_is_unkept(change->old_content) || content_is_unkept(change->new_content))
        return g_strdup("No copy was kept\n");
    g_autoptr(GBytes) before = blobs_read(blobs, change->old_content, error);
    g_autoptr(GBytes) after = before ? blobs_read(blobs, change->new_content, error) : NULL;
    if (!after)
        return NULL;
    return diff_can_show(before) && diff_can_show(after) ? diff_hunks(before, after, 2, error)
                                                         : g_strdup("Binary files differ\n");
}

char *turn_diff(Db *db, const Settings *settings, int64_t turn_id, GError **error)
{
    g_autoptr(Blobs) blobs = blobs_new(settings);
    g_autoptr(GPtrArray) changes = changes_of_turn(db, turn_id);
    g_autoptr(GString) diff = g_string_new(NULL);
    for (guint i = 0; i < changes->len && diff->len <= MAX_DIFF_BYTES; i++) {
        const Change *change = changes->pdata[i];
        if (i == MAX_FILES_IN_DIFF) {
            g_string_append_printf(diff, "… and %u more\n", changes->len - i);
            break;
        }
        g_autofree char *hunks = describe(blobs, change, error);
        if (!hunks)
            return NULL;
        g_autofree char *name = text_one_line(change->path, 1024);
        g_string_append_printf(diff, "--- %s\n+++ %s\n", change->old_mode ? name : "/dev/null",
                               change->new_mode ? name : "/dev/null");
        if (change->old_mode && change->new_mode && change->old_mode != change->new_mode)
            g_string_append_printf(diff, "old mode %o\nnew mode %o\n", (unsigned)change->old_mode,
                                   (unsigned)change->new_mode);
        g_string_append(diff, hunks);
    }
    return text_clip(diff->str, MAX_DIFF_BYTES);
}
