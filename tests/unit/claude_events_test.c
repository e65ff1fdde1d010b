/* In this table ' stands for ". */
#include "base/text.h"
#include "engines/claude/events.h"

#include <string.h>

#define INIT_WITH(tools, status)                                                                   \
    "{'type':'system','subtype':'init','tools':[" tools "],"                                       \
    "'mcp_servers':[{'name':'t','status':'" status "'}]}\n"
#define INIT INIT_WITH("'mcp__t__f'", "connected")
#define EVENT(fields) "{'type':'stream_event','event':{" fields "}}\n"
#define START(id) EVENT("'type':'message_start','message':{'id':'" id "'}")
#define BLOCK(id, fields)                                                                          \
    "{'type':'assistant','message':{'id':'" id "','content':[{" fields "}]}}\n"
#define TEXT(id, text) BLOCK(id, "'type':'text','text':'" text "'")
#define CALL(id) BLOCK(id, "'type':'tool_use','id':'c','name':'mcp__t__f','input':{}")
#define STOP EVENT("'type':'message_stop'")
#define END(reason) EVENT("'type':'message_delta','delta':{'stop_reason':'" reason "'}") STOP
#define RESULT(text)                                                                               \
    "{'is_error':false,'terminal_reason':'completed','result':'" text "','type':'result'}\n"
#define API_ERROR(kind, status)                                                                    \
    "{'type':'assistant','error':'" kind "','message':{'model':'<synthetic>'}}\n"                  \
    "{'type':'result','subtype':'success','is_error':true,'api_error_status':" status ","          \
    "'result':'what it said'}\n"

typedef struct {
    const char *name, *lines;
    int status;
    EngineOutcome outcome;
    const char *text; /* All of an answer, or part of a failure. */
    int64_t retry_at;
} Case;

static const Case cases[] = {
    {"only-the-result", INIT START("1") TEXT("1", "Wait") CALL("1") END("tool_use") RESULT("Hi"), 0,
     ENGINE_ANSWERED, "Hi"},
    {"unknown-lines", "warning\n{'type':'new'}\n" INIT RESULT("Hi"), 0, ENGINE_ANSWERED, "Hi"},
    {"wording-is-no-failure", INIT RESULT("API Error: 429"), 0, ENGINE_ANSWERED, "API Error: 429"},
    {"empty-answer", INIT RESULT(""), 0, ENGINE_ANSWERED, ""},
    {"continued-twice",
     INIT START("1") TEXT("1", "a ") END("max_tokens") START("2") TEXT("2", "b") END("max_tokens")
         RESULT("c"),
     0, ENGINE_ANSWERED, "a bc"},
    {"continued-narration",
     INIT START("1") TEXT("1", "Wait") END("max_tokens") START("2") CALL("2") END("tool_use")
         RESULT("Hi"),
     0, ENGINE_ANSWERED, "Hi"},
    {"broken-before-any-content", INIT START("1") STOP TEXT("2", "Hi") RESULT("Hi"), 0,
     ENGINE_ANSWERED, "Hi"},
    {"broken-text", INIT START("1") TEXT("1", "a") STOP RESULT("b"), 0, ENGINE_FAILED, "broke off"},
    {"broken-call", INIT START("1") CALL("1") START("2"), 0, ENGINE_FAILED, "broke off"},
    {"built-in-tool", INIT_WITH("'mcp__t__f','Bash'", "connected") RESULT("Hi"), 0,
     ENGINE_UNAVAILABLE, "(Bash)"},
    {"tool-not-offered", INIT_WITH("'mcp__t__g'", "connected"), 0, ENGINE_UNAVAILABLE, "mcp__t__g"},
    {"server-missing", INIT_WITH("", "failed") RESULT("Hi"), 0, ENGINE_FAILED, "did not connect"},
    {"no-opening-event", RESULT("Hi"), 0, ENGINE_FAILED, "which tools"},
    {"bad-exit-after-result", INIT RESULT("Hi"), 1, ENGINE_FAILED, "status 1"},
    {"not-completed",
     INIT "{'type':'result','is_error':false,'terminal_reason':'hook_stopped','result':'Hi'}", 0,
     ENGINE_FAILED, "hook_stopped"},
    {"crash", INIT, 139, ENGINE_FAILED, "status 139"},
    {"unknown-flag", "", 1, ENGINE_UNAVAILABLE, "its stderr"},
    {"no-login", INIT API_ERROR("authentication_failed", "null"), 1, ENGINE_UNAVAILABLE,
     "claude setup-token"},
    {"no-credit", INIT API_ERROR("billing_error", "400"), 1, ENGINE_UNAVAILABLE, "what it said"},
    {"cap",
     INIT
     "{'type':'rate_limit_event','rate_limit_info':{'status':'rejected','resetsAt':9}}\n" API_ERROR(
         "rate_limit", "429"),
     1, ENGINE_UNAVAILABLE, "what it said", 9000},
    {"overloaded", INIT API_ERROR("server_error", "529"), 1, ENGINE_UNAVAILABLE, "what it said"},
    {"no-server", INIT API_ERROR("server_error", "null"), 1, ENGINE_UNAVAILABLE, "what it said"},
    {"server-error", INIT API_ERROR("server_error", "500"), 1, ENGINE_FAILED, "what it said"},
    {"too-long", INIT API_ERROR("invalid_request", "400"), 1, ENGINE_HOPELESS, "what it said"},
    {"refusal", INIT API_ERROR("invalid_request", "null"), 1, ENGINE_HOPELESS, "what it said"},
    {"out-of-steps", INIT "{'type':'result','subtype':'error_max_turns','is_error':true}", 1,
     ENGINE_HOPELESS, "3 steps"},
};

static bool take_lines(ClaudeEvents *events, const char *text, EngineResult *result)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (!claude_events_take(events, g_strdelimit(*line, "'", '"'), result))
            return false;
    return true;
}

static cJSON *one_tool(void)
{
    return json_parse("[{\"name\":\"f\"}]", -1, NULL);
}

static void check_case(const void *data)
{
    const Case *row = data;
    g_autoptr(cJSON) tools = one_tool();
    EngineRequest request = {.tools = tools, .max_steps = 3};
    g_autoptr(ClaudeEvents) events = claude_events_new(&request);
    g_auto(EngineResult) result = {0};
    if (take_lines(events, row->lines, &result))
        result = claude_events_finish(events, row->status, "its stderr");
    g_assert_cmpint(result.outcome, ==, row->outcome);
    g_assert_cmpint(result.retry_at, ==, row->retry_at);
    if (row->outcome == ENGINE_ANSWERED || !strstr(result.text, row->text))
        g_assert_cmpstr(result.text, ==, row->text);
}

static void count_step(const EngineStep *step, void *count)
{
    g_assert_cmpstr(json_text(json_first(step->calls), "name"), ==, "f");
    ++*(int *)count;
}

static void check_call_waits_for_its_message(void)
{
    int steps = 0;
    g_autoptr(cJSON) tools = one_tool();
    EngineRequest request = {.tools = tools, .on_step = count_step, .data = &steps};
    g_autoptr(ClaudeEvents) events = claude_events_new(&request);
    static const struct {
        const char *lines;
        ClaudeCallState state;
        int steps;
    } stages[] = {
        {INIT, CLAUDE_CALL_EARLY, 0},
        {START("1") CALL("1"), CLAUDE_CALL_EARLY, 0},
        {END("tool_use"), CLAUDE_CALL_WHOLE, 1},
        {START("2") CALL("2") END("max_tokens"), CLAUDE_CALL_CUT, 2},
        {CALL("not streamed"), CLAUDE_CALL_WHOLE, 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        g_auto(EngineResult) result = {0};
        g_assert_true(take_lines(events, stages[i].lines, &result));
        g_assert_cmpint(claude_events_admit_call(events, "c"), ==, stages[i].state);
        g_assert_cmpint(steps, ==, stages[i].steps);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/claude/outcome/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    g_test_add_func("/claude/call-waits-for-its-message", check_call_waits_for_its_message);
    return g_test_run();
}
