#include "calls/known.h"

#include "base/file.h"
#include "base/text.h"
#include "safety/addresses.h"
#include "store/trust.h"

#include <string.h>

#define LAST_DIGITS 7
/* A call with more is unusual enough to be confirmed without looking up the rest. */
#define MAX_LOOKED_UP 100

static bool is_number(const char *address)
{
    return !address[strspn(address, G_CSET_DIGITS)];
}

/* People leave out their own country's code. */
static bool is_same(const char *typed, const char *address)
{
    const char *local = typed + strspn(typed, "0");
    return text_is(typed, address) ||
           (is_number(address) && strlen(local) > LAST_DIGITS && g_str_has_suffix(address, local) &&
            strlen(address) <= strlen(local) + strlen("351"));
}

static bool stands_in(const char *text, const char *address)
{
    g_auto(GStrv) found = addresses_in_text(text);
    for (char **typed = found; *typed; typed++)
        if (is_same(*typed, address))
            return true;
    return false;
}

/* Narrows the search to texts that may hold the address, however it was spaced. */
static char *like_pattern(const char *address)
{
    if (address_is_url(address)) {
        const char *host = strstr(address, "://") + strlen("://");
        return g_strdup_printf("%%%.*s%%", (int)strcspn(host, ":/"), host);
    }
    if (strchr(address, '@'))
        return g_strconcat("%", address, "%", NULL);
    GString *pattern = g_string_new("%");
    for (const char *at = address + MAX(strlen(address), LAST_DIGITS) - LAST_DIGITS; *at; at++)
        g_string_append_printf(pattern, "%c%%", *at);
    return g_string_free(pattern, false);
}

bool known_is_typed(const ToolContext *context, const char *address)
{
    g_autofree char *pattern = like_pattern(address);
    g_autoptr(GPtrArray) chats = chats_allowed(context->db, NULL);
    ARRAY_EACH (const Chat, chat, chats) {
        if (!chat_is_owners(chat, context->settings))
            continue;
        g_auto(GStrv) texts = texts_typed_like(context->db, chat->id, pattern);
        for (char **text = texts; *text; text++)
            if (stands_in(*text, address))
                return true;
    }
    return false;
}

static bool is_listed(const ToolContext *context, const char *address)
{
    g_autoptr(GPtrArray) chats = chats_allowed(context->db, NULL);
    for (guint i = 0; i < chats->len; i++)
        if (text_is(((const Chat *)chats->pdata[i])->key, address))
            return true;
    static const char *const files[] = {"contacts.md", "soul/USER.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = settings_home_path(context->settings, files[i]);
        g_autofree char *text = file_read_text(path, "", NULL);
        if (text && stands_in(text, address))
            return true;
    }
    return settings_lists(context->settings->owners, address);
}

static bool is_known(const ToolContext *context, const Toolbox *toolbox, const char *address)
{
    if (address_is_confirmed(context->db, address) || is_listed(context, address) ||
        known_is_typed(context, address))
        return true;
    ARRAY_EACH (const Tool, tool, toolbox->tools)
        if (tool->knows_address && tool->knows_address(context, address))
            return true;
    return false;
}

GStrv known_keep_new(const ToolContext *context, const Toolbox *toolbox, GStrv addresses)
{
    g_autoptr(GStrvBuilder) new = g_strv_builder_new();
    for (guint i = 0; addresses[i]; i++)
        if (i >= MAX_LOOKED_UP || !is_known(context, toolbox, addresses[i]))
            g_strv_builder_add(new, addresses[i]);
    return g_strv_builder_end(new);
}
