#include "outbox/reply.h"

#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "channels/channel.h"
#include "store/health.h"
#include "store/notices.h"
#include "store/people.h"
#include "store/topics.h"

/* `last` gives what only the last part carries: a file, a question, or a text that is sent but not
 * stored with the message, where a search could find it. */
static void queue_parts(Db *db, const Settings *settings, const Chat *chat,
                        const OwnMessage *message, const Outgoing *last)
{
    if (chat_is_listen_only(chat, settings))
        return;
    const ChannelOps *ops = channel_of(chat);
    int64_t now = clock_now();
    int64_t message_id = message_add_own(db, chat->id, message, now);
    g_autofree char *whole =
        g_strconcat(message->shown ? message->shown : message->text, last->text, NULL);
    g_auto(GStrv) texts = ops->format(whole, last->question_id || last->file);
    guint count = MAX(g_strv_length(texts), last->file ? 1 : 0);
    for (guint i = 0; i < count; i++) {
        g_autofree char *key = ops->new_send_key ? ops->new_send_key() : text_random_hex(12);
        Outgoing part = i + 1 == count ? *last : (Outgoing){0};
        part.chat_id = chat->id;
        part.message_id = message_id;
        part.text = texts[i] ? texts[i] : "";
        part.send_key = key;
        part.created_at = now;
        outbox_add(db, &part);
    }
}

void reply_queue(Db *db, const Settings *settings, const Chat *chat, const OwnMessage *message)
{
    queue_parts(db, settings, chat, message, &(Outgoing){0});
}

void reply_say(Db *db, const Settings *settings, const Chat *chat, const char *markdown)
{
    reply_queue(db, settings, chat, &(OwnMessage){.text = markdown});
}

void reply_send_file(Db *db, const Settings *settings, const Chat *chat, const char *path,
                     const char *file_name, const char *caption)
{
    g_autofree char *topic = topic_at_work(db, chat->id);
    queue_parts(db, settings, chat, &(OwnMessage){.text = caption ? caption : "", .topic = topic},
                &(Outgoing){.file = (char *)path, .file_name = (char *)file_name});
}

static char *how_to_answer(const Question *question)
{
    if (text_is(question->kind, "offer"))
        return g_strdup_printf("\n\nIf you do want it, reply **confirm %s**.", question->code);
    if (question->code)
        return g_strdup_printf("\n\nReply **confirm %s** or **no**.", question->code);
    GString *text = g_string_new("\n\nReply");
    g_auto(GStrv) choices = g_strsplit(question->choices, " ", -1);
    for (guint i = 0; choices[i]; i++)
        g_string_append_printf(text, "%s **%s** (%u)",
                               i == 0           ? ""
                               : choices[i + 1] ? ","
                                                : " or",
                               choices[i], i + 1);
    return g_string_free(g_string_append_c(text, '.'), false);
}

static void queue_question(Db *db, const Settings *settings, const Chat *chat,
                           const Question *question, int64_t id, const char *preface)
{
    g_autofree char *text = g_strconcat(preface, question->text, NULL);
    g_autofree char *how = how_to_answer(question);
    queue_parts(db, settings, chat, &(OwnMessage){.text = text, .turn_id = question->turn_id},
                &(Outgoing){.question_id = id, .text = how});
}

void reply_ask(Db *db, const Settings *settings, const Chat *chat, const Question *question)
{
    queue_question(db, settings, chat, question, question_add(db, question), "");
}

void reply_ask_again(Db *db, const Settings *settings, const Chat *chat, const Question *question,
                     const char *why)
{
    g_autofree char *preface = g_strconcat(why, "\n\n", NULL);
    question_mark_unseen(db, question->id);
    queue_question(db, settings, chat, question, question->id, preface);
}

/* The most recently active one, preferring healthy channels. Borrowed; NULL when there is none. */
static const Chat *best_owner_chat(Db *db, const Settings *settings, const GPtrArray *chats,
                                   const char *avoided_channel)
{
    const Chat *best = NULL;
    ARRAY_EACH (const Chat, chat, chats) {
        if (!chat_is_owners(chat, settings) || chat_is_listen_only(chat, settings) ||
            chat->is_local || text_is(chat->channel, avoided_channel))
            continue;
        g_autoptr(Health) health = health_get(db, chat->channel);
        if (!health->problem)
            return chat;
        best = best ? best : chat;
    }
    return best;
}

bool reply_reaches_owner_without(Db *db, const Settings *settings, const char *channel)
{
    g_autoptr(GPtrArray) chats = chats_allowed(db, NULL);
    return best_owner_chat(db, settings, chats, channel);
}

static void queue_notice(Db *db, const Settings *settings, const cJSON *notice,
                         const char *markdown)
{
    const char *failing = json_text(notice, "failing_channel");
    g_autoptr(Chat) about = chat_get(db, json_int(notice, "chat_id"));
    if (about) {
        g_autoptr(GPtrArray) chats = chat_is_owners(about, settings)
                                         ? person_chats(db, settings, about)
                                         : chats_allowed(db, NULL);
        const Chat *chat = best_owner_chat(db, settings, chats, failing)
                               ?: best_owner_chat(db, settings, chats, NULL);
        if (chat)
            reply_say(db, settings, chat, markdown);
        return;
    }
    /* Any of them may be the one who looks after the machine. */
    g_autoptr(GPtrArray) people = people_list(db, settings);
    ARRAY_EACH (const Person, person, people) {
        const Chat *chat = best_owner_chat(db, settings, person->chats, failing);
        if (chat)
            reply_say(db, settings, chat, markdown);
    }
}

void reply_queue_notices(Db *db, const Settings *settings)
{
    if (!notices_are_waiting(db))
        return;
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(cJSON) notices = notices_take(db);
    JSON_EACH (notice, notices) {
        g_autofree char *redacted = secret_redact(json_text(notice, "text"));
        g_autofree char *markdown = text_as_markdown(redacted);
        log_warn("  notice: %s", redacted);
        queue_notice(db, settings, notice, markdown);
    }
    db_commit(transaction, NULL);
}
