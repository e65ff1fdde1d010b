/* The one table of settings, and the types of their values. */
#pragma once

#include "base/error.h"

typedef enum {
    STORED_AS_TEXT,
    STORED_AS_SECRET,
    STORED_AS_LIST,
    STORED_AS_INT,
    STORED_AS_BOOL,
} SettingStorage;

typedef struct Setting Setting;

typedef struct {
    SettingStorage storage;
    const char *expected; /* Completes "expected …". */
    /* The normal form of a value or list item, or NULL when it is wrong. */
    char *(*normalize)(const Setting *setting, const char *value);
} SettingType;

struct Setting {
    const char *name;
    size_t offset; /* In Settings. */
    const SettingType *type;
    const char *fallback;
    const char *help;
    int min, max;
    const char *choices; /* Separated by ", ". */
    const char *section; /* Set on the first setting of each. */
};

/* Ends with a NULL name. */
extern const Setting setting_table[];
const Setting *setting_named(const char *name);

/* Each name that DAILY_BUDGETS may hold, with its default limit. */
GHashTable *setting_budget_defaults(void);
