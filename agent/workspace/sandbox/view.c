#include "workspace/sandbox/view.h"

#include "base/array.h"
#include "base/file.h"
#include "base/strv.h"
#include "base/text.h"
#include "workspace/workspace.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of /etc, only what programs need in order to start and to reach the network. */
static const char *const system_paths[] = {"/usr",
                                           "/opt",
                                           "/bin",
                                           "/sbin",
                                           "/lib",
                                           "/lib32",
                                           "/lib64",
                                           "/etc/alternatives",
                                           "/etc/ld.so.cache",
                                           "/etc/localtime",
                                           "/etc/passwd",
                                           "/etc/group",
                                           "/etc/nsswitch.conf",
                                           "/etc/hosts",
                                           "/etc/ssl/certs",
                                           "/etc/ssl/openssl.cnf",
                                           "/etc/fonts",
                                           "/etc/matplotlibrc",
                                           "/etc/mime.types",
                                           NULL};

static bool is_within_any(const char *path, const GPtrArray *folders)
{
    for (guint i = 0; i < folders->len; i++)
        if (file_is_within(path, folders->pdata[i]))
            return true;
    return false;
}

static void add_real_path(GPtrArray *paths, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    if (real)
        g_ptr_array_add(paths, real);
}

/* Each may be a link to somewhere outside the home. */
static GPtrArray *private_paths(const Settings *settings)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *entry = home_entries; *entry; entry++) {
        g_autofree char *path = settings_home_path(settings, *entry);
        add_real_path(paths, path);
    }
    return paths;
}

/* Sorted, so that a folder comes before what is in it. */
static GPtrArray *hidden_paths(const Settings *settings)
{
    GPtrArray *paths = private_paths(settings);
    const struct passwd *user = getpwuid(getuid());
    add_real_path(paths, settings->home);
    add_real_path(paths, g_get_home_dir());
    add_real_path(paths, user ? user->pw_dir : NULL);
    g_ptr_array_sort(paths, strv_ascending);
    return paths;
}

/* Shows a path read-only, and covers each hidden one that comes with it. */
static void show(GStrvBuilder *options, const char *path, const char *real, const GPtrArray *hidden,
                 GStrvBuilder *last_options)
{
    g_strv_builder_add_many(options, "--ro-bind", real, path, NULL);
    g_autoptr(GPtrArray) covered = g_ptr_array_new();
    ARRAY_EACH (char, secret, hidden) {
        if (!file_is_within(secret, real) || is_within_any(secret, covered))
            continue;
        g_ptr_array_add(covered, secret);
        g_autofree char *seen_at = g_build_filename(path, secret + strlen(real), NULL);
        if (g_file_test(secret, G_FILE_TEST_IS_DIR)) {
            g_strv_builder_add_many(options, "--tmpfs", seen_at, NULL);
            g_strv_builder_add_many(last_options, "--remount-ro", seen_at, NULL);
        } else {
            g_strv_builder_add_many(options, "--ro-bind", "/dev/null", seen_at, NULL);
        }
    }
}

/* The sandbox has these of its own. */
static bool is_reserved(const char *real)
{
    return text_is(real, "/") || text_is(real, "/tmp") || file_is_within(real, "/proc") ||
           file_is_within(real, "/dev");
}

void sandbox_view_add(GStrvBuilder *options, const Settings *settings, const SandboxJob *job)
{
    bool sees_workspace = job->stage != NULL;
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (const char *const *path = system_paths; *path; path++)
        g_ptr_array_add(shown, (char *)*path);
    for (char **path = settings->shell_read_paths; sees_workspace && *path; path++)
        g_ptr_array_add(shown, *path);
    g_ptr_array_sort(shown, strv_ascending);

    g_autoptr(GPtrArray) private = private_paths(settings);
    g_autoptr(GPtrArray) hidden = hidden_paths(settings);
    g_autoptr(GStrvBuilder) last_options = g_strv_builder_new();
    g_strv_builder_add_many(options, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", NULL);
    g_autoptr(GPtrArray) mounted = g_ptr_array_new();
    ARRAY_EACH (char, path, shown) {
        g_autofree char *real = realpath(path, NULL);
        if (!real || is_reserved(real) || is_within_any(real, private))
            continue;
        /* A link that is in view already needs only its target. */
        show(options, is_within_any(path, mounted) ? real : path, real, hidden, last_options);
        g_ptr_array_add(mounted, path);
    }
    if (sees_workspace)
        overlay_add_options(options, job->overlay, job->stage);
    for (char **pair = job->read_only; pair && *pair; pair += 2) {
        g_autofree char *real = realpath(pair[0], NULL);
        /* A clone's settings may hold a token. */
        g_autofree char *git = g_build_filename(pair[0], ".git", NULL);
        if (!g_file_test(git, G_FILE_TEST_IS_SYMLINK))
            add_real_path(hidden, git);
        if (real)
            show(options, pair[1], real, hidden, last_options);
    }
    g_auto(GStrv) remounts = g_strv_builder_end(last_options);
    g_strv_builder_addv(options, (const char **)remounts);
    g_strv_builder_add_many(options, "--remount-ro", "/", "--chdir",
                            sees_workspace ? WORKSPACE_MOUNT : "/tmp", NULL);
}
