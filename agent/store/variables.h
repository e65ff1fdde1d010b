/* Named values that outlive a run: cursors, flags and deadlines. */
#pragma once

#include "store/db.h"

#define VARIABLE_PANIC "panic" /* When /panic was called; unset after /resume. */
/* Why the model cannot answer those chats, once the owner has been told. */
#define VARIABLE_OWNERS_OUTAGE "outage.owners"
#define VARIABLE_GUESTS_OUTAGE "outage.guests"

/* NULL or 0 when unset. */
char *variable_text(Db *db, const char *name);
int64_t variable_int(Db *db, const char *name);

/* Each returns whether the value changed. NULL or 0 unsets it. */
bool variable_set_text(Db *db, const char *name, const char *value);
bool variable_set_int(Db *db, const char *name, int64_t value);
