#include "inbox/answer_words.h"

#include "base/pattern.h"
#include "base/settings.h"
#include "base/text.h"
#include "schedule/time_words.h"

#include <string.h>

#define MAX_ANSWER_BYTES 80
#define MAX_SHORT_COLUMNS 16

/* English, Portuguese, Spanish, French, German, Italian, Dutch, Indonesian and Malay, Filipino,
 * Turkish, Russian, Hindi and Urdu, Bengali, Marathi, Tamil, Telugu, Arabic, Swahili, Hausa,
 * Yoruba, Zulu, Afrikaans, Vietnamese, Thai, Japanese and Chinese, also as typed in Latin letters.
 * A word that means yes in one and no in another, such as "na" or "ne", is in neither list. */
// clang-format off
static const char yes_words[] =
    "y|yes|yess|yesss|yeah|yea|yep|yup|ok|okay|okey|k|sure|go|go ahead|go on|go for it|do it|send"
    "|send it|approve|approved|allow|fine|alright|all right|of course|sounds good|looks good"
    "|please do|sim|claro|pode|pode ser|beleza|certo|manda|sí|vale|dale|de acuerdo|adelante|listo"
    "|oui|ouais|d accord|vas y|ja|jawohl|klar|gerne|mach das|va bene|d accordo|prima|ya|iya|yaa|oke"
    "|boleh|baik|setuju|oo|opo|sige|evet|tamam|olur|да|ага|давай|хорошо|конечно|ок|haan|han|haa|ha"
    "|ji|ji haan|theek hai|thik hai|हाँ|हां|जी|जी हाँ|ठीक है|हो|होय|ہاں|جی|جی ہاں|ٹھیک ہے|হ্যাঁ|জি|ঠিক আছে"
    "|ஆம்|ஆமா|சரி|అవును|సరే|نعم|أيوه|ايوة|اه|تمام|حسنا|موافق|اوك|aywa|naam|ndiyo|ndio|sawa|beeni"
    "|bẹ́ẹ̀ni|yebo|vâng|có|được|ใช่|ตกลง|はい|是|是的|好|好的|可以|👍|👌|✅|✔";
static const char no_words[] =
    "n|no|noo|nooo|nope|nah|don t|do not|deny|reject|cancel|stop|never mind|nevermind|no way|não"
    "|cancela|cancelar|non|annule|nein|nee|annulla|tidak|nggak|gak|enggak|jangan|tak|hindi|huwag"
    "|ayoko|hayır|hayir|yok|iptal|нет|не надо|отмена|nahi|nahin|mat karo|नहीं|ना|नाही|नको|نہیں|না"
    "|இல்லை|வேண்டாம்|కాదు|వద్దు|لا|كلا|hapana|a a|rara|không|ไม่|ไม่ใช่|いいえ|不|不要|不是|👎|❌";
static const char always_words[] =
    "always|always allow|sempre|siempre|toujours|immer|altijd|selalu|palagi|her zaman|всегда"
    "|hamesha|हमेशा|ہمیشہ|دائما";
static const char later_words[] =
    "later|not now|depois|luego|plus tard|später|dopo|nanti|mamaya|sonra|позже|baad mein|बाद में|لاحقا";
static const char undo_words[] =
    "undo|undo that|undo it|undo this|revert that|take that back|desfaz|desfaz isso|desfazer|deshaz"
    "|deshaz eso|deshazlo|deshacer|annule ça|rückgängig|mach das rückgängig|geri al|отмени это|撤销";
static const char stop_words[] =
    "stop|stop it|stop that|abort|pare|parar|arrête|stopp|basta|berhenti|стоп|停止";
static const char polite_words[] =
    "please|pls|thanks|thank you|por favor|obrigado|obrigada|gracias|merci|bitte|danke|grazie"
    "|terima kasih|po|salamat|lütfen|спасибо|пожалуйста|شكرا";
// clang-format on

static char *simplify(const char *text)
{
    g_autofree char *folded = text_fold(text);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_variant = (character >= 0x1F3FB && character <= 0x1F3FF) || character == 0xFE0F;
        /* Neither "ok?" nor "-1" agrees. */
        bool is_sign = g_unichar_ispunct(character) &&
                       g_unichar_type(character) != G_UNICODE_OTHER_SYMBOL &&
                       !g_utf8_strchr("?؟-|", -1, character);
        g_string_append_unichar(kept, is_sign || is_variant ? ' ' : character);
    }
    return text_one_line(kept->str, kept->len);
}

/* One or more of the words, perhaps after a yes and before a thank-you. */
static bool consists_of(const char *simple, const char *opening, const char *words)
{
    g_autofree char *folded_words = simplify(words);
    g_autofree char *polite = simplify(polite_words);
    g_autofree char *pattern =
        g_strdup_printf("^%s(?:(?:%s)(?: |$|(?=👍)))+(?:%s)?$", opening, folded_words, polite);
    return g_regex_match_simple(pattern, simple, 0, 0);
}

const char *answer_choice(const char *text, const char *choices)
{
    if (strlen(text) > MAX_ANSWER_BYTES)
        return NULL;
    g_autofree char *simple = simplify(text);
    g_auto(GStrv) offered = g_strsplit(choices, " ", -1);
    guint64 number = 0;
    if (offered[1] &&
        g_ascii_string_to_unsigned(simple, 10, 1, g_strv_length(offered), &number, NULL))
        text_replace(&simple, offered[number - 1]);
    if (consists_of(simple, "", no_words))
        return "no";
    if (consists_of(simple, "", yes_words))
        return "yes";
    if (consists_of(simple, "(?:yes )?", always_words))
        return settings_lists(offered, "always") ? "always" : "yes";
    if (consists_of(simple, "", later_words))
        return settings_lists(offered, "later") ? "later" : "no";
    return NULL;
}

char *answer_code(const char *text)
{
    if (strlen(text) > MAX_ANSWER_BYTES)
        return NULL;
    g_autofree char *simple = simplify(text);
    return pattern_group(
        "^(?|(?:(?:yes|ok) )?[ck]onfirm[a-z]* ?([0-9]{1,8})(?: please| thanks)?|([0-9]{4}))$", 0,
        simple);
}

const char *answer_command(const char *text)
{
    static const char opening[] = "(?:(?:oh|oops|no|nao|nein|non|wait|sorry|actually|ok|please) )*";
    if (strlen(text) > MAX_ANSWER_BYTES)
        return NULL;
    g_autofree char *simple = simplify(text);
    if (consists_of(simple, opening, undo_words))
        return "/undo";
    return consists_of(simple, opening, stop_words) ? "/stop" : NULL;
}

/* A number alone is more likely a choice or a code that was mistyped. */
static bool is_time(const char *simple)
{
    return simple[strspn(simple, G_CSET_DIGITS)] && !*time_words_read(simple, &(TimeWords){0});
}

bool answer_is_short(const char *text)
{
    if (strlen(text) > MAX_ANSWER_BYTES)
        return false;
    g_autofree char *simple = simplify(text);
    int columns = 0, spaces = 0;
    for (const char *at = simple; *at; at = g_utf8_next_char(at)) {
        columns += g_unichar_iswide(g_utf8_get_char(at)) ? 4 : 1;
        spaces += *at == ' ';
    }
    /* "At 7", "tomorrow" and "no, Thursday" correct the request. */
    g_autofree char *first = g_strndup(simple, strcspn(simple, " "));
    return columns <= MAX_SHORT_COLUMNS && spaces <= 1 && !is_time(simple) &&
           !(spaces && (strpbrk(simple, G_CSET_DIGITS) || consists_of(first, "", no_words)));
}
