#include "cli/setup/interview.h"

#include "base/dotenv.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/ask.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct Interview {
    char *path, *text;
    GHashTable *values;
    bool takes_defaults;
    GError *failure;
};

Interview *interview_new(const char *home, bool takes_defaults, GError **error)
{
    g_autoptr(Interview) interview = g_new0(Interview, 1);
    g_autofree char *example = settings_example();
    g_autoptr(GError) problem = NULL;
    interview->takes_defaults = takes_defaults;
    interview->path = g_build_filename(home, ".env", NULL);
    interview->text = file_read_text(interview->path, example, error);
    if (!interview->text)
        return NULL;
    interview->values = dotenv_parse(interview->text, &problem);
    if (!interview->values) {
        fail_as(error, ERROR_USAGE, "%s: %s", interview->path, problem->message);
        return NULL;
    }
    return g_steal_pointer(&interview);
}

void interview_free(Interview *interview)
{
    g_free(interview->path);
    g_free(interview->text);
    g_clear_pointer(&interview->values, g_hash_table_unref);
    g_clear_error(&interview->failure);
    g_free(interview);
}

const char *interview_value(const Interview *interview, const char *name)
{
    const char *value = g_hash_table_lookup(interview->values, name);
    return text_is_set(value) ? value : NULL;
}

void interview_set(Interview *interview, const char *name, const char *value)
{
    if (text_is(interview_value(interview, name), text_is_set(value) ? value : NULL))
        return;
    g_autofree char *before = interview->text;
    interview->text = dotenv_set(before, name, value ? value : "");
    g_hash_table_insert(interview->values, g_strdup(name), g_strdup(value));
}

Settings *interview_settings(const Interview *interview, GError **error)
{
    g_autofree char *home = g_path_get_dirname(interview->path);
    return settings_parse(home, interview->text, error);
}

bool interview_is_asking(const Interview *interview)
{
    return !interview->takes_defaults && !interview->failure;
}

void interview_tell(const Interview *interview, const char *text)
{
    if (!interview->failure)
        puts(text);
}

void interview_explain(const Interview *interview, const char *text)
{
    if (!interview->takes_defaults)
        interview_tell(interview, text);
}

static char *pick_choice(const Query *query, const char *answer, GError **error)
{
    for (const char *const *choice = query->choices; *choice; choice++)
        if (g_ascii_strncasecmp(*choice, answer, strlen(answer)) == 0)
            return g_strdup(*choice);
    g_autofree char *choices = g_strjoinv(", ", (char **)query->choices);
    fail_as(error, ERROR_USAGE, "\"%s\" is not one of %s", answer, choices);
    return NULL;
}

/* Gives NULL without an error for a skipped question. */
static char *accept_answer(const Query *query, const char *typed, GError **error)
{
    bool is_declined = query->is_optional && !query->offer && !query->given && typed &&
                       g_regex_match_simple("^(no?|none|skip)$", typed, G_REGEX_CASELESS, 0);
    const char *answer = text_is_set(typed) && !is_declined ? typed : query->offer;
    if (!text_is_set(answer)) {
        if (!query->is_optional)
            fail_as(error, ERROR_USAGE, "\"%s\" needs an answer", query->text);
        return NULL;
    }
    if (query->choices)
        return pick_choice(query, answer, error);
    if (strpbrk(answer, "\r\n"))
        fail_as(error, ERROR_USAGE, "%s has a line break; expected one line", query->setting);
    else if (query->read && !text_is(answer, query->offer))
        return query->read(answer, error);
    else if (settings_check(query->setting, answer, error))
        return g_strdup(answer);
    return NULL;
}

static char *prompt_for(const Query *query)
{
    GString *prompt = g_string_new(query->text);
    if (query->choices) {
        g_autofree char *choices = g_strjoinv(", ", (char **)query->choices);
        g_string_append_printf(prompt, " (%s)", choices);
    }
    if (query->is_secret && !query->offer)
        g_string_append(prompt, " (not shown)");
    if (query->offer)
        g_string_append_printf(prompt, " [%s]", query->is_secret ? "as it is" : query->offer);
    else if (query->is_optional)
        g_string_append(prompt, " [none]");
    return g_string_free(g_string_append(prompt, ": "), false);
}

char *interview_ask(Interview *interview, const Query *query)
{
    if (interview->failure)
        return NULL;
    if (query->given || interview->takes_defaults)
        return accept_answer(query, query->given, &interview->failure);

    g_autofree char *prompt = prompt_for(query);
    g_autoptr(GError) refusal = NULL;
    for (;;) {
        g_autofree char *typed = ask_line(prompt, query->is_secret);
        if (!typed)
            break;
        g_clear_error(&refusal);
        char *answer = accept_answer(query, g_strstrip(typed), &refusal);
        if (!refusal)
            return answer;
        printf("  %s\n", refusal->message);
    }
    if (isatty(STDIN_FILENO))
        fail_as(&interview->failure, ERROR_CANCELLED, "stopped");
    else /* A wrong answer must not quietly become the default. */
        interview->failure = g_steal_pointer(&refusal);
    interview->takes_defaults = true;
    return interview->failure ? NULL : accept_answer(query, NULL, &interview->failure);
}

void interview_ask_setting(Interview *interview, Query query)
{
    const char *present = interview_value(interview, query.setting);
    query.offer = present ? present : query.offer;
    g_autofree char *answer = interview_ask(interview, &query);
    interview_set(interview, query.setting, answer);
}

bool interview_confirm(Interview *interview, const char *text, bool offer)
{
    Query query = {.text = text,
                   .offer = offer ? "yes" : "no",
                   .choices = (const char *[]){"yes", "no", NULL}};
    g_autofree char *answer = interview_ask(interview, &query);
    return text_is(answer, "yes");
}

void interview_assign(Interview *interview, GStrv assignments)
{
    for (char **at = assignments; at && *at && !interview->failure; at++) {
        if (!g_regex_match_simple("^\\w+=", *at, G_REGEX_RAW, 0)) {
            fail_as(&interview->failure, ERROR_USAGE, "--set takes NAME=value");
            return;
        }
        g_auto(GStrv) parts = g_strsplit(*at, "=", 2);
        Query query = {parts[0], .given = parts[1], .is_optional = true};
        g_autofree char *value = interview_ask(interview, &query);
        interview_set(interview, parts[0], value);
    }
}

bool interview_save(Interview *interview, GError **error)
{
    if (interview->failure) {
        g_propagate_error(error, g_error_copy(interview->failure));
        return false;
    }
    /* First, because the new file takes the rights of the old. */
    if (chmod(interview->path, 0600) != 0 && errno != ENOENT)
        return fail_errno(error, "cannot make %s private", interview->path);
    return file_write(interview->path, interview->text, strlen(interview->text), error);
}
