#include "tools/toolbox.h"

#include "base/text.h"
#include "tools/mcp_tools.h"

#define MAX_LISTED 126 /* OpenAI takes 128, and the shelf adds two. */

#define TOOL(name) extern const Tool name##_tool;
#include "tools/tools.def"
#undef TOOL

const Tool *const built_in_tools[] = {
#define TOOL(name) &name##_tool,
#include "tools/tools.def"
    NULL,
};

static cJSON *offered_schema(const Tool *tool)
{
    if (tool->schema)
        return cJSON_Duplicate(tool->schema, true);
    cJSON *schema = cJSON_CreateObject();
    json_add_text(schema, "type", "object");
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    cJSON *required = NULL;
    for (const ToolParameter *parameter = tool->parameters; parameter && parameter->name;
         parameter++) {
        cJSON *property = cJSON_AddObjectToObject(properties, parameter->name);
        json_add_text(property, "type", parameter->type);
        json_add_text(property, "description", parameter->description);
        if (text_is(parameter->type, "array"))
            json_add_text(cJSON_AddObjectToObject(property, "items"), "type", "string");
        if (!parameter->is_required)
            continue;
        required = required ? required : cJSON_AddArrayToObject(schema, "required");
        cJSON_AddItemToArray(required, cJSON_CreateString(parameter->name));
    }
    return schema;
}

cJSON *tool_schema(const Tool *tool)
{
    cJSON *schema = offered_schema(tool);
    /* A misspelt "append" must not turn into an overwrite. */
    if (!tool->schema)
        cJSON_AddFalseToObject(schema, "additionalProperties");
    return schema;
}

static cJSON *entry_for(const Tool *tool, const char *description)
{
    cJSON *entry = cJSON_CreateObject();
    json_add_text(entry, "name", tool->name);
    json_add_text(entry, "description", description);
    cJSON_AddItemToObject(entry, "inputSchema", offered_schema(tool));
    return entry;
}

static void offer(Toolbox *toolbox, const Tool *tool, const char *description)
{
    cJSON_AddItemToArray(toolbox->listing, entry_for(tool, description));
    g_ptr_array_add(toolbox->tools, (Tool *)tool);
}

static bool fits(const cJSON *listing, size_t max_tokens)
{
    g_autofree char *printed = json_print(listing);
    return text_tokens(printed) <= max_tokens && cJSON_GetArraySize(listing) <= MAX_LISTED;
}

/* A server's tools are listed together or not at all, or the model would make do with half. */
static void add_mcp_tools(Toolbox *toolbox, size_t max_tokens)
{
    const GPtrArray *more = mcp_tools_list(toolbox->mcp);
    g_autoptr(GPtrArray) shelved = g_ptr_array_new();
    for (guint start = 0, end = 0; start < more->len; start = end) {
        cJSON *longer = cJSON_Duplicate(toolbox->listing, true);
        const char *server = mcp_tool_server(more->pdata[start]);
        for (; end < more->len && mcp_tool_server(more->pdata[end]) == server; end++) {
            const Tool *tool = more->pdata[end];
            cJSON_AddItemToArray(longer, entry_for(tool, tool->description));
            g_ptr_array_add(toolbox->tools, (Tool *)tool);
        }
        bool is_listed = fits(longer, max_tokens);
        cJSON_Delete(is_listed ? toolbox->listing : longer);
        toolbox->listing = is_listed ? longer : toolbox->listing;
        for (guint i = start; !is_listed && i < end; i++)
            g_ptr_array_add(shelved, more->pdata[i]);
    }
    if (shelved->len == 0)
        return;
    Shelf *shelf = toolbox->shelf = shelf_new(g_steal_pointer(&shelved), max_tokens / 4);
    offer(toolbox, &shelf->load, shelf->load.description);
    offer(toolbox, &shelf->call, shelf->call.description);
}

static Toolbox *fill(const Settings *settings, Db *db, bool is_guest, size_t max_tokens,
                     bool may_start)
{
    Toolbox *toolbox = g_new(Toolbox, 1);
    *toolbox = (Toolbox){g_ptr_array_new(), cJSON_CreateArray()};
    for (const Tool *const *tool = built_in_tools; *tool; tool++) {
        const char *description = is_guest ? (*tool)->guest_description : (*tool)->description;
        if (description && (!(*tool)->is_offered || (*tool)->is_offered(settings, db, is_guest)))
            offer(toolbox, *tool, description);
    }
    if (!is_guest) {
        toolbox->mcp = mcp_tools_open(settings, db, may_start);
        add_mcp_tools(toolbox, max_tokens);
    }
    return toolbox;
}

Toolbox *toolbox_open(const Settings *settings, Db *db, bool is_guest, size_t max_tokens)
{
    return fill(settings, db, is_guest, max_tokens, true);
}

Toolbox *toolbox_open_for_listing(const Settings *settings, Db *db, bool is_guest,
                                  size_t max_tokens)
{
    return fill(settings, db, is_guest, max_tokens, false);
}

void toolbox_close(Toolbox *toolbox)
{
    g_clear_pointer(&toolbox->shelf, shelf_free);
    g_clear_pointer(&toolbox->mcp, mcp_tools_close);
    g_ptr_array_unref(toolbox->tools);
    cJSON_Delete(toolbox->listing);
    g_free(toolbox);
}

char *toolbox_unwrap(const Toolbox *toolbox, const char **name, const char **arguments)
{
    char *inner = NULL;
    const Tool *tool = shelf_unwrap(toolbox->shelf, *name, *arguments, &inner);
    if (tool) {
        *name = tool->name;
        *arguments = inner;
    }
    return inner;
}

const Tool *toolbox_find(const Toolbox *toolbox, const char *name)
{
    ARRAY_EACH (const Tool, tool, toolbox->tools)
        if (text_is(tool->name, name))
            return tool;
    return NULL;
}

void toolbox_declare(void)
{
    for (const Tool *const *tool = built_in_tools; *tool; tool++) {
        if ((*tool)->effect == EFFECT_UNDECLARED)
            g_error("the tool %s declares no effect", (*tool)->name);
        settings_declare_budget((*tool)->name, (*tool)->daily_budget ? (*tool)->daily_budget : -1);
    }
}

const Tool *toolbox_with_effect(Effect effect)
{
    const Tool *const *tool = built_in_tools;
    while (*tool && (*tool)->effect != effect)
        tool++;
    return *tool;
}

const Tool *toolbox_built_in(const char *name)
{
    const Tool *const *tool = built_in_tools;
    while (*tool && !text_is((*tool)->name, name))
        tool++;
    return *tool;
}
