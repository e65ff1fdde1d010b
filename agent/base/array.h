#pragma once

#include <glib.h>

/* A loop over a GPtrArray, which may grow meanwhile. The inner `for` only declares the item, and
 * leaves the flag cleared after a `break`. */
#define ARRAY_EACH(Type, item, array)                                                              \
    for (guint item##_index = 0, item##_goes_on = 1;                                               \
         item##_goes_on && item##_index < (array)->len; item##_index++)                            \
        for (Type *item = (item##_goes_on = 0, (array)->pdata[item##_index]); !item##_goes_on;     \
             item##_goes_on = 1)
