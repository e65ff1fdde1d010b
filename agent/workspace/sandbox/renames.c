#include "workspace/sandbox/renames.h"

#include "workspace/sandbox/filter.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Moves a folder file by file where it cannot be renamed, into what may be there already. */
static bool move_tree(const char *from, const char *to)
{
    struct stat status;
    if (rename(from, to) == 0)
        return true;
    if (lstat(from, &status) != 0 || !S_ISDIR(status.st_mode) ||
        (mkdir(to, S_IRWXU) != 0 && errno != EEXIST))
        return false;
    chmod(from, status.st_mode | S_IRWXU);
    chmod(to, S_IRWXU);
    g_autoptr(GDir) folder = g_dir_open(from, 0, NULL);
    bool is_moved = folder != NULL;
    for (const char *name; is_moved && (name = g_dir_read_name(folder));) {
        g_autofree char *old = g_build_filename(from, name, NULL);
        g_autofree char *new = g_build_filename(to, name, NULL);
        is_moved = move_tree(old, new);
    }
    chmod(to, status.st_mode & ALLPERMS);
    return is_moved && rmdir(from) == 0;
}

static void make_anew(const char *path)
{
    struct stat status, workspace;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) ||
        stat(WORKSPACE_MOUNT, &workspace) != 0 || status.st_dev != workspace.st_dev)
        return;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *aside = g_build_filename(parent, ".cronclaw-renaming", NULL);
    move_tree(path, aside);
    move_tree(aside, path);
}

/* The path that a held call wants to rename, as we reach it. */
static char *source_of(const struct seccomp_notif *held)
{
    bool has_folder = held->data.nr != SCMP_SYS(rename);
    int folder = has_folder ? (int)held->data.args[0] : AT_FDCWD;
    g_autofree char *memory_path = g_strdup_printf("/proc/%u/mem", held->pid);
    g_auto(Fd) memory = open(memory_path, O_RDONLY | O_CLOEXEC);
    char path[PATH_MAX + 1] = "";
    if (memory < 0 || pread(memory, path, PATH_MAX, (off_t)held->data.args[has_folder]) <= 0)
        return NULL;
    g_autofree char *base_link = folder == AT_FDCWD
                                     ? g_strdup_printf("/proc/%u/cwd", held->pid)
                                     : g_strdup_printf("/proc/%u/fd/%d", held->pid, folder);
    g_autofree char *base = g_file_read_link(base_link, NULL);
    return g_canonicalize_filename(path, base && *base == '/' ? base : "/");
}

static void *serve(void *listeners)
{
    Fd listener = GPOINTER_TO_INT(g_async_queue_pop(listeners));
    struct seccomp_notif *held = NULL;
    struct seccomp_notif_resp *answer = NULL;
    if (listener < 0 || seccomp_notify_alloc(&held, &answer) != 0)
        return NULL;
    for (;;) {
        *held = (struct seccomp_notif){0};
        if (seccomp_notify_receive(listener, held) != 0)
            continue; /* The caller died or was interrupted. */
        g_autofree char *source = source_of(held);
        if (source)
            make_anew(source);
        *answer = (struct seccomp_notif_resp){held->id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        seccomp_notify_respond(listener, answer);
    }
}

void sandbox_renames_serve(void)
{
    static const int calls[] = {SCMP_SYS(rename), SCMP_SYS(renameat), SCMP_SYS(renameat2)};
    /* Started before the filter, so that its own renames are not held. */
    GAsyncQueue *listeners = g_async_queue_new();
    g_thread_unref(g_thread_new("renames", serve, listeners));
    g_auto(scmp_filter_ctx) filter = seccomp_init(SCMP_ACT_ALLOW);
    for (size_t i = 0; filter && i < G_N_ELEMENTS(calls); i++)
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, calls[i], 0);
    Fd listener = filter && seccomp_load(filter) == 0 ? seccomp_notify_fd(filter) : -1;
    g_async_queue_push(listeners, GINT_TO_POINTER(listener));
}
