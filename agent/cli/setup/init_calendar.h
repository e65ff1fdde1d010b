#pragma once

#include "cli/setup/interview.h"

/* Asks for the calendar, starting from what is known of the mail account. */
void init_calendar(Interview *interview);
