#include "base/text.h"
#include "channels/channel.h"
#include "markup/markup.h"
#include "markup/split.h"

#include "table.h"

#include <string.h>

#define WHATSAPP MARKUP_WHATSAPP
#define HTML MARKUP_TELEGRAM_HTML
#define PLAIN MARKUP_PLAIN

typedef struct {
    const char *name;
    Markup markup;
    const char *markdown;
    const char *parts; /* Joined by ¶. */
    size_t max_units;
} Case;

static const Case cases[] = {
    {"empty", WHATSAPP, " \n\n", ""},
    {"styles", WHATSAPP, "**Friday** *at* ~~six~~ `ls`", "*Friday* _at_ ~six~ `ls`"},
    {"styles-html", HTML, "**a *b* c** `<&>`", "<b>a <i>b</i> c</b> <code>&lt;&amp;&gt;</code>"},
    {"styles-plain", PLAIN, "# Plan\n**a** `b`", "Plan\n\na b"},
    {"bold-in-corner-brackets", HTML, "これは**「重要」**です", "これは<b>「重要」</b>です"},
    {"bold-before-full-width-colon", HTML, "**注意：**这是，**一。**二",
     "<b>注意：</b>这是，<b>一。</b>二"},
    {"bold-before-korean-particle", HTML, "**사과(apple)**는", "<b>사과(apple)</b>는"},
    {"italic-and-strike-in-quotes", HTML, "他说*“好”*了~~（旧）~~的",
     "他说<i>“好”</i>了<s>（旧）</s>的"},
    {"bold-beside-arabic-and-danda", HTML, "و**«نعم»**، **हाँ।**अब", "و<b>«نعم»</b>، <b>हाँ।</b>अब"},
    {"bold-label-without-space", WHATSAPP, "**Note:**bring it", "*Note:*bring it"},
    {"bold-code-beside-letters", HTML, "用**`ls`**看", "用<b><code>ls</code></b>看"},
    {"marks-in-code-stay", HTML, "`は**「a」**で`", "<code>は**「a」**で</code>"},
    {"style-per-line", WHATSAPP, "**a\nb**", "*a*\n*b*"},
    {"heading", WHATSAPP, "## The **big** plan\nGo.", "*The big plan*\n\nGo."},
    {"link", WHATSAPP, "[menu](https://a.test/x_y_?a=1&b=2)", "menu (https://a.test/x_y_?a=1&b=2)"},
    {"link-cannot-hide", HTML, "[https://bank.test](https://evil.test)",
     "https://bank.test (https://evil.test)"},
    {"link-cannot-reverse", PLAIN, "[a&#x202E;](https://b.test)", "a\uFFFD (https://b.test)"},
    {"link-once", PLAIN, "<https://a.test> [https://a.test](https://a.test)",
     "https://a.test https://a.test"},
    {"image", PLAIN, "![](https://a.test/i.png)", "https://a.test/i.png"},
    {"bold-address", WHATSAPP, "**https://a.test/_x_/y**.", "*https://a.test/_x_/y*."},
    {"table", WHATSAPP, "| Day | Who |\n|---|:-:|\n| Fri | Rui |\n| Sat | Inês |",
     "*Day · Who*\nFri · Rui\nSat · Inês"},
    {"short-table", PLAIN, "Days:\n|a|b|\n|-|-|\n|1|2|3|\n\nEnd", "Days:\n\na · b\n1 · 2|3\n\nEnd"},
    {"entities", PLAIN, "&amp; &eacute; &#8364; &#x1F600; &nope; &#xD800;",
     "& é € 😀 &nope; \uFFFD"},
    {"lists", PLAIN, "Buy:\n* a\n  * b\n* c\n\n3. x\n4. y",
     "Buy:\n\n- a\n  - b\n- c\n\n3. x\n4. y"},
    {"quote", WHATSAPP, "> a\n> b\n\nc", "> a\n> b\n\nc"},
    {"nine-levels-look-like-eight", PLAIN, ">>>>>>>>> a", "> > > > > > > > a"},
    {"code", WHATSAPP, "```c\n**a**\n\n\tb\n```\nc", "```\n**a**\n\n\tb\n```\n\nc"},
    {"code-cannot-end-early", WHATSAPP, "````\n```\n````", "```\n`\u200B``\n```"},
    {"html-is-text", HTML, "<b>a</b>", "&lt;b&gt;a&lt;/b&gt;"},
    {"terminal-controls", PLAIN, "a\033[2J\a&#27;\302\233b\tc", "a[2Jb\tc"},
    {"bad-utf8", PLAIN, "a\377b", "a\uFFFDb"},
    {"split-paragraphs", PLAIN, "one two\n\nthree\nfour five", "one two¶three\nfour five", 16},
    {"split-lines", PLAIN, "one two\nthree. four five", "one two¶three. four five", 16},
    {"split-sentences", PLAIN, "One two. Three four five", "One two.¶Three four five", 16},
    {"split-words", PLAIN, "one two three four", "one two¶three¶four", 8},
    {"split-emoji", PLAIN, "😀👍🏽😀", "😀¶👍🏽¶😀", 5},
    {"split-style", HTML, "**one two**", "<b>one</b>¶<b>two</b>", 5},
    {"split-counts-marks", WHATSAPP, "**one two**", "*one*¶*two*", 8},
    {"split-code", HTML, "```\nif a:\n  b\n```", "<pre>if a:</pre>¶<pre>  b</pre>", 6},
};

static const char *const as_typed[] = {
    "2*3*4 and x**2 + y**2 and (a)*(b)*(c)",
    "my_file_name and __init__.py",
    "https://a.test/_a_/*b*/~c~?d=1&copy;=2",
    "C:\\Users\\_old_\\.config and \\\\server\\share\\",
    "<b> a<b </b> <std::vector> <!-- c -->",
    "one\ntwo\n\nthree",
    "~/a or ~/b, ~5~",
    "src/**/*.c and lib/*.h and *.*",
    "handlers[0](event)",
    "[1]: https://a.test",
    "#1 fan",
};

static char *render(const char *markdown, Markup markup, size_t max_units)
{
    g_auto(GStrv) parts = markup_render(markdown, markup, max_units ? max_units : 4096);
    return g_strjoinv("¶", parts);
}

static void check_case(const void *data)
{
    const Case *row = data;
    g_autofree char *shown = render(row->markdown, row->markup, row->max_units);
    g_assert_cmpstr(shown, ==, row->parts);
}

static void leaves_as_typed(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(as_typed); i++) {
        check_case(&(Case){NULL, WHATSAPP, as_typed[i], as_typed[i]});
        check_case(&(Case){NULL, PLAIN, as_typed[i], as_typed[i]});
    }
}

static void table_has_32_columns(void)
{
    for (int columns = 32; columns <= 33; columns++) {
        g_autoptr(GString) table = g_string_new("|\n|");
        for (int i = 0; i < columns; i++)
            g_string_append(g_string_prepend(table, "|a"), "-|");
        g_autofree char *shown = render(table->str, PLAIN, 0);
        g_assert_true(columns == 32 ? g_str_has_prefix(shown, "a · a")
                                    : text_is(shown, table->str));
    }
}

typedef struct {
    const char *name, *channel;
    size_t max_units;
    bool has_attachment;
} PartLimit;

static const PartLimit part_limits[] = {
    {"whatsapp", "whatsapp", 4000},
    {"telegram", "telegram", 4096},
    {"telegram-caption", "telegram", 1024, true},
    {"cloud", "cloud", 4096},
    {"cloud-caption", "cloud", 1024, true},
};

static void check_part_limit(const void *data)
{
    const PartLimit *row = data;
    for (guint extra = 0; extra <= 1; extra++) {
        g_autofree char *letters = g_strnfill(row->max_units - 2 + extra, 'a');
        g_autofree char *text = g_strconcat("😀", letters, NULL);
        g_auto(GStrv) parts = channel_named(row->channel)->format(text, row->has_attachment);
        g_autofree char *joined = g_strjoinv("", parts);
        g_assert_cmpuint(g_strv_length(parts), ==, 1 + extra);
        g_assert_cmpstr(joined, ==, text);
    }
}

static char *random_text(void)
{
    static const char *const pieces[] = {
        "*", "_", "`", "```", "~", "\\", "[", "]", "(", ")", "<",  ">",  "&amp;", "#",        "|",
        "-", "+", "=", "1.",  "!", ":",  " ", " ", "a", "é", "\n", "\n", "\t",    "https://", "|-|",
    };
    GString *text = g_string_new(NULL);
    int word_at = g_test_rand_int_range(0, 14);
    for (int i = 0; i < 14; i++)
        g_string_append(
            text, i == word_at ? "x" : pieces[g_test_rand_int_range(0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

static void shows_quoted_text_exactly(void)
{
    for (int i = 0; i < 5000; i++) {
        g_autofree char *text = random_text();
        g_autofree char *escaped = text_as_markdown(text);
        check_case(&(Case){NULL, PLAIN, escaped, text});
        g_autofree char *lines = g_strconcat(text, "\n", NULL);
        g_autofree char *block = text_as_code_block(lines, "diff");
        check_case(&(Case){NULL, PLAIN, block, text});
    }
}

static void parts_fit(const char *markdown, size_t max_units)
{
    g_auto(GStrv) parts = markup_render(markdown, WHATSAPP, max_units);
    for (char **part = parts; *part; part++) {
        g_assert_true(g_utf8_validate(*part, -1, NULL));
        g_assert_cmpuint(split_units(*part), <=, max_units);
    }
}

static void survives_any_text(void)
{
    for (int i = 0; i < 5000; i++) {
        g_autofree char *text = random_text();
        parts_fit(text, 12);
    }
}

/* Quadratic work on any of these would not end within the suite's time. */
static void survives_huge_text(void)
{
    static const char *const repeated[] = {"a",   "> ",  "- ",    "*a ",   "[",   "[a](https://",
                                           "`a ", "\\a", "|-|\n", "www.a", "_a ", "**a** "};
    for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        while (text->len < 300000)
            g_string_append(text, repeated[i]);
        parts_fit(text->str, 4096);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/markup", cases, check_case);
    ADD_TABLE("/markup/part-limit", part_limits, check_part_limit);
    g_test_add_func("/markup/table-has-32-columns", table_has_32_columns);
    g_test_add_func("/markup/leaves-as-typed", leaves_as_typed);
    g_test_add_func("/markup/shows-quoted-text-exactly", shows_quoted_text_exactly);
    g_test_add_func("/markup/survives-any-text", survives_any_text);
    g_test_add_func("/markup/survives-huge-text", survives_huge_text);
    return g_test_run();
}
