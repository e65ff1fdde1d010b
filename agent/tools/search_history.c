#include "base/clock.h"
#include "base/text.h"
#include "memory/day.h"
#include "memory/history.h"
#include "tools/tool.h"

static bool read_since(const ToolContext *context, const char *since, int64_t *time, GError **error)
{
    if (!text_is_set(since))
        return true;
    g_autofree char *with_seconds = g_strconcat(since, ":00", NULL);
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(since, context->zone);
    moment = moment ? moment : g_date_time_new_from_iso8601(with_seconds, context->zone);
    if (moment) {
        *time = g_date_time_to_unix(moment) * SECOND_MS;
        return true;
    }
    g_autofree char *today = day_of(clock_now(), context->zone);
    g_autofree char *day = day_parse(since, today, error);
    *time = day ? day_start(day, context->zone) : 0;
    return day != NULL;
}

/* A guest's search is of its own chat whatever it names, so that it cannot even learn which other
 * chats exist. */
static bool read_scope(const ToolContext *context, const cJSON *arguments, Chat **chat,
                       int64_t *since, GError **error)
{
    if (!read_since(context, json_text(arguments, "since"), since, error))
        return false;
    const char *name = json_text(arguments, "chat");
    /* The prompt calls the sender "owner", and models give that to mean all that is the owner's. */
    if (context->is_guest)
        *chat = chat_get(context->db, context->chat->id);
    else if (text_is_set(name) && !text_is(name, "owner"))
        *chat = chat_resolve(context->db, name, error);
    else
        return true;
    return *chat || (context->is_guest && fail(error, "this chat cannot be read"));
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    g_autoptr(Chat) chat = NULL;
    int64_t since = 0;
    const char *query = json_text(arguments, "query");
    g_autofree char *shown = text_one_line(query ? query : "", 80);
    intent->summary =
        *shown ? g_strdup_printf("search for \"%s\"", shown) : g_strdup("read recent messages");
    return read_scope(context, arguments, &chat, &since, error);
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                G_GNUC_UNUSED const Intent *intent, ToolResult *result, GError **error)
{
    g_autoptr(Chat) chat = NULL;
    HistoryQuery query = {.words = json_text(arguments, "query"),
                          .zone = context->zone,
                          .max_tokens = context->result_tokens,
                          .call_id = context->call_id};
    if (!read_scope(context, arguments, &chat, &query.since, error))
        return false;
    query.chat = chat;
    g_autofree char *found = history_search(context->db, context->settings, &query, error);
    if (!found)
        return false;
    result->text = g_strdup(*found ? found : "Nothing found.");
    result->taint = *found ? g_strdup("a search of the history") : NULL;
    return true;
}

const Tool search_history_tool = {
    .name = "search_history",
    .description = "Search past messages, notes and facts. No query: a chat's latest messages.",
    .guest_description = "Search this chat's past messages and notes.",
    .parameters =
        (const ToolParameter[]){
            {"query", "string", false, "Whole words, so give each form: buy bought"},
            {"chat", "string", false, "Only to narrow: a name or number"},
            {"since", "string", false, "YYYY-MM-DD"},
            {0}},
    .effect = EFFECT_LOOK,
    .skill_permissions = "memory",
    .inspect = inspect,
    .run = run,
};
