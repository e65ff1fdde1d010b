/* /always: lists and revokes what "always" has allowed in this chat. */
#include "base/text.h"
#include "inbox/commands/command.h"
#include "store/trust.h"

#include <string.h>

/* A key is a tool's name, a colon, and words for the owner. */
static char *describe(Db *db, const char *key)
{
    const char *colon = strstr(key, ": ");
    g_autofree char *named = chats_label_keys(db, colon ? colon + strlen(": ") : key);
    g_autofree char *line = text_one_line(named, 300);
    return text_as_markdown(line);
}

static char *list(Db *db, GStrv keys)
{
    if (!*keys)
        return g_strdup("You have not answered any question here with \"always\".");
    GString *text = g_string_new("I do not ask before:\n");
    for (guint i = 0; keys[i]; i++) {
        g_autofree char *line = describe(db, keys[i]);
        g_string_append_printf(text, "\n%u. %s", i + 1, line);
    }
    g_string_append(text,
                    "\n\n/always revoke 1 takes back the first, and /always revoke all every one.");
    return g_string_free(text, false);
}

static char *run(const CommandCall *call, GError **error)
{
    g_auto(GStrv) keys = always_list(call->db, call->chat->id);
    if (!*call->argument || !*keys)
        return list(call->db, keys);
    g_autofree char *lower = g_ascii_strdown(call->argument, -1);
    g_auto(GStrv) words = g_regex_split_simple("^revoke\\s+#?", lower, 0, 0);
    guint64 number = 0;
    guint count = g_strv_length(keys);
    if (!words[1] || (!text_is(words[1], "all") &&
                      !g_ascii_string_to_unsigned(words[1], 10, 1, count, &number, NULL))) {
        fail(error, "Say /always revoke and a number from 1 to %u, or all.", count);
        return NULL;
    }
    for (guint i = 0; i < count; i++)
        if (!number || number == i + 1)
            always_remove(call->db, call->chat->id, keys[i]);
    g_autofree char *revoked = describe(call->db, number ? keys[number - 1] : "all of them");
    return g_strdup_printf("Revoked: %s. I will ask again.", revoked);
}

const Command always_command = {"always", "[revoke n|all]", "List or revoke what I do unasked", run,
                                .way_back = "Answer \"always\" when I next ask."};
