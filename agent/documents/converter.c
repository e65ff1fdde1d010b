#include "documents/converter.h"

#include "base/text.h"
#include "workspace/sandbox/sandbox.h"

#define COMMAND_NOT_FOUND 127

bool converter_fail_locked(const char *subject, GError **error)
{
    return fail(error, "%s is locked with a password; a copy without one can be read", subject);
}

GString *converter_run(const Settings *settings, const Converter *converter, GBytes *input,
                       const char *const *arguments, GError **error)
{
    g_autofree char *script = g_strconcat("cat >in || exit; ", converter->script, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", script, "sh", NULL);
    if (arguments)
        g_strv_builder_addv(words, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    SandboxJob job = {.argv = (const char *const *)argv,
                      .input = input,
                      .max_output_bytes = converter->max_output_bytes};
    g_auto(SandboxResult) result = {0};
    if (!sandbox_run(settings, &job, &result, error))
        return NULL;
    g_autofree char *said = text_one_line(result.process->errors->str, 200);
    if (result.stopped)
        fail(error, "%s cannot be read: %s", converter->subject, result.stopped);
    else if (result.process->status == 0)
        return g_string_new_len(result.process->output->str, (gssize)result.process->output->len);
    else if (result.process->status == COMMAND_NOT_FOUND)
        fail(error, "%s needs a converter. Install it with: sudo apt install %s",
             converter->subject, converter->package);
    else if (g_regex_match_simple("password|encrypted", said, G_REGEX_CASELESS, 0))
        converter_fail_locked(converter->subject, error);
    else
        fail(error, "%s cannot be read, and may be damaged: %s", converter->subject, said);
    return NULL;
}

char *converter_text(const Settings *settings, const Converter *converter, GBytes *input,
                     const char *const *arguments, GError **error)
{
    g_autoptr(GString) output = converter_run(settings, converter, input, arguments, error);
    return output ? text_from_bytes(output->str, output->len) : NULL;
}
