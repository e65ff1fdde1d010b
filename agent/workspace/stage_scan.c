/* In an overlay's upper folder, a device stands for a deleted entry, and an opaque folder hides all
 * that was below it. A whole copy is read as one opaque folder. */
#include "workspace/stage_scan.h"

#include "base/text.h"
#include "workspace/content.h"
#include "workspace/sandbox/disk.h"
#include "workspace/sandbox/overlay.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/xattr.h>

#define MAX_DEPTH 128
#define MAX_PATH_BYTES (PATH_MAX - 64) /* Leaves room for the stage's own name. */

typedef struct {
    GPtrArray *changes;
    Blobs *blobs;
    char *upper_name;                    /* As the folder of stages has it. */
    int64_t begun_ns, copied_ns, now_ns; /* By the file system's clock. */
    uint64_t new_bytes, old_bytes, max_old_bytes;
} Scan;

/* One folder as the command left it and as the workspace has it. Either may be -1. */
typedef struct {
    Fd upper, lower;
    const char *path;
    bool is_opaque;
    int depth;
} Place;

static int64_t changed_at(const struct stat *status)
{
    return status->st_ctim.tv_sec * SECOND_NS + status->st_ctim.tv_nsec;
}

/* A time after the present was set by a wrong clock. */
static bool is_fresh(const Scan *scan, const struct stat *lower)
{
    return changed_at(lower) > scan->begun_ns && changed_at(lower) <= scan->now_ns;
}

static bool is_keepable(mode_t mode)
{
    return S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode);
}

/* In a copy: what the command has not touched, and what someone else has made since. */
static bool is_untouched(const Scan *scan, const struct stat *upper, const struct stat *lower)
{
    if (!scan->copied_ns || !lower->st_mode || changed_at(upper) > scan->copied_ns ||
        S_ISDIR(upper->st_mode) || S_ISDIR(lower->st_mode))
        return false;
    g_autofree char *upper_stamp = content_stamp(upper), *lower_stamp = content_stamp(lower);
    return is_fresh(scan, lower) ||
           (upper->st_mode == lower->st_mode && text_is(upper_stamp, lower_stamp));
}

/* What a command leaves must be readable for undo, and loses its set-id bits. */
static bool tame_mode(Fd folder, const char *name, mode_t mode, mode_t old_mode)
{
    mode_t tame = S_ISDIR(mode) ? mode | S_IRUSR | S_IXUSR : (mode & ~(mode_t)07000) | S_IRUSR;
    return !(S_ISDIR(mode) || S_ISREG(mode)) || tame == mode || mode == old_mode ||
           fchmodat(folder, name, tame & ALLPERMS, 0) == 0;
}

static bool check_size(Scan *scan, const Content *old, const struct stat *upper, GError **error)
{
    scan->new_bytes += S_ISREG(upper->st_mode) ? (uint64_t)upper->st_size : 0;
    scan->old_bytes += old->bytes ? g_bytes_get_size(old->bytes) : 0;
    if (scan->new_bytes > DISK_MAX_WRITTEN_BYTES)
        return fail(error, "it wrote more than %d MiB", DISK_MAX_WRITTEN_BYTES >> 20);
    return scan->old_bytes <= scan->max_old_bytes ||
           fail(error, "/undo can keep only %d MiB of what one command replaces or deletes",
                (int)(scan->max_old_bytes >> 20));
}

static bool compare(Scan *scan, const Place *place, const char *name, const char *path,
                    const struct stat *upper, const struct stat *lower, GError **error)
{
    g_auto(Content) old = content_in(place->lower, name);
    g_auto(Content) new = content_in(is_keepable(upper->st_mode) ? place->upper : -1, name);
    if (old.mode == new.mode && text_is(old.id, new.id))
        return true;
    if (is_fresh(scan, lower))
        return fail(error, "%s was changed meanwhile; look at it and try again", path);
    if (content_is_unkept(old.id))
        return fail(error,
                    "%s is read-only, because /undo cannot bring back what is larger than %d MiB "
                    "or not a readable file",
                    path, BLOB_MAX_BYTES >> 20);
    if (!check_size(scan, &old, upper, error))
        return false;
    bool has_source = new.mode && !S_ISDIR(new.mode);
    Change change = {.path = g_strdup(path),
                     .old_mode = old.mode,
                     .new_mode = new.mode,
                     .old_content = g_steal_pointer(&old.id),
                     .new_content = g_steal_pointer(&new.id),
                     .old_time = old.time,
                     .new_time = new.time,
                     .old_stamp = g_steal_pointer(&old.stamp),
                     .source = has_source ? g_build_filename(scan->upper_name, path, NULL) : NULL};
    g_ptr_array_add(scan->changes, g_memdup2(&change, sizeof change));
    return !scan->blobs || ((!old.bytes || blobs_add(scan->blobs, old.bytes, error)) &&
                            (!new.bytes || blobs_add(scan->blobs, new.bytes, error)));
}

static bool open_folder(Fd parent, const char *name, mode_t mode, Fd *folder, GError **error)
{
    return !S_ISDIR(mode) ||
           (*folder = workspace_open(parent, name, O_RDONLY | O_DIRECTORY, error)) >= 0;
}

static bool scan_folder(Scan *scan, const Place *place, GError **error);

static bool scan_entry(Scan *scan, const Place *place, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(place->path, name, NULL);
    struct stat upper = content_status(place->upper, name);
    struct stat lower = content_status(place->lower, name);
    if (is_untouched(scan, &upper, &lower))
        return true;
    if (place->depth > MAX_DEPTH || strlen(path) > MAX_PATH_BYTES)
        return fail(error, "/undo reaches only %d folders deep, and paths of %d bytes", MAX_DEPTH,
                    MAX_PATH_BYTES);
    if (!tame_mode(place->upper, name, upper.st_mode, lower.st_mode))
        return fail_errno(error, "cannot change the mode of %s", path);
    g_auto(Fd) upper_folder = -1, lower_folder = -1;
    if (!compare(scan, place, name, path, &upper, &lower, error) ||
        !open_folder(place->upper, name, upper.st_mode, &upper_folder, error) ||
        !open_folder(place->lower, name, lower.st_mode, &lower_folder, error))
        return false;
    char mark = 0;
    bool is_opaque = place->is_opaque || upper_folder < 0 ||
                     (fgetxattr(upper_folder, "user.overlay.opaque", &mark, 1) == 1 && mark == 'y');
    return scan_folder(
        scan, &(Place){upper_folder, lower_folder, path, is_opaque, place->depth + 1}, error);
}

static bool scan_folder(Scan *scan, const Place *place, GError **error)
{
    g_auto(GStrv) written = workspace_names(place->upper);
    for (char **name = written; *name; name++)
        if (!scan_entry(scan, place, *name, error))
            return false;
    g_auto(GStrv) hidden = workspace_names(place->is_opaque ? place->lower : -1);
    for (char **name = hidden; *name; name++)
        if (!content_status(place->upper, *name).st_mode && !scan_entry(scan, place, *name, error))
            return false;
    return true;
}

GPtrArray *stage_scan(Fd root, const char *stage_folder, Blobs *blobs, GError **error)
{
    g_autoptr(GPtrArray) changes = changes_new();
    g_auto(Fd) stage = open(stage_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat begun = content_status(stage, STAGE_BEGUN);
    if (!begun.st_mode)
        return g_steal_pointer(&changes);
    fchmod(stage, S_IRWXU); /* Sets its change time. */
    struct stat now = content_status(stage, "."), copied = content_status(stage, STAGE_COPIED);
    g_autofree char *name = g_path_get_basename(stage_folder);
    g_autofree char *upper_name = g_build_filename(name, OVERLAY_UPPER, NULL);
    Scan scan = {changes,
                 blobs,
                 upper_name,
                 changed_at(&begun),
                 changed_at(&copied),
                 changed_at(&now),
                 .max_old_bytes = MIN(DISK_MAX_WRITTEN_BYTES, file_free_bytes(stage_folder) / 2)};
    g_auto(Fd) upper = workspace_open(stage, OVERLAY_UPPER, O_RDONLY | O_DIRECTORY, error);
    if (upper < 0 || !scan_folder(&scan, &(Place){upper, root, "", copied.st_mode != 0}, error))
        return NULL;
    changes_sort(changes);
    changes_find_moves(changes);
    return g_steal_pointer(&changes);
}
