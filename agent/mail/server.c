#include "mail/server.h"

#include "base/http.h"
#include "base/pattern.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/token_command.h"
#include "mail/address.h"
#include "net/url.h"
#include "store/health.h"

#define CONNECT_SECONDS 10L
#define TOTAL_SECONDS 180L
#define MAX_LINE_BYTES 300

static const struct {
    const char *setting, *health_name;
} kinds[] = {[SERVER_IMAP] = {"IMAP_URL", HEALTH_IMAP}, [SERVER_SMTP] = {"SMTP_URL", HEALTH_SMTP}};

void mail_server_free(MailServer *server)
{
    curl_easy_cleanup(server->curl);
    g_free(server->host);
    g_free(server->refusal);
    g_clear_error(&server->failure);
    g_free(server);
}

/* curl's own errors leave out why the server refused. */
static int keep_refusal(G_GNUC_UNUSED CURL *curl, curl_infotype type, char *bytes, size_t length,
                        void *data)
{
    MailServer *server = data;
    g_autofree char *line =
        type == CURLINFO_HEADER_IN ? g_utf8_make_valid(bytes, (gssize)length) : NULL;
    /* The answer to QUIT says nothing of what came before. */
    if (!line || g_str_has_prefix(line, "221"))
        return 0;
    g_clear_pointer(&server->refusal, g_free);
    /* Without the tag and the codes, which say nothing to a person. */
    g_autofree char *words = pattern_group(
        "^(?:[45]\\d\\d[ -]?(?:\\d\\.\\d+\\.\\d+ )?|\\S+ (?:NO|BAD|BYE) (?:\\[[^]]*\\] )?)(.*)", 0,
        line);
    g_autofree char *redacted = words ? secret_redact(words) : NULL;
    server->refusal = words ? text_one_line(redacted, MAX_LINE_BYTES) : NULL;
    server->is_login_wrong =
        g_str_has_prefix(line, "535") || strstr(line, "[AUTHENTICATIONFAILED]");
    return 0;
}

static bool set_login(MailServer *server, GError **error)
{
    const Settings *settings = server->settings;
    g_autofree char *own = mail_own_address(settings);
    const char *user = settings->mail_user ? settings->mail_user : own;
    if (settings->mail_token_command) {
        g_autofree char *token =
            token_command_run(settings, "MAIL_TOKEN_COMMAND", settings->mail_token_command, error);
        if (!token)
            return false;
        curl_easy_setopt(server->curl, CURLOPT_XOAUTH2_BEARER, token);
        /* Gmail and Outlook both take this one; curl would prefer OAUTHBEARER. */
        curl_easy_setopt(server->curl, CURLOPT_LOGIN_OPTIONS, "AUTH=XOAUTH2");
    } else if (settings->mail_password) {
        curl_easy_setopt(server->curl, CURLOPT_PASSWORD, settings->mail_password);
    } else {
        return fail_as(error, ERROR_UNLINKED, "mail needs MAIL_PASSWORD or MAIL_TOKEN_COMMAND");
    }
    curl_easy_setopt(server->curl, CURLOPT_USERNAME, user);
    return true;
}

MailServer *mail_server_new(const Settings *settings, ServerKind kind, GError **error)
{
    const char *url = kind == SERVER_IMAP ? settings->imap_url : settings->smtp_url;
    g_autoptr(GUri) uri = url ? g_uri_parse(url, G_URI_FLAGS_NONE, NULL) : NULL;
    if (!uri) {
        fail(error, "%s is not set", kinds[kind].setting);
        return NULL;
    }
    g_autoptr(MailServer) server = g_new0(MailServer, 1);
    *server = (MailServer){settings, kind, curl_easy_init(), g_strdup(g_uri_get_host(uri))};
    CURL *curl = server->curl;
    bool is_local = url_is_local(url);
    /* The path is the name given in EHLO, which would otherwise be this machine's. */
    g_autofree char *whole = g_strconcat(url, kind == SERVER_SMTP ? "/[127.0.0.1]" : "/", NULL);
    curl_easy_setopt(curl, CURLOPT_URL, whole);
    curl_easy_setopt(curl, CURLOPT_USE_SSL, (long)(is_local ? CURLUSESSL_TRY : CURLUSESSL_ALL));
    if (is_local)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    http_trust(curl, settings->ssl_cert_file);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_SERVER_RESPONSE_TIMEOUT, MAIL_SILENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TOTAL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, server->detail);
    curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, keep_refusal);
    curl_easy_setopt(curl, CURLOPT_DEBUGDATA, server);
    curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);
    return set_login(server, error) ? g_steal_pointer(&server) : NULL;
}

/* The server's own words help only when they say more, such as that it wants an app password. */
static bool fail_login(const MailServer *server, GError **error)
{
    bool says_more = server->refusal && !server->is_login_wrong;
    return fail_as(error, ERROR_UNLINKED, "%s refused the login; check MAIL_USER and %s%s%s",
                   server->host,
                   server->settings->mail_token_command ? "MAIL_TOKEN_COMMAND" : "MAIL_PASSWORD",
                   says_more ? ". It said: " : "", says_more ? server->refusal : "");
}

bool mail_server_perform(MailServer *server, GError **error)
{
    CURLcode code = curl_easy_perform(server->curl);
    const char *host = server->host;
    const char *detail = *server->detail ? server->detail : curl_easy_strerror(code);
    switch (code) {
    case CURLE_OK:
        return true;
    case CURLE_LOGIN_DENIED:
        return fail_login(server, error);
    case CURLE_PEER_FAILED_VERIFICATION:
        return fail(error,
                    "the certificate of %s cannot be trusted, so no password was sent: %s. Check "
                    "%s, or name your own authority in SSL_CERT_FILE",
                    host, detail, kinds[server->kind].setting);
    case CURLE_SSL_CACERT_BADFILE:
        return fail(error, "SSL_CERT_FILE is no readable file of certificates: %s", detail);
    case CURLE_USE_SSL_FAILED:
        return fail(error, "%s offers no TLS, so no password was sent; check %s", host,
                    kinds[server->kind].setting);
    case CURLE_OPERATION_TIMEDOUT:
        return fail_as(error, ERROR_TIMEOUT, "%s did not answer in time", host);
    default:
        if (server->refusal)
            return fail(error, "%s refused: %s", host, server->refusal);
        return fail(error, "%s (%s): %s", host, kinds[server->kind].setting, detail);
    }
}

MailServer *mail_server_log_in(const Settings *settings, Db *db, ServerKind kind, GError **error)
{
    GError *problem = NULL;
    g_autoptr(MailServer) server = mail_server_new(settings, kind, &problem);
    if (server) {
        curl_easy_setopt(server->curl, CURLOPT_CONNECT_ONLY, 1L);
        mail_server_perform(server, &problem);
        curl_easy_setopt(server->curl, CURLOPT_VERBOSE, 0L);
    }
    health_record_use(db, kinds[kind].health_name, problem ? problem->message : NULL);
    if (!problem)
        return g_steal_pointer(&server);
    g_propagate_error(error, problem);
    return NULL;
}
