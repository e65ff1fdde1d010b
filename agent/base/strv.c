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
