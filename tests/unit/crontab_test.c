#include "cli/setup/crontab.h"

#include "table.h"

typedef struct {
    const char *name, *line;
    bool is_ours;
} LineCase;

static const LineCase cases[] = {
    {"as-installed", "* * * * * CRONCLAW_HOME='/h' '/bin/cronclaw' poll >/dev/null 2>&1", true},
    {"staying", "* * * * * CRONCLAW_HOME='/h' '/bin/cronclaw' poll --stay >/dev/null 2>&1", true},
    {"wrapper-alone", " */5\t* * * 1-5  /h/agent/run.sh", true},
    {"wrapper-with-a-log", "@hourly /h/agent/run.sh poll >> '/tmp/my log' 2>&1 # mine", true},
    {"wrapper-elsewhere", "* * * * * CRONCLAW_HOME=/h/ /src/agent/run.sh", true},

    {"another-home", "* * * * * CRONCLAW_HOME=/h2 /h/agent/run.sh poll"},
    {"another-command", "0 4 * * * /h/agent/run.sh backup /tmp/b </tmp/passphrase"},
    {"another-program", "0 4 * * * CRONCLAW_HOME=/h /bin/tidy"},
    {"a-second-command", "* * * * * /h/agent/run.sh poll && rsync -a /h /mnt"},
    {"a-second-command-after-a-log", "* * * * * /h/agent/run.sh >/tmp/log;sync"},
    {"a-pipe", "* * * * * /h/agent/run.sh 2>&1 | logger"},
    {"wrapper-as-an-argument", "0 3 * * * cp /h/agent/run.sh /mnt"},
    {"variable", "AGENT = /h/agent/run.sh"},
    {"comment", "# * * * * /h/agent/run.sh"},
    {"no-program", "* * * * * CRONCLAW_HOME=/h"},
    {"open-quote", "* * * * * /h/agent/run.sh 'caf\xe9"},
};

static void check_case(const void *data)
{
    const LineCase *row = data;
    g_autoptr(GString) ours = g_string_new(NULL), others = g_string_new(NULL);
    crontab_split(row->line, "/h", ours, others);
    g_autofree char *line = g_strconcat(row->line, "\n", NULL);
    g_assert_cmpstr(ours->str, ==, row->is_ours ? line : "");
    g_assert_cmpstr(others->str, ==, row->is_ours ? "" : line);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/crontab", cases, check_case);
    return g_test_run();
}
