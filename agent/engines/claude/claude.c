/* The claude CLI as an engine: one process an invocation, with none of its own tools. */
#include "base/clock.h"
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
#include <unistd.h>

#define INPUT_TOKENS 120000 /* Of the smallest window, 200,000, leaving room for thinking. */
#define MAX_LINE_BYTES (64 << 20)
#define TIDY_UP_MS (3 * SECOND_MS)
#define CHECK_TIMEOUT_MS (30 * SECOND_MS)
#define CHECK_MAX_BYTES (1 << 20)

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
} Invocation;

/* Under a stored login the CLI writes in the user's own folder, and tidies up only if asked to
 * stop. It alone is asked: were the relay to end first, the model would be told of a failed call.
 */
static void let_cli_tidy_up(Invocation *self)
{
    if (self->cli && !self->cli->has_ended && self->uses_login &&
        kill(self->cli->pid, SIGTERM) == 0)
        process_wait(self->cli, clock_deadline(TIDY_UP_MS));
}

static void invocation_clear(Invocation *self)
{
    let_cli_tidy_up(self);
    g_clear_pointer(&self->cli, process_free);
    g_clear_pointer(&self->setup, claude_setup_free);
    Fd *fds[] = {&self->system_prompt, self->requests, self->requests + 1, self->answers,
                 self->answers + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
        fd_close(fds[i]);
    g_clear_pointer(&self->output, stream_free);
    g_clear_pointer(&self->mcp, stream_free);
    g_string_free(self->input.bytes, true);
    g_string_free(self->answered.bytes, true);
    g_string_free(self->errors, true);
    claude_events_free(self->events);
    cJSON_Delete(self->call);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

/* line may be NULL. */
static void backlog_take_line(Backlog *backlog, char *line)
{
    if (line)
        g_string_append_printf(backlog->bytes, "%s\n", line);
    g_free(line);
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

/* The CLI uses three of the four cache marks that a request may have. */
static void add_history(cJSON *content, const char *const *history)
{
    content_add_text(content, HEADING);
    for (; history && *history; history++) {
        cJSON *block = content_add_text(content, *history);
        if (!history[1])
            cJSON_AddRawToObject(block, "cache_control", "{\"type\":\"ephemeral\",\"ttl\":\"1h\"}");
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
    content_add_text(content, request->prompt);
    return claude_input_line(content);
}

/* mcp_config is NULL for an invocation without tools. */
static GStrv command_line(const ClaudeSetup *setup, const Model *model, const char *system_path,
                          int max_steps, const char *mcp_config)
{
    g_autoptr(GStrvBuilder) argv = claude_command_line(setup, model, max_steps);
    g_strv_builder_add_many(argv, "--include-partial-messages", "--tools", "",
                            "--system-prompt-file", system_path, NULL);
    if (mcp_config)
        g_strv_builder_add_many(argv, "--mcp-config", mcp_config, "--allowedTools",
                                "mcp__" CLAUDE_SERVER, NULL);
    /* Leaves out a kilobyte of advice for coding, but ignores a subscription's sign-in. */
    if (text_is(claude_setup_credential(model->machine), "ANTHROPIC_API_KEY"))
        g_strv_builder_add(argv, "--bare");
    return g_strv_builder_end(argv);
}

static bool start(Invocation *self, const Model *model, GError **error)
{
    const EngineRequest *request = self->request;
    if (pipe2(self->requests, O_CLOEXEC | O_NONBLOCK) != 0 ||
        pipe2(self->answers, O_CLOEXEC | O_NONBLOCK) != 0)
        return fail_errno(error, "cannot prepare the claude CLI");
    self->system_prompt = file_in_memory(request->system, strlen(request->system), error);
    self->setup = self->system_prompt >= 0 ? claude_setup_new(model->machine, error) : NULL;
    if (!self->setup)
        return false;

    g_autofree char *system_path = g_strdup_printf("/proc/%d/fd/%d", getpid(), self->system_prompt);
    g_autofree char *mcp_config = claude_mcp_config(self->requests[1], self->answers[0]);
    g_auto(GStrv) argv = command_line(self->setup, model, system_path, request->max_steps,
                                      json_first(request->tools) ? mcp_config : NULL);
    ProcessSpec spec = claude_process(self->setup, argv);
    self->cli = process_start(&spec, error);
    if (!self->cli)
        return false;
    self->output = stream_new(self->cli->output, '\n', MAX_LINE_BYTES);
    self->mcp = stream_new(self->requests[0], '\n', MAX_LINE_BYTES);
    backlog_take_line(&self->input, input_line(request));
    return true;
}

/* The next line that has arrived, if any. Closes the pipe at its end. */
static char *next_line(Invocation *self, Stream *stream, Fd *pipe)
{
    g_autoptr(GError) error = NULL;
    char *line = *pipe >= 0 ? stream_read(stream, 0, &error) : NULL;
    self->has_overlong_line |= error_is(error, ERROR_TOO_BIG);
    if (!line && !error_is(error, ERROR_TIMEOUT))
        fd_close(pipe);
    return line;
}

/* This and the next two return false once they have set the result. */
static bool read_events(Invocation *self)
{
    while (clock_left_ms(self->deadline) > 0) {
        g_autofree char *line = next_line(self, self->output, &self->cli->output);
        if (!line)
            break;
        if (!claude_events_take(self->events, line, &self->result))
            return false;
    }
    return true;
}

static bool answer_call(Invocation *self, bool is_whole)
{
    const EngineRequest *request = self->request;
    g_autoptr(cJSON) call = g_steal_pointer(&self->call);
    const char *name = json_text(call, "params.name");
    g_autofree char *arguments = json_print(json_get(call, "params.arguments"));
    g_auto(CallAnswer) answer =
        is_whole ? request->call(name ? name : "", arguments ? arguments : "{}", request->data)
                 : (CallAnswer){g_strdup(CALL_WAS_CUT), .is_error = true};
    self->deadline = clock_deadline(self->timeout_ms);
    if (answer.ends_invocation) {
        /* The CLI is ended while it waits for this answer, so it can ask the model nothing. */
        self->result = (EngineResult){ENGINE_ENDED};
        return false;
    }
    backlog_take_line(&self->answered, claude_mcp_answer_call(call, &answer));
    return true;
}

static bool serve_tools(Invocation *self)
{
    for (;;) {
        if (self->call) {
            ClaudeCallState state = claude_events_admit_call(
                self->events, json_text(self->call, "params._meta.claudecode/toolUseId"));
            if (state == CLAUDE_CALL_EARLY)
                return true;
            if (!answer_call(self, state == CLAUDE_CALL_WHOLE))
                return false;
        }
        g_autofree char *line = next_line(self, self->mcp, self->requests);
        if (!line)
            return true;
        g_autoptr(cJSON) message = json_parse(line, -1, NULL);
        if (claude_mcp_is_call(message)) {
            self->call = g_steal_pointer(&message);
            continue;
        }
        backlog_take_line(&self->answered, claude_mcp_answer(message, self->request->tools));
    }
}

static void send_and_wait(Invocation *self)
{
    Process *cli = self->cli;
    if (cli->input >= 0 && backlog_send(&self->input, cli->input))
        fd_close(&cli->input);
    bool has_answered = backlog_send(&self->answered, self->answers[1]);
    struct pollfd watched[] = {
        {cli->exited, POLLIN},
        {cli->input, POLLOUT},
        {cli->output, POLLIN},
        {cli->errors, POLLIN},
        {self->call ? -1 : self->requests[0], POLLIN},
        {has_answered ? -1 : self->answers[1], POLLOUT},
    };
    poll(watched, G_N_ELEMENTS(watched), clock_left_ms(self->deadline));
}

static EngineResult finish(const Invocation *self, const Model *model)
{
    EngineResult result = claude_events_finish(self->events, self->cli->status, self->errors->str);
    /* A subscription pays nothing for each request. */
    if (!self->uses_login &&
        !text_is(claude_setup_credential(model->machine), "CLAUDE_CODE_OAUTH_TOKEN"))
        result.cost_micros = claude_events_cost_micros(self->events);
    return result;
}

static EngineResult invoke(Model *model, const EngineRequest *request)
{
    bool uses_login = !claude_setup_credential(model->machine);
    if (request->is_guest && uses_login)
        return (EngineResult){ENGINE_UNAVAILABLE, g_strdup(GUESTS_NEED_A_KEY),
                              .is_for_guests_only = true};
    g_auto(Invocation) self = {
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
    if (!start(&self, model, &error))
        return outcome_of(ENGINE_UNAVAILABLE, "%s", error->message);

    do {
        send_and_wait(&self);
        bool has_ended = process_wait(self.cli, 0);
        process_read_errors(self.cli, self.errors);
        if (!read_events(&self))
            return self.result;
        if (self.has_overlong_line)
            return outcome_of(ENGINE_FAILED, "the claude CLI wrote a line of more than %d MiB",
                              MAX_LINE_BYTES >> 20);
        if (clock_left_ms(self.deadline) == 0)
            return outcome_of(ENGINE_FAILED,
                              "the claude CLI had no answer after %d ms (CLAUDE_TIMEOUT_MS)",
                              model->timeout_ms);
        if (has_ended)
            return finish(&self, model);
    } while (serve_tools(&self));
    return self.result;
}

static char *ask_cli(const ClaudeSetup *setup, GStrv argv, GError **error)
{
    ProcessSpec spec = claude_process(setup, argv);
    g_autoptr(GBytes) said = process_output(&spec, NULL, CHECK_TIMEOUT_MS, CHECK_MAX_BYTES, error);
    return said ? text_one_line(g_bytes_get_data(said, NULL), 100) : NULL;
}

static char *check(const Model *model, GError **error)
{
    g_autoptr(ClaudeSetup) setup = claude_setup_new(model->machine, error);
    if (!setup)
        return NULL;
    char *program = setup->program;
    const char *credential = claude_setup_credential(model->machine);
    g_autoptr(GError) problem = NULL;
    g_autofree char *version = ask_cli(setup, (char *[]){program, "--version", NULL}, &problem);
    if (!version) {
        fail(error, "%s does not run: %s. Install what it lacks, or add its folder to PATH",
             program, problem->message);
        return NULL;
    }
    /* Given no input, the CLI checks its flags and leaves without a request. */
    g_auto(GStrv) argv = command_line(setup, model, "/dev/null", 1, NULL);
    g_autofree char *started = ask_cli(setup, argv, &problem);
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
    g_autofree char *login = ask_cli(setup, (char *[]){program, "auth", "status", NULL}, NULL);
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

const Engine claude_engine = {"claude", input_tokens, invoke, check, .search = claude_search};
