/* The tools that one chat's turns are offered. No other can be called. */
#pragma once

#include "tools/load_tools.h"
#include "tools/tool.h"

typedef struct {
    GPtrArray *tools; /* Of const Tool. */
    cJSON *listing;   /* The same, less those on the shelf, as EngineRequest.tools. */
    struct McpTools *mcp;
    Shelf *shelf; /* NULL when all fit. */
} Toolbox;

/* For a turn. MCP tools that would take the listing past max_tokens go on the shelf. */
Toolbox *toolbox_open(const Settings *settings, Db *db, bool is_guest, size_t max_tokens);
/* For anyone else: it starts no MCP server. */
Toolbox *toolbox_open_for_listing(const Settings *settings, Db *db, bool is_guest,
                                  size_t max_tokens);
void toolbox_close(Toolbox *toolbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolbox, toolbox_close)

const Tool *toolbox_find(const Toolbox *toolbox, const char *name);
/* Turns a call through the shelf into the call that it stands for. Returns what the caller must
 * free once it is done with *arguments, or NULL. */
char *toolbox_unwrap(const Toolbox *toolbox, const char **name, const char **arguments);

/* Whoever they are offered to, and set up or not. Ends with NULL. */
extern const Tool *const built_in_tools[];
/* Call first: aborts for a tool that declares no effect, and tells the settings of the budgets. */
void toolbox_declare(void);
/* The first with that effect. */
const Tool *toolbox_with_effect(Effect effect);
/* NULL for an MCP tool. */
const Tool *toolbox_built_in(const char *name);

/* The schema that arguments are checked against. */
cJSON *tool_schema(const Tool *tool);
