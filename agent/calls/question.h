/* What the owner is shown before a call runs. */
#pragma once

#include "safety/intent.h"
#include "store/calls.h"

/* In Markdown. */
char *question_about(const Intent *intent, const Call *call);
