#include "documents/json_fields.h"

#include "base/text.h"

#define MAX_KEYS_BYTES 400

typedef struct {
    const char *path;
    GStrv steps;
    bool is_found;
} Field;

static void field_clear(void *field)
{
    g_strfreev(((Field *)field)->steps);
}

static GStrv steps_of(const char *field)
{
    g_auto(GStrv) parts = g_strsplit_set(field, ".[]", -1);
    g_autoptr(GStrvBuilder) steps = g_strv_builder_new();
    for (char **part = parts; *part; part++)
        if (**part && !text_is(*part, "*") && !text_is(*part, "$"))
            g_strv_builder_add(steps, *part);
    return g_strv_builder_end(steps);
}

static bool is_index(const char *step, int *index)
{
    guint64 number = 0;
    bool is_number = step && g_ascii_string_to_unsigned(step, 10, 0, G_MAXINT, &number, NULL);
    *index = (int)number;
    return is_number;
}

/* A copy of the value, or NULL. */
static cJSON *pick(const cJSON *value, char **steps)
{
    int index = 0;
    if (!value || !*steps)
        return cJSON_Duplicate(value, true);
    if (!cJSON_IsArray(value))
        return pick(cJSON_GetObjectItemCaseSensitive(value, *steps), steps + 1);
    if (is_index(*steps, &index))
        return pick(cJSON_GetArrayItem(value, index), steps + 1);
    g_autoptr(cJSON) values = cJSON_CreateArray();
    bool has_any = false;
    JSON_EACH (item, value) {
        cJSON *picked = pick(item, steps);
        has_any |= picked != NULL;
        /* A gap keeps the lists of two fields in step. */
        cJSON_AddItemToArray(values, picked ? picked : cJSON_CreateNull());
    }
    return has_any || !value->child ? g_steal_pointer(&values) : NULL;
}

static cJSON *pick_row(const cJSON *value, const GArray *fields)
{
    cJSON *row = cJSON_CreateObject();
    for (guint i = 0; i < fields->len; i++) {
        Field *field = &g_array_index(fields, Field, i);
        cJSON *picked = pick(value, field->steps);
        if (picked) {
            cJSON_AddItemToObject(row, field->path, picked);
            field->is_found = true;
        }
    }
    return row;
}

static bool wants_rows(const cJSON *document, const GArray *fields)
{
    for (guint i = 0; i < fields->len; i++)
        if (is_index(*g_array_index(fields, Field, i).steps, &(int){0}))
            return false;
    return cJSON_IsArray(document) && document->child;
}

static char *keys_of(const cJSON *document)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    JSON_EACH (member, cJSON_IsArray(document) ? document->child : document)
        if (member->string)
            g_string_append_printf(keys, " %s", member->string);
    return text_clip(keys->str, MAX_KEYS_BYTES);
}

char *json_fields_pick(const cJSON *document, const cJSON *paths)
{
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(Field));
    g_array_set_clear_func(fields, field_clear);
    JSON_EACH (path, paths)
        g_array_append_vals(fields, (&(Field){path->valuestring, steps_of(path->valuestring)}), 1);
    bool has_rows = wants_rows(document, fields);
    g_autoptr(cJSON) picked = has_rows ? cJSON_CreateArray() : pick_row(document, fields);
    JSON_EACH (item, has_rows ? document : NULL)
        cJSON_AddItemToArray(picked, pick_row(item, fields));

    g_autoptr(GString) missing = g_string_new(NULL);
    for (guint i = 0; i < fields->len; i++)
        if (!g_array_index(fields, Field, i).is_found)
            g_string_append_printf(missing, " %s", g_array_index(fields, Field, i).path);
    g_autofree char *text = json_print(picked);
    g_autofree char *keys = keys_of(document);
    return missing->len
               ? g_strdup_printf("%s\nNot found:%s. Top-level keys:%s", text, missing->str, keys)
               : g_steal_pointer(&text);
}
