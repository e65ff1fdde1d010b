#include "mail/address.h"

#include "base/pattern.h"

#include <string.h>

#define MAX_LIST_BYTES 4096
/* No quotes, brackets or routes: what passes reads the same to a person and to a server. */
#define PLAIN_ADDRESS                                                                              \
    "^[a-z0-9#$&'*+/=?^_`{|}~.-]{1,64}@[a-z0-9-]{1,63}(\\.[a-z0-9-]{1,63}){1,8}\\z"

bool mail_has_controls(const char *text)
{
    return g_regex_match_simple("[\\p{Cc}\\p{Zl}\\p{Zp}]", text, 0, 0);
}

static char *plain_address(InternetAddress *entry)
{
    if (!INTERNET_ADDRESS_IS_MAILBOX(entry))
        return NULL;
    g_autofree char *address =
        g_ascii_strdown(internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(entry)), -1);
    return g_regex_match_simple(PLAIN_ADDRESS, address, G_REGEX_RAW, 0) ? g_steal_pointer(&address)
                                                                        : NULL;
}

GStrv mail_addresses_of(InternetAddressList *list)
{
    g_autoptr(GStrvBuilder) addresses = g_strv_builder_new();
    for (int i = 0; list && i < internet_address_list_length(list); i++) {
        g_autofree char *address = plain_address(internet_address_list_get_address(list, i));
        if (address)
            g_strv_builder_add(addresses, address);
    }
    return g_strv_builder_end(addresses);
}

static guint count_addresses_meant(const char *list)
{
    g_autofree char *bare = pattern_replace("\"[^\"]*\"", 0, list, "");
    guint count = 0;
    for (const char *at = bare; (at = strchr(at, '@')); at++)
        count++;
    return count;
}

GStrv mail_addresses_parse(const char *list, GError **error)
{
    if (mail_has_controls(list) || strlen(list) > MAX_LIST_BYTES) {
        fail(error, "addresses must be on one line of at most %d bytes", MAX_LIST_BYTES);
        return NULL;
    }
    mime_prepare();
    g_autofree char *with_commas = g_strdelimit(g_strdup(list), ";", ',');
    g_autoptr(InternetAddressList) parsed = internet_address_list_parse(NULL, with_commas);
    g_auto(GStrv) addresses = mail_addresses_of(parsed);
    /* GMime skips what it cannot read, and a recipient must not vanish. */
    guint count = g_strv_length(addresses);
    if (count > 0 && count == (guint)internet_address_list_length(parsed) &&
        count == count_addresses_meant(list))
        return g_steal_pointer(&addresses);
    fail(error, "expected addresses such as ana@example.org, separated by commas");
    return NULL;
}

char *mail_own_address(const Settings *settings)
{
    g_auto(GStrv) own =
        settings->mail_address ? mail_addresses_parse(settings->mail_address, NULL) : NULL;
    return g_strdup(own ? own[0] : "");
}
