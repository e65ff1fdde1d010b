#include "documents/html_text.h"

typedef struct {
    const char *name, *html, *text, *links;
} Case;

static const Case cases[] = {
    {"empty", "", ""},
    {"paragraphs", "<h2>Hi</h2><p>One\n  <b>bold</b>ly.<br>Two</p><p></p><p>3 &lt; 4 &euro;",
     "## Hi\n\nOne boldly.\nTwo\n\n3 < 4 €"},
    {"list", "<ul><li>a<li><p>b</p></li><li></li></ul>c", "- a\n- b\n\nc"},
    {"table", "<table><tr><th>Day<th>°C<tr><td>Mon<td> 17</table>", "Day | °C\nMon | 17"},
    {"empty-cells-keep-their-column",
     "<table><tr><th><th>am<th>pm<tr><td>Mon<td> "
     "<td>Rui<tr><td><td><tr><td>Tue<td>Ana<td></table>x",
     "| am | pm\nMon | | Rui\nTue | Ana\n\nx"},
    {"spaces-between-elements", "<b>a</b> <i>b</i>\n<span> </span>c<svg><path/></svg>d", "a b cd"},
    {"preformatted", "<pre>a\n  b</pre>c  d", "a\n  b\n\nc d"},
    {"code-is-not-text",
     "<style>p{}</style><script>w('</div>x')</script><!-- c --><p hidden>h</p>t", "t"},
    {"title-without-body", "<title>T</title><main>m</main>", "T\n\nm"},
    {"menus-come-last", "<nav>Menu</nav><p>Story</p>", "Story\n\nMenu"},
    {"declared-charset-is-spent", "<meta charset=shift_jis><p>日本語", "日本語"},
    {"links", "<a href='../x?a=1&amp;b#top'>X</a>, <a href=//other.example><img alt=Logo></a>",
     "X <https://example.org/x?a=1&b>, [Logo] <https://other.example/>",
     "https://example.org/x?a=1&b https://other.example/"},
    {"base", "<base href='https://cdn.example/d/'><a href='é f'>f</a>",
     "f <https://cdn.example/d/%C3%A9%20f>", "https://cdn.example/d/%C3%A9%20f"},
    {"not-links",
     "<a href='#a'>a</a> <a href=''>b</a> <a href='javascript:c.de'>c</a> "
     "<a href='mailto:d@example.org'>d</a><a href='/unlabelled'></a>",
     "a b c d"},
};

static void check_case(const void *data)
{
    const Case *row = data;
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = html_text(row->html, "https://example.org/a/b", links, NULL, NULL);
    g_assert_cmpstr(text, ==, row->text);
    g_ptr_array_add(links, NULL);
    g_autofree char *joined = g_strjoinv(" ", (char **)links->pdata);
    g_assert_cmpstr(joined, ==, row->links ? row->links : "");
}

static void check_deep_nesting(void)
{
    g_autoptr(GString) html = g_string_new(NULL);
    for (int i = 0; i < 50000; i++)
        g_string_append(html, "<div>");
    check_case(&(Case){NULL, g_string_append(html, "deep")->str, "deep"});
}

/* The parser is fed in pieces, whose ends fall inside characters, tags and scripts. */
static void check_long_page(void)
{
    g_autoptr(GString) html = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 20000; i++) {
        g_string_append_printf(html, "<div title='é'>日本😀%d&amp;</div><script>a<b;%*s</script>", i,
                               i % 97, "");
        g_string_append_printf(text, "%s日本😀%d&", i ? "\n" : "", i);
    }
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    g_autofree char *found = html_text(html->str, "https://example.org/", links, NULL, NULL);
    g_assert_true(g_str_equal(found, text->str));
}

static void check_many_links(void)
{
    g_autoptr(GString) html = g_string_new(NULL);
    for (int i = 1; i <= 10001; i++)
        g_string_append_printf(html, "<a href=%d>%d</a> ", i, i);
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = html_text(html->str, "https://example.org/", links, NULL, NULL);
    g_assert_cmpuint(links->len, ==, 10000);
    g_assert_true(g_str_has_suffix(text, "10000 <https://example.org/10000> 10001"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/html/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    g_test_add_func("/html/deep-nesting", check_deep_nesting);
    g_test_add_func("/html/long-page", check_long_page);
    g_test_add_func("/html/links-past-the-limit-are-plain-text", check_many_links);
    return g_test_run();
}
