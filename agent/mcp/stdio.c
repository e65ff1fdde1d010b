/* A server that is a program of ours, with a message on each line. */
#include "base/clock.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/secret.h"
#include "base/stream.h"
#include "base/text.h"
#include "mcp/transport.h"

#include <poll.h>
#include <signal.h>
#include <string.h>

#define STOP_TIMEOUT_MS 500
#define LOG_SHOWN_BYTES 250

typedef struct {
    McpTransport base;
    Process *process;
    Stream *stream;
    GString *log_tail; /* The end of its stderr, which says why it died. */
} Program;

static cJSON *await_response(Program *program, const McpRequest *request, GError **error)
{
    while (clock_left_ms(request->deadline) > 0 && !g_cancellable_is_cancelled(request->cancel)) {
        process_read_errors(program->process, program->log_tail);
        g_autoptr(GError) problem = NULL;
        g_autofree char *line = stream_read(program->stream, 0, &problem);
        if (!line && !error_is(problem, ERROR_TIMEOUT)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return NULL;
        }
        if (!line) {
            struct pollfd watched[] = {{program->process->output, POLLIN},
                                       {program->process->errors, POLLIN},
                                       {g_cancellable_get_fd(request->cancel), POLLIN}};
            poll(watched, G_N_ELEMENTS(watched), clock_left_ms(request->deadline));
            g_cancellable_release_fd(request->cancel);
            continue;
        }
        /* Servers do print banners here; like late answers, they are skipped. */
        g_autoptr(cJSON) message = json_parse(line, -1, NULL);
        g_autoptr(cJSON) answer = mcp_transport_react(&program->base, message);
        if (answer)
            mcp_write_line(program->process->input, answer, request->deadline, NULL);
        else if (json_int(message, "id") == request->id)
            return g_steal_pointer(&message);
    }
    if (g_cancellable_is_cancelled(request->cancel))
        fail_as(error, ERROR_CANCELLED, "the call was stopped");
    else
        fail_as(error, ERROR_TIMEOUT, "it did not answer in time");
    return NULL;
}

/* The last line that names an error; else the end of the log, without the frames of a stack. */
static char *cause_in(const char *log)
{
    g_autofree char *words = pattern_replace("^[ \\t].*", G_REGEX_MULTILINE | G_REGEX_RAW, log, "");
    g_autofree char *named =
        pattern_group("\\A(?s:.*)^(.*(?:error|exception|panic|fatal)(?: \\[\\w+\\])?: .*)",
                      G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, words);
    const char *end = words + strlen(words) - MIN(strlen(words), LOG_SHOWN_BYTES);
    return text_one_line(named ? named : end, LOG_SHOWN_BYTES);
}

static void explain_end(Program *program, GError **error)
{
    bool has_ended = process_wait(program->process, clock_deadline(STOP_TIMEOUT_MS));
    process_read_errors(program->process, program->log_tail);
    /* Before cutting, which could leave half a key. */
    g_autofree char *log = secret_hide(program->log_tail->str);
    g_autofree char *said = cause_in(log);
    g_autofree char *how = has_ended
                               ? g_strdup_printf("ended with status %d", program->process->status)
                               : g_strdup("closed its output");
    fail_as(error, ERROR_CLOSED, "it %s%s%s", how, *said ? ": " : "", said);
}

static cJSON *exchange(McpTransport *self, const McpRequest *request, GError **error)
{
    Program *program = (Program *)self;
    g_autoptr(GError) problem = NULL;
    cJSON *response = NULL;
    if (mcp_write_line(program->process->input, request->message, request->deadline, &problem))
        response = request->id ? await_response(program, request, &problem) : cJSON_CreateObject();
    if (error_is(problem, ERROR_CLOSED))
        explain_end(program, error);
    else if (problem)
        g_propagate_error(error, g_steal_pointer(&problem));
    return response;
}

static bool has_ended(McpTransport *self)
{
    return process_wait(((Program *)self)->process, 0);
}

static void stop(McpTransport *self)
{
    Program *program = (Program *)self;
    fd_close(&program->process->input);
    if (!process_wait(program->process, clock_deadline(STOP_TIMEOUT_MS))) {
        process_signal(program->process, SIGTERM);
        process_wait(program->process, clock_deadline(STOP_TIMEOUT_MS));
    }
    stream_free(program->stream);
    process_free(program->process);
    g_string_free(program->log_tail, true);
    g_free(program);
}

McpTransport *mcp_stdio_open(const McpConfig *config, GError **error)
{
    ProcessSpec spec = {.argv = (const char *const *)config->argv,
                        .env = (const char *const *)config->env,
                        .folder = config->cwd};
    Process *process = process_start(&spec, error);
    if (!process)
        return NULL;
    Program *program = g_new(Program, 1);
    *program = (Program){{exchange, has_ended, stop},
                         process,
                         stream_new(process->output, '\n', MCP_MAX_MESSAGE_BYTES),
                         g_string_new(NULL)};
    return &program->base;
}
