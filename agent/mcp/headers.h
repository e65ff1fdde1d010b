/* The HTTP headers that repeat parts of a message, for the gateways on its way. */
#pragma once

#include "base/json.h"

/* A NULL value adds nothing. One that a header cannot hold goes in the protocol's Base64 form. */
void mcp_header_add(GStrvBuilder *lines, const char *name, const char *value);

/* Adds those that a message without a handshake needs. schema is the called tool's, or NULL. */
void mcp_headers_mirror(GStrvBuilder *lines, const cJSON *message, const cJSON *schema);
