#include "web/dashboard/api.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/wake.h"
#include "markup/parse.h"
#include "store/questions.h"

#include <string.h>

#define API_ERROR (g_quark_from_static_string("dashboard-api"))

bool api_fail(GError **error, int status, const char *message)
{
    g_set_error_literal(error, API_ERROR, status, message);
    return false;
}

bool api_set_status(GError **error, int status)
{
    (*error)->domain = API_ERROR;
    (*error)->code = status;
    return false;
}

const char *api_text(const ApiCall *call, const char *name, GError **error)
{
    const char *text = json_text(call->body, name);
    if (!text)
        g_set_error(error, API_ERROR, 400, "The request needs \"%s\", as text.", name);
    return text;
}

bool api_say(const ApiCall *call, char *markdown)
{
    g_autofree char *said = markdown;
    if (said)
        api_add_spans(call->out, "said", said);
    return said;
}

void api_add_spans(cJSON *object, const char *key, const char *markdown)
{
    g_auto(StyledText) styled = markup_parse(markdown ? markdown : "");
    const guint8 *styles = styled.styles->data;
    cJSON *spans = cJSON_AddArrayToObject(object, key);
    for (size_t start = 0, end = 0; start < styled.text->len; start = end) {
        while (end < styled.text->len && styles[end] == styles[start])
            end++;
        g_autofree char *text = g_strndup(styled.text->str + start, end - start);
        cJSON *span = cJSON_CreateArray();
        cJSON_AddItemToArray(span, cJSON_CreateString(text));
        cJSON_AddItemToArray(span, cJSON_CreateNumber(styles[start]));
        cJSON_AddItemToArray(spans, span);
    }
}

void api_add_chat(const ApiCall *call, cJSON *object, int64_t chat_id)
{
    g_autoptr(Chat) chat = chat_get(call->db, chat_id);
    if (!chat)
        return;
    json_add_int(object, "chat_id", chat->id);
    json_add_text(object, "chat", chat_label(chat));
    json_add_text(object, "channel", chat->channel);
    cJSON_AddBoolToObject(object, "is_group", chat->is_group);
    cJSON_AddBoolToObject(object, "is_owners", chat_is_owners(chat, call->settings));
    cJSON_AddBoolToObject(object, "is_allowed", chat->allowed_at != 0);
}

void api_style_own_messages(cJSON *rows)
{
    for (cJSON *row = rows->child; row; row = row->next)
        if (json_int(row, "is_ours") || text_is(json_text(row, "type"), "sent"))
            api_add_spans(row, "spans", json_text(row, "text"));
}

cJSON *api_add_page(const ApiCall *call, const char *key, cJSON *rows, int size)
{
    if (cJSON_GetArraySize(rows) > size) {
        cJSON_DeleteItemFromArray(rows, size);
        json_add_int(call->out, "older", json_int(cJSON_GetArrayItem(rows, size - 1), "id"));
    }
    cJSON_AddItemToObject(call->out, key, rows);
    return rows;
}

void api_add_questions(const ApiCall *call, int64_t chat_id)
{
    g_autoptr(GPtrArray) open = questions_unanswered(call->db);
    cJSON *rows = cJSON_AddArrayToObject(call->out, "questions");
    ARRAY_EACH (const Question, question, open) {
        if (chat_id && question->chat_id != chat_id)
            continue;
        cJSON *row = json_append_object(rows);
        json_add_int(row, "id", question->id);
        json_add_int(row, "turn_id", question->turn_id);
        json_add_int(row, "asked_at", question->asked_at);
        json_add_int(row, "expires_at", question->expires_at);
        cJSON_AddBoolToObject(row, "is_expired",
                              question->expires_at && question->expires_at <= clock_now());
        json_add_text(row, "choices", question->choices);
        json_add_text(row, "code", question->code);
        api_add_spans(row, "spans", question->text);
        api_add_chat(call, row, question->chat_id);
    }
}

bool api_start_command(const char *command, const char *option, GError **error)
{
    g_autofree char *program = process_own_program();
    return g_spawn_async(NULL, (char *[]){program, (char *)command, (char *)option, NULL}, NULL,
                         G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL,
                         error);
}

bool api_start_chat(GError **error)
{
    return api_start_command("chat", "--for-dashboard", error);
}

static bool parse_id(const char *text, int64_t *id)
{
    return g_ascii_string_to_signed(text, 10, 1, G_MAXINT64, id, NULL);
}

bool api_query_id(const ApiCall *call, const char *name, int64_t *id, GError **error)
{
    const char *text = web_query(call->request, name);
    if (!text || parse_id(text, id))
        return true;
    g_set_error(error, API_ERROR, 400, "\"%s\" must be a positive number.", name);
    return false;
}

static const Endpoint *find_endpoint(ApiCall *call)
{
    static const Endpoint *const tables[] = {dashboard_pages,  dashboard_actions,
                                             dashboard_memory, dashboard_whatsapp,
                                             dashboard_chats,  dashboard_people};
    g_auto(GStrv) parts = g_strsplit(call->request->path + strlen("/api/"), "/", 3);
    if (parts[0] && parts[1]) {
        if (!parse_id(parts[1], &call->id))
            return NULL;
        text_replace(&parts[1], "#");
    }
    g_autofree char *path = g_strjoinv("/", parts);
    g_autofree char *route = g_strconcat(call->request->method, " ", path, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Endpoint *endpoint = tables[i]; endpoint->route; endpoint++)
            if (text_is(endpoint->route, route))
                return endpoint;
    return NULL;
}

static bool run_change(const Endpoint *endpoint, ApiCall *call, GError **error)
{
    const GString *text = call->request->body;
    g_autoptr(cJSON) body = json_parse(text->str, (gssize)text->len, NULL);
    if (!cJSON_IsObject(body))
        return api_fail(error, 400, "The request's body is not a JSON object.");
    call->body = body;
    g_autoptr(Transaction) transaction = endpoint->runs_unlocked ? NULL : db_begin(call->db);
    bool is_done = endpoint->run(call, error) && (!transaction || db_commit(transaction, error));
    call->body = NULL;
    if (is_done)
        wake_all(call->settings->state);
    return is_done;
}

static bool run(ApiCall *call, GError **error)
{
    const Endpoint *endpoint = find_endpoint(call);
    if (!endpoint)
        return api_fail(error, 404, "There is no such page.");
    if (!api_query_id(call, "before", &call->before, error))
        return false;
    g_autoptr(Db) db = call->db = db_open(call->settings->state, error);
    if (!db)
        return api_set_status(error, 500);
    bool is_done = text_is(call->request->method, "GET") ? endpoint->run(call, error)
                                                         : run_change(endpoint, call, error);
    if (db_check(db, NULL))
        return is_done;
    /* Whatever else was reported followed from this. */
    g_clear_error(error);
    db_check(db, error);
    return api_set_status(error, 500);
}

void dashboard_api_serve(WebRequest *request, const Settings *settings)
{
    g_autoptr(cJSON) out = cJSON_CreateObject();
    g_autoptr(GError) error = NULL;
    unsigned status = 200;
    if (!run(&(ApiCall){settings, .request = request, .before = NEVER, .out = out}, &error)) {
        status = error->domain == API_ERROR ? (unsigned)error->code : 422;
        g_autofree char *message = secret_redact(error->message);
        json_add_text(out, "error", message);
    }
    g_autofree char *json = json_print(out);
    web_respond_with(request, status, "application/json", web_text_response(json));
}
