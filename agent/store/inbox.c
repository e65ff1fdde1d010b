#include "store/inbox.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/sql.h"

#define MAX_QUOTE_BYTES 4000
#define CORRECTION_MS (15 * MINUTE_MS)

/* A message and its corrections, whose ids are its own, a space and a time. */
#define VERSIONS "WHERE chat_id = ?1 AND external_id BETWEEN ?2 AND ?2 || ' ~' "

/* The media file goes with the next tidying, which looks for expired saved files. */
#define ERASE                                                                                      \
    "UPDATE messages SET kind = 'deleted', text = '', quoted = NULL, media_ref = NULL, "           \
    "media_name = NULL, expires_at = NULL, in_history = 0, "                                       \
    "stored_at = iif(media_state = 'saved', 0, stored_at), "                                       \
    "media_state = iif(media_state = 'saved', 'saved', NULL), "                                    \
    "fate = iif(state IN ('done', 'taken'), fate, 'deleted before it was answered'), "             \
    "state = iif(state = 'taken', state, 'done') "

/* Only what the sender typed or spoke is the sender's own. */
static const char *taint_of(const Incoming *incoming)
{
    static const char *const with_own_words[] = {"text",  "image",    "sticker",  "voice", "audio",
                                                 "video", "document", "reaction", NULL};
    if (incoming->is_forwarded)
        return "a forwarded message";
    return g_strv_contains(with_own_words, incoming->kind) ? NULL : "a shared item";
}

/* Whoever edits an order that was just acted on means to correct it, so that edit gets a turn. */
static bool replace_text(Db *db, int64_t chat_id, const Incoming *incoming, int64_t now)
{
    if (!sql_run(db,
                 "UPDATE messages SET text = ?3 " VERSIONS
                 "AND text <> ?3 AND kind NOT IN ('deleted', 'encrypted')",
                 SQL(INT(chat_id), TEXT(incoming->id), TEXT(incoming->text))))
        return false;
    sql_run(db,
            "INSERT OR IGNORE INTO messages (chat_id, external_id, sender, sender_name, sent_at, "
            "stored_at, expires_at, kind, text, is_addressed, topic, state) "
            "SELECT chat_id, ?2 || ' ' || ?3, sender, sender_name, ?3, ?3, expires_at, 'edit', "
            "text, is_addressed, topic, 'new' FROM messages m "
            "WHERE chat_id = ?1 AND external_id = ?2 AND kind = 'text' AND taint IS NULL "
            "AND EXISTS (SELECT 1 FROM calls WHERE turn_id = m.turn_id AND is_effect AND at > ?4)",
            SQL(INT(chat_id), TEXT(incoming->id), INT(now), INT(now - CORRECTION_MS)));
    return true;
}

/* Only one file of an album carries its caption, and the others may have been passed over. */
static void share_mention(Db *db, int64_t chat_id, const char *album)
{
    sql_run(db,
            "WITH parts AS (SELECT * FROM (SELECT id, album, is_addressed FROM messages "
            "WHERE chat_id = ? ORDER BY id DESC LIMIT 50) WHERE album = ?) "
            "UPDATE messages SET is_addressed = 1, "
            "state = iif(state = 'done' AND turn_id IS NULL AND kind <> 'deleted', 'new', state) "
            "WHERE NOT is_addressed AND id IN (SELECT id FROM parts) "
            "AND EXISTS (SELECT 1 FROM parts WHERE is_addressed)",
            SQL(INT(chat_id), TEXT(album)));
}

bool inbox_put(Db *db, int64_t chat_id, const Incoming *incoming, int64_t now)
{
    bool is_encrypted = text_is(incoming->kind, "encrypted");
    g_autofree char *known =
        sql_text(db, "SELECT kind FROM messages WHERE chat_id = ? AND external_id = ?",
                 SQL(INT(chat_id), TEXT(incoming->id)));
    if (known && (is_encrypted || !text_is(known, "encrypted")))
        return incoming->is_edited && replace_text(db, chat_id, incoming, now);
    /* A decrypted message gets a new row, to take its place among those not yet handled. */
    if (known)
        sql_run(db, "DELETE FROM messages WHERE chat_id = ? AND external_id = ?",
                SQL(INT(chat_id), TEXT(incoming->id)));

    g_autofree char *quoted =
        text_is_set(incoming->quoted) ? text_clip(incoming->quoted, MAX_QUOTE_BYTES) : NULL;
    sql_run(
        db,
        "INSERT INTO messages (chat_id, external_id, sender, sender_name, sent_at, stored_at, "
        "expires_at, kind, text, quoted, taint, is_addressed, answers, media_ref, media_type, "
        "media_name, media_size, media_state, state, topic, album) "
        "VALUES (?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ifnull(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?, ?)",
        SQL(INT(chat_id), TEXT(incoming->id), TEXT(incoming->sender), TEXT(incoming->sender_name),
            INT(incoming->sent_at), INT(now), INT(incoming->expires_at), TEXT(incoming->kind),
            TEXT(incoming->text), TEXT(quoted), TEXT(taint_of(incoming)),
            INT(incoming->is_addressed), TEXT(incoming->answers), TEXT(incoming->media_ref),
            TEXT(incoming->media_type), TEXT(incoming->media_name), INT(incoming->media_size),
            TEXT(incoming->media_ref ? "remote" : NULL), TEXT(is_encrypted ? "encrypted" : "new"),
            TEXT(incoming->topic), TEXT(incoming->album)));
    if (incoming->album)
        share_mention(db, chat_id, incoming->album);
    sql_run(db, "UPDATE chats SET watermark = ?2 WHERE id = ?1 AND watermark < ?2",
            SQL(INT(chat_id), INT(incoming->sent_at)));
    return true;
}

void inbox_put_typed(Db *db, const Chat *chat, const char *text, int64_t now)
{
    g_autofree char *id = text_random_hex(12);
    inbox_put(db, chat->id, &(Incoming){id, now, .sender = chat->key, .kind = "text", .text = text},
              now);
}

bool inbox_delete(Db *db, int64_t chat_id, const char *id)
{
    return sql_run(db, ERASE VERSIONS "AND kind <> 'deleted'", SQL(INT(chat_id), TEXT(id)));
}

void inbox_erase(Db *db, const char *message_ids)
{
    sql_run(db, ERASE "WHERE id IN (SELECT value FROM json_each(?)) AND kind <> 'deleted'",
            SQL(TEXT(message_ids)));
}

void inbox_expire(Db *db, int64_t now)
{
    /* Even an update of no rows would wait for the write lock. */
    if (sql_int(db, "SELECT 1 FROM messages WHERE expires_at <= ?", SQL(INT(now))))
        sql_run(db, ERASE "WHERE expires_at <= ?", SQL(INT(now)));
}

int64_t inbox_oldest_encrypted(Db *db, int64_t chat_id)
{
    return sql_int(db,
                   "SELECT min(sent_at) FROM messages INDEXED BY messages_open "
                   "WHERE state <> 'done' AND state = 'encrypted' AND chat_id = ?",
                   SQL(INT(chat_id)));
}

void inbox_record_unmatched(Db *db, const char *channel, const char *address, const char *reason,
                            int64_t seen_at)
{
    if (reason)
        sql_run(db,
                "INSERT INTO unmatched VALUES (?1, ?2, ?3, ?4) "
                "ON CONFLICT DO UPDATE SET reason = ?3, seen_at = ?4 WHERE seen_at <> ?4",
                SQL(TEXT(channel), TEXT(address), TEXT(reason), INT(seen_at)));
    else
        sql_run(db, "DELETE FROM unmatched WHERE channel = ? AND address = ?",
                SQL(TEXT(channel), TEXT(address)));
}
