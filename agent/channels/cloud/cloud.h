/* What the files of the Cloud API channel share. */
#pragma once

#include "channels/web_api.h"

#define CLOUD_CHANNEL "cloud"
#define GRAPH_WINDOW_CLOSED 131047

/* In graph.c, and safe from any thread. Asks for our number's id followed by path; request needs no
 * url or bearer. Sets error when there is no result: ERROR_UNLINKED if only a person can mend it.
 */
WebAnswer graph_call(const Settings *settings, const char *path, HttpRequest request,
                     GError **error);
/* Meta's code for a failure, or 0. */
#define graph_code(answer) json_int((answer)->body, "error.code")
/* One line for an error object, from an answer or from a status. */
char *graph_describe_error(const cJSON *error);
/* Fails only when Meta says that the number's account does not pass its messages on to the app. */
bool graph_check_subscription(const Settings *settings, GError **error);
GBytes *graph_download(Channel *self, const Chat *chat, const char *media_id, size_t max_bytes,
                       GCancellable *cancel, GError **error);

/* In events.c: ChannelOps.store_webhook. */
bool cloud_api_store(Db *db, const Settings *settings, const cJSON *payload, GError **error);
