#include "workspace/sandbox/sandbox.h"

#include "base/clock.h"
#include "base/text.h"
#include "workspace/sandbox/view.h"
#include "workspace/sandbox/watch.h"
#include "workspace/workspace.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin"
#define NO_SANDBOX "there is no working sandbox, and nothing runs without one"

void sandbox_result_clear(SandboxResult *result)
{
    g_clear_pointer(&result->process, process_result_free);
    g_clear_pointer(&result->stopped, g_free);
}

static GStrv command_line(const Settings *settings, const SandboxJob *job)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop",
                            "ALL", "--hostname", "sandbox", "--json-status-fd", "3", NULL);
    if (job->uses_network)
        g_strv_builder_add(words, "--share-net");
    sandbox_view_add(words, settings, job);
    /* These hold between two looks of the watch. The first counts threads too. */
    g_strv_builder_add_many(words, "--", "prlimit", "--nproc=1024", "--data=4294967296",
                            "--fsize=1073741824", "--core=0", "--", "nice", NULL);
    g_strv_builder_addv(words, (const char **)job->argv);
    return g_strv_builder_end(words);
}

/* Bubblewrap itself gets no more, because the job can read its environment. */
static GStrv environment(const Settings *settings)
{
    g_autoptr(GString) path = g_string_new("PATH=" SYSTEM_PATH);
    for (char **folder = settings->shell_read_paths; *folder; folder++)
        g_string_append_printf(path, g_str_has_suffix(*folder, "/bin") ? ":%s" : ":%s/bin",
                               *folder);
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    g_strv_builder_add_many(variables, path->str, "HOME=/tmp", "LANG=C.UTF-8", "TERM=dumb", NULL);
    return g_strv_builder_end(variables);
}

bool sandbox_run(const Settings *settings, const SandboxJob *job, SandboxResult *result,
                 GError **error)
{
    g_autofree char *program = g_find_program_in_path("bwrap");
    if (!program)
        return fail(error, NO_SANDBOX ". Install it with: sudo apt install bubblewrap");
    g_auto(Fd) workspace = workspace_open_root(settings, error);
    SandboxWatch *watch = workspace >= 0 ? sandbox_watch_start(error) : NULL;
    if (!watch)
        return false;

    g_auto(GStrv) argv = command_line(settings, job);
    g_auto(GStrv) env = environment(settings);
    ProcessSpec spec = {.argv = (const char *const *)argv,
                        .env = (const char *const *)env,
                        .fds = &(int){sandbox_watch_status_fd(watch)},
                        .fd_count = 1,
                        .merges_errors = !job->input};
    ProcessResult *process = result->process =
        process_run(&spec, job->input, settings->shell_timeout_seconds * SECOND_MS,
                    job->max_output_bytes, error);
    bool has_exited = false;
    result->stopped = sandbox_watch_end(watch, &has_exited);
    if (!process || result->stopped)
        return process != NULL;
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

char *sandbox_check(const Settings *settings, GError **error)
{
    g_auto(SandboxResult) result = {0};
    SandboxJob job = {(const char *const[]){"bash", "-c", "test -w .", NULL},
                      .sees_workspace = true, .max_output_bytes = 1 << 20};
    if (!sandbox_run(settings, &job, &result, error) || !result.process)
        return NULL;
    if (result.process->status == 0)
        return g_strdup("bubblewrap starts, with only the workspace writable");
    g_autofree char *said = text_one_line(result.process->output->str, 200);
    fail(error, "a command fails in the sandbox: %s",
         *said ? said : "the workspace is not writable");
    return NULL;
}
