/* /undo, /redo and /history. Each keeps to the sender's own turns, unless a number names another.
 */
#include "inbox/undo.h"
#include "base/clock.h"
#include "base/text.h"
#include "inbox/commands/command.h"
#include "store/calls.h"
#include "store/checkpoints.h"
#include "store/people.h"
#include "tools/toolbox.h"

#define MAX_TURNS 20
#define MAX_PASSED 50 /* Turns that are stuck, on the way to one that is not. */

typedef struct {
    GArray *turns; /* To try, in order. */
    guint64 count; /* How many of them are wanted. */
} Choice;

static bool choose(const CommandCall *call, Direction direction, Choice *choice)
{
    choice->count = 1;
    if (*call->argument == '#') {
        gint64 id = 0;
        if (!g_ascii_string_to_signed(call->argument + 1, 10, 1, G_MAXINT64, &id, NULL))
            return false;
        choice->turns = g_array_new(false, false, sizeof id);
        g_array_append_val(choice->turns, id);
        return true;
    }
    if (*call->argument &&
        !g_ascii_string_to_unsigned(call->argument, 10, 1, MAX_TURNS, &choice->count, NULL))
        return false;
    g_autofree char *chats = person_chat_ids(call->db, call->settings, call->chat);
    choice->turns = direction == RESTORE_UNDO
                        ? undo_list_turns(call->db, chats, MAX_TURNS + MAX_PASSED)
                        : turns_redoable_in(call->db, chats, MAX_TURNS + MAX_PASSED);
    return true;
}

static char *tell_of_command(const CommandCall *call, int64_t earlier)
{
    g_auto(GStrv) texts =
        messages_latest_commands(call->db, call->chat->id, clock_now() - HOUR_MS, earlier);
    for (char **text = texts; *text; text++) {
        g_autofree char *name = NULL, *argument = NULL;
        const Command *command =
            command_parse(*text, &name, &argument) ? command_named(name) : NULL;
        /* The owner has gone past it already. */
        if (text_is(name, "redo") || (text_is(name, "undo") && *argument))
            break;
        if (command && command->way_back && *argument)
            return g_strdup_printf("/undo does not take back /%s. %s", name, command->way_back);
    }
    return NULL;
}

/* Moves *turn_id on to the turn that sent it. */
static char *tell_of_send(const CommandCall *call, int64_t *turn_id)
{
    g_autoptr(GPtrArray) latest = calls_latest(call->db, call->chat->id);
    ARRAY_EACH (const Call, sent, latest) {
        const Tool *tool = toolbox_built_in(sent->tool);
        if (sent->state != CALL_DONE || !sent->is_effect || !sent->goes_out ||
            (tool && tool->effect == EFFECT_FETCH) || sent->turn_id <= *turn_id ||
            sent->at < clock_now() - HOUR_MS || turn_undo_was_tried(call->db, sent->turn_id))
            continue;
        g_autofree char *named = chats_label_keys(call->db, sent->summary);
        g_autofree char *what = text_as_markdown(named);
        *turn_id = sent->turn_id;
        return g_strconcat("That cannot be undone, because it left this machine: ", what, NULL);
    }
    return NULL;
}

/* A bare /undo means the latest thing done, and must not hit an earlier change in its place. */
static char *tell_of_lasting(const CommandCall *call, const GArray *turns)
{
    int64_t earlier = turns->len ? g_array_index(turns, int64_t, 0) : 0;
    int64_t latest = earlier;
    g_autofree char *send = tell_of_send(call, &latest);
    g_autofree char *command = tell_of_command(call, latest);
    const char *lasting = command ? command : send;
    g_autofree char *before =
        lasting && earlier ? undo_describe_turn(call->db, call->settings, earlier) : NULL;
    return before
               ? g_strconcat(lasting, "\n\n/undo 1 takes back the change before it: ", before, NULL)
               : g_strdup(lasting);
}

static char *restore(const CommandCall *call, Direction direction, GError **error)
{
    const char *verb = direction == RESTORE_UNDO ? "undo" : "redo";
    Choice choice = {0};
    if (!choose(call, direction, &choice)) {
        fail(error, "Say /%s, /%s with a number of turns from 1 to %d, or /%s #12 for that turn.",
             verb, verb, MAX_TURNS, verb);
        return NULL;
    }
    g_autoptr(GArray) turns = choice.turns;
    char *refusal =
        direction == RESTORE_UNDO && !*call->argument ? tell_of_lasting(call, turns) : NULL;
    if (refusal)
        return refusal;
    g_autoptr(GString) reply = g_string_new(NULL);
    guint done = 0, passed = 0;
    for (guint i = 0; i < turns->len && done < choice.count; i++) {
        int64_t id = g_array_index(turns, int64_t, i);
        bool was_told = direction == RESTORE_UNDO && turn_undo_was_tried(call->db, id);
        bool is_stuck = false;
        g_autoptr(GError) problem = NULL;
        g_autofree char *report =
            undo_turn(call->db, call->settings, id, direction, &is_stuck, &problem);
        /* What was done before a failure must still be told. */
        if (!report) {
            text_append_escaped(reply, "Could not %s: %s", verb, problem->message);
            return text_take(&reply);
        }
        /* A turn that is still stuck must not bar the way to earlier ones. */
        bool passes = was_told && is_stuck;
        if (!passes || passed++ == 0)
            g_string_append_printf(reply, "%s\n\n", report);
        done += !passes;
    }
    if (turns->len == 0)
        g_string_append_printf(reply, "There is nothing to %s.", verb);
    else if (done > 0 && done < choice.count)
        g_string_append_printf(reply, "There was nothing earlier to %s.", verb);
    return g_strchomp(text_take(&reply));
}

static char *undo(const CommandCall *call, GError **error)
{
    return restore(call, RESTORE_UNDO, error);
}

static char *redo(const CommandCall *call, GError **error)
{
    return restore(call, RESTORE_REDO, error);
}

static char *history(const CommandCall *call, GError **error)
{
    bool shows_all = g_ascii_strcasecmp(call->argument, "all") == 0;
    if (*call->argument && !shows_all) {
        fail(error, "Say /history for your own turns, or /history all.");
        return NULL;
    }
    g_autofree char *chats =
        shows_all ? NULL : person_chat_ids(call->db, call->settings, call->chat);
    g_autoptr(GArray) turns = undo_list_turns(call->db, chats, MAX_TURNS);
    if (turns->len == 0)
        return g_strdup("There is nothing to undo.");
    g_autoptr(GString) reply = g_string_new(NULL);
    g_string_printf(reply,
                    "Newest first; %s/undo #%" G_GINT64_FORMAT " takes back just that one.\n",
                    shows_all ? "" : "/undo 2 takes back the first two, and ",
                    g_array_index(turns, int64_t, turns->len - 1));
    for (guint i = 0; i < turns->len; i++) {
        int64_t id = g_array_index(turns, int64_t, i);
        g_autofree char *line = undo_describe_receipts(call->db, call->settings, id);
        g_string_append_printf(reply, "\n%u. \\#%" G_GINT64_FORMAT " %s%s", i + 1, id, line,
                               turn_undo_was_tried(call->db, id) ? " (not fully undone)" : "");
    }
    return text_take(&reply);
}

const Command undo_command = {
    .name = "undo",
    .usage = "[n]",
    .help = "Take back the files, memories and reminders of the last n turns",
    .run = undo,
    .follows_turns = true,
    .runs_unlocked = true,
};

const Command redo_command = {
    .name = "redo",
    .usage = "[n]",
    .help = "Put back what /undo took",
    .run = redo,
    .follows_turns = true,
    .runs_unlocked = true,
};

const Command history_command = {
    .name = "history",
    .usage = "[all]",
    .help = "List what can be undone",
    .run = history,
    .follows_turns = true,
};
