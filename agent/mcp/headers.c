#include "mcp/headers.h"

#include "mcp/transport.h"

#include <string.h>

void mcp_header_add(GStrvBuilder *lines, const char *name, const char *value)
{
    if (!value)
        return;
    bool is_plain = g_regex_match_simple("^(?!=\\?base64\\?)[!-~]([ -~]*[!-~])?\\z", value, 0, 0);
    g_autofree char *encoded = g_base64_encode((const guchar *)value, strlen(value));
    g_autofree char *line = is_plain ? g_strconcat(name, ": ", value, NULL)
                                     : g_strconcat(name, ": =?base64?", encoded, "?=", NULL);
    g_strv_builder_add(lines, line);
}

static void mirror_arguments(GStrvBuilder *lines, const cJSON *arguments, const cJSON *schema)
{
    JSON_EACH (property, json_get(schema, "properties")) {
        const cJSON *value = cJSON_GetObjectItemCaseSensitive(arguments, property->string);
        const char *suffix = json_text(property, "x-mcp-header");
        if (cJSON_IsObject(value))
            mirror_arguments(lines, value, property);
        else if (value && !cJSON_IsNull(value) && suffix &&
                 g_regex_match_simple("^[A-Za-z0-9!#$%&'*+.^_`|~-]+\\z", suffix, 0, 0)) {
            g_autofree char *name = g_strconcat("Mcp-Param-", suffix, NULL);
            g_autofree char *printed = json_print(value);
            mcp_header_add(lines, name, cJSON_IsString(value) ? value->valuestring : printed);
        }
    }
}

void mcp_headers_mirror(GStrvBuilder *lines, const cJSON *message, const cJSON *schema)
{
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(json_get(message, "params._meta"),
                                                            MCP_META "protocolVersion");
    if (!version)
        return;
    mcp_header_add(lines, "MCP-Protocol-Version", version->valuestring);
    mcp_header_add(lines, "Mcp-Method", json_text(message, "method"));
    mcp_header_add(lines, "Mcp-Name", json_text(message, "params.name"));
    mirror_arguments(lines, json_get(message, "params.arguments"), schema);
}
