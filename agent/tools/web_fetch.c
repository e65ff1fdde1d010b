#include "base/text.h"
#include "documents/document.h"
#include "documents/json_fields.h"
#include "documents/web_page.h"
#include "net/url.h"
#include "skills/skills.h"
#include "tools/tool.h"

#include <string.h>

#define LONG_PATH_BYTES 120
#define MAX_FIELDS 50

static bool may_visit(const void *context, const char *host)
{
    return skills_allow_host(((const ToolContext *)context)->db,
                             ((const ToolContext *)context)->turn->id, host);
}

static FetchRequest request_for(const ToolContext *context, const char *url)
{
    g_autofree char *host = url_host(url);
    bool is_guest = context->is_guest &&
                    !skills_open_to_guests(context->db, context->settings, context->turn->id, host);
    return (FetchRequest){context->settings, url, is_guest, may_visit, context};
}

static void rate(const ToolContext *context, const char *host, Intent *intent)
{
    const char *path = strchr(strstr(intent->target, "//") + strlen("//"), '/');
    rating_raise(&intent->rating, RISK_MEDIUM, "contacts %s", host);
    if (strchr(path, '?'))
        rating_raise(&intent->rating, RISK_HIGH, "can carry data out in its query");
    else if (strlen(path) > LONG_PATH_BYTES)
        rating_raise(&intent->rating, RISK_HIGH, "can carry data out in its long path");
    g_autoptr(GError) refusal = NULL;
    FetchRequest request = request_for(context, intent->target);
    if (!fetch_check_literal(&request, &refusal))
        rating_raise(&intent->rating, RISK_BLOCKED, "%s", refusal->message);
}

/* The rest of a page comes from the copy of this turn, so that its parts fit together. */
static Document *stored_copy(const cJSON *arguments, const char *url)
{
    return json_int(arguments, "offset") > 0 ? document_recall(url) : NULL;
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    intent->target = url_normalize(argument_text(context, "url"));
    if (!intent->target)
        return fail(error,
                    "url must be an http or https address of at most %d bytes, with no user name",
                    URL_MAX_BYTES);
    if (cJSON_GetArraySize(json_get(context->arguments, "fields")) > MAX_FIELDS)
        return fail(error, "give at most %d fields", MAX_FIELDS);
    g_autofree char *host = url_host(intent->target);
    g_autofree char *start = text_clip(intent->target, 120);
    intent->summary = g_strconcat("fetch ", start, NULL);
    intent->preview = text_as_code_block(intent->target, "");
    intent->grant = g_strconcat("fetching from ", host, NULL);
    g_autoptr(Document) copy = stored_copy(context->arguments, intent->target);
    if (copy)
        intent->effect = EFFECT_LOOK;
    else
        rate(context, host, intent);
    return true;
}

static char *chosen_text(const Document *page, const cJSON *fields)
{
    if (!json_first(fields))
        return g_strdup(page->text);
    g_autoptr(cJSON) document = json_parse(page->text, -1, NULL);
    return document ? json_fields_pick(document, fields)
                    : g_strconcat("(Not JSON, so fields were ignored.)\n", page->text, NULL);
}

/* The shown text may echo arguments or end inside a URL, so it only narrows the body's links. */
static char *links_shown(const Document *page, const char *shown)
{
    g_auto(GStrv) written = url_find_all(shown);
    g_auto(GStrv) bracketed = g_strsplit_set(shown, "<>", -1);
    g_autoptr(GHashTable) unlisted = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **url = written; *url; url++)
        g_hash_table_add(unlisted, *url);
    for (char **url = bracketed; *url; url++)
        g_hash_table_add(unlisted, *url);
    g_autoptr(GString) links = g_string_new(NULL);
    ARRAY_EACH (const char, url, page->links)
        if (g_hash_table_remove(unlisted, url))
            text_append_item(links, "\n", url);
    return links->len ? text_take(&links) : NULL;
}

static Document *get_page(const ToolContext *context, const Intent *intent, GError **error)
{
    Document *page = stored_copy(context->arguments, intent->target);
    if (!page && intent->effect == EFFECT_LOOK)
        fail(error, "its copy is no longer kept; call again");
    if (page || intent->effect == EFFECT_LOOK)
        return page;
    FetchRequest request = request_for(context, intent->target);
    PageOptions options = {json_bool(context->arguments, "render"), tool_page(context->arguments)};
    page = web_page_read(&request, options, error);
    if (page && !options.page)
        document_keep(intent->target, page);
    return page;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autofree char *host = url_host(context->intent->target);
    result->taint = g_strconcat("a page of ", host, NULL);
    g_autoptr(Document) page = get_page(context, context->intent, error);
    if (!page)
        return false;
    g_autofree char *text = chosen_text(page, json_get(context->arguments, "fields"));
    if (!tool_show_document(context, &(Document){text, page->image}, result, error))
        return false;
    result->links = links_shown(page, result->text);
    return true;
}

static char *normalize_target(G_GNUC_UNUSED const ToolContext *context, const char *target)
{
    return url_normalize(target);
}

const Tool web_fetch_tool = {
    .name = "web_fetch",
    .description = "Get a URL as text.",
    .planner_hint = "to open a page. Target: its URL; or * to follow links, as any request to "
                    "search, look up or know more about something on the web does.",
    .guest_description = "Get a URL that the sender typed or a skill names, as text.",
    .parameters = (const ToolParameter[]){{"url", "string", true},
                                          {"fields", "array", false, "JSON paths"},
                                          {"render", "boolean", false, "Run scripts"},
                                          {"page", "integer"},
                                          OFFSET_PARAMETER,
                                          {0}},
    .target_parameter = "url",
    .effect = EFFECT_FETCH,
    .daily_budget = 200,
    .job = {true, "URL", "any link that stands in a page it fetched", .is_whole_call = true,
            .words = "open"},
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
