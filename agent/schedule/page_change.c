#include "schedule/page_change.h"

#include "base/strv.h"
#include "base/text.h"

#include <string.h>

static GStrv lines_of(const char *text)
{
    GStrv lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *spaced = *line;
        *line = text_one_line(spaced, strlen(spaced));
    }
    return lines;
}

/* Lines are counted, so that one more "Sold out" among many is a change. */
static void append_surplus(GString *change, const char *sign, GStrv lines, GStrv others)
{
    g_autoptr(GPtrArray) surplus = strv_surplus(lines, others);
    for (guint i = 0; i < surplus->len; i++)
        g_string_append_printf(change, "%s %s\n", sign, (const char *)surplus->pdata[i]);
}

char *page_change(const char *before, const char *after)
{
    g_auto(GStrv) old_lines = lines_of(before);
    g_auto(GStrv) new_lines = lines_of(after);
    g_autoptr(GString) change = g_string_new(NULL);
    append_surplus(change, "+", new_lines, old_lines);
    append_surplus(change, "-", old_lines, new_lines);
    return change->len ? text_take(&change) : NULL;
}
