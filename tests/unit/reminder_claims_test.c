#include "schedule/reminder_claims.h"

typedef struct {
    const char *name, *text, *start, *reply;
    bool matches;
} Case;

static const Case cases[] = {
    {"hour-in-portuguese", "remédio", "2027-02-11T09:00", "Te aviso amanhã às 9", true},
    {"other-hour", "remédio", "2027-02-11T10:00", "Te aviso amanhã às 9", false},
    {"twelve-hour-clock", "x", "2027-02-11T18:30", "I'll remind you at 6:30 PM.", true},
    {"wrong-half-of-the-day", "x", "2027-02-11T06:00", "I'll remind you at 6pm.", false},
    {"words", "call Inês", "2027-02-11T18:00", "I will remind you to call Ines.", true},
    {"one-common-word", "call Inês", "2027-02-11T18:00", "I will remind you to call Rui.", false},
    {"words-at-another-time", "call Inês", "2027-02-11T18:00", "Call Inês: 19:00, noted.", false},
    {"length-is-no-hour", "pills", "2027-02-11T10:00", "I'll ping you in 10 minutes.", false},
    {"chinese", "吃药", "2027-02-11T18:00", "我会提醒你吃药", true},
};

static void check_case(const void *data)
{
    const Case *row = data;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_assert_false(reminders_match_claim(pending, row->reply));
    Reminder reminder = {.text = (char *)row->text, .start = (char *)row->start};
    g_ptr_array_add(pending, &reminder);
    g_assert_cmpint(reminders_match_claim(pending, row->reply), ==, row->matches);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/reminder-claims/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    return g_test_run();
}
