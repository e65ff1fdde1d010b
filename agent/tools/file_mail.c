/* A subject is a stranger's text, so only the preview and the receipt show one. */
#include "base/text.h"
#include "mail/filing.h"
#include "mail/show.h"
#include "tools/shared/mail_tool.h"

#define MAX_MAILS 50
#define MAX_TITLES 3
#define MAX_PREVIEWED 10

static GArray *ids_of(const cJSON *arguments, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(json_text(arguments, "id"), ", ", -1);
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int64_t));
    for (char **word = words; *word; word++) {
        int64_t id = 0;
        if (!**word)
            continue;
        if (!mail_id_parse(*word, &id, NULL, error))
            return NULL;
        g_array_append_val(ids, id);
    }
    if (ids->len > 0 && ids->len <= MAX_MAILS)
        return g_steal_pointer(&ids);
    fail(error, "id takes 1 to %d mails, separated by commas", MAX_MAILS);
    return NULL;
}

/* The action borrows its folder from the arguments. */
static bool read_action(const cJSON *arguments, MailAction *action, GError **error)
{
    const MailAction *named = mail_action_named(json_text(arguments, "action"), error);
    if (!named)
        return false;
    *action = *named;
    action->folder = named->takes_folder ? json_text(arguments, "folder") : NULL;
    return !named->takes_folder || text_is_set(action->folder) ||
           fail(error, "move needs a folder");
}

static char *preview_of(const ToolContext *context, const GArray *ids, GError **error)
{
    g_autoptr(Mailbox) mailbox = mail_tool_open(context, error);
    if (!mailbox)
        return NULL;
    GString *preview = g_string_new(NULL);
    for (guint i = 0; i < MIN(ids->len, MAX_PREVIEWED); i++) {
        g_autoptr(Mail) mail = mailbox_find(mailbox, g_array_index(ids, int64_t, i), false, NULL);
        g_autofree char *title = mail ? mail_show_title(mail) : g_strdup("A mail that is gone");
        text_append_escaped(preview, "- %s\n", title);
    }
    if (ids->len > MAX_PREVIEWED)
        g_string_append_printf(preview, "- and %u more\n", ids->len - MAX_PREVIEWED);
    return g_string_free(preview, false);
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    MailAction action = {0};
    g_autoptr(GArray) ids =
        read_action(context->arguments, &action, error) ? ids_of(context->arguments, error) : NULL;
    intent->preview = ids ? preview_of(context, ids, error) : NULL;
    if (!intent->preview)
        return false;
    rating_raise(&intent->rating, RISK_MEDIUM, "changes your mailbox");
    intent->summary =
        g_strdup_printf("%s %u mail%s%s%s", action.verb, ids->len, ids->len == 1 ? "" : "s",
                        action.folder ? " to " : "", action.folder ? action.folder : "");
    intent->grant = g_strdup("filing mail");
    return true;
}

/* What was filed before a failure is told too. */
static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    MailAction action = {0};
    read_action(context->arguments, &action, NULL);
    g_autoptr(GArray) ids = ids_of(context->arguments, NULL);
    g_autoptr(Mailbox) mailbox = mail_tool_open(context, error);
    if (!mailbox)
        return false;
    g_autoptr(GString) titles = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    guint changed = 0;
    for (guint i = 0; i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        g_autoptr(GError) problem = NULL;
        g_autoptr(Mail) mail = mailbox_find(mailbox, id, true, &problem);
        bool has_changed = false;
        bool is_filed =
            mail && mail_file(mailbox, context->turn->id, mail, &action, &has_changed, &problem);
        g_string_append_printf(text, "%s" MAIL_ID_FORMAT ": %s", i ? "\n" : "", id,
                               !is_filed     ? problem->message
                               : has_changed ? action.done
                                             : "it was so already");
        result->is_error |= !is_filed;
        if (is_filed && has_changed && ++changed <= MAX_TITLES) {
            g_autofree char *title = mail_show_title(mail);
            text_append_item(titles, "; ", title);
        }
    }
    if (changed > MAX_TITLES)
        g_string_append_printf(titles, "; and %u more", changed - MAX_TITLES);
    if (changed) {
        result->is_error = false;
        result->taint = g_strdup(MAIL_TAINT);
        result->receipt = g_strdup_printf("✉ %s%s%s: %s", action.done, action.folder ? " to " : "",
                                          action.folder ? action.folder : "", titles->str);
    }
    result->text = text_take(&text);
    return true;
}

static const ToolParameter parameters[] = {
    {"id", "string", true, "One, or several with commas"},
    {"action", "string", true, "archive, trash, junk, inbox, flag, unflag, read, unread, move"},
    {"folder", "string", false, "For move"},
    {0},
};

const Tool file_mail_tool = {
    .name = "file_mail",
    .description = "Move or mark mails.",
    .parameters = parameters,
    .is_offered = mail_tool_is_offered,
    .effect = EFFECT_FILE_MAIL,
    .job = {true, .words = "archive, flag and move mail"},
    .planner_hint = "to archive, delete, flag or mark e-mail. Target: *.",
    .usual_risk = RISK_MEDIUM,
    .inspect = inspect,
    .run = run,
    .undo = mail_undo_turn,
};
