#include "engines/engine.h"

#include "base/text.h"

extern const Engine claude_engine, openai_engine;

Model model_configured(const Settings *settings)
{
    if (text_is(settings->engine, claude_engine.name))
        return (Model){&claude_engine, settings->claude_model,
                       .timeout_ms = settings->claude_timeout_ms, .machine = settings};
    return (Model){&openai_engine, settings->llm_model, settings->llm_base_url,
                   settings->openai_api_key, settings->llm_temperature, settings->llm_timeout_ms,
                   settings->context_tokens, settings->reply_tokens};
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

bool tools_include(const cJSON *tools, const char *name)
{
    JSON_EACH (tool, tools) {
        if (text_is(json_text(tool, "name"), name))
            return true;
    }
    return false;
}

char *image_base64(GBytes *image)
{
    return g_base64_encode(g_bytes_get_data(image, NULL), g_bytes_get_size(image));
}
