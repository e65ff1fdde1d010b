#include "engines/engine.h"

#include "base/text.h"

extern const Engine claude_engine, openai_engine;

static const Engine *const engines[] = {&claude_engine, &openai_engine};

const Engine *engine_get(const Settings *settings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++)
        if (text_is(engines[i]->name, settings->engine))
            return engines[i];
    g_assert_not_reached();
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
