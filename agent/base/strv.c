#include "base/strv.h"

#include <string.h>

int strv_ascending(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

int strv_descending(const void *one, const void *other)
{
    return -strv_ascending(one, other);
}

GStrv strv_take(GPtrArray *strings)
{
    g_ptr_array_add(strings, NULL);
    return (GStrv)g_ptr_array_free(strings, FALSE);
}

GPtrArray *strv_surplus(GStrv lines, GStrv others)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = others; *line; line++) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, *line));
        g_hash_table_insert(counts, *line, GUINT_TO_POINTER(count + 1));
    }
    GPtrArray *found = g_ptr_array_new();
    for (char **line = lines; *line; line++) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, *line));
        if (count > 0)
            g_hash_table_insert(counts, *line, GUINT_TO_POINTER(count - 1));
        else if ((*line)[strspn(*line, " \t")])
            g_ptr_array_add(found, *line);
    }
    return found;
}
