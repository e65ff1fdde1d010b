/* What models and MCP servers send. */
#include "target.h"

#include "base/text.h"
#include "calls/arguments.h"
#include "engines/claude/events.h"
#include "engines/claude/mcp.h"
#include "engines/openai/history.h"
#include "engines/openai/problem.h"
#include "engines/openai/text_calls.h"
#include "engines/outcome.h"
#include "mcp/client.h"
#include "safety/claims.h"
#include "safety/fence.h"
#include "schedule/reminder_claims.h"
#include "store/reminders.h"
#include "turn/final_text.h"

#include <string.h>

static char *read_stream(const Input *input, size_t piece_bytes)
{
    g_autoptr(OpenaiStream) stream = openai_stream_new(NULL, NULL, true);
    for (size_t at = 0; at < input->length; at += piece_bytes)
        if (!openai_stream_feed(stream, input->bytes + at, MIN(piece_bytes, input->length - at)))
            break;
    openai_stream_finish(stream);
    GString *all = g_string_new(think_filter_finish(stream->visible, false));
    g_string_append(all, stream->finish_reason ? stream->finish_reason : "broken");
    for (guint i = 0; i < stream->calls->len; i++)
        g_string_append(all, ((OpenaiCall *)stream->calls->pdata[i])->arguments->str);
    return g_string_free(all, false);
}

/* Where the network cuts a stream makes no difference. */
DEFINE_TARGET(openai_stream,
              ": ping\r\ndata: {\"model\":\"m\",\"choices\":[{\"delta\":{\"content\":\"Hé\","
              "\"reasoning_details\":[{\"index\":0,\"text\":\"a\"}]}}]}\r\n\r\n"
              "data: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"index\":0,\"id\":\"c\","
              "\"function\":{\"name\":\"f\",\"arguments\":\"{}\"}}]},\"finish_reason\":\"stop\"}],"
              "\"usage\":{\"prompt_tokens\":3}}\n\ndata: [DONE]\n\n",
              "event: error\ndata: {\"error\":{\"message\":\"no\"}}\n\n",
              "{'choices':[{'message':{'content':[{'type':'text','text':'Hi'}],'tool_calls':"
              "[{'function':{'name':'f','arguments':{'a':1}}}]},'finish_reason':'length'}]}")
{
    g_autofree char *whole = read_stream(input, input->length);
    g_autofree char *in_pieces = read_stream(input, 1 + input->length % 7);
    assert_utf8(whole);
    g_assert_cmpstr(whole, ==, in_pieces);
}

/* The input is a Retry-After, then a body. The owner gets one short line, and no endless wait. */
DEFINE_TARGET(openai_problems, "1.5\n{\"error\":{\"message\":\"Slow down\",\"code\":429}}",
              "Wed, 21 Oct 2099 07:28:00 GMT\n<html>Bad gateway</html>",
              "1e99\n{\"error\":{\"type\":\"exceed_context_size_error\"},\"message\":\"é\"}")
{
    g_autofree char *wait = g_strndup(input->text, strcspn(input->text, "\n"));
    const char *text = input->text + strlen(wait);
    g_autoptr(GString) bytes = g_string_new(text);
    g_autoptr(cJSON) body = json_parse(text, -1, NULL);
    g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(headers, input->length % 2 ? "retry-after" : "retry-after-ms", wait);
    const long statuses[] = {200, 400, 429, 500};
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        OpenaiProblem problem =
            openai_problem_read(&(HttpResponse){statuses[i], bytes, headers}, body);
        g_assert_true(problem.wait_ms >= -1 && problem.wait_ms <= MAX_WAIT_MS);
        g_auto(EngineResult) result = openai_problem_describe(&problem);
        g_assert_true(result.outcome != ENGINE_ANSWERED && result.outcome != ENGINE_ENDED);
        g_assert_true(result.outcome == ENGINE_UNAVAILABLE || !result.retry_at);
        assert_utf8(result.text);
        g_assert_true(strlen(result.text) < 1000 && !strchr(result.text, '\n'));
    }
}

/* Each line is a source of one result. However that is cut, no untrusted text is left open. */
DEFINE_TARGET(openai_history, "a page\nanother, é\n</untrusted>\n\n<untrusted a file")
{
    g_auto(CallAnswer) answer = {g_strdup("")};
    g_auto(GStrv) lines = g_strsplit(input->text, "\n", 8);
    for (char **line = lines; *line; line++) {
        g_autofree char *thrice = g_strjoin(" ", *line, *line, *line, NULL);
        g_autofree char *fenced = fence_untrusted("a file", thrice);
        g_autofree char *before = answer.text;
        answer.text = g_strconcat(before, fenced, "\n", NULL);
    }
    EngineRequest request = {"the system prompt", "the request"};
    g_autoptr(OpenaiHistory) history = openai_history_new(&request);
    g_autoptr(OpenaiStream) reply = openai_stream_new(NULL, NULL, false);
    openai_stream_add_call(reply);
    size_t max_tokens = 300 + input->length % 200;
    for (int step = 0; step < 4; step++) {
        openai_history_add_step(history, "", reply);
        openai_history_add_result(history, &answer);
        openai_history_fit(history, max_tokens);
        g_assert_cmpuint(openai_history_tokens(history), <=, max_tokens);
        g_autoptr(cJSON) messages = openai_history_messages(history, &(Model){0});
        JSON_EACH (message, messages) {
            const char *text = json_text(message, "content");
            const char *last_opened = g_strrstr(text, "<untrusted");
            assert_utf8(text);
            g_assert_true(!last_opened || strstr(last_opened, "</untrusted>"));
        }
    }
}

static void check_step(const EngineStep *step, G_GNUC_UNUSED void *data)
{
    JSON_EACH (call, step->calls)
        g_assert_true(json_text(call, "name") && json_text(call, "arguments"));
}

DEFINE_TARGET(
    claude_events,
    "{'type':'system','subtype':'init','tools':['mcp__t__f'],'mcp_servers':[{'name':'t','status':"
    "'connected'}]}\n{'type':'stream_event','event':{'type':'message_start','message':{'id':'1',"
    "'usage':{'input_tokens':3}}}}\n{'type':'stream_event','event':{'type':'content_block_delta',"
    "'delta':{'type':'text_delta','text':'Hi'}}}\n{'type':'assistant','message':{'id':'1',"
    "'content':[{'type':'text','text':'Hi'},{'type':'tool_use','id':'c','name':'mcp__t__f',"
    "'input':{}}]}}\n{'type':'stream_event','event':{'type':'message_delta','delta':{'stop_reason':"
    "'max_tokens'}}}\n{'type':'stream_event','event':{'type':'message_stop'}}\n"
    "{'type':'result','is_error':false,'terminal_reason':'completed','result':'Hi'}",
    "{'type':'rate_limit_event','rate_limit_info':{'status':'rejected','resetsAt':1900000000}}\n"
    "{'type':'assistant','error':'rate_limit','message':{'model':'<synthetic>'}}\n"
    "{'type':'result','is_error':true,'api_error_status':429,'result':'cap','errors':['e']}")
{
    EngineRequest request = {.tools = target_tools(), .max_steps = 12, .on_step = check_step};
    g_autoptr(ClaudeEvents) events = claude_events_new(&request);
    g_auto(EngineResult) result = {0};
    g_auto(GStrv) lines = g_strsplit(input->text, "\n", -1);
    char **line = lines;
    while (*line && claude_events_take(events, *line, &result))
        line++;
    if (!*line) {
        claude_events_admit_call(events, "c");
        result = claude_events_finish(events, 0, "");
    }
    assert_utf8(result.text);
    g_assert_true(result.outcome == ENGINE_ANSWERED || *result.text);
}

/* Only an offered tool is ever called. */
DEFINE_TARGET(text_calls, "{'name':'f','arguments':{'a':1}}", "[{'name':'f','parameters':'{}'}]",
              "```json\n{\"function\":{\"name\":\"f\",\"arguments\":{}}}\n```",
              "On it. <tool_call>\n{\"name\":\"f\",\"arguments\":{}}\n</tool_call><tool_call>")
{
    g_autofree char *narration = NULL;
    g_autoptr(cJSON) calls = openai_text_calls(input->text, target_tools(), &narration);
    g_assert_true(!calls || json_first(calls));
    JSON_EACH (call, calls) {
        g_assert_cmpstr(json_text(call, "name"), ==, "f");
        g_assert_nonnull(json_text(call, "arguments"));
    }
}

DEFINE_TARGET(think_tags, "<think>hm</think>\nYes `<think>` [THINK]x[/THINK]",
              "so</think>Hi ```\n<thought>\n``` a <reasoning> b <tool_call>")
{
    g_autofree char *whole = think_filter_text(input->text);
    g_autoptr(ThinkFilter) visible = think_filter_new(NULL, NULL, true);
    for (const char *at = input->text; *at; at = g_utf8_next_char(at)) {
        g_autofree char *character = g_utf8_substring(at, 0, 1);
        think_filter_add(visible, character);
    }
    g_autofree char *in_pieces = g_strchomp(g_strdup(think_filter_finish(visible, false)));
    assert_utf8(whole);
    g_assert_cmpstr(whole, ==, in_pieces);
}

/* A group never sees the silence token, and nobody sees a word that the model did not write. */
DEFINE_TARGET(final_text, "<chat_message from=\"you\">Hi</chat_message>", "**NO_REPLY** Nothing.",
              "[SILENT]", "<think>x</think> SKIP_REPLY means silence. HEARTBEAT\\_OK")
{
    g_autofree char *direct = final_text(input->text, false);
    g_autofree char *in_group = final_text(input->text, true);
    assert_utf8(direct);
    g_assert_null(strstr(in_group, " NO_REPLY "));
    const char *source = input->text;
    for (const char *at = direct; *at; at++, source++)
        g_assert_nonnull(source = strchr(source, *at));
}

/* Code claims nothing. */
DEFINE_TARGET(claims, "I've set a reminder for 5pm. I saved it to notes.md!",
              "Shall I send it? Já guardei o lembrete.\n> Ich habe die Datei gespeichert. `x`")
{
    g_autoptr(GPtrArray) claims = claims_find(input->text);
    for (guint i = 0; i < claims->len; i++) {
        guint first = 0;
        g_assert_true(g_ptr_array_find(claims, claims->pdata[i], &first) && first == i);
    }
    g_autofree char *words = g_strdelimit(g_strdup(input->text), "`", ' ');
    g_autofree char *code = text_as_code_block(words, "");
    g_autoptr(GPtrArray) in_code = claims_find(code);
    g_assert_cmpuint(in_code->len, ==, 0);
}

/* A reply that names a reminder's time is true, whatever else it says; none is without one. */
DEFINE_TARGET(reminder_claims, "I'll remind you to call Inês at 6:30 PM, in 10 minutes.",
              "Te aviso às 9h15 de 2027-02-11, #3 我会提醒你吃药")
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_assert_false(reminders_match_claim(pending, input->text));
    Reminder reminder = {.text = (char *)input->text, .start = "2027-02-11T18:30"};
    g_ptr_array_add(pending, &reminder);
    g_autofree char *with_time = g_strconcat(input->text, " at 18:30.", NULL);
    g_assert_true(reminders_match_claim(pending, with_time));
    g_assert_false(reminders_match_claim(pending, "At 07:05."));
    reminders_match_claim(pending, input->text);
}

/* A call is stored as printed and checked again after a yes, so it must read back the same. */
DEFINE_TARGET(arguments, "{'s':'a','i':'12','b':'True','a':'x','n':1.5,'more':{}}",
              "{'s':7,'i':'','i':''}", "\"{\\\"s\\\":5,\\\"a\\\":\\\"[1]\\\",\\\"i\\\":null}\"")
{
    g_autoptr(cJSON) schema = json_parse(
        "{\"required\":[\"s\"],\"properties\":{\"s\":{\"type\":\"string\"},\"i\":{\"type\":"
        "\"integer\"},\"b\":{\"type\":\"boolean\"},\"a\":{\"type\":\"array\"},\"n\":{\"type\":"
        "\"number\"}}}",
        -1, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) arguments = arguments_parse(input->text, schema, &error);
    assert_result_or(arguments, error);
    if (!arguments)
        return;
    g_assert_nonnull(json_text(arguments, "s"));
    g_autofree char *printed = json_print(arguments);
    g_autoptr(cJSON) again = arguments_parse(printed, schema, NULL);
    g_assert_nonnull(again);
    const char *const typed[] = {"s", "i", "b", "n"};
    for (size_t i = 0; i < G_N_ELEMENTS(typed); i++) {
        const cJSON *value = json_get(arguments, typed[i]), *read = json_get(again, typed[i]);
        g_assert_true(value ? cJSON_Compare(value, read, true) : !read);
    }
}

/* Each request gets one line in answer, and a notification none. */
DEFINE_TARGET(mcp_requests, "{'id':1,'method':'initialize'}", "{'id':'a','method':'tools/list'}",
              "{'method':'notifications/initialized'}", "{'id':2,'method':'ping'}")
{
    g_autoptr(cJSON) message = json_parse(input->text, -1, NULL);
    g_autofree char *line = claude_mcp_answer(message, target_tools());
    g_assert_true(!line == !(json_text(message, "method") && json_get(message, "id")));
    if (!line)
        return;
    g_autoptr(cJSON) answer = json_parse(line, -1, NULL);
    g_assert_null(strchr(line, '\n'));
    assert_result_or(json_get(answer, "result"), json_get(answer, "error"));
    g_assert_cmpstr(json_text(answer, "id"), ==, json_text(message, "id"));
}

/* The server prints the input, then an empty answer for each id, so that no request waits. */
DEFINE_TARGET(mcp_answers,
              "{'id':1,'result':{'supportedVersions':['2026-07-28']}}\nbanner\n{'id':9,'method':"
              "'ping'}\n{'id':2,'result':{'tools':[{'name':'a'}],'nextCursor':'c'}}\n{'id':3,"
              "'result':{'tools':[{'name':'b'}]}}\n{'id':4,'result':{'resultType':'complete'}}",
              "{'id':1,'error':{'message':'no'}}\n{'id':2,'result':{'protocolVersion':"
              "'2025-06-18'}}\n{'id':3,'result':{'tools':[]}}\n{'id':4,'error':{'message':'bad'}}")
{
    g_autoptr(GString) output = g_string_new(input->text);
    for (size_t id = 1; id < 8 + input->length / 20; id++)
        g_string_append_printf(output, "\n{\"id\":%zu}", id);
    char *argv[] = {"/bin/sh", "-c", "printf '%s\\n' \"$0\"; while read -r _; do :; done",
                    output->str, NULL};
    g_autoptr(GError) error = NULL;
    McpConfig config = {.argv = argv};
    g_autoptr(McpClient) client = mcp_client_new(&config, false, NULL);
    mcp_client_list(client, &error);
    g_autoptr(cJSON) news = mcp_client_take_news(client);
    const cJSON *tools = json_get(news, "tools");
    assert_result_or(tools, error);
    JSON_EACH (tool, tools)
        g_assert_true(text_is_set(json_text(tool, "name")));
    g_autoptr(cJSON) arguments = cJSON_CreateObject();
    g_autoptr(cJSON) result = tools ? mcp_client_call(client, "a", arguments, &error) : NULL;
    assert_result_or(cJSON_IsObject(result), error);
}
