/* Separates what a model says from the reasoning that it leaves inline, in think tags. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct ThinkFilter ThinkFilter;
typedef void (*ShowText)(const char *piece, void *data);

/* show may be NULL. With holds_calls, text that may turn out to be a tool call written as JSON
 * is not shown until think_filter_show_rest(). */
ThinkFilter *think_filter_new(ShowText show, void *data, bool holds_calls);
void think_filter_free(ThinkFilter *visible);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThinkFilter, think_filter_free)

/* A tag may be split between pieces. Tags inside backticks are ordinary text. */
void think_filter_add(ThinkFilter *visible, const char *piece);
/* Call once, after the last piece. Returns all the visible text, borrowed. */
const char *think_filter_finish(ThinkFilter *visible, bool was_cut);
void think_filter_show_rest(ThinkFilter *visible);

/* The same for a whole text, trimmed. */
char *think_filter_text(const char *text);
