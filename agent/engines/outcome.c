#include "engines/outcome.h"

#include "base/secret.h"
#include "base/text.h"

#define MAX_PROBLEM_BYTES 600

EngineResult outcome_of(EngineOutcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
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

EngineOutcome outcome_for_status(int64_t status)
{
    switch (status) {
    case 400:
    case 413:
    case 422:
        return ENGINE_HOPELESS;
    case 401:
    case 402:
    case 403:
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
