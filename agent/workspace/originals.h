/* Files that no copy of their bytes can stand for: those with other hard links, and those too large
 * to copy. Undo and redo put back the file itself, which a hard link keeps meanwhile. */
#pragma once

#include "workspace/journal.h"

#define ORIGINALS_FOLDER "originals" /* In the folder of stages. */

/* Call before a change replaces or removes a file. False when such a file could not be kept, as in
 * a workspace on another disk. */
bool originals_keep(const Journal *journal, const Change *change);
/* Makes the kept file the change's source, if it is still as the change wants it. *is_altered is
 * set when it has been written through another of its names. */
bool originals_take(const Journal *journal, Change *change, bool *is_altered);
void originals_prune(const Journal *journal, int64_t before);
