#include "base/dotenv.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\f\r");
}

/* Returns the name that a line assigns, pointing *value past the equals sign; or NULL. */
static char *assigned_name(const char *line, const char **value)
{
    line = skip_spaces(line);
    if (g_str_has_prefix(line, "export ") || g_str_has_prefix(line, "export\t"))
        line = skip_spaces(line + strlen("export"));
    size_t length = strspn(line, NAME_CHARACTERS);
    const char *sign = skip_spaces(line + length);
    *value = sign + 1;
    return length && *sign == '=' ? g_strndup(line, length) : NULL;
}

static char *bare_value(const char *text)
{
    size_t length = 0;
    while (text[length] && !(g_ascii_isspace(text[length]) && text[length + 1] == '#'))
        length++;
    return g_strstrip(g_strndup(text, length));
}

/* NULL when a quote is left open. */
static char *parse_value(const char *text)
{
    /* Word processors and phones curl the quotes. */
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}};
    const char *at = skip_spaces(text);
    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++) {
        if (!g_str_has_prefix(at, quotes[i][0]))
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        for (at += strlen(quotes[i][0]); !g_str_has_prefix(at, quotes[i][1]); at++) {
            if (!*at)
                return NULL;
            if (i == 0 && *at == '\\' && (at[1] == '"' || at[1] == '\\'))
                at++;
            g_string_append_c(value, *at);
        }
        /* With more after the quote, as in `"a", "b"`, the quotes belong to the value. */
        at = skip_spaces(at + strlen(quotes[i][1]));
        return *at && *at != '#' ? bare_value(text) : text_take(&value);
    }
    return bare_value(text);
}

/* Text copied from a page has no-break spaces, as Google's app passwords do. */
static GStrv lines_of(const char *text)
{
    g_autofree char *plain = pattern_replace("\xC2\xA0", G_REGEX_RAW, text, " ");
    return g_strsplit(plain, "\n", -1);
}

GHashTable *dotenv_parse(const char *text, GError **error)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) lines = lines_of(text);
    for (size_t i = 0; lines[i]; i++) {
        const char *line = g_strstrip(lines[i]), *rest = NULL;
        if (!*line || *line == '#')
            continue;
        g_autofree char *name = assigned_name(line, &rest);
        char *value = name ? parse_value(rest) : NULL;
        if (!value) {
            /* The line may hold a key, so it is not quoted. */
            fail_as(error, ERROR_USAGE, "line %zu: %s%s", i + 1,
                    name ? name : "expected NAME=value",
                    name ? " has a quote that is never closed" : "");
            return NULL;
        }
        g_hash_table_insert(values, g_steal_pointer(&name), value);
    }
    return g_steal_pointer(&values);
}

static char *assignment(const char *name, const char *value)
{
    if (!value[strcspn(value, " \t\f#\"'\\")] && g_str_is_ascii(value))
        return g_strconcat(name, "=", value, NULL);
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    return g_strconcat(name, "=\"", escaped->str, "\"", NULL);
}

char *dotenv_set(const char *text, const char *name, const char *value)
{
    g_autofree char *line = assignment(name, value);
    g_auto(GStrv) lines = lines_of(text);
    char **live = NULL, **example = NULL;
    for (char **at = lines; *at; at++) {
        const char *rest = NULL;
        bool is_comment = **at == '#';
        g_autofree char *assigned = assigned_name(*at + is_comment, &rest);
        if (text_is(assigned, name))
            *(is_comment ? &example : &live) = at;
    }
    if (!live && !example)
        return g_strconcat(text, !*text || g_str_has_suffix(text, "\n") ? "" : "\n", line, "\n",
                           NULL);
    text_replace(live ? live : example, line);
    return g_strjoinv("\n", lines);
}
