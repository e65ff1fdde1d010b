/* What people say in chats, and how replies are written. */
#include "target.h"

#include "base/clock.h"
#include "base/secret.h"
#include "base/text.h"
#include "inbox/answer_words.h"
#include "inbox/commands/command.h"
#include "markup/markup.h"
#include "markup/split.h"
#include "memory/day.h"
#include "schedule/recurrence.h"
#include "schedule/when.h"

#include <string.h>

#define NOW INT64_C(1804939200000) /* The day before the clocks change in New York. */

/* The text that Telegram would show; it must be well-formed. */
static char *shown_of_html(const char *html)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    g_autoptr(GString) open = g_string_new(NULL);
    for (const char *at = html; *at; at++) {
        g_string_append_len(shown, at, *at != '<');
        if (*at == '<' && at[1] == '/') {
            g_assert_true(open->len && open->str[open->len - 1] == at[2]);
            g_string_truncate(open, open->len - 1);
        } else if (*at == '<')
            g_string_append_c(open, at[1]);
        if (*at == '<' || *at == '&')
            g_assert_nonnull(at = strchr(at, *at == '<' ? '>' : ';'));
    }
    g_assert_cmpuint(open->len, ==, 0);
    return text_take(&shown);
}

DEFINE_TARGET(
    markup,
    "# Title\n\n**bold _both_** ~~gone~~ `a<b` [link](http://a.example/x_y_z) &amp; 😀\n\n"
    "1. one\n   - two\n> quote\n\n---\n",
    "| a | b |\n|---|--:|\n| 1 | `2` |\n\n```c\nint *x; ``` \n```\n- [x] 2*3*4 <br> C:\\_a")
{
    size_t limit = 24 + input->length % 80;
    for (Markup markup = MARKUP_WHATSAPP; markup <= MARKUP_PLAIN; markup++) {
        g_auto(GStrv) parts = markup_render(input->text, markup, limit);
        for (char **part = parts; *part; part++) {
            assert_utf8(*part);
            g_autofree char *shown =
                markup == MARKUP_TELEGRAM_HTML ? shown_of_html(*part) : g_strdup(*part);
            g_assert_cmpuint(split_units(shown), <=, limit);
            g_assert_cmpstr(g_strstrip(shown), !=, "");
        }
    }
}

/* A question shows the command or the path that the owner allows, character for character. */
DEFINE_TARGET(literal_text, "rm *.txt _a_ `b` [c](d) <e> &amp; \\ # 1. ~~f~~ |", "``` - > a@b.co")
{
    g_autofree char *revealed = text_reveal(input->text);
    g_autofree char *line = text_one_line(revealed, 300);
    g_autofree char *escaped = text_as_markdown(line);
    g_autofree char *block = text_as_code_block(line, "");
    const char *const forms[] = {escaped, block};
    for (size_t i = 0; *line && i < G_N_ELEMENTS(forms); i++) {
        g_auto(GStrv) parts = markup_render(forms[i], MARKUP_PLAIN, 4096);
        g_assert_cmpstr(parts[0], ==, line);
    }
}

DEFINE_TARGET(splitting,
              "One. Two words\nthree\n\nfour 👩‍👩‍👧 🇵🇹🇧🇷 é 中文。字")
{
    size_t limit = 2 + input->length % 20;
    for (const char *at = input->text; *at;) {
        g_autofree char *part = g_strndup(at, split_next(at, limit));
        assert_utf8(part);
        g_assert_true(*part && split_units(part) <= limit);
        at += strlen(part);
    }
}

/* Only a choice on offer is given, and no text that ends in a refusal is a yes. */
DEFINE_TARGET(answers, "Yes, please!", "2", "👍🏽", "não", "always", "ok go ahead", "later")
{
    const char *choice = answer_choice(input->text, "yes no");
    g_assert_true(!choice || text_is(choice, "yes") || text_is(choice, "no"));
    g_autofree char *refusal = g_strconcat(input->text, " no", NULL);
    choice = answer_choice(refusal, "yes no always");
    g_assert_true(!choice || text_is(choice, "no"));
}

DEFINE_TARGET(commands, " /Undo@my_bot 2", "/remind\u00A0me at 5", "/etc/hosts is broken", "/stpo")
{
    g_autofree char *name = NULL, *argument = NULL;
    if (!command_parse(input->text, &name, &argument))
        return;
    g_assert_true(g_regex_match_simple("^[a-z][a-z0-9_-]*\\z", name, 0, 0));
    assert_utf8(argument);
    g_assert_nonnull(strstr(input->text, argument));
    g_autofree char *hint = command_unknown(name);
    g_assert_true(!hint || strstr(hint, name));
}

static void check_when(const When *when, GTimeZone *zone)
{
    g_assert_true(when->due_at > NOW && when->due_at != NEVER);
    g_autofree char *described = when_describe(when->due_at, when->repeat, zone);
    assert_utf8(described);
    if (when->repeat)
        g_assert_cmpint(recurrence_next(when->start, when->repeat, zone, when->due_at), >,
                        when->due_at);
}

DEFINE_TARGET(times, "2027-03-14T02:30:00+01:00", "+1h20m", "in 2.5 days", "tomorrow at 5pm",
              "me to call Rui on the 31st of March 2028 at noon", "every Monday at 8 to run",
              "next friday evening", "every mon-thu at 7 until 5 March",
              "last working day of the month 3 times", "in half an hour", "every 3 months")
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("America/New_York");
    g_autoptr(GError) error = NULL;
    g_auto(When) whole = {0}, found = {0};
    if (when_parse(input->text, NULL, zone, NOW, &whole, NULL))
        check_when(&whole, zone);
    g_autofree char *rest = when_split(input->text, zone, NOW, &found, &error);
    assert_result_or(rest, error);
    if (!rest)
        return;
    assert_utf8(rest);
    check_when(&found, zone);
}

DEFINE_TARGET(recurrence, "Every day", "2w", "every 90 minutes", "weekdays", "every 12 months",
              "FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=-1;COUNT=50",
              "FREQ=DAILY;BYHOUR=8,20;UNTIL=20280101")
{
    g_autoptr(GError) error = NULL;
    g_autofree char *repeat = recurrence_normalize(input->text, &error);
    assert_result_or(repeat, error);
    if (!repeat)
        return;
    g_autofree char *again = recurrence_normalize(repeat, NULL);
    g_assert_cmpstr(again, ==, repeat);
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("America/New_York");
    int64_t next = recurrence_next("2024-02-29T02:30", repeat, zone, NOW);
    g_assert_cmpint(next, >, NOW);
    if (next != NEVER)
        g_assert_cmpint(recurrence_next("2024-02-29T02:30", repeat, zone, next - 1), ==, next);
}

DEFINE_TARGET(days, "2028-02-29", "Yesterday", "1970-01-01")
{
    g_autoptr(GError) error = NULL;
    g_autofree char *day = day_parse(input->text, "2027-03-01", &error);
    assert_result_or(day, error);
    if (day)
        g_assert_true(g_regex_match_simple("^[0-9]{4}-[0-9]{2}-[0-9]{2}\\z", day, 0, 0));
}

/* What surrounds a secret neither uncovers it nor is spoiled by its hiding. */
DEFINE_TARGET(secrets, "password=voilà ok", "{'api_key': 'ação1234'}", "Bearer abcdefgh1é",
              "https://inês:à😀@a.example/ sk-0123456789abcdef中", "123456:abc token='\\\"x")
{
    g_autofree char *redacted = secret_redact(input->text);
    assert_utf8(redacted);
    g_autofree char *around =
        g_strconcat(input->text, "\nghp_0123456789Q0123456789\n", input->text, NULL);
    g_autofree char *hidden = secret_redact(around);
    g_autofree char *expected = g_strconcat(redacted, "\n[redacted]\n", redacted, NULL);
    g_assert_cmpstr(hidden, ==, expected);
}
