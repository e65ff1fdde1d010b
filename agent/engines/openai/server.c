#include "engines/openai/server.h"

#include "base/clock.h"
#include "base/http.h"
#include "base/text.h"
#include "engines/outcome.h"

#include <string.h>

#define TIMEOUT_MS (10 * SECOND_MS)
/* Too high a guess does no harm: a server that has less says so. Ollama alone drops the start of
 * the conversation without a word, and gets its own smallest default. */
#define USUAL_WINDOW 128000
#define OLLAMA_WINDOW 4096
#define MAX_REPLY_TOKENS 16384
#define MAX_NAMES_BYTES 200

typedef struct {
    ModelTraits traits;
    bool is_listed, is_ollama, lacks_tools;
    const char *how_to_widen;
} Findings;

int64_t openai_window(const Model *model)
{
    if (model->context_tokens)
        return model->context_tokens;
    return model->traits.window ? MAX(model->traits.window, MIN_WINDOW) : USUAL_WINDOW;
}

int64_t openai_reply_tokens(const Model *model)
{
    int64_t window = openai_window(model);
    if (model->reply_tokens)
        return model->context_tokens ? model->reply_tokens : MIN(model->reply_tokens, window / 2);
    int64_t tokens = MIN(window * 3 / 16, MAX_REPLY_TOKENS);
    return model->traits.max_reply ? MIN(tokens, model->traits.max_reply) : tokens;
}

static HttpResponse *ask(const Model *model, const char *base, const char *path, const cJSON *body,
                         GError **error)
{
    g_autofree char *url = g_strconcat(base, path, NULL);
    HttpRequest request = {url, model->key, .json = body,
                           .timeout_ms =
                               body ? model->timeout_ms : MIN(model->timeout_ms, TIMEOUT_MS)};
    return http_send(&request, error);
}

static cJSON *json_of(const HttpResponse *response)
{
    return response && http_is_ok(response) ? http_json(response) : NULL;
}

/* Ollama and llama.cpp have their own APIs beside /v1. */
static cJSON *ask_native(const Model *model, const char *path, const cJSON *body)
{
    if (!g_str_has_suffix(model->url, "/v1"))
        return NULL;
    g_autofree char *root = g_strndup(model->url, strlen(model->url) - strlen("/v1"));
    g_autoptr(HttpResponse) response = ask(model, root, path, body, NULL);
    return json_of(response);
}

/* Ollama lists a name with its tag, and Gemini with a prefix. */
static const cJSON *find_entry(const cJSON *list, const char *key, const char *name)
{
    g_autofree char *tagged = g_strconcat(name, ":latest", NULL);
    g_autofree char *prefixed = g_strconcat("models/", name, NULL);
    const cJSON *entry = json_find(list, key, name);
    entry = entry ? entry : json_find(list, key, tagged);
    return entry ? entry : json_find(list, key, prefixed);
}

static int64_t largest(const cJSON *entry, const char *const *paths)
{
    int64_t most = 0;
    for (; *paths; paths++)
        most = MAX(most, json_int(entry, *paths));
    return MIN(most, G_MAXINT);
}

/* Only a loaded model has a window. A request without a prompt loads it, and generates nothing. */
static void ask_ollama(const Model *model, Findings *found)
{
    g_autoptr(cJSON) loaded = ask_native(model, "/api/ps", NULL);
    if (!json_get(loaded, "models"))
        return;
    found->is_ollama = true;
    found->how_to_widen = ", or start Ollama with a larger OLLAMA_CONTEXT_LENGTH";
    if (found->is_listed && !find_entry(json_get(loaded, "models"), "name", model->name)) {
        g_autoptr(cJSON) body = cJSON_CreateObject();
        json_add_text(body, "model", model->name);
        cJSON_Delete(ask_native(model, "/api/generate", body));
        cJSON_Delete(loaded);
        loaded = ask_native(model, "/api/ps", NULL);
    }
    found->traits.window = largest(find_entry(json_get(loaded, "models"), "name", model->name),
                                   (const char *[]){"context_length", NULL});
}

static Findings examine(const Model *model, const cJSON *list)
{
    const cJSON *entry =
        find_entry(cJSON_IsArray(list) ? list : json_get(list, "data"), "id", model->name);
    Findings found = {.is_listed = entry != NULL, .how_to_widen = ""};
    found.traits.window =
        largest(entry, (const char *[]){"context_length", "context_window", "max_context_length",
                                        "max_model_len", NULL});
    found.traits.max_reply =
        largest(entry, (const char *[]){"max_completion_tokens",
                                        "top_provider.max_completion_tokens", NULL});
    if (found.traits.window)
        return found;
    g_autoptr(cJSON) props = ask_native(model, "/props", NULL);
    if (!json_get(props, "default_generation_settings")) {
        ask_ollama(model, &found);
        return found;
    }
    found.is_listed = true; /* llama.cpp answers to any name. */
    found.traits.window =
        largest(props, (const char *[]){"default_generation_settings.n_ctx", NULL});
    found.how_to_widen = ", or start llama-server with a larger -c";
    /* The server then drops the tools from each request in silence. */
    found.lacks_tools = cJSON_IsFalse(json_get(props, "chat_template_caps.supports_tools"));
    return found;
}

static ModelTraits traits_of(const Findings *found)
{
    return found->is_ollama && !found->traits.window ? (ModelTraits){OLLAMA_WINDOW} : found->traits;
}

bool openai_probe(Model *model)
{
    g_autoptr(HttpResponse) response = ask(model, model->url, "/models", NULL, NULL);
    if (!response || response->status / 100 == 5)
        return false;
    g_autoptr(cJSON) list = json_of(response);
    Findings found = examine(model, list);
    model->traits = traits_of(&found);
    return found.is_listed || !found.is_ollama;
}

static char *describe(const Model *given, const Findings *found, GError **error)
{
    Model model = *given;
    model.traits = traits_of(found);
    int real = (int)found->traits.window, used = (int)openai_window(&model);
    if (real && model.context_tokens > real) {
        fail(error, "CONTEXT_TOKENS is %d, but %s at %s has a window of %d. Unset CONTEXT_TOKENS%s",
             used, model.name, model.url, real, found->how_to_widen);
        return NULL;
    }
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s at %s", model.name, model.url);
    if (real)
        g_string_append_printf(line, ", with a window of %d tokens%s", real,
                               real > used ? "; unset CONTEXT_TOKENS to use all of it" : "");
    else
        g_string_append_printf(line, "; it does not tell its window, so %d tokens are assumed",
                               used);
    if (found->lacks_tools)
        g_string_append(line, "; its chat template has no tools, so it can only talk");
    if (!found->is_listed)
        g_string_append(line, "; it does not list that name, which `cronclaw doctor --live` tries");
    return g_string_free(line, false);
}

/* Azure lists base models, and is asked by the names of deployments. OpenRouter takes a variant
 * after a colon. */
static bool may_be_unlisted(const Model *model, const cJSON *list)
{
    g_autofree char *base = g_strndup(model->name, strcspn(model->name, ":"));
    return json_get(json_first(json_get(list, "data")), "lifecycle_status") ||
           g_str_has_suffix(model->url, "/openai/v1") ||
           find_entry(json_get(list, "data"), "id", base);
}

char *openai_check(const Model *model, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(HttpResponse) response = ask(model, model->url, "/models", NULL, &problem);
    if (!response) {
        fail(error, "%s. Start the model's server, or correct LLM_BASE_URL", problem->message);
        return NULL;
    }
    g_autoptr(cJSON) list = json_of(response);
    if (!list) {
        bool is_refused = outcome_blames_key(response->status, response->body->str);
        fail(error, "%s/models gave HTTP %ld and no list of models. Check %s", model->url,
             response->status, is_refused ? "OPENAI_API_KEY" : "LLM_BASE_URL, which ends in /v1");
        return NULL;
    }
    Findings found = examine(model, list);
    if (found.is_listed || (!found.is_ollama && may_be_unlisted(model, list)))
        return describe(model, &found, error);
    g_autoptr(GString) names = g_string_new(NULL);
    JSON_EACH (entry, json_get(list, "data"))
        if (json_text(entry, "id"))
            text_append_item(names, ", ", json_text(entry, "id"));
    g_autofree char *some = text_one_line(names->len ? names->str : "none", MAX_NAMES_BYTES);
    fail(error, "%s has no model %s; it has %s%s%s", model->url, model->name, some,
         text_is(model->name, model->machine->llm_model) ? ". Correct LLM_MODEL" : "",
         found.is_ollama ? ". `ollama pull` gets another" : "");
    return NULL;
}
