/* The Tool seam. A tool describes a call and runs it; the pipeline decides in between. */
#pragma once

#include "safety/intent.h"
#include "store/chats.h"
#include "store/turns.h"

typedef struct {
    const Settings *settings;
    Db *db;
    const Chat *chat;
    bool is_guest;
    GTimeZone *zone;
    const Turn *turn;     /* Its taint is kept current. */
    int64_t call_id;      /* During run(). */
    size_t result_tokens; /* The most that a result may take; a longer one is cut. */
} ToolContext;

typedef struct {
    char *text;
    GBytes *image;
    /* Names the source ("the file notes.md") when the text, the image or the error holds anything
     * that neither the owner nor this program wrote. Set it before failing, too. */
    char *taint;
    char *links; /* The URLs that stand whole in a fetched page, one a line. */
    bool is_error;
} ToolResult;

typedef struct {
    const char *name;
    const char *type; /* "string", "integer", "boolean", or "array" (of strings). */
    bool is_required;
    const char *description; /* May be NULL: every byte is sent with every request. */
} ToolParameter;

typedef struct Tool Tool;
struct Tool {
    const char *name;
    const char *description;
    const ToolParameter *parameters; /* Ends with a NULL name; may be NULL. */
    const cJSON *schema;             /* In their place, for a tool described elsewhere. */
    /* Offered in guest chats, where the tool must itself keep to what that chat may see. */
    const char *guest_description;
    /* Tells the planner when a request calls for the tool. NULL if its calls need no mandate. */
    const char *planner_hint;
    const char *target_parameter; /* The one that a plan's step names, if any. */
    Risk usual_risk;              /* What /plan shows for a step whose target is not known yet. */
    /* run() changes nothing but the store, so it commits together with the call's record. */
    bool is_transactional;
    /* run() may change the workspace, so the pipeline takes a checkpoint around it. */
    bool changes_workspace;
    /* It needs no leave, like a read, but the owner would notice if it were repeated. */
    bool delivers;
    /* The first line of a good result is added to the reply, whatever the model says. */
    bool confirms;

    /* Changes nothing. The arguments have passed the schema. An error goes back to the model as a
     * mistake that it can mend, so it must hold nothing that was read. */
    bool (*inspect)(const Tool *self, const ToolContext *context, const cJSON *arguments,
                    Intent *intent, GError **error);
    /* intent is what the rules, or the owner, allowed. */
    bool (*run)(const Tool *self, const ToolContext *context, const cJSON *arguments,
                const Intent *intent, ToolResult *result, GError **error);
    /* Optional: a plan's target in the form of Intent.target, or NULL when it names nothing. */
    char *(*normalize_target)(const ToolContext *context, const char *target);
    void *data;
};

#define ARGUMENTS_MAX_BYTES (1 << 20)
#define OFFSET_PARAMETER                                                                           \
    {                                                                                              \
        "offset", "integer"                                                                        \
    }

/* As much of a text as fits a result, from the call's "offset", ending with how to get the rest. */
char *tool_excerpt(const ToolContext *context, const cJSON *arguments, const char *text,
                   GError **error);

/* For bytes that file_image_type() knows. */
bool tool_show_image(GBytes *bytes, ToolResult *result, GError **error);
