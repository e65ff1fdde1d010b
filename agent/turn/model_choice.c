#include "turn/model_choice.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "store/notices.h"
#include "store/variables.h"

#define TRAITS_LIFETIME_MS HOUR_MS
#define UNASKED_WINDOW 4096 /* What the loop counts on before the first turn has asked. */
#define MIN_DOWN_MS (5 * MINUTE_MS)
#define MAX_DOWN_MS HOUR_MS /* The owner may have lifted a cap that names a later time. */

static char *variable_of(const Model *model, const char *what)
{
    return g_strdup_printf("model.%s.%s:%s@%s", what, model->engine->name, model->name, model->url);
}

static int64_t number_of(Db *db, const Model *model, const char *what)
{
    g_autofree char *name = variable_of(model, what);
    return variable_int(db, name);
}

static bool set_number(Db *db, const Model *model, const char *what, int64_t value)
{
    g_autofree char *name = variable_of(model, what);
    return variable_int(db, name) != value && variable_set_int(db, name, value);
}

static Model with_traits(Db *db, Model model)
{
    model.traits =
        (ModelTraits){number_of(db, &model, "window"), number_of(db, &model, "max_reply"),
                      number_of(db, &model, "quirks")};
    if (!model.traits.window && !number_of(db, &model, "asked_at") && model.engine->probe)
        model.traits.window = UNASKED_WINDOW;
    return model;
}

static void keep_traits(Db *db, const Model *model)
{
    set_number(db, model, "window", model->traits.window);
    set_number(db, model, "max_reply", model->traits.max_reply);
    set_number(db, model, "quirks", model->traits.quirks);
}

Model model_preferred(Db *db, const Settings *settings)
{
    Model configured = model_named(settings, NULL);
    g_autofree char *variable = variable_of(&configured, "replaced_by");
    g_autofree char *chosen = variable_text(db, variable);
    return with_traits(db, model_named(settings, chosen));
}

static bool is_same(const Model *model, const Model *other)
{
    return model->engine == other->engine && text_is(model->name, other->name) &&
           text_is(model->url, other->url);
}

static bool is_down(Db *db, const Settings *settings, const Model *preferred)
{
    int64_t left_ms = number_of(db, preferred, "down_until") - clock_now();
    return settings->fallback_model && left_ms > 0 && left_ms <= MAX_DOWN_MS;
}

Model model_in_use(Db *db, const Settings *settings)
{
    Model preferred = model_preferred(db, settings);
    return is_down(db, settings, &preferred)
               ? with_traits(db, model_named(settings, settings->fallback_model))
               : preferred;
}

void model_choose(Db *db, const Settings *settings, const char *name)
{
    Model configured = model_named(settings, NULL), chosen = model_named(settings, name);
    g_autofree char *variable = variable_of(&configured, "replaced_by");
    variable_set_text(db, variable, is_same(&configured, &chosen) ? NULL : name);
    set_number(db, &chosen, "down_until", 0);
}

void model_refresh(Db *db, const Settings *settings)
{
    Model model = model_in_use(db, settings);
    int64_t now = clock_now();
    if (!model.engine->probe || ABS(now - number_of(db, &model, "asked_at")) < TRAITS_LIFETIME_MS ||
        !model.engine->probe(&model))
        return;
    g_autoptr(Transaction) transaction = db_begin_lazy(db);
    keep_traits(db, &model);
    set_number(db, &model, "asked_at", now);
    db_commit(transaction, NULL);
}

char *model_fallback_cause(Db *db, const Settings *settings)
{
    Model preferred = model_preferred(db, settings);
    g_autofree char *variable = variable_of(&preferred, "problem");
    return is_down(db, settings, &preferred) ? variable_text(db, variable) : NULL;
}

/* Returns whether the fallback takes over now. */
static bool judge_preferred(Db *db, const Settings *settings, const Model *model,
                            const EngineResult *result, bool is_outage)
{
    Model fallback = model_named(settings, settings->fallback_model);
    if (!is_outage)
        set_number(db, model, "is_reported", false);
    if (!is_outage || is_same(model, &fallback))
        return false;
    int64_t now = clock_now();
    set_number(db, model, "down_until",
               CLAMP(result->retry_at, now + MIN_DOWN_MS, now + MAX_DOWN_MS));
    set_number(db, model, "retry_at", result->retry_at);
    g_autofree char *variable = variable_of(model, "problem");
    variable_set_text(db, variable, result->text);
    log_warn("  %s takes over: %s", model_label(&fallback), result->text);
    return true;
}

/* The owner hears of it only once it has really answered. */
static void judge_fallback(Db *db, const Settings *settings, const Model *fallback,
                           EngineResult *result, bool is_outage)
{
    Model preferred = model_preferred(db, settings);
    g_autofree char *cause = model_fallback_cause(db, settings);
    if (cause && is_outage) {
        set_number(db, &preferred, "down_until", 0);
        result->retry_at = MIN(result->retry_at, number_of(db, &preferred, "retry_at"));
        g_autofree char *own = result->text;
        result->text = g_strdup_printf("%s FALLBACK_MODEL failed too: %s", cause, own);
    } else if (cause && set_number(db, &preferred, "is_reported", true)) {
        g_autofree char *notice =
            g_strdup_printf("%s answers until %s is back: %s", model_label(fallback),
                            model_label(&preferred), cause);
        notice_add(db, notice, NULL);
    }
}

bool model_learn(Db *db, const Settings *settings, const Model *model, EngineResult *result)
{
    g_autoptr(Transaction) transaction = db_begin_lazy(db);
    Model before = with_traits(db, *model), preferred = model_preferred(db, settings);
    keep_traits(db, model);
    bool is_worth_repeating =
        result->outcome == ENGINE_HOPELESS && !result->is_out_of_steps &&
        model->engine->input_tokens(model) < model->engine->input_tokens(&before);
    bool is_outage = result->outcome == ENGINE_UNAVAILABLE || result->outcome == ENGINE_FAILED;
    if (settings->fallback_model && !result->is_for_guests_only && is_same(model, &preferred))
        is_worth_repeating |= judge_preferred(db, settings, model, result, is_outage);
    else if (settings->fallback_model && !result->is_for_guests_only)
        judge_fallback(db, settings, model, result, is_outage);
    if (!db_commit(transaction, NULL))
        return false;
    g_clear_pointer(&transaction, transaction_end);
    if (is_worth_repeating)
        model_refresh(db, settings);
    return is_worth_repeating;
}
