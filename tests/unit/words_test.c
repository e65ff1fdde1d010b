#include "base/words.h"

typedef struct {
    const char *name, *query, *text;
    bool matches;
} Case;

static const Case cases[] = {
    {"case", "LISBON", "off to Lisbon!", true},
    {"accents-in-text", "ines cafe", "Inês, no café", true},
    {"accents-in-query", "São João", "sao joao", true},
    {"decomposed-accent", "café", "cafe\u0301", true},
    {"sharp-s", "strasse", "Hauptbahnhof, Straße 4", true},
    {"plural", "flights", "my flight", true},
    {"stems", "park box baby", "parked by the boxes with the babies", true},
    {"whole-words-only", "cat", "concatenate", false},
    {"double-s-is-no-plural", "pass", "pas", false},
    {"every-word", "door code", "the door", false},
    {"apostrophe", "don't", "I don’t know", true},
    {"search-syntax-is-text", "\"a\" OR b*", "a or b", true},
    {"cyrillic", "москва", "Это Москва.", true},
    {"chinese-word", "东京", "我下周去东京出差", true},
    {"chinese-character", "猫", "我的猫很胖", true},
    {"chinese-order", "东京", "京东的快递", false},
    {"katakana", "ラーメン", "昨日ラーメンを食べた", true},
    {"korean-with-particle", "서울", "내일 서울에서 만나요", true},
    {"thai", "กรุงเทพ", "ไปกรุงเทพพรุ่งนี้", true},
    {"latin-inside-cjk", "wifi", "酒店的WiFi密码", true},
    {"full-width-digits", "4417", "番号は４４１７です", true},
    {"bad-bytes", "milk", "\xff milk", true},
};

static void check_case(const void *data)
{
    const Case *row = data;
    g_auto(GStrv) terms = words_terms(row->query, 10);
    g_assert_nonnull(terms[0]);
    g_assert_cmpint(words_match_all(row->text, terms), ==, row->matches);
}

static void filler_is_no_keyword(void)
{
    g_auto(GStrv) terms = words_keywords("Thanks! Please, where does the dentist live?", 10);
    g_assert_cmpstrv(terms, ((const char *[]){" dentist ", " live ", NULL}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/words/match/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    g_test_add_func("/words/filler-is-no-keyword", filler_is_no_keyword);
    return g_test_run();
}
