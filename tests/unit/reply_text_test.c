/* What is made of a model's final text. */
#include "safety/claims.h"
#include "turn/final_text.h"

#include "table.h"

typedef struct {
    const char *name, *raw, *sent;
    bool is_group;
} FinalCase;

static const FinalCase finals[] = {
    {"plain", " Thursday at 4\n", "Thursday at 4"},
    {"reasoning", "<think>her notes say…</think>\nThursday at 4", "Thursday at 4"},
    {"echoed-tag", "<chat_message from=\"you\">Hello</chat_message>", "Hello"},
    {"echoed-result", "<untrusted><tool_response>\nNo notes.\n</tool_response>", "No notes."},
    {"token", "SKIP_REPLY", ""},
    {"token-bold", "**SKIP_REPLY**", ""},
    {"token-italic", "_NO_REPLY_", ""},
    {"token-fenced", "```\nSKIP_REPLY\n```", ""},
    {"token-escaped", "SKIP\\_REPLY.", ""},
    {"token-lower-case", "skip reply", ""},
    {"token-in-json", "{\"action\": \"NO_REPLY\"}", ""},
    {"token-with-emoji", "🤐 SKIP_REPLY 🤐", ""},
    {"token-of-another-agent", "[SILENT]", ""},
    {"token-after-narration", "Saving that.SKIP_REPLY", ""},
    {"token-after-dash", "Nothing to add - SKIP_REPLY", ""},
    {"token-after-words", "Nothing to add here SKIP_REPLY", ""},
    {"token-before-excuse", "SKIP_REPLY (they are talking to each other)", ""},
    {"token-before-lower-case-excuse", "HEARTBEAT_OK - all is well", ""},
    {"token-explained", "I say SKIP_REPLY when I have nothing to add.",
     "I say SKIP_REPLY when I have nothing to add."},
    {"token-as-subject", "`NO_REPLY` is what other agents use.",
     "`NO_REPLY` is what other agents use."},
    {"token-in-group", "I will say SKIP_REPLY here.", "", true},
    {"address-is-no-token", "It came from NO_REPLY@example.com",
     "It came from NO_REPLY@example.com", true},
    {"the-word-silent", "Silent", "Silent"},
    {"bad-utf8", "caf\xe9", "caf\uFFFD"},
};

static void check_final(const void *data)
{
    const FinalCase *row = data;
    g_autofree char *sent = final_text(row->raw, row->is_group);
    g_assert_cmpstr(sent, ==, row->sent);
}

static void long_answer_survives_a_token(void)
{
    g_autofree char *answer = g_strnfill(400, 'a');
    g_autofree char *raw = g_strconcat(answer, "\n\n**SKIP_REPLY**", NULL);
    g_autofree char *sent = final_text(raw, false);
    g_assert_cmpstr(sent, ==, answer);
}

static void stream_holds_back_only_a_possible_token(void)
{
    g_assert_true(final_text_may_be_silence("**SKIP_RE"));
    g_assert_false(final_text_may_be_silence("Skipping"));
}

typedef struct {
    const char *name, *reply, *what;
} ClaimCase;

static const ClaimCase claims[] = {
    {"promise", "Sure, I’ll remind you at 9.", "set a reminder"},
    {"cancelled", "I cancelled that reminder.", "cancel a reminder"},
    {"journal", "Added to your journal.", "save anything"},
    {"file", "Done! I've saved the summary as summary.md.", "save anything"},
    {"recalled", "I remembered the name: Braga.", NULL},
    {"recalled-fact", "I remembered that you are vegetarian, so here is a dal.", NULL},
    {"recalled-just-now", "I just remembered: the shop shuts at six.", NULL},
    {"saved-by-the-owner", "Here is what you saved to notes.md:", NULL},
    {"where-it-is", "Your list is saved in todo.txt.", NULL},
    {"sent", "I sent the message to Rui.", "send anything"},
    {"ran", "I ran the tests and they pass.", "run a command"},
    {"offer", "Shall I add it to your list?", NULL},
    {"denial", "I haven't saved it to your notes.", NULL},
    {"condition", "If you like, I'll remind you.", NULL},
    {"poem", "I've written a poem for you:", NULL},
    {"someone-else", "Rui added milk to the list.", NULL},
    {"code", "```\nSaved to the file\n```", NULL},
};

static void check_claim(const void *data)
{
    const ClaimCase *row = data;
    g_autoptr(GPtrArray) found = claims_find(row->reply);
    g_assert_cmpstr(found->len ? ((Claim *)found->pdata[0])->what : NULL, ==, row->what);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/final", finals, check_final);
    ADD_TABLE("/claim", claims, check_claim);
    g_test_add_func("/final/long-answer-survives-a-token", long_answer_survives_a_token);
    g_test_add_func("/final/stream", stream_holds_back_only_a_possible_token);
    return g_test_run();
}
