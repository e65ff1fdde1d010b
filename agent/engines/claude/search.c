#include "engines/claude/search.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "engines/claude/setup.h"

#include <string.h>

#define TIMEOUT_MS (90 * SECOND_MS)
#define MAX_OUTPUT_BYTES (8 << 20)
#define MAX_ERROR_BYTES 200
#define FAILED_SEARCH "Web search error"
#define INSTRUCTION "The message is a search query. Call WebSearch once with exactly that query."

/* One step only: the tool's result is all that we need. */
static GStrv command_line(const Model *model, const char *program)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, program, "--print", "--verbose", "--input-format", "stream-json",
                            "--output-format", "stream-json", "--tools", "WebSearch",
                            "--allowedTools", "WebSearch", "--restricted", "--setting-sources", "",
                            "--disable-slash-commands", "--strict-mcp-config", "--permission-mode",
                            "dontAsk", "--no-session-persistence", "--max-turns", "1",
                            "--system-prompt", INSTRUCTION, NULL);
    if (*model->name)
        g_strv_builder_add_many(argv, "--model", model->name, NULL);
    return g_strv_builder_end(argv);
}

static GBytes *input_line(const char *query)
{
    g_autofree char *text = claude_input_line(cJSON_CreateString(query));
    return g_string_free_to_bytes(g_string_append_c(g_string_new(text), '\n'));
}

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
    g_auto(GStrv) argv = command_line(model, setup->program);
    g_autoptr(GBytes) input = input_line(query);
    /* The CLI tells the model its working directory, so that must name nobody. */
    ProcessSpec spec = {(const char *const *)argv, (const char *const *)setup->env, "/"};
    g_autoptr(ProcessResult) process =
        process_run(&spec, input, TIMEOUT_MS, MAX_OUTPUT_BYTES, error);
    return process ? read_events(process, error) : NULL;
}
