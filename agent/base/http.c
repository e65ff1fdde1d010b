#include "base/http.h"

#include "base/clock.h"
#include "base/text.h"

#include <curl/curl.h>
#include <string.h>

#define DEFAULT_TIMEOUT_MS (30 * SECOND_MS)
#define CONNECT_TIMEOUT_MS 10000L
#define DEFAULT_MAX_BYTES (8 << 20)

typedef struct {
    const HttpRequest *request;
    HttpResponse *response;
    CURL *curl;
    curl_mime *form;
    struct curl_slist *headers;
    char *body;
    size_t received;
    bool ended_early;
    GError *refusal;
    char detail[CURL_ERROR_SIZE];
} Transfer;

static void transfer_clear(Transfer *transfer)
{
    curl_easy_cleanup(transfer->curl);
    curl_mime_free(transfer->form);
    curl_slist_free_all(transfer->headers);
    g_free(transfer->body);
    g_clear_error(&transfer->refusal);
    g_clear_pointer(&transfer->response, http_response_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Transfer, transfer_clear)

void http_response_free(HttpResponse *response)
{
    g_string_free(response->body, true);
    g_hash_table_unref(response->headers);
    g_free(response);
}

bool http_is_ok(const HttpResponse *response)
{
    return response->status / 100 == 2;
}

cJSON *http_json(const HttpResponse *response)
{
    return json_parse(response->body->str, (gssize)response->body->len, NULL);
}

const char *http_header(const HttpResponse *response, const char *lower_case_name)
{
    return g_hash_table_lookup(response->headers, lower_case_name);
}

static size_t take_header(char *line, size_t size, size_t count, void *data)
{
    Transfer *transfer = data;
    g_autofree char *name = g_utf8_make_valid(line, (gssize)(size * count));
    char *colon = strchr(name, ':');
    if (colon)
        g_hash_table_insert(transfer->response->headers, g_ascii_strdown(name, colon - name),
                            g_strdup(g_strstrip(colon + 1)));
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &transfer->response->status);
    return size * count;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *data)
{
    Transfer *transfer = data;
    const HttpRequest *request = transfer->request;
    size_t length = size * count;
    size_t max_bytes = request->max_bytes ? request->max_bytes : DEFAULT_MAX_BYTES;
    transfer->received += length;
    if (transfer->received > max_bytes) {
        g_clear_error(&transfer->refusal);
        fail_as(&transfer->refusal, ERROR_TOO_BIG, "the answer is larger than %zu KiB",
                max_bytes >> 10);
        return 0;
    }
    if (request->on_data && http_is_ok(transfer->response))
        transfer->ended_early = !request->on_data(bytes, length, request->data);
    else
        g_string_append_len(transfer->response->body, bytes, (gssize)length);
    return transfer->ended_early ? 0 : length;
}

static curl_socket_t open_checked_socket(void *data, G_GNUC_UNUSED curlsocktype purpose,
                                         struct curl_sockaddr *address)
{
    Transfer *transfer = data;
    const HttpRequest *request = transfer->request;
    g_clear_error(&transfer->refusal);
    if (!request->may_connect(&address->addr, request->data, &transfer->refusal))
        return CURL_SOCKET_BAD;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static void add_header(Transfer *transfer, const char *line)
{
    transfer->headers = curl_slist_append(transfer->headers, line);
}

static void set_body(Transfer *transfer)
{
    const HttpRequest *request = transfer->request;
    if (request->json) {
        transfer->body = json_print(request->json);
        curl_easy_setopt(transfer->curl, CURLOPT_POSTFIELDS, transfer->body);
        add_header(transfer, "Content-Type: application/json");
    } else if (request->body) {
        curl_easy_setopt(transfer->curl, CURLOPT_POSTFIELDS, request->body);
    } else if (request->parts) {
        transfer->form = curl_mime_init(transfer->curl);
        for (const HttpPart *part = request->parts; part->name; part++) {
            curl_mimepart *field = curl_mime_addpart(transfer->form);
            size_t size = CURL_ZERO_TERMINATED;
            const char *bytes = part->bytes ? g_bytes_get_data(part->bytes, &size) : part->text;
            curl_mime_name(field, part->name);
            curl_mime_data(field, bytes ? bytes : "", size);
            curl_mime_filename(field, part->filename);
            curl_mime_type(field, part->type);
        }
        curl_easy_setopt(transfer->curl, CURLOPT_MIMEPOST, transfer->form);
    }
}

/* Parsing the file of all roots costs more than the rest of an idle poll. In their folder, only the
 * one that is needed is read. */
void http_trust(void *curl, const char *authorities)
{
    char *folder = NULL;
#if CURL_AT_LEAST_VERSION(7, 84, 0)
    curl_easy_getinfo(curl, CURLINFO_CAPATH, &folder);
#endif
    if (authorities || folder)
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
}

static void set_options(Transfer *transfer)
{
    const HttpRequest *request = transfer->request;
    CURL *curl = transfer->curl;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "cronclaw/" VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                     (long)(request->timeout_ms ? request->timeout_ms : DEFAULT_TIMEOUT_MS));
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)(request->silence_ms / SECOND_MS));
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    /* curl repeats a request by itself when a kept connection closes without an answer. */
    curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)request->never_repeat);
    if (request->may_connect) {
        /* A proxy or a kept connection would hide the address from the check. */
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
        curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);
        curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
        curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_checked_socket);
        curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, transfer);
    }
    if (request->user) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, request->user);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, request->password);
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
    }
    http_trust(curl, request->authorities);
    set_body(transfer);
    add_header(transfer, "Expect:");
    if (text_is_set(request->bearer)) {
        g_autofree char *line = g_strconcat("Authorization: Bearer ", request->bearer, NULL);
        add_header(transfer, line);
    }
    for (const char *const *line = request->headers; line && *line; line++)
        add_header(transfer, *line);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->headers);
}

static void free_pool(void *pool)
{
    curl_multi_cleanup(pool);
}

static CURLM *thread_pool(void)
{
    static GPrivate pool = G_PRIVATE_INIT(free_pool);
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        curl_global_init(CURL_GLOBAL_DEFAULT);
        g_once_init_leave(&is_ready, 1);
    }
    if (!g_private_get(&pool))
        g_private_set(&pool, curl_multi_init());
    return g_private_get(&pool);
}

static CURLcode perform(CURLM *pool, CURL *curl, GCancellable *cancel)
{
    struct curl_waitfd cancelled = {g_cancellable_get_fd(cancel), CURL_WAIT_POLLIN, 0};
    int running = 0, queued = 0;
    curl_multi_add_handle(pool, curl);
    while (!g_cancellable_is_cancelled(cancel) && curl_multi_perform(pool, &running) == CURLM_OK &&
           running)
        curl_multi_poll(pool, &cancelled, cancel ? 1 : 0, (int)MINUTE_MS, NULL);
    const CURLMsg *outcome = curl_multi_info_read(pool, &queued);
    CURLcode code = outcome ? outcome->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(pool, curl);
    g_cancellable_release_fd(cancel);
    return code;
}

static ErrorCode error_code(const Transfer *transfer, CURLcode code)
{
    long request_bytes = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_REQUEST_SIZE, &request_bytes);
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return ERROR_CANCELLED;
    if (request_bytes == 0)
        return ERROR_UNREACHABLE;
    return code == CURLE_OPERATION_TIMEDOUT ? ERROR_TIMEOUT : ERROR_FAILED;
}

HttpResponse *http_send(const HttpRequest *request, GError **error)
{
    g_autoptr(GUri) uri =
        g_uri_parse(request->url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : NULL;
    if (!text_is(scheme, "http") && !text_is(scheme, "https")) {
        fail_as(error, ERROR_UNREACHABLE, "not an http or https address");
        return NULL;
    }
    CURLM *pool = thread_pool();
    g_auto(Transfer) transfer = {request, g_new(HttpResponse, 1), curl_easy_init()};
    *transfer.response = (HttpResponse){
        0, g_string_new(NULL), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    set_options(&transfer);

    CURLcode code = perform(pool, transfer.curl, request->cancel);
    if (code == CURLE_OK || transfer.ended_early)
        return g_steal_pointer(&transfer.response);
    if (transfer.refusal)
        g_propagate_error(error, g_steal_pointer(&transfer.refusal));
    else if (code == CURLE_SSL_CACERT_BADFILE && request->authorities)
        fail_as(error, ERROR_UNREACHABLE, "SSL_CERT_FILE is no readable file of certificates");
    else
        fail_as(error, error_code(&transfer, code), "%s: %s", g_uri_get_host(uri),
                *transfer.detail ? transfer.detail : curl_easy_strerror(code));
    return NULL;
}
