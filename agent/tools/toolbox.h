/* The tools that one chat's turns are offered. No other can be called. */
#pragma once

#include "tools/tool.h"

typedef struct {
    GPtrArray *tools; /* Of const Tool. */
    cJSON *listing;   /* The same, as EngineRequest.tools. */
    struct McpTools *mcp;
} Toolbox;

/* MCP tools that would take the listing past max_tokens are left out, with a warning. */
Toolbox *toolbox_open(const Settings *settings, Db *db, bool is_guest, size_t max_tokens);
/* For the loop, which must stay free to hear /stop: while any turn is open, it starts no server. */
Toolbox *toolbox_open_for_listing(const Settings *settings, Db *db, bool is_guest,
                                  size_t max_tokens);
void toolbox_close(Toolbox *toolbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolbox, toolbox_close)

const Tool *toolbox_find(const Toolbox *toolbox, const char *name);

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
