#include "mcp/oauth.h"

#include "base/http.h"
#include "base/pattern.h"
#include "base/text.h"
#include "mcp/login.h"
#include "net/url.h"

#include <sodium.h>
#include <string.h>

struct McpOauth {
    const McpConfig *config;
    cJSON *service; /* The login service's metadata. */
    cJSON *login;   /* See mcp_login_redeem(). */
    char *redirect_uri, *scope, *state, *verifier;
};

void mcp_oauth_free(McpOauth *oauth)
{
    cJSON_Delete(oauth->service);
    cJSON_Delete(oauth->login);
    g_free(oauth->redirect_uri);
    g_free(oauth->scope);
    g_free(oauth->state);
    g_free(oauth->verifier);
    g_free(oauth);
}

static cJSON *get_json(const char *url)
{
    g_autoptr(HttpResponse) response =
        url_keeps_secrets(url)
            ? http_send(&(HttpRequest){url, .headers =
                                                (const char *[]){"Accept: application/json", NULL}},
                        NULL)
            : NULL;
    return response && http_is_ok(response) ? http_json(response) : NULL;
}

static char *origin_of(const char *url)
{
    return pattern_group("^(\\w+://[^/?#]+)", 0, url);
}

/* Without a query or a last slash. */
static char *bare(const char *url)
{
    return pattern_group("^([^?#]*?)/*([?#]|\\z)", 0, url);
}

/* /.well-known/NAME goes between the host and the path. */
static cJSON *get_well_known(const char *url, const char *name)
{
    g_autofree char *origin = origin_of(url);
    g_autofree char *whole = bare(url);
    g_autofree char *address =
        origin ? g_strconcat(origin, "/.well-known/", name, whole + strlen(origin), NULL) : NULL;
    return get_json(address);
}

static char *joined(const cJSON *words)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JSON_EACH (word, words)
        if (cJSON_IsString(word))
            text_append_item(text, " ", word->valuestring);
    return text->len ? text_take(&text) : NULL;
}

/* Returns the issuer that the server names. An older server names none, and is its own. */
static char *ask_server(McpOauth *oauth, GError **error)
{
    const char *url = oauth->config->url;
    g_autoptr(cJSON) ping =
        json_parse("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}", -1, NULL);
    g_autoptr(HttpResponse) refusal = http_send(
        &(HttpRequest){
            url, .headers = (const char *[]){"Accept: application/json, text/event-stream", NULL},
            .json = ping},
        error);
    if (!refusal)
        return NULL;
    const char *challenge = http_header(refusal, "www-authenticate");
    g_autofree char *named = pattern_group("resource_metadata=\"?([^\",\\s]+)", 0, challenge);
    g_autofree char *origin = origin_of(url);
    g_autoptr(cJSON) about = get_json(named);
    about = about ? about : get_well_known(url, "oauth-protected-resource");
    about = about ? about : get_well_known(origin, "oauth-protected-resource");

    /* Without this check a server could have us fetch it a token that is good for another. */
    g_autofree char *own = bare(url);
    const char *resource = json_text(about, "resource") ? json_text(about, "resource") : own;
    g_autofree char *claimed = bare(resource);
    if (!claimed || !g_str_has_prefix(own, claimed) || strlen(claimed) < strlen(origin) ||
        !strchr("/", own[strlen(claimed)])) {
        fail(error, "its login is for another address than its \"url\"");
        return NULL;
    }
    json_add_text(oauth->login, "resource", resource);
    oauth->scope = g_strdup(oauth->config->scopes);
    oauth->scope = oauth->scope ? oauth->scope : pattern_group("\\bscope=\"([^\"]+)", 0, challenge);
    oauth->scope = oauth->scope ? oauth->scope : joined(json_get(about, "scopes_supported"));
    const char *issuer = cJSON_GetStringValue(json_first(json_get(about, "authorization_servers")));
    return g_strdup(issuer ? issuer : origin);
}

static bool find_service(McpOauth *oauth, const char *issuer, GError **error)
{
    g_autofree char *expected = bare(issuer);
    g_autofree char *appended = g_strconcat(expected, "/.well-known/openid-configuration", NULL);
    cJSON *service = get_well_known(issuer, "oauth-authorization-server");
    service = service ? service : get_well_known(issuer, "openid-configuration");
    oauth->service = service = service ? service : get_json(appended);
    g_autofree char *found = bare(json_text(service, "issuer"));
    if (!service)
        return fail(error,
                    "it offers no OAuth login; if it takes a key, put that in its \"headers\"");
    if (!text_is(found, expected))
        return fail(error, "its login service is not the one that it names");
    if (!url_keeps_secrets(json_text(service, "authorization_endpoint")) ||
        !url_keeps_secrets(json_text(service, "token_endpoint")))
        return fail(error, "its login service does not use https");
    if (!json_find(json_get(service, "code_challenge_methods_supported"), NULL, "S256"))
        return fail(error, "its login service does not support PKCE");
    json_add_text(oauth->login, "token_endpoint", json_text(service, "token_endpoint"));
    /* Some give no refresh token without it, and nobody is there to log in every hour. */
    if (oauth->scope && json_find(json_get(service, "scopes_supported"), NULL, "offline_access") &&
        !strstr(oauth->scope, "offline_access")) {
        g_autofree char *asked = oauth->scope;
        oauth->scope = g_strconcat(asked, " offline_access", NULL);
    }
    return true;
}

static void set_client(McpOauth *oauth, const char *id, const char *secret, const char *method)
{
    const cJSON *methods = json_get(oauth->service, "token_endpoint_auth_methods_supported");
    json_add_text(oauth->login, "client_id", id);
    json_add_text(oauth->login, "client_secret", secret);
    cJSON_AddBoolToObject(oauth->login, "uses_basic",
                          method ? text_is(method, "client_secret_basic")
                                 : !json_find(methods, NULL, "client_secret_post"));
}

static bool register_client(McpOauth *oauth, GError **error)
{
    const char *endpoint = json_text(oauth->service, "registration_endpoint");
    if (!url_keeps_secrets(endpoint))
        return fail(error,
                    "it does not register clients by itself. Register one with its maker, "
                    "and give \"oauth\": {\"clientId\", \"callbackPort\"} in " MCP_CONFIG_FILE);
    g_autoptr(cJSON) client =
        json_parse("{\"client_name\":\"cronclaw\",\"application_type\":\"native\",\"response_"
                   "types\":[\"code\"],"
                   "\"grant_types\":[\"authorization_code\",\"refresh_token\"],"
                   "\"token_endpoint_auth_method\":\"none\"}",
                   -1, NULL);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(client, "redirect_uris"),
                         cJSON_CreateString(oauth->redirect_uri));
    json_add_text(client, "scope", oauth->scope);
    g_autoptr(HttpResponse) response = http_send(&(HttpRequest){endpoint, .json = client}, error);
    if (!response)
        return false;
    g_autoptr(cJSON) answer = http_json(response);
    g_autofree char *said = text_one_line(response->body->str, 200);
    if (!json_text(answer, "client_id"))
        return fail(error, "it refused to register cronclaw (HTTP %ld): %s", response->status,
                    said);
    set_client(oauth, json_text(answer, "client_id"), json_text(answer, "client_secret"),
               json_text(answer, "token_endpoint_auth_method"));
    return true;
}

McpOauth *mcp_oauth_begin(const McpConfig *config, const char *redirect_uri, GError **error)
{
    if (!url_keeps_secrets(config->url)) {
        fail(error, "only a server with an https \"url\" has a login");
        return NULL;
    }
    g_autoptr(McpOauth) oauth = g_new(McpOauth, 1);
    *oauth =
        (McpOauth){config, .login = cJSON_CreateObject(), .redirect_uri = g_strdup(redirect_uri),
                   .state = text_random_hex(16), .verifier = text_random_hex(32)};
    g_autofree char *issuer = ask_server(oauth, error);
    if (!issuer || !find_service(oauth, issuer, error))
        return NULL;
    if (config->client_id)
        set_client(oauth, config->client_id, config->client_secret, NULL);
    return config->client_id || register_client(oauth, error) ? g_steal_pointer(&oauth) : NULL;
}

char *mcp_oauth_page(const McpOauth *oauth)
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    char challenge[2 * sizeof digest];
    crypto_hash_sha256(digest, (const unsigned char *)oauth->verifier, strlen(oauth->verifier));
    sodium_bin2base64(challenge, sizeof challenge, digest, sizeof digest,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    g_autoptr(GString) query = g_string_new("response_type=code&code_challenge_method=S256");
    mcp_form_add(query, "code_challenge", challenge);
    mcp_form_add(query, "client_id", json_text(oauth->login, "client_id"));
    mcp_form_add(query, "redirect_uri", oauth->redirect_uri);
    mcp_form_add(query, "state", oauth->state);
    mcp_form_add(query, "scope", oauth->scope);
    mcp_form_add(query, "resource", json_text(oauth->login, "resource"));
    const char *page = json_text(oauth->service, "authorization_endpoint");
    return g_strconcat(page, strchr(page, '?') ? "&" : "?", query->str, NULL);
}

bool mcp_oauth_finish(McpOauth *oauth, const char *returned_to, GError **error)
{
    g_autofree char *query = pattern_group("\\?([^#\\s'\"]*)", 0, returned_to);
    g_autoptr(GHashTable) fields =
        query ? g_uri_parse_params(query, -1, "&", G_URI_PARAMS_WWW_FORM, NULL) : NULL;
    if (!fields || !text_is(g_hash_table_lookup(fields, "state"), oauth->state))
        return fail_as(error, ERROR_USAGE, "that is not the address that this login led to");
    const char *issuer = g_hash_table_lookup(fields, "iss"),
               *code = g_hash_table_lookup(fields, "code");
    if ((issuer || json_bool(oauth->service, "authorization_response_iss_parameter_supported")) &&
        !text_is(issuer, json_text(oauth->service, "issuer")))
        return fail(error, "the answer came from another login service");
    if (!code) {
        const char *reason = g_hash_table_lookup(fields, "error");
        g_autofree char *said = text_one_line(reason ? reason : "no reason given", 200);
        return fail(error, "the login was refused: %s", said);
    }
    const char *grant[] = {"grant_type",   "authorization_code", "code",
                           code,           "code_verifier",      oauth->verifier,
                           "redirect_uri", oauth->redirect_uri,  NULL};
    return mcp_login_redeem(oauth->config, oauth->login, grant, error);
}
