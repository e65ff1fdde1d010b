/* The owner's lasting facts, in soul/MEMORY.md. Every change replaces the file in one step. */
#pragma once

#include "base/settings.h"
#include "memory/fact_text.h"

#define FACTS_FILE "soul/MEMORY.md"

typedef struct {
    const char *today;   /* YYYY-MM-DD. */
    const char *request; /* Decides which facts stay when not all fit. May be NULL. */
    size_t max_tokens;
    bool owner_words_only; /* Leaves out the facts that were proposed in a tainted turn. */
    bool *is_whole;        /* Set to whether every fact fitted. May be NULL. */
} FactsQuery;

/* The facts that still hold, as a Markdown list; empty when there are none, NULL on failure. */
char *facts_for_prompt(const Settings *settings, const FactsQuery *query, GError **error);

/* An array of Fact: those that hold on a day, or all for NULL. */
GPtrArray *facts_load(const Settings *settings, const char *day, GError **error);
/* Whether a fact, or any of them, already says this in its place, for at least as long. */
bool fact_covers(const Fact *fact, const Fact *wanted);
bool facts_include(const GPtrArray *facts, const Fact *wanted);
/* Whether a heading or a subject is one such as "Me". */
bool facts_is_about_me(const char *name);

/* Reads the file, lets edit() change its text and writes it back in its own encoding, with other
 * writers kept out meanwhile. */
bool facts_edit(const Settings *settings, void (*edit)(GString *file, void *data), void *data,
                GError **error);
