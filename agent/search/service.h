/* One way to search. */
#pragma once

#include "base/json.h"
#include "search/search.h"

typedef struct {
    const Settings *settings;
    const char *query;
    bool is_guest;
} Search;

typedef struct {
    const char *name;
    bool (*search)(const Search *search, SearchResults *results, GError **error);
} SearchService;

extern const SearchService searxng_service, brave_service, tavily_service;

/* Adds the first few of an array of {title, url}, whose snippets have that key. */
void search_results_add(SearchResults *results, const cJSON *items, const char *snippet_key);
