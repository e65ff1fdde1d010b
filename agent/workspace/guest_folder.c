#include "workspace/guest_folder.h"

#include "base/log.h"
#include "base/text.h"
#include "store/guest_folders.h"
#include "workspace/content.h"

#include <gio/gio.h>
#include <string.h>

#define MAX_BYTES (5 << 20)
#define MAX_ENTRIES 200
#define MAX_NAME_CHARACTERS 30

/* Others choose a chat's name, so only its letters and digits are taken. */
static char *name_for(const Chat *chat)
{
    g_autofree char *folded = text_fold(chat_label(chat));
    g_autofree char *start =
        g_utf8_substring(folded, 0, MIN(g_utf8_strlen(folded, -1), MAX_NAME_CHARACTERS));
    g_auto(GStrv) words = g_regex_split_simple("[^\\pL\\pM\\pN]+", start, 0, 0);
    g_autofree char *spaced = g_strjoinv(" ", words);
    return g_strdup(*g_strstrip(spaced) ? g_strdelimit(spaced, " ", '-') : "chat");
}

/* Never one that exists: a group could otherwise name itself into the owner's files. */
static char *choose_folder(Db *db, Fd root, const Chat *chat)
{
    g_autofree char *name = name_for(chat);
    for (int number = 1;; number++) {
        g_autofree char *path = number == 1 ? g_strdup_printf(GUEST_FOLDERS "/%s", name)
                                            : g_strdup_printf(GUEST_FOLDERS "/%s-%d", name, number);
        if (!content_status(root, path).st_mode && !guest_folder_holds(db, path))
            return g_steal_pointer(&path);
    }
}

static bool adopt_notes(Db *db, Fd root, int64_t chat_id, const char *folder, GError **error)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autofree char *list = guest_notes_take(db, chat_id);
    g_autofree char *path = g_build_filename(folder, "notes.md", NULL);
    g_autoptr(GBytes) bytes = list ? g_bytes_new(list, strlen(list)) : NULL;
    return (!bytes || workspace_put(root, path, bytes, S_IFREG | 0600, true, error)) &&
           db_commit(transaction, error);
}

char *guest_folder_of(Db *db, const Settings *settings, const Chat *chat, GError **error)
{
    g_auto(Fd) root = workspace_open_root(settings, error);
    if (root < 0)
        return NULL;
    g_autofree char *folder = guest_folder_get(db, chat->id);
    if (!folder) {
        g_autoptr(Transaction) transaction = db_begin(db);
        g_autofree char *chosen = choose_folder(db, root, chat);
        guest_folder_set_once(db, chat->id, chosen);
        folder = guest_folder_get(db, chat->id);
        if (!db_commit(transaction, error))
            return NULL;
    }
    const char *name = NULL;
    g_autofree char *inside = g_strconcat(folder, "/.", NULL);
    g_auto(Fd) made = workspace_open_parent(root, inside, true, &name, error);
    bool is_ready = made >= 0 && (!guest_notes_exist(db, chat->id) ||
                                  adopt_notes(db, root, chat->id, folder, error));
    return is_ready ? g_steal_pointer(&folder) : NULL;
}

char *guest_folder_path(Db *db, const Settings *settings, const Chat *chat, const char *typed,
                        GError **error)
{
    g_autofree char *path = workspace_path(typed, error);
    g_autofree char *folder = path ? guest_folder_of(db, settings, chat, error) : NULL;
    if (!folder || text_is(path, "."))
        return g_steal_pointer(&folder);
    return file_is_within(path, folder) ? g_steal_pointer(&path)
                                        : g_build_filename(folder, path, NULL);
}

bool guest_folder_check_room(Db *db, const Settings *settings, const Chat *chat, const char *path,
                             size_t bytes, GError **error)
{
    g_auto(Fd) root = workspace_open_root(settings, NULL);
    struct stat old = content_status(root, path);
    if (old.st_mode && bytes <= (size_t)old.st_size)
        return true;
    g_autofree char *folder = guest_folder_get(db, chat->id);
    g_autofree char *whole = g_build_filename(settings->state, "workspace", folder, NULL);
    g_autoptr(GFile) file = g_vfs_get_file_for_path(g_vfs_get_local(), whole);
    guint64 used = 0, folders = 0, files = 0;
    if (!g_file_measure_disk_usage(file, G_FILE_MEASURE_APPARENT_SIZE, NULL, NULL, NULL, &used,
                                   &folders, &files, error))
        return false;
    guint64 new_entries = !old.st_mode;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *above = g_strndup(path, (size_t)(slash - path));
        new_entries += !content_status(root, above).st_mode;
    }
    return (used + bytes - (size_t)old.st_size <= MAX_BYTES &&
            (!new_entries || folders - 1 + files + new_entries <= MAX_ENTRIES)) ||
           fail(error, "this chat's folder is full: it holds %d MiB in %d files. Shorten one",
                MAX_BYTES >> 20, MAX_ENTRIES);
}

void guest_folders_adopt_notes(Db *db, const Settings *settings)
{
    g_autoptr(GArray) ids = guest_notes_chats(db);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Chat) chat = chat_get(db, g_array_index(ids, int64_t, i));
        g_autoptr(GError) error = NULL;
        g_autofree char *folder = chat ? guest_folder_of(db, settings, chat, &error) : NULL;
        if (error)
            log_warn("cannot move a guest chat's notes to its folder: %s", error->message);
    }
}
