#include "base/text.h"

#include <sodium.h>
#include <string.h>

#define ELLIPSIS "…"
#define MAX_BULLET_BYTES 800

bool text_is(const char *text, const char *other)
{
    return g_strcmp0(text, other) == 0;
}

bool text_is_yes(const char *text)
{
    return text && g_regex_match_simple("^(1|true|yes|on)$", text, G_REGEX_CASELESS, 0);
}

void text_replace(char **slot, const char *text)
{
    char *copy = g_strdup(text);
    g_free(*slot);
    *slot = copy;
}

char *text_take(GString **string)
{
    return g_string_free(g_steal_pointer(string), false);
}

void text_append_item(GString *list, const char *separator, const char *item)
{
    g_string_append(g_string_append(list, list->len ? separator : ""), item);
}

static char *with_unix_lines(const char *text)
{
    GString *result = g_string_sized_new(strlen(text));
    for (const char *end; (end = strchr(text, '\r')); text = end + 1) {
        g_string_append_len(result, text, end - text);
        if (end[1] != '\n')
            g_string_append_c(result, '\n');
    }
    g_string_append(result, text);
    return g_string_free(result, false);
}

char *text_from_utf8(const char *valid)
{
    return with_unix_lines(g_str_has_prefix(valid, "\uFEFF") ? valid + strlen("\uFEFF") : valid);
}

char *text_from_bytes(const char *bytes, size_t length)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)length);
    return text_from_utf8(valid);
}

char *text_clip(const char *text, size_t max_bytes)
{
    if (strnlen(text, max_bytes + 1) <= max_bytes)
        return g_strdup(text);
    size_t length = max_bytes - MIN(max_bytes, strlen(ELLIPSIS));
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    return g_strdup_printf("%.*s" ELLIPSIS, (int)length, text);
}

char *text_one_line(const char *text, size_t max_bytes)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = valid; *at && line->len <= max_bytes + 1; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isspace(character) && !g_unichar_iscntrl(character))
            g_string_append_unichar(line, character);
        else if (line->len && line->str[line->len - 1] != ' ')
            g_string_append_c(line, ' ');
    }
    return text_clip(g_strchomp(line->str), max_bytes);
}

/* A character at a time: g_utf8_normalize() sorts a run of marks, in quadratic time. */
char *text_fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *lower = g_utf8_casefold(valid, -1);
    GString *folded = g_string_sized_new(strlen(lower));
    for (const char *at = lower; *at; at = g_utf8_next_char(at)) {
        gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
        size_t count =
            g_unichar_fully_decompose(g_utf8_get_char(at), true, parts, G_N_ELEMENTS(parts));
        for (size_t i = 0; i < count; i++)
            if (g_unichar_type(parts[i]) != G_UNICODE_NON_SPACING_MARK &&
                !g_unichar_combining_class(parts[i]))
                g_string_append_unichar(folded, parts[i]);
    }
    return g_string_free(folded, false);
}

static size_t edit_distance(const char *from, const char *to)
{
    size_t length = strlen(to);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t swap = diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
            size_t gap = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(swap, gap);
        }
    }
    return row[length];
}

static bool swaps_neighbours(const char *typed, const char *word)
{
    for (; *typed && g_ascii_tolower(*typed) == g_ascii_tolower(*word); typed++)
        word++;
    return *typed && *word && g_ascii_tolower(typed[0]) == g_ascii_tolower(word[1]) &&
           g_ascii_tolower(typed[1]) == g_ascii_tolower(word[0]) &&
           g_ascii_strcasecmp(typed + 2, word + 2) == 0;
}

const char *text_nearest(const char *word, const char *const *candidates)
{
    const char *nearest = NULL;
    size_t best = strlen(word) > 4 ? 3 : 2;
    for (size_t length = strlen(word); *candidates; candidates++) {
        size_t other = strlen(*candidates);
        if (MAX(length, other) - MIN(length, other) >= best)
            continue;
        size_t distance =
            swaps_neighbours(word, *candidates) ? 1 : edit_distance(word, *candidates);
        if (distance < best) {
            best = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

/* Tokenizers pack about four letters in a token, but often give a digit, a sign or a character
 * of another script one of its own. */
#define UNITS_PER_TOKEN 8
static size_t token_units(char byte)
{
    if (g_ascii_isalpha(byte) || byte == ' ')
        return 2;
    if (g_ascii_isdigit(byte))
        return 8;
    return (byte & 0x80) ? 3 : 4;
}

size_t text_tokens(const char *text)
{
    size_t units = 0;
    for (; *text; text++)
        units += token_units(*text);
    return (units + UNITS_PER_TOKEN - 1) / UNITS_PER_TOKEN;
}

char *text_clip_tokens(const char *text, size_t max_tokens)
{
    size_t length = 0;
    for (size_t units = 0; text[length]; length++) {
        units += token_units(text[length]);
        if (units > max_tokens * UNITS_PER_TOKEN)
            break;
    }
    return text_clip(text, length);
}

/* Markdown trims the ends of lines, and makes one blank line of many. */
static bool is_space_at_risk(const char *text, const char *at)
{
    bool starts_line = at == text || at[-1] == '\n';
    if (*at == '\n')
        return at == text || !at[1] || (starts_line && at[1] == '\n');
    return g_ascii_isspace(*at) && (*at == '\r' || starts_line || !at[1] || at[1] == '\n');
}

char *text_as_markdown(const char *text)
{
    GString *escaped = g_string_new(NULL);
    const char *line = text;
    const char *after_number = line + strspn(line, "0123456789");
    for (const char *at = text; *at; at++) {
        bool starts_block = (at == line && strchr("-+=", *at)) ||
                            (at > line && at == after_number && strchr(".)", *at) &&
                             (!at[1] || g_ascii_isspace(at[1])));
        if (starts_block || strchr("\\`*_[]<>#~|&", *at))
            g_string_append_c(escaped, '\\');
        if (is_space_at_risk(text, at))
            g_string_append_printf(escaped, "&#%d;", *at);
        else
            g_string_append_c(escaped, *at);
        if (*at == '\n') {
            line = at + 1;
            after_number = line + strspn(line, "0123456789");
        }
    }
    return g_string_free(escaped, false);
}

void text_append_escaped(GString *markdown, const char *format, ...)
{
    va_list texts;
    va_start(texts, format);
    for (const char *slot; (slot = strstr(format, "%s")); format = slot + strlen("%s")) {
        g_autofree char *escaped = text_as_markdown(va_arg(texts, const char *));
        g_string_append(g_string_append_len(markdown, format, slot - format), escaped);
    }
    va_end(texts);
    g_string_append(markdown, format);
}

void text_append_bullet(GString *markdown, const char *format, ...)
{
    g_autofree char *plain = TEXT_FORMATTED(format);
    g_autofree char *line = text_one_line(plain, MAX_BULLET_BYTES);
    text_append_escaped(markdown, "- %s\n", line);
}

char *text_as_code_block(const char *text, const char *language)
{
    size_t longest_run = 2;
    for (const char *run = strchr(text, '`'); run; run = strchr(run, '`')) {
        size_t length = strspn(run, "`");
        longest_run = MAX(longest_run, length);
        run += length;
    }
    g_autofree char *fence = g_strnfill(longest_run + 1, '`');
    return g_strconcat(fence, language, "\n", text, g_str_has_suffix(text, "\n") ? "" : "\n", fence,
                       NULL);
}

char *text_reveal(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *shown = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        /* Emoji and several scripts need the two joiners. */
        bool is_ordinary = character == '\n' || character == '\t' || character == 0x200C ||
                           character == 0x200D || (at[0] == '\r' && at[1] == '\n');
        if (is_ordinary || g_unichar_isprint(character))
            g_string_append_unichar(shown, character);
        else
            g_string_append_printf(shown, "<U+%04X>", character);
    }
    return g_string_free(shown, false);
}

static char *to_hex(const unsigned char *bytes, size_t length)
{
    return sodium_bin2hex(g_malloc(length * 2 + 1), length * 2 + 1, bytes, length);
}

char *text_hash(const void *bytes, size_t length)
{
    unsigned char hash[crypto_generichash_BYTES];
    crypto_generichash(hash, sizeof hash, bytes, length, NULL, 0);
    return to_hex(hash, sizeof hash);
}

char *text_random_hex(size_t byte_count)
{
    g_autofree unsigned char *bytes = g_malloc(byte_count);
    randombytes_buf(bytes, byte_count);
    return to_hex(bytes, byte_count);
}
