#include "base/encoding.h"

#include "base/text.h"

#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#define WESTERN "windows-1252"
#define MARK "\uFEFF"
/* Below this, of 100, ICU has seen too little to tell one encoding from another. */
#define MIN_CONFIDENCE 25

G_DEFINE_AUTOPTR_CLEANUP_FUNC(UCharsetDetector, ucsdet_close)

/* Browsers read each of these as the superset that writers really use. */
static const char *const supersets[][2] = {
    {"us-ascii", WESTERN},  {"iso-8859-1", WESTERN}, {"iso-8859-9", "windows-1254"},
    {"gb2312", "gb18030"},  {"gbk", "gb18030"},      {"euc-kr", "windows-949"},
    {"utf-16", "utf-16le"},
};

typedef struct {
    char *name;
    char *text; /* With its byte order mark and its own line ends; NULL for binary data. */
} Decoded;

static void decoded_clear(Decoded *decoded)
{
    g_free(decoded->name);
    g_free(decoded->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decoded, decoded_clear)

static const char *icu_name(const char *label)
{
    UErrorCode status = U_ZERO_ERROR;
    return text_is_set(label) ? ucnv_getAlias(label, 0, &status) : NULL;
}

/* NULL for a label that ICU does not know. */
static const char *meaning_of(const char *label)
{
    const char *name = icu_name(label);
    for (size_t i = 0; name && i < G_N_ELEMENTS(supersets); i++)
        if (text_is(name, icu_name(supersets[i][0])))
            return supersets[i][1];
    return name ? label : NULL;
}

/* Text in a Western encoding hardly ever holds a well-formed character of UTF-8. */
static bool is_mostly_utf8(const char *data, int32_t size)
{
    int balance = 0;
    for (const char *at = data, *end = data + size; at < end;) {
        gunichar character = g_utf8_get_char_validated(at, end - at);
        bool is_stray = !g_unichar_validate(character);
        balance += is_stray ? -1 : character >= 0x80;
        at = is_stray ? at + 1 : g_utf8_next_char(at);
    }
    return balance >= 0;
}

static const char *detect(const char *data, int32_t size)
{
    UErrorCode status = U_ZERO_ERROR;
    g_autoptr(UCharsetDetector) detector = ucsdet_open(&status);
    ucsdet_setText(detector, data, size, &status);
    int32_t count = 0;
    const UCharsetMatch **matches = ucsdet_detectAll(detector, &count, &status);
    const char *best = NULL;
    for (int i = 0; i < count && ucsdet_getConfidence(matches[i], &status) >= MIN_CONFIDENCE; i++) {
        const char *name = ucsdet_getName(matches[i], &status);
        /* A stray byte must not garble UTF-8, and much binary data passes for UTF-32. */
        if (text_is(name, "UTF-8") || (!best && !g_str_has_prefix(name, "UTF-32")))
            best = meaning_of(name);
    }
    best = best ? best : WESTERN;
    /* ICU wants ten good characters for each stray byte, which a short file does not have. */
    bool is_one_byte = g_str_has_prefix(best, "windows-125") || g_str_has_prefix(best, "ISO-8859");
    return is_one_byte && !memchr(data, '\0', (size_t)size) && is_mostly_utf8(data, size) ? "UTF-8"
                                                                                          : best;
}

static char *encoding_of(const char *data, int32_t size, const char *label)
{
    UErrorCode status = U_ZERO_ERROR;
    const char *name = ucnv_detectUnicodeSignature(data, size, NULL, &status);
    if (name && g_str_has_prefix(name, "UTF-") && !text_is(name, "UTF-7"))
        return g_strdup(name);
    if ((name = meaning_of(label)))
        return g_strdup(name);
    return g_strdup(g_utf8_validate(data, size, NULL) ? "UTF-8" : detect(data, size));
}

/* Puts a substitute for what cannot be converted. */
static GString *convert(const char *to, const char *from, const char *data, size_t size)
{
    UErrorCode status = U_ZERO_ERROR;
    GString *result = g_string_sized_new(4 * size + 8);
    int32_t length = ucnv_convert(to, from, result->str, (int32_t)MIN(4 * size + 8, G_MAXINT32),
                                  data, (int32_t)size, &status);
    return g_string_set_size(result, U_SUCCESS(status) ? (size_t)length : 0);
}

static Decoded decode(GBytes *bytes, const char *label)
{
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    const char *data = size ? g_bytes_get_data(bytes, NULL) : "";
    char *name = encoding_of(data, (int32_t)size, label);
    g_autoptr(GString) text = convert("UTF-8", name, data, size);
    bool is_text = strlen(text->str) == text->len && (text->len || !size);
    return (Decoded){name, is_text ? g_strdup(text->str) : NULL};
}

char *encoding_decode(GBytes *bytes, const char *label, GError **error)
{
    /* A search reads years of daily notes, and converting them would take most of its time. */
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (!label && size && g_utf8_validate(data, (gssize)size, NULL)) {
        g_autofree char *valid = g_strndup(data, size);
        return text_from_utf8(valid);
    }
    g_auto(Decoded) decoded = decode(bytes, label);
    if (decoded.text)
        return text_from_bytes(decoded.text, strlen(decoded.text));
    fail(error, "it holds NUL, so it is binary data (%zu bytes), not text",
         g_bytes_get_size(bytes));
    return NULL;
}

/* Lines at the start and the end that the edit left alone keep their own ends, even mixed ones. */
static GString *with_line_ends_of(const char *old, const char *edited)
{
    g_autofree char *text = text_from_bytes(edited, strlen(edited));
    const char *first_end = old + strcspn(old, "\r\n");
    const char *line_end = *first_end != '\r' ? "\n" : first_end[1] == '\n' ? "\r\n" : "\r";
    const char *head = g_str_has_prefix(old, MARK) ? old + strlen(MARK) : old;
    const char *tail = old + strlen(old), *from = text, *to = text + strlen(text);
    for (; *head && *from == (*head == '\r' ? '\n' : *head); from++)
        head += g_str_has_prefix(head, "\r\n") ? 2 : 1;
    for (; tail > head && to > from && to[-1] == (tail[-1] == '\r' ? '\n' : tail[-1]); to--)
        tail -= tail - head > 1 && tail[-2] == '\r' && tail[-1] == '\n' ? 2 : 1;
    GString *result = g_string_new_len(old, head - old);
    for (; from < to; from++)
        g_string_append_len(result, *from == '\n' ? line_end : from, *from == '\n' ? -1 : 1);
    return g_string_append(result, tail);
}

static bool check_readable(const Decoded *old, GBytes *original, const char *text, GError **error)
{
    /* ICU's two substitutes for bytes that mean nothing. */
    if (!original || (!strstr(text, "\uFFFD") && !strchr(text, '\x1a')))
        return true;
    g_autoptr(GBytes) again =
        g_string_free_to_bytes(convert(old->name, "UTF-8", old->text, strlen(old->text)));
    return g_bytes_equal(again, original) ||
           fail(error, "the file has bytes that are not valid %s, which an edit would destroy",
                old->name);
}

GBytes *encoding_encode_like(const char *text, GBytes *original, GError **error)
{
    g_auto(Decoded) old = decode(original, NULL);
    if (!text_is_set(old.text))
        return g_bytes_new(text, strlen(text));
    if (!check_readable(&old, original, text, error))
        return NULL;
    g_autoptr(GString) wanted = with_line_ends_of(old.text, text);
    g_autoptr(GString) bytes = convert(old.name, "UTF-8", wanted->str, wanted->len);
    g_autoptr(GString) back = convert("UTF-8", old.name, bytes->str, bytes->len);
    if (g_string_equal(back, wanted))
        return g_string_free_to_bytes(g_steal_pointer(&bytes));
    const char *lost = wanted->str;
    for (const char *kept = back->str; *kept && g_utf8_get_char(kept) == g_utf8_get_char(lost);
         kept = g_utf8_next_char(kept))
        lost = g_utf8_next_char(lost);
    fail(error, "the file is in %s, which has no \"%.*s\". Leave that out, or save it as UTF-8",
         old.name, (int)(g_utf8_next_char(lost) - lost), lost);
    return NULL;
}
