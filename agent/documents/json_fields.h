/* Picks a few values out of a large JSON answer. */
#pragma once

#include "base/json.h"

/* paths is an array of strings such as "a.b", "items.0.name" or "items[0].name". A name applied to
 * an array picks from each element, and an array at the top gives a row for each. Returns compact
 * JSON, followed by a line on the fields that matched nothing. */
char *json_fields_pick(const cJSON *document, const cJSON *paths);
