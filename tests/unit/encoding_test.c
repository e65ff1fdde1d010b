#include "base/encoding.h"
#include "table.h"

#include <string.h>

#define BYTES(literal) literal, sizeof(literal) - 1

typedef struct {
    const char *name, *bytes;
    size_t size;
    const char *label, *text;
} Reading;

static const Reading readings[] = {
    {"empty", BYTES(""), NULL, ""},
    {"utf-8", BYTES("olá\r\n東京\r"), NULL, "olá\n東京\n"},
    {"utf-8-with-a-stray-byte", BYTES("Inês: купить молоко \xff"), NULL,
     "Inês: купить молоко \uFFFD"},
    {"short-utf-8-with-a-stray-byte", BYTES("pão\xa0"), NULL, "pão\uFFFD"},
    {"excel", BYTES("Jos\xe9 M\xfcller;\2001200"), NULL, "José Müller;€1200"},
    {"one-word", BYTES("caf\xe9"), NULL, "café"},
    {"two-words", BYTES("Espa\361a;Mu\361oz\n"), NULL, "España;Muñoz\n"},
    {"cyrillic",
     BYTES("\xea\xf3\xef\xe8\xf2\xfc \xec\xee\xeb\xee\xea\xee \xe8 \xf5\xeb\xe5\xe1 "
           "\xed\xe0 \xef\xf0\xe0\xe7\xe4\xed\xe8\xea \xef\xee \xe4\xee\xf0\xee\xe3\xe5"),
     NULL, "купить молоко и хлеб на праздник по дороге"},
    {"utf-16le", BYTES("\xff\xfe\xe9\0\xac\x20\r\0\n\0"), NULL, "é€\n"},
    {"utf-16be", BYTES("\xfe\xff\0\xe9"), NULL, "é"},
    {"mark-beats-label", BYTES("\uFEFFé"), "iso-8859-1", "é"},
    {"shift_jis", BYTES("\x87\x40"), "shift_jis", "①"},
    {"gb2312", BYTES("\xe9\x46"), "gb2312", "镕"},
    {"ks_c_5601-1987", BYTES("\xc7\xd1\x8c\x63"), "ks_c_5601-1987", "한똠"},
    {"euc-kr", BYTES("\x8c\x63"), "EUC-KR", "똠"},
    {"latin1", BYTES("\x80"), "latin1", "€"},
    {"unknown-label", BYTES("é"), "klingon", "é"},
    {"binary", BYTES("a\0b"), NULL, NULL},
};

static void check_reading(const void *data)
{
    const Reading *row = data;
    g_autoptr(GBytes) bytes = g_bytes_new(row->bytes, row->size);
    g_autofree char *text = encoding_decode(bytes, row->label, NULL);
    g_assert_cmpstr(text, ==, row->text);
}

typedef struct {
    const char *name, *before;
    size_t before_size;
    const char *text, *after;
    size_t after_size;
    const char *refusal;
} Edit;

static const Edit edits[] = {
    {"excel", BYTES("Jos\xe9;1\r\n"), "José;1\nInês;€2\n", BYTES("Jos\xe9;1\r\nIn\xeas;\2002\r\n")},
    {"utf-16", BYTES("\xff\xfe\xe9\0\r\0\n\0"), "é\n東\n",
     BYTES("\xff\xfe\xe9\0\r\0\n\0\x71\x67\r\0\n\0")},
    {"mark", BYTES("\uFEFFa\n"), "b\n", BYTES("\uFEFFb\n")},
    {"mixed-line-ends", BYTES("a\r\nb\nc\nd\r\ne\n"), "a\nb\nx\ny\nd\ne\n",
     BYTES("a\r\nb\nx\r\ny\nd\r\ne\n")},
    {"ascii-takes-anything", BYTES("a\n"), "a\n😀", BYTES("a\n😀")},
    {"binary-is-replaced", BYTES("a\0b"), "é", BYTES("é")},
    {"missing-character", BYTES("Jos\xe9\n"), "José\n東\n",
     .refusal = "windows-1252, which has no \"東\""},
    {"unreadable-bytes", BYTES("Inês: купить молоко \xff"), "Inês: купить молоко \uFFFD!",
     .refusal = "not valid UTF-8"},
};

static void check_edit(const void *data)
{
    const Edit *row = data;
    g_autoptr(GBytes) before = g_bytes_new(row->before, row->before_size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) after = encoding_encode_like(row->text, before, &error);
    g_autoptr(GBytes) wanted = g_bytes_new(row->after, row->after_size);
    if (row->refusal)
        g_assert_nonnull(strstr(error->message, row->refusal));
    else
        g_assert_true(g_bytes_equal(after, wanted));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/encoding/read", readings, check_reading);
    ADD_TABLE("/encoding/edit", edits, check_edit);
    return g_test_run();
}
