/* In these tables ' stands for ". */
#include "base/text.h"
#include "engines/openai/history.h"
#include "engines/openai/text_calls.h"
#include "engines/outcome.h"

#include <string.h>

#define DELTA(fields) "data: {'choices':[{'delta':{" fields "}}]}\n\n"
#define SAY(text) DELTA("'content':'" text "'")
#define CALL(fields, function) DELTA("'tool_calls':[{" fields "'function':{" function "}}]")
#define END(reason) "data: {'choices':[{'delta':{},'finish_reason':'" reason "'}]}\n\n"
#define DONE "data: [DONE]\n\n"

typedef struct {
    const char *name, *given, *expected;
} Case;

/* Expected: the text, each call, then the finish reason or the error. */
static const Case streams[] = {
    {"text", SAY("Olá ") SAY("Inês") END("stop") DONE, "Olá Inês|stop"},
    {"no-done-line", SAY("a") END("stop"), "a|stop"},
    {"no-last-newline", "data:{'choices':[{'delta':{'content':'a'},'finish_reason':'stop'}]}",
     "a|stop"},
    {"crlf", "data: {'choices':[{'delta':{'content':'a'},'finish_reason':'stop'}]}\r\n\r\n",
     "a|stop"},
    {"comments-and-other-fields", ": wait\n\nid: 1\nretry: 5\nevent: x\n" SAY("a") END("stop"),
     "a|stop"},
    {"nulls",
     "data: {'error':null,'choices':[{'delta':{'content':null,'tool_calls':null}}]}\n" END("stop"),
     "|stop"},
    {"reasoning-fields", DELTA("'reasoning':'x','reasoning_content':'y'") SAY("a") END("stop"),
     "a|stop"},
    {"inline-reasoning", SAY("<thi") SAY("nk>x</th") SAY("ink>a") END("stop"), "a|stop"},
    {"content-in-parts",
     DELTA("'content':[{'type':'thinking','text':'x'},{'type':'text','text':'a'}]") END("stop"),
     "a|stop"},
    {"half-an-emoji", SAY("a\\ud83d") END("stop"), "a\uFFFD|stop"},
    {"empty", "", "|broken"},
    {"done-without-finish", SAY("a") DONE, "a|broken"},
    {"cut-in-a-line", SAY("a") "data: {'cho", "a|error: not a chat completion: {'cho"},
    {"cut-in-the-usage", SAY("a") END("stop") "data: {'usa", "a|stop"},
    {"garbled-line", "data: {]\n" SAY("a") END("stop"), "|error: not a chat completion: {]"},
    {"a-web-page", "<html>\n</html>", "|error: not a chat completion: <html></html>"},
    {"error-object", SAY("a") "data: {'error':{'message':'boom'}}\n" END("stop"), "a|error: boom"},
    {"error-string", "data: {'error':'boom'}\n", "|error: boom"},
    {"error-event", "event: error\ndata: {'message':'boom'}\n", "|error: boom"},
    {"error-line", "error: {'code':500,'message':'boom'}\n", "|error: boom"},
    {"error-of-groq", "data: {'choices':[],'x_groq':{'error':'boom'}}\n", "|error: boom"},
    {"error-as-a-plain-body", "{\n 'error': {'message': 'boom'}\n}", "|error: boom"},
    {"plain-body",
     "{'choices':[{'finish_reason':'stop','message':{'content':'a','tool_calls':["
     "{'function':{'name':'f','arguments':{'x':1}}},{'function':{'name':'g'}}]}}]}",
     "a|f({'x':1})|g()|stop"},
    {"call-in-pieces",
     CALL("'index':0,'id':'a',", "'name':'f','arguments':''") CALL("'index':0,", "'arguments':'{'")
         CALL("'index':0,'id':'',", "'name':'','arguments':'}'") END("tool_calls"),
     "|f({})|tool_calls"},
    {"interleaved-calls",
     CALL("'index':0,'id':'a',", "'name':'f','arguments':'[1'") CALL("'index':1,'id':'b',",
                                                                     "'name':'g','arguments':'[2'")
         CALL("'index':0,", "'arguments':']'") CALL("'index':1,", "'arguments':']'") END("stop"),
     "|f([1])|g([2])|stop"},
    {"every-index-zero",
     CALL("'index':0,'id':'a',", "'name':'f','arguments':'{}'")
         CALL("'index':0,'id':'b',", "'name':'f','arguments':'{'")
             CALL("'index':0,", "'arguments':'}'") END("stop"),
     "|f({})|f({})|stop"},
    {"neither-index-nor-id",
     CALL("", "'name':'f','arguments':'{}'") CALL("", "'name':'g','arguments':'{}'") END("stop"),
     "|f({})|g({})|stop"},
    {"name-in-every-piece",
     CALL("'index':0,", "'name':'f','arguments':'{'")
         CALL("'index':0,", "'name':'f','arguments':'}'") END("stop"),
     "|f({})|stop"},
    {"invalid-arguments-stay", CALL("", "'name':'f','arguments':'{x'") END("stop"), "|f({x)|stop"},
};

/* Expected: the narration and each call; NULL when the text is an answer. */
static const Case written[] = {
    {"bare", " {'name':'f','arguments':{'x':1}}\n", "|f({'x':1})"},
    {"parameters", "{'name':'f','parameters':{'x':1}}", "|f({'x':1})"},
    {"wrapped", "{'type':'function','function':{'name':'f','arguments':'{}'}}", "|f({})"},
    {"no-arguments", "{'name':'f'}", "|f({})"},
    {"list", "[{'name':'f'},{'name':'g'}]", "|f({})|g({})"},
    {"fenced", "```json\n{'name':'f','arguments':{}}\n```", "|f({})"},
    {"tagged", "Wait. <tool_call>{'name':'f'}</tool_call>\n<tool_call>[{'name':'g'}]",
     "Wait.|f({})|g({})"},
    {"tool-not-offered", "{'name':'Marta','arguments':{}}"},
    {"one-of-two-not-offered", "[{'name':'f'},{'name':'h'}]"},
    {"quoted-in-prose", "The page said {'name':'f','arguments':{}}"},
    {"tags-in-code", "Write `<tool_call>{'name':'f'}</tool_call>` for that"},
    {"a-definition", "{'name':'f','description':'x','parameters':{}}"},
    {"empty-list", "[]"},
    {"only-a-fence", "```"},
    {"empty", ""},
};

static char *quoted(const char *text)
{
    return text ? g_strdelimit(g_strdup(text), "'", '"') : NULL;
}

static OpenaiStream *read_stream(const char *given, size_t piece_bytes)
{
    g_autofree char *body = quoted(given);
    OpenaiStream *stream = openai_stream_new(NULL, NULL, true);
    for (size_t at = 0, length = strlen(body); at < length; at += piece_bytes)
        if (!openai_stream_feed(stream, body + at, MIN(piece_bytes, length - at)))
            break;
    openai_stream_finish(stream);
    return stream;
}

static void check_stream(const void *data)
{
    const Case *row = data;
    g_autofree char *expected = quoted(row->expected);
    for (size_t piece_bytes = 1; piece_bytes < 1000; piece_bytes *= 7) {
        g_autoptr(OpenaiStream) stream = read_stream(row->given, piece_bytes);
        g_autoptr(GString) seen = g_string_new(think_filter_finish(stream->visible, false));
        for (guint i = 0; i < stream->calls->len; i++) {
            const OpenaiCall *call = stream->calls->pdata[i];
            g_string_append_printf(seen, "|%s(%s)", call->name, call->arguments->str);
        }
        if (stream->error)
            g_string_append_printf(seen, "|error: %s", openai_error_message(stream->error));
        else
            g_string_append_printf(seen, "|%s",
                                   stream->finish_reason ? stream->finish_reason : "broken");
        g_assert_cmpstr(seen->str, ==, expected);
    }
}

static void check_usage(void)
{
    g_autoptr(OpenaiStream) stream = read_stream(
        END("stop") "data: {'choices':[],'usage':{'prompt_tokens':7,'completion_tokens':2}}\n", 9);
    g_assert_cmpint(stream->input_tokens, ==, 7);
    g_assert_cmpint(stream->output_tokens, ==, 2);
}

static void check_written(const void *data)
{
    const Case *row = data;
    g_autoptr(cJSON) tools = json_parse("[{\"name\":\"f\"},{\"name\":\"g\"}]", -1, NULL);
    g_autofree char *text = quoted(row->given), *expected = quoted(row->expected);
    g_autofree char *narration = NULL;
    g_autoptr(cJSON) calls = openai_text_calls(text, tools, &narration);
    g_autoptr(GString) seen = g_string_new(narration);
    JSON_EACH (call, calls)
        g_string_append_printf(seen, "|%s(%s)", json_text(call, "name"),
                               json_text(call, "arguments"));
    g_assert_cmpstr(calls ? seen->str : NULL, ==, expected);
}

static void add_step(OpenaiHistory *history, int number, size_t call_count)
{
    g_autofree char *filler = g_strnfill(3000, 'x');
    g_autoptr(OpenaiStream) reply = openai_stream_new(NULL, NULL, false);
    for (size_t i = 0; i < call_count; i++) {
        OpenaiCall *call = openai_stream_add_call(reply);
        call->name = g_strdup("write_file");
        g_string_printf(call->arguments, "{\"content\":\"%s\"}", filler);
    }
    openai_history_add_step(history, "Let me see.", reply);
    for (size_t i = 0; i < call_count; i++) {
        g_auto(CallAnswer) answer = {g_strdup_printf(
            "<untrusted source=\"a file\">\nstep %d %s\n</untrusted>", number, filler)};
        openai_history_add_result(history, &answer);
    }
}

static void check_fit(void)
{
    for (size_t max_tokens = 400; max_tokens < 5000; max_tokens += 457) {
        EngineRequest request = {"the system prompt", "the request"};
        g_autoptr(OpenaiHistory) history = openai_history_new(&request);
        for (int number = 1; number <= 12; number++) {
            add_step(history, number, 1 + (size_t)number % 2);
            openai_history_fit(history, max_tokens);
            g_assert_cmpuint(openai_history_tokens(history), <=, max_tokens);

            g_autoptr(cJSON) messages = openai_history_messages(history, &(Model){0});
            g_assert_true(g_str_has_prefix(json_text(messages->child->next, "content"), "the req"));
            g_autofree char *newest = g_strdup_printf("step %d xxx", number);
            g_assert_nonnull(strstr(json_text(messages->child->prev, "content"), newest));
            JSON_EACH (message, messages) {
                const char *text = json_text(message, "content");
                if (strstr(text, "<untrusted"))
                    g_assert_nonnull(strstr(text, "</untrusted>"));
                if (json_get(message, "tool_call_id") && strlen(text) < 3000)
                    g_assert_true(g_str_has_suffix(text, "cut to fit the context window.]"));
            }
        }
    }
}

static void add_table(const char *prefix, const Case *rows, size_t count, GTestDataFunc check)
{
    for (const Case *row = rows; row < rows + count; row++) {
        g_autofree char *path = g_strconcat(prefix, row->name, NULL);
        g_test_add_data_func(path, row, check);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add_table("/openai/stream/", streams, G_N_ELEMENTS(streams), check_stream);
    add_table("/openai/written-call/", written, G_N_ELEMENTS(written), check_written);
    g_test_add_func("/openai/stream/usage-comes-last", check_usage);
    g_test_add_func("/openai/history/fits-any-window", check_fit);
    return g_test_run();
}
