#include "channels/media.h"

#include "base/clock.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/wake.h"

#include <poll.h>
#include <string.h>
#include <sys/stat.h>

#define FOLDER "media/"
#define MAX_FOLDER_BYTES (1 << 30)
#define FETCH_TIMEOUT_MS (90 * SECOND_MS)

static const char *extension_of_type(const char *type)
{
    static const char *const known[][2] = {
        {"image/jpeg", "jpg"},      {"image/png", "png"}, {"image/webp", "webp"},
        {"image/gif", "gif"},       {"audio/ogg", "ogg"}, {"audio/mpeg", "mp3"},
        {"audio/mp4", "m4a"},       {"audio/wav", "wav"}, {"video/mp4", "mp4"},
        {"application/pdf", "pdf"}, {"text/csv", "csv"},  {"text/calendar", "ics"},
        {"text/vcard", "vcf"},      {"text/", "txt"},     {"application/json", "json"},
        {"image/heic", "heic"},
    };
    for (size_t i = 0; type && i < G_N_ELEMENTS(known); i++)
        if (g_str_has_prefix(type, known[i][0]))
            return known[i][1];
    return "bin";
}

/* Only a few letters and digits, since the name is shown as our own words. */
static char *extension(const Message *message)
{
    const char *dot = message->media_name ? strrchr(message->media_name, '.') : NULL;
    bool is_kept = dot && text_is(message->kind, "document") &&
                   g_regex_match_simple("^\\.[A-Za-z0-9]{1,7}\\z", dot, G_REGEX_RAW, 0);
    return g_ascii_strdown(is_kept ? dot + 1 : extension_of_type(message->media_type), -1);
}

char *media_name(const Message *message)
{
    g_autofree char *ending = extension(message);
    return g_strdup_printf(FOLDER "%" G_GINT64_FORMAT ".%s", message->id, ending);
}

Message *media_find(Db *db, int64_t chat_id, const char *name)
{
    if (!g_str_has_prefix(name, FOLDER))
        return NULL;
    g_autoptr(Message) message = message_get(db, g_ascii_strtoll(name + strlen(FOLDER), NULL, 10));
    if (!message || message->chat_id != chat_id || !message->media_ref)
        return NULL;
    g_autofree char *its_name = media_name(message);
    return text_is(name, its_name) ? g_steal_pointer(&message) : NULL;
}

static char *file_path(const Settings *settings, const char *file)
{
    return g_build_filename(settings->state, FOLDER, file, NULL);
}

bool media_fail_too_big(size_t max_bytes, GError **error)
{
    return fail_as(error, ERROR_TOO_BIG, "it is larger than %zu MiB", max_bytes >> 20);
}

static bool is_on_disk(const Settings *settings, const Message *message)
{
    g_autofree char *path = message->media_file ? file_path(settings, message->media_file) : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The caller's copy of the message may predate a download, or a deletion. */
static void ask_for_download(Db *db, const Settings *settings, int64_t id)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(Message) message = message_get(db, id);
    if (!message || !message->media_ref || is_on_disk(settings, message))
        return;
    message_set_media(db, id, MEDIA_WANTED, NULL, NULL);
    db_commit(transaction, NULL);
    wake_all(settings->state);
}

/* Returns the message as it stands afterwards. */
static Message *await_download(Db *db, const Settings *settings, int64_t id, GError **error)
{
    g_auto(Fd) listener = wake_listen(settings->state, error);
    if (listener < 0)
        return NULL;
    ask_for_download(db, settings, id);
    for (int64_t deadline = clock_deadline(FETCH_TIMEOUT_MS);; wake_clear(listener)) {
        g_autoptr(Message) message = message_get(db, id);
        if (!db_check(db, error))
            return NULL;
        if (!message || !message->media_ref)
            fail(error, "it was deleted");
        else if (message->media_state != MEDIA_WANTED)
            return g_steal_pointer(&message);
        else if (stream_wait(listener, POLLIN, deadline))
            continue;
        else
            fail_as(error, ERROR_TIMEOUT, "the download took too long");
        return NULL;
    }
}

char *media_fetch(Db *db, const Settings *settings, const Message *message, GError **error)
{
    if (message->media_size > MEDIA_MAX_BYTES) {
        media_fail_too_big(MEDIA_MAX_BYTES, error);
        return NULL;
    }
    if (!message->media_ref) {
        fail(error, "it cannot be opened on this device");
        return NULL;
    }
    g_autoptr(Message) current = await_download(db, settings, message->id, error);
    if (current && current->media_file)
        return file_path(settings, current->media_file);
    if (current)
        fail(error, "%s", current->media_problem ? current->media_problem : "it is no longer kept");
    return NULL;
}

static void remove_file(Db *db, const Settings *settings, const Message *message)
{
    g_autofree char *path = file_path(settings, message->media_file);
    if (file_remove_tree(path, NULL))
        message_set_media(db, message->id, message->media_ref ? MEDIA_REMOTE : MEDIA_NONE, NULL,
                          NULL);
}

static void make_room(Db *db, const Settings *settings, size_t needed_bytes)
{
    g_autoptr(GPtrArray) oldest_first = messages_with_media_before(db, NEVER);
    for (guint i = oldest_first->len; i-- > 0;) {
        const Message *message = oldest_first->pdata[i];
        g_autofree char *path = file_path(settings, message->media_file);
        struct stat status;
        needed_bytes += stat(path, &status) == 0 ? (size_t)status.st_size : 0;
        if (needed_bytes > MAX_FOLDER_BYTES)
            remove_file(db, settings, message);
    }
}

void media_save(Db *db, const Settings *settings, const Message *message, GBytes *bytes,
                const GError *problem)
{
    g_autofree char *name = media_name(message);
    const char *file = name + strlen(FOLDER);
    g_autofree char *path = file_path(settings, file);
    g_autoptr(GError) error = bytes ? NULL : g_error_copy(problem);
    if (bytes)
        make_room(db, settings, g_bytes_get_size(bytes));
    /* So that no other process takes the file for a leftover before its row names it. */
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(Message) current = message_get(db, message->id);
    if (!current || !current->media_ref)
        return; /* Its sender deleted it meanwhile. */
    if (bytes && file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &error))
        message_set_media(db, message->id, MEDIA_SAVED, file, NULL);
    else
        message_set_media(db, message->id, MEDIA_FAILED, NULL, error->message);
    db_commit(transaction, NULL);
}

void media_remove_old(Db *db, const Settings *settings, int64_t stored_before)
{
    g_autoptr(GPtrArray) messages = messages_with_media_before(db, stored_before);
    for (guint i = 0; i < messages->len; i++)
        remove_file(db, settings, messages->pdata[i]);
}
