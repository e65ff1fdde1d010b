/* Conversations, their pictures, searching them, and the owner's chat box. */
#include "base/clock.h"
#include "base/file.h"
#include "base/words.h"
#include "store/browse.h"
#include "store/inbox.h"
#include "store/overview.h"
#include "store/search.h"
#include "store/search_index.h"
#include "web/dashboard/api.h"

#define MAX_SEARCH_BYTES 500
#define MAX_SEARCH_TERMS 12
#define MAX_GROWN_ROWS 500

static bool chats(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    cJSON *rows = browse_chats(call->db);
    api_style_own_messages(rows);
    for (cJSON *row = rows->child; row; row = row->next)
        api_add_chat(call, row, json_int(row, "id"));
    cJSON_AddItemToObject(call->out, "chats", rows);
    cJSON_AddItemToObject(call->out, "unmatched", overview_unmatched(call->db));
    return true;
}

/* The page around the message `at`, the one `after` a message, or the one `before`. An open page
 * names its first message as `from`, so that it grows at its end and its text stays in place. */
static bool add_transcript(const ApiCall *call, int64_t chat_id, GError **error)
{
    api_add_chat(call, call->out, chat_id);
    if (!json_text(call->out, "chat"))
        return api_fail(error, 404, "There is no such chat.");
    int64_t sought = 0, after = 0, from = NEVER;
    if (!api_query_id(call, "at", &sought, error) || !api_query_id(call, "after", &after, error) ||
        !api_query_id(call, "from", &from, error))
        return false;
    int64_t before = sought  ? browse_page_past(call->db, chat_id, sought, PAGE_ROWS / 2)
                     : after ? browse_page_past(call->db, chat_id, after, PAGE_ROWS)
                             : call->before;
    int64_t grown =
        browse_count(call->db, chat_id, after ? after + 1 : from, before, MAX_GROWN_ROWS);
    int size = after && grown ? (int)grown : MAX((int)grown, PAGE_ROWS);
    cJSON *rows = browse_messages(call->db, chat_id, before, size + 1);
    api_style_own_messages(api_add_page(call, "messages", rows, size));
    cJSON_AddBoolToObject(call->out, "has_newer",
                          browse_count(call->db, chat_id, before, NEVER, 1) > 0);
    return true;
}

static bool chat(const ApiCall *call, GError **error)
{
    return add_transcript(call, call->id, error) && chats(call, error);
}

void dashboard_picture_serve(WebRequest *request, const Settings *settings, const char *id)
{
    g_autoptr(Db) db = db_open(settings->state, NULL);
    g_autoptr(cJSON) rows = db ? browse_picture(db, g_ascii_strtoll(id, NULL, 10)) : NULL;
    const char *file = json_text(json_first(rows), "media_file");
    g_autofree char *path = file ? g_build_filename(settings->state, "media", file, NULL) : NULL;
    g_autoptr(GBytes) bytes = path ? file_read(path, NULL) : NULL;
    if (!bytes) {
        web_respond(request, 404, "That picture is not kept.\n");
        return;
    }
    web_respond_with(request, 200, json_text(json_first(rows), "media_type"),
                     MHD_create_response_from_buffer(g_bytes_get_size(bytes),
                                                     (void *)g_bytes_get_data(bytes, NULL),
                                                     MHD_RESPMEM_MUST_COPY));
}

static bool search(const ApiCall *call, GError **error)
{
    const char *typed = web_query(call->request, "q");
    if (!typed || !g_utf8_validate(typed, -1, NULL) || strlen(typed) > MAX_SEARCH_BYTES)
        return api_fail(error, 400,
                        "Search for text of at most " G_STRINGIFY(MAX_SEARCH_BYTES) " bytes.");
    cJSON *rows = cJSON_AddArrayToObject(call->out, "messages");
    g_auto(GStrv) terms = words_terms(typed, MAX_SEARCH_TERMS);
    if (!*terms)
        return true;
    search_index_catch_up(call->db);
    g_autoptr(GPtrArray) found = search_all(call->db, terms, &(SearchScope){0}, PAGE_ROWS);
    for (guint i = 0; i < found->len; i++) {
        const FoundMessage *message = found->pdata[i];
        cJSON *row = json_append_object(rows);
        json_add_int(row, "id", message->id);
        json_add_int(row, "sent_at", message->sent_at);
        json_add_text(row, "sender", message->is_ours ? "cronclaw" : message->sender);
        json_add_text(row, "text", message->text);
        if (message->is_ours)
            api_add_spans(row, "spans", message->text);
        api_add_chat(call, row, message->chat_id);
        if (i + 1 == PAGE_ROWS)
            cJSON_AddTrueToObject(call->out, "is_cut");
    }
    return true;
}

/* The chat box is the terminal's chat, so it has the same history and powers. */
static bool talk(const ApiCall *call, GError **error)
{
    g_autoptr(Chat) own = chat_local(call->db);
    int64_t id = own ? own->id : 0;
    api_add_questions(call, id);
    return add_transcript(call, id, error);
}

static bool say(const ApiCall *call, GError **error)
{
    g_autofree char *text = g_strdup(api_text(call, "text", error));
    if (!text)
        return false;
    if (!*g_strstrip(text))
        return api_fail(error, 400, "The message is empty.");
    g_autoptr(Transaction) transaction = db_begin(call->db);
    g_autoptr(Chat) own = chat_local(call->db);
    if (own)
        inbox_put_typed(call->db, own, text, clock_now());
    return db_commit(transaction, error) && api_start_chat(error);
}

const Endpoint dashboard_chats[] = {
    {"GET chats", chats},
    {"GET chats/#", chat},
    {"GET search", search},
    {"GET talk", talk},
    {"POST talk", say, .runs_unlocked = true},
    {0},
};
