#include "net/address.h"

#define RESERVED "a reserved address"
#define PRIVATE "a private address"

typedef struct {
    const char *range;
    const char *kind; /* NULL for public. */
    int ipv4_offset;  /* When set, the IPv4 address at this byte decides. */
} Range;

/* From the IANA registries of special-purpose addresses. The first match wins. */
static const Range ranges[] = {
    {"0.0.0.0/8", "this machine's own address"},
    {"10.0.0.0/8", PRIVATE},
    {"100.64.0.0/10", PRIVATE},
    {"127.0.0.0/8", "a loopback address"},
    {"169.254.0.0/16", "a link-local address"},
    {"172.16.0.0/12", PRIVATE},
    {"192.0.0.0/24", RESERVED},
    {"192.0.2.0/24", RESERVED},
    {"192.88.99.0/24", RESERVED},
    {"192.168.0.0/16", PRIVATE},
    {"198.18.0.0/15", RESERVED},
    {"198.51.100.0/24", RESERVED},
    {"203.0.113.0/24", RESERVED},
    {"224.0.0.0/4", "a multicast address"},
    {"240.0.0.0/4", RESERVED},
    {"0.0.0.0/0", NULL},

    {"::1/128", "a loopback address"},
    {"::ffff:0:0/96", .ipv4_offset = 12},
    {"64:ff9b::/96", .ipv4_offset = 12},
    {"2001::/23", RESERVED},
    {"2001:db8::/32", RESERVED},
    {"2002::/16", .ipv4_offset = 2},
    {"3fff::/20", RESERVED},
    {"2000::/3", NULL},
    {"fc00::/7", PRIVATE},
    {"fe80::/10", "a link-local address"},
    {"ff00::/8", "a multicast address"},
};

const char *address_why_private(GInetAddress *address)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        g_autoptr(GInetAddressMask) mask =
            g_inet_address_mask_new_from_string(ranges[i].range, NULL);
        if (!g_inet_address_mask_matches(mask, address))
            continue;
        if (!ranges[i].ipv4_offset)
            return ranges[i].kind;
        g_autoptr(GInetAddress) inner = g_inet_address_new_from_bytes(
            g_inet_address_to_bytes(address) + ranges[i].ipv4_offset, G_SOCKET_FAMILY_IPV4);
        return address_why_private(inner);
    }
    return RESERVED;
}
