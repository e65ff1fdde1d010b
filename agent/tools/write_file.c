#include "tools/shared/file_edit.h"

#include <string.h>

/* A line or a list item starts a line of its own, even where the file's last was left open. */
static bool needs_line_break(char last, const char *content)
{
    bool is_line = g_str_has_suffix(content, "\n") || g_str_has_prefix(content, "- ") ||
                   g_str_has_prefix(content, "* ");
    return is_line && last != '\n' && !strchr("\r\n", *content);
}

static char *rewrite(const char *old, const cJSON *arguments, G_GNUC_UNUSED GError **error)
{
    const char *content = json_text(arguments, "content");
    if (!old || !*old)
        return g_strdup(content);
    return g_strconcat(old, needs_line_break(old[strlen(old) - 1], content) ? "\n" : "", content,
                       NULL);
}

static const FileEdit *edit_of(const cJSON *arguments)
{
    static const FileEdit appending = {rewrite, true, "append to", "Appended to"};
    static const FileEdit replacing = {rewrite, false, "write", "Wrote"};
    return json_bool(arguments, "append") ? &appending : &replacing;
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    return file_edit_inspect(edit_of(context->arguments), context, intent, error);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    return file_edit_run(edit_of(context->arguments), context, result, error);
}

const Tool write_file_tool = {
    .name = "write_file",
    .description = "Write a whole file, or append.",
    .guest_description = "Create, replace or append to a file of this chat: its lists and notes.",
    .planner_hint = "to save, add to or change a file. Target: its path, name or #number.",
    .parameters =
        (const ToolParameter[]){
            {"path", "string", true}, {"content", "string", true}, {"append", "boolean"}, {0}},
    .target_parameter = "path",
    .changes_workspace = true,
    .effect = EFFECT_WRITE,
    .daily_budget = 200,
    .skill_permissions = "fs:write",
    .job = {true, "path", "any new file", .words = "write"},
    .inspect = inspect,
    .run = run,
    .normalize_target = file_edit_normalize_target,
};
