#include "search/search.h"

#include "base/secret.h"
#include "base/text.h"
#include "documents/html_text.h"
#include "engines/engine.h"
#include "net/url.h"
#include "search/service.h"
#include "store/variables.h"

#include <string.h>

#define MAX_RESULTS 10
#define MAX_TITLE_BYTES 200
#define MAX_SNIPPET_BYTES 400
#define MAX_SUMMARY_BYTES 4000
#define VARIABLE_PROBLEM "search.problem"

void search_results_free(SearchResults *results)
{
    g_string_free(results->text, true);
    g_ptr_array_unref(results->links);
    g_free(results);
}

static char *line_of(const cJSON *item, const char *key, size_t max_bytes)
{
    return html_one_line(json_text(item, key) ? json_text(item, key) : "", max_bytes);
}

void search_results_add(SearchResults *results, const cJSON *items, const char *snippet_key)
{
    JSON_EACH (item, items) {
        bool is_wanted = results->links->len < MAX_RESULTS && json_text(item, "url");
        char *url = is_wanted ? url_normalize(json_text(item, "url")) : NULL;
        if (!url)
            continue;
        g_ptr_array_add(results->links, url);
        g_autofree char *title = line_of(item, "title", MAX_TITLE_BYTES);
        g_autofree char *snippet = line_of(item, snippet_key, MAX_SNIPPET_BYTES);
        g_string_append_printf(results->text, "%u. %s <%s>\n%s%s", results->links->len, title, url,
                               snippet, *snippet ? "\n" : "");
    }
}

/* The summary is a model's, and may echo the query, so no URL in it becomes a link. */
static bool search_through_engine(const Search *search, SearchResults *results, GError **error)
{
    Model model = model_named(search->settings, NULL);
    g_autoptr(cJSON) answer = model.engine->search(&model, search->query, search->is_guest, error);
    if (!answer)
        return false;
    search_results_add(results, json_get(answer, "results"), "snippet");
    g_autofree char *summary = text_clip(json_text(answer, "summary"), MAX_SUMMARY_BYTES);
    g_string_append_printf(results->text, "\n%s", summary);
    return true;
}

static const SearchService engine_service = {"the model's provider", search_through_engine};

static const SearchService *service_of(const Settings *settings)
{
    const char *key = settings->search_key, *url = settings->search_url;
    if (key)
        return g_str_has_prefix(key, "tvly-") ? &tavily_service : &brave_service;
    if (url)
        return &searxng_service;
    return model_named(settings, NULL).engine->search ? &engine_service : NULL;
}

const char *search_service(const Settings *settings)
{
    const SearchService *service = service_of(settings);
    return service ? service->name : NULL;
}

SearchResults *search_web(Db *db, const Settings *settings, const char *query, bool is_guest,
                          GError **error)
{
    const SearchService *service = service_of(settings);
    g_autoptr(SearchResults) results = g_new(SearchResults, 1);
    *results = (SearchResults){g_string_new(NULL), g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GError) failure = NULL;
    g_autofree char *problem = NULL;
    if (!service->search(&(Search){settings, query, is_guest}, results, &failure)) {
        g_prefix_error(&failure, "the search through %s failed: ", service->name);
        problem = secret_redact(failure->message);
        fail(error, "%s", problem);
    }
    variable_set_text(db, VARIABLE_PROBLEM, problem);
    return problem ? NULL : g_steal_pointer(&results);
}

char *search_last_problem(Db *db)
{
    return variable_text(db, VARIABLE_PROBLEM);
}

char *search_check(Db *db, const Settings *settings, GError **error)
{
    const SearchService *service = service_of(settings);
    if (!service)
        return g_strdup("off; SEARCH_URL (SearXNG) or SEARCH_KEY (Brave, Tavily) turns it on");
    if (service == &engine_service) {
        g_autofree char *problem = search_last_problem(db);
        return g_strconcat("through ", service->name, problem ? "; last time " : NULL, problem,
                           NULL);
    }
    g_autoptr(SearchResults) results = search_web(db, settings, "weather", false, error);
    return results ? g_strdup_printf("%s gives %u results", service->name, results->links->len)
                   : NULL;
}
