#include "engines/engine.h"

#include "base/text.h"

#include <string.h>

extern const Engine claude_engine, openai_engine;

static const Engine *const engines[] = {&claude_engine, &openai_engine};

/* Moves *name past the engine's, if it begins with one. */
static const Engine *take_engine(const char **name)
{
    size_t length = strcspn(*name, ":");
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++)
        if (length == strlen(engines[i]->name) && g_str_has_prefix(*name, engines[i]->name)) {
            *name += length + ((*name)[length] == ':');
            return engines[i];
        }
    return NULL;
}

static void describe_server(Model *model, const Settings *settings)
{
    char *url = strstr(model->name, "@http");
    g_strlcpy(model->url, url ? url + 1 : settings->llm_base_url, sizeof model->url);
    if (url)
        *url = '\0';
    model->timeout_ms = settings->llm_timeout_ms;
    /* The key is for one server, and the sizes are for one model. */
    if (!text_is(model->url, settings->llm_base_url))
        return;
    model->key = settings->openai_api_key;
    model->temperature = settings->llm_temperature;
    if (text_is(model->name, settings->llm_model)) {
        model->context_tokens = settings->context_tokens;
        model->reply_tokens = settings->reply_tokens;
    }
}

Model model_named(const Settings *settings, const char *name)
{
    const char *rest = name ? name : "", *usual = settings->engine;
    const Engine *engine = take_engine(&rest);
    Model model = {engine ? engine : take_engine(&usual), .timeout_ms = settings->claude_timeout_ms,
                   .machine = settings};
    bool has_server = model.engine == &openai_engine;
    const char *configured = has_server ? settings->llm_model : settings->claude_model;
    g_strlcpy(model.name, *rest || !configured ? rest : configured, sizeof model.name);
    if (has_server)
        describe_server(&model, settings);
    return model;
}

const char *model_label(const Model *model)
{
    return *model->name ? model->name : model->engine->name;
}

void engine_result_clear(EngineResult *result)
{
    g_clear_pointer(&result->text, g_free);
}

void call_answer_clear(CallAnswer *answer)
{
    g_clear_pointer(&answer->text, g_free);
    g_clear_pointer(&answer->image, g_bytes_unref);
}

void step_add_call(cJSON *calls, const char *name, const char *arguments)
{
    cJSON *call = json_append_object(calls);
    json_add_text(call, "name", name);
    json_add_text(call, "arguments", arguments);
}

char *request_text(const EngineRequest *request)
{
    g_autofree char *history = request->history ? g_strjoinv("", (char **)request->history) : NULL;
    return g_strconcat(history ? history : "", request->prompt, NULL);
}

char *image_base64(GBytes *image)
{
    return g_base64_encode(g_bytes_get_data(image, NULL), g_bytes_get_size(image));
}

cJSON *content_add_text(cJSON *content, const char *text)
{
    cJSON *block = json_append_object(content);
    json_add_text(block, "type", "text");
    json_add_text(block, "text", text);
    return block;
}
