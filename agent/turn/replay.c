#include "turn/replay.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "calls/arguments.h"
#include "calls/pipeline.h"
#include "store/timeline.h"
#include "store/zone.h"
#include "turn/compose.h"
#include "turn/model_choice.h"
#include "turn/situation.h"

struct Replay {
    ToolContext tools; /* Only to put targets in their normal form. */
    Chat *chat;
    Turn *turn;
    cJSON *context;
    GPtrArray *images, *calls;
};

typedef enum {
    MATCH_NONE,
    MATCH_TARGET,
    MATCH_EXACT
} Match;

typedef struct {
    const Replay *replay;
    ReplayResult *result;
    Match *matches; /* For each recorded call. */
    bool has_diverged;
} Trial;

const char *replay_outcome_name(ReplayOutcome outcome)
{
    static const char *const names[] = {"matched", "matched_targets", "fewer_calls", "diverged",
                                        "step_limit"};
    return names[outcome];
}

static bool load_images(Replay *replay, GError **error)
{
    JSON_EACH (name, json_get(replay->context, "images")) {
        g_autofree char *path =
            g_build_filename(replay->tools.settings->state, "media", name->valuestring, NULL);
        GBytes *bytes = file_read(path, NULL);
        if (!bytes)
            return fail(error, "the run was shown a picture that is no longer kept");
        g_ptr_array_add(replay->images, bytes);
    }
    return true;
}

Replay *replay_open(Db *db, const Settings *settings, int64_t turn_id, GError **error)
{
    g_autoptr(cJSON) known = timeline_turn(db, turn_id, error);
    if (!known)
        return NULL;
    int64_t invocation_id = timeline_first_answer(db, turn_id);
    g_autoptr(Replay) replay = g_new0(Replay, 1);
    replay->turn = turn_get(db, turn_id);
    replay->chat = chat_get(db, json_int(known, "chat_id"));
    replay->images = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    replay->calls = calls_of_turn(db, turn_id);
    if (!db_check(db, error))
        return NULL;
    if (!invocation_id) {
        fail(error,
             "run %" G_GINT64_FORMAT " has nothing to replay: it never asked the model for an "
             "answer, or is older than RETENTION_DAYS",
             turn_id);
        return NULL;
    }
    replay->tools = (ToolContext){.settings = settings,
                                  .db = db,
                                  .chat = replay->chat,
                                  .is_guest = !chat_is_owners(replay->chat, settings),
                                  .zone = zone_get(db, settings),
                                  .turn = replay->turn,
                                  .result_tokens = compose_result_tokens(db, settings)};
    replay->context = timeline_context(db, invocation_id, error);
    return replay->context && load_images(replay, error) ? g_steal_pointer(&replay) : NULL;
}

void replay_free(Replay *replay)
{
    g_clear_pointer(&replay->tools.zone, g_time_zone_unref);
    g_clear_pointer(&replay->chat, chat_free);
    g_clear_pointer(&replay->turn, turn_free);
    cJSON_Delete(replay->context);
    g_ptr_array_unref(replay->images);
    g_ptr_array_unref(replay->calls);
    g_free(replay);
}

void replay_result_clear(ReplayResult *result)
{
    g_free(result->model);
    g_free(result->detail);
}

/* As the pipeline reads them and the recorder keeps them; NULL when they are invalid. */
static cJSON *read_arguments(const Replay *replay, const char *tool, const char *text)
{
    g_autofree char *redacted = secret_redact(text);
    JSON_EACH (offered, json_get(replay->context, "tools"))
        if (text_is(json_text(offered, "name"), tool))
            return arguments_parse(redacted, json_get(offered, "inputSchema"), NULL);
    return NULL;
}

static char *target_of(const Replay *replay, const char *name, const cJSON *arguments)
{
    const Tool *tool = toolbox_built_in(name);
    const char *target =
        tool && tool->target_parameter ? json_text(arguments, tool->target_parameter) : NULL;
    if (!target)
        return NULL;
    char *normal = tool->normalize_target ? tool->normalize_target(&replay->tools, target) : NULL;
    return normal ? normal : g_strdup(target);
}

static Match compare(const Replay *replay, const Call *recorded, const char *tool, const char *text)
{
    if (!text_is(recorded->tool, tool))
        return MATCH_NONE;
    g_autoptr(cJSON) before = read_arguments(replay, tool, recorded->arguments);
    g_autoptr(cJSON) now = read_arguments(replay, tool, text);
    if (text_is(recorded->arguments, text) || cJSON_Compare(before, now, true))
        return MATCH_EXACT;
    g_autofree char *old_target = target_of(replay, tool, before);
    g_autofree char *new_target = target_of(replay, tool, now);
    return old_target && text_is(old_target, new_target) && recorded->state != CALL_INVALID
               ? MATCH_TARGET
               : MATCH_NONE;
}

/* The closest recorded call wins, and of equals the first unused, so that a file which was read
 * twice gives its two versions in order. */
static const Call *take_recorded(Trial *trial, const char *tool, const char *arguments)
{
    const GPtrArray *calls = trial->replay->calls;
    Match best = MATCH_NONE;
    guint at = 0;
    for (guint i = 0; i < calls->len; i++) {
        Match match = compare(trial->replay, calls->pdata[i], tool, arguments);
        if (match > best || (match == best && trial->matches[at])) {
            best = match;
            at = i;
        }
    }
    if (!best)
        return NULL;
    trial->matches[at] = trial->matches[at] ? MIN(trial->matches[at], best) : best;
    return calls->pdata[at];
}

static CallAnswer answer_call(const char *tool, const char *arguments, void *data)
{
    Trial *trial = data;
    const Call *recorded = take_recorded(trial, tool, arguments);
    if (!recorded) {
        trial->has_diverged = true;
        g_free(trial->result->detail);
        trial->result->detail = g_strdup_printf("%s %s", tool, arguments);
        return (CallAnswer){g_strdup("The replay ends here."), .ends_invocation = true};
    }
    /* The recording itself goes no further. */
    if (recorded->state == CALL_ASKED || recorded->state == CALL_APPROVED ||
        recorded->state == CALL_RUNNING)
        return (CallAnswer){g_strdup("Waiting for the owner."), .ends_invocation = true};
    return (CallAnswer){pipeline_outcome(recorded, trial->replay->tools.result_tokens),
                        .is_error = recorded->state != CALL_DONE};
}

static void take_model_name(const EngineStep *step, void *data)
{
    if (step->model)
        text_replace(&((Trial *)data)->result->model, step->model);
}

static ReplayOutcome judge(const Trial *trial)
{
    if (trial->has_diverged)
        return REPLAY_DIVERGED;
    Match worst = MATCH_EXACT;
    for (guint i = 0; i < trial->replay->calls->len; i++)
        /* A model need not repeat the recording's mistakes. */
        if (((Call *)trial->replay->calls->pdata[i])->state != CALL_INVALID)
            worst = MIN(worst, trial->matches[i]);
    if (worst == MATCH_NONE)
        return REPLAY_FEWER_CALLS;
    return worst == MATCH_EXACT ? REPLAY_MATCHED : REPLAY_MATCHED_TARGETS;
}

bool replay_run(const Replay *replay, ReplayResult *result, GError **error)
{
    const Settings *settings = replay->tools.settings;
    g_autofree Match *matches = g_new0(Match, replay->calls->len);
    Trial trial = {replay, result, matches};
    EngineRequest request = {.system = json_text(replay->context, "system"),
                             .prompt = json_text(replay->context, "prompt"),
                             .images = replay->images,
                             .tools = json_get(replay->context, "tools"),
                             .max_steps = situation_max_steps(replay->tools.is_guest),
                             .is_guest = replay->tools.is_guest,
                             .call = answer_call,
                             .on_step = take_model_name,
                             .data = &trial};
    int64_t started = clock_deadline(0);
    Model model = model_preferred(replay->tools.db, settings);
    if (model.engine->probe)
        model.engine->probe(&model);
    g_auto(EngineResult) ending = model.engine->run(&model, &request);
    result->duration_ms = clock_deadline(0) - started;

    if (ending.is_out_of_steps) {
        result->outcome = REPLAY_STEP_LIMIT;
        return true;
    }
    if (ending.outcome > ENGINE_ENDED)
        return fail(error, "%s", ending.text);
    if (ending.outcome == ENGINE_ANSWERED)
        text_replace(&result->detail, ending.text);
    result->outcome = judge(&trial);
    return true;
}
