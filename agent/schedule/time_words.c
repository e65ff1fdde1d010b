#include "schedule/time_words.h"

#include "base/clock.h"
#include "base/text.h"

#include <string.h>

#define WEEKDAY                                                                                    \
    "(?:mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|"    \
    "sun(?:day)?)(?:(?<=day)s)?"
/* "sun cream", "sat nav" and "mon dentiste" name no day. */
#define DAY_END END "(?:(?<!sun|sat|mon)|(?! (?!at |and |until )\\pL))"
#define DAY_JOINT "(?:,? and |,? & |, ?|/| to | through | ?[-–] ?| )"
#define DAY_LIST "(" WEEKDAY "(?:" DAY_JOINT "(?:on |every )?" WEEKDAY ")*|weekends?)" DAY_END
#define POSITION "(first|1st|second|2nd|third|3rd|fourth|4th|last)"
#define WORKING_DAY "(?:working|business|work|week) ?day"
#define MONTH                                                                                      \
    "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"               \
    "sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
#define ORDINAL "(?:st|nd|rd|th)"
#define YEAR "(?:,? (20\\d\\d))?"
#define UNIT                                                                                       \
    "(?:mo(?:nths?)?|m(?:ins?|inutes?)?|h(?:rs?|ours?)?|s(?:ecs?|econds?)?|d(?:ays?)?|w(?:eeks?)?" \
    ")"
#define AMOUNT "(\\d{1,5}(?:\\.\\d+)?|half an |an? ) ?(" UNIT ")(?!\\pL)"
#define END "(?![\\pL\\d'’-])"
#define MAX_GROUPS 5

/* A group that took no part in the match is empty. */
typedef const char *const Groups[MAX_GROUPS];

static int number(const char *digits)
{
    return (int)g_ascii_strtoll(digits, NULL, 10);
}

/* From 1, among names of three letters and a space. */
static int position(const char *names, const char *word)
{
    int index = 0;
    while (strncmp(names + (ptrdiff_t)index * 4, word, 3) != 0)
        index++;
    return index + 1;
}

/* Day or month 0 would read as "not said", so it becomes another impossible one. */
static int nonzero(const char *digits)
{
    return number(digits) ? number(digits) : 99;
}

static void take_iso_date(TimeWords *words, Groups groups)
{
    words->year = nonzero(groups[1]);
    words->month = nonzero(groups[2]);
    words->day = nonzero(groups[3]);
}

static void take_day_month(TimeWords *words, Groups groups)
{
    words->day = nonzero(groups[1]);
    if (*groups[2])
        words->month = position("jan feb mar apr may jun jul aug sep oct nov dec", groups[2]);
    words->year = number(groups[3]);
}

static void take_monthly_day(TimeWords *words, Groups groups)
{
    words->day = nonzero(groups[1]);
    g_strlcpy(words->repeat, "monthly", sizeof words->repeat);
}

static void take_month_day(TimeWords *words, Groups groups)
{
    take_day_month(words, (Groups){"", groups[2], groups[1], groups[3]});
}

#define WEEKDAY_NAMES "mon tue wed thu fri sat sun"

/* "mon, wed and fri", "monday to thursday" or "weekends". */
static unsigned weekdays_in(const char *list)
{
    if (g_str_has_prefix(list, "weekend"))
        return EVERY_DAY & ~WORKING_DAYS;
    g_auto(GStrv) parts = g_regex_split_simple("(" WEEKDAY ")(?![a-z])", list, 0, 0);
    unsigned days = 0;
    int previous = 0;
    for (char **joint = parts; joint[0] && joint[1]; joint += 2) {
        int day = position(WEEKDAY_NAMES, joint[1]) - 1;
        bool is_range = g_regex_match_simple("to|through|-|–", *joint, 0, 0);
        for (; is_range && previous != day; previous = (previous + 1) % 7)
            days |= 1U << previous;
        days |= 1U << day;
        previous = day;
    }
    return days;
}

static void take_weekdays(TimeWords *words, Groups groups)
{
    words->weekdays = weekdays_in(groups[2]);
    words->is_next = text_is(groups[1], "next");
    bool is_plural = strstr(groups[2], "days") || strstr(groups[2], "ends");
    if ((*groups[1] == 'e' || is_plural) && !*words->repeat)
        g_strlcpy(words->repeat, strchr(groups[1], ' ') ? "2 weeks" : "weekly",
                  sizeof words->repeat);
}

static void take_skipped(TimeWords *words, Groups groups)
{
    words->skipped_weekdays = weekdays_in(groups[1]);
}

static void take_position(TimeWords *words, Groups groups)
{
    words->position = *groups[1] == 'l'             ? -1
                      : g_ascii_isdigit(*groups[1]) ? number(groups[1])
                                                    : position("fir sec thi fou", groups[1]);
    words->weekdays = text_is(groups[2], "day") ? EVERY_DAY
                      : *groups[3]              ? WORKING_DAYS
                                                : weekdays_in(groups[2]);
    if (!*words->repeat)
        g_strlcpy(words->repeat, "monthly", sizeof words->repeat);
}

static void take_count(TimeWords *words, Groups groups)
{
    words->count = MAX(number(groups[1]), 1);
}

static void take_span(TimeWords *words, Groups groups)
{
    g_snprintf(words->until, sizeof words->until, "in %s", groups[1]);
    words->ends_before = true;
}

static void take_near_day(TimeWords *words, Groups groups)
{
    words->has_days_ahead = true;
    words->days_ahead = *groups[1] ? 2 : text_is(groups[2], "tomorrow");
    if (text_is(groups[2], "tonight"))
        words->usual_hour = 20;
}

static void take_part_of_day(TimeWords *words, Groups groups)
{
    words->usual_hour = *groups[2] == 'm' ? 9 : *groups[2] == 'a' ? 15 : 20;
    if (text_is(groups[1], "every"))
        g_strlcpy(words->repeat, "daily", sizeof words->repeat);
}

static void take_clock(TimeWords *words, Groups groups)
{
    int hour = number(groups[1]);
    bool has_half = *groups[3] && hour <= 12;
    words->has_clock = true;
    words->hour = has_half ? hour % 12 + (*groups[3] == 'p' ? 12 : 0) : hour;
    words->minute = number(groups[2]);
    words->has_half = has_half;
    words->has_minutes = *groups[2];
    words->is_half_unknown = !*groups[3] && *groups[1] != '0' && hour < 12 &&
                             (!*groups[2] || words->usual_hour || (words->is_loose && hour < 7));
    g_strlcpy(words->offset, groups[4], sizeof words->offset);
}

static void take_hour(TimeWords *words, Groups groups)
{
    take_clock(words, (Groups){"", groups[1], "", "", ""});
}

static void take_noon(TimeWords *words, Groups groups)
{
    take_clock(words, (Groups){"", text_is(groups[1], "midnight") ? "0" : "12", "00", "", ""});
}

static void add_amount(TimeWords *words, const char *count, const char *unit)
{
    double amount = *count == 'h' ? 0.5 : *count == 'a' ? 1 : g_ascii_strtod(count, NULL);
    if (g_str_has_prefix(unit, "mo")) {
        words->months_ahead += (int)amount;
        words->days_ahead += (int)((amount - (int)amount) * 30);
    } else if (*unit == 'd' || *unit == 'w') {
        double days = amount * (*unit == 'w' ? 7 : 1);
        words->days_ahead += (int)days;
        words->ms_ahead += (int64_t)((days - (int)days) * DAY_MS);
    } else {
        int64_t unit_ms = *unit == 'h' ? HOUR_MS : *unit == 'm' ? MINUTE_MS : SECOND_MS;
        words->ms_ahead += (int64_t)(amount * (double)unit_ms);
    }
}

static void take_length(TimeWords *words, Groups groups)
{
    add_amount(words, groups[1], groups[2]);
    if (*groups[3])
        add_amount(words, groups[3], groups[4]);
    words->is_relative = true;
    words->has_days_ahead |= words->days_ahead || words->months_ahead;
}

static void take_next(TimeWords *words, Groups groups)
{
    add_amount(words, "1", groups[1]);
    words->has_days_ahead = true;
}

static void take_repeat(TimeWords *words, Groups groups)
{
    g_strlcpy(words->repeat, groups[1], sizeof words->repeat);
}

/* A sentence names each of these once; a second belongs to its text: "at 5 book a table at 8". */
enum {
    NAMES_DATE = 1,
    NAMES_WEEKDAY = 2,
    NAMES_CLOCK = 4,
    NAMES_REPEAT = 8,
    NAMES_PART_OF_DAY = 16,
    NAMES_END = 32,
};

static const struct {
    const char *pattern;
    int names;
    void (*take)(TimeWords *words, Groups groups);
} phrases[] = {
    {"(?:on |every |each )?(?:the )?" POSITION " (" WEEKDAY "|(" WORKING_DAY ")|day)"
     " (?:of|in) (?:the|every|each) month" END,
     NAMES_DATE | NAMES_WEEKDAY, take_position},
    /* Without the month, "every second Friday" may mean every other, and "last Friday" is past. */
    {"(?:on the|every|each) (first|1st|last) (" WEEKDAY "|(" WORKING_DAY "))" END,
     NAMES_DATE | NAMES_WEEKDAY, take_position},
    {"(?:except|but not) (?:on |at )?" DAY_LIST, 0, take_skipped},
    {"(?:for )?(\\d{1,4}) times" END "(?! (?:a|per|each|every|daily)\\b)", NAMES_END, take_count},
    /* In "daily at 6 run for 20 minutes" the length is part of the text. */
    {"for (?:the next )?((?:\\d{1,3}|an?) (?:day|week|month)s?)" END, NAMES_END, take_span},
    {"(?:on |from )?(\\d{4})-(\\d\\d?)-(\\d\\d?)(?:t(?=\\d)|" END ")", NAMES_DATE, take_iso_date},
    {"(?:on |from )?(?:the )?(\\d\\d?)" ORDINAL "? (?:of )?" MONTH YEAR END, NAMES_DATE,
     take_day_month},
    {"(?:on |from )?" MONTH " (\\d\\d?)" ORDINAL "?" YEAR END "(?!:| ?[ap]m)", NAMES_DATE,
     take_month_day},
    {"(?:on )?(?:the )?(\\d\\d?)" ORDINAL " of (?:every|each) month" END, NAMES_DATE | NAMES_REPEAT,
     take_monthly_day},
    {"(?:on )?the (\\d\\d?)" ORDINAL END, NAMES_DATE, take_day_month},
    {"(?:(the day after )?(tomorrow|today|tonight))" END, NAMES_DATE, take_near_day},
    {"(?:in |\\+ ?)" AMOUNT "(?:(?: and | )?" AMOUNT ")?", NAMES_DATE, take_length},
    {"next (week|month)" END, NAMES_DATE | NAMES_WEEKDAY, take_next},
    {"(?:(on|from|next|this|every other|every|each) )?" DAY_LIST, NAMES_WEEKDAY, take_weekdays},
    {"(this|in the|every|at) (morning|afternoon|evening|night)" END, NAMES_PART_OF_DAY,
     take_part_of_day},
    /* After the clock, "night cream" and "morning pills" are text. */
    {"()(morning|afternoon|evening|night)" END, NAMES_PART_OF_DAY | NAMES_CLOCK, take_part_of_day},
    {"(?:at )?(\\d\\d?)(?=[:.h]\\d\\d| ?[ap]\\.?m)(?:[:.h](\\d\\d)(?::\\d\\d(?:\\.\\d+)?)?)?"
     "(?: ?([ap])\\.?m\\.?)?(z|[+-]\\d\\d:?\\d\\d)?" END,
     NAMES_CLOCK, take_clock},
    {"at (\\d\\d?)(?:h| o['’]?clock)?" END "(?![:.]\\d)", NAMES_CLOCK, take_hour},
    {"(?:at )?(noon|midday|midnight)" END, NAMES_CLOCK, take_noon},
    {"(?:on )?(hourly|daily|weekdays|weekly|fortnightly|monthly|quarterly|yearly|every (?:\\d{1,3} "
     "?|other )?"
     "(?:weekday|fortnight|quarter|years?|" UNIT "))(?<!y second)" END,
     NAMES_REPEAT, take_repeat},
};

static int already_named(const TimeWords *words)
{
    if (words->ms_ahead && words->is_loose)
        return ~(NAMES_REPEAT | (*words->repeat ? NAMES_END : 0));
    return (words->day || words->has_days_ahead || words->is_relative ? NAMES_DATE : 0) |
           (*words->until || words->count ? NAMES_END : 0) | (words->weekdays ? NAMES_WEEKDAY : 0) |
           (words->has_clock ? NAMES_CLOCK : 0) | (*words->repeat ? NAMES_REPEAT : 0) |
           (words->usual_hour ? NAMES_PART_OF_DAY : 0);
}

/* Returns the phrase's length, or 0. */
static size_t read_phrase(const char *text, TimeWords *words)
{
    static GRegex *compiled[G_N_ELEMENTS(phrases)];
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        if (g_once_init_enter(&compiled[i]))
            g_once_init_leave(&compiled[i],
                              g_regex_new(phrases[i].pattern, G_REGEX_ANCHORED, 0, NULL));
        g_autoptr(GMatchInfo) match = NULL;
        if ((phrases[i].names & already_named(words)) ||
            !g_regex_match(compiled[i], text, 0, &match))
            continue;
        g_auto(GStrv) found = g_match_info_fetch_all(match);
        const char *groups[MAX_GROUPS];
        for (guint group = 0; group < MAX_GROUPS; group++)
            groups[group] = group < g_strv_length(found) ? found[group] : "";
        /* In "tomorrow book the van for 3 days" there is nothing to end. */
        if (phrases[i].names == NAMES_END && !*words->repeat)
            continue;
        phrases[i].take(words, groups);
        words->has_at |= g_str_has_prefix(text, "at ");
        return strlen(found[0]);
    }
    return 0;
}

/* "until Friday", "until Friday 5 March", "until 18:00". Returns its length, or 0. */
static size_t read_until(const char *text, TimeWords *words)
{
    size_t start = g_str_has_prefix(text, "until ") || g_str_has_prefix(text, "till ")
                       ? strcspn(text, " ") + 1
                       : 0;
    TimeWords last = {0};
    size_t length =
        start && !(already_named(words) & NAMES_END) ? read_phrase(text + start, &last) : 0;
    if (length && last.weekdays && text[start + length] == ' ') {
        size_t more = read_phrase(text + start + length + 1, &last);
        length += last.day ? more + 1 : 0;
    }
    if (!length || length >= sizeof words->until || *last.repeat)
        return 0;
    g_strlcpy(words->until, text + start, length + 1);
    return start + length;
}

const char *time_words_read(const char *text, TimeWords *words)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    size_t done = 0;
    size_t length = 0;
    do {
        done += strspn(lower + done, " ,");
        length = read_until(lower + done, words);
        length = length ? length : read_phrase(lower + done, words);
        done += length;
    } while (length);
    return text + done;
}

#define DAY_WORD "(?:" WEEKDAY "|" WORKING_DAY "|weekend|tomorrow)s?"
#define PERIOD "(?:minute|hour|day|night|morning|evening|week|fortnight|month|quarter|year)s?"
#define JOINING "until|till|through|except|excluding|but not|starting|between|and|or|&"

/* An hour or a day that was not read would be guessed, although the text may name it. */
static bool names_what_is_missing(const char *text, const TimeWords *words)
{
    static const char hour[] =
        "\\b\\d\\d?(?:[:h]\\d\\d|ish| ?[ap]\\.?m)" END "|\\bo['’]?clock|^\\d\\d? ?[-–] ?\\d\\d?\\b"
        "|\\b(?:half past|quarter (?:past|to)|first thing|in the (?:morning|afternoon|evening))"
        "|\\b(?:at|around|by|before|after) (?:\\d\\d?|(?:half|one|two|three|four|five|six|seven|"
        "eight|nine|ten|eleven|twelve|noon|midnight|breakfast|lunch|dinner|bed)(?: ?time)?)" END;
    static const char day[] =
        "(?<!for |about |until )\\b(?:tomorrow|tmrw?|next (?:week|month)|(?=\\w+day)" WEEKDAY
        "|the \\d\\d?" ORDINAL "|\\d\\d?" ORDINAL "? (?:of )?" MONTH "|" MONTH " \\d\\d?" ORDINAL
        "?"
        "|in \\w+ (?:day|week|month)s?|(?:on|this|next) " WEEKDAY "|^mon)" END;
    bool has_day = words->day || words->weekdays || words->has_days_ahead;
    return !words->ms_ahead &&
           ((!words->has_clock && g_regex_match_simple(hour, text, G_REGEX_CASELESS, 0)) ||
            (!has_day && g_regex_match_simple(day, text, G_REGEX_CASELESS, 0)));
}

/* Any word may be a day or an hour in another language. So a missing one is guessed only where
 * nothing hints at such a language, or where the text has no word to spare. */
static bool may_name_what_is_missing(const char *text, const TimeWords *words)
{
    bool has_day = words->day || words->weekdays || words->has_days_ahead || *words->repeat;
    if (words->ms_ahead || (has_day && words->has_clock))
        return false;
    /* A name, as in "call Inês", hints at nothing. */
    if (g_regex_match_simple("(?<!\\pL)[a-z]*(?![a-z])[\\p{Ll}\\p{Lo}]", text, 0, 0))
        return true;
    if (!words->has_clock)
        return strpbrk(text, G_CSET_DIGITS) != NULL;
    static const char english[] = "^(?:ask|book|bring|buy|call|check|email|feed|get|go|leave|make|"
                                  "meet|pay|phone|pick|put|send|take|tell|text|turn|water) "
                                  "|\\b(?:the|my|with|about|and|up|out|off)\\b";
    return !words->has_at && !words->usual_hour && strchr(text, ' ') &&
           !g_regex_match_simple(english, text, G_REGEX_CASELESS, 0);
}

bool time_words_are_left(const char *text, const TimeWords *words, bool follows_time,
                         bool precedes_time)
{
    static const char anywhere[] =
        "\\b(?:every|each) (?:\\w+ )?(?:" DAY_WORD "|" PERIOD ")" END "|\\bon \\d+/\\d+"
        "|\\b(?:once|twice|\\w+ times) (?:(?:a|per) " PERIOD "|daily|weekly)" END
        "|\\b(?:of|in) the month\\b";
    static const char first[] =
        "^(?:(?:" JOINING ") |for \\d+ " PERIOD END
        "|\\d+/\\d+|(?:to|at|from) \\d|\\d\\d?(?::\\d\\d| ?[ap]m)" END
        "|(?:next|this|last) (?:" PERIOD "|" DAY_WORD ")" END "|(?:on )?" DAY_WORD " at \\d"
        "|(?:in|of) " MONTH END "|" POSITION " " DAY_WORD END ")";
    static const char last[] = "(?:^| )(?:" JOINING "|every|each|before|after|from|" POSITION
                               "|(?:\\d|[ap]m|" DAY_WORD ") to)$";
    return g_regex_match_simple(anywhere, text, G_REGEX_CASELESS, 0) ||
           names_what_is_missing(text, words) || may_name_what_is_missing(text, words) ||
           (*words->repeat && g_regex_match_simple("\\b(?:until|till|except|starting)\\b", text,
                                                   G_REGEX_CASELESS, 0)) ||
           (follows_time && g_regex_match_simple(first, text, G_REGEX_CASELESS, 0)) ||
           (precedes_time && g_regex_match_simple(last, text, G_REGEX_CASELESS, 0));
}
