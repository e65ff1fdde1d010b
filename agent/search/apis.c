/* The services that answer in JSON over HTTP. SEARCH_URL is the owner's, so it may be private. */
#include "base/http.h"
#include "base/text.h"
#include "search/service.h"

#include <string.h>

#define MAX_ERROR_BYTES 200

/* SEARCH_URL may be the site or the whole endpoint. query may be NULL. */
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
    g_autoptr(cJSON) answer = json_parse(response->body->str, (gssize)response->body->len, NULL);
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
    search_results_add(results, json_get(answer, "results"), "content");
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
    search_results_add(results, json_get(answer, "web.results"), "description");
    return answer != NULL;
}

static bool search_tavily(const Search *search, SearchResults *results, GError **error)
{
    g_autofree char *url = url_of(search->settings, "https://api.tavily.com", "/search", NULL);
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_add_text(body, "query", search->query);
    g_autoptr(cJSON) answer = ask(&(HttpRequest){url, search->settings->search_key, .json = body},
                                  "check SEARCH_KEY", error);
    search_results_add(results, json_get(answer, "results"), "content");
    return answer != NULL;
}

const SearchService searxng_service = {"SearXNG", search_searxng};
const SearchService brave_service = {"Brave", search_brave};
const SearchService tavily_service = {"Tavily", search_tavily};
