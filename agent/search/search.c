#include "search/search.h"

#include "base/http.h"
#include "base/secret.h"
#include "base/text.h"
#include "documents/html_text.h"
#include "engines/engine.h"
#include "net/url.h"
#include "store/health.h"

#include <string.h>

#define MAX_RESULTS 10
#define MAX_TITLE_BYTES 200
#define MAX_SNIPPET_BYTES 400
#define MAX_SUMMARY_BYTES 4000
#define MAX_ERROR_BYTES 200

typedef struct {
    const Settings *settings;
    const char *query;
    bool is_guest;
} Search;

typedef struct {
    const char *name;
    bool (*search)(const Search *search, SearchResults *results, GError **error);
} Service;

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

/* Adds the first few of an array of {title, url}, whose snippets have that key. */
static void add_results(SearchResults *results, const cJSON *items, const char *snippet_key)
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

/* SEARCH_URL may be the site or the whole endpoint, and private. query may be NULL. */
static char *url_of(const Settings *settings, const char *usual_site, const char *path,
                    const char *query)
{
    const char *site = settings->search_url ? settings->search_url : usual_site;
    g_autofree char *bare = g_strndup(site, strcspn(site, "?"));
    g_autofree char *escaped = query ? g_uri_escape_string(query, NULL, false) : NULL;
    return g_strconcat(bare, g_str_has_suffix(bare, path) ? "" : path, query ? "?q=" : NULL,
                       escaped, NULL);
}

/* refusal_advice is for a status that says that we are not let in. */
static cJSON *ask(const HttpRequest *request, const char *refusal_advice, GError **error)
{
    g_autoptr(HttpResponse) response = http_send(request, error);
    if (!response)
        return NULL;
    long status = response->status;
    g_autoptr(cJSON) answer = http_json(response);
    if (http_is_ok(response) && cJSON_IsObject(answer))
        return g_steal_pointer(&answer);
    g_autofree char *said = text_one_line(answer ? response->body->str : "", MAX_ERROR_BYTES);
    const char *advice = status == 401 || status == 403 || status == 422 ? refusal_advice
                         : status == 402 || status == 429 || status == 432
                             ? "its limit is reached for now"
                         : status < 500 ? "check SEARCH_URL"
                                        : "try again later";
    fail(error, "HTTP %ld%s; %s%s%s", status, http_is_ok(response) ? " without JSON" : "", advice,
         *said ? ": " : "", said);
    return NULL;
}

static bool search_searxng(const Search *search, SearchResults *results, GError **error)
{
    g_autofree char *start = url_of(search->settings, "", "/search", search->query);
    g_autofree char *url = g_strconcat(start, "&format=json", NULL);
    g_autoptr(cJSON) answer =
        ask(&(HttpRequest){url}, "add json to search.formats in its settings.yml", error);
    add_results(results, json_get(answer, "results"), "content");
    /* It answers 200 even when every engine behind it shows a CAPTCHA. */
    if (results->links->len > 0 || !json_first(json_get(answer, "unresponsive_engines")))
        return answer != NULL;
    g_autofree char *engines = json_print(json_get(answer, "unresponsive_engines"));
    g_autofree char *said = text_one_line(engines, MAX_ERROR_BYTES);
    return fail(error, "it found nothing, and some of its engines did not answer: %s", said);
}

static bool search_brave(const Search *search, SearchResults *results, GError **error)
{
    g_autofree char *url = url_of(search->settings, "https://api.search.brave.com",
                                  "/res/v1/web/search", search->query);
    g_autofree char *token =
        g_strconcat("X-Subscription-Token: ", search->settings->search_key, NULL);
    const char *headers[] = {token, "Accept: application/json", NULL};
    g_autoptr(cJSON) answer =
        ask(&(HttpRequest){url, .headers = headers}, "check SEARCH_KEY", error);
    add_results(results, json_get(answer, "web.results"), "description");
    return answer != NULL;
}

static bool search_tavily(const Search *search, SearchResults *results, GError **error)
{
    g_autofree char *url = url_of(search->settings, "https://api.tavily.com", "/search", NULL);
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_add_text(body, "query", search->query);
    g_autoptr(cJSON) answer = ask(&(HttpRequest){url, search->settings->search_key, .json = body},
                                  "check SEARCH_KEY", error);
    add_results(results, json_get(answer, "results"), "content");
    return answer != NULL;
}

/* The summary is a model's, and may echo the query, so no URL in it becomes a link. */
static bool search_through_engine(const Search *search, SearchResults *results, GError **error)
{
    Model model = model_named(search->settings, NULL);
    g_autoptr(cJSON) answer = model.engine->search(&model, search->query, search->is_guest, error);
    if (!answer)
        return false;
    add_results(results, json_get(answer, "results"), "snippet");
    g_autofree char *summary = text_clip(json_text(answer, "summary"), MAX_SUMMARY_BYTES);
    g_string_append_printf(results->text, "\n%s", summary);
    return true;
}

/* All NULL when there is no way to search. */
static Service service_of(const Settings *settings)
{
    const char *key = settings->search_key;
    if (key)
        return g_str_has_prefix(key, "tvly-") ? (Service){"Tavily", search_tavily}
                                              : (Service){"Brave", search_brave};
    if (settings->search_url)
        return (Service){"SearXNG", search_searxng};
    return model_named(settings, NULL).engine->search
               ? (Service){"the model's provider", search_through_engine}
               : (Service){0};
}

const char *search_service(const Settings *settings)
{
    return service_of(settings).name;
}

SearchResults *search_web(Db *db, const Settings *settings, const char *query, bool is_guest,
                          GError **error)
{
    Service service = service_of(settings);
    g_autoptr(SearchResults) results = g_new(SearchResults, 1);
    *results = (SearchResults){g_string_new(NULL), g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GError) failure = NULL;
    g_autofree char *problem = NULL;
    if (!service.search(&(Search){settings, query, is_guest}, results, &failure)) {
        g_prefix_error(&failure, "the search through %s failed: ", service.name);
        problem = secret_redact(failure->message);
        fail(error, "%s", problem);
    }
    health_record_use(db, HEALTH_SEARCH, problem);
    return problem ? NULL : g_steal_pointer(&results);
}

char *search_check(Db *db, const Settings *settings, GError **error)
{
    Service service = service_of(settings);
    if (!service.name)
        return g_strdup("off; SEARCH_URL (SearXNG) or SEARCH_KEY (Brave, Tavily) turns it on");
    if (service.search == search_through_engine) {
        g_autoptr(Health) health = health_get(db, HEALTH_SEARCH);
        return g_strconcat("through ", service.name, health->problem ? "; last time " : NULL,
                           health->problem, NULL);
    }
    g_autoptr(SearchResults) results = search_web(db, settings, "weather", false, error);
    return results ? g_strdup_printf("%s gives %u results", service.name, results->links->len)
                   : NULL;
}
