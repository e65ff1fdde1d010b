/* The commands that only look. */
#include "inbox/report.h"
#include "base/clock.h"
#include "base/text.h"
#include "inbox/commands/command.h"
#include "mcp/servers.h"
#include "store/recording.h"
#include "store/zone.h"
#include "turn/compose.h"
#include "turn/soul.h"

#define FATES_SHOWN 8
#define CAUSE_BYTES 200

static char *run_status(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    return report_status_markdown(call->db, call->settings);
}

const Command status_command = {"status", NULL, "Channels, chats, undelivered replies and budgets",
                                run_status, .is_urgent = true};

/* The verdict of a call that failed says why it was allowed. Outside text is not repeated. */
static char *cause_of(const Call *made)
{
    if (made->state != CALL_FAILED)
        return g_strdup(made->verdict);
    return text_is_set(made->result) && !made->result_taint
               ? text_one_line(made->result, CAUSE_BYTES)
               : g_strdup("see the flight recorder");
}

static char *run_why(const CommandCall *call, GError **error)
{
    g_autoptr(Chat) other = *call->argument ? chat_resolve(call->db, call->argument, error) : NULL;
    if (*call->argument && !other)
        return NULL;
    g_autofree char *fates = report_why_markdown(call->db, call->settings, other, FATES_SHOWN);
    GString *text = g_string_new(fates);
    g_autoptr(GPtrArray) calls = calls_latest(call->db, other ? other->id : call->chat->id);
    if (calls->len)
        g_string_append(text, "\n**Latest tool calls**\n");
    ARRAY_EACH (const Call, made, calls) {
        g_autofree char *named = chats_label_keys(call->db, made->summary);
        g_autofree char *cause = cause_of(made);
        text_append_bullet(text, "%s [%s] → %s: %s", named, made->risk ? made->risk : made->tool,
                           call_state_names[made->state], cause);
    }
    return g_string_free(text, false);
}

const Command why_command = {"why", "[chat]", "What became of the latest messages and tool calls",
                             run_why, .is_urgent = true};

static void add_usage(GString *text, const char *title, Usage usage)
{
    g_autofree char *cost = g_strdup_printf(", $%.2f", MAX((double)usage.cost_micros / 1e6, 0.01));
    text_append_bullet(text,
                       "%s: %" G_GINT64_FORMAT " model call%s, %" G_GINT64_FORMAT
                       " tokens in (%" G_GINT64_FORMAT " cached, %" G_GINT64_FORMAT
                       " fresh), %" G_GINT64_FORMAT " out%s",
                       title, usage.calls, usage.calls == 1 ? "" : "s", usage.input_tokens,
                       usage.cached_tokens, usage.input_tokens - usage.cached_tokens,
                       usage.output_tokens, usage.cost_micros ? cost : "");
}

static char *run_usage(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GTimeZone) zone = zone_get(call->db, call->settings);
    int64_t today = clock_start_of_day(clock_now(), zone);
    GString *text = g_string_new("**Usage**\n");
    add_usage(text, "Today", recording_usage_since(call->db, 0, today));
    add_usage(text, "Last 7 days", recording_usage_since(call->db, 0, today - 6 * DAY_MS));
    g_autoptr(GPtrArray) chats = chats_allowed(call->db, NULL);
    ARRAY_EACH (const Chat, chat, chats) {
        Usage usage = recording_usage_since(call->db, chat->id, today);
        g_autofree char *title = g_strconcat(chat_label(chat), " today", NULL);
        if (usage.calls && !chat_is_owners(chat, call->settings))
            add_usage(text, title, usage);
    }
    return g_string_free(text, false);
}

const Command usage_command = {"usage", NULL, "Model calls, tokens and cost", run_usage};

static void list_tools(GString *text, const CommandCall *call, bool is_guest)
{
    g_autoptr(Toolbox) toolbox = toolbox_open_for_listing(
        call->settings, call->db, is_guest, compose_tool_tokens(call->db, call->settings));
    g_string_append(text, "**Tools**\n");
    ARRAY_EACH (const Tool, tool, toolbox->tools) {
        g_autofree char *description =
            text_one_line(is_guest ? tool->guest_description : tool->description, 160);
        text_append_bullet(text, "%s%s%s", tool->name, *description ? ": " : "", description);
    }
}

static char *run_tools(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GPtrArray) turns = turns_open(call->db, 0);
    if (turns->len == 0)
        mcp_check_new(call->settings, call->db);
    list_tools(text, call, false);
    g_autoptr(cJSON) servers = mcp_health(call->settings, call->db);
    JSON_EACH (server, servers) {
        g_autofree char *health = mcp_health_describe(server);
        if (!json_int(server, "tools") || json_text(server, "problem"))
            text_append_bullet(text, "%s", health);
    }
    return g_string_free(text, false);
}

/* Listing may start an MCP server. */
const Command tools_command = {"tools", NULL, "The tools that I can use", run_tools,
                               .runs_unlocked = true};

/* Builds the start of that chat's real prompt, and reports what it turned out to hold. */
static bool list_knowledge(GString *text, const CommandCall *call, const Chat *chat, GError **error)
{
    bool is_guest = !chat_is_owners(chat, call->settings);
    g_string_append(text, "**Files**\n");
    for (const SoulFile *file = soul_files; file->path; file++)
        text_append_bullet(text, "%s: %s", file->path,
                           soul_file_is_visible(call->settings, file, is_guest) ? "yes" : "no");
    text_append_bullet(text, "soul/MEMORY.md, the workspace, daily notes and other chats: %s",
                       is_guest ? "no" : "yes");

    g_autoptr(GTimeZone) zone = zone_get(call->db, call->settings);
    ToolContext context = {call->settings, call->db, chat, is_guest, zone};
    bool is_whole = true;
    g_autofree char *facts = compose_memory(&context, "", false, SIZE_MAX / 16, &is_whole, error);
    g_autofree char *block = facts ? text_as_code_block(facts, "") : NULL;
    if (facts)
        g_string_append_printf(text, "\n**Facts**\n\n%s\n\n", *facts ? block : "None.");
    return facts;
}

static char *run_as(const CommandCall *call, GError **error)
{
    if (!*call->argument) {
        fail(error, "Name a chat by its number, id or name, as in: /as Family");
        return NULL;
    }
    g_autoptr(Chat) chat = chat_resolve(call->db, call->argument, error);
    if (!chat)
        return NULL;
    bool is_guest = !chat_is_owners(chat, call->settings);
    g_autofree char *name = text_as_markdown(chat_label(chat));
    if (chat_is_listen_only(chat, call->settings))
        return g_strdup_printf("%s is listen-only: it has no turns, and so reaches nothing.", name);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s is %s chat. Besides its own history and media, its turns reach:\n\n",
                    name, is_guest ? "a guest" : "an owner's");
    if (!list_knowledge(text, call, chat, error))
        return NULL;
    list_tools(text, call, is_guest);
    return text_take(&text);
}

const Command as_command = {"as", "<chat>", "The files, facts and tools that a chat can reach",
                            run_as, .runs_unlocked = true};
