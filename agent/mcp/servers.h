/* What is known of each server: its tools and its health, kept in the store so that asking for
 * them starts nothing. */
#pragma once

#include "base/json.h"
#include "mcp/config.h"
#include "store/db.h"

/* [{name, description, inputSchema, annotations}], or NULL when they are not known. With
 * may_start, which is for turns alone, a server that is new, changed or due for another try is
 * asked for them. Call it outside a transaction. */
cJSON *mcp_server_tools(Db *db, const McpConfig *config, bool may_start);

/* For a turn: the call's result, which may have isError. */
cJSON *mcp_server_call(Db *db, const McpConfig *config, int64_t chat_id, const char *tool,
                       const cJSON *arguments, GError **error);

/* Logs the problems of the servers and the file. Returns a line of plain text on each that the
 * owner has not been told of, or NULL. */
char *mcp_take_new_problems(const Settings *settings, Db *db);

/* Starts the server by itself, and renews what is known of it. */
void mcp_server_check(Db *db, const McpConfig *config);

/* [{name, tools, problem, checked_at}]: the count and the time are missing for a server that has
 * not been started, and the problem for a healthy one. A broken file is a row under its name.
 * It reads one file and a row for each server. */
cJSON *mcp_health(const Settings *settings, Db *db);
/* The same, after checking each. */
cJSON *mcp_check(const Settings *settings, Db *db);
/* Checks only those that have not been started yet. */
void mcp_check_new(const Settings *settings, Db *db);
/* A row of that in words. */
char *mcp_health_describe(const cJSON *row);

/* The time until which a run that began at started_at should stay, because a question is open
 * about a server whose state would end with it; or 0. */
int64_t mcp_holds_until(Db *db, int64_t started_at);
