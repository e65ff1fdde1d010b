#include "memory/fact_text.h"

#include "base/text.h"
#include "memory/day.h"

#include <string.h>

#define TAINT_MARK "source:untrusted"
#define NESTING_COLUMNS 2
#define MAX_DEPTH 40

static void fact_free(void *data)
{
    Fact *fact = data;
    g_free(fact->text);
    g_free(fact->heading);
    g_free(fact->parents);
    g_free(fact->added);
    g_free(fact->expires);
    g_free(fact);
}

typedef struct {
    GString *text, *comments;
    const char *end; /* After the line end. */
} Line;

/* A comment may span lines, and then belongs to the line on which it opens. */
static void read_line(const char *at, const char *last_comment_end, Line *line)
{
    g_string_truncate(line->text, 0);
    g_string_truncate(line->comments, 0);
    while (*at && *at != '\r' && *at != '\n') {
        if (last_comment_end && at < last_comment_end && g_str_has_prefix(at, "<!--")) {
            const char *close = strstr(at, "-->");
            g_string_append_len(line->comments, at, close - at);
            at = close + strlen("-->");
        } else {
            g_string_append_c(line->text, *at++);
        }
    }
    at += *at == '\r';
    line->end = at + (*at == '\n');
}

static void read_day(const char *comments, const char *label, char **day)
{
    const char *at = strstr(comments, label);
    if (!at)
        return;
    at += strlen(label);
    g_autofree char *value = g_strndup(at + strspn(at, " "), strlen("YYYY-MM-DD"));
    if (day_is_valid(value))
        text_replace(day, value);
}

static void read_comments(const char *comments, Fact *fact)
{
    read_day(comments, "added:", &fact->added);
    read_day(comments, "expires:", &fact->expires);
    fact->is_tainted |= strstr(comments, TAINT_MARK) != NULL;
}

static const char *after_bullet(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    if (digits > 0 && digits < 4 && (text[digits] == '.' || text[digits] == ')') &&
        text[digits + 1] == ' ')
        return text + digits + 2;
    if (g_str_has_prefix(text, "• "))
        return text + strlen("• ");
    return *text && strchr("-*+", *text) && text[1] == ' ' ? text + 2 : text;
}

static size_t heading_level(const char *text)
{
    size_t level = strspn(text, "#");
    return text[level] == ' ' ? level : 0;
}

static bool is_blank_or_rule(const char *text)
{
    return !text[strspn(text, "-*_=` ")];
}

static size_t indentation(const char *line)
{
    size_t columns = 0;
    for (; *line == ' ' || *line == '\t'; line++)
        columns += *line == '\t' ? 4 : 1;
    return columns;
}

/* A name in a path, as "**Inês**:" is "Inês". */
static char *path_with(const char *path, const char *name)
{
    size_t start = strspn(name, "*_ "), end = strlen(name);
    while (end > start && strchr("*_:# ", name[end - 1]))
        end--;
    g_autofree char *bare = end > start ? g_strndup(name + start, end - start) : g_strdup(name);
    return path ? g_strconcat(path, FACT_PATH_SEPARATOR, bare, NULL) : g_strdup(bare);
}

typedef struct {
    GPtrArray *facts, *headings;
    GPtrArray *open_headings, *open_items; /* Borrowed, outermost first. */
} Outline;

/* Closes what is at least that deep, and gives the innermost that stays open. */
static const Fact *close_from(GPtrArray *open, size_t depth, size_t step)
{
    while (open->len && ((const Fact *)open->pdata[open->len - 1])->depth + step > depth)
        g_ptr_array_remove_index(open, open->len - 1);
    return open->len ? open->pdata[open->len - 1] : NULL;
}

static void add_heading(Outline *outline, const char *text, size_t start, size_t end)
{
    size_t level = heading_level(text);
    const Fact *outer = close_from(outline->open_headings, level, 1);
    Fact heading = {
        .text = path_with(NULL, text + level), .depth = level, .start = start, end, end};
    bool is_title =
        level == 1 && g_regex_match_simple("\\bmemory\\b", heading.text, G_REGEX_CASELESS, 0);
    heading.heading = is_title ? NULL : path_with(outer ? outer->heading : NULL, heading.text);
    Fact *kept = g_memdup2(&heading, sizeof heading);
    g_ptr_array_add(outline->headings, kept);
    g_ptr_array_add(outline->open_headings, kept);
    g_ptr_array_set_size(outline->open_items, 0);
}

static Fact *add_fact(Outline *outline, const char *text, size_t depth, size_t start)
{
    const Fact *heading = close_from(outline->open_headings, SIZE_MAX, 0);
    const Fact *parent = close_from(outline->open_items, MIN(depth, MAX_DEPTH), NESTING_COLUMNS);
    g_autofree char *name = parent ? text_clip(parent->text, FACT_MAX_BYTES) : NULL;
    Fact *fact = g_new(Fact, 1);
    *fact = (Fact){.text = g_strdup(text),
                   .heading = heading ? g_strdup(heading->heading) : NULL,
                   .parents = parent ? path_with(parent->parents, name) : NULL,
                   .depth = depth,
                   .start = start};
    g_ptr_array_add(outline->facts, fact);
    g_ptr_array_add(outline->open_items, fact);
    return fact;
}

static void read_outline(const char *file, GPtrArray *facts, GPtrArray *headings)
{
    g_autoptr(GPtrArray) open_headings = g_ptr_array_new(), open_items = g_ptr_array_new();
    Outline outline = {facts, headings, open_headings, open_items};
    g_autoptr(GString) raw = g_string_new(NULL), comments = g_string_new(NULL);
    Line line = {raw, comments};
    const char *last_comment_end = g_strrstr(file, "-->");
    Fact *wrapping = NULL; /* The item that an indented line of prose would continue. */

    for (const char *at = file; *at; at = line.end) {
        read_line(at, last_comment_end, &line);
        g_autofree char *text = text_one_line(raw->str, raw->len * 3);
        size_t depth = indentation(raw->str);
        size_t start = (size_t)(at - file), end = (size_t)(line.end - file);
        if (heading_level(text) || is_blank_or_rule(text)) {
            if (heading_level(text))
                add_heading(&outline, text, start, end);
            wrapping = NULL;
            continue;
        }
        const char *words = after_bullet(text);
        Fact *fact = wrapping;
        if (fact && words == text && depth > fact->depth) {
            g_autofree char *earlier = fact->text;
            fact->text = g_strconcat(earlier, " ", text, NULL);
        } else {
            fact = add_fact(&outline, words, depth, start);
            wrapping = words == text ? NULL : fact;
        }
        fact->end = end;
        for (guint i = 0; i < open_items->len; i++)
            ((Fact *)open_items->pdata[i])->nested_end = end;
        read_comments(comments->str, fact);
    }
}

GPtrArray *fact_text_parse(const char *file)
{
    GPtrArray *facts = g_ptr_array_new_with_free_func(fact_free);
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(fact_free);
    read_outline(file, facts, headings);
    return facts;
}

GPtrArray *fact_text_headings(const char *file)
{
    g_autoptr(GPtrArray) facts = g_ptr_array_new_with_free_func(fact_free);
    GPtrArray *headings = g_ptr_array_new_with_free_func(fact_free);
    read_outline(file, facts, headings);
    return headings;
}

char *fact_text_line(const Fact *fact)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%*s- %s <!--", (int)fact->depth, "", fact->text);
    if (fact->added)
        g_string_append_printf(line, " added:%s", fact->added);
    if (fact->expires)
        g_string_append_printf(line, " expires:%s", fact->expires);
    g_string_append_printf(line, "%s -->\n", fact->is_tainted ? " " TAINT_MARK : "");
    return g_string_free(line, false);
}

static void mend_ends(GString *file)
{
    if (file->len == 0)
        g_string_append(file, "# Memory\n\n");
    else if (file->str[file->len - 1] != '\n')
        g_string_append_c(file, '\n');
    /* A comment that the owner left open would end at ours, and swallow all that is between. */
    const char *opened = g_strrstr(file->str, "<!--");
    if (opened && !strstr(opened, "-->"))
        g_string_insert(file, opened - file->str + (gssize)strcspn(opened, "\r\n"), " -->");
}

/* Where the facts under a heading end; -1 when there is no such heading. */
static gssize end_of_section(const char *file, const GPtrArray *facts, const char *path)
{
    for (guint i = facts->len; i-- > 0;)
        if (text_is(((const Fact *)facts->pdata[i])->heading, path))
            return (gssize)((const Fact *)facts->pdata[i])->end;
    g_autoptr(GPtrArray) headings = fact_text_headings(file);
    ARRAY_EACH (const Fact, heading, headings) {
        const char *after = file + heading->end;
        if (text_is(heading->heading, path))
            return (gssize)heading->end + (after[0] == '\n' && after[1] != '#');
    }
    return path ? -1 : headings->len ? 0 : (gssize)strlen(file);
}

/* A new heading must not fall under the last one of a higher level. */
static void add_section(GString *file, const char *path)
{
    g_autoptr(GPtrArray) headings = fact_text_headings(file->str);
    const char *marks = "##";
    ARRAY_EACH (const Fact, heading, headings)
        if (heading->depth == 1)
            marks = heading->heading ? "#" : "##";
    g_string_append_printf(file, "%s%s %s\n\n", g_str_has_suffix(file->str, "\n\n") ? "" : "\n",
                           marks, path);
}

void fact_text_insert(GString *file, const Fact *place, const char *lines)
{
    mend_ends(file);
    g_autoptr(GPtrArray) facts = fact_text_parse(file->str);
    for (guint i = 0; place->parents && i < facts->len; i++) {
        const Fact *parent = facts->pdata[i];
        g_autofree char *path = path_with(parent->parents, parent->text);
        if (text_is(parent->heading, place->heading) && text_is(path, place->parents)) {
            g_string_insert(file, (gssize)parent->nested_end, lines);
            return;
        }
    }
    gssize at = end_of_section(file->str, facts, place->heading);
    if (at < 0)
        add_section(file, place->heading);
    g_autofree char *nested = g_strconcat("- ", place->parents, "\n", lines, NULL);
    g_string_insert(file, at, place->parents ? nested : lines);
}

/* The owner confirms what is on the screen, so nothing may hide there. Joiners are spelling. */
static bool is_hidden(gunichar character)
{
    return g_unichar_type(character) == G_UNICODE_FORMAT && character != 0x200C &&
           character != 0x200D;
}

char *fact_clean(const char *proposed, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(proposed, -1);
    g_autoptr(GString) visible = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        if (!is_hidden(g_utf8_get_char(at)))
            g_string_append_unichar(visible, g_utf8_get_char(at));
    g_autofree char *line = text_one_line(visible->str, 2 * (size_t)FACT_MAX_BYTES);
    g_autoptr(GString) fact = g_string_new(after_bullet(line));
    g_string_replace(fact, "<!--", "<! --", 0);
    g_string_replace(fact, "-->", "-- >", 0);
    if (is_blank_or_rule(fact->str) || fact->len > FACT_MAX_BYTES) {
        fail(error, "a fact is one short sentence, of at most %d bytes", FACT_MAX_BYTES);
        return NULL;
    }
    return text_take(&fact);
}

char *fact_place(const Fact *fact)
{
    if (fact->heading && fact->parents)
        return g_strconcat(fact->heading, FACT_PATH_SEPARATOR, fact->parents, NULL);
    return g_strdup(fact->heading ? fact->heading : fact->parents);
}

char *fact_in_context(const Fact *fact)
{
    g_autofree char *place = fact_place(fact);
    return place ? g_strconcat(place, ": ", fact->text, NULL) : g_strdup(fact->text);
}

bool fact_shares_place(const Fact *fact, const Fact *other)
{
    return text_is(fact->heading, other->heading) && text_is(fact->parents, other->parents);
}

bool fact_holds_on(const Fact *fact, const char *day)
{
    return !fact->expires || strcmp(fact->expires, day) >= 0;
}
