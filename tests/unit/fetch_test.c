#include "net/fetch.h"
#include "table.h"

typedef struct {
    const char *name, *url, *contact, *ending;
} Case;

static const Case cases[] = {
    {"wikipedia", "https://pt.wikipedia.org/wiki/Braga", "marta@example.org",
     " (marta@example.org)"},
    {"no-contact", "https://pt.wikipedia.org/", NULL, VERSION},
    {"look-alike", "https://notwikipedia.org/", "marta@example.org", VERSION},
    {"as-a-prefix", "https://wikipedia.org.example/", "marta@example.org", VERSION},
};

static void check_user_agent(const void *data)
{
    const Case *row = data;
    Settings settings = {.wikimedia_contact = (char *)row->contact};
    g_autofree char *line = fetch_user_agent(&settings, row->url);
    g_assert_true(g_str_has_suffix(line, row->ending));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/fetch/user-agent", cases, check_user_agent);
    return g_test_run();
}
