/* The text of a long document is kept in state/converted, sealed with a key made of the document's
 * own bytes. So once a file or a mail is deleted, nobody can read what is left of it here. */
#include "tools/shared/paged_document.h"

#include "base/file.h"
#include "base/text.h"

#include <sodium.h>
#include <string.h>

#define SLOTS 8 /* A new text takes the place of an old one, so nothing needs pruning. */
#define MAX_KEPT_BYTES (8 << 20)
#define NONCE_BYTES crypto_secretbox_NONCEBYTES
#define SEAL_BYTES (NONCE_BYTES + crypto_secretbox_MACBYTES)

typedef struct {
    guchar key[crypto_secretbox_KEYBYTES];
    char *path;
} Slot;

static Slot slot_for(const Settings *settings, GBytes *bytes, const char *type)
{
    Slot slot = {0};
    g_autofree char *salt = text_hash(type ? type : "", type ? strlen(type) : 0);
    crypto_generichash(slot.key, sizeof slot.key, g_bytes_get_data(bytes, NULL),
                       g_bytes_get_size(bytes), (const guchar *)salt, strlen(salt));
    slot.path = g_strdup_printf("%s/converted/%d", settings->state, slot.key[0] % SLOTS);
    return slot;
}

static void keep(const Slot *slot, const cJSON *converted)
{
    g_autofree char *plain = json_print(converted);
    size_t length = strlen(plain);
    if (length > MAX_KEPT_BYTES)
        return;
    g_autofree guchar *sealed = g_malloc(SEAL_BYTES + length);
    randombytes_buf(sealed, NONCE_BYTES);
    crypto_secretbox_easy(sealed + NONCE_BYTES, (const guchar *)plain, length, sealed, slot->key);
    file_write(slot->path, sealed, SEAL_BYTES + length, NULL);
}

static cJSON *recall(const Slot *slot)
{
    g_autoptr(GBytes) bytes = file_read(slot->path, NULL);
    size_t size = 0;
    const guchar *sealed = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    g_autofree guchar *plain = g_malloc0(size + 1);
    return size > SEAL_BYTES &&
                   crypto_secretbox_open_easy(plain, sealed + NONCE_BYTES, size - NONCE_BYTES,
                                              sealed, slot->key) == 0
               ? json_parse((const char *)plain, -1, NULL)
               : NULL;
}

static cJSON *text_and_links(const Document *document)
{
    g_autoptr(GString) links = g_string_new(NULL);
    for (guint i = 0; i < document->links->len; i++)
        g_string_append_printf(links, "%s\n", (char *)document->links->pdata[i]);
    cJSON *converted = cJSON_CreateObject();
    json_add_text(converted, "text", document->text);
    json_add_text(converted, "links", links->str);
    return converted;
}

bool paged_document_show(const ToolContext *context, GBytes *bytes, const char *type,
                         ToolResult *result, GError **error)
{
    DocumentSource source = {bytes, type, .page = tool_page(context->arguments)};
    /* A PDF, or an Office file old or new. All else is quick. */
    bool is_worth_keeping =
        !source.page && (document_has(bytes, 0, "%PDF", 4) || document_has(bytes, 0, "PK\3\4", 4) ||
                         document_has(bytes, 0, "\xd0\xcf\x11\xe0", 4));
    Slot slot = is_worth_keeping ? slot_for(context->settings, bytes, type) : (Slot){0};
    g_autofree char *path = slot.path;
    g_autoptr(cJSON) converted = path && argument_int(context, "offset") > 0 ? recall(&slot) : NULL;
    g_autoptr(Document) document = NULL;
    if (!converted) {
        if (!(document = document_read(context->settings, &source, error)))
            return false;
        converted = text_and_links(document);
        if (path && text_tokens(document->text) > context->result_tokens)
            keep(&slot, converted);
    }
    result->links = g_strdup(json_text(converted, "links"));
    Document shown = {(char *)json_text(converted, "text"), document ? document->image : NULL};
    return tool_show_document(context, &shown, result, error);
}
