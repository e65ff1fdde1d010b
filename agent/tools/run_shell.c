#include "base/text.h"
#include "safety/shell_risk.h"
#include "skills/skills.h"
#include "tools/tool.h"
#include "workspace/sandbox/sandbox.h"

#include <string.h>

#define MAX_COMMAND_BYTES (16 << 10)
#define MAX_OUTPUT_BYTES (4 << 20)
#define NOTE_TOKENS 80

static char *normalize_target(G_GNUC_UNUSED const ToolContext *context, const char *target)
{
    g_autofree char *command = g_strstrip(g_strdup(target));
    return *command ? g_steal_pointer(&command) : NULL;
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    const char *command = intent->target =
        normalize_target(context, json_text(arguments, "command"));
    if (!command)
        return fail(error, "command is empty");
    if (strlen(command) > MAX_COMMAND_BYTES)
        return fail_as(error, ERROR_TOO_BIG, "a command can have at most %d KiB; write a script",
                       MAX_COMMAND_BYTES >> 10);
    g_autofree char *revealed = text_reveal(command);
    g_autofree char *start = text_one_line(revealed, 80);
    intent->summary = g_strconcat("run ", start, NULL);
    intent->preview = text_as_code_block(revealed, "sh");
    if (!text_is(revealed, command))
        rating_raise(&intent->rating, RISK_HIGH, "holds invisible characters");
    shell_rate(command, intent);
    return true;
}

/* Errors and totals come last, so a long output keeps both of its ends. */
static char *both_ends(const char *text, size_t max_tokens)
{
    if (text_tokens(text) <= max_tokens)
        return g_strdup(text);
    g_autofree char *backwards = g_utf8_strreverse(text, -1);
    g_autofree char *head = text_clip_tokens(text, max_tokens / 2);
    g_autofree char *clipped = text_clip_tokens(backwards, max_tokens / 2);
    g_autofree char *tail = g_utf8_strreverse(clipped, -1);
    return g_strdup_printf("%s\n[the middle of %zu bytes is left out]\n%s", head, strlen(text),
                           tail);
}

static char *shown_output(const ToolContext *context, const GString *output)
{
    if (memchr(output->str, '\0', output->len))
        return g_strdup_printf("(%zu bytes of binary output)", output->len);
    g_autofree char *text = text_from_bytes(output->str, output->len);
    if (!*g_strchomp(text))
        return g_strdup("(no output)");
    return both_ends(text, MAX(context->result_tokens, 2 * NOTE_TOKENS) - NOTE_TOKENS);
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                G_GNUC_UNUSED const cJSON *arguments, const Intent *intent, ToolResult *result,
                GError **error)
{
    g_auto(GStrv) skills = skills_for_sandbox(context->db, context->settings, context->turn->id);
    SandboxJob job = {(const char *const[]){"bash", "-c", "--", intent->target, NULL},
                      .sees_workspace = true, .uses_network = intent->uses_network,
                      .max_output_bytes = MAX_OUTPUT_BYTES, .read_only = skills};
    g_auto(SandboxResult) ran = {0};
    if (!sandbox_run(context->settings, &job, &ran, error))
        return false;
    if (ran.process->output->len > 0)
        result->taint = g_strdup("a command's output");
    g_autofree char *output = shown_output(context, ran.process->output);
    result->is_error = ran.stopped || ran.process->status != 0;
    if (ran.stopped)
        result->text = g_strdup_printf("%s\n[stopped: %s]", output, ran.stopped);
    else if (result->is_error)
        result->text = g_strdup_printf("%s\n[exit status %d]", output, ran.process->status);
    else
        result->text = g_steal_pointer(&output);
    return true;
}

const Tool run_shell_tool = {
    .name = "run_shell",
    .description = "Run bash in the sandboxed workspace.",
    .planner_hint = "to run a command, or compute over files. Target: the command.",
    .parameters = (const ToolParameter[]){{"command", "string", true}, {0}},
    .target_parameter = "command",
    .changes_workspace = true,
    .effect = EFFECT_COMMAND,
    .daily_budget = 30,
    .job = {true, "command", .is_whole_call = true},
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
