#include "memory/fact_text.h"

#include "base/text.h"
#include "memory/day.h"

#include <string.h>

#define TAINT_MARK "source:untrusted"
#define BYTE_ORDER_MARK "\uFEFF"

static void fact_free(void *data)
{
    Fact *fact = data;
    g_free(fact->text);
    g_free(fact->heading);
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

static const char *heading_of(const char *text)
{
    size_t level = strspn(text, "#");
    return level > 0 && text[level] == ' ' ? text + level + 1 : NULL;
}

static bool is_blank_or_rule(const char *text)
{
    return !text[strspn(text, "-*_=` ")];
}

GPtrArray *fact_text_parse(const char *file)
{
    GPtrArray *facts = g_ptr_array_new_with_free_func(fact_free);
    g_autoptr(GString) raw = g_string_new(NULL);
    g_autoptr(GString) comments = g_string_new(NULL);
    Line line = {raw, comments};
    const char *last_comment_end = g_strrstr(file, "-->");
    g_autofree char *heading = NULL;
    Fact *open_item = NULL;

    const char *at = file + (g_str_has_prefix(file, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (; *at; at = line.end) {
        read_line(at, last_comment_end, &line);
        g_autofree char *text = text_one_line(raw->str, raw->len * 3);
        size_t depth = strspn(raw->str, " \t");
        const char *words = after_bullet(text);
        Fact *fact = open_item;
        if (heading_of(text) || is_blank_or_rule(text)) {
            if (heading_of(text))
                text_replace(&heading, heading_of(text));
            open_item = NULL;
            continue;
        }
        if (fact && words == text && depth > fact->depth) {
            g_autofree char *earlier = fact->text;
            fact->text = g_strconcat(earlier, " ", text, NULL);
        } else {
            fact = g_new(Fact, 1);
            *fact = (Fact){.text = g_strdup(words),
                           .heading = g_strdup(heading),
                           .depth = depth,
                           .start = (size_t)(at - file)};
            g_ptr_array_add(facts, fact);
            open_item = words == text ? NULL : fact;
        }
        fact->end = (size_t)(line.end - file);
        read_comments(comments->str, fact);
    }
    return facts;
}

void fact_text_append(GString *file, const Fact *fact)
{
    const char *line_end = strstr(file->str, "\r\n") ? "\r\n" : "\n";
    if (file->len == 0)
        g_string_append(file, "# Memory\n\n");
    else if (!strchr("\r\n", file->str[file->len - 1]))
        g_string_append(file, line_end);

    /* A comment that the owner left open would end at ours, and swallow all that is between. */
    const char *opened = g_strrstr(file->str, "<!--");
    if (opened && !strstr(opened, "-->"))
        g_string_insert(file, opened - file->str + (gssize)strcspn(opened, "\r\n"), " -->");

    g_string_append_printf(file, "- %s <!--", fact->text);
    if (fact->added)
        g_string_append_printf(file, " added:%s", fact->added);
    if (fact->expires)
        g_string_append_printf(file, " expires:%s", fact->expires);
    g_string_append_printf(file, "%s -->%s", fact->is_tainted ? " " TAINT_MARK : "", line_end);
}

void fact_text_remove(GString *file, const Fact *fact)
{
    g_string_erase(file, (gssize)fact->start, (gssize)(fact->end - fact->start));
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

char *fact_in_context(const Fact *fact)
{
    return fact->heading ? g_strconcat(fact->heading, ": ", fact->text, NULL)
                         : g_strdup(fact->text);
}

bool fact_holds_on(const Fact *fact, const char *day)
{
    return !fact->expires || strcmp(fact->expires, day) >= 0;
}
