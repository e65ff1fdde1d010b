#include "engines/think_filter.h"

#include <string.h>

static const struct {
    const char *opener, *closer;
} tags[] = {
    {"<think>", "</think>"},         {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"},
    {"<reasoning>", "</reasoning>"}, {"[THINK]", "[/THINK]"},
};

struct ThinkFilter {
    ShowText show;
    void *data;
    bool holds_calls, is_holding, is_finished;
    GString *raw, *text;
    size_t read, shown;
    const char *closer; /* Set while inside reasoning, */
    size_t opened_at;   /* which began here in raw. */
    size_t fence;       /* The length of the run of backticks that opened code, or 0. */
    bool has_unclosed_tag;
};

typedef enum {
    MATCH_NO,
    MATCH_MAYBE, /* The next piece decides. */
    MATCH_YES,
} Match;

ThinkFilter *think_filter_new(ShowText show, void *data, bool holds_calls)
{
    ThinkFilter *visible = g_new(ThinkFilter, 1);
    *visible = (ThinkFilter){show, data, holds_calls, .raw = g_string_new(NULL),
                             .text = g_string_new(NULL)};
    return visible;
}

void think_filter_free(ThinkFilter *visible)
{
    g_string_free(visible->raw, true);
    g_string_free(visible->text, true);
    g_free(visible);
}

static Match match(const ThinkFilter *visible, const char *word)
{
    size_t left = visible->raw->len - visible->read, length = strlen(word);
    if (g_ascii_strncasecmp(visible->raw->str + visible->read, word, MIN(left, length)) != 0)
        return MATCH_NO;
    if (left >= length)
        return MATCH_YES;
    return visible->is_finished ? MATCH_NO : MATCH_MAYBE;
}

static bool is_at_line_start(const ThinkFilter *visible)
{
    return visible->text->len == 0 || visible->text->str[visible->text->len - 1] == '\n';
}

static void keep(ThinkFilter *visible, size_t length)
{
    const char *bytes = visible->raw->str + visible->read;
    visible->read += length;
    if (visible->text->len == 0 && g_ascii_isspace(*bytes))
        return;
    if (visible->text->len == 0 && strchr("{[`", *bytes))
        visible->is_holding = visible->holds_calls;
    g_string_append_len(visible->text, bytes, (gssize)length);
}

static bool read_reasoning(ThinkFilter *visible)
{
    Match closes = match(visible, visible->closer);
    if (closes == MATCH_YES)
        visible->read += strlen(g_steal_pointer(&visible->closer));
    else if (closes == MATCH_NO)
        visible->read++;
    return closes != MATCH_MAYBE;
}

static bool read_backticks(ThinkFilter *visible)
{
    size_t run = strspn(visible->raw->str + visible->read, "`");
    if (visible->read + run == visible->raw->len && !visible->is_finished)
        return false;
    if (!visible->fence)
        visible->fence = run;
    else if (run == visible->fence)
        visible->fence = 0;
    keep(visible, run);
    return true;
}

/* Some templates write the opening tag themselves, so that only the closing one arrives. */
static Match read_lone_closer(ThinkFilter *visible, const char *closer)
{
    Match closes = match(visible, closer);
    if (closes != MATCH_YES)
        return closes;
    char next = visible->raw->str[visible->read + strlen(closer)];
    if (!next && !visible->is_finished)
        return MATCH_MAYBE;
    if (next && strchr(" .,;:!?)\"'", next) && !is_at_line_start(visible))
        return MATCH_NO;
    visible->read += strlen(closer);
    g_string_truncate(visible->text, 0);
    visible->shown = 0;
    return MATCH_YES;
}

static Match read_tag(ThinkFilter *visible)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        Match found = match(visible, tags[i].opener);
        if (found == MATCH_YES && visible->has_unclosed_tag && !is_at_line_start(visible))
            return MATCH_NO;
        if (found == MATCH_YES) {
            visible->closer = tags[i].closer;
            visible->opened_at = visible->read;
        } else if (found == MATCH_NO) {
            found = read_lone_closer(visible, tags[i].closer);
        }
        if (found != MATCH_NO)
            return found;
    }
    static const char *const call_starts[] = {"<tool_call", "<function", "<invoke", "<chat_call",
                                              "<|",         "<｜",       "[TOOL_"};
    bool may_start_call = false;
    for (size_t i = 0; visible->holds_calls && i < G_N_ELEMENTS(call_starts); i++) {
        Match call = match(visible, call_starts[i]);
        visible->is_holding |= call == MATCH_YES;
        may_start_call |= call == MATCH_MAYBE;
    }
    return may_start_call ? MATCH_MAYBE : MATCH_NO;
}

/* false when it has to wait for more. */
static bool read_next(ThinkFilter *visible)
{
    char next = visible->raw->str[visible->read];
    if (visible->closer)
        return read_reasoning(visible);
    if (next == '`')
        return read_backticks(visible);
    if (next == '\n' && visible->fence < strlen("```"))
        visible->fence = 0;
    Match tag = !visible->fence && strchr("<[", next) ? read_tag(visible) : MATCH_NO;
    if (tag == MATCH_NO)
        keep(visible, 1);
    return tag != MATCH_MAYBE;
}

void think_filter_show_rest(ThinkFilter *visible)
{
    if (visible->show && visible->shown < visible->text->len)
        visible->show(visible->text->str + visible->shown, visible->data);
    visible->shown = visible->text->len;
}

void think_filter_add(ThinkFilter *visible, const char *piece)
{
    g_string_append(visible->raw, piece);
    while (visible->read < visible->raw->len && read_next(visible))
        continue;
    if (!visible->is_holding)
        think_filter_show_rest(visible);
}

const char *think_filter_finish(ThinkFilter *visible, bool was_cut)
{
    visible->is_finished = true;
    think_filter_add(visible, "");
    /* A tag in the middle of a sentence that never closes was being talked about. */
    if (visible->closer && !was_cut && !is_at_line_start(visible)) {
        visible->closer = NULL;
        visible->read = visible->opened_at;
        visible->has_unclosed_tag = true;
        think_filter_add(visible, "");
    }
    return visible->text->str;
}

char *think_filter_text(const char *text)
{
    g_autoptr(ThinkFilter) visible = think_filter_new(NULL, NULL, false);
    think_filter_add(visible, text);
    return g_strchomp(g_strdup(think_filter_finish(visible, false)));
}
