/* What the two channels that are web services, Telegram and the Cloud API, have in common. */
#pragma once

#include "base/clock.h"
#include "base/file.h"
#include "base/http.h"
#include "channels/channel.h"
#include "markup/markup.h"
#include "store/inbox.h"

#define WEB_API_UPLOAD_TIMEOUT_MS (120 * SECOND_MS)

typedef struct {
    cJSON *body;         /* NULL when no answer came, or none that is JSON. */
    long status;         /* 0 when no answer came. */
    int64_t time;        /* By the service's clock; 0 when it does not say. */
    const cJSON *result; /* Within body, after a success. */
} WebAnswer;

void web_answer_clear(WebAnswer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WebAnswer, web_answer_clear)

/* Sets error only when no answer came, and leaves the result to the caller. */
WebAnswer web_api_call(const HttpRequest *request, GError **error);
/* A service's own words on a failure, which may be NULL, as one line without our secrets. */
char *web_api_reason(const char *said);

/* For ChannelOps.format. A caption or a text above buttons has a smaller limit, so a longer one
 * goes first and is followed by an empty part. */
GStrv web_api_format(const char *markdown, Markup markup, bool has_attachment);
/* The text to send for a part that is not a file. */
const char *web_api_text(const Outgoing *part);

/* The media type of a file that can go as a photo, or NULL. */
const char *web_api_photo_type(GBytes *bytes, size_t max_bytes);
/* The body of a 2xx answer, with time enough for a large one. */
GBytes *web_api_download(HttpRequest *request, GError **error);

/* Whether a failed send may have arrived, by its HTTP status or (for 0) http_send()'s error. */
SendResult web_api_result_of(long status, const GError *error);

/* The id that a choice's button carries. */
char *web_api_button_id(const Outgoing *part, const char *choice);
/* Makes a press of incoming, borrowing from id, which it changes. False if it is none of ours. */
bool web_api_read_button(char *id, Incoming *incoming);

/* The text of a "location": the place has the same fields on both services. */
char *web_api_describe_place(const cJSON *place, const char *name, const char *address);
