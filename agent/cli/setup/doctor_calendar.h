#pragma once

#include "cli/setup/doctor_checks.h"

/* Logs in, reads the coming week from each calendar, and changes nothing. */
void doctor_check_calendar(Doctor *doctor);
