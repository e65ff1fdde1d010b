#include "base/token_command.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/secret.h"

#include <string.h>

#define TIMEOUT_MS (20 * SECOND_MS)
#define MAX_OUTPUT_BYTES (64 << 10)

static char *read_token(const Settings *settings, const char *command, GError **error)
{
    g_auto(GStrv) argv = NULL;
    if (!g_shell_parse_argv(command, NULL, &argv, error))
        return NULL;
    ProcessSpec spec = {.argv = (const char *const *)argv, .folder = settings->home};
    g_autoptr(GBytes) output = process_output(&spec, NULL, TIMEOUT_MS, MAX_OUTPUT_BYTES, error);
    if (!output)
        return NULL;
    const char *printed = g_bytes_get_data(output, NULL);
    g_autofree char *token = g_strstrip(g_strndup(printed, strcspn(printed, "\n")));
    if (!g_regex_match_simple("^[!-~]+$", token, G_REGEX_RAW, 0)) {
        fail(error, "its first line is not a token");
        return NULL;
    }
    secret_register(token);
    return g_steal_pointer(&token);
}

char *token_command_run(const Settings *settings, const char *setting_name, const char *command,
                        GError **error)
{
    char *token = read_token(settings, command, error);
    if (!token)
        g_prefix_error(error, "%s: ", setting_name);
    return token;
}
