/* Lists of strings. */
#pragma once

#include <glib.h>

/* For g_ptr_array_sort(), by bytes. */
int strv_ascending(const void *one, const void *other);
int strv_descending(const void *one, const void *other);

/* Frees the array, and returns its strings. */
GStrv strv_take(GPtrArray *strings);

/* The lines, borrowed, that occur more often than among the others. Blank ones do not count. */
GPtrArray *strv_surplus(GStrv lines, GStrv others);
