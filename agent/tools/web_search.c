#include "base/text.h"
#include "search/search.h"
#include "tools/tool.h"

#include "base/pattern.h"

#include <string.h>

static bool is_offered(const Settings *settings, G_GNUC_UNUSED Db *db, G_GNUC_UNUSED bool is_guest)
{
    return search_service(settings) != NULL;
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    intent->target = text_one_line(argument_text(context, "query"), 2 * SEARCH_MAX_QUERY_BYTES);
    if (!*intent->target || strlen(intent->target) > SEARCH_MAX_QUERY_BYTES)
        return fail(error, "give a query of 1 to %d bytes", SEARCH_MAX_QUERY_BYTES);
    intent->summary = g_strconcat("search the web for ", intent->target, NULL);
    return true;
}

/* SearXNG obeys such words: "!!g x" redirects to another site, and "!name" picks any engine, also
 * one that would open an address in the query. */
static char *without_bangs(const char *query)
{
    return pattern_replace("(?<!\\S)!+", 0, query, "");
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    result->taint = g_strdup("a web search");
    g_autofree char *query = without_bangs(context->intent->target);
    g_autoptr(SearchResults) found =
        search_web(context->db, context->settings, query, context->is_guest, error);
    if (!found)
        return false;
    result->text = g_strdup(found->links->len ? found->text->str : "Nothing was found.");
    g_ptr_array_add(found->links, NULL);
    result->links = found->links->len > 1 ? g_strjoinv("\n", (char **)found->links->pdata) : NULL;
    return true;
}

const Tool web_search_tool = {
    .name = "web_search",
    .description = "Search the web.",
    .guest_description = "Search the web.",
    .is_offered = is_offered,
    .parameters = (const ToolParameter[]){{"query", "string", true}, {0}},
    .effect = EFFECT_LOOK,
    .daily_budget = 120,
    .skill_permissions = "net:*",
    .inspect = inspect,
    .run = run,
};
