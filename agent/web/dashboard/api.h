/* The dashboard's JSON API. A GET reads; a POST takes a JSON object and wakes the other processes.
 * A failure has a 4xx or 5xx status and an "error" in words. */
#pragma once

#include "store/chats.h"
#include "web/server.h"

typedef struct {
    const Settings *settings;
    Db *db; /* This request's own. */
    const WebRequest *request;
    const cJSON *body;
    int64_t id;     /* The number in the path. */
    int64_t before; /* Where a list reads back from; NEVER for the newest. */
    cJSON *out;     /* The object to answer with. */
} ApiCall;

typedef struct {
    const char *route; /* The method and the path after /api/, with # for a number. */
    bool (*run)(const ApiCall *call, GError **error);
    bool runs_unlocked; /* A POST that must run outside a transaction. */
} Endpoint;

/* Each ends with a NULL route. */
extern const Endpoint dashboard_pages[], dashboard_actions[], dashboard_memory[],
    dashboard_whatsapp[], dashboard_chats[], dashboard_people[];

#define PAGE_ROWS 50

void dashboard_api_serve(WebRequest *request, const Settings *settings);
/* The picture of the message whose id this is. */
void dashboard_picture_serve(WebRequest *request, const Settings *settings, const char *id);

/* Fails with an HTTP status. Any other error is answered with 422, or 500 if the store failed. */
bool api_fail(GError **error, int status, const char *message);
/* Gives a status to an error that is already set. */
bool api_set_status(GError **error, int status);
/* A text field of the body, or NULL and a 400. */
const char *api_text(const ApiCall *call, const char *name, GError **error);
/* Sets id if the query has this parameter. Fails with 400 unless that is a positive number. */
bool api_query_id(const ApiCall *call, const char *name, int64_t *id, GError **error);
/* Tells the owner what happened. Takes the Markdown; NULL gives false. */
bool api_say(const ApiCall *call, char *markdown);

/* Adds Markdown as [[text, style bits]], so that the page never parses any markup. */
void api_add_spans(cJSON *object, const char *key, const char *markdown);
/* Adds "chat_id", "chat" (its label), "channel", "is_group", "is_owners" and "is_allowed". */
void api_add_chat(const ApiCall *call, cJSON *object, int64_t chat_id);
/* Adds "spans" to our own messages, which are Markdown. All others are shown as they came. */
void api_style_own_messages(cJSON *rows);
/* Takes up to size + 1 rows: the last only shows that there are more, and sets "older". */
cJSON *api_add_page(const ApiCall *call, const char *key, cJSON *rows, int size);
/* Adds "questions": those without an answer in one chat, or in all for 0. */
void api_add_questions(const ApiCall *call, int64_t chat_id);

/* Starts another command of this program, and does not wait for it. option may be NULL. */
bool api_start_command(const char *command, const char *option, GError **error);
/* Has the terminal's chat do what is waiting in it. Call it after the commit. */
bool api_start_chat(GError **error);
