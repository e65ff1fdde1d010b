#include "engines/claude/mcp.h"

#include "base/process.h"
#include "base/text.h"
#include "engines/claude/events.h"

#include <unistd.h>

#define ABOUT_US                                                                                   \
    "{\"protocolVersion\":\"2025-06-18\",\"capabilities\":{\"tools\":{}},"                         \
    "\"serverInfo\":{\"name\":\"cronclaw\",\"version\":\"" VERSION "\"}}"
/* Past its own limit the CLI swaps a result for the path of a file that the model cannot open. */
#define MAX_RESULT_CHARACTERS 500000

char *claude_mcp_config(int requests_fd, int answers_fd)
{
    g_autofree char *program = process_own_program();
    return g_strdup_printf("{\"mcpServers\":{\"" CLAUDE_SERVER "\":{\"command\":\"%s\",\"args\":"
                           "[\"mcp-relay\",\"/proc/%d/fd/%d\",\"/proc/%d/fd/%d\"]}}}",
                           program, getpid(), requests_fd, getpid(), answers_fd);
}

bool claude_mcp_is_call(const cJSON *message)
{
    return text_is(json_text(message, "method"), "tools/call");
}

static cJSON *reply_to(const cJSON *message)
{
    cJSON *reply = cJSON_CreateObject();
    json_add_text(reply, "jsonrpc", "2.0");
    cJSON_AddItemToObject(reply, "id", cJSON_Duplicate(json_get(message, "id"), true));
    return reply;
}

char *claude_mcp_answer_call(const cJSON *message, const CallAnswer *answer)
{
    g_autoptr(cJSON) reply = reply_to(message);
    cJSON *result = cJSON_AddObjectToObject(reply, "result");
    cJSON *content = cJSON_AddArrayToObject(result, "content");
    content_add_text(content, answer->text ? answer->text : "");
    if (answer->image) {
        g_autofree char *data = image_base64(answer->image);
        cJSON *block = json_append_object(content);
        json_add_text(block, "type", "image");
        json_add_text(block, "mimeType", file_image_type(answer->image));
        json_add_text(block, "data", data);
    }
    cJSON_AddBoolToObject(result, "isError", answer->is_error);
    return json_print(reply);
}

static void list_tools(cJSON *result, const cJSON *tools)
{
    cJSON *list = cJSON_AddArrayToObject(result, "tools");
    JSON_EACH (tool, tools) {
        cJSON *copy = cJSON_Duplicate(tool, true);
        json_add_int(cJSON_AddObjectToObject(copy, "_meta"), "anthropic/maxResultSizeChars",
                     MAX_RESULT_CHARACTERS);
        cJSON_AddItemToArray(list, copy);
    }
}

char *claude_mcp_answer(const cJSON *message, const cJSON *tools)
{
    const char *method = json_text(message, "method");
    if (!method || !json_get(message, "id"))
        return NULL;
    g_autoptr(cJSON) reply = reply_to(message);
    if (text_is(method, "initialize"))
        cJSON_AddRawToObject(reply, "result", ABOUT_US);
    else if (text_is(method, "tools/list"))
        list_tools(cJSON_AddObjectToObject(reply, "result"), tools);
    else if (text_is(method, "ping"))
        cJSON_AddObjectToObject(reply, "result");
    else
        cJSON_AddRawToObject(reply, "error", "{\"code\":-32601,\"message\":\"Method not found\"}");
    return json_print(reply);
}
