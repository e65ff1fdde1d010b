/* Two tools that stand in for the MCP tools which do not fit the window: load_tools shows how to
 * call those, and call_tool calls one. The list that the model is offered thus never changes. */
#pragma once

#include "tools/tool.h"

typedef struct {
    GPtrArray *tools; /* Of const Tool: those that they stand in for. */
    Tool load, call;
} Shelf;

/* Takes the array. The description of load_tools names them all if that fits max_tokens, and
 * otherwise their servers. */
Shelf *shelf_new(GPtrArray *tools, size_t max_tokens);
void shelf_free(Shelf *shelf);

/* If this is a call of call_tool for a tool on the shelf, returns that tool and sets *inner to the
 * JSON of its arguments. The shelf may be NULL. */
const Tool *shelf_unwrap(const Shelf *shelf, const char *name, const char *arguments, char **inner);
