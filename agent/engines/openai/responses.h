/* OpenAI's Responses API, as a translation to and from chat completions. */
#pragma once

#include "base/json.h"

/* The request for /responses that means the same as this one for /chat/completions. */
cJSON *responses_request(const cJSON *chat);

/* The chunk of a chat completion that means the same as this event, or NULL when it is not one of
 * the Responses API. The output items come attached, to go back as they are. */
cJSON *responses_chunk(const cJSON *event);
