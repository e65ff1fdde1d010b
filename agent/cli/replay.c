/* `cronclaw replay`: how would a model handle a recorded turn? */
#include "turn/replay.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/cli.h"

#include <stdio.h>

#define MAX_TIMES 1000
#define DETAIL_BYTES 100

typedef struct {
    int count, outcomes[REPLAY_OUTCOME_COUNT];
    int64_t duration_ms;
    char *model;
} Tally;

static bool replay_once(const Replay *replay, int times, Tally *tally, GError **error)
{
    printf("%d/%d ", tally->count + 1, times);
    fflush(stdout);
    g_auto(ReplayResult) result = {0};
    if (!replay_run(replay, &result, error)) {
        puts("failed");
        return false;
    }
    tally->count++;
    tally->outcomes[result.outcome]++;
    tally->duration_ms += result.duration_ms;
    if (result.model)
        text_replace(&tally->model, result.model);
    g_autofree char *detail = text_one_line(result.detail ? result.detail : "", DETAIL_BYTES);
    printf("%-15s %5.1fs  %s\n", replay_outcome_name(result.outcome),
           (double)result.duration_ms / SECOND_MS, detail);
    return true;
}

static void print_tally(const Tally *tally, const Settings *settings)
{
    g_autofree char *model =
        text_one_line(tally->model ? tally->model : settings->engine, DETAIL_BYTES);
    printf("\n%d replay%s with %s (avg %.1fs):\n", tally->count, tally->count == 1 ? "" : "s",
           model, (double)tally->duration_ms / tally->count / SECOND_MS);
    for (ReplayOutcome outcome = 0; outcome < REPLAY_OUTCOME_COUNT; outcome++)
        if (tally->outcomes[outcome])
            printf("  %-15s %4d %3.0f%%\n", replay_outcome_name(outcome), tally->outcomes[outcome],
                   100.0 * tally->outcomes[outcome] / tally->count);
}

static char *model, *engine;
static int times = 1;
static const GOptionEntry options[] = {
    {"model", 0, 0, G_OPTION_ARG_STRING, &model, "Ask this model", "M"},
    {"engine", 0, 0, G_OPTION_ARG_STRING, &engine, "Use this engine: claude or openai", "E"},
    {"times", 0, 0, G_OPTION_ARG_INT, &times, "Replay it this often", "N"},
    {0},
};

static bool run(Home *home, char **arguments, GError **error)
{
    int64_t id = 0;
    if (!cli_parse_turn_id(*arguments, &id, error))
        return false;
    if (times < 1 || times > MAX_TIMES)
        return fail_as(error, ERROR_USAGE, "--times is %d; expected 1 to %d", times, MAX_TIMES);

    cli_choose_model(engine, model);
    if (!home_open_as_is(home, error))
        return false;
    g_autoptr(Replay) replay = replay_open(home->db, home->settings, id, error);
    if (!replay)
        return false;
    process_exit_with_children_on_signal();
    Tally tally = {0};
    while (tally.count < times && replay_once(replay, times, &tally, error))
        continue;
    if (tally.count)
        print_tally(&tally, home->settings);
    g_free(tally.model);
    return tally.count == times;
}

const CliCommand replay_cli = {"replay",
                               "ID [--model M] [--engine E] [--times N]",
                               "Put a recorded run to a model again, without running any tool",
                               run,
                               .options = options,
                               .min_arguments = 1,
                               .max_arguments = 1};
