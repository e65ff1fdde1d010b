#include "base/text.h"
#include "tools/tool.h"
#include "workspace/blobs.h"
#include "workspace/diff.h"
#include "workspace/workspace.h"

#include <string.h>

#define LONG_DIFF_BYTES 8000
#define NEW_FILE_MODE 0644

typedef struct {
    Fd root;
    GBytes *before; /* NULL for a new file. */
    GBytes *after;
    mode_t mode;
} Edit;

static void edit_clear(Edit *edit)
{
    fd_close(&edit->root);
    g_bytes_unref(edit->before);
    g_bytes_unref(edit->after);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edit, edit_clear)

/* A line or a list item starts a line of its own, even where the file's last was left open. */
static bool needs_line_break(char last, const char *content)
{
    bool is_line = g_str_has_suffix(content, "\n") || g_str_has_prefix(content, "- ") ||
                   g_str_has_prefix(content, "* ");
    return is_line && last != '\n' && !strchr("\r\n", *content);
}

/* read_file hides carriage returns and the byte order mark, so an edit must not lose them. */
static GBytes *edited(const char *old, size_t size, const char *content, bool appends)
{
    static const char mark[] = "\uFEFF";
    size_t mark_size =
        size >= strlen(mark) && memcmp(old, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    const char *first_end = memchr(old, '\n', size);
    const char *line_end = first_end && first_end > old && first_end[-1] == '\r' ? "\r\n" : "\n";
    GString *after = g_string_new_len(old, appends ? (gssize)size : 0);
    if (appends && size > mark_size && needs_line_break(old[size - 1], content))
        g_string_append(after, line_end);
    if (!appends && mark_size && !g_str_has_prefix(content, mark))
        g_string_append(after, mark);
    for (const char *at = content; *at; at++) {
        if (*at == '\n' && !(after->len && after->str[after->len - 1] == '\r'))
            g_string_append(after, line_end);
        else
            g_string_append_c(after, *at);
    }
    return g_string_free_to_bytes(after);
}

static bool prepare(const ToolContext *context, const char *path, const cJSON *arguments,
                    Edit *edit, GError **error)
{
    const char *content = json_text(arguments, "content");
    edit->root = workspace_open_root(context->settings, error);
    if (edit->root < 0)
        return false;
    struct stat status = {.st_mode = NEW_FILE_MODE};
    g_autoptr(GError) problem = NULL;
    /* A larger file could not be brought back. */
    edit->before =
        workspace_read(edit->root, path, BLOB_MAX_BYTES - ARGUMENTS_MAX_BYTES, &status, &problem);
    if (problem && !workspace_is_missing(problem))
        return fail(error, "%s", problem->message);
    edit->mode = status.st_mode & ACCESSPERMS;

    size_t size = 0;
    const char *old = edit->before ? g_bytes_get_data(edit->before, &size) : NULL;
    if (size == 0)
        edit->after = g_bytes_new(content, strlen(content));
    else
        edit->after = edited(old, size, content, json_bool(arguments, "append"));
    return true;
}

static char *fingerprint(const Edit *edit)
{
    if (!edit->before)
        return g_strdup("absent");
    return text_hash(g_bytes_get_data(edit->before, NULL), g_bytes_get_size(edit->before));
}

static char *as_block(const char *introduction, const char *text, const char *language)
{
    g_autofree char *revealed = text_reveal(text);
    g_autofree char *block = text_as_code_block(revealed, language);
    return g_strconcat(introduction, block, NULL);
}

/* When a diff would mostly list what goes, the new content says the same in less. */
static char *preview(const Edit *edit, const cJSON *arguments, GError **error)
{
    const char *content = json_text(arguments, "content");
    g_autoptr(GBytes) before = edit->before ? g_bytes_ref(edit->before) : g_bytes_new("", 0);
    if (diff_can_show(before)) {
        g_autofree char *diff = diff_texts(before, edit->after, error);
        if (!diff)
            return NULL;
        if (!*diff)
            return g_strdup(edit->before ? "The content stays the same." : "An empty file.");
        if (!edit->before || strlen(diff) <= MAX(LONG_DIFF_BYTES, 2 * strlen(content)))
            return as_block("", diff, "diff");
    }
    g_autofree char *size = g_format_size(g_bytes_get_size(before));
    g_autofree char *introduction = g_strdup_printf(
        json_bool(arguments, "append") ? "After its %s comes:\n" : "All its %s are replaced by:\n",
        size);
    return as_block(introduction, content, "");
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    const char *typed = json_text(arguments, "path");
    if (!*typed || g_str_has_suffix(typed, "/"))
        return fail(error, "path must end in a file's name; folders are made as needed");
    const char *path = intent->target = workspace_path(typed, error);
    g_auto(Edit) edit = {.root = -1};
    if (!path || !prepare(context, path, arguments, &edit, error))
        return false;
    bool appends = json_bool(arguments, "append");
    g_autofree char *name = text_reveal(path);
    intent->overwrites = edit.before != NULL;
    intent->summary = g_strconcat(appends ? "append to " : "write ", name, NULL);
    intent->grant = g_strconcat("writing ", name, NULL);
    intent->fingerprint = fingerprint(&edit);
    rating_raise(&intent->rating, RISK_MEDIUM, "%s %s",
                 !edit.before ? "creates"
                 : appends    ? "adds to"
                              : "overwrites",
                 name);
    rating_raise(&intent->rating, RISK_MEDIUM, "can be taken back with /undo");
    intent->preview = preview(&edit, arguments, error);
    return intent->preview != NULL;
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                const Intent *intent, ToolResult *result, GError **error)
{
    g_auto(Edit) edit = {.root = -1};
    if (!prepare(context, intent->target, arguments, &edit, error))
        return false;
    /* Another turn may have had the workspace since the call was allowed. An append to a file that
     * was there already means the same whatever that turn wrote. */
    g_autofree char *present = fingerprint(&edit);
    bool only_adds = intent->overwrites && json_bool(arguments, "append");
    if (!only_adds && !text_is(present, intent->fingerprint))
        return fail(error, "%s changed in the meantime, so nothing was written", intent->target);
    if (!workspace_put(edit.root, intent->target, edit.after, S_IFREG | edit.mode, true, error))
        return false;
    result->text = g_strdup_printf("%s %zu bytes to %s.",
                                   json_bool(arguments, "append") ? "Appended" : "Wrote",
                                   strlen(json_text(arguments, "content")), intent->target);
    return true;
}

static char *normalize_target(G_GNUC_UNUSED const ToolContext *context, const char *target)
{
    return workspace_path(target, NULL);
}

const Tool write_file_tool = {
    .name = "write_file",
    .description = "Create, replace or append to a workspace file.",
    .planner_hint = "to save, add to or change a file. Target: its path.",
    .parameters = (const ToolParameter[]){{"path", "string", true, "Relative, as todo.txt"},
                                          {"content", "string", true},
                                          {"append", "boolean", false,
                                           "true adds to the end; false replaces all"},
                                          {0}},
    .target_parameter = "path",
    .changes_workspace = true,
    .effect = EFFECT_WRITE,
    .daily_budget = 60,
    .skill_permissions = "fs:write",
    .job = {true, "path", "any new file"},
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
