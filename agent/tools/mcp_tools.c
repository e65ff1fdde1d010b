#include "tools/mcp_tools.h"

#include "base/log.h"
#include "base/text.h"
#include "documents/document.h"
#include "mcp/servers.h"
#include "outbox/reply.h"

#include <string.h>

#define MAX_NAME_LENGTH 56 /* Model APIs take 64, and the claude CLI puts 8 in front. */
#define NAME_HASH_LENGTH 8
#define MAX_DESCRIPTION_BYTES 1000
#define MAX_ACTION_BYTES 80
#define MAX_DETAIL_BYTES 120

typedef struct {
    Tool tool;
    const McpConfig *config;
    const cJSON *listed; /* As the server describes it. */
} McpTool;

struct McpTools {
    GPtrArray *configs, *tools;
    cJSON *listings;
};

/* A line for each value, with what it holds indented below it. */
static void add_lines(GString *text, const cJSON *container, int depth)
{
    JSON_EACH (item, container) {
        g_autofree char *label = text_one_line(item->string ? item->string : "", G_MAXINT);
        g_string_append_printf(text, "%s%*s%s%s", text->len ? "\n" : "", 2 * depth, "", label,
                               item->string ? ":" : "-");
        if (json_first(item)) {
            add_lines(text, item, depth + 1);
            continue;
        }
        g_autofree char *printed = json_print(item);
        g_autoptr(GString) value = g_string_new(cJSON_IsString(item) ? item->valuestring : printed);
        /* Or a value's second line could pass for another argument. */
        g_string_replace(value, "\n", "\n  │ ", 0);
        g_string_append_printf(text, " %s", value->str);
    }
}

/* "delete file", of delete_file. */
static char *action_of(const McpTool *tool)
{
    g_autofree char *name = text_reveal(json_text(tool->listed, "name"));
    return text_one_line(g_strdelimit(name, "_", ' '), MAX_ACTION_BYTES);
}

static char *receipt_of(const McpTool *tool, const cJSON *arguments)
{
    g_autofree char *action = action_of(tool);
    g_autoptr(GString) lines = g_string_new(NULL);
    add_lines(lines, arguments, 0);
    g_string_replace(lines, "\n", ", ", 0);
    g_autofree char *details = text_one_line(lines->str, MAX_DETAIL_BYTES);
    return g_strdup_printf("✓ %s: %s%s%s%s", tool->config->name, action, *details ? " (" : "",
                           details, *details ? ")" : "");
}

static bool inspect(const ToolContext *context, Intent *intent, G_GNUC_UNUSED GError **error)
{
    const McpTool *tool = context->tool->data;
    g_autoptr(GString) lines = g_string_new(NULL);
    add_lines(lines, context->arguments, 0);
    g_autofree char *action = action_of(tool);
    intent->summary = g_strdup_printf("use “%s” in %s", action, tool->config->name);
    intent->preview = lines->len ? tool_preview(lines->str) : g_strdup("");
    intent->fingerprint = g_strdup(tool->config->hash);
    if (context->tool->effect == EFFECT_LOOK) {
        intent->is_open_world = !cJSON_IsFalse(json_get(tool->listed, "annotations.openWorldHint"));
        return true;
    }
    rating_raise(&intent->rating, RISK_MEDIUM, "runs in the MCP server %s, outside the sandbox",
                 tool->config->name);
    intent->grant = g_strconcat("calling ", context->tool->name, NULL);
    return true;
}

/* Keeps the first image that a model can be shown. */
static bool take_image(const Settings *settings, const cJSON *block, ToolResult *result)
{
    const char *data = json_text(block, "data");
    if (result->image || !data || !text_is(json_text(block, "type"), "image"))
        return false;
    size_t length = 0;
    guchar *bytes = g_base64_decode(data, &length);
    g_autoptr(GBytes) image = g_bytes_new_take(bytes, length);
    g_autoptr(Document) scaled = document_read(settings, &(DocumentSource){image}, NULL);
    if (scaled && scaled->image)
        result->image = g_bytes_ref(scaled->image);
    return result->image != NULL;
}

static void read_answer(const Settings *settings, const cJSON *answer, ToolResult *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JSON_EACH (block, json_get(answer, "content")) {
        const char *words = json_text(block, "text");
        words = words ? words : json_text(block, "resource.text");
        words = words ? words : json_text(block, "uri");
        if (!words)
            words = take_image(settings, block, result) ? "[an image]"
                                                        : "[content that cannot be shown]";
        text_append_item(text, "\n", words);
    }
    const cJSON *structured = json_get(answer, "structuredContent");
    result->text = !text->len && structured ? json_print(structured) : text_take(&text);
    result->is_error = json_bool(answer, "isError");
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    const McpTool *tool = context->tool->data;
    result->taint = g_strconcat("the MCP server ", tool->config->name, NULL);
    g_autoptr(cJSON) answer =
        mcp_server_call(context->db, tool->config, context->chat->id,
                        json_text(tool->listed, "name"), context->arguments, error);
    if (answer)
        read_answer(context->settings, answer, result);
    else
        g_prefix_error(error, "%s: ", result->taint);
    if (answer && !result->is_error && context->tool->effect == EFFECT_MCP)
        result->receipt = receipt_of(tool, context->arguments);
    return answer != NULL;
}

static bool has_tool(const GPtrArray *tools, const char *name)
{
    for (guint i = 0; i < tools->len; i++)
        if (text_is(((const Tool *)tools->pdata[i])->name, name))
            return true;
    return false;
}

/* Model APIs take letters, digits, _ and -. A name that had to change ends in a hash of the
 * original, so that it stays apart from its neighbours and the same from turn to turn. */
static char *safe_name(const char *server, const char *tool)
{
    g_autofree char *whole = g_strconcat(server, "__", tool, NULL);
    g_autofree char *safe =
        g_strcanon(g_strdup(whole), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    if (text_is(safe, whole) && strlen(safe) <= MAX_NAME_LENGTH)
        return g_steal_pointer(&safe);
    g_autofree char *hash = text_hash(whole, strlen(whole));
    return g_strdup_printf("%.*s_%.*s", MAX_NAME_LENGTH - NAME_HASH_LENGTH - 1, safe,
                           NAME_HASH_LENGTH, hash);
}

static void add_tool(GPtrArray *tools, const McpConfig *config, const cJSON *listed)
{
    const char *description = json_text(listed, "description");
    const cJSON *schema = json_get(listed, "inputSchema");
    g_autofree char *name = safe_name(config->name, json_text(listed, "name"));
    /* One bad tool would make the model's API refuse every request. */
    bool is_twin = has_tool(tools, name);
    if (is_twin || !text_is(json_text(schema, "type"), "object")) {
        log_warn("  MCP tool %s skipped: %s", name,
                 is_twin ? "another has that name" : "its inputSchema is not an object's");
        return;
    }
    bool only_looks = json_bool(listed, "annotations.readOnlyHint");
    McpTool *tool = g_new(McpTool, 1);
    *tool =
        (McpTool){{.name = g_steal_pointer(&name),
                   .description = text_clip(description ? description : "", MAX_DESCRIPTION_BYTES),
                   .schema = schema,
                   .effect = only_looks ? EFFECT_LOOK : EFFECT_MCP,
                   .job = {true},
                   .usual_risk = only_looks ? RISK_LOW : RISK_MEDIUM,
                   .inspect = inspect,
                   .run = run,
                   .data = tool},
                  config,
                  listed};
    g_ptr_array_add(tools, &tool->tool);
}

static void free_tool(void *data)
{
    Tool *tool = data;
    g_free((char *)tool->name);
    g_free((char *)tool->description);
    g_free(tool->data);
}

McpTools *mcp_tools_open(const Settings *settings, Db *db, bool may_start)
{
    McpTools *tools = g_new(McpTools, 1);
    *tools = (McpTools){mcp_config_load(settings, NULL), g_ptr_array_new_with_free_func(free_tool),
                        cJSON_CreateArray()};
    for (guint i = 0; tools->configs && i < tools->configs->len; i++) {
        cJSON *listing = mcp_server_tools(db, tools->configs->pdata[i], may_start);
        cJSON_AddItemToArray(tools->listings, listing);
        JSON_EACH (listed, listing)
            add_tool(tools->tools, tools->configs->pdata[i], listed);
    }
    return tools;
}

void mcp_tools_tell_problems(const Settings *settings, Db *db, const Chat *chat)
{
    g_autofree char *news = mcp_take_new_problems(settings, db);
    if (!news)
        return;
    g_autofree char *markdown = text_as_markdown(news);
    g_autoptr(Transaction) transaction = db_begin(db);
    reply_say(db, settings, chat, markdown);
    db_commit(transaction, NULL);
}

GPtrArray *mcp_tools_list(McpTools *tools)
{
    return tools->tools;
}

void mcp_tools_close(McpTools *tools)
{
    g_ptr_array_unref(tools->tools);
    cJSON_Delete(tools->listings);
    g_clear_pointer(&tools->configs, g_ptr_array_unref);
    g_free(tools);
}

const char *mcp_tool_server(const Tool *tool)
{
    return ((const McpTool *)tool->data)->config->name;
}
