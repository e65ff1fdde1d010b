#include "schedule/zone_names.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/settings.h"
#include "base/text.h"

#define ZONE_TABLE "/usr/share/zoneinfo/zone.tab"
#define MAX_NAME_BYTES 64

/* By the whole name or its last part. It stands in the third column. */
static char *find_in_table(const char *wanted)
{
    g_autofree char *table = file_read_text(ZONE_TABLE, "", NULL);
    g_autofree char *start = text_clip(wanted, MAX_NAME_BYTES);
    g_autofree char *name = g_regex_escape_string(start, -1);
    g_autofree char *pattern = g_strdup_printf("^\\w+\\t\\S+\\t((?:\\S+/)?%s)(?:\\t|$)", name);
    return pattern_group(pattern, G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, table);
}

char *zone_names_find(const char *typed, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(typed));
    if (*trimmed && settings_check("TIMEZONE", trimmed, NULL))
        return g_steal_pointer(&trimmed);
    g_autofree char *wanted = g_strdelimit(text_fold(trimmed), " ", '_');
    char *name = text_is(wanted, "utc") ? g_strdup("UTC") : find_in_table(wanted);
    if (!name)
        fail(error, "I know no such time zone; give one such as Europe/Lisbon or New York");
    return name;
}
