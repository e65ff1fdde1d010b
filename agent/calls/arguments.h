/* A call's arguments, checked against the tool's schema. */
#pragma once

#include "base/json.h"

/* Mends what small models get wrong: numbers, booleans and lists as strings, a number for a
 * string, null for an optional, the object quoted once more. Any other error is worded for the
 * model to act on. */
cJSON *arguments_parse(const char *text, const cJSON *schema, GError **error);
