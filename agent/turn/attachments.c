#include "turn/attachments.h"

#include "base/log.h"
#include "base/text.h"
#include "channels/media.h"
#include "engines/transcribe.h"

static bool hear(const ToolContext *context, const Message *message, const char *path,
                 GError **error)
{
    if (!transcribe_is_set_up(context->settings))
        return false;
    g_autofree char *words = transcribe(context->settings, path, message->media_type, error);
    if (text_is_set(words))
        message_set_text(context->db, message->id, words);
    return text_is_set(words);
}

char *attachments_prepare(const ToolContext *context)
{
    g_autoptr(GPtrArray) messages = messages_of_turn(context->db, context->turn->id);
    guint unheard = 0;
    ARRAY_EACH (const Message, message, messages) {
        bool is_speech =
            (text_is(message->kind, "voice") || text_is(message->kind, "audio")) && !*message->text;
        if (!is_speech && !text_is(message->kind, "image") && !text_is(message->kind, "sticker"))
            continue;
        g_autoptr(GError) error = NULL;
        g_autofree char *path = media_fetch(context->db, context->settings, message, &error);
        unheard += is_speech && !(path && hear(context, message, path, &error));
        if (error)
            log_warn("  %s: %s", message->kind, error->message);
    }
    if (unheard == 0 || unheard < messages->len)
        return NULL;
    if (transcribe_is_set_up(context->settings))
        return g_strdup("I could not make out that voice note. Could you type it?");
    return g_strconcat(
        "I cannot listen to voice notes yet. Could you type it?",
        context->is_guest ? "" : " (`TRANSCRIBE_COMMAND` or `TRANSCRIBE_URL` sets it up.)", NULL);
}
