/* What the program adds to a reply, because the model cannot be relied on to say it. */
#pragma once

#include "calls/pipeline.h"
#include "safety/claims.h"

bool footnotes_tool_backs(const Tool *tool, const Claim *claim);
/* The first thing that the reply claims to have done with no call behind it, or NULL. */
const Claim *footnotes_false_claim(const ToolContext *context, const char *reply);

/* Markdown paragraphs on what was left out, interrupted or falsely claimed, and the receipts. */
char *footnotes_for(const Pipeline *pipeline, const char *reply);
