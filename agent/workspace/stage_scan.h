/* Works out a command's changes from what it left in its stage. */
#pragma once

#include "store/changes.h"
#include "workspace/blobs.h"
#include "workspace/workspace.h"

/* Empty files of a stage, whose change times tell what came after them. */
#define STAGE_BEGUN "begun"
#define STAGE_COPIED "copied" /* Only where the stage is a whole copy. */

/* As stage_changes(). With blobs, also adds the contents before and after to them. */
GPtrArray *stage_scan(Fd root, const char *stage_folder, Blobs *blobs, GError **error);
