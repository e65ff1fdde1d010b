#include "base/clock.h"
#include "base/text.h"
#include "memory/day.h"
#include "memory/history.h"
#include "tools/tool.h"

/* Models give a person's name as the chat, and would conclude that the person never said it. */
#define GROUPS_HINT "For what a person wrote in a group, give no chat, and put the name in query."

/* A day given as `until` counts whole. */
static bool read_time(const ToolContext *context, const char *text, bool is_end, int64_t *time,
                      GError **error)
{
    if (!text_is_set(text))
        return true;
    g_autofree char *with_seconds = g_strconcat(text, ":00", NULL);
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(text, context->zone);
    moment = moment ? moment : g_date_time_new_from_iso8601(with_seconds, context->zone);
    if (moment) {
        *time = g_date_time_to_unix(moment) * SECOND_MS;
        return true;
    }
    g_autofree char *today = day_of(clock_now(), context->zone);
    g_autofree char *day = day_parse(text, today, error);
    if (!day)
        return false;
    *time = clock_days_on(day_start(day, context->zone), is_end ? 1 : 0, context->zone);
    return true;
}

/* A guest's search is of its own chat whatever it names, so that it cannot even learn which other
 * chats exist. */
static bool read_scope(const ToolContext *context, Chat **chat, HistoryQuery *query, GError **error)
{
    if (!read_time(context, argument_text(context, "since"), false, &query->since, error) ||
        !read_time(context, argument_text(context, "until"), true, &query->until, error))
        return false;
    if (query->until && query->until <= query->since)
        return fail(error, "until must be later than since");
    query->offset = argument_int(context, "offset");
    if (query->offset < 0)
        return fail(error, "offset must be 0 or more");
    const char *name = argument_text(context, "chat");
    if (context->is_guest) {
        *chat = chat_get(context->db, context->chat->id);
        return *chat || fail(error, "this chat cannot be read");
    }
    /* The prompt calls the sender "owner", and models give that to mean all that is the owner's. */
    if (!text_is_set(name) || text_is(name, "owner"))
        return true;
    g_autoptr(GError) unknown = NULL;
    *chat = chat_resolve(context->db, name, &unknown);
    return *chat || fail(error, "%s. " GROUPS_HINT, unknown->message);
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_autoptr(Chat) chat = NULL;
    const char *query = argument_text(context, "query");
    g_autofree char *shown = text_one_line(query ? query : "", 80);
    intent->summary =
        *shown ? g_strdup_printf("search for \"%s\"", shown) : g_strdup("read recent messages");
    return read_scope(context, &chat, &(HistoryQuery){0}, error);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autoptr(Chat) chat = NULL;
    HistoryQuery query = {.words = argument_text(context, "query"),
                          .asker = context->chat,
                          .turn_id = context->turn->id,
                          .zone = context->zone,
                          .max_tokens = context->result_tokens,
                          .call_id = context->call_id};
    if (!read_scope(context, &chat, &query, error))
        return false;
    query.chat = chat;
    g_autofree char *found = history_search(context->db, context->settings, &query, error);
    if (!found)
        return false;
    bool is_persons = chat && !chat->is_group && chat->id != context->chat->id;
    result->text =
        g_strconcat(*found ? found : "Nothing found.",
                    is_persons ? "\n(That is the direct chat. " GROUPS_HINT ")" : NULL, NULL);
    result->taint = *found ? g_strdup("a search of the history") : NULL;
    return true;
}

const Tool search_history_tool = {
    .name = "search_history",
    .description = "Search past chats, notes, facts; no query: the latest.",
    .guest_description = "Search this chat's past messages.",
    .parameters = (const ToolParameter[]){{"query", "string"},
                                          {"chat", "string"},
                                          {"since", "string"},
                                          {"until", "string"},
                                          OFFSET_PARAMETER,
                                          {0}},
    .effect = EFFECT_LOOK,
    .skill_permissions = "memory",
    .inspect = inspect,
    .run = run,
};
