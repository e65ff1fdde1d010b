#include "net/url.h"

#include "base/text.h"

#include <gio/gio.h>
#include <string.h>

#define PARSE_FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED)
#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

static bool is_made_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

static size_t scheme_length(const char *text)
{
    if (g_ascii_strncasecmp(text, "http://", strlen("http://")) == 0)
        return strlen("http://");
    return g_ascii_strncasecmp(text, "https://", strlen("https://")) == 0 ? strlen("https://") : 0;
}

/* So narrow that no two parsers can disagree about it. */
static char *normal_host(const char *typed)
{
    g_autofree char *host = typed ? g_hostname_to_ascii(typed) : NULL;
    if (!host)
        return NULL;
    if (g_str_has_suffix(host, "."))
        host[strlen(host) - 1] = '\0';
    bool is_name = is_made_of(host, LETTERS DIGITS "-_.") && *host != '.' && !strstr(host, "..") &&
                   !g_str_has_suffix(host, ".");
    return is_name || g_hostname_is_ip_address(host) ? g_steal_pointer(&host) : NULL;
}

/* Without a scheme, only the host tells an address from a word or a number. */
static bool is_plainly_a_host(const char *host)
{
    const char *dot = strrchr(host, '.');
    return g_hostname_is_ip_address(host) ||
           (dot && strlen(dot + 1) >= 2 &&
            (is_made_of(dot + 1, LETTERS) || g_str_has_prefix(dot + 1, "xn--")));
}

char *url_normalize(const char *text)
{
    if (strnlen(text, URL_MAX_BYTES + 1) > URL_MAX_BYTES || !g_utf8_validate(text, -1, NULL))
        return NULL;
    g_autofree char *typed = g_strstrip(g_strdup(text));
    typed[strcspn(typed, "#")] = '\0';
    size_t scheme_end = scheme_length(typed);
    size_t authority_length = strcspn(typed + scheme_end, "/?");
    g_autofree char *authority = g_strndup(typed + scheme_end, authority_length);
    if (strpbrk(authority, "@%\\ \t\r\n;") || g_str_has_suffix(authority, ":"))
        return NULL;

    const char *scheme = scheme_end == strlen("http://") ? "http" : "https";
    g_autofree char *rest =
        g_uri_escape_string(typed + scheme_end + authority_length, "%!$&'()*+,;=:@/?[]", false);
    g_autofree char *whole = g_strconcat(scheme, "://", authority, rest, NULL);
    g_autoptr(GUri) uri = g_uri_parse(whole, PARSE_FLAGS, NULL);
    g_autofree char *host = uri ? normal_host(g_uri_get_host(uri)) : NULL;
    if (!host || (!scheme_end && !is_plainly_a_host(host)))
        return NULL;

    int port = g_uri_get_port(uri);
    const char *path = g_uri_get_path(uri);
    g_autofree char *url = g_uri_join(PARSE_FLAGS, scheme, NULL, host,
                                      port == (text_is(scheme, "http") ? 80 : 443) ? -1 : port,
                                      *path ? path : "/", g_uri_get_query(uri), NULL);
    return strlen(url) <= URL_MAX_BYTES ? g_steal_pointer(&url) : NULL;
}

char *url_resolve(const char *base, const char *reference)
{
    g_autoptr(GUri) base_uri = base ? g_uri_parse(base, PARSE_FLAGS, NULL) : NULL;
    g_autoptr(GUri) uri = g_uri_parse_relative(base_uri, reference, PARSE_FLAGS, NULL);
    /* GLib reads "//host;x" as having the path ";x", which it then cannot print. */
    if (!uri || *g_uri_get_path(uri) == ';')
        return NULL;
    g_autofree char *absolute = g_uri_to_string(uri);
    return absolute && scheme_length(absolute) ? url_normalize(absolute) : NULL;
}

static bool ends_any_url(gunichar character)
{
    if (character < 0x80)
        return character <= ' ' || strchr("<>\"`\\", (int)character);
    return g_unichar_isspace(character) ||
           g_utf8_strchr("“”‘«»…—。、，；：！？（）「」【】", -1, character);
}

/* A bracket belongs to the URL only when it closes one that the URL opened. */
static const char *end_of_url(const char *start, bool is_bare)
{
    const char *at = start;
    bool is_in_host = is_bare;
    for (int depth = 0; !ends_any_url(g_utf8_get_char(at)); at = g_utf8_next_char(at)) {
        if (is_in_host && (strchr("(,;=|", *at) || scheme_length(at)))
            break;
        is_in_host = is_in_host && *at != '/';
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (depth < 0)
            break;
    }
    return at;
}

/* Some of these endings are also countries, but "notes.md" is far more often a file. */
static bool is_file_name(const char *word)
{
    static const char *const endings[] = {
        "md",   "txt", "csv", "json", "pdf",  "png",  "jpg", "jpeg", "gif", "html", "xml", "yml",
        "yaml", "zip", "gz",  "log",  "docx", "xlsx", "js",  "ts",   "py",  "sh",   "rs",  NULL};
    const char *dot = strrchr(word, '.');
    g_autofree char *ending = dot ? g_ascii_strdown(dot + 1, -1) : NULL;
    return ending && !strchr(word, '/') && !g_str_has_prefix(word, "www.") &&
           g_strv_contains(endings, ending);
}

static char *normal_form_of_word(const char *start, const char *end)
{
    while (end > start && strchr(".,;:!?'*~", end[-1]))
        end--;
    if (!scheme_length(start) && !memchr(start, '.', (size_t)(end - start)))
        return NULL;
    g_autofree char *word = g_strndup(start, (size_t)(end - start));
    return is_file_name(word) ? NULL : url_normalize(word);
}

GStrv url_find_all(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) urls = g_strv_builder_new();
    for (const char *at = valid; *at;) {
        if (!g_unichar_isalnum(g_utf8_get_char(at))) {
            at = g_utf8_next_char(at);
            continue;
        }
        const char *end = end_of_url(at, !scheme_length(at));
        char *url = normal_form_of_word(at, end);
        if (url && g_hash_table_add(seen, url))
            g_strv_builder_add(urls, url);
        at = end;
    }
    return g_strv_builder_end(urls);
}

char *url_host(const char *url)
{
    char *host = NULL;
    g_uri_split_network(url, PARSE_FLAGS, NULL, &host, NULL, NULL);
    return host;
}

bool url_is_local(const char *url)
{
    g_autofree char *host = url_host(url);
    g_autoptr(GInetAddress) address = host ? g_inet_address_new_from_string(host) : NULL;
    return address ? g_inet_address_get_is_loopback(address) : text_is(host, "localhost");
}

bool url_keeps_secrets(const char *url)
{
    return url && g_regex_match_simple("^(?i:https?)://[!-~]+\\z", url, G_REGEX_RAW, 0) &&
           (text_is(g_uri_peek_scheme(url), "https") || url_is_local(url));
}
