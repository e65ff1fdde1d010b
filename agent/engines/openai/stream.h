/* Reads the body of one chat completion: server-sent events, or a plain JSON document. */
#pragma once

#include "base/json.h"
#include "engines/think_filter.h"

typedef struct {
    char *id, *name; /* Either may be NULL. */
    int64_t index;
    GString *arguments;
    cJSON *attached;
} OpenaiCall;

typedef struct {
    ThinkFilter *visible;
    GPtrArray *calls; /* Of OpenaiCall. */
    cJSON *attached;  /* See attached.h. */
    char *model;
    char *finish_reason; /* NULL means that the stream broke. */
    cJSON *error;        /* The chunk that reported one. */
    int64_t input_tokens, output_tokens, cached_tokens, cost_micros;

    GString *line, *document;
    bool is_error_event;
} OpenaiStream;

OpenaiStream *openai_stream_new(ShowText show, void *data, bool holds_calls);
void openai_stream_free(OpenaiStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenaiStream, openai_stream_free)

/* Takes bytes cut anywhere. false once the rest is of no interest. */
bool openai_stream_feed(OpenaiStream *stream, const char *bytes, size_t length);
/* Call after the last byte. */
void openai_stream_finish(OpenaiStream *stream);

/* Appends a call without arguments and returns it, borrowed. */
OpenaiCall *openai_stream_add_call(OpenaiStream *stream);

/* The error in a chunk or a body, wherever the server puts it, or NULL. */
const cJSON *openai_error(const cJSON *body);
const char *openai_error_message(const cJSON *body);
