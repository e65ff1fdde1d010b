/* Who may write, as an owner sees and changes it from a chat or the dashboard. No tool gets here.
 */
#pragma once

#include "base/json.h"
#include "store/chats.h"

/* {allowed, groups, knocked}, each [{channel, key, name, is_group, seen_at}]. The allowed also have
 * a role: "owner", "guest" or "listen-only". Names are other people's words. */
cJSON *access_report(Db *db, const Settings *settings);

typedef enum {
    ACCESS_NONE,
    ACCESS_LISTEN,
    ACCESS_GUEST,
} Access;

/* Edits .env, and says in Markdown what holds now. typed is a number, an id or a listed group's
 * name; a bare id is taken to be of the kind of `from`, which may be NULL. An owner's access cannot
 * be changed. Call outside a transaction. */
char *access_set(Db *db, const Settings *settings, const Chat *from, const char *typed,
                 Access access, GError **error);
