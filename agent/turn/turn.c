#include "turn/turn.h"

#include "base/log.h"
#include "base/text.h"
#include "base/wake.h"
#include "calls/question.h"
#include "memory/notes.h"
#include "outbox/reply.h"
#include "store/zone.h"
#include "tools/mcp_tools.h"
#include "turn/answer.h"
#include "turn/compose.h"
#include "turn/ending.h"
#include "turn/fold.h"
#include "turn/footnotes.h"
#include "turn/live_output.h"
#include "turn/model_choice.h"
#include "turn/planner.h"
#include "turn/watch.h"

#define LOGGED_REPLY_BYTES 160

typedef struct {
    Pipeline pipeline;
    LiveOutput live; /* Its text is NULL unless someone is watching. */
    size_t history_tokens;
    EngineResult planned; /* The planner's latest answer. */
} Work;

static void show_call(const Call *call, void *data)
{
    live_output_call(&((Work *)data)->live, call);
}

static char *make_mandate(void *data)
{
    Work *work = data;
    engine_result_clear(&work->planned);
    work->planned = planner_ask(&work->pipeline);
    return work->planned.outcome == ENGINE_ANSWERED ? g_strdup(work->planned.text) : NULL;
}

static void log_reply(Db *db, const Turn *turn, const char *reply)
{
    g_autoptr(GPtrArray) messages = messages_of_turn(db, turn->id);
    bool will_disappear = false;
    for (guint i = 0; i < messages->len; i++)
        will_disappear |= ((Message *)messages->pdata[i])->expires_at != 0;
    g_autofree char *start = text_one_line(reply, LOGGED_REPLY_BYTES);
    if (!*reply)
        log_info("  no reply");
    else if (will_disappear)
        log_info("  reply to a disappearing message");
    else
        log_info("  reply: \"%s\"", start);
}

static bool finish(Work *work, const char *reply, GError **error)
{
    const ToolContext *context = &work->pipeline.context;
    const Turn *turn = work->pipeline.turn;
    Db *db = context->db;
    g_autofree char *notes = footnotes_for(&work->pipeline, reply);
    g_autofree char *whole = g_strstrip(g_strconcat(reply, notes, NULL));
    /* Names are other people's words, so the history keeps the chats' keys. */
    g_autofree char *named =
        context->is_guest ? g_strdup(notes) : chats_label_keys_in_markdown(db, notes);
    g_autofree char *shown = g_strstrip(g_strconcat(reply, named, NULL));
    OwnMessage message = {whole,         turn->taint, turn->id, true, text_is(turn->kind, "job"),
                          .shown = shown};

    g_autoptr(Transaction) transaction = db_begin(db);
    if (!turn_move(db, turn->id, TURN_RUNNING, TURN_DONE, clock_now()))
        return db_check(db, error);
    messages_finish_turn(db, turn->id, *whole ? "answered" : "the model chose silence", true);
    if (work->live.text && live_output_end(&work->live, reply)) {
        message_add_own(db, turn->chat_id, &message, clock_now());
        if (*notes)
            reply_say(db, context->settings, context->chat, named);
    } else if (*whole)
        reply_queue(db, context->settings, context->chat, &message);
    question_tell_dropped(&work->pipeline);
    question_offer(&work->pipeline);
    if (work->pipeline.invocation_id)
        ending_record_success(db, context->is_guest);
    if (*whole || work->pipeline.invocation_id)
        log_reply(db, turn, whole);
    if (!db_commit(transaction, error))
        return false;

    wake_all(context->settings->state);
    if (!context->is_guest)
        notes_log_turn(db, context->settings, context->chat, context->zone, turn->id);
    if (work->history_tokens)
        fold_if_due(context, work->history_tokens);
    return true;
}

static bool propose_plan(Work *work, const char *steps, GError **error)
{
    const ToolContext *context = &work->pipeline.context;
    int64_t id = work->pipeline.turn->id;
    g_autofree char *list = planner_describe(&work->pipeline, steps);
    if (!*list)
        return finish(work, "That needs no actions, so there is nothing to plan. Just ask me.",
                      error);
    g_autofree char *text =
        g_strconcat("Here is my plan:\n\n", list, "\nA yes covers its medium steps.", NULL);
    g_autoptr(Transaction) transaction = db_begin(context->db);
    if (!turn_move(context->db, id, TURN_RUNNING, TURN_WAITING, clock_now()))
        return db_check(context->db, error);
    turn_set_plan(context->db, id, steps, false);
    reply_ask(context->db, context->settings, context->chat,
              &(Question){.chat_id = context->chat->id,
                          .turn_id = id,
                          .kind = "plan",
                          .subject_id = id,
                          .text = text,
                          .choices = "yes no",
                          .asked_at = clock_now()});
    return db_commit(transaction, error);
}

/* A watch job fetches its page first, and most often that is all. */
static bool has_work(Work *work, GError **error)
{
    Turn *turn = work->pipeline.turn;
    const ToolContext *context = &work->pipeline.context;
    if (!text_is(turn->kind, "job")) {
        g_autoptr(GPtrArray) undeleted = messages_of_turn(context->db, turn->id);
        return undeleted->len > 0;
    }
    if (turn->input)
        return true;
    if (!watch_has_news(context, error))
        return false;
    g_autoptr(Turn) stored = turn_get(context->db, turn->id);
    text_replace(&turn->input, stored ? stored->input : NULL);
    pipeline_taint(&work->pipeline, stored ? stored->taint : NULL);
    return true;
}

static EngineResult think(Work *work)
{
    g_autoptr(GError) error = NULL;
    if (!pipeline_resume(&work->pipeline))
        return (EngineResult){ENGINE_ENDED};
    if (!has_work(work, &error))
        return (EngineResult){error ? ENGINE_FAILED : ENGINE_ANSWERED,
                              g_strdup(error ? error->message : "")};
    return answer_find(&work->pipeline, work->live.text ? &work->live : NULL,
                       &work->history_tokens);
}

static bool conclude(Work *work, GError **error)
{
    const Turn *turn = work->pipeline.turn;
    const ToolContext *context = &work->pipeline.context;
    bool is_proposal = text_is(turn->kind, "plan") && !turn->is_plan_approved;
    g_auto(EngineResult) result = is_proposal ? planner_ask(&work->pipeline) : think(work);
    if (result.outcome == ENGINE_ANSWERED)
        return is_proposal ? propose_plan(work, result.text, error)
                           : finish(work, result.text, error);
    if (work->live.text)
        live_output_end(&work->live, NULL);
    if (work->pipeline.is_planner_down)
        return ending_retry(context->db, context->settings, turn->id, &work->planned, error);
    return result.outcome == ENGINE_ENDED
               ? db_check(context->db, error)
               : ending_retry(context->db, context->settings, turn->id, &result, error);
}

bool turn_run(const Settings *settings, Db *db, int64_t turn_id, bool is_live, GError **error)
{
    g_autoptr(Turn) turn = turn_get(db, turn_id);
    g_autoptr(Chat) chat = turn ? chat_get(db, turn->chat_id) : NULL;
    if (!chat || turn->state != TURN_RUNNING)
        return db_check(db, error);

    bool is_guest = !chat_is_owners(chat, settings);
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    model_refresh(db, settings);
    g_autoptr(Toolbox) toolbox =
        toolbox_open(settings, db, is_guest, compose_tool_tokens(db, settings));
    if (!is_guest)
        mcp_tools_tell_problems(settings, db, chat);
    g_autoptr(GString) streamed = is_live ? g_string_new(NULL) : NULL;
    Work work = {.live = {streamed, 0}};
    work.pipeline = (Pipeline){
        .context = {settings, db, chat, is_guest, zone, turn, 0,
                    compose_result_tokens(db, settings)},
        .turn = turn,
        .toolbox = toolbox,
        .make_plan = make_mandate,
        .on_run = is_live ? show_call : NULL,
        .data = &work,
    };
    bool is_stored = conclude(&work, error);
    engine_result_clear(&work.planned);
    g_strfreev(work.pipeline.typed_urls);
    g_strfreev(work.pipeline.received_links);
    g_bytes_unref(work.pipeline.approved_image);
    return is_stored;
}
