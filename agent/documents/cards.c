#include "documents/cards.h"

#include "base/encoding.h"
#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

#define MAX_START_BYTES 64

static const char *const left_out[] = {
    "BEGIN", "CALSCALE", "CLASS", "CREATED",  "DTSTAMP", "END",    "KEY", "LAST-MODIFIED", "LOGO",
    "PHOTO", "PRODID",   "REV",   "SEQUENCE", "SOUND",   "TRANSP", "UID", "VERSION",       NULL};
static const char *const labels[][2] = {
    {"ADR", "Address"},
    {"BDAY", "Birthday"},
    {"DTEND", "End"},
    {"DTSTART", "Start"},
    {"EXDATE", "Except"},
    {"FN", "Name"},
    {"N", "Surname, given name"},
    {"RECURRENCE-ID", "In place of"},
    {"RRULE", "Repeats"},
    {"TEL", "Phone"},
    {"X-ABLABEL", "Label"},
    {"X-WR-CALNAME", "Calendar"},
};

bool cards_are(const char *text)
{
    g_autofree char *start = g_strndup(text, MAX_START_BYTES);
    return g_regex_match_simple("^\\s*BEGIN:V(CARD|CALENDAR)\\s", start,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Phones write names outside ASCII as =C3=A9. */
static char *from_quoted_printable(const char *value, const char *charset)
{
    g_autofree char *safe = pattern_replace("%", G_REGEX_RAW, value, "=25");
    g_autoptr(GBytes) bytes = g_uri_unescape_bytes(g_strdelimit(safe, "=", '%'), -1, NULL, NULL);
    char *text = bytes ? encoding_decode(bytes, charset, NULL) : NULL;
    return text ? text : g_strdup(value);
}

static void append_value(GString *text, const char *value, bool has_parts)
{
    for (size_t start = text->len; *value; value++) {
        if (*value == '\\' && value[1]) {
            value++;
            g_string_append_c(text, *value == 'n' || *value == 'N' ? '\n' : *value);
        } else if (*value != ';' || !has_parts) {
            g_string_append_c(text, *value);
        } else if (text->len > start && value[1] && value[1] != ';') {
            g_string_append(text, ", ");
        }
    }
}

/* 20270105T090000Z as 2027-01-05 09:00 UTC. */
static void append_times(GString *text, const char *value)
{
    g_auto(GStrv) times = g_strsplit(value, ",", -1);
    for (char **time = times; *time; time++) {
        const char *at = *time;
        g_string_append(text, time == times ? "" : ", ");
        if (strspn(at, "0123456789") != strlen("YYYYMMDD")) {
            g_string_append(text, at);
            continue;
        }
        g_string_append_printf(text, "%.4s-%.2s-%.2s", at, at + 4, at + 6);
        if (at[8] == 'T' && strspn(at + 9, "0123456789") == strlen("HHMMSS"))
            g_string_append_printf(text, " %.2s:%.2s%s", at + 9, at + 11, at[15] ? " UTC" : "");
    }
}

static const char *label_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (text_is(name, labels[i][0]))
            return labels[i][1];
    return g_str_has_prefix(name, "X-") || g_strv_contains(left_out, name) ? NULL : name;
}

static bool is_among(const char *name, const char *spaced_names)
{
    g_autofree char *spaced = g_strdup_printf(" %s ", name);
    return strstr(spaced_names, spaced);
}

static void append_property(GString *text, char *head, const char *raw_value)
{
    g_auto(GStrv) parts = g_strsplit(head, ";", -1);
    const char *dot = strrchr(parts[0], '.');
    g_autofree char *name = g_ascii_strup(dot ? dot + 1 : parts[0], -1);
    g_autofree char *upper_head = g_ascii_strup(head, -1);
    const char *label = label_of(name), *charset = NULL;
    if (!label || !*label || !*raw_value || strstr(upper_head, "ENCODING=B"))
        return;
    g_autoptr(GString) remarks = g_string_new(NULL);
    for (char **part = parts + 1; *part; part++) {
        char *equals = strchr(*part, '=');
        g_autofree char *key = g_ascii_strup(*part, equals ? equals - *part : 0);
        if (equals && text_is(key, "CHARSET"))
            charset = equals + 1;
        else if (!equals || is_among(key, " TYPE TZID CN PARTSTAT "))
            g_string_append_printf(remarks, ", %s", equals ? equals + 1 : *part);
    }
    if (text_is(name, "DTEND") && strlen(raw_value) == strlen("YYYYMMDD"))
        g_string_append(remarks, ", not included");
    g_autofree char *value = strstr(upper_head, "QUOTED-PRINTABLE")
                                 ? from_quoted_printable(raw_value, charset)
                                 : g_strdup(raw_value);
    g_autofree char *rest = g_ascii_strdown(label + 1, -1);
    g_string_append_printf(text, "%c%s: ", *label, rest);
    if (is_among(name, " DTSTART DTEND DUE EXDATE RDATE RECURRENCE-ID BDAY ANNIVERSARY "))
        append_times(text, value);
    else
        append_value(text, value, is_among(name, " N ADR ORG "));
    if (remarks->len)
        g_string_append_printf(text, " (%s)", remarks->str + strlen(", "));
    g_string_append_c(text, '\n');
}

/* The first colon outside quotes, or NULL. */
static char *find_colon(char *line)
{
    for (bool is_quoted = false; *line; line++) {
        is_quoted ^= *line == '"';
        if (*line == ':' && !is_quoted)
            return line;
    }
    return NULL;
}

static char *unfolded_text(GBytes *bytes, const char *text, const char *charset)
{
    g_autofree char *raw = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    bool is_wide = strlen(raw) < g_bytes_get_size(bytes);
    char *joined = pattern_replace("(\\r\\n?|\\n)[ \\t]|=(?1)(?==[0-9A-F]{2})",
                                   G_REGEX_RAW | G_REGEX_CASELESS, is_wide ? text : raw, "");
    g_autoptr(GBytes) joined_bytes = g_bytes_new_take(joined, strlen(joined));
    char *unfolded = encoding_decode(joined_bytes, is_wide ? "UTF-8" : charset, NULL);
    return unfolded ? unfolded : g_strdup(text);
}

char *cards_text(GBytes *bytes, const char *decoded, const char *charset)
{
    g_autofree char *unfolded = unfolded_text(bytes, decoded, charset);
    /* So that the model does not write this form back into the file. */
    g_autoptr(GString) text = g_string_new("(A summary of vCard or iCalendar data.)\n");
    bool is_skipping = false;
    for (char *rest = unfolded, *line; (line = strsep(&rest, "\n"));) {
        char *colon = find_colon(g_strchomp(line));
        if (!colon || colon == line)
            continue;
        *colon = '\0';
        bool begins = g_ascii_strcasecmp(line, "BEGIN") == 0;
        g_autofree char *block = g_ascii_strup(colon + 1, -1);
        if (is_among(block, " VTIMEZONE VALARM "))
            is_skipping = begins;
        else if (begins && !is_skipping && !g_str_has_suffix(text->str, "\n\n"))
            g_string_append_c(text, '\n');
        else if (!is_skipping)
            append_property(text, line, colon + 1);
    }
    return text_from_bytes(text->str, text->len);
}
