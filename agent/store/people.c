#include "store/people.h"

#include "base/text.h"

#include <string.h>

static void person_free(void *data)
{
    Person *person = data;
    g_free(person->name);
    g_ptr_array_unref(person->chats);
    g_free(person);
}

static GPtrArray *new_chat_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)chat_free);
}

static Person *add_person(GPtrArray *people, const char *name)
{
    Person *person = g_new(Person, 1);
    *person = (Person){g_strdup(name), new_chat_list()};
    g_ptr_array_add(people, person);
    return person;
}

bool person_names_agree(const char *name, const char *other)
{
    if (!text_is_set(name) || !text_is_set(other))
        return false;
    g_autofree char *folded = text_fold(name), *other_folded = text_fold(other);
    g_autofree char *a = g_strconcat(folded, " ", NULL), *b = g_strconcat(other_folded, " ", NULL);
    return g_str_has_prefix(a, b) || g_str_has_prefix(b, a);
}

/* From OWNER_NAMES, whose entries are NAME=KEY. */
static char *given_name(const Settings *settings, const char *key)
{
    for (char **entry = settings->owner_names; entry && *entry; entry++) {
        const char *sign = strchr(*entry, '=');
        if (text_is(sign + 1, key))
            return g_strndup(*entry, (size_t)(sign - *entry));
    }
    return NULL;
}

static bool has_account_on(const Person *person, const char *channel)
{
    for (guint i = 0; i < person->chats->len; i++)
        if (text_is(((const Chat *)person->chats->pdata[i])->channel, channel))
            return true;
    return false;
}

static Person *with_key(const GPtrArray *people, const char *key)
{
    ARRAY_EACH (Person, person, people)
        for (guint j = 0; j < person->chats->len; j++)
            if (text_is(((const Chat *)person->chats->pdata[j])->key, key))
                return person;
    return NULL;
}

/* Namesakes on one channel are two people, and so is a name that could be either of two. */
static Person *with_name(const GPtrArray *people, const char *name, bool is_given, const Chat *chat)
{
    Person *found = NULL;
    ARRAY_EACH (Person, person, people) {
        if (is_given ? !text_is(person->name, name) : !person_names_agree(person->name, name))
            continue;
        if (found || (!is_given && has_account_on(person, chat->channel)))
            return NULL;
        found = person;
    }
    return found;
}

static int most_recent_first(const void *a, const void *b)
{
    int64_t left = (*(Chat *const *)a)->watermark, right = (*(Chat *const *)b)->watermark;
    return (left < right) - (left > right);
}

static void place_chat(GPtrArray *people, const Settings *settings, Chat *chat)
{
    g_autofree char *given = given_name(settings, chat->key);
    const char *name = given ? given : chat->name;
    Person *person = with_key(people, chat->key);
    person = person ? person : with_name(people, name, given != NULL, chat);
    person = person ? person : add_person(people, name);
    if (!person->name)
        person->name = g_strdup(name);
    g_ptr_array_add(person->chats, chat);
    g_ptr_array_sort(person->chats, most_recent_first);
}

GPtrArray *people_list(Db *db, const Settings *settings)
{
    GPtrArray *people = g_ptr_array_new_with_free_func(person_free);
    g_autoptr(GPtrArray) chats = chats_allowed(db, NULL);
    for (char **key = settings->owners; *key; key++)
        for (guint i = chats->len; i-- > 0;) {
            const Chat *chat = chats->pdata[i];
            if (!chat->is_group && text_is(chat->key, *key))
                place_chat(people, settings, g_ptr_array_steal_index(chats, i));
        }
    Chat *terminal = chat_local(db);
    if (terminal) {
        g_autofree char *name = given_name(settings, *settings->owners);
        Person *first = people->len ? people->pdata[0] : add_person(people, name);
        g_ptr_array_add(first->chats, terminal);
    }
    return people;
}

const Chat *person_phone(const Person *person, const Settings *settings)
{
    ARRAY_EACH (const Chat, chat, person->chats)
        if (!chat->is_local && !chat_is_listen_only(chat, settings))
            return chat;
    return NULL;
}

char *person_name(Db *db, const Settings *settings, const Chat *chat)
{
    g_autoptr(GPtrArray) people = people_list(db, settings);
    const Person *person = with_key(people, chat->key);
    return person ? g_strdup(person->name) : NULL;
}

GPtrArray *person_chats(Db *db, const Settings *settings, const Chat *chat)
{
    g_autoptr(GPtrArray) people = people_list(db, settings);
    const Person *person = with_key(people, chat->key);
    if (person)
        return g_ptr_array_ref(person->chats);
    GPtrArray *alone = new_chat_list();
    Chat *copy = chat_get(db, chat->id);
    if (copy)
        g_ptr_array_add(alone, copy);
    return alone;
}

bool person_has_chat(Db *db, const Settings *settings, const Chat *chat, int64_t other_chat_id)
{
    if (chat->id == other_chat_id)
        return true;
    g_autoptr(GPtrArray) chats = person_chats(db, settings, chat);
    for (guint i = 0; i < chats->len; i++)
        if (((const Chat *)chats->pdata[i])->id == other_chat_id)
            return true;
    return false;
}

Chat *person_chat_named(Db *db, const Settings *settings, const char *name)
{
    g_autoptr(GPtrArray) people = people_list(db, settings);
    const Person *person = with_name(people, name, false, &(Chat){0});
    return person ? g_ptr_array_steal_index(person->chats, 0) : NULL;
}

static void add_ids(cJSON *ids, const GPtrArray *chats)
{
    for (guint i = 0; i < chats->len; i++)
        cJSON_AddItemToArray(ids, cJSON_CreateNumber((double)((Chat *)chats->pdata[i])->id));
}

char *person_chat_ids(Db *db, const Settings *settings, const Chat *chat)
{
    g_autoptr(GPtrArray) chats = person_chats(db, settings, chat);
    g_autoptr(cJSON) ids = cJSON_CreateArray();
    add_ids(ids, chats);
    return json_print(ids);
}

char *person_others_chat_ids(Db *db, const Settings *settings, const Chat *chat)
{
    g_autoptr(GPtrArray) people = people_list(db, settings);
    const Person *own = with_key(people, chat->key);
    g_autoptr(cJSON) ids = cJSON_CreateArray();
    for (guint i = 0; i < people->len; i++)
        if (people->pdata[i] != own)
            add_ids(ids, ((const Person *)people->pdata[i])->chats);
    return json_print(ids);
}
