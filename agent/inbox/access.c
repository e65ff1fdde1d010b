#include "inbox/access.h"

#include "base/clock.h"
#include "base/dotenv.h"
#include "base/lock.h"
#include "base/pattern.h"
#include "base/setting_lists.h"
#include "base/text.h"
#include "base/words.h"
#include "channels/channel.h"
#include "store/knocks.h"

#include <string.h>

#define MAX_NAME_WORDS 12
#define ANY_CHAT "LISTEN_ONLY" /* The one list that takes every kind of chat. */

static cJSON *add_chat(cJSON *list, const Chat *chat)
{
    cJSON *row = json_append_object(list);
    json_add_text(row, "channel", chat->channel);
    json_add_text(row, "key", chat->key);
    json_add_text(row, "name", chat->name);
    cJSON_AddBoolToObject(row, "is_group", chat->is_group);
    json_add_int(row, "seen_at", chat->watermark);
    return row;
}

/* The allowed ones first. */
static GPtrArray *known_chats(Db *db)
{
    GPtrArray *chats = chats_allowed(db, NULL);
    g_ptr_array_extend_and_steal(chats, knocks_list(db));
    return chats;
}

cJSON *access_report(Db *db, const Settings *settings)
{
    cJSON *report = cJSON_CreateObject();
    cJSON *allowed = cJSON_AddArrayToObject(report, "allowed");
    cJSON *groups = cJSON_AddArrayToObject(report, "groups");
    cJSON *knocked = cJSON_AddArrayToObject(report, "knocked");
    g_autoptr(GPtrArray) chats = known_chats(db);
    ARRAY_EACH (const Chat, chat, chats) {
        if (!chat->allowed_at)
            add_chat(chat->is_group ? groups : knocked, chat);
        else if (!chat->is_local)
            json_add_text(add_chat(allowed, chat), "role",
                          chat_is_listen_only(chat, settings) ? "listen-only"
                          : chat_is_owners(chat, settings)    ? "owner"
                                                              : "guest");
    }
    return report;
}

/* Anyone can take another's name, so a stranger is never found by one. */
static bool is_called(const Chat *chat, const char *typed)
{
    g_autofree char *name = text_fold(chat->name ? chat->name : ""), *wanted = text_fold(typed);
    return (chat->is_group || chat->allowed_at) && text_is(name, wanted);
}

static bool is_partly_called(const Chat *chat, const char *typed)
{
    g_auto(GStrv) terms = words_terms(typed, MAX_NAME_WORDS);
    return (chat->is_group || chat->allowed_at) && chat->name && *terms &&
           words_match_all(chat->name, terms);
}

/* By its line in /people, or by the digits of its id, whatever has become of a group's minus. */
static bool is_listed_as(const Chat *chat, const char *typed)
{
    const char *comma = strrchr(typed, ',');
    bool has_name = comma && chat->name && g_str_has_prefix(typed, chat->name);
    g_autofree char *id = g_strstrip(g_strdup(has_name ? comma + 1 : typed));
    g_autofree char *as_written = settings_normalize(ANY_CHAT, id);
    g_autofree char *digits = pattern_group("^\\p{Pd}?(\\d+)\\.?$", 0, id);
    const char *own = chat_bare_id(chat->key);
    return text_is(chat->key, as_written) ||
           (own != chat->key && (text_is(own, id) || text_is(own + (*own == '-'), digits)));
}

static bool takes(const ChannelOps *ops, const Settings *settings, const char *key)
{
    return ops->list_for && ops->list_for(key) && channel_is_set_up(ops, settings);
}

/* Where it has been seen; else the asker's channel; else the first that could have it. */
static const ChannelOps *channel_for(const Settings *settings, const Chat *seen, const Chat *from,
                                     const char *key)
{
    if (seen && takes(channel_of(seen), settings, key))
        return channel_of(seen);
    if (from && takes(channel_of(from), settings, key))
        return channel_of(from);
    const ChannelOps *const *ops = channels;
    while (*ops && !takes(*ops, settings, key))
        ops++;
    return *ops;
}

/* Bare digits are an id of the asker's channel, or of the only kind that is set up. Else NULL. */
static char *key_of_id(const Settings *settings, const Chat *from, const char *typed)
{
    g_autofree char *number = settings_normalize(ANY_CHAT, typed);
    bool may_be_phone = number && channel_for(settings, NULL, NULL, number);
    for (const ChannelOps *const *ops = channels; *ops; ops++) {
        g_autofree char *id = g_strconcat((*ops)->name, ":", typed, NULL);
        char *key = settings_normalize(ANY_CHAT, id);
        if (key && takes(*ops, settings, key) &&
            (!may_be_phone || (from && channel_of(from) == *ops)))
            return key;
        g_free(key);
    }
    return NULL;
}

/* Leaves *found as it is when no chat has the name. Fails when several have. */
static bool find_named(const GPtrArray *known, const char *typed,
                       bool (*has_name)(const Chat *, const char *), const char **found,
                       GError **error)
{
    ARRAY_EACH (const Chat, chat, known) {
        if (!has_name(chat, typed))
            continue;
        if (*found && !text_is(*found, chat->key))
            return fail(error, "Several chats are called \"%s\". Use the id that /people shows.",
                        typed);
        *found = chat->key;
    }
    return true;
}

/* "912 345 678" as dialled in Portugal would let in a stranger in India. Without its country code,
 * a number is shorter than the owner's own. */
static bool lacks_country_code(const Settings *settings, const char *typed, const char *key)
{
    if (key[strspn(key, G_CSET_DIGITS)] || g_regex_match_simple("^\\D*(\\+|00)", typed, 0, 0))
        return false;
    for (char **owner = settings->owners; owner && *owner; owner++)
        if (g_ascii_isdigit(**owner) && strlen(key) < strlen(*owner))
            return true;
    return false;
}

static char *key_of(const Settings *settings, const GPtrArray *known, const Chat *from,
                    const char *typed, GError **error)
{
    g_autofree char *as_written = settings_normalize(ANY_CHAT, typed);
    const char *found = NULL;
    ARRAY_EACH (const Chat, chat, known)
        if (is_listed_as(chat, typed))
            return g_strdup(chat->key);
    if (!as_written && (!find_named(known, typed, is_called, &found, error) ||
                        (!found && !find_named(known, typed, is_partly_called, &found, error))))
        return NULL;
    char *id = found ? g_strdup(found) : key_of_id(settings, from, typed);
    if (id)
        return id;
    if (as_written && !lacks_country_code(settings, typed, as_written))
        return g_steal_pointer(&as_written);
    if (as_written)
        fail(error, "Write %s with + and its country code.", typed);
    else
        fail(error,
             "\"%s\" is no number with its country code, no id and no group that /people lists. "
             "A person is allowed by number or id, since anyone can take a name.",
             typed);
    return NULL;
}

static bool fail_unmended(GError **error)
{
    g_prefix_error(error, "Nothing was changed, since .env must be mended first: ");
    return false;
}

static bool edit_list(char **text, const char *name, const char *key, bool is_listed,
                      GError **error)
{
    g_autoptr(GHashTable) values = dotenv_parse(*text, error);
    if (!values)
        return fail_unmended(error);
    if (g_getenv(name))
        return fail(error, "%s comes from the environment, so it must be changed there.", name);
    const char *before = g_hash_table_lookup(values, name);
    g_autofree char *after = settings_list_edit(name, before, key, is_listed);
    if (!text_is(after, before ? before : "")) {
        g_autofree char *earlier = *text;
        *text = dotenv_set(earlier, name, after);
    }
    return true;
}

static bool write_access(const Settings *settings, const ChannelOps *chosen, const char *key,
                         Access access, GError **error)
{
    g_autofree char *path = settings_home_path(settings, ".env");
    g_auto(Fd) lock = lock_in_state(settings, "settings.lock", 10 * SECOND_MS, error);
    g_autofree char *text = lock < 0 ? NULL : file_read_text(path, "", error);
    if (!text || !edit_list(&text, ANY_CHAT, key, access == ACCESS_LISTEN, error))
        return false;
    for (const ChannelOps *const *ops = channels; *ops; ops++) {
        bool is_changed = access == ACCESS_NONE ? takes(*ops, settings, key) : *ops == chosen;
        if (is_changed &&
            !edit_list(&text, (*ops)->list_for(key), key, access != ACCESS_NONE, error))
            return false;
    }
    /* A file that is broken elsewhere would not be taken up, and the answer would be false. */
    g_autoptr(Settings) changed = settings_parse(settings->home, text, error);
    return changed ? file_write_text(path, text, error) : fail_unmended(error);
}

char *access_set(Db *db, const Settings *settings, const Chat *from, const char *typed,
                 Access access, GError **error)
{
    static const char *const outcomes[] = {
        [ACCESS_NONE] = "is no longer allowed, and gets no replies.",
        [ACCESS_LISTEN] = "is listen-only: I read it for your searches, and never write there.",
        [ACCESS_GUEST] = "may now write to me as a guest, who sees nothing private.",
    };
    g_autoptr(GPtrArray) known = known_chats(db);
    g_autofree char *key = key_of(settings, known, from, typed, error);
    if (!key)
        return NULL;
    const Chat *seen = NULL;
    for (guint i = known->len; i-- > 0;)
        seen = text_is(((Chat *)known->pdata[i])->key, key) ? known->pdata[i] : seen;
    const ChannelOps *ops = channel_for(settings, seen, from, key);
    g_autofree char *label =
        seen && seen->name
            ? g_strdup_printf("%s (%s)", seen->name, chat_bare_id(key))
            : g_strconcat(strchr(key, ':') ? "The id " : "", chat_bare_id(key), NULL);
    if (settings_lists(settings->owners, key))
        fail(error, "%s is an owner. Owners are changed on the machine, in .env.", label);
    else if (access == ACCESS_NONE && !(seen && seen->allowed_at))
        fail(error, "%s was not allowed.", label);
    else if (!ops)
        fail(error,
             "No channel that is set up can reach %s. Once they have written to me, /people shows "
             "their id.",
             label);
    else if (write_access(settings, ops, key, access, error)) {
        g_autofree char *shown = text_as_markdown(label);
        return g_strconcat(shown, " ", outcomes[access], NULL);
    }
    return NULL;
}
