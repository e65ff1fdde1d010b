#include "tools/shared/job_terms.h"

#include "base/clock.h"
#include "base/text.h"
#include "mail/watch.h"
#include "tools/shared/mail_tool.h"
#include "tools/toolbox.h"

#include <string.h>

#define MAX_PERMISSIONS 10
#define MAX_PERMISSION_BYTES 1000

/* The owner answers for the later call now, so the question carries that call's reasons. */
static bool rate_ahead(const ToolContext *context, const Tool *tool, const char *target,
                       Rating *rating, GError **error)
{
    g_autoptr(cJSON) arguments = cJSON_CreateObject();
    json_add_text(arguments, tool->target_parameter, target);
    g_auto(Intent) later = {0};
    if (!tool_inspect(tool, context, arguments, &later, error))
        return false;
    g_auto(GStrv) reasons = g_strsplit(later.rating.reasons ? later.rating.reasons : "", "\n", -1);
    for (char **reason = reasons; *reason; reason++) {
        bool is_minor = later.rating.risk == RISK_HIGH && !strstr(later.rating.warnings, *reason);
        rating_raise(rating, is_minor ? RISK_MEDIUM : later.rating.risk, "%s", *reason);
    }
    return true;
}

/* Returns the permission's target in normal form. */
static char *read_target(const ToolContext *context, const Tool *tool, const char *typed,
                         Rating *rating, GError **error)
{
    bool is_any = text_is(typed, "*");
    if (is_any && tool->job.any)
        return g_strdup(typed);
    g_autofree char *target = *typed && !is_any ? tool->normalize_target(context, typed) : NULL;
    if (!target)
        fail(error, "allow needs \"%s\" followed by the exact %s", tool->name, tool->job.target);
    else if (!tool->job.is_whole_call || rate_ahead(context, tool, target, rating, error))
        return g_steal_pointer(&target);
    return NULL;
}

static bool add_permission(const ToolContext *context, const Toolbox *toolbox, const char *entry,
                           Intent *intent, GError **error)
{
    if (strlen(entry) > MAX_PERMISSION_BYTES)
        return fail(error, "a permission can have %d bytes at most", MAX_PERMISSION_BYTES);
    g_autofree char *trimmed = g_strstrip(g_strdup(entry));
    g_autofree char *name = g_strndup(trimmed, strcspn(trimmed, " :"));
    const char *typed = trimmed + strlen(name) + strspn(trimmed + strlen(name), " :");
    const Tool *tool = toolbox_find(toolbox, name);
    if (!tool)
        return fail(error, "each entry of allow starts with a tool's exact name");
    if (tool->effect == EFFECT_LOOK || tool->effect == EFFECT_USE_SKILL)
        return true;
    if (!tool->job.is_allowed)
        return fail(error, "a job can never use %s; its reply comes to this chat", name);
    if (tool->schema && *typed)
        return fail(error, "allow an MCP tool by its name alone");

    g_autofree char *target = NULL;
    if (tool->job.target && !(target = read_target(context, tool, typed, &intent->rating, error)))
        return false;
    JSON_EACH (known, intent->permissions)
        if (text_is(json_text(known, "tool"), name) && text_is(json_text(known, "target"), target))
            return true;
    cJSON *permission = json_append_object(intent->permissions);
    json_add_text(permission, "tool", name);
    json_add_text(permission, "target", target);
    return true;
}

static bool check_mail_watch(const ToolContext *context, const char *text, GError **error)
{
    if (!mail_is_set_up(context->settings))
        return fail(error, "mail is not set up; the owner can do that with `cronclaw init`");
    g_autoptr(MailQuery) query =
        mail_query_parse(text, false, NULL, context->zone, clock_now(), error);
    return query && mail_tool_check_owner(context, error);
}

bool job_terms_read(const ToolContext *context, const char *watch, const cJSON *allow,
                    Intent *intent, GError **error)
{
    if (cJSON_GetArraySize(allow) > MAX_PERMISSIONS)
        return fail(error, "a job can have %d permissions at most", MAX_PERMISSIONS);
    g_autoptr(Toolbox) toolbox = toolbox_open(context->settings, context->db, false, SIZE_MAX);
    intent->permissions = cJSON_CreateArray();
    if (mail_watch_query(watch)) {
        if (!check_mail_watch(context, mail_watch_query(watch), error))
            return false;
    } else if (text_is_set(watch)) {
        g_autofree char *entry =
            g_strconcat(toolbox_with_effect(EFFECT_FETCH)->name, " ", watch, NULL);
        if (!add_permission(context, toolbox, entry, intent, error))
            return false;
        if (text_is(json_text(json_first(intent->permissions), "target"), "*"))
            return fail(error, "watch needs an exact URL");
    }
    JSON_EACH (entry, allow)
        if (!add_permission(context, toolbox, cJSON_GetStringValue(entry), intent, error))
            return false;
    return true;
}

const char *job_terms_watch(const char *typed, const cJSON *permissions)
{
    if (!text_is_set(typed))
        return NULL;
    return mail_watch_query(typed) ? typed : json_text(json_first(permissions), "target");
}

static void append_block(GString *preview, const char *heading, const char *text)
{
    g_autofree char *block = tool_preview(text);
    g_string_append_printf(preview, "\n\n%s\n\n%s", heading, block);
}

char *job_terms_preview(const ScheduleRequest *request)
{
    g_autoptr(cJSON) permissions = json_parse(request->permissions, -1, NULL);
    g_autofree char *time =
        when_describe(request->when->due_at, request->when->repeat, request->zone);
    g_autoptr(GString) preview = g_string_new(NULL);
    g_string_printf(preview, "When: %s.", time);
    const char *mail_query = mail_watch_query(request->watch_url);
    if (mail_query)
        append_block(preview, "Only for new mail that matches:", *mail_query ? mail_query : "*");
    else if (request->watch_url)
        append_block(preview, "Only if this page has changed:", request->watch_url);
    append_block(preview, "Its prompt:", request->text);

    g_autoptr(GString) list =
        g_string_new("read your files, notes and history, and any mail and calendar");
    JSON_EACH (permission, permissions) {
        const char *tool = json_text(permission, "tool");
        const char *target = json_text(permission, "target");
        const Tool *built_in = toolbox_built_in(tool);
        if (built_in && built_in->job.words)
            g_string_append_printf(list, "\n%s", built_in->job.words);
        else
            g_string_append_printf(list, "\nuse %s, with any arguments", tool);
        if (target)
            g_string_append_printf(list, " %s",
                                   built_in && text_is(target, "*") ? built_in->job.any : target);
    }
    append_block(preview, "All that it may do, without asking again:", list->str);
    return text_take(&preview);
}
