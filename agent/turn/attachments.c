#include "turn/attachments.h"

#include "base/log.h"
#include "base/text.h"
#include "channels/media.h"
#include "engines/transcribe.h"

static char *fetch(Db *db, const Settings *settings, const Message *message)
{
    g_autoptr(GError) error = NULL;
    char *path = media_fetch(db, settings, message, &error);
    if (error)
        log_warn("  %s: %s", message->kind, error->message);
    return path;
}

bool attachments_hear(Db *db, const Settings *settings, const Message *message)
{
    g_autofree char *path = fetch(db, settings, message);
    if (!path || !transcribe_is_set_up(settings))
        return false;
    g_autoptr(GError) error = NULL;
    g_autofree char *words = transcribe(settings, path, message->media_type, &error);
    if (error)
        log_warn("  %s: %s", message->kind, error->message);
    if (text_is_set(words))
        message_set_text(db, message->id, words);
    return text_is_set(words);
}

char *attachments_apology(const Settings *settings, bool is_guest)
{
    if (transcribe_is_set_up(settings))
        return g_strdup("I could not make out that voice note. Could you type it?");
    return g_strconcat("I cannot listen to voice notes yet. Could you type it?",
                       is_guest ? "" : " (`TRANSCRIBE_COMMAND` or `TRANSCRIBE_URL` sets it up.)",
                       NULL);
}

char *attachments_prepare(const ToolContext *context)
{
    g_autoptr(GPtrArray) messages = messages_of_turn(context->db, context->turn->id);
    guint unheard = 0;
    ARRAY_EACH (const Message, message, messages) {
        bool is_speech =
            (text_is(message->kind, "voice") || text_is(message->kind, "audio")) && !*message->text;
        if (is_speech)
            unheard += !attachments_hear(context->db, context->settings, message);
        else if (text_is(message->kind, "image") || text_is(message->kind, "sticker"))
            g_free(fetch(context->db, context->settings, message));
    }
    return unheard && unheard == messages->len
               ? attachments_apology(context->settings, context->is_guest)
               : NULL;
}
