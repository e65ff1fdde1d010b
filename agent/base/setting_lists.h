/* Editing the lists of .env. name is that of a setting. */
#pragma once

#include <stdbool.h>

/* The normal form of a value or a list's entry, or NULL when it is wrong. */
char *settings_normalize(const char *name, const char *value);
/* A list as .env has it, which may be NULL, with or without an entry in any of its spellings. */
char *settings_list_edit(const char *name, const char *list, const char *entry, bool is_listed);
