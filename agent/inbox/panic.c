#include "inbox/panic.h"

#include "base/text.h"
#include "outbox/reply.h"
#include "store/calls.h"
#include "store/interventions.h"
#include "store/people.h"
#include "store/variables.h"
#include "turn/ending.h"

#define FATE "stopped by /panic"
#define QUOTED_BYTES 80
#define PANIC_NOTICE "🛑 Panic was called from %s, so I take no action until /resume."
#define ASK_AGAIN "Ask again for what you still want."

static void list_messages(GString *list, const GPtrArray *messages, int64_t before_id)
{
    ARRAY_EACH (const Message, message, messages) {
        g_autofree char *words = text_one_line(message->text, QUOTED_BYTES);
        /* A quote would outlast a disappearing message. */
        if (message->id < before_id && *words && !message->expires_at)
            text_append_bullet(list, "\"%s\"", words);
        else if (message->id < before_id)
            text_append_bullet(list, "a message of yours (%s)", message->kind);
    }
}

static void stop_owners_turn(Db *db, const Turn *turn, GString *list)
{
    g_autoptr(GPtrArray) messages = messages_of_turn(db, turn->id);
    g_autofree char *request = text_one_line(turn->request ? turn->request : "", QUOTED_BYTES);
    if (text_is(turn->kind, "job"))
        text_append_bullet(list, "the job \"%s\"", request);
    else if (messages->len == 0)
        text_append_bullet(list, "what you had just confirmed");
    list_messages(list, messages, NEVER);
    ending_close(db, turn->id, TURN_STOPPED, FATE);
}

static bool is_acting(Db *db, const Turn *turn)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(db, turn->id);
    for (guint i = 0; i < calls->len; i++)
        if (((Call *)calls->pdata[i])->state == CALL_RUNNING)
            return true;
    return false;
}

/* Talking is still allowed, so a guest's turn goes on unless it is in the middle of a call. */
static void stop_guests_turn(Db *db, const Settings *settings, const Chat *chat, const Turn *turn)
{
    if (is_acting(db, turn) && ending_close(db, turn->id, TURN_STOPPED, FATE))
        reply_say(db, settings, chat, "I had to stop what I was doing. Please ask me again later.");
}

/* Returns a Markdown list of an owner's requests that it stopped. */
static char *stop_chat(Db *db, const Settings *settings, const Chat *chat)
{
    GString *list = g_string_new(NULL);
    g_autoptr(GPtrArray) turns = turns_open(db, chat->id);
    for (guint i = 0; i < turns->len; i++)
        if (chat_is_owners(chat, settings))
            stop_owners_turn(db, turns->pdata[i], list);
        else
            stop_guests_turn(db, settings, chat, turns->pdata[i]);
    return g_string_free(list, false);
}

/* What the owner wrote just before /panic may be the very thing that they want stopped. */
static void stop_waiting(Db *db, const PanicSource *source, GString *list)
{
    static const MessageState states[] = {MESSAGE_QUEUED, MESSAGE_NEW};
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        g_autoptr(GPtrArray) waiting = messages_in_state(db, source->chat->id, states[i], G_MAXINT);
        list_messages(list, waiting, source->message_id);
    }
    ending_stop(db, source->chat, source->message_id, FATE);
}

static void record(Db *db, const char *kind, const char *what, const PanicSource *source)
{
    g_autofree char *summary = g_strdup_printf("%s, from %s", what, source->place);
    intervention_add(db, kind, summary, 0);
}

/* Outside a chat it is the first owner who acts, as in the terminal. */
static void tell_other_owners(Db *db, const Settings *settings, const PanicSource *source,
                              const GPtrArray *told_chats, const char *notice)
{
    g_autoptr(GPtrArray) people = people_list(db, settings);
    for (guint i = 0; i < people->len; i++) {
        const Chat *phone = person_phone(people->pdata[i], settings);
        bool knows =
            !phone ||
            (source->chat ? person_has_chat(db, settings, phone, source->chat->id) : i == 0);
        for (guint told = 0; !knows && told_chats && told < told_chats->len; told++)
            knows = person_has_chat(db, settings, phone, ((Chat *)told_chats->pdata[told])->id);
        if (!knows)
            reply_say(db, settings, phone, notice);
    }
}

char *panic_begin(Db *db, const Settings *settings, const PanicSource *source)
{
    bool is_news = !variable_int(db, VARIABLE_PANIC);
    variable_set_int(db, VARIABLE_PANIC, clock_now());
    record(db, "panic", "Paused all actions", source);
    g_autoptr(GString) stopped = g_string_new(NULL);
    g_autoptr(GPtrArray) chats = chats_with_work(db), told = g_ptr_array_new();
    g_autofree char *notice = g_strdup_printf(PANIC_NOTICE, source->place);
    ARRAY_EACH (const Chat, chat, chats) {
        g_autofree char *list = stop_chat(db, settings, chat);
        bool is_source = source->chat && source->chat->id == chat->id;
        if (is_source || !source->chat)
            g_string_append(stopped, list);
        if (*list && !is_source) {
            g_autofree char *whole =
                g_strconcat(notice, " I stopped:\n", list, "\n" ASK_AGAIN, NULL);
            reply_say(db, settings, chat, whole);
            g_ptr_array_add(told, (Chat *)chat);
        }
    }
    if (is_news)
        tell_other_owners(db, settings, source, told, notice);
    if (source->chat)
        stop_waiting(db, source, stopped);
    return g_strconcat(
        "🛑 All work is stopped. I can still talk and read, but take no action until /resume.",
        stopped->len ? "\n\nI stopped:\n" : NULL, stopped->str, "\n" ASK_AGAIN, NULL);
}

char *panic_end(Db *db, const Settings *settings, const PanicSource *source)
{
    if (!variable_set_int(db, VARIABLE_PANIC, 0))
        return g_strdup("Actions were not paused.");
    record(db, "resume", "Allowed actions again", source);
    g_autofree char *notice =
        g_strdup_printf("Panic was ended from %s, so actions are allowed again.", source->place);
    tell_other_owners(db, settings, source, NULL, notice);
    return g_strdup("Actions are allowed again.");
}
