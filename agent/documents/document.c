#include "documents/document.h"

#include "base/encoding.h"
#include "base/text.h"
#include "documents/cards.h"
#include "documents/feed.h"
#include "documents/html_text.h"
#include "documents/office.h"
#include "documents/page_meta.h"
#include "documents/pdf.h"
#include "documents/picture.h"
#include "net/url.h"

#include <string.h>

#define MAX_KEPT 32

typedef bool (*Reader)(const Settings *settings, const DocumentSource *source, Document *document,
                       GError **error);

static void clear(void *data)
{
    Document *document = data;
    g_free(document->text);
    g_bytes_unref(document->image);
    g_ptr_array_unref(document->links);
}

Document *document_new(void)
{
    Document *document = g_rc_box_new0(Document);
    document->links = g_ptr_array_new_with_free_func(g_free);
    return document;
}

void document_free(Document *document)
{
    g_rc_box_release_full(document, clear);
}

bool document_has(GBytes *bytes, size_t offset, const char *signature, size_t length)
{
    const void *region = g_bytes_get_region(bytes, 1, offset, length);
    return region && memcmp(region, signature, length) == 0;
}

bool document_is_html(const char *type)
{
    return type && g_regex_match_simple("^\\s*(text/html|application/xhtml)", type,
                                        G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool read_text(G_GNUC_UNUSED const Settings *settings, const DocumentSource *source,
                      Document *document, GError **error)
{
    bool is_html = document_is_html(source->type);
    g_autofree char *charset = page_meta_charset(source->type, source->bytes, is_html);
    g_autofree char *text = encoding_decode(source->bytes, charset, error);
    if (!text)
        return false;
    /* Servers label feeds and calendars as anything, HTML too. */
    if (cards_are(text))
        document->text = cards_text(source->bytes, text, charset);
    else if (source->type)
        document->text = feed_text(text, source->url, document->links);
    if (!document->text)
        document->text =
            is_html ? html_text(text, source->url, document->links, &document->is_shell, error)
                    : g_steal_pointer(&text);
    return document->text != NULL;
}

static Reader reader_of(GBytes *bytes)
{
    if (document_has(bytes, 0, "%PDF-", 5))
        return pdf_read;
    if (document_has(bytes, 0, "PK\3\4", 4))
        return office_read_zip;
    if (document_has(bytes, 0, "\xd0\xcf\x11\xe0", 4))
        return office_read_compound;
    return picture_is(bytes) ? picture_read : read_text;
}

static void add_written_links(Document *document)
{
    /* JSON may escape its slashes. */
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = document->text; *at; at++)
        if (*at != '\\' || at[1] != '/')
            g_string_append_c(text, *at);
    g_auto(GStrv) urls = url_find_all(text->str);
    for (char **url = urls; *url; url++)
        g_ptr_array_add(document->links, g_strdup(*url));
}

static Document *convert(const Settings *settings, const DocumentSource *source, GError **error)
{
    g_autoptr(Document) document = document_new();
    if (!reader_of(source->bytes)(settings, source, document, error))
        return NULL;
    add_written_links(document);
    return g_steal_pointer(&document);
}

/* In memory alone, so that no copy of a deleted file outlives its turn. */
static GHashTable *kept(void)
{
    static GPrivate table = G_PRIVATE_INIT((GDestroyNotify)g_hash_table_unref);
    if (!g_private_get(&table))
        g_private_set(&table, g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                    (GDestroyNotify)document_free));
    return g_private_get(&table);
}

void document_keep(const char *key, Document *document)
{
    if (g_hash_table_size(kept()) >= MAX_KEPT)
        g_hash_table_remove_all(kept());
    g_hash_table_insert(kept(), g_strdup(key), g_rc_box_acquire(document));
}

Document *document_recall(const char *key)
{
    Document *document = g_hash_table_lookup(kept(), key);
    return document ? g_rc_box_acquire(document) : NULL;
}

Document *document_read(const Settings *settings, const DocumentSource *source, GError **error)
{
    g_autofree char *hash =
        text_hash(g_bytes_get_data(source->bytes, NULL), g_bytes_get_size(source->bytes));
    g_autofree char *key =
        g_strdup_printf("%s %d %s %s", hash, source->page, source->url ? source->url : "",
                        source->type ? source->type : "");
    Document *document = document_recall(key);
    if (!document && (document = convert(settings, source, error)))
        document_keep(key, document);
    return document;
}
