#include "markup/mask.h"

#include "base/text.h"

#include <string.h>

#define SIGNS "*_~\\&\t<(:|"
#define FIRST_MASK 0xF6
#define FILLER "\xF5" /* Passes for a letter, and shows as nothing. */
#define BLANKS " \t\r"
/* The parser pads every row to the header's width, which a huge header would make quadratic. */
#define MAX_COLUMNS 32

typedef struct {
    char fence; /* Inside a fenced block: its sign and length. */
    size_t fence_length;
    bool is_fence_indented;
    size_t columns; /* Inside a table. */
    bool follows_pipes;
    size_t previous_line; /* Where it starts in the output. */
} Context;

char markup_unmask(char byte)
{
    if (byte == *FILLER)
        return '\0';
    if ((guchar)byte < FIRST_MASK)
        return byte;
    return SIGNS[(guchar)byte - FIRST_MASK];
}

static void mask(char *from, const char *end, const char *signs)
{
    for (; from < end; from++)
        if (strchr(signs, *from))
            *from = (char)(FIRST_MASK + (strchr(SIGNS, *from) - SIGNS));
}

static bool is_escape(const char *at)
{
    return at[0] == '\\' && g_ascii_ispunct(at[1]);
}

static bool is_web_address(const char *at)
{
    return !g_ascii_strncasecmp(at, "http://", 7) || !g_ascii_strncasecmp(at, "https://", 8) ||
           !g_ascii_strncasecmp(at, "www.", 4);
}

/* A word with a backslash that escapes nothing is a path, and all its backslashes are meant. */
static void mask_paths(char *line)
{
    for (char *word = line, *end; *word; word = end + strspn(end, BLANKS)) {
        end = word + strcspn(word, BLANKS);
        const char *at = word;
        while (at < end && (*at != '\\' || is_escape(at)))
            at += is_escape(at) ? 2 : 1;
        if (at < end)
            mask(word, end, "\\_");
    }
}

/* Each of these masks what starts at a place, and returns where to go on. */
static char *mask_address(char *start)
{
    char *end = start + strcspn(start, BLANKS "<>]`");
    while (end > start + 1 && strchr("*_~.,;:!?)\\", end[-1])) /* These may close a style. */
        end--;
    for (char *at = start; at < end; at += is_escape(at) ? 2 : 1)
        mask(at, at + 1, at[1] == '#' ? "*_~" : "*_~&");
    return end;
}

static char *mask_stars(char *start, char before)
{
    char *end = start + strspn(start, "*");
    bool is_single = end == start + 1;
    bool is_product = (g_ascii_isalnum(before) || before == ')') &&
                      (g_ascii_isalnum(*end) || (is_single && *end == '('));
    bool is_pattern = (is_single && before == '/') || (*end == '/' && strchr(" /", before)) ||
                      (is_single && before == ' ' && end[0] == '.' && end[1] != '.');
    if (is_product || is_pattern)
        mask(start, end, "*");
    return end;
}

static char *mask_name(char *start)
{
    char *end = start;
    while (g_ascii_isalnum(*end) || *end == '_')
        end++;
    bool has_letters = start + strspn(start, "_") < end;
    if (has_letters && start[1] == '_' && end[-1] == '_')
        mask(start, end, "_");
    return end;
}

static char *mask_next(char *at, char before)
{
    if (is_escape(at))
        return at + 2;
    if (is_web_address(at))
        return mask_address(at);
    if (*at == '*')
        return mask_stars(at, before);
    if (*at == '_')
        return mask_name(at);
    bool is_meant = (*at == '~' && before != '~' && at[1] != '~') ||
                    (*at == '<' && !is_web_address(at + 1)) ||
                    (*at == ':' && before == ']') || /* A link definition would vanish. */
                    (*at == '(' && before == ']' && !is_web_address(at + 1 + (at[1] == '<')) &&
                     !g_str_has_prefix(at + 1, "mailto:"));
    if (is_meant)
        mask(at, at + 1, SIGNS);
    return at + 1;
}

/* Returns whether the line belongs to a fenced block. */
static bool follow_fence(Context *context, const char *line)
{
    const char *start = line + strspn(line, context->fence ? " " : " >-*+.0123456789");
    size_t length = strspn(start, *start == '~' ? "~" : "`");
    const char *rest = start + length;
    if (context->fence) {
        if (*start == context->fence && length >= context->fence_length &&
            !rest[strspn(rest, BLANKS)])
            context->fence = 0;
        return true;
    }
    if (length < 3 || strchr(rest, '`') || line[strspn(line, " ")] == '>')
        return false;
    *context = (Context){*start, length, .is_fence_indented = start > line};
    return true;
}

/* The number of columns, if the line is the rule under a table's header. */
static size_t count_columns(const char *line)
{
    if (line[strspn(line, "|-:" BLANKS)] || !strchr(line, '|'))
        return 0;
    size_t columns = 0;
    for (const char *at = strchr(line, '-'); at; at = strchr(at + strspn(at, "-"), '-'))
        columns++;
    return columns;
}

/* The parser drops the cells that a row has too many. */
static void mask_extra_cells(char *line, size_t columns)
{
    char *start = line + strspn(line, BLANKS);
    for (char *at = start; *at; at += is_escape(at) ? 2 : 1) {
        if (*at != '|' || at == start || !at[1 + strspn(at + 1, BLANKS)])
            continue;
        if (columns > 1)
            columns--;
        else
            mask(at, at + 1, "|");
    }
}

static bool is_punctuation(const char *at)
{
    gunichar character = g_utf8_get_char_validated(at, -1);
    return g_unichar_validate(character) && g_unichar_ispunct(character);
}

/* A mark between punctuation and a letter does not count for the parser, which also takes some
 * punctuation for letters. A single star between
 * ASCII signs is left so, since it is more likely to be arithmetic. */
static bool needs_filler(const char *inside, const char *outside, bool is_single)
{
    if (!outside || !*outside || strchr(BLANKS, *outside) || g_ascii_ispunct(*outside))
        return false;
    return is_punctuation(inside) &&
           (!is_single || (guchar)*inside > 127 || (guchar)*outside > 127);
}

/* Scripts without spaces write **注意：**这是 and は**「重要」**です. */
static void append_with_fillers(GString *out, const char *line)
{
    static GRegex *emphasis;
    if (g_once_init_enter(&emphasis))
        g_once_init_leave(
            &emphasis,
            g_regex_new(
                "(?<![*\\\\])(\\*{1,3}|~~)([^ \\t*~](?:.{0,500}?[^ \\t*~\\\\])?\?)\\1(?!\\*)",
                G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    const char *rest = line;
    for (g_regex_match(emphasis, line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int open = 0, first = 0, close = 0;
        g_match_info_fetch_pos(match, 1, &open, &first);
        g_match_info_fetch_pos(match, 2, &first, &close);
        int marks = first - open;
        g_string_append_len(out, rest, line + first - rest);
        if (needs_filler(line + first, g_utf8_find_prev_char(line, line + open), marks == 1))
            g_string_append(out, FILLER);
        g_string_append_len(out, line + first, close - first);
        rest = line + close;
        if (needs_filler(g_utf8_find_prev_char(line, rest), rest + marks, marks == 1))
            g_string_append(out, FILLER);
    }
    g_string_append(out, rest);
}

static void add_line(GString *out, Context *context, char *line)
{
    char *end = line + strlen(line);
    if (follow_fence(context, line)) {
        if (context->fence && !context->is_fence_indented)
            mask(line, end, "\t"); /* The parser would turn leading tabs into spaces. */
        g_string_append(out, line);
        return;
    }
    size_t columns = count_columns(line);
    bool starts_table = columns && columns <= MAX_COLUMNS && context->follows_pipes;
    context->follows_pipes = strchr(line, '|');
    if (starts_table && !context->columns) {
        context->columns = columns;
        g_string_insert_c(out, (gssize)context->previous_line, '\n'); /* Ends a paragraph. */
        g_string_append_len(out, line, (gssize)strspn(line, BLANKS));
        while (columns--) /* Some versions of the parser need three dashes. */
            g_string_append(out, columns ? "|---" : "|---|");
        return;
    }
    if (!line[strspn(line, BLANKS)])
        context->columns = 0;
    if (columns > MAX_COLUMNS)
        mask(line, end, "|");
    if (context->columns)
        mask_extra_cells(line, context->columns);
    context->previous_line = out->len;
    mask_paths(line);
    for (char *at = line; *at;)
        at = mask_next(at, markup_unmask(*(at == line ? " " : at - 1)));
    append_with_fillers(out, line);
}

char *markup_mask(const char *markdown)
{
    g_autofree char *copy = g_strdup(markdown);
    GString *out = g_string_new(NULL);
    Context context = {0};
    for (char *rest = copy; text_is_set(rest);) {
        add_line(out, &context, strsep(&rest, "\n"));
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}
