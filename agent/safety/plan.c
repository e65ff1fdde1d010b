#include "safety/plan.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "safety/addresses.h"

#include <string.h>

#define MAX_WORDS 50

static bool is_scheduled(Effect effect)
{
    return effect == EFFECT_REMINDER || effect == EFFECT_JOB;
}

static bool writes_files(Effect effect)
{
    return effect == EFFECT_WRITE || effect == EFFECT_COMMAND;
}

static bool has_same_effect(const Step *step, const PlannedCall *call)
{
    Effect effect = call->intent->effect;
    if (effect == EFFECT_MCP)
        return text_is(step->tool, call->tool);
    if (writes_files(effect))
        return writes_files(step->effect);
    /* One tool changes and cancels reminders and jobs alike. */
    if (is_scheduled(effect) && call->intent->thing)
        return is_scheduled(step->effect);
    return step->effect == effect;
}

/* A path or a command, and no description. */
static bool is_literal(const char *target)
{
    return g_regex_match_simple("[/|;<>&$]|\\.\\w| -\\w", target, 0, 0);
}

/* "shopping-list.md" is made of the words of "my shopping list". */
static bool is_called(const char *path, const char *target)
{
    g_autofree char *name = g_path_get_basename(path);
    char *extension = strrchr(name, '.');
    if (extension && extension != name)
        *extension = '\0';
    /* The owner who types "notes/a.md" does not mean every file called "notes" or "a". */
    if (is_literal(target))
        return false;
    g_auto(GStrv) words = words_terms(g_strdelimit(name, "_-", ' '), MAX_WORDS);
    g_autofree char *spaced = g_strdelimit(g_strdup(target), "_-", ' ');
    return *words && words_match_all(spaced, words);
}

static Cover cover_file(const Step *step, const Intent *intent)
{
    JSON_EACH (thing, step->things)
        if (file_is_within(intent->target, thing->valuestring))
            return COVER_NAMED;
    if (step->things)
        return COVER_NONE;
    if (file_is_within(intent->target, step->target) || is_called(intent->target, step->target))
        return COVER_NAMED;
    /* "A shopping list" leaves the name to the model, and "the receipts" the choice. */
    return step->effect == EFFECT_COMMAND || is_literal(step->target) ? COVER_NONE : COVER_ANY;
}

/* The share of a text's longer words that another has, in percent. */
static guint overlap(const char *text, const char *other)
{
    g_auto(GStrv) words = words_terms(text, MAX_WORDS);
    guint count = 0, shared = 0;
    for (char **word = words; *word; word++) {
        if (strlen(*word) <= strlen(" in ") && words[1])
            continue;
        count++;
        shared += words_match_all(other, (char *[]){*word, NULL});
    }
    return count ? 100 * shared / count : 0;
}

static Cover cover_fact(const Step *step, const Intent *intent)
{
    if (text_is(step->target, intent->target))
        return COVER_NAMED;
    bool is_meant = !intent->takes_plan_wording && overlap(step->target, intent->target) >= 50;
    return is_meant ? COVER_NAMED : COVER_NONE;
}

static Cover cover_thing(const Step *step, const Intent *intent)
{
    if (!intent->thing)
        return COVER_NAMED;
    JSON_EACH (thing, step->things)
        if (text_is(thing->valuestring, intent->thing))
            return COVER_NAMED;
    return step->things ? COVER_NONE : COVER_ANY;
}

/* A name such as "Ana" is no address, and leaves the choice among known ones to the model. */
static Cover cover_recipient(const Step *step, const char *recipient)
{
    g_autofree char *normal = address_normalize(recipient);
    g_auto(GStrv) named = addresses_in_text(step->target);
    if (text_is(step->target, recipient) || g_strv_contains((const char *const *)named, normal))
        return COVER_NAMED;
    bool is_chat = step->effect == EFFECT_MESSAGE && !text_is(step->target, "*");
    bool is_private = step->effect == EFFECT_REMINDER && text_is(step->target, PLAN_MYSELF);
    return *named || is_chat || is_private ? COVER_NONE : COVER_ANY;
}

static Cover cover_mcp(const Step *step, const PlannedCall *call)
{
    g_autoptr(cJSON) arguments = json_parse(call->arguments, -1, NULL);
    g_auto(GStrv) used = addresses_in_json(arguments);
    g_auto(GStrv) named = addresses_in_text(step->target);
    for (char **address = named; *address; address++)
        if (g_strv_contains((const char *const *)used, *address))
            return COVER_NAMED;
    if (strstr(call->arguments, step->target))
        return COVER_NAMED;
    return *named ? COVER_NONE : COVER_ANY;
}

static Cover cover_by_step(const Step *step, const PlannedCall *call, const char *recipient)
{
    const Intent *intent = call->intent;
    if (text_is(step->tool, PLAN_AGREE))
        return COVER_AGREED;
    if (!has_same_effect(step, call))
        return COVER_NONE;
    if (intent->effect == EFFECT_JOB && !intent->thing)
        return COVER_NAMED;
    if (text_is(step->target, "*") || (intent->effect == EFFECT_FACT && !intent->target))
        return COVER_ANY;
    if (recipient)
        return MIN(cover_recipient(step, recipient), cover_thing(step, intent));
    switch (intent->effect) {
    case EFFECT_WRITE:
    case EFFECT_DELETE:
        return cover_file(step, intent);
    case EFFECT_FACT:
        return cover_fact(step, intent);
    case EFFECT_MCP:
        return cover_mcp(step, call);
    case EFFECT_REMINDER:
    case EFFECT_EVENT:
    case EFFECT_JOB:
    case EFFECT_FILE_MAIL:
        return cover_thing(step, intent);
    case EFFECT_COMMAND:
    case EFFECT_SAVE_SKILL:
        return text_is(step->target, intent->target) ? COVER_NAMED : COVER_ANY;
    default:
        return text_is(step->target, intent->target) ? COVER_NAMED : COVER_NONE;
    }
}

static Cover best_cover(const GArray *steps, const PlannedCall *call, const char *recipient)
{
    Cover best = COVER_NONE;
    for (guint i = 0; i < steps->len; i++) {
        Cover cover = cover_by_step(&g_array_index(steps, Step, i), call, recipient);
        best = MAX(best, cover);
    }
    return best;
}

Cover plan_cover(const GArray *steps, const PlannedCall *call)
{
    GStrv recipients = call->intent->recipients;
    if (!recipients)
        return best_cover(steps, call, NULL);
    Cover least = COVER_NAMED;
    for (; *recipients; recipients++) {
        Cover cover = best_cover(steps, call, *recipients);
        least = MIN(least, cover);
    }
    return least;
}

Cover plan_cover_in_job(const GArray *permissions, const PlannedCall *call)
{
    const Intent *intent = call->intent;
    Cover cover = COVER_NONE;
    for (guint i = 0; i < permissions->len; i++) {
        const Step *step = &g_array_index(permissions, Step, i);
        if (!text_is(step->tool, call->tool) &&
            !(step->effect == EFFECT_WRITE && intent->effect == EFFECT_WRITE))
            continue;
        /* A permission to set reminders does not reach other people. */
        bool is_named = step->target ? text_is(step->target, intent->target) : !intent->recipients;
        if (is_named && (!intent->recipients || !intent->recipients[1]))
            return COVER_NAMED;
        if (text_is(step->target, "*"))
            cover = COVER_ANY;
    }
    return cover;
}

const char *plan_wording(const GArray *steps, const char *tool, const char *text, GStrv taken)
{
    const char *best = NULL, *only = NULL, *repeated = NULL;
    guint best_overlap = 0, count = 0;
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (!text_is(step->tool, tool) || text_is(step->target, "*"))
            continue;
        count++;
        guint shared = overlap(text, step->target);
        if (g_strv_contains((const char *const *)taken, step->target)) {
            repeated = shared > 50 ? step->target : repeated;
            continue;
        }
        only = step->target;
        if (shared > best_overlap) {
            best = step->target;
            best_overlap = shared;
        }
    }
    if (best || repeated)
        return best ? best : repeated;
    /* The two may have written in different languages. */
    return count == 1 ? only : NULL;
}
