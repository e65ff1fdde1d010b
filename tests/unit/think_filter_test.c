#include "engines/think_filter.h"

typedef struct {
    const char *name, *raw;
    const char *expected; /* NULL when it is raw. */
    const char *streamed; /* NULL when it is expected. */
    bool was_cut;
} Case;

static const Case cases[] = {
    {"plain", "Thursday at 4"},
    {"leading-block", "\n<think>\nher notes say…\n</think>\n\nThursday at 4", "Thursday at 4"},
    {"block-in-the-middle", "Thursday <thinking>or Friday?</thinking>at 4", "Thursday at 4"},
    {"two-blocks", "<think>a</think>b<thought>c</thought>d", "bd"},
    {"any-case", "<THINK>a</Think>b", "b"},
    {"brackets", "[THINK]a[/THINK]b", "b"},
    {"never-closed", "<think>she wants the door code", ""},
    {"never-closed-on-a-later-line", "Hi\n<think>she wants", "Hi\n"},
    {"cut-in-a-sentence", "Hi <think>she wants", "Hi ", .was_cut = true},
    {"code-in-reasoning", "<think>a ` b</think>c", "c"},
    {"opened-by-the-template", "she wants\n</think>\n\nHi", "Hi", "she wants\nHi"},
    {"opener-talked-about", "Models write <think> first, or <thought> instead."},
    {"closer-talked-about", "It ends with </think>, usually."},
    {"inline-code", "Use `<think>x</think>` for that"},
    {"fenced-code", "So:\n```\n<think>\nx\n</think>\n```"},
    {"lone-backtick-ends-with-its-line", "a`b\n<think>c</think>d", "a`b\nd"},
    {"other-tags", "a < b, <b>c</b>, [d] and <thin"},
};

static void collect(const char *piece, void *shown)
{
    g_assert_true(g_utf8_validate(piece, -1, NULL));
    g_string_append(shown, piece);
}

static void add_in_pieces(ThinkFilter *visible, const char *raw, glong size)
{
    glong length = g_utf8_strlen(raw, -1);
    for (glong at = 0; at < length; at += size) {
        g_autofree char *piece = g_utf8_substring(raw, at, MIN(at + size, length));
        think_filter_add(visible, piece);
    }
}

static void check_case(const void *data)
{
    const Case *row = data;
    const char *expected = row->expected ? row->expected : row->raw;
    for (glong size = 1; size <= g_utf8_strlen(row->raw, -1); size++) {
        g_autoptr(GString) shown = g_string_new(NULL);
        g_autoptr(ThinkFilter) visible = think_filter_new(collect, shown, false);
        add_in_pieces(visible, row->raw, size);
        g_assert_cmpstr(think_filter_finish(visible, row->was_cut), ==, expected);
        if (size == 1 || !row->streamed)
            g_assert_cmpstr(shown->str, ==, row->streamed ? row->streamed : expected);
    }
}

static void check_possible_calls_wait(void)
{
    static const char *const rows[][2] = {
        {"{\"name\": \"list_dir\"}", ""},
        {"```json\n{}\n```", ""},
        {"One moment. <tool_call>{}</tool_call>", "One moment. "},
        {"A set is {1, 2}", "A set is {1, 2}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) shown = g_string_new(NULL);
        g_autoptr(ThinkFilter) visible = think_filter_new(collect, shown, true);
        add_in_pieces(visible, rows[i][0], 1);
        think_filter_finish(visible, false);
        g_assert_cmpstr(shown->str, ==, rows[i][1]);
        think_filter_show_rest(visible);
        g_assert_cmpstr(shown->str, ==, rows[i][0]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/visible/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    g_test_add_func("/visible/possible-calls-wait", check_possible_calls_wait);
    return g_test_run();
}
