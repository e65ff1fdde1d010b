/* Every cell of the table in docs/safety.md, told apart by how it behaves at each risk. */
#include "safety/policy.h"

#include "table.h"

typedef enum {
    NO,
    RUN,
    RISK,
    ASK
} Cell;

typedef struct {
    const char *name;
    Intent intent;
    CallFacts facts;
    Cell clean, tainted[3], job[3], guest; /* The arrays are by Cover: none, `*`, exact. */
} Case;

#define ONLINE(effect)                                                                             \
    {                                                                                              \
        effect, .uses_network = true                                                               \
    }
#define EXISTING(effect)                                                                           \
    {                                                                                              \
        effect, .overwrites = true                                                                 \
    }

// clang-format off
static const Case cases[] = {
    {"read",          {EFFECT_LOOK},     {0}, RUN,  {RUN, RUN,  RUN },  {RUN, RUN, RUN}, RUN},
    {"typed-url",     {EFFECT_FETCH},    {.is_typed_url = true},
                                              RUN,  {RUN, RUN,  RUN },  {NO,  NO,  RUN}, RUN},
    {"seen-link",     {EFFECT_FETCH},    {.is_seen_link = true},
                                              RISK, {NO,  RUN,  RUN },  {NO,  RUN, RUN}, NO },
    {"other-url",     {EFFECT_FETCH},    {0}, RISK, {NO,  NO,   RISK},  {NO,  NO,  RUN}, NO },
    {"reminder",      {EFFECT_REMINDER}, {0}, RISK, {NO,  RISK, RISK},  {NO,  RUN, RUN}, RUN},
    {"memory",        {EFFECT_FACT},   {0}, RISK, {NO,  RISK, RISK},  {NO,  RUN, RUN}, RUN},
    {"offline-shell", {EFFECT_COMMAND},    {0}, RISK, {NO,  ASK,  RISK},  {NO,  NO,  RUN}, NO },
    {"online-shell",  ONLINE(EFFECT_COMMAND), {0},
                                              ASK,  {NO,  NO,   ASK },  {NO,  NO,  RUN}, NO },
    {"create",        {EFFECT_WRITE},    {0}, RISK, {NO,  ASK,  ASK },  {NO,  RUN, RUN}, NO },
    {"overwrite",     EXISTING(EFFECT_WRITE), {0},
                                              RISK, {NO,  NO,   ASK },  {NO,  NO,  RUN}, NO },
    {"own-draft",     EXISTING(EFFECT_WRITE), {.is_own_draft = true},
                                              RISK, {NO,  ASK,  ASK },  {NO,  NO,  RUN}, NO },
    {"cancel",        EXISTING(EFFECT_REMINDER), {0}, RISK, {NO,  NO,   ASK },  {NO,  NO,  RUN}, RUN},
    {"mcp",           {EFFECT_MCP},      {0}, RISK, {NO,  NO,   ASK },  {NO,  NO,  RUN}, NO },
    {"send",          {EFFECT_MESSAGE},     {0}, ASK,  {NO,  NO,   ASK },  {NO,  NO,  NO }, NO },
    {"job",           {EFFECT_JOB},      {0}, ASK,  {NO,  NO,   ASK },  {NO,  NO,  NO }, NO },
    {"skill",         {EFFECT_USE_SKILL},    {0}, ASK,  {NO,  NO,   ASK },  {NO,  NO,  NO }, NO },
};
// clang-format on

static void check_cell(const Case *row, CallFacts facts, Cell cell)
{
    /* At low, medium, preapproved medium and preapproved high risk. */
    static const Verdict expected[][4] = {
        [NO] = {VERDICT_UNMANDATED, VERDICT_UNMANDATED, VERDICT_UNMANDATED, VERDICT_UNMANDATED},
        [RUN] = {VERDICT_RUN, VERDICT_RUN, VERDICT_RUN, VERDICT_RUN},
        [RISK] = {VERDICT_RUN, VERDICT_ASK, VERDICT_RUN, VERDICT_ASK_ONCE},
        [ASK] = {VERDICT_ASK_ONCE, VERDICT_ASK_ONCE, VERDICT_ASK_ONCE, VERDICT_ASK_ONCE},
    };
    static const Risk risks[] = {RISK_LOW, RISK_MEDIUM, RISK_MEDIUM, RISK_HIGH};
    Intent intent = row->intent;
    facts.intent = &intent;
    for (size_t i = 0; i < G_N_ELEMENTS(risks); i++) {
        intent.rating.risk = risks[i];
        facts.is_preapproved = i >= 2;
        g_assert_cmpint(policy_decide(&facts), ==, expected[cell][i]);
    }
    intent.rating.risk = RISK_BLOCKED;
    g_assert_cmpint(policy_decide(&facts), ==, VERDICT_BLOCKED);
}

static void check_row(const void *data)
{
    const Case *row = data;
    for (Cover cover = COVER_NONE; cover <= COVER_EXACT; cover++) {
        CallFacts clean = row->facts;
        clean.intent = &row->intent;
        clean.cover = cover;
        CallFacts tainted = clean, job = clean, guest = clean;
        tainted.is_tainted = job.is_job = guest.is_guest = true;
        check_cell(row, clean, row->clean);
        check_cell(row, tainted, row->tainted[cover]);
        check_cell(row, job, row->job[cover]);
        check_cell(row, guest, row->guest);
        job.is_tainted = guest.is_tainted = true;
        check_cell(row, job, row->job[cover]);
        check_cell(row, guest, row->guest);
        g_assert_false(policy_needs_plan(&clean));
        g_assert_cmpint(policy_needs_plan(&tainted), ==, row->tainted[COVER_NONE] == NO);
    }
}

static void outside_a_skill_asks_but_lifts_no_refusal(void)
{
    CallFacts facts = {&(Intent){EFFECT_LOOK}, .is_tainted = true, .is_outside_skill = true};
    g_assert_cmpint(policy_decide(&facts), ==, VERDICT_ASK_ONCE);
    facts.intent = &(Intent){EFFECT_WRITE};
    g_assert_cmpint(policy_decide(&facts), ==, VERDICT_UNMANDATED);
}

typedef struct {
    const char *name, *tool;
    Intent intent;
    Cover expected;
} CoverCase;

static const char steps[] = "[{\"tool\":\"write_file\",\"target\":\"*\"},"
                            "{\"tool\":\"write_file\",\"target\":\"a.md\"},"
                            "{\"tool\":\"run_shell\",\"target\":\"ls\"},"
                            "{\"tool\":\"cal__add\",\"target\":\"*\"},"
                            "{\"tool\":\"*\",\"target\":\"*\"},{\"tool\":\"web_fetch\"}]";

static const CoverCase covers[] = {
    {"exact-beats-star", "write_file", {EFFECT_WRITE, .target = "a.md"}, COVER_EXACT},
    {"star", "write_file", {EFFECT_WRITE, .target = "b.md"}, COVER_ANY},
    {"a-prefix-is-no-match", "run_shell", {EFFECT_COMMAND, .target = "ls; rm a"}, COVER_NONE},
    {"another-tools-target", "run_shell", {EFFECT_COMMAND, .target = "a.md"}, COVER_NONE},
    {"mcp-by-name", "cal__add", {EFFECT_MCP}, COVER_EXACT},
    {"star-is-no-tool", "cal__drop", {EFFECT_MCP}, COVER_NONE},
    {"missing-target", "web_fetch", {EFFECT_FETCH}, COVER_NONE},
};

static void check_cover(const void *data)
{
    const CoverCase *row = data;
    g_autoptr(cJSON) plan = json_parse(steps, -1, NULL);
    g_assert_cmpint(policy_cover(plan, row->tool, &row->intent), ==, row->expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/policy/table", cases, check_row);
    ADD_TABLE("/policy/cover", covers, check_cover);
    g_test_add_func("/policy/outside-a-skill", outside_a_skill_asks_but_lifts_no_refusal);
    return g_test_run();
}
