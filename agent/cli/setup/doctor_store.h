#pragma once

#include "base/error.h"

/* Verifies the database, and offers to replace one that is damaged. False while it is. */
bool doctor_mend_store(GError **error);
