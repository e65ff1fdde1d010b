#include "engines/transcribe.h"

#include "base/clock.h"
#include "base/http.h"
#include "base/process.h"
#include "base/text.h"

#include <string.h>

#define TIMEOUT_MS (5 * MINUTE_MS)
#define MAX_OUTPUT_BYTES (1 << 20)
#define ENDPOINT "/audio/transcriptions"

bool transcribe_is_set_up(const Settings *settings)
{
    return settings->transcribe_command || settings->transcribe_url;
}

static char *by_command(const Settings *settings, const char *path, GError **error)
{
    bool has_slot = strstr(settings->transcribe_command, "{}") != NULL;
    g_autofree char *command =
        g_strconcat(settings->transcribe_command, has_slot ? "" : " {}", NULL);
    g_auto(GStrv) argv = NULL;
    if (!g_shell_parse_argv(command, NULL, &argv, error)) {
        g_prefix_error(error, "TRANSCRIBE_COMMAND: ");
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    for (char **argument = argv; *argument; argument++) {
        g_autoptr(GString) filled = g_string_new(*argument);
        g_string_replace(filled, "{}", absolute, 0);
        text_replace(argument, filled->str);
    }
    ProcessSpec spec = {.argv = (const char *const *)argv, .folder = settings->home};
    g_autoptr(GBytes) output = process_output(&spec, NULL, TIMEOUT_MS, MAX_OUTPUT_BYTES, error);
    return output ? g_strdup(g_bytes_get_data(output, NULL)) : NULL;
}

/* Scheme and host, so that a key meant for https never travels in the clear. */
static char *site_of(const char *url)
{
    g_autoptr(GUri) uri = url ? g_uri_parse(url, G_URI_FLAGS_NONE, NULL) : NULL;
    g_autofree char *site =
        uri ? g_strconcat(g_uri_get_scheme(uri), "://", g_uri_get_host(uri), NULL) : NULL;
    return site ? g_ascii_strdown(site, -1) : NULL;
}

static const char *key_for_server(const Settings *settings)
{
    g_autofree char *site = site_of(settings->transcribe_url);
    g_autofree char *model_site = site_of(settings->llm_base_url);
    return site && (text_is(site, model_site) || text_is(site, "https://api.openai.com"))
               ? settings->openai_api_key
               : NULL;
}

static char *by_server(const Settings *settings, const char *path, const char *media_type,
                       GError **error)
{
    g_autoptr(GBytes) audio = file_read(path, error);
    if (!audio)
        return NULL;
    /* Servers tell the format by the name's extension. */
    g_autofree char *name = g_path_get_basename(path);
    /* The sender chose the type, and it goes into a header. */
    g_autofree char *type = text_one_line(media_type ? media_type : "audio/ogg", 100);
    const HttpPart parts[] = {
        {"model", settings->transcribe_model}, {"file", NULL, audio, name, type}, {0}};
    const char *base = settings->transcribe_url;
    g_autofree char *url =
        g_strconcat(base, g_str_has_suffix(base, ENDPOINT) ? "" : ENDPOINT, NULL);
    HttpRequest request = {.url = url,
                           .bearer = key_for_server(settings),
                           .parts = parts,
                           .timeout_ms = TIMEOUT_MS,
                           .max_bytes = MAX_OUTPUT_BYTES};
    g_autoptr(HttpResponse) response = http_send(&request, error);
    if (!response)
        return NULL;
    g_autoptr(cJSON) answer = http_json(response);
    if (http_is_ok(response) && json_text(answer, "text"))
        return g_strdup(json_text(answer, "text"));
    const char *cause = json_text(answer, "error.message");
    g_autofree char *said = text_one_line(cause ? cause : "no transcript", 200);
    fail(error, "the transcription server answered %ld: %s", response->status, said);
    return NULL;
}

char *transcribe(const Settings *settings, const char *path, const char *media_type, GError **error)
{
    g_autofree char *heard = settings->transcribe_command
                                 ? by_command(settings, path, error)
                                 : by_server(settings, path, media_type, error);
    g_autofree char *words = heard ? text_one_line(heard, MAX_OUTPUT_BYTES) : NULL;
    if (text_is_set(words))
        return g_steal_pointer(&words);
    if (words)
        fail(error, "no words were heard");
    return NULL;
}
