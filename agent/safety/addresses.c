#include "safety/addresses.h"

#include "base/pattern.h"
#include "base/phone.h"
#include "base/strv.h"
#include "net/url.h"

#include <string.h>

#define MAIL "[\\pL\\pN._%+'=#$&*!?^`{|}~/-]{1,100}@[\\pL\\pN-]++(?:\\.[\\pL\\pN-]++)++"
#define ACCOUNT                                                                                    \
    "\\b[A-Za-z]{2}\\d{2}(?:[A-Za-z0-9]{10,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)\\b"
#define NUMBER "\\d(?:[ ().-]{0,2}\\d){6,30}"
#define DATE "^\\d{4}-\\d\\d-\\d\\d"
#define DESTINATION_KEY "^(?:to|cc|bcc|tel)$|phone|mobile|number|account|iban|recipient|payee"

static void add(GPtrArray *found, char *address)
{
    if (g_ptr_array_find_with_equal_func(found, address, g_str_equal, NULL))
        g_free(address);
    else
        g_ptr_array_add(found, address);
}

static char *normal_mail(const char *written)
{
    return g_utf8_strdown(written + strspn(written, "'*`{|~"), -1);
}

static char *only_letters_and_digits(const char *written)
{
    GString *kept = g_string_new(NULL);
    for (; *written; written++)
        if (g_ascii_isalnum(*written))
            g_string_append_c(kept, g_ascii_toupper(*written));
    return g_string_free(kept, false);
}

/* Ids in hex begin like an account now and then, but have no country's capitals. */
static char *normal_account(const char *written)
{
    bool is_hex = strspn(written, "0123456789abcdef") == strlen(written);
    return is_hex ? NULL : only_letters_and_digits(written);
}

static char *normal_number(const char *written)
{
    if (g_regex_match_simple(DATE, written, 0, 0))
        return NULL;
    char *key = phone_key(written);
    return key ? key : only_letters_and_digits(written);
}

/* Blanks each match, so that the domain of an e-mail address is not a URL as well. */
static void take_matches(GPtrArray *found, char *text, const char *pattern,
                         char *(*normalize)(const char *))
{
    g_autofree char *original = g_strdup(text);
    PATTERN_EACH (match, pattern, 0, original) {
        int start = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_autofree char *written = g_match_info_fetch(match, 0);
        char *address = normalize(written);
        if (!address)
            continue;
        add(found, address);
        memset(text + start, ' ', (size_t)(end - start));
    }
}

static char *normal_url(const char *written)
{
    g_auto(GStrv) urls = url_find_all(written);
    /* One that we would refuse to fetch, such as one with a user name, another program may. */
    return g_strdup(*urls ? *urls : written);
}

static void find(GPtrArray *found, const char *text, bool counts_bare_numbers)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *rest = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    take_matches(found, rest, "(?i)\\bhttps?://[^\\s<>\"]+", normal_url);
    if (strchr(rest, '@'))
        take_matches(found, rest, MAIL, normal_mail);
    take_matches(found, rest, ACCOUNT, normal_account);
    g_auto(GStrv) urls = url_find_all(rest);
    for (char **url = urls; *url; url++)
        add(found, g_strdup(*url));
    take_matches(found, rest, counts_bare_numbers ? "\\+?" NUMBER : "\\+" NUMBER, normal_number);
}

GStrv addresses_in_text(const char *text)
{
    GPtrArray *found = g_ptr_array_new();
    find(found, text, true);
    return strv_take(found);
}

static void find_in_json(GPtrArray *found, const cJSON *value, bool is_destination)
{
    if (value->string) {
        is_destination = g_regex_match_simple(DESTINATION_KEY, value->string, G_REGEX_CASELESS, 0);
        if (strpbrk(value->string, "@/+"))
            find(found, value->string, false);
    }
    if (cJSON_IsString(value))
        find(found, value->valuestring, is_destination);
    else if (is_destination && json_is_number(value)) {
        g_autofree char *digits = json_print(value);
        find(found, digits, true);
    }
    JSON_EACH (child, value)
        find_in_json(found, child, is_destination);
}

GStrv addresses_in_json(const cJSON *arguments)
{
    GPtrArray *found = g_ptr_array_new();
    if (arguments)
        find_in_json(found, arguments, false);
    return strv_take(found);
}

bool address_is_url(const char *address)
{
    return strstr(address, "://") != NULL;
}

char *address_normalize(const char *recipient)
{
    if (strchr(recipient, ':'))
        return g_strdup(recipient);
    g_auto(GStrv) found = addresses_in_text(recipient);
    return g_strdup(found[0] && !found[1] ? found[0] : recipient);
}
