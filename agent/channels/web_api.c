#include "channels/web_api.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "markup/split.h"

#include <curl/curl.h>
#include <string.h>

#define MAX_TEXT_UNITS 4096
#define MAX_CAPTION_UNITS 1024
#define DOWNLOAD_TIMEOUT_MS (80 * SECOND_MS)

void web_answer_clear(WebAnswer *answer)
{
    cJSON_Delete(answer->body);
}

WebAnswer web_api_call(const HttpRequest *request, GError **error)
{
    g_autoptr(HttpResponse) response = http_send(request, error);
    if (!response)
        return (WebAnswer){0};
    const char *date = http_header(response, "date");
    time_t seconds = date ? curl_getdate(date, NULL) : 0;
    return (WebAnswer){json_parse(response->body->str, (gssize)response->body->len, NULL),
                       response->status, MAX(seconds, 0) * SECOND_MS};
}

/* A proxy's page of errors may quote the address, and with it a token. */
char *web_api_reason(const char *said)
{
    g_autofree char *redacted = secret_redact(said ? said : "no reason given");
    return text_one_line(redacted, 300);
}

GStrv web_api_format(const char *markdown, Markup markup, bool has_attachment)
{
    GStrv parts = markup_render(markdown, markup, MAX_TEXT_UNITS);
    guint count = g_strv_length(parts);
    if (has_attachment && count && split_units(parts[count - 1]) > MAX_CAPTION_UNITS) {
        parts = g_renew(char *, parts, count + 2);
        parts[count] = g_strdup("");
        parts[count + 1] = NULL;
    }
    return parts;
}

const char *web_api_text(const Outgoing *part)
{
    return part->choices && !*part->text ? "Your answer?" : part->text;
}

const char *web_api_photo_type(GBytes *bytes, size_t max_bytes)
{
    const char *type = g_bytes_get_size(bytes) <= max_bytes ? file_image_type(bytes) : NULL;
    return text_is(type, "image/jpeg") || text_is(type, "image/png") ? type : NULL;
}

SendResult web_api_result_of(long status, const GError *error)
{
    if (!status)
        return error_is(error, ERROR_UNREACHABLE) ? SEND_RETRY : SEND_UNKNOWN;
    /* A gateway can fail after the service behind it has acted. */
    return status / 100 == 3 || status / 100 == 4 || status == 503 ? SEND_RETRY : SEND_UNKNOWN;
}

char *web_api_button_id(const Outgoing *part, const char *choice)
{
    return g_strconcat(part->question_token, ":", choice, NULL);
}

bool web_api_read_button(char *id, Incoming *incoming)
{
    incoming->kind = "text";
    incoming->answers = strsep(&id, ":");
    incoming->text = id;
    return text_is_set(incoming->answers) && text_is_set(incoming->text);
}

char *web_api_describe_place(const cJSON *place, const char *name, const char *address)
{
    return g_strstrip(g_strdup_printf("%.6f, %.6f %s %s",
                                      cJSON_GetNumberValue(json_get(place, "latitude")),
                                      cJSON_GetNumberValue(json_get(place, "longitude")),
                                      name ? name : "", address ? address : ""));
}

GBytes *web_api_download(HttpRequest *request, GError **error)
{
    request->timeout_ms = DOWNLOAD_TIMEOUT_MS;
    g_autoptr(HttpResponse) response = http_send(request, error);
    if (response && http_is_ok(response))
        return g_bytes_new(response->body->str, response->body->len);
    if (response)
        fail(error, "the download was answered with status %ld", response->status);
    return NULL;
}
