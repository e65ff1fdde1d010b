#include "net/address.h"

typedef struct {
    const char *address, *expected;
} Case;

#define PRIVATE "a private address"
#define RESERVED "a reserved address"
#define LOOPBACK "a loopback address"
#define LINK_LOCAL "a link-local address"

static const Case cases[] = {
    {"0.0.0.0", "this machine's own address"},
    {"1.0.0.0", NULL},
    {"9.255.255.255", NULL},
    {"10.0.0.0", PRIVATE},
    {"10.255.255.255", PRIVATE},
    {"11.0.0.0", NULL},
    {"100.63.255.255", NULL},
    {"100.64.0.1", PRIVATE},
    {"100.127.255.255", PRIVATE},
    {"100.128.0.0", NULL},
    {"127.0.0.1", LOOPBACK},
    {"127.255.0.9", LOOPBACK},
    {"169.254.7.7", LINK_LOCAL},
    {"172.15.255.255", NULL},
    {"172.16.0.0", PRIVATE},
    {"172.31.255.255", PRIVATE},
    {"172.32.0.0", NULL},
    {"192.0.0.8", RESERVED},
    {"192.0.2.1", RESERVED},
    {"192.168.1.1", PRIVATE},
    {"192.169.0.0", NULL},
    {"198.19.255.255", RESERVED},
    {"198.51.100.1", RESERVED},
    {"203.0.113.1", RESERVED},
    {"223.255.255.255", NULL},
    {"224.0.0.1", "a multicast address"},
    {"255.255.255.255", RESERVED},
    {"::", RESERVED},
    {"::1", LOOPBACK},
    {"::127.0.0.1", RESERVED},
    {"::ffff:127.0.0.1", LOOPBACK},
    {"::ffff:10.0.0.1", PRIVATE},
    {"::ffff:11.0.0.1", NULL},
    {"64:ff9b::192.168.0.1", PRIVATE},
    {"64:ff9b::11.0.0.1", NULL},
    {"64:ff9b:1::1", RESERVED},
    {"2002:7f00:1::", LOOPBACK},
    {"2001::1", RESERVED},
    {"2001:db8::1", RESERVED},
    {"2001:200::1", NULL},
    {"2a00::1", NULL},
    {"fd00::1", PRIVATE},
    {"fe80::1", LINK_LOCAL},
    {"fec0::1", RESERVED},
    {"ff02::1", "a multicast address"},
};

static void check_case(const void *data)
{
    const Case *row = data;
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(row->address);
    g_assert_cmpstr(address_why_private(address), ==, row->expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/address/", cases[i].address, NULL);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    return g_test_run();
}
