/* The claude CLI as an engine: one process a turn, with none of its own tools. */
#include "base/clock.h"
#include "base/process.h"
#include "base/stream.h"
#include "base/text.h"
#include "engines/claude/events.h"
#include "engines/claude/mcp.h"
#include "engines/claude/search.h"
#include "engines/claude/setup.h"
#include "engines/outcome.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define INPUT_TOKENS 120000 /* Of the smallest window, 200,000, leaving room for thinking. */
#define MAX_LINE_BYTES (64 << 20)
#define MAX_ERROR_BYTES 4096
#define TIDY_UP_MS (3 * SECOND_MS)
#define CHECK_TIMEOUT_MS (30 * SECOND_MS)
#define CHECK_MAX_BYTES (1 << 20)
/* The CLI tells the model its working directory, so that must name nobody. */
#define WORKING_DIRECTORY "/"

#define GUESTS_NEED_A_KEY                                                                          \
    "guests and groups wait, because under a stored login the claude CLI shows the model your "    \
    "e-mail address. Set ANTHROPIC_API_KEY in .env; a subscription is meant for one person"
/* The CLI's first system block varies with the opening characters of our text. */
#define HEADING "The conversation follows.\n"

/* Bytes on their way to a pipe. Waiting for the CLI to read could deadlock with its own output. */
typedef struct {
    GString *bytes;
    size_t sent;
} Backlog;

typedef struct {
    const EngineRequest *request;
    bool uses_login, has_overlong_line;
    ClaudeSetup *setup;
    Process *cli;
    Fd system_prompt, requests[2], answers[2];
    Stream *output, *mcp;
    Backlog input, answered;
    GString *errors;
    ClaudeEvents *events;
    cJSON *call;                  /* Received, and waiting for the model's message to end. */
    int64_t timeout_ms, deadline; /* For each step. */
    EngineResult result;
} Run;

/* Under a stored login the CLI writes in the user's own folder, and tidies up only if asked to
 * stop. It alone is asked: were the relay to end first, the model would be told of a failed call.
 */
static void let_cli_tidy_up(Run *run)
{
    if (run->cli && !run->cli->has_ended && run->uses_login && kill(run->cli->pid, SIGTERM) == 0)
        process_wait(run->cli, clock_deadline(TIDY_UP_MS));
}

static void run_clear(Run *run)
{
    let_cli_tidy_up(run);
    g_clear_pointer(&run->cli, process_free);
    g_clear_pointer(&run->setup, claude_setup_free);
    Fd *fds[] = {&run->system_prompt, run->requests, run->requests + 1, run->answers,
                 run->answers + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
        fd_close(fds[i]);
    g_clear_pointer(&run->output, stream_free);
    g_clear_pointer(&run->mcp, stream_free);
    g_string_free(run->input.bytes, true);
    g_string_free(run->answered.bytes, true);
    g_string_free(run->errors, true);
    claude_events_free(run->events);
    cJSON_Delete(run->call);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static void backlog_add_line(Backlog *backlog, const char *line)
{
    g_string_append_c(g_string_append(backlog->bytes, line), '\n');
}

/* Whether all of it has gone. */
static bool backlog_send(Backlog *backlog, Fd pipe)
{
    GString *bytes = backlog->bytes;
    ssize_t count = write(pipe, bytes->str + backlog->sent, bytes->len - backlog->sent);
    if (count >= 0)
        backlog->sent += (size_t)count;
    if (count >= 0 ? backlog->sent < bytes->len : errno == EAGAIN)
        return false;
    g_string_truncate(bytes, 0);
    backlog->sent = 0;
    return true;
}

static cJSON *add_text_block(cJSON *content, const char *text)
{
    cJSON *block = json_append_object(content);
    json_add_text(block, "type", "text");
    json_add_text(block, "text", text);
    return block;
}

/* The CLI uses three of the four cache marks that a request may have. */
static void add_history(cJSON *content, const char *const *history)
{
    add_text_block(content, HEADING);
    for (; history && *history; history++) {
        cJSON *block = add_text_block(content, *history);
        if (history[1])
            continue;
        cJSON *mark = cJSON_AddObjectToObject(block, "cache_control");
        json_add_text(mark, "type", "ephemeral");
        json_add_text(mark, "ttl", "1h");
    }
}

static char *input_line(const EngineRequest *request)
{
    cJSON *content = cJSON_CreateArray();
    add_history(content, request->history);
    for (guint i = 0; request->images && i < request->images->len; i++) {
        g_autofree char *data = image_base64(request->images->pdata[i]);
        cJSON *block = json_append_object(content);
        json_add_text(block, "type", "image");
        cJSON *source = cJSON_AddObjectToObject(block, "source");
        json_add_text(source, "type", "base64");
        json_add_text(source, "media_type", file_image_type(request->images->pdata[i]));
        json_add_text(source, "data", data);
    }
    add_text_block(content, request->prompt);
    return claude_input_line(content);
}

/* mcp_config is NULL for a run without tools. */
static GStrv command_line(const Model *model, const char *program, const char *system_path,
                          int max_steps, const char *mcp_config)
{
    g_autofree char *steps = g_strdup_printf("%d", MAX(max_steps, 1));
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, program, "--print", "--verbose", "--input-format", "stream-json",
                            "--output-format", "stream-json", "--include-partial-messages", NULL);
    g_strv_builder_add_many(argv, "--tools", "", "--restricted", "--setting-sources", "",
                            "--disable-slash-commands", "--strict-mcp-config", "--permission-mode",
                            "dontAsk", "--no-session-persistence", NULL);
    g_strv_builder_add_many(argv, "--system-prompt-file", system_path, "--max-turns", steps, NULL);
    if (mcp_config)
        g_strv_builder_add_many(argv, "--mcp-config", mcp_config, "--allowedTools",
                                "mcp__" CLAUDE_SERVER, NULL);
    /* Leaves out a kilobyte of advice for coding, but ignores a subscription's sign-in. */
    if (text_is(claude_setup_credential(model->machine), "ANTHROPIC_API_KEY"))
        g_strv_builder_add(argv, "--bare");
    if (*model->name)
        g_strv_builder_add_many(argv, "--model", model->name, NULL);
    return g_strv_builder_end(argv);
}

static bool start(Run *run, const Model *model, GError **error)
{
    const EngineRequest *request = run->request;
    run->system_prompt = memfd_create("system-prompt", MFD_CLOEXEC);
    if (run->system_prompt < 0 || pipe2(run->requests, O_CLOEXEC | O_NONBLOCK) != 0 ||
        pipe2(run->answers, O_CLOEXEC | O_NONBLOCK) != 0)
        return fail_errno(error, "cannot prepare the claude CLI");
    run->setup = claude_setup_new(model->machine, error);
    if (!run->setup ||
        !stream_write(run->system_prompt, request->system, strlen(request->system), NEVER, error))
        return false;

    g_autofree char *system_path = g_strdup_printf("/proc/%d/fd/%d", getpid(), run->system_prompt);
    g_autofree char *mcp_config = claude_mcp_config(run->requests[1], run->answers[0]);
    g_auto(GStrv) argv = command_line(model, run->setup->program, system_path, request->max_steps,
                                      json_first(request->tools) ? mcp_config : NULL);
    ProcessSpec spec = {(const char *const *)argv, (const char *const *)run->setup->env,
                        WORKING_DIRECTORY};
    run->cli = process_start(&spec, error);
    if (!run->cli)
        return false;
    run->output = stream_new(run->cli->output, '\n', MAX_LINE_BYTES);
    run->mcp = stream_new(run->requests[0], '\n', MAX_LINE_BYTES);
    g_autofree char *line = input_line(request);
    backlog_add_line(&run->input, line);
    return true;
}

/* The next line that has arrived, if any. Closes the pipe at its end. */
static char *next_line(Run *run, Stream *stream, Fd *pipe)
{
    g_autoptr(GError) error = NULL;
    char *line = *pipe >= 0 ? stream_read(stream, 0, &error) : NULL;
    run->has_overlong_line |= error_is(error, ERROR_TOO_BIG);
    if (!line && !error_is(error, ERROR_TIMEOUT))
        fd_close(pipe);
    return line;
}

/* This and the next two return false once they have set the result. */
static bool read_events(Run *run)
{
    while (clock_left_ms(run->deadline) > 0) {
        g_autofree char *line = next_line(run, run->output, &run->cli->output);
        if (!line)
            break;
        if (!claude_events_take(run->events, line, &run->result))
            return false;
    }
    return true;
}

static bool answer_call(Run *run, bool is_whole)
{
    const EngineRequest *request = run->request;
    g_autoptr(cJSON) call = g_steal_pointer(&run->call);
    const char *name = json_text(call, "params.name");
    g_autofree char *arguments = json_print(json_get(call, "params.arguments"));
    g_auto(CallAnswer) answer =
        is_whole ? request->call(name ? name : "", arguments ? arguments : "{}", request->data)
                 : (CallAnswer){g_strdup(CALL_WAS_CUT), .is_error = true};
    run->deadline = clock_deadline(run->timeout_ms);
    if (answer.ends_invocation) {
        /* The CLI is ended while it waits for this answer, so it can ask the model nothing. */
        run->result = (EngineResult){ENGINE_ENDED};
        return false;
    }
    g_autofree char *line = claude_mcp_answer_call(call, &answer);
    backlog_add_line(&run->answered, line);
    return true;
}

static bool serve_tools(Run *run)
{
    for (;;) {
        if (run->call) {
            ClaudeCallState state = claude_events_admit_call(
                run->events, json_text(run->call, "params._meta.claudecode/toolUseId"));
            if (state == CLAUDE_CALL_EARLY)
                return true;
            if (!answer_call(run, state == CLAUDE_CALL_WHOLE))
                return false;
        }
        g_autofree char *line = next_line(run, run->mcp, run->requests);
        if (!line)
            return true;
        g_autoptr(cJSON) message = json_parse(line, -1, NULL);
        if (claude_mcp_is_call(message)) {
            run->call = g_steal_pointer(&message);
            continue;
        }
        g_autofree char *answer = claude_mcp_answer(message, run->request->tools);
        if (answer)
            backlog_add_line(&run->answered, answer);
    }
}

static void read_errors(Run *run)
{
    char bytes[MAX_ERROR_BYTES];
    ssize_t count = read(run->cli->errors, bytes, sizeof bytes);
    if (count > 0 && run->errors->len < MAX_ERROR_BYTES)
        g_string_append_len(run->errors, bytes, count);
    else if (count == 0)
        fd_close(&run->cli->errors);
}

static void send_and_wait(Run *run)
{
    Process *cli = run->cli;
    if (cli->input >= 0 && backlog_send(&run->input, cli->input))
        fd_close(&cli->input);
    bool has_answered = backlog_send(&run->answered, run->answers[1]);
    struct pollfd watched[] = {
        {cli->exited, POLLIN},
        {cli->input, POLLOUT},
        {cli->output, POLLIN},
        {cli->errors, POLLIN},
        {run->call ? -1 : run->requests[0], POLLIN},
        {has_answered ? -1 : run->answers[1], POLLOUT},
    };
    poll(watched, G_N_ELEMENTS(watched), clock_left_ms(run->deadline));
}

static EngineResult finish(const Run *run, const Model *model)
{
    EngineResult result = claude_events_finish(run->events, run->cli->status, run->errors->str);
    /* A subscription pays nothing for each request. */
    if (!run->uses_login &&
        !text_is(claude_setup_credential(model->machine), "CLAUDE_CODE_OAUTH_TOKEN"))
        result.cost_micros = claude_events_cost_micros(run->events);
    return result;
}

static EngineResult run_turn(Model *model, const EngineRequest *request)
{
    bool uses_login = !claude_setup_credential(model->machine);
    if (request->is_guest && uses_login)
        return (EngineResult){ENGINE_UNAVAILABLE, g_strdup(GUESTS_NEED_A_KEY),
                              .is_for_guests_only = true};
    g_auto(Run) run = {
        .request = request,
        .uses_login = uses_login,
        .system_prompt = -1,
        .requests = {-1, -1},
        .answers = {-1, -1},
        .input = {g_string_new(NULL)},
        .answered = {g_string_new(NULL)},
        .errors = g_string_new(NULL),
        .events = claude_events_new(request),
        .timeout_ms = model->timeout_ms,
        .deadline = clock_deadline(model->timeout_ms),
    };
    g_autoptr(GError) error = NULL;
    if (!start(&run, model, &error))
        return outcome_of(ENGINE_UNAVAILABLE, "%s", error->message);

    do {
        send_and_wait(&run);
        bool has_ended = process_wait(run.cli, 0);
        read_errors(&run);
        if (!read_events(&run))
            return run.result;
        if (run.has_overlong_line)
            return outcome_of(ENGINE_FAILED, "the claude CLI wrote a line of more than %d MiB",
                              MAX_LINE_BYTES >> 20);
        if (clock_left_ms(run.deadline) == 0)
            return outcome_of(ENGINE_FAILED,
                              "the claude CLI had no answer after %d ms (CLAUDE_TIMEOUT_MS)",
                              model->timeout_ms);
        if (has_ended)
            return finish(&run, model);
    } while (serve_tools(&run));
    return run.result;
}

static char *ask_cli(const ClaudeSetup *setup, const char *const *argv, GError **error)
{
    ProcessSpec spec = {argv, (const char *const *)setup->env, WORKING_DIRECTORY};
    g_autoptr(GBytes) said = process_output(&spec, NULL, CHECK_TIMEOUT_MS, CHECK_MAX_BYTES, error);
    return said ? text_one_line(g_bytes_get_data(said, NULL), 100) : NULL;
}

static char *check(const Model *model, GError **error)
{
    g_autoptr(ClaudeSetup) setup = claude_setup_new(model->machine, error);
    if (!setup)
        return NULL;
    const char *program = setup->program, *credential = claude_setup_credential(model->machine);
    g_autoptr(GError) problem = NULL;
    g_autofree char *version =
        ask_cli(setup, (const char *[]){program, "--version", NULL}, &problem);
    if (!version) {
        fail(error, "%s does not run: %s. Install what it lacks, or add its folder to PATH",
             program, problem->message);
        return NULL;
    }
    /* Given no input, the CLI checks its flags and leaves without a request. */
    g_auto(GStrv) argv = command_line(model, program, "/dev/null", 1, NULL);
    g_autofree char *started = ask_cli(setup, (const char *const *)argv, &problem);
    if (!started) {
        fail(error, "%s. Run `claude update`: this is %s", problem->message, version);
        return NULL;
    }
    const char *name =
        *model->name ? model->name : settings_variable(model->machine, "ANTHROPIC_MODEL");
    name = name ? name
                : "the CLI's own choice of model (with a key the costly Opus: see CLAUDE_MODEL)";
    if (credential)
        return g_strdup_printf("%s through %s %s, with %s", name, program, version, credential);
    g_autofree char *login =
        ask_cli(setup, (const char *[]){program, "auth", "status", NULL}, NULL);
    if (!login) {
        fail(error, "the claude CLI is not logged in. Run `claude setup-token` and put the token "
                    "in .env as CLAUDE_CODE_OAUTH_TOKEN, or set ANTHROPIC_API_KEY");
        return NULL;
    }
    return g_strdup_printf("%s through %s %s, with its stored login; " GUESTS_NEED_A_KEY, name,
                           program, version);
}

static size_t input_tokens(G_GNUC_UNUSED const Model *model)
{
    return INPUT_TOKENS;
}

const Engine claude_engine = {"claude", input_tokens, run_turn, check, .search = claude_search};
