#include "schedule/zone_names.h"

#include "base/file.h"
#include "base/settings.h"
#include "base/text.h"

#include <string.h>

#define ZONE_TABLE "/usr/share/zoneinfo/zone.tab"
#define NAME_COLUMN 2

static char *find_in_table(const char *wanted)
{
    g_autofree char *table = file_read_text(ZONE_TABLE, "", NULL);
    g_auto(GStrv) lines = g_strsplit(table ? table : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) columns = g_strsplit(*line, "\t", -1);
        if (**line == '#' || g_strv_length(columns) <= NAME_COLUMN)
            continue;
        g_autofree char *name = g_ascii_strdown(columns[NAME_COLUMN], -1);
        g_autofree char *city = g_path_get_basename(name);
        if (text_is(name, wanted) || text_is(city, wanted))
            return g_strdup(columns[NAME_COLUMN]);
    }
    return NULL;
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
