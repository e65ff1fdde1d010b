/* The Engine seam: runs one turn of a model, given a prompt, tools and a callback for their calls.
 */
#pragma once

#include "base/json.h"
#include "base/settings.h"

typedef struct {
    char *text;    /* What the model is told. The engine frees it, and the image. */
    GBytes *image; /* PNG, JPEG, GIF or WebP; may be NULL. */
    bool is_error;
    bool ends_invocation; /* Stop now: no further call, and no further request to the model. */
} CallAnswer;

/* One request to the model that was answered. */
typedef struct {
    const char *model;  /* As the server names it; may be NULL. */
    const char *text;   /* Narration or the answer; may be NULL. */
    const cJSON *calls; /* [{"name": …, "arguments": "JSON text"}]; may be NULL. */
    int64_t input_tokens, output_tokens, duration_ms;
    int64_t cached_tokens; /* The part of the input that the provider had in its cache. */
} EngineStep;

typedef struct {
    const char *system; /* The same from turn to turn, so that it caches. */
    const char *prompt; /* Follows the history. */
    GPtrArray *images;  /* Of GBytes, each known to file_image_type(); may be NULL. */
    const cJSON *tools; /* [{"name", "description", "inputSchema"}], as MCP lists them. */
    int max_steps;
    bool is_guest; /* Nothing about the owner's account may reach the model. */

    /* Gets every call as the model made it, however wrong the name or the JSON. */
    CallAnswer (*call)(const char *name, const char *arguments, void *data);
    /* Optional. Comes before the step's calls run. */
    void (*on_step)(const EngineStep *step, void *data);
    /* Optional: visible text as it streams, never reasoning. */
    void (*on_text)(const char *piece, void *data);
    void *data;
    /* The blocks that the next request will repeat, so worth a cache mark. May be NULL. */
    const char *const *history;
} EngineRequest;

typedef enum {
    ENGINE_ANSWERED,    /* text is the final answer, whole; it may be empty. */
    ENGINE_ENDED,       /* By ends_invocation. */
    ENGINE_FAILED,      /* A crash, a timeout, a cut stream or a server error: try a few times. */
    ENGINE_UNAVAILABLE, /* No request would work now: a cap, a bad key, no server. Wait. */
    ENGINE_HOPELESS,    /* This request will never work: too long, refused, out of steps. */
} EngineOutcome;

typedef struct {
    EngineOutcome outcome;
    char *text;              /* The answer, or what went wrong, in words for the owner. */
    int64_t retry_at;        /* With ENGINE_UNAVAILABLE: when a cap resets, if known. */
    bool is_out_of_steps;    /* With ENGINE_HOPELESS: the model never stopped calling tools. */
    bool is_for_guests_only; /* With ENGINE_UNAVAILABLE: the owners' requests would work. */
    int64_t cost_micros;     /* Millionths of a dollar, where the engine reports them. */
} EngineResult;

void engine_result_clear(EngineResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EngineResult, engine_result_clear)

typedef struct Engine Engine;

/* What an engine has found out about a model. The caller may keep it for later requests. */
typedef struct {
    int64_t window, max_reply; /* In tokens; 0 when unknown. */
    int64_t quirks;            /* Bits that only the engine understands. */
} ModelTraits;

/* A model, and the way to reach it. Borrows from the settings that it was made of. */
typedef struct {
    const Engine *engine;
    char name[256]; /* Empty leaves the choice to the engine. */
    char url[1024];
    const char *key, *temperature;
    int timeout_ms;
    int context_tokens, reply_tokens; /* The owner's word, which wins over the traits; or 0. */
    ModelTraits traits;
    const Settings *machine; /* Only for where programs and state are, and their variables. */
} Model;

struct Engine {
    const char *name;
    /* The tokens, by text_tokens(), that tools, prompts and tool results may take together. */
    size_t (*input_tokens)(const Model *model);
    /* Adds to the traits what it learns. A smaller window means that the prompt may be too long. */
    EngineResult (*run)(Model *model, const EngineRequest *request);
    /* For doctor: checks the set-up without spending tokens. Returns a line that describes it; the
     * error says how to fix it. */
    char *(*check)(const Model *model, GError **error);
    /* Optional: asks the server for the traits. false when it gave no answer. */
    bool (*probe)(Model *model);
    /* Optional: the provider's search of the web, as {"results": [{"title", "url"}], "summary"}. */
    cJSON *(*search)(const Model *model, const char *query, bool is_guest, GError **error);
};

/* name is "[engine:]model[@url]" or an engine alone; the settings fill in the rest, and all of it
 * for NULL. */
Model model_named(const Settings *settings, const char *name);
/* For people: the model's name, else the engine's. */
const char *model_label(const Model *model);

/* For init: the claude CLI of this name or path as a turn would find it, or NULL. */
char *claude_find_program(const char *name, const char *home, const char *path);

void call_answer_clear(CallAnswer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallAnswer, call_answer_clear)

/* Appends to an EngineStep's calls. */
void step_add_call(cJSON *calls, const char *name, const char *arguments);

/* The history and the prompt as one text. */
char *request_text(const EngineRequest *request);

char *image_base64(GBytes *image);
/* Appends a block of text, whose form Anthropic, OpenAI and MCP share. Returns it, borrowed. */
cJSON *content_add_text(cJSON *content, const char *text);
