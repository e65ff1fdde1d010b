#include "cli/setup/model_trial.h"

#include "base/clock.h"
#include "base/text.h"

#define TOOL "get_word"
#define WORD "marigold"
#define MAX_STEPS 4

typedef struct {
    bool has_called;
    char *model;
} Trial;

static CallAnswer give_word(const char *name, G_GNUC_UNUSED const char *arguments, void *data)
{
    bool is_right = text_is(name, TOOL);
    ((Trial *)data)->has_called |= is_right;
    return (CallAnswer){g_strdup(is_right ? WORD : "The tool is " TOOL "."), .is_error = !is_right};
}

static void keep_model_name(const EngineStep *step, void *data)
{
    if (step->model)
        text_replace(&((Trial *)data)->model, step->model);
}

char *model_trial(Model model, GError **error)
{
    g_autoptr(cJSON) tools =
        json_parse("[{\"name\":\"" TOOL "\",\"description\":\"Gives today's word.\","
                   "\"inputSchema\":{\"type\":\"object\",\"properties\":{}}}]",
                   -1, NULL);
    Trial trial = {false, g_strdup(model_label(&model))};
    EngineRequest request = {.system = "You are an assistant whose tools are being tested.",
                             .prompt = "Call " TOOL ", then tell me the word.",
                             .tools = tools,
                             .max_steps = MAX_STEPS,
                             .call = give_word,
                             .on_step = keep_model_name,
                             .data = &trial};
    if (model.engine->probe)
        model.engine->probe(&model);
    int64_t started = clock_deadline(0);
    g_auto(EngineResult) result = model.engine->run(&model, &request);
    g_autofree char *name = trial.model;
    if (result.outcome != ENGINE_ANSWERED)
        fail(error, "%s could not answer: %s", name, result.text);
    else if (!trial.has_called)
        fail(error,
             "%s did not call its tool, so it could only talk. Choose a model with tools, or turn "
             "them on in its server",
             name);
    else if (!*result.text)
        fail(error, "%s called its tool, but then gave an empty answer. Choose another model",
             name);
    else
        return g_strdup_printf("%s called a tool and answered, in %.1f s", name,
                               (double)(clock_deadline(0) - started) / SECOND_MS);
    return NULL;
}
