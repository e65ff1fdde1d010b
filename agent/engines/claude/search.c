#include "engines/claude/search.h"

#include "base/clock.h"
#include "base/text.h"
#include "engines/claude/setup.h"

#define TIMEOUT_MS (90 * SECOND_MS)
#define MAX_OUTPUT_BYTES (8 << 20)
#define MAX_ERROR_BYTES 200
#define FAILED_SEARCH "Web search error"
#define INSTRUCTION "The message is a search query. Call WebSearch once with exactly that query."

/* The parts are lists of results, errors, and a model's words about them. */
static cJSON *read_parts(const cJSON *parts, GError **error)
{
    g_autoptr(cJSON) answer = cJSON_CreateObject();
    cJSON *results = cJSON_AddArrayToObject(answer, "results");
    g_autoptr(GString) summary = g_string_new(NULL);
    const char *problem = NULL;
    JSON_EACH (part, parts) {
        const char *words = cJSON_GetStringValue(part);
        JSON_EACH (result, json_get(part, "content"))
            cJSON_AddItemToArray(results, cJSON_Duplicate(result, true));
        if (words && g_str_has_prefix(words, FAILED_SEARCH))
            problem = words;
        else if (words)
            g_string_append(summary, words);
    }
    json_add_text(answer, "summary", summary->str);
    if (!problem || results->child)
        return g_steal_pointer(&answer);
    fail(error, "%s", problem);
    return NULL;
}

static cJSON *read_events(const ProcessResult *process, GError **error)
{
    g_autofree char *said = text_one_line(process->errors->str, MAX_ERROR_BYTES);
    g_auto(GStrv) lines = g_strsplit(process->output->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autoptr(cJSON) event = json_parse(*line, -1, NULL);
        if (json_get(event, "tool_use_result.results"))
            return read_parts(json_get(event, "tool_use_result.results"), error);
        const char *words = json_text(event, "tool_use_result");
        if (words || (words = json_text(event, "result"))) {
            g_free(said);
            said = text_one_line(words, MAX_ERROR_BYTES);
        }
    }
    fail(error, "%s. SEARCH_URL or SEARCH_KEY sets up another service",
         process->timed_out ? "it took too long"
         : *said            ? said
                            : "it made no search");
    return NULL;
}

cJSON *claude_search(const Model *model, const char *query, bool is_guest, GError **error)
{
    /* Under a stored login the CLI tells its model the owner's e-mail address. */
    if (is_guest && !claude_setup_credential(model->machine)) {
        fail(error, "it is not set up for guests");
        return NULL;
    }
    g_autoptr(ClaudeSetup) setup = claude_setup_new(model->machine, error);
    if (!setup)
        return NULL;
    /* One step only: the tool's result is all that we need. */
    g_autoptr(GStrvBuilder) words = claude_command_line(setup, model, 1);
    g_strv_builder_add_many(words, "--tools", "WebSearch", "--allowedTools", "WebSearch",
                            "--system-prompt", INSTRUCTION, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autofree char *line = claude_input_line(cJSON_CreateString(query));
    g_autoptr(GBytes) input = g_string_free_to_bytes(g_string_append_c(g_string_new(line), '\n'));
    ProcessSpec spec = claude_process(setup, argv);
    g_autoptr(ProcessResult) process =
        process_run(&spec, input, TIMEOUT_MS, MAX_OUTPUT_BYTES, error);
    return process ? read_events(process, error) : NULL;
}
