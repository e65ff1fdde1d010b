/* Calls to Meta's Graph API. */
#include "base/text.h"
#include "channels/cloud/cloud.h"
#include "channels/media.h"

#include <inttypes.h>

#define TOKEN_REFUSED 190
#define UNKNOWN_OBJECT_SUBCODE 33

char *graph_describe_error(const cJSON *error)
{
    const char *details = json_text(error, "error_data.details");
    g_autofree char *line = web_api_reason(details ? details : json_text(error, "message"));
    return g_strdup_printf("Meta's error %" PRId64 ": %s", json_int(error, "code"), line);
}

static void explain(const WebAnswer *answer, GError **error)
{
    g_autofree char *reason = graph_describe_error(json_get(answer->body, "error"));
    if (graph_code(answer) == TOKEN_REFUSED || answer->status == 401)
        fail_as(error, ERROR_UNLINKED,
                "Meta refuses WHATSAPP_TOKEN; make a token that does not expire for a system user "
                "in Meta's business settings");
    else if (graph_code(answer))
        fail(error, "%s", reason);
    else
        fail(error, "Meta answered with status %ld", answer->status);
}

static WebAnswer call(const Settings *settings, const char *id, const char *path,
                      HttpRequest request, GError **error)
{
    g_autofree char *escaped = g_uri_escape_string(id, NULL, false);
    g_autofree char *url = g_strconcat(settings->whatsapp_api_url, "/", escaped, path, NULL);
    request.url = url;
    request.bearer = settings->whatsapp_token;
    WebAnswer answer = web_api_call(&request, error);
    answer.result = answer.status / 100 == 2 && !graph_code(&answer) ? answer.body : NULL;
    if (answer.status && !answer.result)
        explain(&answer, error);
    return answer;
}

WebAnswer graph_call(const Settings *settings, const char *path, HttpRequest request,
                     GError **error)
{
    WebAnswer answer = call(settings, settings->whatsapp_phone_number_id, path, request, error);
    if (json_int(answer.body, "error.error_subcode") == UNKNOWN_OBJECT_SUBCODE) {
        g_clear_error(error);
        fail_as(error, ERROR_UNLINKED,
                "Meta does not know WHATSAPP_PHONE_NUMBER_ID, or the token may not use it; copy "
                "the id from the app's API Setup page");
    }
    return answer;
}

static const char *entity_id(const WebAnswer *health, const char *type)
{
    JSON_EACH (entity, json_get(health->result, "health_status.entities"))
        if (text_is(json_text(entity, "entity_type"), type))
            return json_text(entity, "id");
    return NULL;
}

bool graph_check_subscription(const Settings *settings, GError **error)
{
    g_auto(WebAnswer) health =
        graph_call(settings, "?fields=health_status", (HttpRequest){0}, NULL);
    const char *account = entity_id(&health, "WABA"), *app = entity_id(&health, "APP");
    if (!account || !app)
        return true;
    g_auto(WebAnswer) apps = call(settings, account, "/subscribed_apps", (HttpRequest){0}, NULL);
    JSON_EACH (subscribed, json_get(apps.result, "data"))
        if (text_is(json_text(subscribed, "whatsapp_business_api_data.id"), app))
            return true;
    /* A token may be allowed to send, and not to read this. */
    return !apps.result ||
           fail(error,
                "no message can arrive, as the app is not subscribed to the business account; run "
                "curl -X POST -H \"Authorization: Bearer $WHATSAPP_TOKEN\" %s/%s/subscribed_apps",
                settings->whatsapp_api_url, account);
}

static bool may_have_token(const Settings *settings, const char *url)
{
    /* The first slash after the scheme's two ends the origin. */
    g_autofree char *api = g_strconcat(settings->whatsapp_api_url, "/", NULL);
    size_t origin_length = (size_t)(strchr(strstr(api, "//") + 2, '/') - api) + 1;
    return strncmp(url, api, origin_length) == 0 ||
           g_regex_match_simple(
               "^https://([a-z0-9-]+\\.)+(fbsbx\\.com|facebook\\.com|whatsapp\\.net)/", url, 0, 0);
}

GBytes *graph_download(Channel *self, G_GNUC_UNUSED const Chat *chat, const char *media_id,
                       size_t max_bytes, GCancellable *cancel, GError **error)
{
    const Settings *settings = self->settings;
    g_auto(WebAnswer) media = call(settings, media_id, "", (HttpRequest){.cancel = cancel}, error);
    const char *url = json_text(media.body, "url");
    if (!media.result)
        return NULL;
    if (json_int(media.body, "file_size") > (int64_t)max_bytes) {
        media_fail_too_big(max_bytes, error);
        return NULL;
    }
    if (!url || !may_have_token(settings, url)) {
        fail(error, "its address is not one of Meta's");
        return NULL;
    }
    HttpRequest request = {
        .url = url, .bearer = settings->whatsapp_token, .max_bytes = max_bytes, .cancel = cancel};
    return web_api_download(&request, error);
}
