/* The part of `cronclaw init` that is about mail. It opens no connection. */
#pragma once

#include "cli/setup/interview.h"

void init_mail(Interview *interview);
