#include "mcp/servers.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "mcp/client.h"
#include "mcp/keeper.h"
#include "store/mcp_servers.h"
#include "store/variables.h"

#define VARIABLE_TOLD "mcp_problems_told" /* The names, one a line. */
#define RETRY_BROKEN_AFTER_MS (10 * MINUTE_MS)
#define HOLD_MS (5 * MINUTE_MS)

char *mcp_take_new_problems(const Settings *settings, Db *db)
{
    g_autoptr(cJSON) rows = mcp_health(settings, db);
    g_autofree char *before = variable_text(db, VARIABLE_TOLD);
    g_auto(GStrv) told = g_strsplit(before ? before : "", "\n", -1);
    g_autoptr(GString) broken = g_string_new(NULL), news = g_string_new(NULL);
    JSON_EACH (row, rows) {
        const char *name = json_text(row, "name"), *problem = json_text(row, "problem");
        bool is_file = text_is(name, MCP_CONFIG_FILE);
        if (!problem)
            continue;
        log_warn("  %s%s skipped: %s", is_file ? "" : "MCP server ", name, problem);
        g_string_append_printf(broken, "%s\n", name);
        /* By name, since a cause may differ in a time or an id without being news. */
        if (!settings_lists(told, name))
            g_string_append_printf(news,
                                   is_file ? "I can use no MCP server until you mend %s: %s\n"
                                           : "I cannot use the MCP server %s: %s\n",
                                   name, problem);
    }
    if (!text_is(before ? before : "", broken->str))
        variable_set_text(db, VARIABLE_TOLD, broken->len ? broken->str : NULL);
    return news->len ? secret_redact(g_strchomp(news->str)) : NULL;
}

static void save_news(Db *db, const McpConfig *config, const cJSON *news)
{
    if (!news)
        return;
    const cJSON *listed = json_get(news, "tools");
    g_autofree char *tools = listed ? json_print(listed) : NULL;
    g_autofree char *problem = listed ? NULL : secret_redact(json_text(news, "problem"));
    mcp_server_save(db,
                    &(McpServer){.name = config->name,
                                 .hash = config->hash,
                                 .problem = problem,
                                 .checked_at = clock_now(),
                                 .has_handshake = json_bool(news, "handshake"),
                                 .tool_count = cJSON_GetArraySize(listed)},
                    tools);
}

static cJSON *ask(Db *db, const McpConfig *config, const char *tool, const cJSON *arguments,
                  GError **error)
{
    g_autoptr(McpServer) known = mcp_server_get(db, config->name, config->hash);
    g_autoptr(cJSON) answer =
        mcp_keeper_ask(config, known && known->has_handshake, tool, arguments, error);
    save_news(db, config, json_get(answer, "news"));
    if (json_text(answer, "error"))
        fail(error, "%s", json_text(answer, "error"));
    return cJSON_DetachItemFromObjectCaseSensitive(answer, "result");
}

cJSON *mcp_server_tools(Db *db, const McpConfig *config, bool may_start)
{
    if (config->problem)
        return NULL;
    g_autoptr(McpServer) known = mcp_server_get(db, config->name, config->hash);
    bool is_due = !known || (known->problem && !known->tool_count &&
                             ABS(clock_now() - known->checked_at) > RETRY_BROKEN_AFTER_MS);
    if (may_start && is_due)
        cJSON_Delete(ask(db, config, NULL, NULL, NULL));
    g_autofree char *tools = mcp_server_stored_tools(db, config->name, config->hash);
    return tools ? json_parse(tools, -1, NULL) : NULL;
}

cJSON *mcp_server_call(Db *db, const McpConfig *config, int64_t chat_id, const char *tool,
                       const cJSON *arguments, GError **error)
{
    cJSON *result = ask(db, config, tool, arguments, error);
    if (result)
        mcp_use_record(db, chat_id, clock_now());
    return result;
}

void mcp_server_check(Db *db, const McpConfig *config)
{
    if (config->problem)
        return;
    g_autoptr(McpClient) client = mcp_client_new(config, false, NULL);
    mcp_client_list(client, NULL);
    g_autoptr(cJSON) news = mcp_client_take_news(client);
    save_news(db, config, news);
}

cJSON *mcp_health(const Settings *settings, Db *db)
{
    cJSON *rows = cJSON_CreateArray();
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) configs = mcp_config_load(settings, &error);
    if (!configs) {
        cJSON *row = json_append_object(rows);
        json_add_text(row, "name", MCP_CONFIG_FILE);
        json_add_text(row, "problem", error->message);
    }
    for (guint i = 0; configs && i < configs->len; i++) {
        const McpConfig *config = configs->pdata[i];
        g_autoptr(McpServer) known =
            config->problem ? NULL : mcp_server_get(db, config->name, config->hash);
        cJSON *row = json_append_object(rows);
        json_add_text(row, "name", config->name);
        json_add_text(row, "problem", known ? known->problem : config->problem);
        if (!known)
            continue;
        json_add_int(row, "tools", known->tool_count);
        json_add_int(row, "checked_at", known->checked_at);
    }
    return rows;
}

cJSON *mcp_check(const Settings *settings, Db *db)
{
    g_autoptr(GPtrArray) configs = mcp_config_load(settings, NULL);
    for (guint i = 0; configs && i < configs->len; i++)
        mcp_server_check(db, configs->pdata[i]);
    return mcp_health(settings, db);
}

void mcp_check_new(const Settings *settings, Db *db)
{
    g_autoptr(GPtrArray) configs = mcp_config_load(settings, NULL);
    for (guint i = 0; configs && i < configs->len; i++) {
        const McpConfig *config = configs->pdata[i];
        g_autoptr(McpServer) known = mcp_server_get(db, config->name, config->hash);
        if (!known)
            mcp_server_check(db, config);
    }
}

char *mcp_health_describe(const cJSON *row)
{
    const char *name = json_text(row, "name");
    if (json_text(row, "problem"))
        return g_strconcat(name, ": ", json_text(row, "problem"), NULL);
    int count = (int)json_int(row, "tools");
    return json_get(row, "tools")
               ? g_strdup_printf("%s offers %d tool%s", name, count, count == 1 ? "" : "s")
               : g_strconcat(name, " starts with the next message", NULL);
}

int64_t mcp_holds_until(Db *db, int64_t started_at)
{
    int64_t asked_at = mcp_last_question(db, started_at);
    return asked_at ? asked_at + HOLD_MS : 0;
}
