#include "skills/files.h"

#include "base/strv.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_ENTRIES 2000
#define MAX_BYTES (32 << 20)

typedef struct {
    const char *root;
    GPtrArray *paths;
    int64_t entries, bytes;
} Walk;

static bool walk_folder(Walk *walk, const char *relative, GPtrArray *folders, GError **error)
{
    g_autofree char *folder = g_build_filename(walk->root, relative, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (lstat(path, &status) != 0)
            return fail_errno(error, "cannot read %s", path);
        if (text_is(name, ".git") || !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
            continue;
        walk->bytes += status.st_size;
        if (++walk->entries > MAX_ENTRIES || walk->bytes > MAX_BYTES)
            return fail_as(error, ERROR_TOO_BIG, "its folder has more than %d files or %d MiB",
                           MAX_ENTRIES, MAX_BYTES >> 20);
        g_ptr_array_add(S_ISDIR(status.st_mode) ? folders : walk->paths,
                        g_build_filename(relative, name, NULL));
    }
    return true;
}

GStrv skill_files_list(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(""));
    Walk walk = {folder, paths};
    for (guint i = 0; i < folders->len; i++)
        if (!walk_folder(&walk, folders->pdata[i], folders, error))
            return NULL;
    g_ptr_array_sort(paths, strv_ascending);
    return strv_take(g_steal_pointer(&paths));
}

static void add_file(GString *listing, const char *path, const char *bytes, size_t length)
{
    g_autofree char *hash = text_hash(bytes, length);
    g_string_append_len(g_string_append(listing, hash), path, (gssize)strlen(path) + 1);
}

char *skill_hash(const Skill *skill, GError **error)
{
    g_auto(GStrv) paths =
        skill->folder ? skill_files_list(skill->folder, error) : g_new0(char *, 1);
    if (!paths)
        return NULL;
    g_autoptr(GString) listing = g_string_new(NULL);
    /* The text that was parsed, so that the hash is of what the question shows. */
    add_file(listing, SKILL_FILE, skill->text, strlen(skill->text));
    /* A consent holds for the permissions that it showed, however they come to be read. */
    if (skill->has_derived_permissions)
        add_file(listing, "", skill->permissions, strlen(skill->permissions));
    for (char **relative = paths; *relative; relative++) {
        if (text_is(*relative, SKILL_FILE))
            continue;
        g_autofree char *path = g_build_filename(skill->folder, *relative, NULL);
        g_autofree char *bytes = NULL;
        size_t length = 0;
        if (!g_file_get_contents(path, &bytes, &length, error))
            return NULL;
        add_file(listing, *relative, bytes, length);
    }
    return text_hash(listing->str, listing->len);
}
