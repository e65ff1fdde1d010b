/* /undo and /history. */
#include "inbox/undo.h"
#include "base/text.h"
#include "inbox/commands/command.h"
#include "store/checkpoints.h"

#define MAX_TURNS 20
#define NOTHING "There is nothing to undo."

static char *undo(const CommandCall *call, GError **error)
{
    guint64 count = 1;
    if (*call->argument &&
        !g_ascii_string_to_unsigned(call->argument, 10, 1, MAX_TURNS, &count, NULL)) {
        fail(error, "Say /undo, or /undo with a number of turns from 1 to %d.", MAX_TURNS);
        return NULL;
    }
    g_autoptr(GArray) turns = turns_undoable(call->db, (int64_t)count);
    g_autoptr(GString) reply = g_string_new(turns->len ? NULL : NOTHING);
    for (guint i = 0; i < turns->len; i++) {
        g_autoptr(GError) problem = NULL;
        g_autofree char *report =
            undo_turn(call->db, call->settings, g_array_index(turns, int64_t, i), &problem);
        /* What was undone before a failure must still be told. */
        if (!report) {
            g_autofree char *cause = text_as_markdown(problem->message);
            g_string_append_printf(reply, "Could not undo: %s", cause);
            return text_take(&reply);
        }
        g_string_append_printf(reply, "%s\n\n", report);
    }
    if (turns->len > 0 && turns->len < count)
        g_string_append(reply, "There was nothing earlier to undo.");
    return g_strchomp(text_take(&reply));
}

static char *history(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GArray) turns = turns_undoable(call->db, MAX_TURNS);
    if (turns->len == 0)
        return g_strdup(NOTHING);
    g_autoptr(GString) reply = g_string_new("Newest first; /undo 2 takes back the first two.\n");
    for (guint i = 0; i < turns->len; i++) {
        g_autofree char *line =
            undo_describe_turn(call->db, call->settings, g_array_index(turns, int64_t, i));
        g_string_append_printf(reply, "\n%u. %s", i + 1, line);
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

const Command history_command = {
    .name = "history",
    .help = "List what can be undone",
    .run = history,
    .follows_turns = true,
};
