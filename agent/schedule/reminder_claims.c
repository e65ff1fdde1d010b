#include "schedule/reminder_claims.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

#define MIN_WORD_BYTES 4

static int number_at(const char *digits)
{
    return (int)g_ascii_strtoll(digits, NULL, 10);
}

/* Sets names_a_time when the reply has something that can only be a time of day. */
static bool has_time(const char *reply, const Reminder *reminder, bool *names_a_time)
{
    const char *clock = strchr(reminder->start, 'T') + 1;
    int hour = number_at(clock);
    int minute = number_at(clock + strlen("HH:"));
    PATTERN_EACH (match,
                  "(?<![\\d:#/-])(\\d\\d?)(?:[:.h](\\d\\d))?(?![\\d/-])(?: ?([ap])\\.?m\\b)?"
                  "(?! ?(?:min|hour|hora|day|dia|week))",
                  0, reply) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        const char *minutes = parts[2] ? parts[2] : "";
        const char *half = parts[2] && parts[3] ? parts[3] : "";
        int said = number_at(parts[1]);
        bool is_same_hour =
            *half ? said % 12 + (*half == 'p' ? 12 : 0) == hour : said == hour || said + 12 == hour;
        if (is_same_hour && number_at(minutes) == minute)
            return true;
        *names_a_time |= *minutes || *half;
    }
    return false;
}

static bool has_words(const char *reply, const Reminder *reminder)
{
    static const char *const fillers[] = {"about", "remind", "reminder", "that",     "this",
                                          "with",  "your",   "today",    "tomorrow", NULL};
    g_autofree char *text = text_fold(reminder->text);
    g_auto(GStrv) words = g_regex_split_simple("[^\\pL]+", text, 0, 0);
    int counted = 0;
    int found = 0;
    for (char **word = words; *word; word++) {
        if (strlen(*word) < MIN_WORD_BYTES || g_strv_contains(fillers, *word))
            continue;
        counted++;
        found += strstr(reply, *word) != NULL;
    }
    return counted ? found * 2 > counted || found > 1 : strstr(reply, text) != NULL;
}

bool reminders_match_claim(const GPtrArray *pending, const char *reply)
{
    g_autofree char *folded = text_fold(reply);
    for (guint i = 0; i < pending->len; i++) {
        bool names_a_time = false;
        if (has_time(folded, pending->pdata[i], &names_a_time) ||
            (!names_a_time && has_words(folded, pending->pdata[i])))
            return true;
    }
    return false;
}
