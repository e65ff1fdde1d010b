/* What the owner has allowed for good: "always" answers and confirmed addresses. */
#pragma once

#include "store/db.h"

/* A key is a tool and a destination, in words. */
void always_add(Db *db, int64_t chat_id, const char *key);
bool always_has(Db *db, int64_t chat_id, const char *key);
/* Oldest first. */
GStrv always_list(Db *db, int64_t chat_id);
void always_remove(Db *db, int64_t chat_id, const char *key);

void address_confirm(Db *db, const char *address);
bool address_is_confirmed(Db *db, const char *address);
/* The latest texts that the chat's people typed or spoke themselves and that fit a LIKE pattern. */
GStrv texts_typed_like(Db *db, int64_t chat_id, const char *pattern);
