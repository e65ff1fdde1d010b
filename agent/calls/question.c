#include "calls/question.h"

#include "base/secret.h"
#include "base/text.h"
#include "calls/mandate.h"
#include "outbox/reply.h"
#include "store/messages.h"
#include "store/own_words.h"

#include <sodium.h>
#include <string.h>

#define MAX_OFFERS 3
#define MAX_OFFER_PREVIEW_BYTES 600

static char *new_code(void)
{
    return g_strdup_printf("%u", 1000 + randombytes_uniform(9000));
}

/* Names are other people's words, so records and prompts have only the chats' keys. */
static void append_line(GString *text, Db *db, const Intent *intent, const char *format,
                        const char *words)
{
    g_autoptr(GString) named = g_string_new(words);
    for (char **key = intent ? intent->recipients : NULL; key && *key; key++) {
        g_autoptr(Chat) chat = chat_resolve(db, *key, NULL);
        g_autofree char *label = chat ? chat_full_label(chat) : NULL;
        if (label && text_is(chat->key, *key))
            g_string_replace(named, *key, label, 1);
    }
    g_autofree char *line = text_one_line(named->str, 1000);
    g_autofree char *escaped = text_as_markdown(line);
    g_auto(GStrv) around = g_strsplit(format, "%s", 2);
    g_string_append_printf(text, "%s%s%s", around[0], escaped, around[1]);
}

static void append_call(GString *text, Db *db, const Attempt *attempt)
{
    const Intent *intent = &attempt->intent;
    append_line(text, db, intent, text->len ? "\n\nAnd may I %s?" : "May I %s?",
                intent->question ? intent->question : intent->summary);
    g_autofree char *arguments = text_as_code_block(attempt->call->arguments, "");
    /* The question itself says all about a look at the owner's own things. */
    bool is_plain = intent->effect == EFFECT_LOOK && !attempt->call->goes_out &&
                    toolbox_built_in(attempt->call->tool);
    if (intent->preview || !is_plain)
        g_string_append_printf(text, "\n\n%s", intent->preview ? intent->preview : arguments);
    while (g_str_has_suffix(text->str, "\n"))
        g_string_truncate(text, text->len - 1);
    /* That a message leaves the machine goes without saying. */
    if (intent->rating.warnings && !intent->recipients)
        append_line(text, db, NULL, "\n\nNote: it %s.", intent->rating.warnings);
    if (attempt->verdict == VERDICT_CONFIRM)
        append_line(text, db, NULL, "\n\n⚠ %s",
                    attempt->unusual ? attempt->unusual
                    : intent->effect == EFFECT_SAVE_SKILL
                        ? "Read it first: a skill always needs a code."
                    : intent->uses_network ? "You did not type this command yourself."
                                           : "Your message did not name this.");
}

/* The turn's own taint may be that of a page from hours ago, which would explain nothing. */
static char *source_read_before(const Pipeline *pipeline, const Call *later)
{
    g_autoptr(GPtrArray) messages = messages_of_turn(pipeline->context.db, pipeline->turn->id);
    ARRAY_EACH (const Message, message, messages)
        if (message_text_source(message))
            return g_strdup(message_text_source(message));
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, pipeline->turn->id);
    ARRAY_EACH (const Call, call, calls)
        if (call->id < later->id && call->result_taint && call_has_run(call))
            return text_one_line(call->result_taint, ATTEMPT_MAX_SUMMARY_BYTES);
    return NULL;
}

char *question_why_left_out(const Pipeline *pipeline, const Call *call)
{
    if (pipeline->turn->plan && strstr(pipeline->turn->plan, "\"" PLAN_AGREE "\""))
        return g_strdup("a plain yes is not enough for that");
    g_autofree char *source = source_read_before(pipeline, call);
    /* What stands in every prompt is worth naming, since the owner can put an end to it. */
    if (!source)
        source = g_strdup(mandate_background_taint(&pipeline->context));
    return source
               ? g_strdup_printf("it came up after reading %s, and was not in your request", source)
               : g_strdup("it was not in your request");
}

void question_ask(const Pipeline *pipeline, const GPtrArray *attempts)
{
    const ToolContext *context = &pipeline->context;
    const Attempt *first = attempts->pdata[0];
    g_autoptr(Transaction) transaction = db_begin(context->db);
    if (!turn_move(context->db, pipeline->turn->id, TURN_RUNNING, TURN_WAITING, clock_now()))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    bool offers_always = true, is_expected = first->verdict == VERDICT_ASK;
    ARRAY_EACH (Attempt, attempt, attempts) {
        text_replace(&attempt->call->fingerprint, attempt->intent.fingerprint);
        attempt_settle(pipeline, attempt, CALL_ASKED, NULL);
        append_call(text, context->db, attempt);
        offers_always &= attempt->call->grant_key != NULL;
        is_expected &= attempt->is_named;
    }
    g_autofree char *source = is_expected ? NULL : source_read_before(pipeline, first->call);
    if (source)
        append_line(text, context->db, NULL, "\n\nThis comes after reading %s.", source);
    g_autofree char *code = first->verdict == VERDICT_CONFIRM ? new_code() : NULL;
    reply_ask(context->db, context->settings, context->chat,
              &(Question){.chat_id = context->chat->id,
                          .turn_id = pipeline->turn->id,
                          .kind = "call",
                          .subject_id = first->call->id,
                          .text = text->str,
                          .choices = code            ? "no"
                                     : offers_always ? "yes no always"
                                                     : "yes no",
                          .code = code,
                          .asked_at = clock_now()});
    db_commit(transaction, NULL);
}

bool question_can_offer(const Pipeline *pipeline, const Call *call)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, call->turn_id);
    guint offered = 0;
    for (guint i = 0; i < calls->len; i++)
        offered += ((const Call *)calls->pdata[i])->is_offered;
    /* The record of a call that did not run keeps no secret. */
    g_autofree char *redacted = secret_redact(call->arguments);
    return offered < MAX_OFFERS && text_is(redacted, call->arguments);
}

/* False when it is no longer wanted or possible, as after the model has done it another way. */
static bool append_offer(GString *text, const Pipeline *pipeline, Attempt *attempt)
{
    Db *db = pipeline->context.db;
    const Intent *intent = &attempt->intent;
    if (!attempt_inspect(pipeline, attempt, NULL))
        return false;
    append_line(text, db, intent, text->len ? "\n\nI did not %s" : "I did not %s", intent->summary);
    g_autofree char *why = question_why_left_out(pipeline, attempt->call);
    append_line(text, db, NULL, ": %s.", why);
    if (attempt->call->receipt)
        append_line(text, db, NULL, " It would change %s", attempt->call->receipt);
    else if (intent->preview && strlen(intent->preview) <= MAX_OFFER_PREVIEW_BYTES &&
             !strstr(text->str, intent->preview))
        g_string_append_printf(text, "\n\n%s", intent->preview);
    return true;
}

static bool has_tool(const GPtrArray *calls, const char *tool)
{
    for (guint i = 0; i < calls->len; i++)
        if (text_is(((const Call *)calls->pdata[i])->tool, tool))
            return true;
    return false;
}

void question_tell_dropped(const Pipeline *pipeline)
{
    const ToolContext *context = &pipeline->context;
    if (context->is_guest || !text_is(pipeline->turn->kind, "chat"))
        return;
    g_autoptr(GPtrArray) earlier = calls_of_turn_before(context->db, pipeline->turn->id);
    g_autoptr(GPtrArray) calls = calls_of_turn(context->db, pipeline->turn->id);
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t dropped_turn = 0;
    ARRAY_EACH (const Call, call, earlier) {
        dropped_turn = text_is(call->verdict, CALL_PASSED_BY) ? call->turn_id : dropped_turn;
        /* A message that corrects the request leads to a call of the same tool. */
        if (!text_is(call->verdict, CALL_PASSED_BY) || has_tool(calls, call->tool))
            continue;
        g_autofree char *named = chats_label_keys(context->db, call->summary);
        append_line(text, context->db, NULL,
                    text->len ? ", or %s" : "You left my question open, so I did not %s", named);
    }
    g_autofree char *done = calls_list_done(context->db, dropped_turn);
    g_autofree char *receipts = text_as_markdown(done);
    if (text->len || *done) {
        g_string_append_printf(text, "%s.%s", text->len ? "" : "You left my question open",
                               receipts);
        reply_say(context->db, context->settings, context->chat, text->str);
    }
}

void question_offer(const Pipeline *pipeline)
{
    const ToolContext *context = &pipeline->context;
    g_autoptr(GPtrArray) calls = calls_of_turn(context->db, pipeline->turn->id);
    g_autoptr(GString) text = g_string_new(NULL);
    ARRAY_EACH (const Call, call, calls) {
        if (!call->is_offered || call->state != CALL_SKIPPED)
            continue;
        g_autoptr(Attempt) attempt = attempt_of(call_get(context->db, call->id));
        if (attempt->call && !append_offer(text, pipeline, attempt)) {
            attempt->call->is_offered = false;
            call_move(context->db, attempt->call, CALL_SKIPPED, NULL);
        }
    }
    g_autofree char *code = new_code();
    if (text->len)
        reply_ask(context->db, context->settings, context->chat,
                  &(Question){.chat_id = context->chat->id,
                              .turn_id = pipeline->turn->id,
                              .kind = "offer",
                              .text = text->str,
                              .choices = "no",
                              .code = code,
                              .asked_at = clock_now()});
}
