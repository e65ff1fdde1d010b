/* The YAML between the two --- lines that open a SKILL.md. */
#pragma once

#include "base/json.h"

/* As JSON in which every scalar is a string. *body points at the text that follows. */
cJSON *front_matter_read(const char *text, const char **body, GError **error);
