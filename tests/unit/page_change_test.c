#include "schedule/page_change.h"

#include <glib.h>

typedef struct {
    const char *path, *before, *after, *expected;
} Case;

static const Case cases[] = {
    {"/page-change/replaced-line", "Bike\n€400", "Bike\n€350", "+ €350\n- €400\n"},
    {"/page-change/spacing-is-no-change", "a b\nc", " a  b\r\n\nc\n", NULL},
    {"/page-change/order-is-no-change", "a\nb", "b\na", NULL},
    {"/page-change/repeated-lines-count", "Sold\nFree\nFree", "Sold\nSold\nFree",
     "+ Sold\n- Free\n"},
    {"/page-change/emptied", "a", "", "- a\n"},
    /* It is 10 February 2027, 18:02 in UTC and 19:02 for the owner. */
    {"/page-change/local-clock", "As of 18:01", "As of 19:01", NULL},
    {"/page-change/clock-with-date", "Tue, Feb 9, 2027 at 11:00 AM.",
     "Wed, Feb 10, 2027 at 7:00 PM.", NULL},
    {"/page-change/iso", "\"at\": \"2027-02-09T17:02:11.5Z\"", "\"at\": \"2027-02-10T18:02:00.1Z\"",
     NULL},
    {"/page-change/seconds-in-any-zone", "12:01:09 EST", "13:01:58 EST", NULL},
    {"/page-change/since-1970", "t=1802278920000", "t=1802282520123", NULL},
    {"/page-change/age", "Seen 5 minutes ago", "Seen an hour ago", NULL},
    {"/page-change/timetable", "Leaves 14:00", "Leaves 15:00", "+ Leaves 15:00\n- Leaves 14:00\n"},
    {"/page-change/time-beside-clock", "20:05, at 18:00", "20:20, at 19:00",
     "+ 20:20, at 19:00\n- 20:05, at 18:00\n"},
    {"/page-change/price-beside-clock", "€400\nAt 18:00", "€350\nAt 19:00", "+ €350\n- €400\n"},
    {"/page-change/long-number", "Call 2125550100", "Call 2125550199",
     "+ Call 2125550199\n- Call 2125550100\n"},
};

static void check_case(const void *data)
{
    const Case *row = data;
    g_autoptr(GTimeZone) zone = g_time_zone_new_offset(3600);
    g_autofree char *change = page_change(row->before, row->after, INT64_C(1802282520000), zone);
    g_assert_cmpstr(change, ==, row->expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].path, &cases[i], check_case);
    return g_test_run();
}
