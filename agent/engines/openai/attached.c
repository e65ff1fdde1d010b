#include "engines/openai/attached.h"

#include "base/text.h"

/* In an item of a list, the fields that grow from piece to piece. Others are sent whole. */
static const char *const growing[] = {"text", "summary", "thinking", NULL};

static void take_field(cJSON *target, const cJSON *field, bool grows);

static void take_fields(cJSON *target, const cJSON *piece)
{
    for (const cJSON *field = piece->child; field; field = field->next)
        take_field(target, field, g_strv_contains(growing, field->string));
}

/* A signature covers the text that came before it, and so ends its item. */
static bool continues(const cJSON *last, const cJSON *item)
{
    bool grows = false;
    for (const char *const *key = growing; *key; key++)
        grows |= json_get(last, *key) != NULL;
    const char *id = json_text(item, "id");
    return grows && cJSON_IsObject(item) &&
           text_is(json_text(last, "type"), json_text(item, "type")) &&
           json_int(last, "index") == json_int(item, "index") &&
           (!id || text_is(id, json_text(last, "id"))) &&
           !text_is_set(json_text(last, "signature"));
}

void attached_take_item(cJSON *attached, const char *key, const cJSON *item)
{
    cJSON *list = cJSON_GetObjectItemCaseSensitive(attached, key);
    if (!cJSON_IsArray(list)) {
        cJSON_DeleteItemFromObjectCaseSensitive(attached, key);
        list = cJSON_AddArrayToObject(attached, key);
    }
    cJSON *last = list->child ? list->child->prev : NULL;
    if (last && continues(last, item))
        take_fields(last, item);
    else
        cJSON_AddItemToArray(list, cJSON_Duplicate(item, true));
}

static void take_field(cJSON *target, const cJSON *field, bool grows)
{
    cJSON *known = cJSON_GetObjectItemCaseSensitive(target, field->string);
    if (cJSON_IsArray(field)) {
        JSON_EACH (item, field)
            attached_take_item(target, field->string, item);
    } else if (cJSON_IsObject(field) && cJSON_IsObject(known)) {
        take_fields(known, field);
    } else if (cJSON_IsString(field) && cJSON_IsString(known)) {
        g_autofree char *whole = g_strconcat(
            grows || !*field->valuestring ? known->valuestring : "", field->valuestring, NULL);
        cJSON_SetValuestring(known, whole);
    } else if (!cJSON_IsNull(field)) {
        cJSON_DeleteItemFromObjectCaseSensitive(target, field->string);
        cJSON_AddItemToObject(target, field->string, cJSON_Duplicate(field, true));
    }
}

void attached_take(cJSON *attached, const cJSON *piece, const char *const *known)
{
    for (const cJSON *field = cJSON_IsObject(piece) ? piece->child : NULL; field;
         field = field->next)
        if (!g_strv_contains(known, field->string))
            take_field(attached, field, true);
}

void attached_give(const cJSON *attached, cJSON *target)
{
    for (const cJSON *field = attached->child; field; field = field->next)
        cJSON_AddItemToObject(target, field->string, cJSON_Duplicate(field, true));
}

bool attached_drop_named(cJSON *attached, const char *complaint)
{
    bool has_dropped = false;
    for (cJSON *field = attached->child, *next = NULL; field; field = next) {
        next = field->next;
        g_autofree char *name = g_regex_escape_string(field->string, -1);
        g_autofree char *word = g_strconcat("\\b", name, "\\b", NULL);
        if (g_regex_match_simple(word, complaint, G_REGEX_RAW, 0)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(attached, field));
            has_dropped = true;
        }
    }
    return has_dropped;
}
