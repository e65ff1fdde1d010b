#include "tools/toolbox.h"

#include "base/log.h"
#include "base/text.h"
#include "tools/mcp_tools.h"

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

/* Takes the tool's tokens from *room; false when they do not fit. */
static bool offer(Toolbox *toolbox, const Tool *tool, const char *description, size_t *room)
{
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    json_add_text(entry, "name", tool->name);
    json_add_text(entry, "description", description ? description : "");
    cJSON_AddItemToObject(entry, "inputSchema", offered_schema(tool));
    g_autofree char *printed = json_print(entry);
    size_t tokens = text_tokens(printed);
    if (tool->schema && tokens > *room)
        return false;
    *room -= MIN(*room, tokens);
    cJSON_AddItemToArray(toolbox->listing, g_steal_pointer(&entry));
    g_ptr_array_add(toolbox->tools, (Tool *)tool);
    return true;
}

static Toolbox *fill(const Settings *settings, Db *db, bool is_guest, size_t max_tokens,
                     bool may_start)
{
    Toolbox *toolbox = g_new(Toolbox, 1);
    *toolbox = (Toolbox){g_ptr_array_new(), cJSON_CreateArray(), NULL};
    for (const Tool *const *tool = built_in_tools; *tool; tool++) {
        const char *description = is_guest ? (*tool)->guest_description : (*tool)->description;
        if (description && (!(*tool)->is_offered || (*tool)->is_offered(settings, db, is_guest)))
            offer(toolbox, *tool, description, &max_tokens);
    }
    if (is_guest)
        return toolbox;

    toolbox->mcp = mcp_tools_open(settings, db, may_start);
    const GPtrArray *more = mcp_tools_list(toolbox->mcp);
    guint left_out = 0;
    for (guint i = 0; i < more->len; i++) {
        const Tool *tool = more->pdata[i];
        left_out += !offer(toolbox, tool, tool->description, &max_tokens);
    }
    if (left_out)
        log_warn("  %u MCP tools do not fit the model's window; raise CONTEXT_TOKENS", left_out);
    return toolbox;
}

Toolbox *toolbox_open(const Settings *settings, Db *db, bool is_guest, size_t max_tokens)
{
    return fill(settings, db, is_guest, max_tokens, true);
}

Toolbox *toolbox_open_for_listing(const Settings *settings, Db *db, bool is_guest,
                                  size_t max_tokens)
{
    g_autoptr(GPtrArray) turns = turns_open(db, 0);
    return fill(settings, db, is_guest, max_tokens, turns->len == 0);
}

void toolbox_close(Toolbox *toolbox)
{
    g_clear_pointer(&toolbox->mcp, mcp_tools_close);
    g_ptr_array_unref(toolbox->tools);
    cJSON_Delete(toolbox->listing);
    g_free(toolbox);
}

const Tool *toolbox_find(const Toolbox *toolbox, const char *name)
{
    for (guint i = 0; i < toolbox->tools->len; i++) {
        const Tool *tool = toolbox->tools->pdata[i];
        if (text_is(tool->name, name))
            return tool;
    }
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
