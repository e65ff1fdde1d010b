/* A skill's manifest: permissions separated by spaces, such as "fs:read net:wttr.in". */
#pragma once

#include "base/error.h"

/* What a skill that declares nothing may do. */
#define PERMISSIONS_DEFAULT "fs:read"

/* The normal form of one permission, or NULL when it is not one that we know. */
char *permission_normalize(const char *written);
/* In plain words: "read files in the workspace; fetch from wttr.in". The values, such as hosts, are
 * the skill's own words. */
char *permissions_describe(const char *permissions, bool shows_values);

/* Whether kind:value is listed in exactly this form. value is NULL for a permission without one. */
bool permissions_name(const char *permissions, const char *kind, const char *value);
/* What follows "kind:" in each permission of that kind. */
GStrv permissions_values(const char *permissions, const char *kind);
/* The same, separated by commas. */
char *permissions_join(const char *permissions, const char *kind);
/* Whether there is nothing but fetching, from named hosts or domains. */
bool permissions_only_fetch(const char *permissions);
/* By its name or its domain; "net:*" does not count. */
bool permissions_list_host(const char *permissions, const char *host);
/* These count every wildcard. */
bool permissions_allow_host(const char *permissions, const char *host);
bool permissions_allow_command(const char *permissions, const char *command);
