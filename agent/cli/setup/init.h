/* The parts of `cronclaw init`, in the order in which they ask. */
#pragma once

#include "cli/setup/interview.h"

/* What the flags said; each may be NULL. */
typedef struct {
    char *channel, *owner, *whatsapp;
} ChannelFlags;

/* Leaves the other channels as they are. Returns whether it allowed the owner somewhere new. */
bool init_channel(Interview *interview, const ChannelFlags *flags);
/* engine and model come from flags, and may be NULL. */
void init_model(Interview *interview, const char *home, const char *engine, const char *model);
/* Neither opens a connection. The second starts from what is known of the mail account. */
void init_mail(Interview *interview);
void init_calendar(Interview *interview);

/* Names the saved model and offers a trial, which is the default only for someone at a terminal. */
void init_try_model(Interview *interview, const Settings *settings, bool is_attended);
