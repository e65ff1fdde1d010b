#include "safety/claims.h"

#include "base/text.h"

#include <string.h>

#define MAX_SENTENCE_BYTES 400
#define BY(effect) (1U << EFFECT_##effect)
/* "I have added", or a sentence that opens with "Added". */
#define DID(verbs)                                                                                 \
    "(?:^\\W*(?:(?:done|ok|okay|sure)\\W+)?|\\bi(?:'ve| have)? (?:just |now )?)(?:" verbs ")\\b"
#define FILE_NAME "\\w\\.(?:md|txt|csv|json|html|py|sh|js|ya?ml|log)\\b"

/* Matched against folded text: lower case, without accents. */
// clang-format off
static const Claim claims[] = {
    {"set a reminder", BY(REMINDER) | BY(JOB),
     "\\bi(?:'ll| will) (?:remind|ping) you\\b"
     "|\\breminder (?:is |has been )?(?:set|created|scheduled)\\b"
     "|" DID("set|created|scheduled|added") ".{0,30}\\b(?:reminder|alarm)\\b"},
    {"cancel a reminder", BY(REMINDER) | BY(JOB),
     DID("cancell?ed|deleted|removed") ".{0,30}\\breminder\\b"
     "|\\breminder (?:has been )?cancell?ed\\b"},
    {"save anything", BY(WRITE) | BY(COMMAND) | BY(FACT) | BY(EVENT) | BY(SAVE_SKILL),
     DID("saved|added|appended|wrote|written|logged|removed")
         ".{0,80}\\b(?:to|in|into|from) (?:your|the) (?:\\w+ )?(?:list|journal|notes|file|memory)\\b"
     "|" DID("saved|created|wrote|written|updated|appended|added|deleted|renamed")
         ".{0,80}" FILE_NAME
     "|(?:\\bfile|" FILE_NAME ") has been (?:saved|created|written|updated|deleted)\\b"
     "|\\bi(?:'ll| will) remember (?:that|this|it)\\b"},
    {"send anything", BY(MESSAGE) | BY(MAIL),
     DID("sent|forwarded") ".{0,40}\\b(?:message|file|e-?mail|it to)\\b"
     "|" DID("messaged|texted|emailed")
     "|^\\W*(?:message|file) sent\\b"},
    {"run a command", BY(COMMAND),
     DID("ran|executed") " (?:the|that|your) (?:command|script|tests?)\\b"},
};
// clang-format on

static bool is_hedged(const char *sentence)
{
    return g_regex_match_simple(
        "\\?|^\\s*[>\"“]|\\b(?:not|never|no|if|once|already|earlier)\\b|n't\\b", sentence, 0, 0);
}

GPtrArray *claims_find(const char *reply)
{
    GPtrArray *found = g_ptr_array_new();
    g_autofree char *folded = text_fold(reply);
    g_autoptr(GString) text = g_string_new(folded);
    g_string_replace(text, "’", "'", 0);
    /* As bytes, or the rest of the text is validated again after every sentence. */
    g_auto(GStrv) sentences =
        g_regex_split_simple("(?s:```.*?```)|(?<=[.!?])[ \\t-\\r]+|\\n", text->str, G_REGEX_RAW, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(claims[i].pattern, 0, 0, NULL);
        for (char **sentence = sentences; *sentence; sentence++) {
            if (strlen(*sentence) <= MAX_SENTENCE_BYTES &&
                g_regex_match(pattern, *sentence, 0, NULL) && !is_hedged(*sentence)) {
                g_ptr_array_add(found, (Claim *)&claims[i]);
                break;
            }
        }
    }
    return found;
}
