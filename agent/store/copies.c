#include "store/copies.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "store/notices.h"
#include "store/restore.h"
#include "store/snapshot.h"
#include "store/sql.h"
#include "store/variables.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define VARIABLE_DAMAGE "store.damage" /* What the latest verification found, if anything. */
#define KEPT_COPIES 3
#define PARTIAL "partial"

static char *path_in_copies(const char *state, const char *name)
{
    return g_build_filename(state, DB_COPIES_FOLDER, name, NULL);
}

/* Newest first. A name is a serial number and a date, so that a wrong clock cannot reorder them. */
static GPtrArray *list_copies(const char *state)
{
    g_autofree char *path = path_in_copies(state, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GPtrArray *copies = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (g_ascii_isdigit(*name) && strchr(name, '_'))
            g_ptr_array_add(copies, path_in_copies(state, name));
    g_ptr_array_sort(copies, strv_descending);
    return copies;
}

const char *copies_day(const char *folder)
{
    return strrchr(folder, '_') + 1;
}

/* Also removes the part of a copy that a kill has left. */
static Fd take_lock(const char *state, int64_t wait_ms, GError **error)
{
    g_autofree char *path = g_build_filename(state, "copies.lock", NULL);
    g_autofree char *partial = path_in_copies(state, PARTIAL);
    Fd lock = lock_take(path, wait_ms, error);
    if (lock >= 0)
        file_remove_tree(partial, NULL);
    return lock;
}

/* Opening a folder whose database is gone would make an empty one. */
static Db *open_copy(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, DB_FILE, NULL);
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0 ? db_open(folder, NULL) : NULL;
}

static bool write_verified(Db *db, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, DB_FILE, NULL);
    if (!file_make_folder(folder, error) || !snapshot_write(db, path, error))
        return false;
    g_autoptr(Db) copy = open_copy(folder);
    return (copy && db_verify(copy, NULL)) || fail(error, "the copy in %s is not sound", folder);
}

/* A copy must never be what fills the disk. */
static bool check_room(Db *db, GError **error)
{
    uint64_t size = (uint64_t)sql_int(
        db, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", NULL);
    return file_free_bytes(db->path) > 3 * size ||
           fail(error, "the disk has too little room for a copy of the database");
}

/* The oldest of those that a wrong clock dated ahead, or else of all. */
static guint least_needed(const GPtrArray *copies, const char *today)
{
    for (guint i = copies->len; i-- > 0;)
        if (strcmp(copies_day(copies->pdata[i]), today) > 0)
            return i;
    return copies->len - 1;
}

static bool add_copy(Db *db, const char *state, int64_t now, GError **error)
{
    g_auto(Fd) lock = take_lock(state, MINUTE_MS, error);
    if (lock < 0)
        return false;
    g_autoptr(GPtrArray) copies = list_copies(state);
    int64_t serial =
        copies->len ? g_ascii_strtoll(strrchr(copies->pdata[0], '/') + 1, NULL, 10) : 0;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *day = clock_format(now, utc, "%F");
    /* After a wrong clock, today's copy need not be the newest. */
    ARRAY_EACH (const char, copy, copies)
        if (text_is(copies_day(copy), day))
            return true;
    g_autofree char *name = g_strdup_printf("%06" G_GINT64_FORMAT "_%s", serial + 1, day);
    g_autofree char *partial = path_in_copies(state, PARTIAL), *whole = path_in_copies(state, name);
    if (!check_room(db, error) || !write_verified(db, partial, error) ||
        !(rename(partial, whole) == 0 || fail_errno(error, "cannot rename %s", partial))) {
        file_remove_tree(partial, NULL);
        return false;
    }
    while (copies->len >= KEPT_COPIES) {
        g_autofree char *spare = g_ptr_array_steal_index(copies, least_needed(copies, day));
        file_remove_tree(spare, NULL);
    }
    return true;
}

bool copies_keep_daily(Db *db, int64_t now)
{
    g_autofree char *state = g_path_get_dirname(db->path);
    g_autoptr(GError) problem = NULL, damage = NULL;
    /* A sound copy vouches for its original, which is therefore read again only without one. That
     * takes a connection of its own, since one that has failed stays failed. */
    if (!add_copy(db, state, now, &problem)) {
        g_autoptr(Db) reader = db_open(state, &damage);
        if (reader)
            db_verify(reader, &damage);
        log_warn("no daily copy was made: %s", (damage ? damage : problem)->message);
    }
    bool is_damaged = damage && error_is(damage, ERROR_DAMAGED);
    if (variable_set_text(db, VARIABLE_DAMAGE, is_damaged ? damage->message : NULL) && is_damaged)
        notice_add(db, "My database is damaged. Run `cronclaw doctor`, which offers a sound copy.",
                   NULL);
    return !damage;
}

bool copies_erase(Db *db, void (*erase)(Db *copy, const void *data), const void *data)
{
    g_autofree char *state = g_path_get_dirname(db->path);
    g_auto(Fd) lock = take_lock(state, 0, NULL);
    g_autoptr(GPtrArray) copies = list_copies(state);
    for (guint i = 0; lock >= 0 && i < copies->len; i++) {
        g_autoptr(Db) copy = open_copy(copies->pdata[i]);
        if (copy)
            erase(copy, data);
        if (!(copy && db_check(copy, NULL)) && !file_remove_tree(copies->pdata[i], NULL))
            return false;
    }
    return lock >= 0;
}

char *copies_newest(const char *state_folder)
{
    g_autoptr(GPtrArray) copies = list_copies(state_folder);
    for (guint i = 0; i < copies->len; i++) {
        g_autoptr(Db) copy = open_copy(copies->pdata[i]);
        if (copy && db_verify(copy, NULL))
            return g_strdup(copies->pdata[i]);
    }
    return NULL;
}

static bool prepare_replacement(const char *copy, const char *folder, GError **error)
{
    g_autoptr(Db) source = copy ? db_open(copy, error) : NULL;
    if (copy && (!source || !write_verified(source, folder, error)))
        return false;
    g_autoptr(Db) db = db_open(folder, error);
    return db && restore_mark(db, error);
}

static bool move_entry(const char *from_folder, const char *to_folder, const char *name,
                       GError **error)
{
    g_autofree char *from = g_build_filename(from_folder, name, NULL);
    g_autofree char *to = g_build_filename(to_folder, name, NULL);
    return rename(from, to) == 0 || errno == ENOENT || fail_errno(error, "cannot move %s", from);
}

char *copies_put_back(const char *state_folder, const char *copy, GError **error)
{
    /* An empty database would have the last two deleted, as files that it does not know. */
    const char *const replaced[] = {
        DB_FILE, DB_FILE "-wal", DB_FILE "-shm", copy ? NULL : "media", "checkpoints.git", NULL};
    g_auto(Fd) lock = take_lock(state_folder, MINUTE_MS, error);
    g_autofree char *partial = path_in_copies(state_folder, PARTIAL);
    g_autofree char *aside = g_build_filename(state_folder, "damaged-XXXXXX", NULL);
    if (lock < 0 || !prepare_replacement(copy, partial, error) ||
        !(g_mkdtemp(aside) || fail_errno(error, "cannot create %s", aside)))
        return NULL;
    for (const char *const *name = replaced; *name; name++)
        if (!move_entry(state_folder, aside, *name, error))
            return NULL;
    return move_entry(partial, state_folder, DB_FILE, error) ? g_steal_pointer(&aside) : NULL;
}
