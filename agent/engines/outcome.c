#include "engines/outcome.h"

#include "base/secret.h"
#include "base/text.h"

#define MAX_PROBLEM_BYTES 600

EngineResult outcome_of(EngineOutcome outcome, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMATTED(format);
    g_autofree char *redacted = secret_redact(text);
    return (EngineResult){outcome, text_one_line(redacted, MAX_PROBLEM_BYTES)};
}

EngineResult outcome_out_of_steps(int max_steps)
{
    EngineResult result =
        outcome_of(ENGINE_HOPELESS, "the model had no answer after %d steps", max_steps);
    result.is_out_of_steps = true;
    return result;
}

int64_t dollars_as_micros(const cJSON *dollars)
{
    double value = cJSON_GetNumberValue(dollars);
    return value > 0 && value < 1e6 ? (int64_t)(value * 1e6 + 0.5) : 0;
}

static bool says(const char *message, const char *pattern)
{
    return message && g_regex_match_simple(pattern, message, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool outcome_blames_key(int64_t status, const char *message)
{
    /* Gemini reports a wrong key as a bad request, and OpenRouter forbids one flagged request. */
    return status == 401 || (status == 400 && says(message, "\\b(API|Auth) key\\b")) ||
           (status == 403 && !says(message, "input was flagged|^Request blocked"));
}

EngineOutcome outcome_for_status(int64_t status, const char *message)
{
    /* Anthropic reports these caps as a bad request. */
    if (outcome_blames_key(status, message) ||
        (status == 400 &&
         says(message, "API usage limits|out of extra usage|credit balance is too low")))
        return ENGINE_UNAVAILABLE;
    switch (status) {
    case 400:
    case 403:
    case 413:
    case 422:
        return ENGINE_HOPELESS;
    case 402:
    case 404: /* No such model, or a wrong address. */
    case 405:
    case 429:
    case 503: /* Loading a model, or a full queue. */
    case 529:
        return ENGINE_UNAVAILABLE;
    default:
        return status / 100 == 3 ? ENGINE_UNAVAILABLE : ENGINE_FAILED;
    }
}
