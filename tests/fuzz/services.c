/* How the chat services and the browser wrap what is said. */
#include "target.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/stream.h"
#include "base/text.h"
#include "browser/cdp.h"
#include "channels/cloud/cloud.h"
#include "channels/media.h"
#include "channels/telegram/telegram.h"
#include "channels/whatsapp_web/client.h"
#include "store/inbox.h"
#include "store/sql.h"

#include <glib-unix.h>
#include <string.h>

/* A delivery never breaks the store, and a second one adds nothing. Returns the messages stored. */
static int64_t deliver_twice(const cJSON *json, void (*deliver)(const cJSON *json))
{
    static const char count[] = "SELECT count(*) FROM messages";
    G_GNUC_UNUSED g_autoptr(Transaction) never_committed = db_begin(target_db());
    deliver(json);
    int64_t stored = sql_int(target_db(), count, NULL);
    deliver(json);
    g_autoptr(GError) error = NULL;
    db_check(target_db(), &error);
    g_assert_no_error(error);
    g_assert_cmpint(sql_int(target_db(), count, NULL), ==, stored);
    return stored;
}

static void deliver_update(const cJSON *update)
{
    telegram_store_update(target_db(), target_settings(), "beto_bot", update);
}

#define FROM_OWNER "'message_id':1,'date':1800000000,'chat':{'id':7,'type':'private'},"

DEFINE_TARGET(
    telegram_updates,
    "{'message':{" FROM_OWNER "'from':{'id':7,'first_name':'M','last_name':'S'},'text':'hi',"
    "'forward_origin':{},'entities':[{'url':'u'}],'reply_to_message':{'text':'q'}}}",
    "{'message':{" FROM_OWNER "'caption':'c','photo':[{'file_id':'f','file_size':9}]}}",
    "{'edited_message':{" FROM_OWNER "'edit_date':1,'location':{'latitude':1.5,'longitude':2}}}",
    "{'message':{" FROM_OWNER
    "'caption':'c','contact':{'first_name':'R','phone_number':'1'},'poll':{}}}",
    "{'message':{'message_id':2,'chat':{'id':-4,'type':'group','title':'T'},'text':'/a@beto_bot',"
    "'migrate_to_chat_id':-5}}",
    "{'callback_query':{'id':'9','data':'yes:ab','message':{" FROM_OWNER "'text':'?'}}}",
    "{'message_reaction':{" FROM_OWNER "'new_reaction':[{'emoji':'👍'}]}}")
{
    g_autoptr(cJSON) update = json_parse(input->text, -1, NULL);
    g_autofree char *printed = json_print(update);
    if (deliver_twice(update, deliver_update))
        g_assert_true(strstr(printed, "\"id\":7") || strstr(printed, "\"id\":-") ||
                      strstr(printed, "migrate"));
}

static void deliver_webhook(const cJSON *payload)
{
    g_assert_true(cloud_api_store(target_db(), target_settings(), payload, NULL));
}

#define WEBHOOK(fields)                                                                            \
    "{'entry':[{'changes':[{'field':'messages','value':{'metadata':{'phone_number_id':'106'}"      \
    "," fields "}}]}]}"
#define SAID(fields)                                                                               \
    WEBHOOK("'contacts':[{'wa_id':'15550100001','user_id':'US.1','profile':{'name':'M'}}],"        \
            "'messages':[{'id':'w','from':'15550100001','timestamp':'1800000000'," fields "}]")

DEFINE_TARGET(webhooks, SAID("'type':'text','text':{'body':'hi'},'context':{'id':'q'}"),
              SAID("'type':'audio','audio':{'id':'1','voice':true,'mime_type':'audio/ogg'}"),
              SAID("'type':'interactive','interactive':{'button_reply':{'id':'yes:ab'}}"),
              SAID("'type':'location','location':{'latitude':1,'longitude':2,'name':'n'}"),
              SAID("'type':'contacts','contacts':[{'phones':[{'phone':'1'}]}]"),
              WEBHOOK("'statuses':[{'id':'s','status':'failed','errors':[{'code':131047}]}]"))
{
    g_autoptr(cJSON) payload = json_parse(input->text, -1, NULL);
    g_autofree char *printed = json_print(payload);
    if (deliver_twice(payload, deliver_webhook))
        g_assert_nonnull(strstr(printed, "\"phone_number_id\":\"106\""));
}

#define PAGE_NOW INT64_C(1800000000000)
#define ACCOUNT "15550100000"
#define FRIEND "15550100002"
#define GROUP "120363000000000001@g.us"
#define OUR_ID "3EB0"

static int64_t count_received(const Chat *chat, const char *condition)
{
    g_autofree char *query = g_strconcat(
        "SELECT count(*) FROM messages WHERE NOT is_ours AND chat_id = ? AND ", condition, NULL);
    return sql_int(target_db(), query, SQL(INT(chat->id)));
}

static void check_reading(const cJSON *records, const char *key, bool is_own_number)
{
    Db *db = target_db();
    G_GNUC_UNUSED g_autoptr(Transaction) never_committed = db_begin(db);
    chats_allow(db, WHATSAPP_CHANNEL, (char *[]){ACCOUNT, FRIEND, NULL}, (char *[]){GROUP, NULL},
                1);
    g_autoptr(Chat) chat = chat_find(db, WHATSAPP_CHANNEL, key);
    outbox_add(
        db, &(Outgoing){.chat_id = chat->id,
                        .message_id = message_add_own(db, chat->id, &(OwnMessage){.text = "a"}, 1),
                        .text = "a",
                        .send_key = OUR_ID});
    WhatsAppWeb web = {.channel.db = db,
                       .number = ACCOUNT,
                       .is_own_number = is_own_number,
                       .server_time = PAGE_NOW};

    JSON_EACH (said, records) {
        int64_t before = count_received(chat, "true");
        whatsapp_web_store(&web, chat, said);
        const char *text = json_text(said, "text");
        bool may_be_ours = !is_own_number || text_is(json_text(said, "id"), OUR_ID) ||
                           (text && g_str_has_prefix(text, WHATSAPP_MARK));
        if (json_bool(said, "fromMe") && may_be_ours)
            g_assert_cmpint(count_received(chat, "true"), ==, before);
    }
    int64_t stored = count_received(chat, "true");
    JSON_EACH (said, records)
        whatsapp_web_store(&web, chat, said);
    g_assert_cmpint(count_received(chat, "true"), ==, stored);

    g_assert_false(count_received(chat, "kind = 'deleted' AND (text <> '' OR quoted NOT NULL)"));
    g_assert_false(count_received(chat, "length(CAST(quoted AS BLOB)) > 4000"));
    if (!chat->is_group)
        g_assert_cmpint(count_received(chat, "sender = (SELECT key FROM chats WHERE id = chat_id)"),
                        ==, stored);
    g_autoptr(Chat) after = chat_get(db, chat->id);
    g_assert_cmpint(after->watermark, <=, PAGE_NOW + HOUR_MS);
    g_autoptr(GError) error = NULL;
    db_check(db, &error);
    g_assert_no_error(error);
}

/* Our own messages never come back as orders, a direct chat has one sender, no stamp lifts the
 * watermark far, and reading again adds nothing. */
DEFINE_TARGET(
    page_records,
    "[{'id':'a','t':1800000000,'kind':'text','text':'hi','phone':'15550100002','name':'R',"
    "'mentionsOwn':true,'isForwarded':true,'expiresAt':1800086400,"
    "'quote':{'id':'3EB0','isOwn':true,'text':'🤖 a'}},{'id':'a','kind':'deleted'}]",
    "[{'id':'b','t':1900000000,'kind':'encrypted'},{'id':'b','t':1,'kind':'image','text':'c',"
    "'media':{'ref':'r','type':'image/png','name':'n','size':9}},"
    "{'id':'b','kind':'image','text':'d','isEdited':true}]",
    "[{'id':'3EB0','fromMe':true,'kind':'text','text':'a'},{'id':'c','fromMe':true,'kind':'text',"
    "'text':'🤖 b'},{'id':'d','fromMe':true,'kind':'reaction','text':'👍','answers':'3EB0'}]")
{
    g_autoptr(cJSON) records = json_parse(input->text, -1, NULL);
    if (!json_first(records))
        return;
    check_reading(records, FRIEND, false);
    check_reading(records, ACCOUNT, true);
    check_reading(records, GROUP, input->length % 2);
}

/* A file answers to its one name, and only in its own chat. */
DEFINE_TARGET(media_names, "media/1.png", "media/01.png", "media/1.png/../../.env", "media/+1.bin")
{
    Db *db = target_db();
    G_GNUC_UNUSED g_autoptr(Transaction) never_committed = db_begin(db);
    g_autoptr(Chat) chat = chat_find(db, "telegram", "telegram:7");
    Incoming picture = {"a", 1, .kind = "image", .media_ref = "r", .media_type = "image/png"};
    inbox_put(db, chat->id, &picture, 1);
    g_autoptr(Message) found = media_find(db, chat->id, input->text);
    g_autoptr(Message) elsewhere = media_find(db, chat->id + 1, input->text);
    g_assert_true(!found == !text_is(input->text, "media/1.png"));
    g_assert_null(elsewhere);
}

typedef struct {
    const Input *input;
    int requests[2], answers[2];
    GString *heard;
    GAsyncQueue *ended;
} Browser;

/* Once it is asked, it says each line of the input as a message, a few bytes at a time. */
static void *act_as_browser(void *data)
{
    Browser *browser = data;
    size_t length = strlen(browser->input->text), piece_bytes = 1 + length % 97;
    g_autofree char *frames = g_strdelimit(g_strdup(browser->input->text), "\n", '\0');
    stream_wait(browser->requests[0], G_IO_IN, NEVER);
    for (size_t at = 0; at < length; at += piece_bytes)
        stream_write(browser->answers[1], frames + at, MIN(piece_bytes, length - at), NEVER, NULL);
    fd_close(&browser->answers[1]);
    return NULL;
}

static void note(GString *events, const char *method, const cJSON *params)
{
    g_autofree char *printed = params ? json_print(params) : NULL;
    g_string_append_printf(events, "%s %s\n", method, printed ? printed : "");
}

static void hear(G_GNUC_UNUSED Cdp *cdp, const char *method, const cJSON *params, void *data)
{
    Browser *browser = data;
    if (method)
        note(browser->heard, method, params);
    else
        g_async_queue_push(browser->ended, browser);
}

/* Adds the events of the whole lines, and returns the first answer to the first call. */
static cJSON *read_by_line(const char *text, GString *events)
{
    cJSON *answer = NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && line[1]; line++) {
        g_autoptr(cJSON) message = json_parse(*line, -1, NULL);
        if (json_text(message, "method"))
            note(events, json_text(message, "method"), json_get(message, "params"));
        else if (!answer && json_int(message, "id") == 1)
            answer = g_steal_pointer(&message);
    }
    return answer;
}

/* A call gets its own answer or ends with the connection, and each event comes once and in order,
 * wherever the pipe cuts them and whatever lies between. */
DEFINE_TARGET(devtools,
              "{'method':'Page.a','params':{'b':'é'}}\n{'id':2,'result':{'value':2}}\n"
              "{'id':1,'result':{'value':'\\ud83d'}}\n{'id':1,'result':{}}\n{'method':'Page.c'}\n",
              "{'id':1,'method':'Runtime.d'}\nnoise\n\n{'id':1,'error':{'message':'no'}}\n",
              "{'id':4294967297,'result':{}}\n{'id':1,'result':{}}")
{
    g_autoptr(GString) heard = g_string_new(NULL), events = g_string_new(NULL);
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    Browser browser = {input, .heard = heard, .ended = ended};
    g_assert_true(g_unix_open_pipe(browser.requests, FD_CLOEXEC, NULL));
    g_assert_true(g_unix_open_pipe(browser.answers, FD_CLOEXEC, NULL));
    Cdp *cdp = cdp_new(browser.requests[1], browser.answers[0], hear, &browser);
    GThread *thread = g_thread_new("browser", act_as_browser, &browser);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) result = cdp_call(cdp, NULL, "A.b", NULL, HOUR_MS, NULL, &error);
    g_async_queue_pop(ended);
    g_thread_join(thread);
    cdp_free(cdp);
    fd_close(&browser.requests[0]);

    g_autoptr(cJSON) answer = read_by_line(input->text, events);
    assert_result_or(result, error);
    g_assert_true(!error || error_is(error, answer ? ERROR_FAILED : ERROR_CLOSED));
    note(heard, "result", result);
    note(events, "result", json_get(answer, "result"));
    g_assert_cmpstr(heard->str, ==, events->str);
}
