#include "base/text.h"
#include "tools/shared/file_edit.h"

#include <string.h>

static bool is_whole_lines(const char *text, const char *start, const char *end)
{
    return (start == text || start[-1] == '\n') && (!*end || *end == '\n' || end[-1] == '\n');
}

/* The one place where it stands. Among several, one that is a whole line wins: "milk" is then not
 * taken from "oat milk". */
static const char *find_once(const char *text, const char *old, GError **error)
{
    const char *last = NULL, *last_line = NULL;
    guint count = 0, line_count = 0;
    for (const char *at = text; (at = strstr(at, old)); at++) {
        last = at;
        count++;
        if (is_whole_lines(text, at, at + strlen(old))) {
            last_line = at;
            line_count++;
        }
    }
    if (count == 1 || line_count == 1)
        return count == 1 ? last : last_line;
    fail(error, count ? "old stands in the file more than once; give more of what is around it"
                      : "old is not in the file; read it, and copy the text exactly");
    return NULL;
}

static char *rewrite(const char *text, const cJSON *arguments, GError **error)
{
    const char *typed = json_text(arguments, "old"), *new = json_text(arguments, "new");
    g_autofree char *old = text_from_bytes(typed, strlen(typed));
    if (!text || !*old) {
        fail(error, text ? "old is empty; to add to the end, use write_file with append"
                         : "there is no such file; write_file makes one");
        return NULL;
    }
    const char *start = find_once(text, old, error);
    if (!start)
        return NULL;
    const char *end = start + strlen(old);
    /* A line that is emptied goes altogether. */
    if (!*new &&*end == '\n' && end[-1] != '\n' && is_whole_lines(text, start, end))
        end++;
    return g_strdup_printf("%.*s%s%s", (int)(start - text), text, new, end);
}

static const FileEdit edit = {rewrite, true, "edit", "Edited"};

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    return file_edit_inspect(&edit, context, intent, error);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    return file_edit_run(&edit, context, result, error);
}

const Tool edit_file_tool = {
    .name = "edit_file",
    .description = "Replace text in a file.",
    .guest_description = "Replace one passage of a file of this chat.",
    .parameters =
        (const ToolParameter[]){
            {"path", "string", true}, {"old", "string", true}, {"new", "string", true}, {0}},
    .target_parameter = "path",
    .effect = EFFECT_WRITE,
    .daily_budget = 200,
    .skill_permissions = "fs:write",
    .job = {true, "path", "any new file", .words = "write"},
    .changes_workspace = true,
    .inspect = inspect,
    .run = run,
    .normalize_target = file_edit_normalize_target,
};
