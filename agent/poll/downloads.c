#include "poll/downloads.h"

#include "base/text.h"
#include "base/wake.h"
#include "channels/media.h"

typedef struct {
    Run *run;
    GHashTable *under_way;
    Chat *chat;
    Message *message;
    GBytes *bytes;
    GError *error;
    bool was_cancelled;
} Download;

static void fetch(Channel *channel, GCancellable *cancel, void *data)
{
    Download *download = data;
    download->bytes = channel->ops->download(channel, download->chat, download->message->media_ref,
                                             MEDIA_MAX_BYTES, cancel, &download->error);
    download->was_cancelled = !download->bytes && g_cancellable_is_cancelled(cancel);
}

/* Its message may have been deleted meanwhile. */
static void save_if_still_wanted(const Download *download)
{
    Db *db = download->run->db;
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(Message) message = message_get(db, download->message->id);
    if (message && message->media_state == MEDIA_WANTED)
        media_save(db, download->run->settings, message, download->bytes, download->error);
    db_commit(transaction, NULL);
}

static void keep(void *data)
{
    g_autofree Download *download = data;
    /* One cut short by a closing channel stays wanted, for when the channel is back. */
    if (!download->was_cancelled)
        save_if_still_wanted(download);
    wake_all(download->run->settings->state);
    g_hash_table_remove(download->under_way, GSIZE_TO_POINTER(download->message->id));
    chat_free(download->chat);
    message_free(download->message);
    g_clear_pointer(&download->bytes, g_bytes_unref);
    g_clear_error(&download->error);
}

void downloads_tend(Run *run, ChannelThread *thread, GHashTable *under_way)
{
    g_autoptr(GPtrArray) wanted = messages_wanting_media(run->db);
    for (guint i = wanted->len; i-- > 0;) {
        const Message *message = wanted->pdata[i];
        g_autoptr(Chat) chat = chat_get(run->db, message->chat_id);
        if (!chat || !chat->allowed_at ||
            !text_is(chat->channel, channel_thread_ops(thread)->name) ||
            !g_hash_table_add(under_way, GSIZE_TO_POINTER(message->id)))
            continue;
        Download download = {run, under_way, g_steal_pointer(&chat),
                             g_ptr_array_steal_index(wanted, i)};
        channel_thread_start_task(thread, fetch, keep, g_memdup2(&download, sizeof download));
    }
}
