#include "browser/chromium.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/text.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define START_TIMEOUT_MS (60 * SECOND_MS)
#define STOP_TIMEOUT_MS (15 * SECOND_MS)
#define TERMINATE_TIMEOUT_MS (3 * SECOND_MS)
#define MIN_SHARED_MEMORY_BYTES (256 << 20)
#define MAX_COMPLAINT_BYTES 500
#define USER_AGENT                                                                                 \
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 "      \
    "Safari/537.36"

struct Chromium {
    Process *process;
    Cdp *cdp;
    char *description;
    int version;
};

static const char *const common_flags[] = {
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-extensions",
    "--disk-cache-size=268435456",
    "--password-store=basic", /* Cron has no keyring to ask. */
    "--mute-audio",
    NULL,
};

/* The page keeps its sandboxed process; graphics and network join the main one. */
static const char *const headless_flags[] = {
    "--headless",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--no-unsandboxed-zygote",
    "--enable-features=NetworkServiceInProcess2",
    /* What a full browser would start or fetch even with no window. */
    ("--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
     "OptimizationHints,MediaRouter,NetworkTimeServiceQuerying"),
    NULL,
};

static bool is_headless_shell(const char *program)
{
    return g_str_has_suffix(program, "headless-shell") ||
           g_str_has_suffix(program, "headless_shell");
}

/* Debian's commands are scripts that stay in between, so that we would wait on a shell. */
static char *locate(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    if (!path || !(g_str_has_prefix(path, "/usr/bin/") || g_str_has_prefix(path, "/bin/")))
        return g_steal_pointer(&path);
    g_autofree char *real = g_strconcat("/usr/lib/chromium", strrchr(path, '/'), NULL);
    return g_file_test(real, G_FILE_TEST_IS_EXECUTABLE) ? g_steal_pointer(&real)
                                                        : g_steal_pointer(&path);
}

char *chromium_find(const ChromiumSpec *spec, GError **error)
{
    static const char *const names[] = {
        "chromium-headless-shell", "chrome-headless-shell", "chromium",
        "google-chrome-stable",    "google-chrome",         "chromium-browser",
    };
    if (spec->program && !(spec->is_visible && is_headless_shell(spec->program))) {
        char *path = locate(spec->program);
        if (!path)
            fail(error, "CHROMIUM_BIN is %s, which is not a program; correct it or leave it empty",
                 spec->program);
        return path;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        char *path = spec->is_visible && is_headless_shell(names[i]) ? NULL : locate(names[i]);
        if (path)
            return path;
    }
    fail(error, "no browser was found; install %s or Google Chrome, or set CHROMIUM_BIN",
         spec->is_visible ? "chromium" : "chromium-headless-shell");
    return NULL;
}

/* Only what a browser needs: our own environment may hold keys. */
static GStrv browser_environment(bool is_visible)
{
    static const char *const always[] = {"PATH",     "HOME",        "LANG",        "TZ",
                                         "TMPDIR",   "http_proxy",  "https_proxy", "all_proxy",
                                         "no_proxy", "HTTPS_PROXY", "NO_PROXY",    NULL};
    static const char *const desktop[] = {
        "DISPLAY",         "WAYLAND_DISPLAY",          "XAUTHORITY", "XDG_SESSION_TYPE",
        "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", NULL};
    g_auto(GStrv) names = g_listenv();
    GStrv environment = g_new0(char *, 1);
    for (char **name = names; *name; name++)
        if (g_strv_contains(always, *name) || (is_visible && g_strv_contains(desktop, *name)))
            environment = g_environ_setenv(environment, *name, g_getenv(*name), true);
    return environment;
}

/* From "Chromium 156.0.1.2 built on…" or "HeadlessChrome/156.0.1.2"; 0 when there is none. */
static int major_version(const char *text)
{
    const char *digits = text ? strpbrk(text, "0123456789") : NULL;
    return digits ? (int)MIN(g_ascii_strtoull(digits, NULL, 10), G_MAXINT) : 0;
}

/* Sites refuse "HeadlessChrome", and only a flag also reaches a page's workers. The flag needs the
 * version before the start, so each start records it in the profile for the next. */
static char *version_path(const char *profile)
{
    return g_build_filename(profile, "cronclaw.version", NULL);
}

static int recorded_version(const char *profile)
{
    g_autofree char *path = version_path(profile);
    g_autofree char *text = file_read_text(path, "", NULL);
    return major_version(text);
}

static char *user_agent_flag(const char *program, const char *profile, GStrv environment,
                             GError **error)
{
    int version = recorded_version(profile);
    if (!version) {
        ProcessSpec spec = {.argv = (const char *[]){program, "--version", NULL},
                            .env = (const char *const *)environment};
        g_autoptr(GBytes) output = process_output(&spec, NULL, START_TIMEOUT_MS, 1 << 16, error);
        if (!output)
            return NULL;
        version = major_version(g_bytes_get_data(output, NULL));
    }
    return g_strdup_printf("--user-agent=" USER_AGENT, version);
}

/* headless-shell has no lock of its own, and a second one on a profile erases its storage. The
 * wait is for the browser of a killed run, which is still saving. */
static Fd lock_profile(const char *profile, GError **error)
{
    g_autofree char *path = g_build_filename(profile, "cronclaw.lock", NULL);
    Fd lock = file_make_folder(profile, error) ? lock_take(path, STOP_TIMEOUT_MS, error) : -1;
    /* Chromium's own would now be stale, and it refuses one that names another host. */
    g_autofree char *singleton = g_build_filename(profile, "SingletonLock", NULL);
    if (lock >= 0)
        unlink(singleton);
    return lock;
}

/* Its output is read only after a failed start, so a full pipe must not stall it. */
static void unblock_output(void)
{
    fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
}

static Process *spawn(const ChromiumSpec *spec, const char *program, const int fds[3],
                      GError **error)
{
    g_auto(GStrv) environment = browser_environment(spec->is_visible);
    g_autofree char *user_agent = user_agent_flag(program, spec->profile, environment, error);
    if (!user_agent)
        return NULL;
    g_autofree char *profile = g_strconcat("--user-data-dir=", spec->profile, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, program, profile, user_agent, NULL);
    g_strv_builder_addv(builder, (const char **)common_flags);
    if (!spec->is_visible)
        g_strv_builder_addv(builder, (const char **)headless_flags);
    /* As in a container, where pages would then crash. */
    if (file_free_bytes("/dev/shm") < MIN_SHARED_MEMORY_BYTES)
        g_strv_builder_add(builder, "--disable-dev-shm-usage");
    if (geteuid() == 0)
        g_strv_builder_add(builder, "--no-sandbox"); /* It refuses to sandbox root. */
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return process_start(&(ProcessSpec){.argv = (const char *const *)argv,
                                        .env = (const char *const *)environment,
                                        .fds = fds,
                                        .fd_count = 3,
                                        .merges_errors = true,
                                        .orphan_signal = PROCESS_OUTLIVES_US,
                                        .before_exec = unblock_output},
                         error);
}

static bool open_pipe(Fd *read_end, Fd *write_end, GError **error)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    *read_end = ends[0];
    *write_end = ends[1];
    return true;
}

static Chromium *launch(const ChromiumSpec *spec, const char *program, CdpListener listener,
                        void *data, GError **error)
{
    g_auto(Fd) lock = lock_profile(spec->profile, error);
    g_auto(Fd) its_input = -1, our_output = -1, our_input = -1, its_output = -1;
    if (lock < 0 || !open_pipe(&its_input, &our_output, error) ||
        !open_pipe(&our_input, &its_output, error))
        return NULL;
    Process *process = spawn(spec, program, (int[]){its_input, its_output, lock}, error);
    if (!process)
        return NULL;
    Cdp *cdp = cdp_new(g_steal_fd(&our_output), g_steal_fd(&our_input), listener, data);
    return g_memdup2(&(Chromium){process, cdp}, sizeof(Chromium));
}

static void explain_exit(Process *process, GError **error)
{
    process_wait(process, clock_deadline(TERMINATE_TIMEOUT_MS));
    char output[16384] = "";
    g_autofree char *valid =
        g_utf8_make_valid(read(process->output, output, sizeof output - 1) > 0 ? output : "", -1);
    const char *fatal = strstr(valid, "FATAL");
    g_autofree char *said = text_one_line(fatal ? fatal : valid, MAX_COMPLAINT_BYTES);
    fail(error, "it ended with status %d%s%s%s", process->status, *said ? ": " : "", said,
         strstr(said, "sandbox")
             ? "; install chromium-sandbox, or allow unprivileged user namespaces"
             : "");
}

static bool greet(Chromium *chromium, const char *program, const char *profile,
                  GCancellable *cancel, GError **error)
{
    g_autoptr(cJSON) version =
        cdp_call(chromium->cdp, NULL, "Browser.getVersion", NULL, START_TIMEOUT_MS, cancel, error);
    if (!version) {
        if (error && error_is(*error, ERROR_CLOSED)) {
            g_clear_error(error);
            explain_exit(chromium->process, error);
        }
        return false;
    }
    int major = major_version(json_text(version, "product"));
    chromium->version = major;
    chromium->description = g_strdup_printf("%s %d", program, major);
    g_autofree char *path = version_path(profile);
    g_autofree char *text = g_strdup_printf("%d\n", major);
    return major == recorded_version(profile) || file_write(path, text, strlen(text), error);
}

Chromium *chromium_start(const ChromiumSpec *spec, CdpListener listener, void *data,
                         GCancellable *cancel, GError **error)
{
    if (spec->is_visible && !g_getenv("DISPLAY") && !g_getenv("WAYLAND_DISPLAY")) {
        fail(error, "a visible browser needs a desktop; on a server, log in with ssh -X");
        return NULL;
    }
    g_autofree char *program = chromium_find(spec, error);
    if (!program)
        return NULL;
    g_autoptr(Chromium) chromium = launch(spec, program, listener, data, error);
    if (chromium && greet(chromium, program, spec->profile, cancel, error))
        return g_steal_pointer(&chromium);
    g_prefix_error(error, "cannot start %s: ", program);
    return NULL;
}

void chromium_stop(Chromium *chromium)
{
    /* Signals come last: they can lose the page's latest writes to localStorage. */
    cdp_post(chromium->cdp, NULL, "Browser.close", NULL);
    if (!process_wait(chromium->process, clock_deadline(STOP_TIMEOUT_MS))) {
        process_signal(chromium->process, SIGTERM);
        process_wait(chromium->process, clock_deadline(TERMINATE_TIMEOUT_MS));
    }
    process_free(chromium->process);
    cdp_free(chromium->cdp);
    g_free(chromium->description);
    g_free(chromium);
}

Cdp *chromium_cdp(const Chromium *chromium)
{
    return chromium->cdp;
}

cJSON *chromium_identity(const Chromium *chromium)
{
    g_autofree char *json = g_strdup_printf(
        "{\"userAgent\": \"" USER_AGENT "\", \"userAgentMetadata\": {"
        "\"brands\": [{\"brand\": \"Chromium\", \"version\": \"%d\"}], \"platform\": \"Linux\", "
        "\"platformVersion\": \"\", \"architecture\": \"x86\", \"model\": \"\", \"mobile\": "
        "false}}",
        chromium->version, chromium->version);
    return json_parse(json, -1, NULL);
}

const char *chromium_description(const Chromium *chromium)
{
    return chromium->description;
}
