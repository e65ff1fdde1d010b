/* What a call would do: the facts on which the rules decide. */
#pragma once

#include "base/json.h"
#include "safety/risk.h"

/* A plan's step covers every call with the same effect, whichever tool the model picks. */
typedef enum {
    EFFECT_UNDECLARED,
    EFFECT_LOOK, /* Reading, listing, searching, giving this chat a file. */
    EFFECT_FETCH,
    EFFECT_WRITE,   /* A file of the workspace. */
    EFFECT_DELETE,  /* The same. */
    EFFECT_COMMAND, /* Judged by the files that it wrote and deleted, and by its hosts. */
    EFFECT_REMINDER,
    EFFECT_FACT,
    EFFECT_EVENT,
    EFFECT_FILE_MAIL, /* Archiving, flagging or moving one. */
    EFFECT_MESSAGE,   /* To another chat. */
    EFFECT_MAIL,
    EFFECT_JOB,
    EFFECT_USE_SKILL, /* For the first time. */
    EFFECT_SAVE_SKILL,
    EFFECT_MCP, /* Each tool by itself. */
} Effect;

typedef struct {
    Effect effect; /* The tool's, unless inspect() knows better. */
    Rating rating; /* Blocked never runs; medium and high matter to AUTO_APPROVE. */
    /* What a plan must name, in its normal form: the path, URL, command, recipient, fact, job text
     * or skill. NULL when there is nothing to name. */
    char *target;
    char *thing; /* The key of the reminder, job or event that it changes: see ToolResult. */
    /* The addresses of everyone else who would get something. Any makes the call a send. */
    GStrv recipients;
    GStrv hosts;       /* Those that a command may reach. */
    bool uses_network; /* A command. */
    bool overwrites;   /* It changes or removes something that exists. */
    /* A read-only MCP tool that may pass a URL in its arguments on to the world. */
    bool is_open_world;
    /* A command whose changes wait in a stage until they are allowed. Any other is asked about. */
    bool is_staged;
    /* The target is text to be saved, so the planner's wording replaces that of a tainted turn. */
    bool takes_plan_wording;
    /* For run(): what to mark saved text with. NULL when it is worded from the owner's words. */
    const char *taint;
    /* What a job may do later, [{"tool", "target"}]; a tainted turn's plan must name each. */
    cJSON *permissions;

    char *summary;     /* A few plain words, verb first: "write notes.md". */
    char *question;    /* Optional: for "May I …?", where the preview would repeat the summary. */
    char *preview;     /* Markdown that shows the whole call: the change, the command, the text. */
    char *fingerprint; /* Of what the preview rests on; a yes is void once it differs. */
    /* What "always" covers, in words: "writing notes.md". NULL offers none. */
    char *grant;
} Intent;

void intent_add_recipient(Intent *intent, const char *address);
/* Whether anything leaves the machine, which no undo brings back. */
bool intent_goes_out(const Intent *intent);
void intent_clear(Intent *intent);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Intent, intent_clear)
