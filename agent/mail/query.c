#include "mail/query.h"

#include "base/clock.h"
#include "base/pattern.h"
#include "base/text.h"
#include "mail/address.h"

#include <string.h>

#define MAX_QUERY_BYTES 500
#define TERM "(-?)(?:([A-Za-z_]+):(?!//) ?)?(?:[\"“]([^\"”]*)[\"”]?|(\\S+))"

void mail_query_free(MailQuery *query)
{
    mailimap_search_key_free(query->key);
    g_free(query->folder);
    g_free(query);
}

/* libetpan has no short way to make a key that takes no value. */
static ImapKey *bare_key(int type)
{
    ImapKey *key = mailimap_search_key_new_all();
    key->sk_type = type;
    return key;
}

MailQuery *mail_query_new(ImapKey *key)
{
    MailQuery query = {mailimap_search_key_new_multiple_empty(), true, .before = NEVER};
    mail_query_add(&query, bare_key(MAILIMAP_SEARCH_KEY_UNDELETED));
    if (key)
        mail_query_add(&query, key);
    return g_memdup2(&query, sizeof query);
}

void mail_query_add(MailQuery *query, ImapKey *key)
{
    mailimap_search_key_multiple_add(query->key, key);
}

static struct mailimap_date *date_of(int64_t time)
{
    g_autoptr(GDateTime) day = g_date_time_new_from_unix_utc(time / SECOND_MS);
    return mailimap_date_new(g_date_time_get_day_of_month(day), g_date_time_get_month(day),
                             g_date_time_get_year(day));
}

void mail_query_set_since(MailQuery *query, int64_t since)
{
    query->since = since;
    mail_query_add(query, mailimap_search_key_new_since(date_of(since - DAY_MS)));
}

static bool read_time(const char *typed, GTimeZone *zone, int64_t now, int64_t *time,
                      GError **error)
{
    g_autofree char *text = g_strstrip(g_strdelimit(g_ascii_strup(typed, -1), "/", '-'));
    if (text_is(text, "TODAY") || text_is(text, "YESTERDAY")) {
        *time = clock_days_on(now, text_is(text, "TODAY") ? 0 : -1, zone);
        return true;
    }
    if (g_regex_match_simple("^-?[0-9]{1,3} ?(H(OURS?)?|D(AYS?)?|W(EEKS?)?)( AGO)?$", text, 0, 0)) {
        char *unit = NULL;
        int64_t count = g_ascii_strtoll(text + (*text == '-'), &unit, 10);
        g_strchug(unit);
        *time = now - count * (*unit == 'H' ? HOUR_MS : *unit == 'D' ? DAY_MS : 7 * DAY_MS);
        return true;
    }
    size_t length = strlen(text);
    g_autofree char *whole = g_strconcat(text,
                                         length == 10   ? "T00:00:00"
                                         : length == 16 ? ":00"
                                                        : "",
                                         NULL);
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(whole, zone);
    if (!date || g_date_time_get_year(date) < 1971 || g_date_time_get_year(date) > 9000)
        return fail(error, "expected a date such as 2027-03-05, or today, yesterday, 12h or 7d");
    *time = g_date_time_to_unix(date) * SECOND_MS;
    return true;
}

static ImapKey *key_of_term(const char *field, const char *value, GError **error)
{
    static const struct {
        const char *field;
        ImapKey *(*make)(char *value);
    } fields[] = {
        {"", mailimap_search_key_new_text},     {"from", mailimap_search_key_new_from},
        {"to", mailimap_search_key_new_to},     {"cc", mailimap_search_key_new_cc},
        {"body", mailimap_search_key_new_body}, {"subject", mailimap_search_key_new_subject},
    };
    static const struct {
        const char *word;
        int type;
    } states[] = {
        {"unread", MAILIMAP_SEARCH_KEY_UNSEEN},
        {"read", MAILIMAP_SEARCH_KEY_SEEN},
        {"flagged", MAILIMAP_SEARCH_KEY_FLAGGED},
        {"starred", MAILIMAP_SEARCH_KEY_FLAGGED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (text_is(field, fields[i].field))
            return fields[i].make(strdup(value));
    for (size_t i = 0; i < G_N_ELEMENTS(states) && text_is(field, "is"); i++)
        if (g_ascii_strcasecmp(value, states[i].word) == 0)
            return bare_key(states[i].type);
    if (text_is(field, "has") && g_str_has_prefix(value, "attachment"))
        return mailimap_search_key_new_header(strdup("Content-Type"), strdup("multipart/mixed"));
    fail(error, "a search takes words, \"phrases\", -word, OR, from:, to:, cc:, subject:, "
                "is:unread, is:flagged, has:attachment, in:FOLDER, after:DATE and before:DATE "
                "(these three without a minus); "
                "put any other word with a colon in quotes");
    return NULL;
}

typedef struct {
    MailQuery *query;
    GTimeZone *zone;
    int64_t now;
    clistiter *last; /* The latest term, which an OR joins to the next. */
    bool is_after_or;
} Parser;

static bool add_bound(Parser *parser, bool is_before, const char *value, GError **error)
{
    int64_t time = 0;
    if (!read_time(value, parser->zone, parser->now, &time, error))
        return false;
    if (is_before) {
        parser->query->before = time;
        mail_query_add(parser->query, mailimap_search_key_new_before(date_of(time + 2 * DAY_MS)));
    } else {
        mail_query_set_since(parser->query, time);
    }
    return true;
}

static bool add_term(Parser *parser, const GMatchInfo *match, GError **error)
{
    MailQuery *query = parser->query;
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    g_autofree char *field = g_ascii_strdown(groups[2], -1);
    const char *value = groups[g_strv_length(groups) - 1];
    if (text_is(groups[0], "OR") || text_is(groups[0], "AND") || text_is(groups[0], "*")) {
        parser->is_after_or = text_is(groups[0], "OR") && parser->last;
        return true;
    }
    /* A folder or a date cannot be negated, and key_of_term() says what can. */
    bool is_negated = *groups[1];
    if (!is_negated && text_is(field, "in")) {
        text_replace(&query->folder, value);
        return true;
    }
    if (!is_negated &&
        (text_is(field, "before") || text_is(field, "after") || text_is(field, "since")))
        return add_bound(parser, *field == 'b', value, error);
    ImapKey *key = key_of_term(field, value, error);
    if (!key)
        return false;
    key = is_negated ? mailimap_search_key_new_not(key) : key;
    query->has_words |= !text_is(field, "is");
    if (parser->is_after_or) {
        parser->last->data = mailimap_search_key_new_or(parser->last->data, key);
    } else {
        mail_query_add(query, key);
        parser->last = clist_end(query->key->sk_data.sk_multiple);
    }
    parser->is_after_or = false;
    return true;
}

MailQuery *mail_query_parse(const char *text, bool is_unread, const char *since, GTimeZone *zone,
                            int64_t now, GError **error)
{
    text = text ? text : "";
    /* libetpan would send a line break as it is, and so end the command. */
    if (strlen(text) > MAX_QUERY_BYTES || mail_has_controls(text)) {
        fail(error, "a search must be one line of at most %d bytes", MAX_QUERY_BYTES);
        return NULL;
    }
    g_autoptr(MailQuery) query =
        mail_query_new(is_unread ? bare_key(MAILIMAP_SEARCH_KEY_UNSEEN) : NULL);
    query->is_ascii = g_str_is_ascii(text);
    Parser parser = {query, zone, now};
    if (text_is_set(since) && !add_bound(&parser, false, since, error))
        return NULL;
    PATTERN_EACH (match, TERM, 0, text)
        if (!add_term(&parser, match, error))
            return NULL;
    return g_steal_pointer(&query);
}
