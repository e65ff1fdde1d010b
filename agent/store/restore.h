/* What a database must know once it has been brought back from a backup or a copy. */
#pragma once

#include "store/db.h"

/* No message sent before now will be obeyed: it may have been, since the copy was made. Open
 * questions, reminders and unsent replies stand. */
bool restore_mark(Db *db, int64_t now, GError **error);
