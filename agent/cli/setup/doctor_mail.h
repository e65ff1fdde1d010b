#pragma once

#include "cli/setup/doctor_checks.h"

/* Logs in to each mail server that is set, and sends nothing. */
void doctor_check_mail(Doctor *doctor);
