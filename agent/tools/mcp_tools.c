#include "tools/mcp_tools.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "documents/document.h"
#include "mcp/client.h"
#include "store/variables.h"
#include "tools/tool.h"

#include <string.h>

#define MAX_NAME_LENGTH 64
#define NAME_HASH_LENGTH 8
#define MAX_DESCRIPTION_BYTES 1000
#define RETRY_BROKEN_AFTER_MS (10 * MINUTE_MS)

typedef struct {
    const McpConfig *config;
    McpClient *client; /* NULL until it is needed. */
    cJSON *listing;    /* {hash, handshake, tools}, or {hash, problem, at}. */
} Server;

typedef struct {
    Tool tool;
    Server *server;
    const char *own_name; /* What the server calls it. */
} McpTool;

struct McpTools {
    GPtrArray *configs, *servers, *tools;
};

static char *listing_variable(const McpConfig *config)
{
    return g_strconcat("mcp.", config->name, NULL);
}

/* Stores and returns a listing of the tools (which it takes), or of the problem. */
static cJSON *save_listing(Db *db, const Server *server, cJSON *tools, const GError *problem)
{
    cJSON *listing = cJSON_CreateObject();
    json_add_text(listing, "hash", server->config->hash);
    if (tools) {
        cJSON_AddBoolToObject(listing, "handshake", mcp_client_has_handshake(server->client));
        cJSON_AddItemToObject(listing, "tools", tools);
    } else {
        g_autofree char *cause = secret_redact(problem->message);
        json_add_text(listing, "problem", cause);
        json_add_int(listing, "at", clock_now());
    }
    g_autofree char *name = listing_variable(server->config);
    g_autofree char *text = json_print(listing);
    variable_set_text(db, name, text);
    return listing;
}

static cJSON *stored_listing(Db *db, const McpConfig *config)
{
    g_autofree char *name = listing_variable(config);
    g_autofree char *text = variable_text(db, name);
    g_autoptr(cJSON) listing = text ? json_parse(text, -1, NULL) : NULL;
    bool is_fresh =
        json_get(listing, "tools") || clock_now() < json_int(listing, "at") + RETRY_BROKEN_AFTER_MS;
    return is_fresh && text_is(json_text(listing, "hash"), config->hash) ? g_steal_pointer(&listing)
                                                                         : NULL;
}

/* Returns the problem, borrowed, or NULL. */
static const char *load_listing(Db *db, Server *server, bool renews)
{
    if (server->config->problem)
        return server->config->problem;
    server->listing = renews ? NULL : stored_listing(db, server->config);
    if (!server->listing) {
        g_autoptr(GError) error = NULL;
        server->client = mcp_client_start(server->config, false, &error);
        cJSON *tools = server->client ? mcp_client_list_tools(server->client, &error) : NULL;
        server->listing = save_listing(db, server, tools, error);
    }
    return json_text(server->listing, "problem");
}

static bool ensure_running(Db *db, Server *server, GError **error)
{
    if (server->client && mcp_client_is_usable(server->client))
        return true;
    g_clear_pointer(&server->client, mcp_client_stop);
    server->client =
        mcp_client_start(server->config, json_bool(server->listing, "handshake"), error);
    /* An upgrade changes its tools without changing its entry; the next turn sees the new ones. */
    cJSON *tools = server->client ? mcp_client_list_tools(server->client, error) : NULL;
    if (tools)
        cJSON_Delete(save_listing(db, server, tools, NULL));
    return tools != NULL;
}

static bool inspect(const Tool *self, G_GNUC_UNUSED const ToolContext *context,
                    const cJSON *arguments, Intent *intent, G_GNUC_UNUSED GError **error)
{
    const McpConfig *config = ((const McpTool *)self->data)->server->config;
    g_autofree char *json = json_print(arguments);
    g_autofree char *revealed = text_reveal(json);
    rating_raise(&intent->rating, RISK_MEDIUM, "runs in the MCP server %s, outside the sandbox",
                 config->name);
    intent->summary = g_strconcat("call ", self->name, NULL);
    intent->preview = text_as_code_block(revealed, "json");
    intent->fingerprint = g_strdup(config->hash);
    intent->grant = g_strconcat("calling ", self->name, NULL);
    return true;
}

/* Keeps the first image that a model can be shown. */
static bool take_image(const cJSON *block, ToolResult *result)
{
    const char *data = json_text(block, "data");
    if (result->image || !data || !text_is(json_text(block, "type"), "image"))
        return false;
    size_t length = 0;
    guchar *bytes = g_base64_decode(data, &length);
    g_autoptr(GBytes) image = g_bytes_new_take(bytes, length);
    if (file_image_type(image) && length <= DOCUMENT_MAX_IMAGE_BYTES)
        result->image = g_steal_pointer(&image);
    return result->image != NULL;
}

static void read_answer(const cJSON *answer, ToolResult *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JSON_EACH (block, json_get(answer, "content")) {
        const char *words = json_text(block, "text");
        words = words ? words : json_text(block, "resource.text");
        words = words ? words : json_text(block, "uri");
        if (!words)
            words = take_image(block, result) ? "[an image]" : "[content that cannot be shown]";
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", words);
    }
    const cJSON *structured = json_get(answer, "structuredContent");
    result->text = !text->len && structured ? json_print(structured) : text_take(&text);
    result->is_error = json_bool(answer, "isError");
}

static bool run(const Tool *self, const ToolContext *context, const cJSON *arguments,
                G_GNUC_UNUSED const Intent *intent, ToolResult *result, GError **error)
{
    const McpTool *tool = self->data;
    Server *server = tool->server;
    result->taint = g_strconcat("the MCP server ", server->config->name, NULL);
    g_autoptr(cJSON) answer =
        ensure_running(context->db, server, error)
            ? mcp_client_call(server->client, tool->own_name, arguments, error)
            : NULL;
    if (answer)
        read_answer(answer, result);
    else
        g_prefix_error(error, "%s: ", result->taint);
    return answer != NULL;
}

static bool has_tool(const GPtrArray *tools, const char *name)
{
    for (guint i = 0; i < tools->len; i++)
        if (text_is(((const Tool *)tools->pdata[i])->name, name))
            return true;
    return false;
}

/* Model APIs take 64 letters, digits, _ and -. A name that had to change ends in a hash of the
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

static void add_tool(GPtrArray *tools, Server *server, const cJSON *listed)
{
    const char *own_name = json_text(listed, "name");
    const char *description = json_text(listed, "description");
    const cJSON *schema = json_get(listed, "inputSchema");
    g_autofree char *name = safe_name(server->config->name, own_name);
    /* One bad tool would make the model's API refuse every request. */
    bool is_twin = has_tool(tools, name);
    if (is_twin || !text_is(json_text(schema, "type"), "object")) {
        log_warn("  MCP tool %s skipped: %s", name,
                 is_twin ? "another has that name" : "its inputSchema is not an object's");
        return;
    }
    McpTool *tool = g_new(McpTool, 1);
    *tool =
        (McpTool){{.name = g_steal_pointer(&name),
                   .description = text_clip(description ? description : "", MAX_DESCRIPTION_BYTES),
                   .schema = schema,
                   .effect = EFFECT_MCP,
                   .job = {true},
                   .usual_risk = RISK_MEDIUM,
                   .inspect = inspect,
                   .run = run,
                   .data = tool},
                  server,
                  own_name};
    g_ptr_array_add(tools, &tool->tool);
}

static void free_tool(void *data)
{
    Tool *tool = data;
    g_free((char *)tool->name);
    g_free((char *)tool->description);
    g_free(tool->data);
}

static void clear_server(Server *server)
{
    g_clear_pointer(&server->client, mcp_client_stop);
    cJSON_Delete(server->listing);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Server, clear_server)

static void free_server(void *server)
{
    clear_server(server);
    g_free(server);
}

McpTools *mcp_tools_open(const Settings *settings, Db *db, bool may_start)
{
    g_autoptr(GError) error = NULL;
    McpTools *tools = g_new(McpTools, 1);
    *tools =
        (McpTools){mcp_config_load(settings, &error), g_ptr_array_new_with_free_func(free_server),
                   g_ptr_array_new_with_free_func(free_tool)};
    if (error)
        log_warn("  " MCP_CONFIG_FILE " skipped: %s", error->message);
    for (guint i = 0; tools->configs && i < tools->configs->len; i++) {
        Server *server = g_new(Server, 1);
        *server = (Server){tools->configs->pdata[i]};
        g_ptr_array_add(tools->servers, server);
        if (!may_start && !server->config->problem)
            server->listing = stored_listing(db, server->config);
        const char *problem = may_start ? load_listing(db, server, false) : NULL;
        if (problem)
            log_warn("  MCP server %s skipped: %s", server->config->name, problem);
        JSON_EACH (listed, json_get(server->listing, "tools"))
            add_tool(tools->tools, server, listed);
    }
    return tools;
}

GPtrArray *mcp_tools_list(McpTools *tools)
{
    return tools->tools;
}

void mcp_tools_close(McpTools *tools)
{
    g_ptr_array_unref(tools->tools);
    g_ptr_array_unref(tools->servers);
    g_clear_pointer(&tools->configs, g_ptr_array_unref);
    g_free(tools);
}

static void add_finding(cJSON *report, const char *name, const char *problem, const cJSON *tools)
{
    cJSON *finding = json_append_object(report);
    json_add_text(finding, "name", name);
    json_add_text(finding, "problem", problem);
    if (tools)
        cJSON_AddNumberToObject(finding, "tools", cJSON_GetArraySize(tools));
}

cJSON *mcp_check(const Settings *settings, Db *db)
{
    cJSON *report = cJSON_CreateArray();
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) configs = mcp_config_load(settings, &error);
    if (!configs)
        add_finding(report, MCP_CONFIG_FILE, error->message, NULL);
    for (guint i = 0; configs && i < configs->len; i++) {
        g_auto(Server) server = {configs->pdata[i]};
        const char *problem = load_listing(db, &server, true);
        add_finding(report, server.config->name, problem, json_get(server.listing, "tools"));
    }
    return report;
}
