#include "workspace/ledger.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/text.h"
#include "store/variables.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define MAX_ENTRIES 500000
#define MAX_DEPTH 128
#define UNKEPT "?"
#define NS_PER_MS INT64_C(1000000)
#define VARIABLE_FILE "checkpoint_file" /* The one that the latest checkpoint is narrowed to. */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

typedef struct {
    Ledger *ledger;
    GHashTable *unseen;  /* What is left of the stored entries. */
    GPtrArray *changed;  /* Entries, borrowed. */
    GPtrArray *restated; /* Those to store that may not have changed. */
    GPtrArray *late;     /* Changed after the call had died. */
    GString *path;
    int64_t began_ns, died_ns; /* By the file system's clock. */
} Scan;

static void scan_clear(Scan *scan)
{
    g_hash_table_unref(scan->unseen);
    g_ptr_array_unref(scan->changed);
    g_ptr_array_unref(scan->restated);
    g_ptr_array_unref(scan->late);
    g_string_free(scan->path, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static GHashTable *new_entry_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)entry_free);
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000 * NS_PER_MS + (uint64_t)time.tv_nsec);
}

static int64_t last_sign_of_life(const Ledger *ledger)
{
    struct stat status;
    return fstat(ledger->lock, &status) == 0 ? nanoseconds(status.st_ctim) : 0;
}

void ledger_show_life(const Ledger *ledger)
{
    fchmod(ledger->lock, 0600);
}

bool ledger_is_unkept(const char *content)
{
    return g_str_has_prefix(content, UNKEPT);
}

void ledger_look_at(Ledger *ledger, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        g_hash_table_add(ledger->scope, g_strndup(path, (size_t)(slash - path)));
    g_hash_table_add(ledger->scope, g_strdup(path));
}

static void look_at_write_of(Ledger *ledger, const char *file)
{
    if (!file)
        return;
    const char *slash = strrchr(file, '/');
    g_autofree char *partial =
        g_strdup_printf("%.*s" WORKSPACE_PARTIAL, slash ? (int)(slash + 1 - file) : 0, file);
    ledger_look_at(ledger, file);
    ledger_look_at(ledger, partial);
}

static bool is_in_scope(const Ledger *ledger, const char *path)
{
    return g_hash_table_size(ledger->scope) == 0 || g_hash_table_contains(ledger->scope, path);
}

static GBytes *read_content(const Scan *scan, Fd folder, const char *name, mode_t mode)
{
    if (scan->path->len >= PATH_MAX)
        return NULL;
    if (S_ISREG(mode))
        return workspace_read(folder, name, BLOB_MAX_BYTES, NULL, NULL);
    char target[PATH_MAX];
    ssize_t length = readlinkat(folder, name, target, sizeof target);
    return length > 0 ? g_bytes_new(target, (size_t)length) : NULL;
}

/* Gives the entry its content, and returns false only when git fails. */
static bool keep_file(Scan *scan, Fd folder, const char *name, const struct stat *status,
                      Entry *entry, GError **error)
{
    char stamp[80];
    g_snprintf(stamp, sizeof stamp, "%jx %jx %jx %jx", (uintmax_t)status->st_ino,
               (uintmax_t)status->st_size, (uintmax_t)nanoseconds(status->st_mtim),
               (uintmax_t)nanoseconds(status->st_ctim));
    if (text_is(stamp, entry->stamp))
        return true;
    /* A file may change again within one tick of the clock, so a fresh stamp proves nothing. */
    text_replace(&entry->stamp, nanoseconds(status->st_ctim) < scan->began_ns ? stamp : "");
    g_ptr_array_add(scan->restated, entry);

    g_autoptr(GBytes) bytes = read_content(scan, folder, name, status->st_mode);
    g_autofree char *content = bytes ? blob_id(bytes) : g_strconcat(UNKEPT, stamp, NULL);
    if (text_is(content, entry->content))
        return true;
    text_replace(&entry->content, content);
    entry->mode = 0; /* Makes it differ. */
    return !bytes || blobs_add(scan->ledger->blobs, bytes, error);
}

static Entry *take_entry(Scan *scan)
{
    Entry *entry = g_hash_table_lookup(scan->unseen, scan->path->str);
    if (entry)
        g_hash_table_steal(scan->unseen, entry->path);
    else
        entry = g_memdup2(&(Entry){g_strdup(scan->path->str)}, sizeof(Entry));
    g_hash_table_insert(scan->ledger->entries, entry->path, entry);
    return entry;
}

static DIR *open_folder(Fd parent, const char *name)
{
    g_auto(Fd) fd = workspace_open(parent, name, O_RDONLY | O_DIRECTORY, NULL);
    DIR *folder = fd >= 0 && faccessat(fd, ".", X_OK, 0) == 0 ? fdopendir(fd) : NULL;
    if (folder)
        fd = -1;
    return folder;
}

/* What holds for everything in a folder. */
typedef struct {
    int depth;
    bool was_hidden; /* It was unreadable, so what comes to light is not new. */
    bool is_late;    /* It appeared after the call had died, perhaps moved in with older files. */
} Place;

static bool scan_folder(Scan *scan, DIR *folder, Place place, GError **error);

static void note_folder(Entry *entry, bool is_readable)
{
    const char *content = is_readable ? "" : UNKEPT;
    if (text_is(entry->content, content))
        return;
    text_replace(&entry->content, content);
    text_replace(&entry->stamp, "");
    entry->mode = 0; /* Makes it differ. */
}

static bool scan_entry(Scan *scan, Fd parent, const char *name, Place place, GError **error)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    if (g_hash_table_size(scan->ledger->entries) == MAX_ENTRIES)
        return fail_as(error, ERROR_TOO_BIG, "the workspace has more than %d files; remove some",
                       MAX_ENTRIES);
    Entry *entry = take_entry(scan);
    bool was_folder = S_ISDIR(entry->mode);
    bool is_late = place.is_late || nanoseconds(status.st_ctim) > scan->died_ns;
    Place inside = {place.depth + 1,
                    place.was_hidden || (was_folder && ledger_is_unkept(entry->content)),
                    is_late && !was_folder};
    g_autoptr(DIR) folder =
        S_ISDIR(status.st_mode) && place.depth < MAX_DEPTH ? open_folder(parent, name) : NULL;
    if (S_ISDIR(status.st_mode))
        note_folder(entry, folder != NULL);
    else if (!keep_file(scan, parent, name, &status, entry, error))
        return false;
    if (entry->mode != status.st_mode) {
        entry->mode = status.st_mode;
        g_ptr_array_add(place.was_hidden ? scan->restated
                        : is_late        ? scan->late
                                         : scan->changed,
                        entry);
    }
    return !folder || scan_folder(scan, folder, inside, error);
}

static bool scan_folder(Scan *scan, DIR *folder, Place place, GError **error)
{
    if (place.depth > 0)
        g_string_append_c(scan->path, '/');
    size_t length = scan->path->len;
    for (const struct dirent *item; (item = readdir(folder));) {
        if (text_is(item->d_name, ".") || text_is(item->d_name, ".."))
            continue;
        g_string_append(g_string_truncate(scan->path, length), item->d_name);
        if (is_in_scope(scan->ledger, scan->path->str) &&
            !scan_entry(scan, dirfd(folder), item->d_name, place, error))
            return false;
    }
    return true;
}

static void save_entries(Db *db, const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++)
        entry_save(db, entries->pdata[i]);
}

static bool save_scan(Scan *scan, int64_t checkpoint_id, GError **error)
{
    Db *db = scan->ledger->db;
    GHashTableIter gone;
    g_hash_table_iter_init(&gone, scan->unseen);
    for (Entry *entry; g_hash_table_iter_next(&gone, NULL, (void **)&entry);) {
        if (!is_in_scope(scan->ledger, entry->path)) {
            g_hash_table_iter_steal(&gone);
            g_hash_table_insert(scan->ledger->entries, entry->path, entry);
            continue;
        }
        entry->mode = 0;
        text_replace(&entry->content, "");
        g_ptr_array_add(scan->changed, entry);
    }
    g_autoptr(Transaction) transaction = db_begin(db);
    if (checkpoint_id) {
        for (guint i = 0; i < scan->changed->len; i++)
            checkpoint_row_add_change(db, checkpoint_id, scan->changed->pdata[i]);
        /* What the call left there is unknown, so undo will take the file for the owner's. */
        for (guint i = 0; i < scan->late->len; i++) {
            const Entry *entry = scan->late->pdata[i];
            checkpoint_row_add_change(db, checkpoint_id,
                                      &(Entry){entry->path, entry->mode, UNKEPT});
        }
        checkpoint_row_close(db, checkpoint_id);
    }
    save_entries(db, scan->changed);
    save_entries(db, scan->late);
    save_entries(db, scan->restated);
    if (scan->restated->len > 0)
        variable_set_text(db, VARIABLE_PACKED, NULL);
    return db_commit(transaction, error);
}

static bool update(Ledger *ledger, int64_t checkpoint_id, int64_t began_ns, int64_t died_ns,
                   GError **error)
{
    g_auto(Scan) scan = {ledger,
                         ledger->entries,
                         g_ptr_array_new(),
                         g_ptr_array_new(),
                         g_ptr_array_new(),
                         g_string_new(NULL),
                         began_ns,
                         died_ns};
    ledger->entries = new_entry_table();
    g_autoptr(DIR) root = open_folder(ledger->root, ".");
    if (!root)
        return fail_errno(error, "cannot read the workspace");
    return scan_folder(&scan, root, (Place){0}, error) && blobs_flush(ledger->blobs, error) &&
           save_scan(&scan, checkpoint_id, error);
}

bool ledger_update(Ledger *ledger, int64_t checkpoint_id, GError **error)
{
    ledger_show_life(ledger);
    return update(ledger, checkpoint_id, last_sign_of_life(ledger), INT64_MAX, error);
}

int64_t ledger_open_checkpoint(Ledger *ledger, int64_t turn_id, int64_t call_id, const char *file,
                               GError **error)
{
    look_at_write_of(ledger, file);
    if (!ledger_update(ledger, 0, error))
        return 0;
    g_autoptr(Transaction) transaction = db_begin(ledger->db);
    variable_set_text(ledger->db, VARIABLE_FILE, file);
    int64_t id = checkpoint_row_open(ledger->db, turn_id, call_id, clock_now());
    return db_commit(transaction, error) ? id : 0;
}

/* Shows no life, so that a kill here leaves the time of the first death as it was. */
static bool close_interrupted(Ledger *ledger, GError **error)
{
    int64_t id = checkpoint_row_left_open(ledger->db);
    if (!id)
        return true;
    /* Outside its scope the picture may be stale, and the owner's files would pass for new. */
    g_autofree char *file = variable_text(ledger->db, VARIABLE_FILE);
    look_at_write_of(ledger, file);
    int64_t pulse_ns = last_sign_of_life(ledger);
    bool is_closed =
        update(ledger, id, pulse_ns, pulse_ns + 2 * LEDGER_PULSE_MS * NS_PER_MS, error);
    g_hash_table_remove_all(ledger->scope);
    return is_closed;
}

Ledger *ledger_open(Db *db, const Settings *settings, int64_t wait_ms, GError **error)
{
    g_autoptr(Ledger) ledger = g_new(Ledger, 1);
    *ledger = (Ledger){db,
                       workspace_open_root(settings, error),
                       -1,
                       blobs_new(settings),
                       new_entry_table(),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autofree char *lock_path = settings_state_path(settings, "workspace.lock");
    if (ledger->root < 0 || (ledger->lock = lock_take(lock_path, wait_ms, error)) < 0)
        return NULL;
    g_autoptr(GPtrArray) entries = entries_all(db);
    while (entries->len > 0) {
        Entry *entry = g_ptr_array_steal_index_fast(entries, entries->len - 1);
        g_hash_table_insert(ledger->entries, entry->path, entry);
    }
    return db_check(db, error) && close_interrupted(ledger, error) ? g_steal_pointer(&ledger)
                                                                   : NULL;
}

void ledger_close(Ledger *ledger)
{
    blobs_free(ledger->blobs);
    g_hash_table_unref(ledger->entries);
    g_hash_table_unref(ledger->scope);
    fd_close(&ledger->root);
    fd_close(&ledger->lock);
    g_free(ledger);
}
