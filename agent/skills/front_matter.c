#include "skills/front_matter.h"

#include "base/pattern.h"

#include <string.h>
#include <yaml.h>

#define MAX_BYTES (16 << 10)
/* Aliases can make a short text stand for an endless tree. */
#define MAX_DEPTH 8
#define MAX_NODES 2000

/* From its opening line on, so that YAML counts lines as the file does. */
static char *split(const char *text, const char **body, GError **error)
{
    g_autoptr(GRegex) fence = g_regex_new("^---[ \\t]*$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0, end = 0;
    if (!g_regex_match(fence, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, NULL) ||
        (size_t)start > strspn(text, " \t\n")) {
        fail(error, "it does not start with --- and a name and description");
        return NULL;
    }
    if (!g_match_info_next(match, NULL) || !g_match_info_fetch_pos(match, 0, &start, &end) ||
        start > MAX_BYTES) {
        fail(error, "no --- line ends its front matter within %d KiB", MAX_BYTES >> 10);
        return NULL;
    }
    *body = text + end + strspn(text + end, "\n");
    GString *yaml = g_string_new_len(text, start);
    g_string_replace(yaml, "\xC2\xA0", " ", 0); /* Text copied from a page has no-break spaces. */
    return g_string_free(yaml, false);
}

static cJSON *convert(yaml_document_t *document, int index, int depth, int *nodes_left)
{
    const yaml_node_t *node = yaml_document_get_node(document, index);
    if (!node || depth > MAX_DEPTH || --*nodes_left < 0)
        return cJSON_CreateNull();
    if (node->type == YAML_SCALAR_NODE)
        return cJSON_CreateString((const char *)node->data.scalar.value);
    if (node->type == YAML_SEQUENCE_NODE) {
        cJSON *array = cJSON_CreateArray();
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            cJSON_AddItemToArray(array, convert(document, *item, depth + 1, nodes_left));
        return array;
    }
    cJSON *object = cJSON_CreateObject();
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(document, pair->key);
        if (key->type == YAML_SCALAR_NODE)
            cJSON_AddItemToObject(object, (const char *)key->data.scalar.value,
                                  convert(document, pair->value, depth + 1, nodes_left));
    }
    return object;
}

static cJSON *load(const char *text, GError **error)
{
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    cJSON *root = NULL;
    if (yaml_parser_load(&parser, &document)) {
        root = convert(&document, 1, 0, &(int){MAX_NODES});
        yaml_document_delete(&document);
    } else
        fail(error, "line %zu is not valid YAML: %s", parser.problem_mark.line + 1, parser.problem);
    yaml_parser_delete(&parser);
    return root;
}

/* People write "description: Use when: asked to post in #general". YAML would refuse the colon,
 * and take the rest from the # on for a comment. */
static char *with_prose_as_blocks(const char *yaml)
{
    return pattern_replace(
        "^(description|argument-hint|compatibility):(?=\\s)\\s*(?<=[ \\t])(?=[^\\s\"'|>])",
        G_REGEX_MULTILINE, yaml, "\\1: >-\n ");
}

cJSON *front_matter_read(const char *text, const char **body, GError **error)
{
    g_autofree char *yaml = split(text, body, error);
    if (!yaml)
        return NULL;
    g_autofree char *mended = with_prose_as_blocks(yaml);
    cJSON *fields = load(mended, NULL);
    /* The text as it was written gives the right line for an error. */
    return fields ? fields : load(yaml, error);
}
