/* Calls to Meta's Graph API. Safe from any thread. */
#pragma once

#include "base/http.h"
#include "base/settings.h"

#define GRAPH_WINDOW_CLOSED 131047

typedef struct {
    cJSON *body;
    long status; /* 0 when no answer came. */
    bool is_ok;
    int64_t code; /* Meta's, for a failure. */
    int64_t time; /* By Meta's clock; 0 when it does not say. */
} GraphAnswer;

void graph_answer_clear(GraphAnswer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GraphAnswer, graph_answer_clear)

/* Asks for our number's id followed by path. request needs no url or bearer. Sets error unless
 * is_ok: ERROR_UNLINKED if only a person can mend the cause. */
GraphAnswer graph_call(const Settings *settings, const char *path, HttpRequest request,
                       GError **error);
/* One line for an error object, from an answer or from a status. */
char *graph_describe_error(const cJSON *error);

GBytes *graph_download(const Settings *settings, const char *media_id, size_t max_bytes,
                       GCancellable *cancel, GError **error);
