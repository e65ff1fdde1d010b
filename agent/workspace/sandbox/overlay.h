/* Shows a sandbox the workspace so that all it writes lands in a stage's folder. */
#pragma once

#include "base/settings.h"

typedef enum {
    OVERLAY_NONE,   /* The stage holds a whole copy of the workspace. */
    OVERLAY_NESTED, /* An outer bubblewrap mounts it. Unmounting then need not sync the disk. */
    OVERLAY_NATIVE, /* Bubblewrap 0.11 does, also where AppArmor strips its children's rights. */
} Overlay;

/* Folders of a stage. */
#define OVERLAY_UPPER "upper"
#define OVERLAY_WORK "work"

/* The words that come before bubblewrap's own, and its options. stage is relative to the state
 * folder, in which they are to run. */
void overlay_add_prefix(GStrvBuilder *words, Overlay overlay, const char *stage);
void overlay_add_options(GStrvBuilder *options, Overlay overlay, const char *stage);
