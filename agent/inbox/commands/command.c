#include "inbox/commands/command.h"

#include "base/text.h"
#include "outbox/reply.h"
#include "store/calls.h"

#include <string.h>

#define MAX_RECORDED_BYTES 300

#define COMMAND(name) extern const Command name##_command;
#include "inbox/commands/commands.def"
#undef COMMAND

const Command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "inbox/commands/commands.def"
    NULL,
};

/* What people are used to from other agents and from Telegram. */
static const char *const aliases[][2] = {{"start", "help"}, {"reset", "new"}, {"clear", "new"}};

bool command_parse(const char *text, char **name, char **argument)
{
    static const char word[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-";
    text += strspn(text, " \t\n");
    if (text[0] != '/' || !g_ascii_isalpha(text[1]))
        return false;
    size_t length = strspn(text + 1, word);
    const char *rest = text + 1 + length;
    if (*rest == '@')
        rest += 1 + strspn(rest + 1, word);
    if (*rest && !g_unichar_isspace(g_utf8_get_char(rest)))
        return false;
    *name = g_ascii_strdown(text + 1, (gssize)length);
    *argument = g_strstrip(g_strdup(*rest ? g_utf8_next_char(rest) : ""));
    return true;
}

const Command *command_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (text_is(aliases[i][0], name))
            name = aliases[i][1];
    const Command *const *command = commands;
    while (*command && !text_is((*command)->name, name))
        command++;
    return *command;
}

char *command_unknown(const char *name)
{
    const char *names[G_N_ELEMENTS(commands)] = {0};
    for (size_t i = 0; commands[i]; i++)
        names[i] = commands[i]->name;
    const char *nearest = text_nearest(name, names);
    return nearest ? g_strdup_printf("There is no /%s. Did you mean /%s?", name, nearest) : NULL;
}

int64_t command_record(const CommandCall *call, const Tool *tool)
{
    g_autoptr(Message) message = message_get(call->db, call->message_id);
    g_autofree char *typed = text_one_line(message ? message->text : "", MAX_RECORDED_BYTES);
    Turn turn = {.chat_id = call->chat->id,
                 .kind = "chat",
                 .request = typed,
                 .command_id = call->message_id,
                 .created_at = clock_now()};
    turn.id = turn_add(call->db, &turn);
    turn_move(call->db, turn.id, TURN_PENDING, TURN_DONE, turn.created_at);
    Call made = {.turn_id = turn.id,
                 .at = turn.created_at,
                 .tool = (char *)tool->name,
                 .arguments = "{}",
                 .summary = typed,
                 .verdict = "typed as a command",
                 .is_effect = true,
                 .is_guest = call->is_guest,
                 .is_undoable = true};
    call_move(call->db, &made, CALL_DONE, NULL);
    return turn.id;
}

char *command_reply(const Command *command, const CommandCall *call)
{
    g_autoptr(GError) error = NULL;
    char *reply = db_check(call->db, &error) ? command->run(call, &error) : NULL;
    return reply ? reply : text_as_markdown(error->message);
}

bool command_run_unlocked(Db *db, const Settings *settings, int64_t message_id, GError **error)
{
    g_autoptr(Message) message = message_get(db, message_id);
    g_autoptr(Chat) chat = message ? chat_get(db, message->chat_id) : NULL;
    g_autofree char *name = NULL, *argument = NULL;
    if (!chat || !command_parse(message->text, &name, &argument) || !command_named(name))
        return db_check(db, error);
    CommandCall call = {settings, db, chat, !chat_is_owners(chat, settings), argument, message_id};
    g_autofree char *reply = command_reply(command_named(name), &call);
    g_autoptr(Transaction) transaction = db_begin(db);
    message_finish(db, message_id, "a command", false);
    if (*reply)
        reply_say(db, settings, chat, reply);
    return db_commit(transaction, error);
}

static char *run_help(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    GString *text = g_string_new("Just write to me, or use a command:\n\n");
    for (const Command *const *each = commands; *each; each++) {
        const Command *command = *each;
        if (command->for_guests || !call->is_guest)
            text_append_bullet(text, "/%s%s%s: %s", command->name, command->usage ? " " : "",
                               command->usage ? command->usage : "", command->help);
    }
    return g_string_free(text, false);
}

const Command help_command = {
    "help", NULL, "List the commands", run_help, .for_guests = true, .is_urgent = true};
