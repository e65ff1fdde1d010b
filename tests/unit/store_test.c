/* What the store does when a message changes under work that is in flight. */
#include "base/clock.h"
#include "base/file.h"
#include "store/browse.h"
#include "store/inbox.h"
#include "store/messages.h"
#include "store/outbox.h"
#include "table.h"

#define CHAT 1

typedef struct {
    const char *name;
    void (*check)(Db *db);
} Case;

static void count_decrypted_once(Db *db)
{
    inbox_put(db, CHAT, &(Incoming){"a", 1, .kind = "encrypted"}, 1);
    inbox_put(db, CHAT, &(Incoming){"a", 1, .kind = "text", .text = "hi"}, 2);
    g_autoptr(cJSON) totals = browse_activity(db, 0, NEVER);
    g_assert_cmpint(json_int(totals, "received"), ==, 1);
}

static void want_no_deleted_file(Db *db)
{
    inbox_put(db, CHAT, &(Incoming){"a", 1, .kind = "image", .media_ref = "ref"}, 1);
    inbox_delete(db, CHAT, "a");
    message_set_media(db, 1, MEDIA_WANTED, NULL, NULL);
    g_autoptr(GPtrArray) wanted = messages_wanting_media(db);
    g_assert_cmpuint(wanted->len, ==, 0);
}

static void erase_during_send(Db *db)
{
    inbox_put(db, CHAT, &(Incoming){"a", 1, .expires_at = 5, .kind = "text"}, 1);
    message_give_to_turn(db, 1, 7);
    int64_t reply = message_add_own(db, CHAT, &(OwnMessage){"hi", .turn_id = 7}, 2);
    outbox_add(db,
               &(Outgoing){.chat_id = CHAT, .message_id = reply, .text = "hi", .send_key = "k"});
    g_assert_true(outbox_mark_sending(db, 1));
    inbox_expire(db, 5);
}

static void assert_nothing_to_send(Db *db)
{
    g_autoptr(GPtrArray) heads = outbox_heads(db, "telegram");
    g_assert_cmpuint(heads->len, ==, 0);
}

static void drop_erased_after_failure(Db *db)
{
    erase_during_send(db);
    outbox_mark_retry(db, 1, "no network", false, 0, 0);
    assert_nothing_to_send(db);
}

static void drop_erased_after_kill(Db *db)
{
    erase_during_send(db);
    outbox_recover(db, "telegram");
    assert_nothing_to_send(db);
}

static void drop_erased_after_taking_back(Db *db)
{
    erase_during_send(db);
    outbox_mark_sent(db, 1, "theirs", 6, 0);
    outbox_take_back(db, 1, "the window has closed");
    assert_nothing_to_send(db);
}

static const Case cases[] = {
    {"a-decrypted-message-counts-once", count_decrypted_once},
    {"a-deleted-file-is-not-downloaded", want_no_deleted_file},
    {"an-erased-reply-is-not-sent-again/after-a-failure", drop_erased_after_failure},
    {"an-erased-reply-is-not-sent-again/after-a-kill", drop_erased_after_kill},
    {"an-erased-reply-is-not-sent-again/once-taken-back", drop_erased_after_taking_back},
};

static void check_case(const void *data)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autoptr(Db) db = db_open(folder, NULL);
    chats_allow(db, "telegram", (char *[]){"telegram:7", NULL}, NULL, 1);
    ((const Case *)data)->check(db);
    g_assert_true(db_check(db, NULL));
    file_remove_tree(folder, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/store", cases, check_case);
    return g_test_run();
}
