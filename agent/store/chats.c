#include "store/chats.h"

#include "base/phone.h"
#include "base/text.h"
#include "base/words.h"
#include "store/sql.h"

#include <string.h>

#define MAX_NAME_WORDS 20

SQL_RECORD(Chat, chat, FIELD(Chat, id), FIELD(Chat, channel), FIELD(Chat, key),
           FIELD(Chat, address), FIELD(Chat, name), FIELD(Chat, is_group), FIELD(Chat, allowed_at),
           FIELD(Chat, watermark), FIELD(Chat, history_from), FIELD(Chat, is_local),
           FIELD(Chat, label));

bool chat_is_owners(const Chat *chat, const Settings *settings)
{
    return chat->is_local || (!chat->is_group && settings_lists(settings->owners, chat->key));
}

bool chat_is_listen_only(const Chat *chat, const Settings *settings)
{
    return settings_lists(settings->listen_only, chat->key);
}

const char *chat_label(const Chat *chat)
{
    return chat->label;
}

const char *chat_bare_id(const char *key)
{
    const char *colon = strchr(key, ':');
    return colon ? colon + 1 : key;
}

char *chat_full_label(const Chat *chat)
{
    if (!text_is_set(chat->name))
        return g_strdup(chat->label);
    if (chat->is_group)
        return g_strdup_printf("the group “%s”", chat->name);
    return g_strdup_printf("%s (%s%s)", chat->name, g_ascii_isdigit(*chat->key) ? "+" : "",
                           chat_bare_id(chat->key));
}

static char *label_keys(Db *db, const char *text, bool is_markdown)
{
    g_auto(GStrv) words = g_regex_split_simple("([.,:;]?(?:\\s|$))", text, 0, 0);
    g_autoptr(GPtrArray) chats = *words ? chats_allowed(db, NULL) : NULL;
    for (char **word = words; *word; word++)
        ARRAY_EACH (const Chat, chat, chats) {
            if (!text_is(chat->key, *word))
                continue;
            g_autofree char *label = chat_full_label(chat);
            g_free(*word);
            *word = is_markdown ? text_as_markdown(label) : g_steal_pointer(&label);
            break;
        }
    return g_strjoinv("", words);
}

char *chats_label_keys(Db *db, const char *text)
{
    return label_keys(db, text, false);
}

char *chats_label_keys_in_markdown(Db *db, const char *markdown)
{
    return label_keys(db, markdown, true);
}

Chat *chat_get(Db *db, int64_t id)
{
    return sql_one(db, &chat_record, "SELECT * FROM chats WHERE id = ?", SQL(INT(id)));
}

Chat *chat_find(Db *db, const char *channel, const char *key)
{
    return sql_one(db, &chat_record,
                   "SELECT * FROM chats WHERE channel = ? AND key = ? AND allowed_at NOT NULL",
                   SQL(TEXT(channel), TEXT(key)));
}

Chat *chat_local(Db *db)
{
    return sql_one(db, &chat_record, "SELECT * FROM chats WHERE is_local", NULL);
}

GPtrArray *chats_allowed(Db *db, const char *channel)
{
    return sql_all(db, &chat_record,
                   "SELECT * FROM chats WHERE allowed_at NOT NULL AND channel = ifnull(?, channel) "
                   "ORDER BY watermark DESC, id",
                   SQL(TEXT(channel)));
}

GPtrArray *chats_with_work(Db *db)
{
    return sql_all(db, &chat_record,
                   "SELECT * FROM chats WHERE allowed_at NOT NULL AND EXISTS ("
                   "SELECT 1 FROM turns INDEXED BY turns_open WHERE chat_id = chats.id "
                   "AND state IN ('pending', 'running', 'waiting') UNION ALL "
                   "SELECT 1 FROM messages INDEXED BY messages_open WHERE chat_id = chats.id "
                   "AND state <> 'done' AND state IN ('queued', 'running') UNION ALL "
                   "SELECT 1 FROM proposals WHERE chat_id = chats.id "
                   "AND state = 'waiting' AND NOT is_asked) ORDER BY watermark DESC, id",
                   NULL);
}

static bool has_name(const Chat *chat, const char *folded_name)
{
    g_autofree char *folded = text_fold(chat->name ? chat->name : "");
    size_t length = strlen(folded_name);
    return length && strncmp(folded, folded_name, length) == 0 &&
           (!folded[length] || folded[length] == ' ');
}

bool chat_is_group_like(const Chat *chat, const char *typed)
{
    if (!chat->is_group || !chat->name)
        return false;
    g_auto(GStrv) terms = words_terms(typed, MAX_NAME_WORDS);
    return *terms && words_match_all(chat->name, terms);
}

Chat *chat_resolve(Db *db, const char *typed, GError **error)
{
    g_autoptr(GPtrArray) chats = chats_allowed(db, NULL);
    g_autofree char *number = phone_key(typed);
    g_autofree char *name = text_fold(typed);
    /* Anyone can call themselves by another's number, so a number never matches a name. */
    bool may_be_name = !number && !strpbrk(typed, ":@");
    const Chat *named = NULL;
    bool is_ambiguous = false;
    for (guint i = 0; i < chats->len; i++) {
        const Chat *chat = chats->pdata[i];
        if (text_is(chat->key, number ? number : typed))
            return g_ptr_array_steal_index(chats, i);
        if (may_be_name && has_name(chat, g_strstrip(name))) {
            is_ambiguous |= named && !text_is(named->key, chat->key);
            named = named ? named : chat;
        }
    }
    for (guint i = 0; i < chats->len; i++) {
        const Chat *chat = chats->pdata[i];
        if (text_is(chat_bare_id(chat->key), typed) || (!chat->name && text_is(chat->label, typed)))
            return g_ptr_array_steal_index(chats, i);
    }
    bool is_loose = may_be_name && !named;
    for (guint i = 0; is_loose && i < chats->len; i++)
        if (chat_is_group_like(chats->pdata[i], typed)) {
            is_ambiguous |= named != NULL;
            named = chats->pdata[i];
        }
    if (named && !is_ambiguous)
        return chat_get(db, named->id);
    fail(error,
         is_ambiguous ? "several chats are called \"%s\"; use the number or id"
                      : "\"%s\" is not an allowed chat",
         typed);
    return NULL;
}

static void allow_keys(Db *db, const char *channel, GStrv keys, bool are_groups, int64_t now)
{
    for (; keys && *keys; keys++) {
        g_autoptr(Chat) known = chat_find(db, channel, *keys);
        if (!known)
            sql_run(db,
                    "INSERT INTO chats (channel, key, is_group, allowed_at, name) VALUES (?1, ?2, "
                    "?3, ?4, "
                    "(SELECT name FROM knocks WHERE channel = ?1 AND key = ?2)) "
                    "ON CONFLICT DO UPDATE SET is_group = ?3, allowed_at = ?4",
                    SQL(TEXT(channel), TEXT(*keys), INT(are_groups), INT(now)));
    }
}

void chats_allow(Db *db, const char *channel, GStrv people, GStrv groups, int64_t now)
{
    g_autoptr(GPtrArray) allowed = chats_allowed(db, channel);
    ARRAY_EACH (const Chat, chat, allowed) {
        GStrv list = chat->is_group ? groups : people;
        if (!list || !settings_lists(list, chat->key))
            sql_run(db, "UPDATE chats SET allowed_at = NULL WHERE id = ?", SQL(INT(chat->id)));
    }
    /* Groups first: an id on both lists then counts as a group, which is never an owner's. */
    allow_keys(db, channel, groups, true, now);
    allow_keys(db, channel, people, false, now);
}

void chats_allow_local(Db *db, const char *channel, int64_t now)
{
    g_autoptr(Chat) known = chat_local(db);
    if (!known)
        sql_run(db,
                "INSERT OR IGNORE INTO chats (channel, key, is_local, allowed_at) "
                "VALUES (?1, ?1, 1, ?2)",
                SQL(TEXT(channel), INT(now)));
}

void chats_restart(Db *db, const char *channel, int64_t now)
{
    sql_run(db, "UPDATE chats SET allowed_at = ? WHERE channel = ? AND allowed_at NOT NULL",
            SQL(INT(now), TEXT(channel)));
}

void chats_allow_no_later(Db *db, const char *channel, int64_t time)
{
    sql_run(db, "UPDATE chats SET allowed_at = ?1 WHERE channel = ?2 AND allowed_at > ?1",
            SQL(INT(time), TEXT(channel)));
}

void chat_describe(Db *db, int64_t id, const char *address, const char *name)
{
    g_autofree char *line = text_is_set(name) ? text_one_line(name, 100) : NULL;
    sql_run(db,
            "UPDATE chats SET address = ifnull(?2, address), name = ifnull(?3, name) WHERE id = ?1 "
            "AND (address IS NOT ifnull(?2, address) OR name IS NOT ifnull(?3, name))",
            SQL(INT(id), TEXT(address), TEXT(line)));
}

void chat_start_conversation(Db *db, int64_t id)
{
    /* Replies to earlier messages may have been stored after messages that are still to come. */
    sql_run(db,
            "UPDATE chats SET history_from = ifnull((SELECT min(id) - 1 FROM messages "
            "INDEXED BY messages_open WHERE state <> 'done' AND state = 'new' AND chat_id = ?1), "
            "(SELECT ifnull(max(id), 0) FROM messages)) WHERE id = ?1",
            SQL(INT(id)));
    sql_run(db,
            "UPDATE messages SET in_history = 0 WHERE chat_id = ?1 AND state = 'done' "
            "AND id > (SELECT history_from FROM chats WHERE id = ?1)",
            SQL(INT(id)));
}
