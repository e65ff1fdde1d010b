#include "tools/shared/file_edit.h"

#include "base/encoding.h"
#include "base/text.h"
#include "channels/media.h"
#include "store/guest_folders.h"
#include "workspace/checkpoint.h"
#include "workspace/diff.h"
#include "workspace/guest_folder.h"

#include <string.h>

#define LONG_DIFF_BYTES 8000

typedef struct {
    GBytes *before, *after;    /* Before is NULL for a new file. */
    char *old_text, *new_text; /* The old is NULL where there is no text. */
} Versions;

static void versions_clear(Versions *versions)
{
    g_bytes_unref(versions->before);
    g_bytes_unref(versions->after);
    g_free(versions->old_text);
    g_free(versions->new_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Versions, versions_clear)

static bool work_out(const FileEdit *edit, Fd root, const char *path, const cJSON *arguments,
                     Versions *versions, GError **error)
{
    g_autoptr(GError) problem = NULL;
    /* A larger file could not be brought back. */
    versions->before = workspace_read(root, path, BLOB_MAX_BYTES - ARGUMENTS_MAX_BYTES, &problem);
    if (problem && !workspace_is_missing(problem))
        return fail(error, "%s", problem->message);
    versions->old_text = versions->before ? encoding_decode(versions->before, NULL, NULL) : NULL;
    if (edit->keeps_text && versions->before && !versions->old_text)
        return fail(error, "%s is not a text file", path);
    versions->new_text =
        edit->rewrite(edit->keeps_text ? versions->old_text : NULL, arguments, error);
    if (!versions->new_text)
        return false;
    versions->after = encoding_encode_like(versions->new_text, versions->before, error);
    return versions->after != NULL;
}

static char *fingerprint(const Versions *versions)
{
    return versions->before ? blob_id(versions->before) : g_strdup("absent");
}

static char *as_block(const char *introduction, const char *text)
{
    g_autofree char *block = tool_preview(text);
    return g_strconcat(introduction, block, NULL);
}

/* The lines that go and come, without the notation of a diff. */
static char *changed_lines(const char *old, const char *new, GError **error)
{
    g_autoptr(GBytes) before = g_bytes_new_static(old, strlen(old));
    g_autoptr(GBytes) after = g_bytes_new_static(new, strlen(new));
    g_autofree char *diff = diff_hunks(before, after, 0, error);
    if (!diff)
        return NULL;
    g_autoptr(GString) lines = g_string_new(NULL);
    char *rest = diff;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line == '+' || *line == '-') {
            bool is_item = g_str_has_prefix(line + 1, "- ");
            g_string_append_printf(lines, "%s %s%s\n", *line == '+' ? "+" : "−", is_item ? "•" : "",
                                   line + 1 + is_item);
        }
    return text_take(&lines);
}

/* When the change would mostly list what goes, the new content says the same in less. */
static char *preview(const Versions *versions, GError **error)
{
    const char *new = versions->new_text;
    const char *old = versions->before ? versions->old_text : "";
    if (old) {
        g_autofree char *lines = changed_lines(old, new, error);
        if (!lines)
            return NULL;
        if (!*lines)
            return g_strdup(versions->before ? "The content stays the same." : "An empty file.");
        if (!*old || strlen(lines) <= MAX(LONG_DIFF_BYTES, 2 * strlen(new)))
            return as_block("", lines);
    }
    g_autofree char *size = g_format_size(g_bytes_get_size(versions->before));
    g_autofree char *introduction = g_strdup_printf("All its %s are replaced by:\n", size);
    return as_block(introduction, new);
}

bool file_edit_inspect(const FileEdit *edit, const ToolContext *context, Intent *intent,
                       GError **error)
{
    const char *typed = argument_text(context, "path");
    if (!*typed || g_str_has_suffix(typed, "/"))
        return fail(error, "path must end in a file's name; folders are made as needed");
    g_autoptr(Message) media = media_find(context->db, context->chat->id, typed);
    if (media)
        return fail(error, "a received file stays as it came; change a copy%s",
                    context->is_guest ? "" : ", made with cp in run_shell");
    /* read_file shows these as text, which written back would destroy them. */
    if (g_regex_match_simple("\\.(docx?|xlsx?|pptx?|od[tsp]|pdf)$", typed, G_REGEX_CASELESS, 0))
        return fail(error, "that format is not text; write a .md or .csv file, or use a command");
    const char *path = intent->target = tool_path(context, typed, error);
    g_auto(Fd) root = path ? workspace_open_root(context->settings, error) : -1;
    g_auto(Versions) versions = {0};
    if (root < 0 || !work_out(edit, root, path, context->arguments, &versions, error) ||
        !versions.new_text)
        return false;
    g_autofree char *name = text_reveal(path);
    /* Others read a guest chat's folder, so even a new file there must be asked for by name. */
    intent->overwrites = versions.before || guest_folder_holds(context->db, path);
    intent->summary = g_strconcat(edit->verb, " ", name, NULL);
    intent->grant = g_strconcat("writing ", name, NULL);
    intent->fingerprint = fingerprint(&versions);
    rating_raise(&intent->rating, RISK_MEDIUM, "%s %s",
                 !versions.before   ? "creates"
                 : edit->keeps_text ? "changes"
                                    : "overwrites",
                 name);
    rating_raise(&intent->rating, RISK_MEDIUM, "can be taken back with /undo");
    intent->preview = preview(&versions, error);
    return intent->preview != NULL;
}

bool file_edit_run(const FileEdit *edit, const ToolContext *context, ToolResult *result,
                   GError **error)
{
    const char *path = context->intent->target;
    g_autoptr(Journal) journal =
        journal_open(context->db, context->settings, CHECKPOINT_WAIT_MS, error);
    g_prefix_error(error, "cannot take a checkpoint: ");
    g_auto(Versions) versions = {0};
    if (!journal || !work_out(edit, journal->root, path, context->arguments, &versions, error))
        return false;
    /* Another turn may have had the workspace since the call was allowed. */
    g_autofree char *present = fingerprint(&versions);
    if (!(edit->keeps_text && context->intent->overwrites) &&
        !text_is(present, context->intent->fingerprint))
        return fail(error, "%s changed in the meantime, so nothing was written", path);
    if (context->is_guest &&
        !guest_folder_check_room(context->db, context->settings, context->chat, path,
                                 g_bytes_get_size(versions.after), error))
        return false;
    g_autofree char *receipt =
        checkpoint_write(journal, context->turn->id, context->call_id, path, versions.after, error);
    if (!receipt)
        return false;
    /* The receipt quotes the lines that went, and will stand in the conversation. */
    if (versions.old_text && !g_str_has_prefix(versions.new_text, versions.old_text) &&
        strstr(receipt, "− "))
        result->taint = g_strconcat("the file ", path, NULL);
    result->receipt = *receipt ? g_strconcat("✎ ", receipt, NULL) : NULL;
    result->text =
        g_strdup_printf("%s %s.", *receipt ? edit->past_verb : "No change was needed in", path);
    return true;
}

char *file_edit_normalize_target(G_GNUC_UNUSED const ToolContext *context, const char *target)
{
    return workspace_path(target, NULL);
}
