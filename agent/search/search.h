/* Searches the web through the service that is set up. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

#define SEARCH_MAX_QUERY_BYTES 400

typedef struct {
    GString *text;    /* For the model. */
    GPtrArray *links; /* The results' URLs, in normal form. */
} SearchResults;

void search_results_free(SearchResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SearchResults, search_results_free)

/* "SearXNG", "Brave", "Tavily" or "the model's provider"; NULL when there is no way to search. */
const char *search_service(const Settings *settings);

/* Needs a service. Records the outcome as its health. An error may quote the server. */
SearchResults *search_web(Db *db, const Settings *settings, const char *query, bool is_guest,
                          GError **error);

/* For doctor: tries the service, unless that would spend tokens, and describes it. */
char *search_check(Db *db, const Settings *settings, GError **error);
