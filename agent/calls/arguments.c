#include "calls/arguments.h"

#include "base/text.h"
#include "tools/tool.h"

#include <math.h>
#include <string.h>

static bool has_type(const cJSON *value, const char *type)
{
    if (text_is(type, "string"))
        return cJSON_IsString(value);
    if (text_is(type, "integer"))
        return has_type(value, "number") && value->valuedouble == floor(value->valuedouble);
    if (text_is(type, "number"))
        return json_is_number(value) && isfinite(value->valuedouble); /* Else it prints as null. */
    if (text_is(type, "boolean"))
        return cJSON_IsBool(value);
    if (text_is(type, "array"))
        return cJSON_IsArray(value);
    return !text_is(type, "object") || cJSON_IsObject(value);
}

/* The value as another type, or NULL. */
static cJSON *convert(const cJSON *value, const char *type)
{
    if (text_is(type, "string")) {
        g_autofree char *printed = json_print(value);
        return json_is_number(value) || cJSON_IsBool(value) ? cJSON_CreateString(printed) : NULL;
    }
    if (!cJSON_IsString(value))
        return NULL;
    g_autofree char *lower = g_ascii_strdown(value->valuestring, -1);
    g_autoptr(cJSON) parsed =
        json_parse(text_is(type, "boolean") ? lower : value->valuestring, -1, NULL);
    if (parsed && has_type(parsed, type))
        return g_steal_pointer(&parsed);
    const char *const only_item[] = {value->valuestring};
    return text_is(type, "array") ? cJSON_CreateStringArray(only_item, 1) : NULL;
}

/* A copy of the value, converted to the schema's type like the items of a list; or NULL. */
static cJSON *conform(const cJSON *value, const cJSON *schema)
{
    const char *type = json_text(schema, "type");
    g_autoptr(cJSON) typed =
        has_type(value, type) ? cJSON_Duplicate(value, true) : convert(value, type);
    if (!cJSON_IsArray(typed) || !json_text(schema, "items.type"))
        return g_steal_pointer(&typed);
    g_autoptr(cJSON) items = cJSON_CreateArray();
    JSON_EACH (item, typed)
        if (!cJSON_AddItemToArray(items, conform(item, json_get(schema, "items"))))
            return NULL;
    return g_steal_pointer(&items);
}

static bool is_required(const cJSON *schema, const char *name)
{
    JSON_EACH (required, json_get(schema, "required"))
        if (text_is(required->valuestring, name))
            return true;
    return false;
}

static bool take_property(cJSON *given, const cJSON *schema, const cJSON *property, cJSON *into,
                          GError **error)
{
    const char *name = property->string, *type = json_text(property, "type");
    g_autoptr(cJSON) value = cJSON_DetachItemFromObjectCaseSensitive(given, name);
    bool is_needed = is_required(schema, name);
    bool is_blank = text_is(cJSON_GetStringValue(value), "") && type && !text_is(type, "string");
    if (!value || (cJSON_IsNull(value) && (type || !is_needed)) || is_blank)
        return !is_needed || fail(error, "the argument \"%s\" is missing", name);
    cJSON *typed = conform(value, property);
    const char *item_type = json_text(property, "items.type");
    if (!typed && item_type)
        return fail(error, "the argument \"%s\" must be an array of type %s", name, item_type);
    if (!typed)
        return fail(error, "the argument \"%s\" must be of type %s", name, type);
    cJSON_AddItemToObject(into, name, typed);
    return true;
}

static bool has_nul_escape(const char *text)
{
    for (const char *at = strchr(text, '\\'); at && at[1]; at = strchr(at + 2, '\\'))
        if (g_str_has_prefix(at, "\\u0000"))
            return true;
    return false;
}

static cJSON *parse_object(const char *text, GError **error)
{
    if (strlen(text) > ARGUMENTS_MAX_BYTES || has_nul_escape(text)) {
        fail(error, "the arguments must hold no NUL and take at most %d KiB",
             ARGUMENTS_MAX_BYTES >> 10);
        return NULL;
    }
    g_autoptr(cJSON) given = json_parse(text[strspn(text, " \t\r\n")] ? text : "{}", -1, error);
    if (cJSON_IsString(given))
        return parse_object(given->valuestring, error);
    if (cJSON_IsNull(given))
        return cJSON_CreateObject();
    if (given && !cJSON_IsObject(given)) {
        fail(error, "the arguments must be a JSON object");
        return NULL;
    }
    return g_steal_pointer(&given);
}

cJSON *arguments_parse(const char *text, const cJSON *schema, GError **error)
{
    g_autoptr(cJSON) given = parse_object(text, error);
    if (!given)
        return NULL;
    /* Rebuilt in the schema's order, so that the same call always prints the same. */
    g_autoptr(cJSON) arguments = cJSON_CreateObject();
    JSON_EACH (property, json_get(schema, "properties"))
        if (!take_property(given, schema, property, arguments, error))
            return NULL;
    JSON_EACH (extra, given) {
        if (cJSON_IsFalse(json_get(schema, "additionalProperties")) && !cJSON_IsNull(extra)) {
            fail(error, "there is no argument \"%s\"", extra->string);
            return NULL;
        }
        /* A name that comes twice must not pass unchecked the second time. */
        bool is_known =
            cJSON_GetObjectItemCaseSensitive(json_get(schema, "properties"), extra->string) ||
            cJSON_GetObjectItemCaseSensitive(arguments, extra->string);
        if (!cJSON_IsNull(extra) && !is_known)
            cJSON_AddItemToObject(arguments, extra->string, cJSON_Duplicate(extra, true));
    }
    return g_steal_pointer(&arguments);
}
