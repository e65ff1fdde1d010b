#include "workspace/sandbox/sandbox.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/text.h"
#include "workspace/sandbox/filter.h"
#include "workspace/sandbox/view.h"
#include "workspace/sandbox/watch.h"
#include "workspace/workspace.h"

#include <string.h>
#include <unistd.h>

#define INIT_PATH "/.cronclaw"
#define REPLACED " (deleted)" /* What /proc adds to our name after an upgrade. */
#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin"
#define NO_SANDBOX "there is no working sandbox, and nothing runs without one"

#define PYTHON_PACKAGES WORKSPACE_MOUNT "/.local"

static const char *const workspace_variables[][2] = {
    /* `pip install` finds the system read-only, and puts packages where later commands find them.
     */
    {"PYTHONUSERBASE", PYTHON_PACKAGES},
    {"PIP_BREAK_SYSTEM_PACKAGES", "1"},
    {"PIP_DISABLE_PIP_VERSION_CHECK", "1"},
    {"PIP_ROOT_USER_ACTION", "ignore"},
    {"PIP_RETRIES", "1"},
    /* A command that only reads should change nothing. */
    {"PYTHONDONTWRITEBYTECODE", "1"},
    {"GIT_OPTIONAL_LOCKS", "0"},
};

void sandbox_result_clear(SandboxResult *result)
{
    g_clear_pointer(&result->process, process_result_free);
    g_clear_pointer(&result->stopped, g_free);
    g_clear_pointer(&result->refusals, g_free);
}

/* Shown read-only, because /proc leads to the file of a running program. */
static void add_init(GStrvBuilder *words)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (program && g_str_has_suffix(program, REPLACED))
        program[strlen(program) - strlen(REPLACED)] = '\0';
    g_strv_builder_add_many(words, "--ro-bind", program ? program : "", INIT_PATH, NULL);
}

static GStrv command_line(const Settings *settings, const SandboxJob *job, uint64_t max_file_bytes)
{
    g_autofree char *bwrap = g_find_program_in_path("bwrap");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    overlay_add_prefix(words, job->overlay, job->stage);
    g_strv_builder_add_many(words, bwrap, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL",
                            "--hostname", "sandbox", "--json-status-fd", "3", "--args", "5", NULL);
    if (!job->has_own_sandbox)
        g_strv_builder_add_many(words, "--seccomp", "4", NULL);
    if (job->gate)
        add_init(words);
    sandbox_view_add(words, settings, job);
    g_strv_builder_add(words, "--");
    if (job->gate)
        g_strv_builder_add_many(words, INIT_PATH, "sandbox-init", "6",
                                job->overlay == OVERLAY_NONE ? "-" : "renames", NULL);
    /* These hold between two looks of the watch. The first counts threads too. */
    g_autofree char *file_size = g_strdup_printf("--fsize=%ju", (uintmax_t)max_file_bytes);
    g_strv_builder_add_many(words, "prlimit", "--nproc=1024", file_size, "--core=0", NULL);
    /* A browser reserves far more than it uses. */
    if (!job->has_own_sandbox)
        g_strv_builder_add(words, "--data=4294967296");
    g_strv_builder_add_many(words, "--", "nice", NULL);
    g_strv_builder_addv(words, (const char **)job->argv);
    return g_strv_builder_end(words);
}

static void set_variable(GString *options, const char *name, const char *value)
{
    g_string_append_printf(options, "--setenv%c%s%c%s%c", 0, name, 0, value, 0);
}

static void show_node_the_gate(GString *options)
{
    g_autofree char *script =
        g_uri_escape_string(embedded_text("agent/workspace/sandbox/node_fetch.js"), NULL, false);
    g_autofree char *flag = g_strconcat("--import=data:text/javascript,", script, NULL);
    set_variable(options, "NODE_OPTIONS", flag);
    set_variable(options, "NODE_USE_ENV_PROXY", "1");
}

/* As options for --args: on its command line every user could read them, and in its environment a
 * variable such as LD_PRELOAD would act outside the sandbox. Later ones win. */
static Fd open_variables(const Settings *settings, const SandboxJob *job, GError **error)
{
    static const char *const proxies[] = {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"};
    g_autoptr(GString) options = g_string_new(NULL);
    for (char **variable = job->variables; variable && *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        if (g_strv_length(parts) == 2)
            set_variable(options, parts[0], parts[1]);
    }
    g_autoptr(GString) path = g_string_new(SYSTEM_PATH);
    for (char **folder = settings->shell_read_paths; *folder; folder++)
        g_string_append_printf(path, g_str_has_suffix(*folder, "/bin") ? ":%s" : ":%s/bin",
                               *folder);
    if (job->stage)
        g_string_append(path, ":" PYTHON_PACKAGES "/bin");
    for (size_t i = 0; job->stage && i < G_N_ELEMENTS(workspace_variables); i++)
        set_variable(options, workspace_variables[i][0], workspace_variables[i][1]);
    set_variable(options, "PATH", path->str);
    for (size_t i = 0; job->gate && i < G_N_ELEMENTS(proxies); i++)
        set_variable(options, proxies[i], SANDBOX_PROXY);
    if (job->gate)
        show_node_the_gate(options);
    return file_in_memory(options->str, options->len, error);
}

static bool launch(const Settings *settings, const SandboxJob *job, const Gate *gate,
                   SandboxResult *result, bool *has_exited, GError **error)
{
    /* Bubblewrap gets no more, because the job can read its environment. */
    static const char *const environment[] = {("PATH=" SYSTEM_PATH), "HOME=/tmp", "LANG=C.UTF-8",
                                              "TERM=dumb", NULL};
    g_auto(Fd) filter = sandbox_filter_open(error);
    g_auto(Fd) variables = filter >= 0 ? open_variables(settings, job, error) : -1;
    g_autofree char *stage = job->stage ? settings_state_path(settings, job->stage) : NULL;
    DiskGuard disk = stage ? disk_guard_new(stage) : (DiskGuard){0};
    uint64_t max_file_bytes = stage ? disk.allowed_bytes : DISK_MAX_WRITTEN_BYTES;
    SandboxWatch *watch = variables >= 0 ? sandbox_watch_start(stage ? &disk : NULL, error) : NULL;
    if (!watch)
        return false;
    g_auto(GStrv) argv = command_line(settings, job, max_file_bytes + 1);
    int fds[] = {sandbox_watch_status_fd(watch), filter, variables, gate ? gate_door(gate) : -1};
    ProcessSpec spec = {.argv = (const char *const *)argv,
                        .env = environment,
                        .folder = settings->state,
                        .fds = fds,
                        .fd_count = G_N_ELEMENTS(fds) - !gate,
                        .merges_errors = !job->input};
    result->process = process_run(&spec, job->input, settings->shell_timeout_seconds * SECOND_MS,
                                  job->max_output_bytes, error);
    result->stopped = sandbox_watch_end(watch, has_exited);
    return result->process != NULL;
}

bool sandbox_run(const Settings *settings, const SandboxJob *job, SandboxResult *result,
                 GError **error)
{
    g_autofree char *program = g_find_program_in_path("bwrap");
    if (!program)
        return fail(error, NO_SANDBOX ". Install it with: sudo apt install bubblewrap");
    g_auto(Fd) workspace = workspace_open_root(settings, error);
    Gate *gate = NULL;
    if (workspace < 0 || (job->gate && !(gate = gate_open(job->gate, error))))
        return false;
    bool has_exited = false;
    bool has_run = launch(settings, job, gate, result, &has_exited, error);
    result->refusals = gate ? gate_close(gate) : NULL;
    const ProcessResult *process = result->process;
    if (!has_run || result->stopped)
        return has_run;
    if (process->timed_out)
        result->stopped = g_strdup_printf("it ran for %d s", settings->shell_timeout_seconds);
    else if (process->overflowed)
        result->stopped =
            g_strdup_printf("it printed more than %zu MiB", job->max_output_bytes >> 20);
    /* A job that kills its own process group takes bubblewrap with it. */
    if (result->stopped || has_exited || process->status != 1)
        return true;
    g_autofree char *said =
        text_one_line((job->input ? process->errors : process->output)->str, 200);
    return fail(error,
                NO_SANDBOX
                " (%s). Bubblewrap needs unprivileged user namespaces: allow them in the "
                "container, or on Ubuntu give bwrap an AppArmor profile (see docs/tools.md)",
                said);
}
