/* Reads the table in docs/safety.md, and checks each of its cells against the rules. */
#include "safety/policy.h"

#include "base/text.h"
#include "safety/addresses.h"
#include "table.h"

#include <string.h>

#define TO(...) ((char *[]){__VA_ARGS__, NULL})

/* A call that a row of the table speaks of. The row is known by how its first cell starts. */
typedef struct {
    const char *name, *row;
    Intent intent;
    CallFacts facts;
} Case;

// clang-format off
static const Case cases[] = {
    {"look",        "Look",             {EFFECT_LOOK}},
    {"typed-url",   "Look",             {EFFECT_FETCH}, {.is_typed = true}},
    {"command",     "Look",             {EFFECT_COMMAND, .is_staged = true}},
    {"link",        "Open a link",      {EFFECT_FETCH}, {.is_link = true}},
    {"last-link",   "Open a link",      {EFFECT_FETCH}, {.is_link = true, .links_opened = 9}},
    {"extra-link",  "Fetch any other",  {EFFECT_FETCH}, {.is_link = true, .links_opened = 10}},
    {"other-url",   "Fetch any other",  {EFFECT_FETCH}},
    {"new-file",    "Make a file",      {EFFECT_WRITE}},
    {"reminder",    "Make a file",      {EFFECT_REMINDER}},
    {"cancel",      "Make a file",      {EFFECT_REMINDER, .overwrites = true}},
    {"event",       "Make a file",      {EFFECT_EVENT}},
    {"file-mail",   "Make a file",      {EFFECT_FILE_MAIL}},
    {"change",      "Change or delete", {EFFECT_WRITE, .overwrites = true}},
    {"delete",      "Change or delete", {EFFECT_DELETE}},
    {"fact",        "Change or delete", {EFFECT_FACT}},
    {"message",     "Send",             {EFFECT_MESSAGE, .recipients = TO("1")}},
    {"mail",        "Send",             {EFFECT_MAIL, .recipients = TO("a@b.org")}},
    {"remind-them", "Send",             {EFFECT_REMINDER, .recipients = TO("1")}},
    {"invitation",  "Send",             {EFFECT_EVENT, .recipients = TO("a@b.org")}},
    {"mcp",         "Send",             {EFFECT_MCP}},
    {"new-mail",    "The same to a new", {EFFECT_MAIL, .recipients = TO("a@b.org")},
                                        {.has_new_address = true}},
    {"new-in-mcp",  "The same to a new", {EFFECT_MCP}, {.has_new_address = true}},
    {"typed-online", "A command with the network that you typed",
                                        {EFFECT_COMMAND, .hosts = TO("a.org")}, {.is_typed = true}},
    {"online",      "Any other command with the network", {EFFECT_COMMAND, .hosts = TO("a.org")}},
    {"job",         "A new or changed job", {EFFECT_JOB}},
    {"use-skill",   "A new or changed job", {EFFECT_USE_SKILL}},
    {"job-to-new",  "A job with",       {EFFECT_JOB}, {.has_new_address = true}},
    {"wide-job",    "A job with",       {EFFECT_JOB}, {.has_unplanned_permission = true}},
    {"save-skill",  "Save a skill",     {EFFECT_SAVE_SKILL}},
};
// clang-format on

static const char *const verdicts[] = {"run", "ask", "confirm", "offer", "skip", "blocked"};

/* The rows of the table, without their bold marks. */
static GStrv documented_rows(void)
{
    g_autofree char *page = NULL;
    g_assert_true(g_file_get_contents("docs/safety.md", &page, NULL, NULL));
    const char *start = strstr(strstr(page, "| In your chat |"), "---|\n") + strlen("---|\n");
    g_autoptr(GString) table = g_string_new_len(start, strstr(start, "\n\n") - start);
    g_string_replace(table, "**", "", 0);
    return g_strsplit(table->str, "\n", -1);
}

static bool is_row_of(const char *line, const Case *call)
{
    return g_str_has_prefix(line + strlen("| "), call->row);
}

static void check_row(const void *data)
{
    static const Cover columns[] = {COVER_NAMED, COVER_ANY, COVER_NONE};
    const Case *call = data;
    g_auto(GStrv) rows = documented_rows();
    char **line = rows;
    while (*line && !is_row_of(*line, call))
        line++;
    g_assert_nonnull(*line);
    g_auto(GStrv) cells = g_strsplit(*line, "|", -1);
    CallFacts facts = call->facts;
    facts.intent = &call->intent;
    facts.is_tainted = true;
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        facts.cover = columns[i];
        g_autofree char *word = g_strndup(cells[i + 2] + 1, strcspn(cells[i + 2] + 1, " ,"));
        g_assert_cmpstr(verdicts[policy_decide(&facts)], ==, word);
    }
}

static void every_row_has_a_case(void)
{
    g_auto(GStrv) rows = documented_rows();
    for (char **line = rows; *line; line++) {
        bool has_case = false;
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
            has_case |= is_row_of(*line, &cases[i]);
        g_assert_true(has_case);
    }
}

/* Whatever was allowed beforehand answers only an ask, and no setting lifts a block. */
static void check_leniency(const void *data)
{
    const Case *call = data;
    Intent intent = call->intent;
    for (Cover cover = COVER_NONE; cover <= COVER_NAMED; cover++) {
        CallFacts plain = call->facts;
        plain.intent = &intent;
        plain.is_tainted = true;
        plain.cover = cover;
        CallFacts lenient = plain;
        lenient.is_always = lenient.is_in_approved_plan = true;
        lenient.unasked = UNASKED_MEDIUM;
        intent.rating.risk = RISK_MEDIUM;
        Verdict verdict = policy_decide(&plain);
        g_assert_cmpint(policy_decide(&lenient), ==,
                        verdict == VERDICT_ASK ? VERDICT_RUN : verdict);
        plain.is_tainted = false;
        g_assert_false(policy_needs_plan(&plain));
        intent.rating.risk = RISK_BLOCKED;
        g_assert_cmpint(policy_decide(&lenient), ==, VERDICT_BLOCKED);
    }
}

typedef struct {
    const char *name;
    Intent intent;
    CallFacts facts;
    const char *verdict;
} OtherCase;

#define MEDIUM .rating = {RISK_MEDIUM}
#define AGREED .is_tainted = true, .cover = COVER_AGREED
#define JOB(has) .audience = AUDIENCE_JOB, .cover = COVER_##has

// clang-format off
static const OtherCase others[] = {
    {"agree/reminder", {EFFECT_REMINDER}, {AGREED}, "run"},
    {"agree/second", {EFFECT_WRITE}, {AGREED, .has_used_agreement = true}, "offer"},
    {"agree/cancel", {EFFECT_REMINDER, .overwrites = true}, {AGREED}, "offer"},
    {"agree/change", {EFFECT_WRITE, .overwrites = true}, {AGREED}, "offer"},
    {"agree/link", {EFFECT_FETCH}, {AGREED, .is_link = true}, "run"},
    {"agree/url", {EFFECT_FETCH}, {AGREED}, "skip"},
    {"agree/send", {EFFECT_MESSAGE, .recipients = TO("1")}, {AGREED}, "confirm"},
    {"clean/change", {EFFECT_WRITE, MEDIUM, .overwrites = true}, {0}, "run"},
    {"clean/online", {EFFECT_COMMAND, .hosts = TO("a.org")}, {0}, "ask"},
    {"clean/new-address", {EFFECT_MCP}, {.has_new_address = true}, "confirm"},
    {"clean/no-overlay", {EFFECT_COMMAND}, {0}, "ask"},
    {"low/write", {EFFECT_WRITE, MEDIUM}, {.unasked = UNASKED_LOW}, "ask"},
    {"low/reminder", {EFFECT_REMINDER}, {.unasked = UNASKED_LOW}, "run"},
    {"low/plan", {EFFECT_WRITE, MEDIUM}, {.unasked = UNASKED_LOW, .is_in_approved_plan = true}, "run"},
    {"medium/clean", {EFFECT_MCP, MEDIUM}, {.unasked = UNASKED_MEDIUM}, "run"},
    {"medium/tainted", {EFFECT_MCP, MEDIUM},
     {.unasked = UNASKED_MEDIUM, .is_tainted = true, .cover = COVER_NAMED}, "ask"},
    {"skill/host", {EFFECT_FETCH}, {.is_tainted = true, .is_skill_host = true}, "run"},
    {"skill/outside", {EFFECT_LOOK}, {.is_outside_skill = true, .is_always = true}, "ask"},
    {"skill/lifts-nothing", {EFFECT_MCP}, {.is_tainted = true, .is_outside_skill = true}, "skip"},
    {"job/new-file", {EFFECT_WRITE}, {JOB(ANY)}, "run"},
    {"job/change", {EFFECT_WRITE, .overwrites = true}, {JOB(ANY)}, "skip"},
    {"job/command", {EFFECT_COMMAND, .is_staged = true}, {JOB(NONE)}, "skip"},
    {"job/job", {EFFECT_JOB}, {JOB(NAMED)}, "skip"},
    {"guest/link", {EFFECT_FETCH}, {.audience = AUDIENCE_GUEST, .is_link = true}, "skip"},
    {"guest/send", {EFFECT_REMINDER, .recipients = TO("1")}, {.audience = AUDIENCE_GUEST}, "skip"},
};
// clang-format on

static void check_other(const void *data)
{
    const OtherCase *row = data;
    CallFacts facts = row->facts;
    facts.intent = &row->intent;
    g_assert_cmpstr(verdicts[policy_decide(&facts)], ==, row->verdict);
}

typedef struct {
    const char *name;
    Step step;
    Intent intent;
    Cover cover;
} CoverCase;

#define WRITE(target)                                                                              \
    {                                                                                              \
        "w", EFFECT_WRITE, target                                                                  \
    }
#define FILE_AT(path)                                                                              \
    {                                                                                              \
        EFFECT_WRITE, .target = path                                                               \
    }

// clang-format off
static const CoverCase covers[] = {
    {"path", WRITE("a.md"), FILE_AT("a.md"), COVER_NAMED},
    {"other-path", WRITE("a.md"), FILE_AT("notes/a.md"), COVER_NONE},
    {"folder", WRITE("notes"), FILE_AT("notes/2027/a.md"), COVER_NAMED},
    {"prefix-is-no-folder", WRITE("notes"), FILE_AT("notes2/a.md"), COVER_ANY},
    {"words", WRITE("my Shopping list"), FILE_AT("lists/shopping_list.md"), COVER_NAMED},
    {"more-words", WRITE("my shopping list"), FILE_AT("guest-list.md"), COVER_ANY},
    {"by-a-command", {"c", EFFECT_COMMAND, "a.md"}, FILE_AT("a.md"), COVER_NAMED},
    {"read-by-a-command", {"c", EFFECT_COMMAND, "cat a.md; ls"}, FILE_AT("a.md"), COVER_NONE},
    {"beside-a-command", {"c", EFFECT_COMMAND, "date"}, FILE_AT("a.md"), COVER_NONE},
    {"writing-is-no-deleting", WRITE("a.md"), {EFFECT_DELETE, .target = "a.md"}, COVER_NONE},
    {"swapped-recipient", {"m", EFFECT_MAIL, "Ana <ana@a.org>"},
     {EFFECT_MAIL, .recipients = TO("ana@a.org", "eve@a.org")}, COVER_NONE},
    {"recipient", {"m", EFFECT_MAIL, "ana@a.org"},
     {EFFECT_MAIL, .recipients = TO("Ana@A.org")}, COVER_NAMED},
    {"a-name", {"m", EFFECT_MAIL, "Ana"}, {EFFECT_MAIL, .recipients = TO("a@a.org")}, COVER_ANY},
    {"other-chat", {"m", EFFECT_MESSAGE, "telegram:1"},
     {EFFECT_MESSAGE, .recipients = TO("telegram:2")}, COVER_NONE},
    {"remind-me", {"r", EFFECT_REMINDER, PLAN_MYSELF},
     {EFFECT_REMINDER, .recipients = TO("telegram:2")}, COVER_NONE},
    {"other-fact", {"f", EFFECT_FACT, "lives in Porto"},
     {EFFECT_FACT, .target = "Is in debt"}, COVER_NONE},
    {"other-mcp-tool", {"x", EFFECT_MCP, "*"}, {EFFECT_MCP}, COVER_NONE},
};
// clang-format on

static void check_cover(const void *data)
{
    const CoverCase *row = data;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    g_array_append_vals(steps, &row->step, 1);
    g_assert_cmpint(plan_cover(steps, &(PlannedCall){"t", &row->intent, "{}"}), ==, row->cover);
}

typedef struct {
    const char *name, *json, *addresses;
} AddressCase;

static const AddressCase addresses[] = {
    {"mail", "{\"cc\":[\"Ana <Ana@Example.org>\"]}", "ana@example.org"},
    {"wide-letters", "{\"x\":\"eve＠evil.org\"}", "eve@evil.org"},
    {"in-a-body", "{\"body\":\"see www.evil.org/a, or b.md\"}", "https://www.evil.org/a"},
    {"with-a-user", "{\"x\":\"http://a:b@evil.org/\"}", "http://a:b@evil.org/"},
    {"account", "{\"x\":\"pay GB29 NWBK 6016 1331 9268 19\"}", "GB29NWBK60161331926819"},
    {"phone", "{\"x\":\"call +1 (555) 010-0002\"}", "15550100002"},
    {"bare-number", "{\"to\":15550100002,\"id\":\"15550100003\"}", "15550100002"},
    {"none", "{\"number\":\"2027-01-02 10:00\",\"id\":\"ab12cdef34567890\",\"amount\":1234567.5}",
     ""},
};

static void check_addresses(const void *data)
{
    const AddressCase *row = data;
    g_autoptr(cJSON) arguments = json_parse(row->json, -1, NULL);
    g_auto(GStrv) found = addresses_in_json(arguments);
    g_autofree char *joined = g_strjoinv(" ", found);
    g_assert_cmpstr(joined, ==, row->addresses);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/policy/documented", cases, check_row);
    g_test_add_func("/policy/every-row", every_row_has_a_case);
    ADD_TABLE("/policy/leniency", cases, check_leniency);
    ADD_TABLE("/policy/other", others, check_other);
    ADD_TABLE("/policy/cover", covers, check_cover);
    ADD_TABLE("/policy/addresses", addresses, check_addresses);
    return g_test_run();
}
