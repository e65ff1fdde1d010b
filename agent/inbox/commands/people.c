/* /people, /allow and /disallow. */
#include "base/text.h"
#include "inbox/access.h"
#include "inbox/commands/command.h"

#define MAX_LISTED 30

static void add_list(GString *text, const char *title, const cJSON *chats)
{
    int count = 0;
    JSON_EACH (chat, chats) {
        if (count++ == 0)
            g_string_append_printf(text, "\n**%s**\n", title);
        const char *name = json_text(chat, "name"), *role = json_text(chat, "role");
        const char *key = json_text(chat, "key");
        bool is_number = g_ascii_isdigit(*key) && !json_bool(chat, "is_group");
        if (count <= MAX_LISTED || role)
            text_append_bullet(text, "%s%s%s%s%s%s", name ? name : "", name ? ", " : "",
                               is_number ? "+" : "", chat_bare_id(key), role ? ": " : "",
                               role ? role : "");
    }
    if (count > MAX_LISTED && !json_text(json_first(chats), "role"))
        text_append_bullet(text, "and %d more, on the dashboard", count - MAX_LISTED);
}

static char *run_people(const CommandCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(cJSON) report = access_report(call->db, call->settings);
    GString *text = g_string_new(NULL);
    add_list(text, "Allowed", json_get(report, "allowed"));
    add_list(text, "Other groups", json_get(report, "groups"));
    add_list(text, "Wrote, and got no reply", json_get(report, "knocked"));
    g_string_append(text, "\n/allow and /disallow take a number, an id or a group's name.");
    return g_string_free(text, false);
}

const Command people_command = {"people", NULL, "Who may write, your groups, and who has tried",
                                run_people};

static char *change(const CommandCall *call, const char *typed, Access access, GError **error)
{
    if (*typed)
        return access_set(call->db, call->settings, call->chat, typed, access, error);
    fail(error, "Say who, as in: /allow +351 912 345 678, or /allow Family listen-only. /people "
                "lists them.");
    return NULL;
}

static char *run_allow(const CommandCall *call, GError **error)
{
    g_auto(GStrv) around =
        g_regex_split_simple("(?:^|,?\\s+)(?:as )?(?:(?:listen|read)\\W?only(?:\\s+|$)|listen$)",
                             call->argument, G_REGEX_CASELESS, 0);
    g_autofree char *typed = g_strstrip(g_strjoinv(" ", around));
    return change(call, typed, text_is(typed, call->argument) ? ACCESS_GUEST : ACCESS_LISTEN,
                  error);
}

const Command allow_command = {
    "allow",   "<who> [listen-only]", "Let a person or a group write to me",
    run_allow, .runs_unlocked = true, .way_back = "/disallow does."};

static char *run_disallow(const CommandCall *call, GError **error)
{
    return change(call, call->argument, ACCESS_NONE, error);
}

const Command disallow_command = {"disallow",
                                  "<who>",
                                  "Stop reading and answering them",
                                  run_disallow,
                                  .runs_unlocked = true,
                                  .way_back = "/allow does."};
