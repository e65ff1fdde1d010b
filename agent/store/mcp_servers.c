#include "store/mcp_servers.h"

#include "store/sql.h"

SQL_RECORD(McpServer, mcp_server, FIELD(McpServer, name), FIELD(McpServer, hash),
           FIELD(McpServer, problem), FIELD(McpServer, checked_at), FIELD(McpServer, tool_count),
           FIELD(McpServer, has_handshake));

McpServer *mcp_server_get(Db *db, const char *name, const char *hash)
{
    return sql_one(db, &mcp_server_record,
                   "SELECT name, hash, problem, checked_at, tool_count, has_handshake "
                   "FROM mcp_servers WHERE name = ? AND hash = ?",
                   SQL(TEXT(name), TEXT(hash)));
}

char *mcp_server_stored_tools(Db *db, const char *name, const char *hash)
{
    return sql_text(db, "SELECT tools FROM mcp_servers WHERE name = ? AND hash = ?",
                    SQL(TEXT(name), TEXT(hash)));
}

void mcp_server_save(Db *db, const McpServer *server, const char *tools)
{
    const SqlValue *health =
        SQL(TEXT(server->name), TEXT(server->hash), TEXT(server->problem), INT(server->checked_at));
    if (!tools &&
        sql_run(
            db,
            "UPDATE mcp_servers SET problem = ?3, checked_at = ?4 WHERE name = ?1 AND hash = ?2",
            health))
        return;
    sql_run(db, "REPLACE INTO mcp_servers VALUES (?, ?, ?, ?, ?, ?, ?)",
            SQL(health[0], health[1], health[2], health[3], INT(server->tool_count),
                INT(server->has_handshake), TEXT(tools)));
}

void mcp_use_record(Db *db, int64_t chat_id, int64_t now)
{
    sql_run(db, "REPLACE INTO mcp_uses VALUES (?, ?)", SQL(INT(chat_id), INT(now)));
}

int64_t mcp_last_question(Db *db, int64_t since)
{
    return sql_int(db,
                   "SELECT max(asked_at) FROM mcp_uses CROSS JOIN questions USING (chat_id) "
                   "WHERE at >= ? AND answer IS NULL AND kind = 'call'",
                   SQL(INT(since)));
}
