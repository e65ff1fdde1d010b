#include "tools/load_tools.h"

#include "base/text.h"
#include "tools/mcp_tools.h"

#include <string.h>

#define MAX_SUMMARY_BYTES 100

/* By its whole name, or by the part after its server's if no other tool has that. */
static const Tool *find(const Shelf *shelf, const char *name)
{
    g_autofree char *suffix = g_strconcat("__", name, NULL);
    const Tool *found = NULL;
    guint count = 0;
    for (guint i = 0; name && i < shelf->tools->len; i++) {
        const Tool *tool = shelf->tools->pdata[i];
        if (text_is(tool->name, name))
            return tool;
        if (g_str_has_suffix(tool->name, suffix) && count++ == 0)
            found = tool;
    }
    return count == 1 ? found : NULL;
}

static void add_matches(GString *text, const Shelf *shelf, const char *words)
{
    size_t start = text->len;
    ARRAY_EACH (const Tool, tool, shelf->tools) {
        g_autofree char *about = g_strjoin(" ", tool->name, tool->description, NULL);
        g_autofree char *summary = text_one_line(tool->description, MAX_SUMMARY_BYTES);
        if (g_str_match_string(words, about, true))
            g_string_append_printf(text, "- %s: %s\n", tool->name, summary);
    }
    g_string_append(text, text->len > start
                              ? "Load one of these by its name.\n"
                              : "Nothing matches; a server's name lists its tools.\n");
}

static bool inspect_load(const ToolContext *context, Intent *intent, GError **error)
{
    intent->summary = g_strdup("load tools");
    return json_first(json_get(context->arguments, "names")) || fail(error, "names is empty");
}

static bool run_load(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JSON_EACH (name, json_get(context->arguments, "names")) {
        const Tool *tool = find(context->tool->data, name->valuestring);
        g_autofree char *schema = tool ? json_print(tool->schema) : NULL;
        if (tool)
            g_string_append_printf(text, "%s: %s\nIts arguments, for call_tool: %s\n\n", tool->name,
                                   tool->description, schema);
        else
            add_matches(text, context->tool->data, name->valuestring);
    }
    result->text = tool_excerpt(context, text->str, error);
    return result->text != NULL;
}

/* A call that names a tool has been unwrapped, and never gets here. */
static bool inspect_call(G_GNUC_UNUSED const ToolContext *context, G_GNUC_UNUSED Intent *intent,
                         GError **error)
{
    return fail(error, "name must be that of a tool which load_tools shows, as server__tool");
}

static char *describe(const GPtrArray *tools, bool names_each)
{
    GString *text = g_string_new(
        names_each ? "Get the arguments of these tools by name, to use them with call_tool."
                   : "Find tools for call_tool, by a name, a word or one of these servers:");
    const char *previous = NULL;
    ARRAY_EACH (const Tool, tool, tools) {
        const char *server = mcp_tool_server(tool);
        g_autofree char *prefix = g_strconcat(server, "__", NULL);
        if (server != previous)
            g_string_append_printf(text, "\n%s%s", server, names_each ? "__:" : "");
        if (names_each)
            g_string_append_printf(text, " %s",
                                   tool->name +
                                       (g_str_has_prefix(tool->name, prefix) ? strlen(prefix) : 0));
        previous = server;
    }
    return g_string_free(text, false);
}

Shelf *shelf_new(GPtrArray *tools, size_t max_tokens)
{
    static const ToolParameter load_parameters[] = {
        {"names", "array", true}, OFFSET_PARAMETER, {0}};
    /* Text, since some providers refuse an object whose properties are not listed. */
    static const ToolParameter call_parameters[] = {
        {"name", "string", true}, {"arguments", "string", false, "A JSON object"}, {0}};
    g_autofree char *names = describe(tools, true);
    Shelf *shelf = g_new(Shelf, 1);
    *shelf = (Shelf){
        tools,
        {.name = "load_tools",
         .description =
             text_tokens(names) <= max_tokens ? g_steal_pointer(&names) : describe(tools, false),
         .parameters = load_parameters,
         .effect = EFFECT_LOOK,
         .skill_permissions = "*",
         .inspect = inspect_load,
         .run = run_load,
         .data = shelf},
        {.name = "call_tool",
         .description = "Call a tool from load_tools.",
         .parameters = call_parameters,
         .effect = EFFECT_LOOK,
         .inspect = inspect_call},
    };
    return shelf;
}

void shelf_free(Shelf *shelf)
{
    g_ptr_array_unref(shelf->tools);
    g_free((char *)shelf->load.description);
    g_free(shelf);
}

const Tool *shelf_unwrap(const Shelf *shelf, const char *name, const char *arguments, char **inner)
{
    if (!shelf || !text_is(name, shelf->call.name))
        return NULL;
    g_autoptr(cJSON) call = json_parse(arguments, -1, NULL);
    const Tool *tool = find(shelf, json_text(call, "name"));
    const cJSON *given = json_get(call, "arguments");
    if (!tool)
        return NULL;
    /* Models also put the arguments beside the name. */
    cJSON_DeleteItemFromObjectCaseSensitive(call, "name");
    *inner =
        cJSON_IsString(given) ? g_strdup(given->valuestring) : json_print(given ? given : call);
    return tool;
}
