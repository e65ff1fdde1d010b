/* What the dashboard's page sends. */
#include "target.h"

#include "base/file.h"
#include "base/http.h"
#include "base/words.h"
#include "store/messages.h"
#include "store/search.h"
#include "store/search_index.h"
#include "web/dashboard/api.h"

#include <stdlib.h>
#include <string.h>

/* A home of its own, without channels, since requests change files and can start a poll. */
static Settings *settings;
static Db *db; /* Else each request would be the last to close the database, which is slow. */
static WebServer *server;

static void handle(WebRequest *request, G_GNUC_UNUSED void *data)
{
    dashboard_api_serve(request, settings);
}

static void stop_server(void)
{
    web_server_stop(server);
    db_close(db);
    file_remove_tree(settings->home, NULL);
    settings_free(settings);
}

static int server_port(void)
{
    if (!server) {
        g_autofree char *home = g_dir_make_tmp("cronclaw-XXXXXX", NULL);
        g_setenv("no_proxy", "*", true);
        settings = settings_load(home, NULL);
        db = db_open(settings->state, NULL);
        server = web_server_start(&(WebOptions){0, "", 1 << 20, handle}, NULL);
        atexit(stop_server);
    }
    return web_server_port(server);
}

/* The input is a path, then the body of a POST. A request is served or refused in words. */
DEFINE_TARGET(dashboard_api, "turns?before=9&filter=failed", "chats/1", "search?q=caf%C3%A9+1",
              "soul?path=soul/SOUL.md", "questions/1\n{\"choice\":\"yes\"}",
              "soul\n{\"path\":\"soul/MEMORY.md\",\"text\":\"- a\",\"version\":\"0\"}",
              "forget\n{\"text\":\"a\"}", "revoke-skill\n{\"name\":\"a\"}", "turns/1/undo\n{}",
              "reminders/1/cancel\n{}", "proposals/1\n{\"choice\":\"no\"}")
{
    g_autofree char *path = g_strndup(input->text, strcspn(input->text, "\n"));
    g_autoptr(cJSON) body = json_parse(input->text + strlen(path), -1, NULL);
    g_autofree char *escaped = g_uri_escape_string(path, "/?&=%+", false);
    /* With dots the client would leave /api/, and only that is served here. */
    if (strlen(escaped) > 4000 ||
        g_regex_match_simple("(^|/)(\\.|%2e)", escaped, G_REGEX_CASELESS, 0))
        return;
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d/api/%s", server_port(), escaped);
    g_autoptr(HttpResponse) response = http_send(&(HttpRequest){url, .json = body}, NULL);
    g_assert_nonnull(response);
    g_assert_cmpint(response->status, <, 500);
    assert_utf8(response->body->str);
    g_autoptr(cJSON) answer = json_parse(response->body->str, -1, NULL);
    g_assert_true(cJSON_IsObject(answer));
    assert_result_or(response->status == 200, json_text(answer, "error"));
}

/* No words break the index's query, and a message is found by its own. */
DEFINE_TARGET(search, "Cafés near \"the\" station", "a* OR NOT words:b NEAR(c) §1 ^", "吃药 ½ it's")
{
    Db *store = target_db();
    G_GNUC_UNUSED g_autoptr(Transaction) rolled_back = db_begin(store);
    int64_t id = message_add_own(store, 1, &(OwnMessage){input->text, .in_history = true}, 1);
    search_index_catch_up(store);
    g_auto(GStrv) terms = words_terms(input->text, 12);
    if (!*terms)
        return;
    for (int64_t chat_id = 0; chat_id <= 2; chat_id++) {
        g_autoptr(GPtrArray) found = search_best(store, terms, &(SearchScope){chat_id}, 100, 100);
        bool is_found = false;
        for (guint i = 0; i < found->len; i++)
            is_found |= ((const FoundMessage *)found->pdata[i])->id == id;
        g_assert_true(db_check(store, NULL));
        g_assert_true(is_found == (chat_id != 2));
    }
}
