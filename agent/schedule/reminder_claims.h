/* Tells a true "I will remind you at six" from an empty one, in any language. */
#pragma once

#include "store/db.h"

/* Whether a pending reminder of the chat may be the one that a reply promises, going by its time
 * of day or its words. */
bool reminders_match_claim(Db *db, int64_t chat_id, const char *reply);
