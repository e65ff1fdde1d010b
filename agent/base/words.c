#include "base/words.h"

#include "base/strv.h"
#include "base/text.h"

#include <libstemmer.h>
#include <string.h>

#define MAX_STEMMED_BYTES 40

/* English words that say nothing about a subject, as words_of() gives them. */
static const char filler[] =
    " a about again am an and ani are as at be been but by can could d did do doe for from had has "
    "have he hello her hey hi him his how i if in is it ll m me my no of ok okay on or our pleas "
    "re s she so t thank that the their them there these they this those to us ve was we were what "
    "when where which who whom whi will with would yes you your ";

static bool is_unspaced(gunichar character)
{
    if (character < 0x80)
        return false;
    GUnicodeScript script = g_unichar_get_script(character);
    return g_unichar_iswide(character) || script == G_UNICODE_SCRIPT_THAI ||
           script == G_UNICODE_SCRIPT_LAO || script == G_UNICODE_SCRIPT_KHMER ||
           script == G_UNICODE_SCRIPT_MYANMAR;
}

static bool is_in_word(gunichar character)
{
    return g_unichar_isalnum(character) || g_unichar_ismark(character);
}

/* A stemmer cannot be shared between threads. */
static struct sb_stemmer *stemmer(void)
{
    static GPrivate own = G_PRIVATE_INIT((GDestroyNotify)sb_stemmer_delete);
    if (!g_private_get(&own))
        g_private_set(&own, sb_stemmer_new("english", NULL));
    return g_private_get(&own);
}

/* Ends the word under way, if there is one, and cuts it to its stem. */
static void end_word(GString *words)
{
    const char *word = (const char *)memrchr(words->str, ' ', words->len) + 1;
    size_t start = (size_t)(word - words->str), length = words->len - start;
    if (length == 0)
        return;
    if (length > 2 && length < MAX_STEMMED_BYTES) {
        const sb_symbol *stem = sb_stemmer_stem(stemmer(), (const sb_symbol *)word, (int)length);
        g_string_append(g_string_truncate(words, start), (const char *)stem);
    }
    g_string_append_c(words, ' ');
}

/* This and the next take what they can from the start of the text, and return the rest. */
static const char *add_ascii(GString *words, const char *text)
{
    size_t start = words->len, length = 0;
    while (g_ascii_isalnum(text[length]))
        length++;
    char *room = g_string_set_size(words, start + length)->str + start;
    for (size_t i = 0; i < length; i++)
        room[i] = (char)(text[i] | ('a' - 'A')); /* Digits have that bit already. */
    return text + length;
}

/* Folding is slow, so only what needs it is folded: no ASCII, and no plain symbol. */
static const char *add_unicode(GString *words, const char *text)
{
    gunichar first = g_utf8_get_char_validated(text, -1), base = 0;
    if (g_unichar_validate(first) && !is_in_word(first) &&
        g_unichar_fully_decompose(first, true, &base, 1) == 1 && base == first) {
        end_word(words);
        return g_utf8_next_char(text);
    }
    size_t length = 0;
    while (text[length] & 0x80)
        length++;
    g_autofree char *stretch = g_strndup(text, length);
    g_autofree char *decomposed = text_fold(stretch);
    /* Folding takes Korean syllables apart. */
    g_autofree char *plain = g_utf8_normalize(decomposed, -1, G_NORMALIZE_NFC);
    for (const char *at = plain; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool stands_alone = !is_in_word(character) || is_unspaced(character);
        if (stands_alone)
            end_word(words);
        if (is_in_word(character))
            g_string_append_unichar(words, character);
        if (stands_alone)
            end_word(words);
    }
    return text + length;
}

char *words_of(const char *text)
{
    GString *words = g_string_append_c(g_string_sized_new(strlen(text) + 2), ' ');
    while (*text) {
        if (g_ascii_isalnum(*text)) {
            text = add_ascii(words, text);
        } else if (*text & 0x80) {
            text = add_unicode(words, text);
        } else {
            end_word(words);
            text++;
        }
    }
    end_word(words);
    return g_string_free(words, false);
}

static void add_terms(GPtrArray *terms, const char *chunk, guint max_terms, bool skips_filler)
{
    g_autofree char *words = words_of(chunk);
    g_auto(GStrv) list = g_strsplit(g_strstrip(words), " ", -1);
    bool follows_pair = false;
    for (char **word = list; *word && terms->len < max_terms; word++) {
        bool is_pair = word[1] && is_unspaced(g_utf8_get_char(word[0])) &&
                       is_unspaced(g_utf8_get_char(word[1]));
        g_autofree char *term = g_strconcat(" ", word[0], " ", is_pair ? word[1] : NULL, " ", NULL);
        if ((is_pair || !follows_pair) && !(skips_filler && strstr(filler, term)) &&
            !g_ptr_array_find_with_equal_func(terms, term, g_str_equal, NULL))
            g_ptr_array_add(terms, g_steal_pointer(&term));
        follows_pair = is_pair;
    }
}

static GStrv terms_of(const char *query, guint max_terms, bool skips_filler)
{
    GPtrArray *terms = g_ptr_array_new();
    g_autofree char *line = text_one_line(query, strlen(query) + 1);
    g_auto(GStrv) chunks = g_strsplit(line, " ", -1);
    for (char **chunk = chunks; *chunk && terms->len < max_terms; chunk++)
        add_terms(terms, *chunk, max_terms, skips_filler);
    return strv_take(terms);
}

GStrv words_terms(const char *query, guint max_terms)
{
    return terms_of(query, max_terms, false);
}

GStrv words_keywords(const char *query, guint max_terms)
{
    return terms_of(query, max_terms, true);
}

guint words_count(const char *text, GStrv terms)
{
    g_autofree char *words = words_of(text);
    guint count = 0;
    for (; *terms; terms++)
        count += strstr(words, *terms) != NULL;
    return count;
}

bool words_match_all(const char *text, GStrv terms)
{
    return words_count(text, terms) == g_strv_length(terms);
}
