#include "workspace/sandbox/overlay.h"

#include "workspace/workspace.h"

#include <unistd.h>

/* Relative paths, since mount options cannot hold a home's commas and colons. */
#define MOUNT_SCRIPT                                                                               \
    "mount -t overlay overlay -o userxattr,volatile,lowerdir=workspace,upperdir=$0/" OVERLAY_UPPER \
    ",workdir=$0/" OVERLAY_WORK " workspace && exec \"$@\""

void overlay_add_prefix(GStrvBuilder *words, Overlay overlay, const char *stage)
{
    if (overlay == OVERLAY_NESTED)
        g_strv_builder_add_many(words, "bwrap", "--unshare-user", "--die-with-parent", "--uid", "0",
                                "--gid", "0", "--cap-add", "ALL", "--dev-bind", "/", "/", "sh",
                                "-c", MOUNT_SCRIPT, stage, NULL);
}

void overlay_add_options(GStrvBuilder *options, Overlay overlay, const char *stage)
{
    g_autofree char *upper = g_build_filename(stage, OVERLAY_UPPER, NULL);
    g_autofree char *work = g_build_filename(stage, OVERLAY_WORK, NULL);
    g_autofree char *user = g_strdup_printf("%u", getuid());
    g_autofree char *group = g_strdup_printf("%u", getgid());
    if (overlay == OVERLAY_NESTED)
        g_strv_builder_add_many(options, "--unshare-user", "--uid", user, "--gid", group, "--bind",
                                "workspace", WORKSPACE_MOUNT, NULL);
    else if (overlay == OVERLAY_NATIVE)
        g_strv_builder_add_many(options, "--overlay-src", "workspace", "--overlay", upper, work,
                                WORKSPACE_MOUNT, NULL);
    else
        g_strv_builder_add_many(options, "--bind", upper, WORKSPACE_MOUNT, NULL);
}
