#include "documents/feed.h"

#include "base/text.h"
#include "documents/html_text.h"
#include "net/url.h"

#include <libxml/parser.h>
#include <string.h>

#define ROOT_WITHIN_BYTES 2048
#define MAX_SUMMARY_BYTES 600
#define MAX_SUMMARY_SOURCE_BYTES 8000
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

static bool is_named(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && text_is((const char *)node->name, name);
}

static char *adopt(xmlChar *text)
{
    char *copy = g_strstrip(g_strdup(text ? (const char *)text : ""));
    xmlFree(text);
    return copy;
}

/* The text of the first of these children that has any; else "". */
static char *child_text(const xmlNode *parent, const char *const *names)
{
    for (; *names; names++) {
        for (const xmlNode *child = parent->children; child; child = child->next) {
            g_autofree char *text =
                is_named(child, *names) ? adopt(xmlNodeGetContent(child)) : NULL;
            if (text_is_set(text))
                return g_steal_pointer(&text);
        }
    }
    return g_strdup("");
}

static char *link_of(const xmlNode *entry, const char *base)
{
    g_autofree char *address = child_text(entry, NAMES("link"));
    for (const xmlNode *child = entry->children; child && !*address; child = child->next) {
        if (!is_named(child, "link"))
            continue;
        g_autofree char *relation = adopt(xmlGetProp(child, (const xmlChar *)"rel"));
        g_autofree char *target = adopt(xmlGetProp(child, (const xmlChar *)"href"));
        if (!*relation || text_is(relation, "alternate"))
            text_replace(&address, target);
    }
    return *address ? url_resolve(base, address) : NULL;
}

static void append_entry(GString *text, const xmlNode *entry, const char *url, GPtrArray *links)
{
    g_autofree char *raw_title = child_text(entry, NAMES("title"));
    g_autofree char *title = html_one_line(raw_title, MAX_SUMMARY_BYTES);
    g_string_append_printf(text, "\n## %s", title);
    char *link = link_of(entry, url);
    if (link) {
        g_string_append_printf(text, " <%s>", link);
        g_ptr_array_add(links, link);
    }
    g_autofree char *date = child_text(entry, NAMES("pubDate", "published", "updated", "date"));
    g_autofree char *body =
        child_text(entry, NAMES("description", "summary", "content", "encoded"));
    g_autofree char *start = text_clip(body, MAX_SUMMARY_SOURCE_BYTES);
    g_autofree char *summary = html_one_line(start, MAX_SUMMARY_BYTES);
    g_string_append_printf(text, "\n%s%s%s%s", date, *date ? "\n" : "", summary,
                           *summary ? "\n" : "");
}

static void append_children(GString *text, const xmlNode *parent, const char *url, GPtrArray *links)
{
    g_autofree char *title = child_text(parent, NAMES("title"));
    if (*title)
        g_string_append_printf(text, "# %s\n", title);
    for (const xmlNode *child = parent->children; child; child = child->next) {
        if (is_named(child, "channel"))
            append_children(text, child, url, links);
        else if (is_named(child, "item") || is_named(child, "entry"))
            append_entry(text, child, url, links);
    }
}

char *feed_text(const char *xml, const char *url, GPtrArray *links)
{
    xml += strspn(xml, " \t\n");
    g_autofree char *start = text_clip(xml, ROOT_WITHIN_BYTES);
    /* Declared entities could multiply its size. */
    if (*xml != '<' || !g_regex_match_simple("<(rss|feed|rdf:RDF)[\\s>]", start, 0, 0) ||
        strstr(xml, "<!ENTITY"))
        return NULL;
    g_autoptr(xmlDoc) document =
        xmlReadMemory(xml, (int)strlen(xml), NULL, "UTF-8",
                      XML_PARSE_RECOVER | XML_PARSE_NONET | XML_PARSE_NOERROR |
                          XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC);
    const xmlNode *root = xmlDocGetRootElement(document);
    if (!root || !(is_named(root, "rss") || is_named(root, "feed") || is_named(root, "RDF")))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    append_children(text, root, url, links);
    return text->len ? text_from_bytes(text->str, text->len) : NULL;
}
