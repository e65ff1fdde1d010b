/* The part of `cronclaw init` that chooses a channel and makes the user its owner. */
#pragma once

#include "cli/setup/interview.h"

/* What the flags said; each may be NULL. */
typedef struct {
    char *channel, *owner, *whatsapp;
} ChannelFlags;

/* Leaves the other channels as they are. Returns whether it allowed the owner somewhere new. */
bool init_channel(Interview *interview, const ChannelFlags *flags);
