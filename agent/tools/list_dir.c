#include "base/text.h"
#include "tools/tool.h"
#include "workspace/workspace.h"

#include <fcntl.h>

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    const char *path = argument_text(context, "path");
    intent->target = tool_path(context, path && !text_is(path, "/") ? path : ".", error);
    if (intent->target)
        intent->summary = g_strconcat(
            "list ", text_is(intent->target, ".") ? "the workspace" : intent->target, NULL);
    return intent->target != NULL;
}

static void append_line(GString *listing, Fd folder, const char *name)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    g_autofree char *shown = text_reveal(name);
    g_string_append(listing, g_strdelimit(shown, "\r\n", ' '));
    if (S_ISDIR(status.st_mode))
        g_string_append(listing, "/\n");
    else if (S_ISREG(status.st_mode))
        g_string_append_printf(listing, " (%jd B)\n", (intmax_t)status.st_size);
    else
        g_string_append(listing, S_ISLNK(status.st_mode) ? " (link)\n" : " (special)\n");
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_auto(Fd) root = workspace_open_root(context->settings, error);
    g_auto(Fd) folder =
        root >= 0 ? workspace_open(root, context->intent->target, O_RDONLY | O_DIRECTORY, error)
                  : -1;
    if (folder < 0)
        return false;
    g_auto(GStrv) names = workspace_names(folder);
    g_autoptr(GString) listing = g_string_new(NULL);
    for (char **name = names; *name; name++)
        append_line(listing, folder, *name);
    if (*names)
        result->taint = g_strdup("file names in the workspace");
    result->text = tool_excerpt(context, listing->str, error);
    return result->text != NULL;
}

const Tool list_dir_tool = {
    .name = "list_dir",
    .description = "List a folder.",
    .guest_description = "List this chat's folder.",
    .parameters = (const ToolParameter[]){{"path", "string"}, OFFSET_PARAMETER, {0}},
    .target_parameter = "path",
    .effect = EFFECT_LOOK,
    .skill_permissions = "fs:read fs:write",
    .inspect = inspect,
    .run = run,
};
