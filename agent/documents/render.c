#include "documents/render.h"

#include "base/text.h"
#include "browser/chromium.h"
#include "documents/document.h"
#include "workspace/sandbox/sandbox.h"

#include <string.h>
#include <unistd.h>

#define TRY_SECONDS 10
#define BROWSER_MOUNT "/browser"

/* The first lets timers run ahead, but waits for ever on a request that stays open. */
static const char *const ways_to_wait[] = {"--virtual-time-budget=5000", "--timeout=3000"};

static GStrv command_line(const char *program, const char *way_to_wait, const char *url)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(
        words, program, "--headless", "--user-data-dir=/tmp/profile", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-breakpad",
        "--disable-quic", "--disable-gpu", "--disable-software-rasterizer", "--in-process-gpu",
        "--enable-features=NetworkServiceInProcess2", "--blink-settings=imagesEnabled=false",
        "--proxy-server=" SANDBOX_PROXY, "--proxy-bypass-list=<-loopback>", way_to_wait, NULL);
    if (getuid() == 0)
        g_strv_builder_add(words, "--no-sandbox"); /* It refuses to sandbox root. */
    g_strv_builder_add_many(words, "--dump-dom", url, NULL);
    return g_strv_builder_end(words);
}

/* Even when all is well, it complains about the missing desktop. */
static void fail_with_last_words(const SandboxResult *result, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(result->process->errors->str, "\n", -1);
    g_autofree char *said = g_strdup_printf("it ended with status %d", result->process->status);
    for (char **line = lines; *line; line++)
        if (**line && !strstr(*line, "dbus") && !strstr(*line, ":WARNING:"))
            text_replace(&said, *line);
    g_autofree char *brief = text_one_line(said, 200);
    fail(error, "the browser failed: %s", result->stopped ? result->stopped : brief);
}

GBytes *render_page(const Settings *settings, const char *url, GStrv private_hosts, GError **error)
{
    g_autofree char *program =
        chromium_find(&(ChromiumSpec){.program = settings->chromium_bin}, error);
    if (!program)
        return NULL;
    /* The sandbox shows the system's folders, but not a browser that was unpacked elsewhere. */
    bool is_in_view = g_str_has_prefix(program, "/usr/") || g_str_has_prefix(program, "/opt/");
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *name = g_path_get_basename(program);
    g_autofree char *mounted = g_build_filename(BROWSER_MOUNT, name, NULL);
    g_autoptr(GBytes) no_input = g_bytes_new(NULL, 0);
    Settings hurried = *settings;
    hurried.shell_timeout_seconds = MIN(settings->shell_timeout_seconds, TRY_SECONDS);
    for (size_t i = 0; i < G_N_ELEMENTS(ways_to_wait); i++) {
        g_auto(GStrv) argv = command_line(is_in_view ? program : mounted, ways_to_wait[i], url);
        SandboxJob job = {.argv = (const char *const *)argv,
                          .input = no_input,
                          .max_output_bytes = DOCUMENT_MAX_BYTES,
                          .read_only = is_in_view ? NULL : (char *[]){folder, BROWSER_MOUNT, NULL},
                          .gate = &(GateRules){.private_hosts = private_hosts},
                          .has_own_sandbox = true};
        g_auto(SandboxResult) result = {0};
        if (!sandbox_run(&hurried, &job, &result, error))
            return NULL;
        const ProcessResult *process = result.process;
        /* Now and then it crashes as it closes, with the whole page printed. */
        bool is_ok = !result.stopped &&
                     (process->status == 0 || g_str_has_suffix(process->output->str, "</html>\n"));
        if (process->timed_out || (is_ok && process->output->len == 0))
            continue;
        if (is_ok)
            return g_bytes_new(process->output->str, process->output->len);
        fail_with_last_words(&result, error);
        return NULL;
    }
    fail_as(error, ERROR_TIMEOUT, "the page did not settle in two tries of %d s",
            hurried.shell_timeout_seconds);
    return NULL;
}
