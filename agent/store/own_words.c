#include "store/own_words.h"

#include "base/text.h"

/* An audio file's words may be anyone's, unlike a note recorded in the app. */
const char *message_text_source(const Message *message)
{
    return !message->taint && text_is(message->kind, "audio") ? "an audio file" : message->taint;
}

const char *message_own_words(const Message *message)
{
    return message->is_ours || message_text_source(message) ? NULL : message->text;
}

char *turn_own_words(Db *db, int64_t turn_id)
{
    g_autoptr(GPtrArray) messages = messages_of_turn(db, turn_id);
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < messages->len; i++)
        if (message_own_words(messages->pdata[i]))
            g_string_append_printf(words, "%s\n", message_own_words(messages->pdata[i]));
    return g_string_free(words, false);
}
