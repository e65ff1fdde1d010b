#include "engines/openai/problem.h"

#include "base/pattern.h"
#include "base/text.h"
#include "engines/openai/stream.h"
#include "engines/outcome.h"

#include <curl/curl.h>

/* Groq refuses outright a request that is larger than a whole minute's allowance of tokens: of all
 * (TPM), of input (ITPM) or of output (OTPM). */
#define BEFORE_WINDOW                                                                              \
    "maximum context length (?:is|of)|with(?= \\d+ maximum context)|tokens allowed \\(|"           \
    "tokens >|^Request too large.*\\(I?TPM\\): Limit"
#define BEFORE_MAX_REPLY "^Request too large.*\\(OTPM\\): Limit"

static int64_t retry_after_ms(const HttpResponse *response)
{
    const char *exact = http_header(response, "retry-after-ms");
    const char *given = exact ? exact : http_header(response, "retry-after");
    if (!text_is_set(given))
        return -1;
    char *end = NULL;
    double wait_ms = g_ascii_strtod(given, &end) * (exact ? 1 : (double)SECOND_MS);
    if (*end) {
        time_t date = curl_getdate(given, NULL);
        wait_ms = date < 0 ? -1 : (double)MAX(date * SECOND_MS - clock_now(), 0);
    }
    return wait_ms >= 0 ? (int64_t)MIN(wait_ms, (double)MAX_WAIT_MS) : -1;
}

static int64_t number_after(const char *lead, const char *message)
{
    g_autofree char *pattern = g_strdup_printf("(?:%s) ?(\\d{3,8})\\b", lead);
    g_autofree char *digits = pattern_group(pattern, G_REGEX_RAW, message);
    return digits ? g_ascii_strtoll(digits, NULL, 10) : 0;
}

OpenaiProblem openai_problem_read(const HttpResponse *response, const cJSON *body)
{
    const cJSON *error = openai_error(body);
    OpenaiProblem problem = {response->status, openai_error_message(body), json_text(error, "code"),
                             retry_after_ms(response)};
    /* An error inside a 200 may carry the status that it would have had. */
    if (http_is_ok(response))
        problem.status = json_int(error, "code");
    /* OpenRouter passes on the words and the kind of its provider's error beside its own. */
    if (json_text(error, "metadata.raw"))
        problem.message = json_text(error, "metadata.raw");
    if (!problem.code)
        problem.code = json_text(error, "metadata.error_type");
    if (!problem.message)
        problem.message = response->body->str;
    if (!problem.code)
        problem.code = json_text(error, "type");
    problem.window = MAX(json_int(error, "n_ctx"), number_after(BEFORE_WINDOW, problem.message));
    problem.max_reply = number_after(BEFORE_MAX_REPLY, problem.message);
    return problem;
}

bool openai_problem_is_overflow(const OpenaiProblem *problem)
{
    return problem->window > 0 || text_is(problem->code, "exceed_context_size_error") ||
           text_is(problem->code, "context_length_exceeded");
}

EngineResult openai_problem_describe(const OpenaiProblem *problem)
{
    EngineOutcome outcome = outcome_for_status(problem->status, problem->message);
    const char *fix = "";
    if (openai_problem_is_overflow(problem)) {
        outcome = ENGINE_HOPELESS;
        fix = " Set CONTEXT_TOKENS to what the server takes, or unset it.";
    } else if (text_is(problem->code, "tool_use_failed")) {
        outcome = ENGINE_FAILED;
    } else if (outcome_blames_key(problem->status, problem->message)) {
        fix = " Check OPENAI_API_KEY.";
    } else if (problem->status == 404 || problem->status == 405 || problem->status / 100 == 3) {
        fix = " Check LLM_MODEL and LLM_BASE_URL.";
    }
    g_autofree char *said = text_one_line(problem->message, 300);
    g_autofree char *status = g_strdup_printf(" with %ld", problem->status);
    EngineResult result = outcome_of(outcome, "the model's server failed%s: \"%s\".%s",
                                     problem->status ? status : "", said, fix);
    if (outcome == ENGINE_UNAVAILABLE && problem->wait_ms >= 0)
        result.retry_at = clock_now() + problem->wait_ms;
    return result;
}

static const struct {
    int64_t quirk;
    const char *pattern;
} signs[] = {
    {QUIRK_RESPONSES, "v1/responses|Responses API"},
    {QUIRK_NO_TOOLS, "does not support tools|enable-auto-tool-choice|that support tool use|"
                     "tool calling.? is not supported|requires --jinja"},
    {QUIRK_ALTERNATES, "role 'user' after role 'tool'"},
    {QUIRK_NO_CACHE_MARKS, "cache_control|prompt_cache_breakpoint"},
    {QUIRK_NO_USAGE, "stream_options"},
    {QUIRK_NO_TEMPERATURE, "temperature"},
    {QUIRK_RENAMES_CAP, "use .max_completion_tokens"},
    {QUIRK_NO_CAP, "max_(completion_|output_)?tokens"},
};

bool quirks_learn(int64_t *quirks, const char *complaint)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (!(*quirks & signs[i].quirk) &&
            g_regex_match_simple(signs[i].pattern, complaint, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
            *quirks |= signs[i].quirk;
            return true;
        }
    return false;
}
