#include "calls/question.h"

#include "base/text.h"

static void append_line(GString *text, const char *before, const char *literal, const char *after)
{
    g_autofree char *line = text_one_line(literal, 300);
    g_autofree char *escaped = text_as_markdown(line);
    g_string_append_printf(text, "%s%s%s\n", before, escaped, after);
}

char *question_about(const Intent *intent, const Call *call)
{
    GString *text = g_string_new(NULL);
    append_line(text, "May I ", intent->summary, "?");
    g_string_append_printf(text, "\nRisk: **%s**\n", call->risk);
    g_auto(GStrv) reasons = g_strsplit(call->reasons ? call->reasons : "", "\n", -1);
    for (char **reason = reasons; *reason; reason++)
        append_line(text, "- ", *reason, "");
    if (call->turn_taint)
        append_line(text, "- ⚠ comes after reading ", call->turn_taint,
                    ", which you did not write");
    if (call->grant_key)
        append_line(text, "- \"always\" allows ", intent->grant, " until /new");
    g_autofree char *arguments = text_as_code_block(call->arguments, "");
    g_string_append_printf(text, "\n%s", intent->preview ? intent->preview : arguments);
    return g_string_free(text, false);
}
