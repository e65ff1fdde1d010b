/* The commands that start and stop work. */
#include "base/clock.h"
#include "inbox/commands/command.h"
#include "inbox/panic.h"
#include "turn/ending.h"

static char *run_new(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    chat_start_conversation(call->db, call->chat->id);
    return g_strdup(call->is_guest ? "New conversation." : "New conversation. I keep my memory.");
}

const Command new_command = {
    "new", NULL, "Start a new conversation", run_new, .for_guests = true, .follows_turns = true};

static char *run_stop(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    bool was_busy = ending_stop(call->db, call->chat, call->message_id, "stopped by /stop");
    return g_strdup(was_busy ? "Stopped." : "Nothing was running.");
}

const Command stop_command = {
    "stop",           NULL, "Stop what I am doing in this chat", run_stop, .for_guests = true,
    .is_urgent = true};

static char *run_plan(const CommandCall *call, GError **error)
{
    if (!*call->argument || !call->message_id) {
        fail(error, "Say what to plan, as in: /plan summarise notes.txt into summary.md");
        return NULL;
    }
    Turn turn = {.chat_id = call->chat->id,
                 .kind = "plan",
                 .request = (char *)call->argument,
                 .created_at = clock_now()};
    message_give_to_turn(call->db, call->message_id, turn_add(call->db, &turn));
    return g_strdup("");
}

const Command plan_command = {"plan", "<task>",
                              "See the steps and their risks, and approve them once", run_plan,
                              .follows_turns = true};

static char *run_panic(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    return panic_begin(call->db, call->settings,
                       &(PanicSource){"an owner's chat", call->chat, call->message_id});
}

const Command panic_command = {"panic", NULL, "Stop everything, everywhere, until /resume",
                               run_panic, .is_urgent = true};

static char *run_resume(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    return panic_end(call->db, call->settings, &(PanicSource){"an owner's chat", call->chat});
}

const Command resume_command = {"resume", NULL, "Allow actions again", run_resume,
                                .is_urgent = true};
