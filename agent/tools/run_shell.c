#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "channels/media.h"
#include "safety/shell_risk.h"
#include "skills/skills.h"
#include "tools/shared/mail_tool.h"
#include "workspace/stage.h"

#include <string.h>

#define MAX_COMMAND_BYTES (16 << 10)
#define MAX_OUTPUT_BYTES (4 << 20)
#define NOTE_TOKENS 80
#define MAX_HOSTS 10
#define MAX_EARLIER_FILES 20

static char *normalize_target(G_GNUC_UNUSED const ToolContext *context, const char *target)
{
    g_autofree char *command = g_strstrip(g_strdup(target));
    return *command ? g_steal_pointer(&command) : NULL;
}

static bool inspect_hosts(const cJSON *typed, Intent *intent, GError **error)
{
    if (cJSON_GetArraySize(typed) > MAX_HOSTS)
        return fail(error, "a command can have at most %d hosts", MAX_HOSTS);
    g_autoptr(GStrvBuilder) hosts = g_strv_builder_new();
    JSON_EACH (item, typed) {
        g_autofree char *host = cJSON_IsString(item) ? gate_host(item->valuestring) : NULL;
        if (!host)
            return fail(error, "hosts takes exact names, such as pypi.org or nas.local:8080");
        g_strv_builder_add(hosts, host);
    }
    if (!json_first(typed))
        return true;
    intent->hosts = g_strv_builder_end(hosts);
    intent->uses_network = true;
    g_autofree char *names = g_strjoinv(", ", intent->hosts);
    g_autofree char *block = intent->preview, *shown = text_as_markdown(names);
    intent->preview = g_strdup_printf("%s\nIt can exchange data with %s.", block, shown);
    g_free(intent->grant);
    intent->grant = g_strconcat("commands that reach ", names, NULL);
    rating_raise(&intent->rating, RISK_HIGH, "uses the network");
    return true;
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    const char *command = intent->target =
        normalize_target(context, argument_text(context, "command"));
    if (!command)
        return fail(error, "command is empty");
    if (strlen(command) > MAX_COMMAND_BYTES)
        return fail_as(error, ERROR_TOO_BIG, "a command can have at most %d KiB; write a script",
                       MAX_COMMAND_BYTES >> 10);
    g_autofree char *revealed = text_reveal(command);
    g_autofree char *start = text_one_line(revealed, 80);
    intent->summary = g_strconcat("run ", start, NULL);
    intent->question = g_strdup("run this command");
    intent->preview = text_as_code_block(revealed, "sh");
    if (!text_is(revealed, command))
        rating_raise(&intent->rating, RISK_HIGH, "holds invisible characters");
    intent->is_staged = stage_has_overlay(context->settings);
    shell_rate(command, intent);
    return inspect_hosts(json_get(context->arguments, "hosts"), intent, error);
}

static void add_received(const ToolContext *context, const Message *message, GHashTable *files)
{
    g_autofree char *name = message && message->media_ref ? media_name(message) : NULL;
    char *file = name && !g_hash_table_contains(files, name)
                     ? media_fetch(context->db, context->settings, message, NULL)
                     : NULL;
    if (file)
        g_hash_table_insert(files, g_steal_pointer(&name), file);
}

/* The chat's files that the command names or that came with the request, and for the sake of
 * scripts the latest that are at hand. */
static void add_chat_files(const ToolContext *context, const char *command, GStrvBuilder *pairs)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) words = g_regex_split_simple("(media/[0-9]+\\.[a-z0-9]+)", command, 0, 0);
    for (char **word = words; *word; word++) {
        g_autoptr(Message) named = media_find(context->db, context->chat->id, *word);
        add_received(context, named, files);
    }
    g_autoptr(GPtrArray) asked = messages_of_turn(context->db, context->turn->id);
    for (guint i = 0; i < asked->len; i++)
        add_received(context, asked->pdata[i], files);
    g_autoptr(GPtrArray) saved = messages_with_media_before(context->db, NEVER);
    for (guint i = saved->len; i-- > 0 && g_hash_table_size(files) < MAX_EARLIER_FILES;)
        if (((const Message *)saved->pdata[i])->chat_id == context->chat->id)
            add_received(context, saved->pdata[i], files);

    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *name, *file; g_hash_table_iter_next(&each, &name, &file);)
        g_strv_builder_add_many(pairs, file, name, NULL);
}

/* A command with the network gets no attachments, so that mail leaves only as mail or as a file. */
static bool run_with_files(const ToolContext *context, const SandboxJob *job, SandboxResult *ran,
                           GError **error)
{
    const Intent *intent = context->intent;
    g_autofree char *key = text_random_hex(12);
    /* What a kill leaves there is swept up. */
    g_autofree char *copies = g_build_filename(context->settings->state, "outgoing", key, NULL);
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    add_chat_files(context, intent->target, pairs);
    bool has_all =
        intent->hosts || mail_tool_fetch_named(context, intent->target, copies, pairs, error);
    g_auto(GStrv) received = g_strv_builder_end(pairs);
    bool has_run =
        has_all && stage_run(context->settings, context->call_id, job, received, ran, error);
    file_remove_tree(copies, NULL);
    return has_run;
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
    g_autoptr(GBytes) bytes = g_bytes_new_static(output->str, output->len);
    g_autofree char *raw = encoding_decode(bytes, NULL, NULL);
    if (!raw)
        return g_strdup_printf("(%zu bytes of binary output)", output->len);
    g_autofree char *text = secret_hide(raw); /* Before a cut can split a key. */
    if (!*g_strchomp(text))
        return g_strdup("(no output)");
    return both_ends(text, MAX(context->result_tokens, 2 * NOTE_TOKENS) - NOTE_TOKENS);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_auto(GStrv) skills = skills_for_sandbox(context->db, context->settings, context->turn->id);
    const char *const *hosts = (const char *const *)context->intent->hosts;
    g_auto(GStrv) keys =
        skills_environment(context->db, context->settings, context->turn->id, hosts);
    /* With no hosts the gate lets nothing through, but can tell the model what was tried. */
    GateRules gate = {context->intent->hosts ? context->intent->hosts : (char *[]){NULL},
                      context->settings->fetch_allow_hosts};
    SandboxJob job = {(const char *const[]){"bash", "-c", "--", context->intent->target, NULL},
                      .max_output_bytes = MAX_OUTPUT_BYTES, .read_only = skills, .gate = &gate,
                      .variables = keys};
    g_auto(SandboxResult) ran = {0};
    if (!run_with_files(context, &job, &ran, error))
        return false;
    if (ran.process->output->len > 0 || ran.refusals)
        result->taint = g_strdup("a command's output");
    g_autofree char *output = shown_output(context, ran.process->output);
    GString *text = g_string_new(output);
    result->is_error = ran.stopped || ran.process->status != 0;
    if (ran.refusals) {
        g_autofree char *refusals = text_one_line(g_strdelimit(ran.refusals, "\n", ';'), 200);
        g_string_append_printf(text, "\n[network: %s]", refusals);
    }
    g_autofree char *withheld =
        hosts || result->is_error
            ? skills_describe_withheld(context->db, context->settings, context->turn->id, hosts)
            : NULL;
    if (withheld)
        g_string_append_printf(text, "\n%s", withheld);
    if (ran.stopped)
        g_string_append_printf(text, "\n[stopped: %s; no file was changed]", ran.stopped);
    else if (result->is_error)
        g_string_append_printf(text, "\n[exit status %d]", ran.process->status);
    result->text = g_string_free(text, false);
    return true;
}

const Tool run_shell_tool = {
    .name = "run_shell",
    .description = "Run bash in the workspace.",
    .planner_hint = "to compute or run a program. Target: the command if typed, else each file to "
                    "change, else *.",
    .parameters = (const ToolParameter[]){{"command", "string", true},
                                          {"hosts", "array", false,
                                           "Else offline. pip: pypi.org, files.pythonhosted.org"},
                                          {0}},
    .target_parameter = "command",
    .changes_workspace = true,
    .effect = EFFECT_COMMAND,
    .daily_budget = 200,
    .job = {true, "command", .is_whole_call = true, .words = "run"},
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
