/* /model: which model answers. */
#include "base/text.h"
#include "inbox/commands/command.h"
#include "store/turns.h"
#include "turn/model_choice.h"

#include <string.h>

static void add_model(GString *text, const char *title, const Model *model)
{
    text_append_bullet(text, "%s: %s:%s", title, model->engine->name,
                       *model->name ? model->name : "(its default)");
}

static char *describe(const CommandCall *call)
{
    Model preferred = model_preferred(call->db, call->settings);
    Model fallback = model_named(call->settings, call->settings->fallback_model);
    g_autofree char *cause = model_fallback_cause(call->db, call->settings);
    GString *text = g_string_new(NULL);
    add_model(text, "Model", &preferred);
    if (call->settings->fallback_model)
        add_model(text, cause ? "Answering in its place" : "Fallback", &fallback);
    if (cause)
        text_append_bullet(text, "Because: %s", cause);
    g_string_append(text, "\n`/model NAME` switches, and `/model default` goes back.");
    return g_string_free(text, false);
}

static char *run_model(const CommandCall *call, GError **error)
{
    const char *name = g_ascii_strcasecmp(call->argument, "default") ? call->argument : NULL;
    if (name && !*name)
        return describe(call);
    /* Where the conversations go is for .env to say. */
    if (name && !text_is(name, call->settings->fallback_model) &&
        (strstr(name, "@http") || !g_regex_match_simple("^\\w[!-~]{0,200}$", name, 0, 0))) {
        fail(error, "Give just a model's name, as in: /model haiku, or /model openai:qwen3:8b");
        return NULL;
    }
    Model model = model_named(call->settings, name);
    g_autofree char *found = name ? model.engine->check(&model, error) : NULL;
    if (name && !found) {
        g_prefix_error(error, "Nothing was changed: ");
        return NULL;
    }
    g_autoptr(Transaction) transaction = db_begin(call->db);
    model_choose(call->db, call->settings, name);
    turns_bring_forward(call->db, 0, true);
    g_autofree char *label = text_as_markdown(model_label(&model));
    return db_commit(transaction, error) ? g_strdup_printf("%s answers from now on.", label) : NULL;
}

const Command model_command = {"model",
                               "[name]",
                               "Show or switch the model",
                               run_model,
                               .runs_unlocked = true,
                               .way_back = "/model default goes back."};
