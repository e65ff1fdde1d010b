/* A sender can delete a message at any moment of its file's download. */
#include "channels/media.h"

#include "base/file.h"
#include "store/inbox.h"

static Settings *settings;
static Db *db;

/* Returns the message as it was before. */
static Message *receive_and_delete(const char *id, int64_t row)
{
    g_autoptr(Chat) chat = chat_find(db, "cloud", "15550100001");
    inbox_put(db, chat->id, &(Incoming){id, 1, .kind = "image", .media_ref = "ref"}, 1);
    Message *message = message_get(db, row);
    g_assert_true(inbox_delete(db, chat->id, id));
    return message;
}

static void late_download_is_not_kept(void)
{
    g_autoptr(Message) message = receive_and_delete("a", 1);
    g_autoptr(GBytes) bytes = g_bytes_new_static("private", 7);
    media_save(db, settings, message, bytes, NULL);
    g_autofree char *name = media_name(message);
    g_autofree char *path = settings_state_path(settings, name);
    g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

static void nothing_is_asked_for(void)
{
    g_autoptr(Message) message = receive_and_delete("b", 2);
    g_autoptr(GError) error = NULL;
    g_assert_null(media_fetch(db, settings, message, &error));
    g_assert_cmpstr(error->message, ==, "it was deleted");
    g_autoptr(GPtrArray) wanted = messages_wanting_media(db);
    g_assert_cmpuint(wanted->len, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *home = g_dir_make_tmp("cronclaw-XXXXXX", NULL);
    settings = settings_load(home, NULL);
    db = db_open(settings->state, NULL);
    chats_allow(db, "cloud", (char *[]){"15550100001", NULL}, NULL, 1);
    g_test_add_func("/media/deleted/late-download-is-not-kept", late_download_is_not_kept);
    g_test_add_func("/media/deleted/nothing-is-asked-for", nothing_is_asked_for);
    int status = g_test_run();
    db_close(db);
    settings_free(settings);
    file_remove_tree(home, NULL);
    return status;
}
