#include "base/clock.h"
#include "base/lock.h"
#include "base/text.h"
#include "base/wake.h"
#include "cli/cli.h"
#include "cli/line_editor.h"
#include "poll/loop.h"
#include "store/inbox.h"
#include "store/reminders.h"
#include "turn/ending.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    const Home *home;
    Chat *chat;
    Fd lock, wake;
    int errors;
    bool is_over;
} Conversation;

static void conversation_clear(Conversation *conversation)
{
    g_clear_pointer(&conversation->chat, chat_free);
    fd_close(&conversation->lock);
    fd_close(&conversation->wake);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Conversation, conversation_clear)

/* Does all that there is to do. Ctrl-C stops the turn. */
static bool work(Conversation *conversation, GError **error)
{
    Db *db = conversation->home->db;
    LoopOutcome outcome = {0};
    if (!loop_run(conversation->home->settings, db, &(LoopSpec){LOOP_TERMINAL, conversation->lock},
                  &outcome, error))
        return false;
    conversation->errors += outcome.errors;
    wake_clear(conversation->wake);
    if (!outcome.signal_number)
        return true;
    conversation->is_over = outcome.signal_number != SIGINT || !isatty(STDIN_FILENO);
    puts("\nStopped.");
    g_autoptr(Transaction) transaction = db_begin(db);
    ending_stop(db, conversation->chat, NEVER, "stopped at the terminal");
    return db_commit(transaction, error);
}

static bool store_line(const Conversation *conversation, const char *line, GError **error)
{
    g_autoptr(Transaction) transaction = db_begin(conversation->home->db);
    inbox_put_typed(conversation->home->db, conversation->chat, line, clock_now());
    return db_commit(transaction, error);
}

static bool converse(Conversation *conversation, GError **error)
{
    const Home *home = conversation->home;
    while (work(conversation, error)) {
        if (conversation->is_over)
            return true;
        int64_t now = clock_now();
        int64_t due_in = reminders_next_due(home->db, conversation->chat->channel, false) - now;
        if (!line_editor_await(conversation->wake, clock_deadline(MIN(due_in, MINUTE_MS))))
            continue;
        g_autofree char *line = line_editor_read();
        if (!line || text_is(g_strstrip(line), "/exit") || text_is(line, "/quit"))
            return true;
        if (*line && !store_line(conversation, line, error))
            return false;
    }
    return false;
}

static char *model, *engine;
static gboolean is_for_dashboard;
static const GOptionEntry options[] = {
    {"for-dashboard", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_for_dashboard},
    {"model", 'm', 0, G_OPTION_ARG_STRING, &model, "Use this model", "NAME"},
    {"engine", 'e', 0, G_OPTION_ARG_STRING, &engine, "Use this engine: claude or openai", "NAME"},
    {0}};

static bool run(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    cli_choose_model(engine, model);

    g_auto(Conversation) conversation = {home, .lock = -1, .wake = -1};
    if (!home_open(home, error))
        return false;
    const Settings *settings = home->settings;
    g_autofree char *history_path = settings_state_path(settings, "chat_history");
    conversation.chat = chat_local(home->db);
    /* The one that was started for the message before may be just leaving. */
    conversation.lock =
        lock_in_state(settings, "chat.lock", is_for_dashboard ? MINUTE_MS : SECOND_MS, error);
    conversation.wake = conversation.lock < 0 ? -1 : wake_listen(settings->state, error);
    if (conversation.wake < 0)
        return false;
    line_editor_open(history_path);
    bool is_interactive = isatty(STDIN_FILENO);
    if (is_interactive)
        puts("/help lists the commands. Ctrl-C stops a turn, and Ctrl-D leaves.");
    return converse(&conversation, error) && (is_interactive || conversation.errors == 0);
}

const CliCommand chat_cli = {"chat", NULL,
                             "Talk to the agent here, or on a pipe (a line is a message)", run,
                             .options = options};
