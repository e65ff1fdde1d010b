/* cJSON with its pitfalls closed. Parse and look up only through these. */
#pragma once

#include "base/error.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Bad UTF-8, lone surrogates and NULs become U+FFFD, so that one odd character cannot lose a
 * whole document or cut a string short. An integer of any length prints as it was written.
 * length -1 means NUL-terminated. */
cJSON *json_parse(const char *text, gssize length, GError **error);
char *json_print(const cJSON *json);

/* Lookups take a dotted path ("message.chat.id") and accept a NULL object. A missing or mistyped
 * value gives NULL, 0 or false. */
const cJSON *json_get(const cJSON *object, const char *path);
const char *json_text(const cJSON *object, const char *path);
int64_t json_int(const cJSON *object, const char *path);
bool json_bool(const cJSON *object, const char *path);
/* In place of cJSON_IsNumber(), which misses long integers. */
bool json_is_number(const cJSON *item);

#define JSON_EACH(item, array) for (const cJSON *item = json_first(array); item; item = item->next)
const cJSON *json_first(const cJSON *container);
/* The first item that has this text at the path, or that is this text for a NULL path. */
const cJSON *json_find(const cJSON *array, const char *path, const char *text);

/* A NULL text adds nothing. */
void json_add_text(cJSON *object, const char *key, const char *text);
/* Written digit for digit. */
void json_add_int(cJSON *object, const char *key, int64_t number);
/* Appends an empty object to an array and returns it, borrowed. */
cJSON *json_append_object(cJSON *array);
