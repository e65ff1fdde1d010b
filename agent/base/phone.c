#include "base/phone.h"

#include <stdbool.h>
#include <string.h>

/* Where mobile numbers changed length, accounts keep the form they registered with. Each row
 * rewrites an older form to today's, and back. The first digits keep landlines out. */
static const struct {
    const char *country, *old_form, *to_current, *current_form, *to_old;
} renumberings[] = {
    {"55", "^55(\\d\\d)([6-9]\\d{7})$", "55\\g<1>9\\2", "^55(\\d\\d)9([6-9]\\d{7})$", "55\\1\\2"},
    {"52", "^521(\\d{10})$", "52\\1", "^52(\\d{10})$", "521\\1"},
    {"54", "^54([1-3]\\d{9})$", "549\\1", "^549([1-3]\\d{9})$", "54\\1"},
    {"225", "^225([04-9][0-3]\\d{6})$", "22501\\1", "^22501([04-9][0-3]\\d{6})$", "225\\1"},
    {"225", "^225([04-9][4-6]\\d{6})$", "22505\\1", "^22505([04-9][4-6]\\d{6})$", "225\\1"},
    {"225", "^225([04-9][7-9]\\d{6})$", "22507\\1", "^22507([04-9][7-9]\\d{6})$", "225\\1"},
    {"229", "^229([4-69]\\d{7})$", "22901\\1", "^22901([4-69]\\d{7})$", "229\\1"},
    {"237", "^237([5-9]\\d{7})$", "2376\\1", "^2376([5-9]\\d{7})$", "237\\1"},
};

/* NULL when no row applies. */
static char *renumber(const char *digits, bool to_current)
{
    for (size_t i = 0; i < G_N_ELEMENTS(renumberings); i++) {
        if (!g_str_has_prefix(digits, renumberings[i].country))
            continue;
        g_autoptr(GRegex) form = g_regex_new(
            to_current ? renumberings[i].old_form : renumberings[i].current_form, 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(form, digits, 0, &match))
            return g_match_info_expand_references(
                match, to_current ? renumberings[i].to_current : renumberings[i].to_old, NULL);
    }
    return NULL;
}

/* Numbers copied from a phone carry direction marks, odd dashes and unbreakable spaces. */
static bool is_filler(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return g_unichar_isspace(character) || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_DASH_PUNCTUATION ||
           (character < 0x80 && strchr("()./", (int)character));
}

char *phone_key(const char *typed)
{
    if (!g_utf8_validate(typed, -1, NULL))
        return NULL;
    /* No number begins with a dash, but the id of a Telegram group does. */
    if (*typed == '-')
        return NULL;
    g_autoptr(GString) text = g_string_new(typed);
    g_string_replace(text, "(0)", "", 1);
    g_string_replace(text, "@c.us", "", 1);
    g_autoptr(GString) digits = g_string_new(NULL);
    for (const char *at = text->str; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isdigit(character))
            g_string_append_c(digits, (char)('0' + g_unichar_digit_value(character)));
        else if (!is_filler(character) && (character != '+' || digits->len))
            return NULL;
    }
    if (g_str_has_prefix(digits->str, "00"))
        g_string_erase(digits, 0, 2);
    if (digits->len < 7 || digits->len > 15 || digits->str[0] == '0')
        return NULL;
    char *current = renumber(digits->str, true);
    return current ? current : g_strdup(digits->str);
}

GStrv phone_forms(const char *key)
{
    GStrv forms = g_new0(char *, 3);
    forms[0] = g_strdup(key);
    forms[1] = renumber(key, false);
    return forms;
}
