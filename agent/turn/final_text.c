#include "turn/final_text.h"

#include "base/pattern.h"
#include "base/text.h"
#include "engines/think_filter.h"

/* A short text beside a token is the model explaining its silence. */
#define MAX_EXCUSE_CHARACTERS 300
#define TOKEN                                                                                      \
    "(?:\\b|(?<=_))(?:SKIP\\\\?_REPLY|NO\\\\?_REPLY|HEARTBEAT\\\\?_OK)(?![[:alnum:]@])|\\["        \
    "SILENT\\]"
#define OUR_TAG "(?:chat_\\w+|untrusted|tool_response)"
/* Models copy the receipts that end their earlier replies, and only the program's can be trusted.
 */
#define RECEIPTS                                                                                   \
    "(?:\\n(?:✎|🧠|⏰|➤|✉|✓) [^\\n]*+){0,12}\\n(?:[^\\n]* · /undo|(?:➤ To|✉ Sent " \
    "to) "                                                                                         \
    "[^\\n]*)$"
#define DECORATION "[^\\p{L}\\p{N}]{0,20}"

static char *without(const char *pattern, const char *text)
{
    return g_strstrip(pattern_replace(pattern, G_REGEX_DOTALL, text, ""));
}

static char *letters_of(const char *text)
{
    GString *letters = g_string_new(NULL);
    for (const char *at = text; *at && letters->len < 64; at = g_utf8_next_char(at))
        if (g_unichar_isalnum(g_utf8_get_char(at)))
            g_string_append_unichar(letters, g_unichar_tolower(g_utf8_get_char(at)));
    return g_string_free(letters, false);
}

static const char *const bare_tokens[] = {"skipreply", "noreply", "heartbeatok", NULL};

bool final_text_may_be_silence(const char *beginning)
{
    g_autofree char *letters = letters_of(beginning);
    for (const char *const *token = bare_tokens; *token; token++)
        if (g_str_has_prefix(*token, letters))
            return true;
    return g_str_has_prefix("silent", letters);
}

char *final_text(const char *raw, bool is_group)
{
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    g_autofree char *answer = think_filter_text(valid);
    g_autofree char *untagged =
        without("^(?:<" OUR_TAG "[^>]*>\\s*)+|(?:</" OUR_TAG ">\\s*){1,4}$", answer);
    g_autofree char *text = without(RECEIPTS, untagged);
    g_autofree char *letters = letters_of(text);
    if (g_strv_contains(bare_tokens, letters) ||
        g_regex_match_simple("^[[(<*_`]+silent[])>*_`.]+$", text, G_REGEX_CASELESS, 0))
        return g_strdup("");
    if (!g_regex_match_simple(TOKEN, text, 0, 0))
        return g_steal_pointer(&text);
    if (is_group)
        return g_strdup("");

    /* A token counts at either end, unless it is the subject of a sentence. */
    g_autofree char *rest =
        without("^" DECORATION "(?:" TOKEN ")(?![*_`\"']* +\\p{Ll})[*_`\"'\\])>.:]*"
                "|[*_`\"'[(<]{0,8}(?:" TOKEN ")" DECORATION "$",
                text);
    bool is_excuse = !text_is(rest, text) && g_utf8_strlen(rest, -1) <= MAX_EXCUSE_CHARACTERS;
    return is_excuse ? g_strdup("") : g_steal_pointer(&rest);
}
