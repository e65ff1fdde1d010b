/* `cronclaw auth`: links WhatsApp Web to a phone. */
#include "base/clock.h"
#include "base/pattern.h"
#include "base/phone.h"
#include "base/run_lock.h"
#include "base/text.h"
#include "base/wake.h"
#include "channels/pairing.h"
#include "cli/cli.h"
#include "store/health.h"

#include <qrencode.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define QUIET_ZONE 2
#define BLACK_ON_WHITE "\033[38;5;16;48;5;231m"
#define PLAIN "\033[0m"
#define CLEAR_SCREEN "\033[H\033[2J"
#define SERVE_TIMEOUT_MS (2 * MINUTE_MS)
#define SERVE_LOOK_MS SECOND_MS

typedef struct {
    const Settings *settings;
    bool is_visible;
    bool has_qr_on_screen;
} Screen;

static bool is_dark(const QRcode *qr, int x, int y)
{
    return x >= 0 && y >= 0 && x < qr->width && y < qr->width && (qr->data[y * qr->width + x] & 1);
}

/* Two rows of modules to a line. The colours are fixed, since phones want dark on light. */
static void draw_qr(const char *text)
{
    static const char *const blocks[] = {" ", "▀", "▄", "█"};
    bool has_colour = isatty(STDOUT_FILENO);
    QRcode *qr = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_L);
    for (int y = -QUIET_ZONE; qr && y < qr->width + QUIET_ZONE; y += 2) {
        fputs(has_colour ? BLACK_ON_WHITE : "", stdout);
        for (int x = -QUIET_ZONE; x < qr->width + QUIET_ZONE; x++)
            fputs(blocks[is_dark(qr, x, y) + 2 * is_dark(qr, x, y + 1)], stdout);
        puts(has_colour ? PLAIN : "");
    }
    QRcode_free(qr);
}

static void show_account(const Settings *settings, const cJSON *progress)
{
    printf("WhatsApp is linked as +%s.\n", json_text(progress, "text"));
    if (json_text(progress, "mark"))
        printf("That is your own number, so write to the agent in your message-yourself chat.\n"
               "Its replies begin with %s. It never reads your other direct chats.\n",
               json_text(progress, "mark"));
    const cJSON *groups = json_get(progress, "groups");
    if (json_first(groups))
        puts("\nGroups, with the ids that AUTHORIZED_GROUPS takes:");
    JSON_EACH (group, groups) {
        const char *id = json_text(group, "id");
        g_autofree char *name = text_one_line(json_text(group, "name"), 100);
        printf("  %s  %s%s\n", id, name,
               settings_lists(settings->authorized_groups, id) ? " (allowed)" : "");
    }
}

static void show(const cJSON *progress, void *data)
{
    Screen *screen = data;
    const char *stage = json_text(progress, "stage"), *text = json_text(progress, "text");
    if (screen->has_qr_on_screen && isatty(STDOUT_FILENO))
        fputs(CLEAR_SCREEN, stdout);
    screen->has_qr_on_screen = text_is(stage, "qr");
    if (text_is(stage, "qr")) {
        draw_qr(text);
        puts("On the phone: WhatsApp > Linked devices > Link a device, then scan this.");
    } else if (text_is(stage, "code")) {
        printf("On the phone: WhatsApp > Linked devices > Link a device > Link with phone number "
               "instead.\nThe code is %s\n",
               text);
    } else if (text_is(stage, "passkey")) {
        puts(screen->is_visible
                 ? "WhatsApp asks for a passkey. Confirm it in the browser's window."
                 : "WhatsApp asks for a passkey. If the phone offers no way to confirm it, press "
                   "Ctrl+C and run `cronclaw auth --visible` on a desktop.");
    } else if (text_is(stage, "syncing")) {
        puts("Waiting for the phone to send its chats. Keep WhatsApp open on it.");
    } else if (text_is(stage, "linked")) {
        show_account(screen->settings, progress);
    } else if (text_is(stage, "settling")) {
        printf("\nThe page gets %d s to finish setting itself up.\n",
               (int)json_int(progress, "seconds"));
    }
    fflush(stdout);
}

static int interruption = -1;

static void on_interruption(G_GNUC_UNUSED int signal_number)
{
    eventfd_write(interruption, 1);
}

static void *cancel_at_interruption(void *cancel)
{
    eventfd_t count = 0;
    eventfd_read(interruption, &count);
    g_cancellable_cancel(cancel);
    return NULL;
}

static bool follow_serve(const Home *home, const PairingSpec *spec, Fd wake, GCancellable *cancel,
                         GError **error)
{
    g_autoptr(cJSON) shown = NULL;
    GPollFD watched[2] = {{wake, G_IO_IN}};
    g_cancellable_make_pollfd(cancel, &watched[1]);
    int64_t deadline = clock_deadline(SERVE_TIMEOUT_MS);
    for (; !g_cancellable_is_cancelled(cancel); g_poll(watched, 2, SERVE_LOOK_MS)) {
        wake_clear(wake);
        bool is_requested = pairing_is_requested(home->db);
        g_autoptr(cJSON) progress = pairing_progress(home->db);
        g_autoptr(Health) health = health_get(home->db, pairing_channel()->name);
        const char *stage = json_text(progress, "stage");
        if (text_is(stage, "failed"))
            return fail(error, "%s", json_text(progress, "text"));
        if (progress && !cJSON_Compare(progress, shown, true))
            spec->show(progress, spec->data);
        if (text_is(stage, "linked"))
            return true;
        if (!is_requested || (!progress && clock_left_ms(deadline) == 0))
            return fail(error, "`cronclaw serve` did not link; stop it and try again");
        /* A failure that it was just recording has put the back-off back. */
        if (!progress && health->problem)
            pairing_request(home->db, home->settings, spec->phone);
        cJSON_Delete(shown);
        shown = g_steal_pointer(&progress);
    }
    return false;
}

static bool link_through_serve(const Home *home, const PairingSpec *spec, GCancellable *cancel,
                               GError **error)
{
    if (!channel_is_set_up(pairing_channel(), home->settings))
        return fail(error, "`cronclaw serve` is running without WhatsApp; stop it first");
    g_auto(Fd) wake = wake_listen(home->settings->state, error);
    if (wake < 0)
        return false;
    pairing_request(home->db, home->settings, spec->phone);
    bool is_linked = db_check(home->db, error) && follow_serve(home, spec, wake, cancel, error);
    pairing_withdraw(home->db);
    return is_linked;
}

static bool link_by_any_route(const Home *home, const char *phone, bool is_visible,
                              GCancellable *cancel, GError **error)
{
    Screen screen = {home->settings, is_visible};
    PairingSpec spec = {phone, is_visible, .show = show, .data = &screen};
    g_autoptr(GError) problem = NULL;
    if (is_visible)
        run_lock_stop_staying(home->settings);
    g_auto(Fd) lock = run_lock_await(home->settings, cli_say_waiting, cancel, &problem);
    if (lock >= 0)
        return pairing_channel()->pair(home->settings, home->db, &spec, cancel, error);
    if (error_is(problem, ERROR_BUSY) && !is_visible)
        return link_through_serve(home, &spec, cancel, error);
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

/* A signal must close the browser in order, or a fresh link can be lost. */
static bool link_until_interrupted(const Home *home, const char *phone, bool is_visible,
                                   GError **error)
{
    interruption = eventfd(0, EFD_CLOEXEC);
    if (interruption < 0)
        return fail_errno(error, "cannot watch for signals");
    g_autoptr(GCancellable) cancel = g_cancellable_new();
    GThread *watcher = g_thread_new("signals", cancel_at_interruption, cancel);
    struct sigaction action = {.sa_handler = on_interruption, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);

    bool is_linked = link_by_any_route(home, phone, is_visible, cancel, error);
    if (!is_linked && g_cancellable_is_cancelled(cancel)) {
        g_clear_error(error);
        fail_as(error, ERROR_CANCELLED, "stopped before linking was finished");
    }
    on_interruption(0);
    g_thread_join(watcher);
    return is_linked;
}

/* As typed, and not as a key: an older account is registered without the digit that keys add. */
static char *digits_of(const char *typed)
{
    g_autofree char *key = phone_key(typed);
    if (!key)
        return NULL;
    g_auto(GStrv) forms = phone_forms(key);
    g_autofree char *digits = pattern_replace("^\\D*00|\\(0\\)|\\D", 0, typed, "");
    return g_strdup(settings_lists(forms, digits) ? digits : key);
}

static char *typed_phone;
static gboolean shows_browser;
static const GOptionEntry options[] = {
    {"phone", 0, 0, G_OPTION_ARG_STRING, &typed_phone,
     "Link by a code typed on the phone that has this number", "NUMBER"},
    {"visible", 0, 0, G_OPTION_ARG_NONE, &shows_browser,
     "Show the browser, for an account that needs a passkey"},
    {0},
};

static bool run(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    g_autofree char *phone = typed_phone ? digits_of(typed_phone) : NULL;
    if (typed_phone && !phone)
        return fail_as(error, ERROR_USAGE,
                       "--phone is \"%s\"; expected a number with its country code, such as "
                       "+1 555 010 0000",
                       typed_phone);
    return home_open(home, error) && link_until_interrupted(home, phone, shows_browser, error);
}

const CliCommand auth_cli = {
    .name = "auth",
    .usage = "[--phone NUMBER] [--visible]",
    .help = "Link WhatsApp, and list the account's groups",
    .run = run,
    .options = options,
};
