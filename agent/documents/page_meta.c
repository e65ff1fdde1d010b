#include "documents/page_meta.h"

#include "base/pattern.h"

#include <libxml/HTMLparser.h>
#include <libxml/xpath.h>
#include <string.h>

#define CHARSET_WITHIN_BYTES (256 << 10)
#define MAX_REFRESH_PAGE_BYTES 2048 /* A longer one has something of its own to say. */
#define FLAGS (G_REGEX_CASELESS | G_REGEX_RAW)

#define META_CONTENT(name, NAME)                                                                   \
    "//meta[translate(@http-equiv, '" NAME "', '" name "') = '" name "']/@content"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathContext, xmlXPathFreeContext)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathObject, xmlXPathFreeObject)

/* The text of the first match among the whole tags of the page's first bytes; "" without one. */
static char *find_text(const GString *html, size_t max_bytes, const char *xpath)
{
    const char *last_end = memrchr(html->str, '>', MIN(html->len, max_bytes));
    g_autofree char *start = g_utf8_make_valid(html->str, last_end ? last_end + 1 - html->str : 0);
    g_autoptr(xmlDoc) document = htmlReadDoc((const xmlChar *)start, NULL, "UTF-8",
                                             HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                                                 HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC);
    if (!document)
        return g_strdup("");
    g_autoptr(xmlXPathContext) context = xmlXPathNewContext(document);
    g_autofree char *query = g_strconcat("string(", xpath, ")", NULL);
    g_autoptr(xmlXPathObject) found = xmlXPathEval((const xmlChar *)query, context);
    return g_strdup((const char *)found->stringval);
}

char *page_meta_charset(const char *content_type, GBytes *bytes, bool is_html)
{
    char *charset = pattern_group("charset\\s*=\\s*[\"']?([a-z0-9_:.-]+)", FLAGS, content_type);
    size_t size = g_bytes_get_size(bytes);
    if (charset || size == 0)
        return charset;
    g_autoptr(GString) start =
        g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)MIN(size, CHARSET_WITHIN_BYTES));
    charset =
        pattern_group("^<\\?xml[^>]*encoding\\s*=\\s*[\"']([a-z0-9_:.-]+)", FLAGS, start->str);
    if (!charset && is_html) {
        g_autofree char *declared = find_text(
            start, start->len,
            "//meta/@charset | " META_CONTENT("content-type", "CONTENT-TYPE") "[contains(., '=')]");
        charset = pattern_group("(?:charset\\s*=[\\s\"']*|^\\s*(?![^;]*/))([a-z0-9_:.-]+)", FLAGS,
                                declared);
    }
    /* It could not have been read here if that were true. */
    if (charset && g_ascii_strncasecmp(charset, "utf-16", strlen("utf-16")) == 0)
        g_clear_pointer(&charset, g_free);
    return charset;
}

char *page_meta_refresh(const GString *html)
{
    if (html->len > MAX_REFRESH_PAGE_BYTES)
        return NULL;
    g_autofree char *content = find_text(html, html->len, META_CONTENT("refresh", "REFRESH"));
    return pattern_group("^\\s*0\\s*;\\s*url\\s*=\\s*(?|'([^'\\s]+)|\"([^\"\\s]+)|([^'\"\\s]\\S*))",
                         FLAGS, content);
}
