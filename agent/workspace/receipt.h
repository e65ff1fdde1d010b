/* Says in one line what a set of changes does: "shopping.md: + olive oil, − milk". */
#pragma once

#include "base/file.h"
#include "store/changes.h"

/* Plain text that quotes the files. Call before the changes are carried out: old versions are read
 * from the workspace's root, and new ones from the folder of stages. */
char *receipt_for(const GPtrArray *changes, Fd root, Fd stages);
