#include "mcp/login.h"

#include "base/clock.h"
#include "base/http.h"
#include "base/lock.h"
#include "base/secret.h"
#include "base/text.h"

#include <string.h>

#define RENEW_EARLY_MS (30 * SECOND_MS)
#define LOCK_WAIT_MS (35 * SECOND_MS)

/* By its address, so that a token never goes to another server under the same name. */
static char *path_of(const McpConfig *config, const char *extension)
{
    g_autofree char *hash = text_hash(config->url, strlen(config->url));
    g_autofree char *name = text_hash(config->name, strlen(config->name));
    return g_strdup_printf("%s/state/mcp-logins/%.16s%.16s.%s", config->folder, hash, name,
                           extension);
}

static cJSON *load(const McpConfig *config)
{
    g_autofree char *path = path_of(config, "json");
    g_autofree char *text = file_read_text(path, NULL, NULL);
    cJSON *login = text ? json_parse(text, -1, NULL) : NULL;
    secret_register(json_text(login, "access_token"));
    secret_register(json_text(login, "refresh_token"));
    secret_register(json_text(login, "client_secret"));
    return login;
}

void mcp_form_add(GString *form, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(form, "%s%s=", form->len ? "&" : "", name);
    g_string_append_uri_escaped(form, value, NULL, false);
}

static char *basic_authorization(const cJSON *login)
{
    g_autoptr(GString) pair = g_string_new(NULL);
    g_string_append_uri_escaped(pair, json_text(login, "client_id"), NULL, false);
    g_string_append_c(pair, ':');
    g_string_append_uri_escaped(pair, json_text(login, "client_secret"), NULL, false);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair->str, pair->len);
    return g_strconcat("Authorization: Basic ", encoded, NULL);
}

static void set_field(cJSON *login, const char *name, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(login, name);
    cJSON_AddItemToObject(login, name, value);
}

bool mcp_login_redeem(const McpConfig *config, cJSON *login, const char *const *grant,
                      GError **error)
{
    g_autoptr(GString) form = g_string_new(NULL);
    for (; *grant; grant += 2)
        mcp_form_add(form, grant[0], grant[1]);
    bool uses_basic = json_bool(login, "uses_basic") && json_text(login, "client_secret");
    g_autofree char *basic = uses_basic ? basic_authorization(login) : NULL;
    mcp_form_add(form, "resource", json_text(login, "resource"));
    mcp_form_add(form, "client_id", json_text(login, "client_id"));
    mcp_form_add(form, "client_secret", uses_basic ? NULL : json_text(login, "client_secret"));
    g_autoptr(HttpResponse) response = http_send(
        &(HttpRequest){json_text(login, "token_endpoint"),
                       .headers = (const char *[]){"Accept: application/json", basic, NULL},
                       .body = form->str, .never_repeat = true},
        error);
    if (!response)
        return false;
    g_autoptr(cJSON) answer = http_json(response);
    const char *token = json_text(answer, "access_token");
    if (!token || !g_regex_match_simple("^[!-~]+\\z", token, 0, 0)) {
        const char *reason = json_text(answer, "error_description");
        reason = reason ? reason : json_text(answer, "error");
        g_autofree char *said = text_one_line(reason ? reason : "no reason given", 200);
        bool is_passing = response->status >= 500 || response->status == 429;
        return fail_as(error, is_passing ? ERROR_FAILED : ERROR_UNLINKED,
                       "the login server gave no token (HTTP %ld): %s", response->status, said);
    }
    secret_register(token);
    int64_t lifetime_s = MIN(json_int(answer, "expires_in"), G_MAXINT32);
    set_field(login, "access_token", cJSON_CreateString(token));
    set_field(
        login, "expires_at",
        cJSON_CreateNumber(lifetime_s > 0 ? (double)(clock_now() + lifetime_s * SECOND_MS) : 0));
    if (json_text(answer, "refresh_token"))
        set_field(login, "refresh_token", cJSON_CreateString(json_text(answer, "refresh_token")));
    g_autofree char *path = path_of(config, "json");
    g_autofree char *text = json_print(login);
    return file_write(path, text, strlen(text), error);
}

static bool is_good(const cJSON *login, const char *refused)
{
    int64_t expires_at = json_int(login, "expires_at");
    bool is_due = expires_at && clock_now() > expires_at - RENEW_EARLY_MS;
    return json_text(login, "access_token") &&
           !text_is(json_text(login, "access_token"), refused) &&
           !(is_due && json_text(login, "refresh_token"));
}

/* A refresh token may work only once, and a poll and a terminal can both be running. */
static char *renew(const McpConfig *config, const char *refused, GError **error)
{
    g_autofree char *path = path_of(config, "lock");
    g_auto(Fd) lock = lock_take(path, LOCK_WAIT_MS, NULL);
    g_autoptr(cJSON) login = load(config);
    const char *grant[] = {"grant_type", "refresh_token", "refresh_token",
                           json_text(login, "refresh_token"), NULL};
    g_autoptr(GError) problem = NULL;
    if (is_good(login, refused) || (grant[3] && mcp_login_redeem(config, login, grant, &problem)))
        return g_strdup(json_text(login, "access_token"));
    if (!problem || error_is(problem, ERROR_UNLINKED))
        mcp_login_demand(config, error);
    else
        g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

char *mcp_login_token(const McpConfig *config, const char *refused, GError **error)
{
    g_autoptr(cJSON) login = load(config);
    if (!login) {
        mcp_login_demand(config, error);
        return NULL;
    }
    char *token = is_good(login, refused) ? NULL : renew(config, refused, error);
    /* An early renewal that failed leaves a token which may still work. */
    bool keeps_old = !token && !text_is(json_text(login, "access_token"), refused);
    if (keeps_old)
        g_clear_error(error);
    return keeps_old ? g_strdup(json_text(login, "access_token")) : token;
}

bool mcp_login_forget(const McpConfig *config, GError **error)
{
    g_autofree char *path = path_of(config, "json");
    return file_remove_tree(path, error);
}

bool mcp_login_demand(const McpConfig *config, GError **error)
{
    for (char **line = config->headers; *line; line++)
        if (g_ascii_strncasecmp(*line, "Authorization:", strlen("Authorization:")) == 0)
            return fail_as(error, ERROR_UNLINKED,
                           "it refused the key in its \"headers\" (HTTP 401)");
    return fail_as(error, ERROR_UNLINKED, "it wants a login; run: cronclaw mcp login %s",
                   config->name);
}
