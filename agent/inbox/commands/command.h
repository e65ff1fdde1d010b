/* Chat commands. One table serves every channel, the terminal and the dashboard. */
#pragma once

#include "store/messages.h"
#include "tools/tool.h"

typedef struct {
    const Settings *settings;
    Db *db;
    const Chat *chat;
    bool is_guest;
    const char *argument; /* Trimmed; empty when there is none. */
    int64_t message_id;
} CommandCall;

typedef struct {
    const char *name;  /* Without the slash. */
    const char *usage; /* The arguments, such as "[n]"; may be NULL. */
    const char *help;
    /* Returns the reply in Markdown (empty for none). An error's message becomes the reply. */
    char *(*run)(const CommandCall *call, GError **error);
    bool for_guests;    /* It keeps to the guest's own chat. */
    bool is_urgent;     /* It overtakes messages that are being held back. */
    bool follows_turns; /* It waits until the chat's earlier messages have been answered. */
    /* It may wait, for files or programs, so it runs in a process of its own, outside a transaction
     * and at most once. Any other runs in the loop, and commits with its reply. */
    bool runs_unlocked;
    /* For one that, given an argument, changes what /undo does not reach: how to go back. */
    const char *way_back;
} Command;

/* Ends with NULL. */
extern const Command *const commands[];

/* The word of a text such as "/Undo@my_bot 2" in lower case, and what follows it. False when the
 * text is no command, such as "/etc/hosts is broken". */
bool command_parse(const char *text, char **name, char **argument);
const Command *command_named(const char *name);
/* The reply to an owner's unknown command; NULL when it is no slip and the model should have it,
 * as with a skill's name. */
char *command_unknown(const char *name);

/* Records the command as a finished turn with one call of a tool that does the same, and returns
 * the turn under which /undo finds its changes. Call it in the transaction that makes them. */
int64_t command_record(const CommandCall *call, const Tool *tool);

/* Runs it, and gives its reply or its error in Markdown. */
char *command_reply(const Command *command, const CommandCall *call);
/* Carries out and answers a message that intake left "running". Not for the loop's process. */
bool command_run_unlocked(Db *db, const Settings *settings, int64_t message_id, GError **error);
