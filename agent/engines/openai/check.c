#include "engines/openai/check.h"

#include "base/clock.h"
#include "base/http.h"
#include "base/text.h"

#include <string.h>

#define TIMEOUT_MS (10 * SECOND_MS)

static HttpResponse *get(const Model *model, const char *base, const char *path,
                         GError **error)
{
    g_autofree char *url = g_strconcat(base, path, NULL);
    HttpRequest request = {url, model->key, .timeout_ms = TIMEOUT_MS};
    return http_send(&request, error);
}

static cJSON *json_of(const HttpResponse *response)
{
    bool is_ok = response && http_is_ok(response);
    return is_ok ? json_parse(response->body->str, (gssize)response->body->len, NULL) : NULL;
}

/* Ollama and llama.cpp have their own APIs beside /v1. */
static cJSON *ask_native(const Model *model, const char *path)
{
    const char *base = model->url;
    if (!g_str_has_suffix(base, "/v1"))
        return NULL;
    g_autofree char *root = g_strndup(base, strlen(base) - strlen("/v1"));
    g_autoptr(HttpResponse) response = get(model, root, path, NULL);
    return json_of(response);
}

static const cJSON *find_model(const cJSON *list, const char *key, const char *name)
{
    g_autofree char *tagged = g_strconcat(name, ":latest", NULL);
    JSON_EACH (entry, list) {
        if (text_is(json_text(entry, key), name) || text_is(json_text(entry, key), tagged))
            return entry;
    }
    return NULL;
}

static char *compare_window(const Model *model, int64_t window, const char *how_to_widen,
                            GError **error)
{
    g_autofree char *name =
        g_strdup_printf("%s at %s", model->name, model->url);
    int wanted = model->context_tokens, real = (int)MIN(window, G_MAXINT);
    if (real <= 0)
        return g_strdup_printf("%s; it does not tell its window now, so make sure that it holds "
                               "CONTEXT_TOKENS=%d",
                               name, wanted);
    if (real >= wanted)
        return g_strdup_printf("%s, with a window of %d tokens%s", name, real,
                               real > wanted ? "; raise CONTEXT_TOKENS to use all of it" : "");
    fail(error, "CONTEXT_TOKENS is %d, but %s has a window of %d. Set CONTEXT_TOKENS=%d%s", wanted,
         name, real, real, how_to_widen);
    return NULL;
}

static char *check_llama_cpp(const Model *model, const cJSON *props, GError **error)
{
    g_autofree char *line =
        compare_window(model, json_int(props, "default_generation_settings.n_ctx"),
                       ", or start llama-server with a larger -c", error);
    if (!line || !cJSON_IsFalse(json_get(props, "chat_template_caps.supports_tools")))
        return g_steal_pointer(&line);
    /* The server then drops the tools from each request in silence. */
    return g_strconcat(line, "; its chat template has no tools, so it can only talk", NULL);
}

char *openai_check(const Model *model, GError **error)
{
    const char *base = model->url, *name = model->name;
    g_autoptr(GError) problem = NULL;
    g_autoptr(HttpResponse) response = get(model, base, "/models", &problem);
    if (!response) {
        fail(error, "%s. Start the model's server, or correct LLM_BASE_URL", problem->message);
        return NULL;
    }
    g_autoptr(cJSON) models = json_of(response);
    if (!models) {
        bool is_refused = response->status == 401 || response->status == 403;
        fail(error, "%s/models gave HTTP %ld and no list of models. Check %s", base,
             response->status, is_refused ? "OPENAI_API_KEY" : "LLM_BASE_URL, which ends in /v1");
        return NULL;
    }

    /* llama.cpp answers to any model name. */
    g_autoptr(cJSON) props = ask_native(model, "/props");
    if (json_get(props, "default_generation_settings"))
        return check_llama_cpp(model, props, error);

    const cJSON *listed = find_model(json_get(models, "data"), "id", name);
    g_autoptr(cJSON) loaded = ask_native(model, "/api/ps");
    if (!listed) {
        fail(error, "%s has no model %s. Correct LLM_MODEL%s", base, name,
             loaded ? ", or get it with `ollama pull`" : "");
        return NULL;
    }
    if (loaded)
        return compare_window(
            model,
            json_int(find_model(json_get(loaded, "models"), "name", name), "context_length"),
            ", or start Ollama with a larger OLLAMA_CONTEXT_LENGTH", error);
    int64_t window = MAX(json_int(listed, "context_length"), json_int(listed, "context_window"));
    return compare_window(model, window, "", error);
}
