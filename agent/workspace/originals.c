#include "workspace/originals.h"

#include "base/clock.h"
#include "base/text.h"
#include "workspace/content.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static char *place_of(const char *path, const char *content)
{
    g_autofree char *key = g_strconcat(content, " ", path, NULL);
    g_autofree char *hash = text_hash(key, strlen(key));
    return g_build_filename(ORIGINALS_FOLDER, hash, NULL);
}

bool originals_keep(const Journal *journal, const Change *change)
{
    if (!S_ISREG(change->old_mode))
        return true;
    const char *name = NULL;
    g_auto(Fd) folder = workspace_open_parent(journal->root, change->path, false, &name, NULL);
    if (content_status(folder, name).st_nlink <= 1 && !content_is_unkept(change->old_content))
        return true;
    g_autofree char *place = place_of(change->path, change->old_content);
    mkdirat(journal->stages, ORIGINALS_FOLDER, S_IRWXU);
    unlinkat(journal->stages, place, 0);
    return linkat(folder, name, journal->stages, place, 0) == 0;
}

bool originals_take(const Journal *journal, Change *change, bool *is_altered)
{
    g_autofree char *place = place_of(change->path, change->new_content);
    g_auto(Content) kept = content_in(journal->stages, place);
    bool is_same = kept.mode == change->new_mode && text_is(kept.id, change->new_content);
    *is_altered = kept.mode && !is_same;
    if (is_same)
        change->source = g_steal_pointer(&place);
    return is_same;
}

/* Making the link set the file's change time. */
void originals_prune(const Journal *journal, int64_t before)
{
    g_auto(Fd) folder =
        workspace_open(journal->stages, ORIGINALS_FOLDER, O_RDONLY | O_DIRECTORY, NULL);
    g_auto(GStrv) names = workspace_names(folder);
    for (char **name = names; *name; name++)
        if (content_status(folder, *name).st_ctim.tv_sec < before / SECOND_MS)
            unlinkat(folder, *name, 0);
}
