/* The Tool seam. A tool describes a call and runs it; the pipeline decides in between. */
#pragma once

#include "documents/document.h"
#include "safety/intent.h"
#include "store/chats.h"
#include "store/checkpoints.h"
#include "store/turns.h"

typedef struct Tool Tool;

typedef struct {
    const Settings *settings;
    Db *db;
    const Chat *chat;
    bool is_guest;
    GTimeZone *zone;
    const Turn *turn;     /* Its taint is kept current. */
    int64_t call_id;      /* During run(). */
    size_t result_tokens; /* The most that a result may take; a longer one is cut. */
    /* The call in hand. Its arguments have passed the schema. */
    const Tool *tool;
    const cJSON *arguments;
    const Intent *intent; /* Once the rules, or the owner, have allowed it. */
} ToolContext;

typedef struct {
    char *text;
    GBytes *image;
    /* Names the source ("the file notes.md") when the text, the image or the error holds anything
     * that neither the owner nor this program wrote. Set it before failing, too. */
    char *taint;
    /* The URLs that stand whole in what others wrote, one a line; never an echo of the call. */
    char *links;
    /* One plain line on what changed, which ends the reply whatever the model says:
     * "✎ shopping.md: + eggs". " · /undo" is added where that works. */
    char *receipt;
    /* A lasting key of the reminder, job or event that the call made or changed. The planner then
     * knows it by the owner's words, and can name it for a call with that Intent.thing. */
    char *thing;
    bool is_error;
} ToolResult;

typedef struct {
    const char *name;
    const char *type; /* "string", "integer", "boolean", or "array" (of strings). */
    bool is_required;
    const char *description; /* May be NULL: every byte is sent with every request. */
} ToolParameter;

/* What a job needs in order to call a tool with nobody watching. Looking needs nothing. */
typedef struct {
    bool is_allowed;
    const char *target; /* What its permission must name exactly, such as "URL"; may be NULL. */
    const char *any;    /* What `*` in that place allows; NULL when it cannot stand there. */
    bool is_whole_call; /* The target is all of the call, so it is rated beforehand. */
    const char *words;  /* For the question, before any target: "open". Else the tool is named. */
} JobPermission;

struct Tool {
    const char *name;
    const char *description;
    const ToolParameter *parameters; /* Ends with a NULL name; may be NULL. */
    const cJSON *schema;             /* In their place, for a tool described elsewhere. */
    /* Offered in guest chats, where the tool must itself keep to what that chat may see. */
    const char *guest_description;
    /* Optional: false while the tool is not set up, and then no model hears of it. */
    bool (*is_offered)(const Settings *settings, Db *db, bool is_guest);

    Effect effect;    /* Required. */
    int daily_budget; /* The default of its entry in DAILY_BUDGETS; 0 for no limit. */
    /* The permissions of a skill's manifest that cover it besides tool:NAME, separated by spaces.
     * "*" when no skill can misuse it. */
    const char *skill_permissions;
    JobPermission job;
    /* Tells the planner when a request calls for the tool. NULL if its calls need no plan. */
    const char *planner_hint;
    const char *target_parameter; /* The one that a plan's step names, if any. */
    Risk usual_risk;              /* What /plan shows for a step whose target is not known yet. */
    /* run() and undo() change nothing but the store, and commit together with their record. */
    bool is_transactional;
    /* run() may change the workspace, so the pipeline takes a checkpoint, which /undo restores. */
    bool changes_workspace;
    /* It runs unasked, like a read, but the owner would notice if it were repeated. */
    bool delivers;

    /* Changes nothing. An error goes back to the model as a
     * mistake that it can mend, so it must hold nothing that was read. */
    bool (*inspect)(const ToolContext *context, Intent *intent, GError **error);
    /* Optional: slow work for a transactional run(), done before the store is locked. What it
     * leaves in the result is there for run(). */
    bool (*prepare)(const ToolContext *context, ToolResult *result, GError **error);
    bool (*run)(const ToolContext *context, ToolResult *result, GError **error);
    /* Optional: a plan's target in the form of Intent.target, or NULL when it names nothing. */
    char *(*normalize_target)(const ToolContext *context, const char *target);
    /* Optional: takes back what a turn's calls did, or puts that back again, and adds a Markdown
     * list line for each. False when something is left for another try. Tools may share one, which
     * is then called once. Must be safe to repeat. */
    bool (*undo)(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                 GString *report);
    /* Optional: whether the owner has written to this address, which is then not new. */
    bool (*knows_address)(const ToolContext *context, const char *address);
    void *data;
};

#define ARGUMENTS_MAX_BYTES (1 << 20)
#define OFFSET_PARAMETER                                                                           \
    {                                                                                              \
        "offset", "integer"                                                                        \
    }

/* Clears the intent, and has the tool describe a call with these arguments. */
bool tool_inspect(const Tool *tool, const ToolContext *context, const cJSON *arguments,
                  Intent *intent, GError **error);

/* As json_text() and json_int(), of the call's arguments. */
const char *argument_text(const ToolContext *context, const char *name);
int64_t argument_int(const ToolContext *context, const char *name);

/* Markdown that shows the owner all of a text, its invisible characters too. */
char *tool_preview(const char *text);

/* As much of a text as fits a result, from the call's "offset", ending with how to get the rest. */
char *tool_excerpt(const ToolContext *context, const char *text, GError **error);

/* The same for a document, with its picture. Its scans ask for a "page", which is tool_page(). */
bool tool_show_document(const ToolContext *context, const Document *document, ToolResult *result,
                        GError **error);
int tool_page(const cJSON *arguments);

/* A path that the model gave, as the workspace has it: a guest's lies in its chat's own folder. */
char *tool_path(const ToolContext *context, const char *typed, GError **error);
