/* What a skill needs and may do, from the forms in which skills say so. */
#pragma once

#include "base/json.h"
#include "skills/skill.h"

/* Fills in the permissions and the needs from the front matter's fields. For a skill that runs
 * commands and lists no permissions, as most published ones do, they are read off its code. */
void manifest_read(Skill *skill, const cJSON *fields);
