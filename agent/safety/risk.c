#include "safety/risk.h"

#include "base/text.h"

#include <string.h>

const char *risk_name(Risk risk)
{
    static const char *const names[] = {"low", "medium", "high", "blocked"};
    return names[risk];
}

static void append(char **list, const char *separator, const char *item)
{
    g_autofree char *earlier = *list;
    *list = earlier ? g_strconcat(earlier, separator, item, NULL) : g_strdup(item);
}

void rating_raise(Rating *rating, Risk risk, const char *format, ...)
{
    g_autofree char *raw = TEXT_FORMATTED(format);

    rating->risk = MAX(rating->risk, risk);
    g_autofree char *reason = text_one_line(raw, 300);
    g_auto(GStrv) known = g_strsplit(rating->reasons ? rating->reasons : "", "\n", -1);
    if (!g_strv_contains((const char *const *)known, reason))
        append(&rating->reasons, "\n", reason);
    if (risk == RISK_HIGH && !(rating->warnings && strstr(rating->warnings, reason)))
        append(&rating->warnings, "; ", reason);
}

void rating_clear(Rating *rating)
{
    g_clear_pointer(&rating->reasons, g_free);
    g_clear_pointer(&rating->warnings, g_free);
}
