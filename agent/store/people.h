/* The household: each owner as one person, whatever channel they write on.
 *
 * OWNER_NAMES says which addresses are one person's. An address that it leaves out goes by the name
 * of its profile. When in doubt they are two people, so that nothing reaches the wrong one. */
#pragma once

#include "store/chats.h"

typedef struct {
    char *name;       /* The owner's own choice, so trusted. NULL until it is known. */
    GPtrArray *chats; /* Of Chat, the most recently active first. Never empty. */
} Person;

/* An array of Person, in the order of OWNERS. The terminal is the last chat of the first. */
GPtrArray *people_list(Db *db, const Settings *settings);

/* The chat app in which they were last active, borrowed; or NULL. */
const Chat *person_phone(const Person *person, const Settings *settings);

/* Whose chat this is. NULL for a guest chat, or while the name is not known. */
char *person_name(Db *db, const Settings *settings, const Chat *chat);
/* An array of Chat: all of this chat's person, as in Person. A guest chat gives only itself. */
GPtrArray *person_chats(Db *db, const Settings *settings, const Chat *chat);
bool person_has_chat(Db *db, const Settings *settings, const Chat *chat, int64_t other_chat_id);
/* The most recently active chat of the one owner with this name or first name, or NULL. */
Chat *person_chat_named(Db *db, const Settings *settings, const char *name);

/* JSON arrays of chat ids, for queries: those of person_chats(), and those of the other owners. */
char *person_chat_ids(Db *db, const Settings *settings, const Chat *chat);
char *person_others_chat_ids(Db *db, const Settings *settings, const Chat *chat);

/* Whether both are one name, or one is the other with a surname: "Marta" and "marta Silva". */
bool person_names_agree(const char *name, const char *other);
