#include "base/json.h"

#include <float.h>
#include <string.h>

/* The code unit of a \uXXXX escape at text, or -1. */
static int escaped_unit(const char *text)
{
    if (text[0] != '\\' || text[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(text[i]);
    }
    return unit;
}

static bool repair_escapes(char *text)
{
    static const size_t length = 6;
    for (char *at = strchr(text, '\\'); at && at[1]; at = strchr(at + 2, '\\')) {
        if (at[1] != 'u')
            continue;
        int unit = escaped_unit(at);
        if (unit < 0)
            return false;
        if (unit >> 10 == 0xD800 >> 10 && escaped_unit(at + length) >> 10 == 0xDC00 >> 10)
            at += length;
        else if (unit == 0 || (unit >= 0xD800 && unit <= 0xDFFF))
            memcpy(at, "\\uFFFD", length);
    }
    return true;
}

/* In valid JSON that has another number. */
static const char *next_number(const char *at)
{
    for (; *at != '-' && !g_ascii_isdigit(*at); at++)
        if (*at == '"')
            for (at++; *at != '"'; at++)
                at += *at == '\\';
    return at;
}

/* cJSON keeps only a double, which would print a long id as another. */
static void keep_long_integers(cJSON *item, const char **text)
{
    for (cJSON *child = item->child; child; child = child->next)
        keep_long_integers(child, text);
    if (!cJSON_IsNumber(item))
        return;
    const char *start = next_number(*text);
    size_t length = strspn(start, "-" G_CSET_DIGITS);
    *text = start + strspn(start, "-+.eE" G_CSET_DIGITS);
    if (length > DBL_DIG && start + length == *text) {
        item->type = cJSON_Raw;
        item->valuestring = g_strndup(start, length);
    }
}

cJSON *json_parse(const char *text, gssize length, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, length);
    if (!repair_escapes(valid)) {
        fail(error, "invalid JSON: a \\u escape needs four hex digits");
        return NULL;
    }
    const char *end = valid;
    cJSON *json = cJSON_ParseWithOpts(valid, &end, true);
    if (json)
        keep_long_integers(json, &(const char *){valid});
    else
        fail(error, "invalid JSON at byte %td", end - valid);
    return json;
}

char *json_print(const cJSON *json)
{
    return cJSON_PrintUnformatted(json);
}

static const cJSON *member(const cJSON *object, const char *key, size_t length)
{
    JSON_EACH (item, object) {
        if (item->string && strncmp(item->string, key, length) == 0 && !item->string[length])
            return item;
    }
    return NULL;
}

const cJSON *json_get(const cJSON *object, const char *path)
{
    for (;;) {
        size_t length = strcspn(path, ".");
        object = member(object, path, length);
        if (!path[length])
            return object;
        path += length + 1;
    }
}

const char *json_text(const cJSON *object, const char *path)
{
    return cJSON_GetStringValue(json_get(object, path));
}

bool json_is_number(const cJSON *item)
{
    return cJSON_IsNumber(item) || cJSON_IsRaw(item);
}

int64_t json_int(const cJSON *object, const char *path)
{
    const cJSON *item = json_get(object, path);
    return json_is_number(item) ? (int64_t)CLAMP(item->valuedouble, -0x1p53, 0x1p53) : 0;
}

bool json_bool(const cJSON *object, const char *path)
{
    return cJSON_IsTrue(json_get(object, path));
}

const cJSON *json_first(const cJSON *container)
{
    return container ? container->child : NULL;
}

const cJSON *json_find(const cJSON *array, const char *path, const char *text)
{
    JSON_EACH (item, text ? array : NULL)
        if (g_strcmp0(cJSON_GetStringValue(path ? json_get(item, path) : item), text) == 0)
            return item;
    return NULL;
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
    if (text)
        cJSON_AddStringToObject(object, key, text);
}

void json_add_int(cJSON *object, const char *key, int64_t number)
{
    g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, number);
    cJSON *item = cJSON_AddRawToObject(object, key, digits);
    cJSON_SetNumberValue(item, (double)number);
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}
