/* What a provider attaches to a step, such as reasoning or a signature. It arrives in pieces, and
 * goes back whole whether or not we know what it is. */
#pragma once

#include "base/json.h"

/* Adds the fields of a message's or a call's piece, but for the known ones (ending in NULL). */
void attached_take(cJSON *attached, const cJSON *piece, const char *const *known);
/* Adds one item to the list under key. */
void attached_take_item(cJSON *attached, const char *key, const cJSON *item);

/* Copies every field into a message or a call. */
void attached_give(const cJSON *attached, cJSON *target);
/* Removes the fields that a server's complaint names. false when there was none. */
bool attached_drop_named(cJSON *attached, const char *complaint);
