#include "base/secret.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define REDACTED "[redacted]"
#define SHORTEST_SECRET 8 /* A shorter one is a placeholder, and would match ordinary words. */

static GPtrArray *known;
static GMutex known_lock;

void secret_register(const char *value)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&known_lock);
    if (!known)
        known = g_ptr_array_new();
    if (value && strlen(value) >= SHORTEST_SECRET &&
        !g_ptr_array_find_with_equal_func(known, value, g_str_equal, NULL))
        g_ptr_array_add(known, g_strdup(value));
}

void secret_register_variable(const char *name, const char *value)
{
    if (!value)
        return;
    bool is_named_so =
        g_regex_match_simple("KEY|TOKEN|SECRET|PASS|CREDENTIAL|COOKIE|WEBHOOK|AUTH(ORIZATION)?$",
                             name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    bool looks_random =
        g_regex_match_simple("^(?=.*\\d)(?=.*[A-Za-z])[\\w+=-]{20,}$", value, G_REGEX_RAW, 0) &&
        !g_str_has_suffix(name, "_ID");
    if (!is_named_so && !looks_random)
        return;
    /* Servers echo a key without its scheme, and within URLs. */
    const char *space = strchr(value, ' ');
    bool has_scheme = space && g_ascii_strcasecmp(name, "Authorization") == 0;
    const char *key = has_scheme ? space + 1 : value;
    g_autofree char *escaped = g_uri_escape_string(key, NULL, false);
    secret_register(key);
    secret_register(strlen(key) >= SHORTEST_SECRET ? escaped : NULL);
}

/* GLib reads raw bytes as Latin-1, so \w, \s and \b would cut a character of UTF-8 in two. */
#define WORD "A-Za-z0-9_"
#define SPACE " \\t-\\r"

static const GRegex *shapes(void)
{
    static const char pattern[] =
        "(?<![" WORD "])(?:sk-|gh[pousr]_|github_pat_|xox[abp]-|gsk_|AKIA|AIza)[" WORD "-]{16,}"
        "|(?<![0-9])[0-9]{6,12}:[" WORD "-]{30,}"
        "|(?<![" WORD "])(?i:Bearer )\\K[" WORD ".~+/=-]{8,}"
        "|(?i:password|passwd|secret|token|api[_-]?key)\\\\?[\"']?(?:=|: ?\\\\?\")"
        "(?:\\\\?[\"'])?\\K[^" SPACE "\"'&\\\\]{4,}"
        "|://[^" SPACE "/:@\"]+:\\K[^" SPACE "/@\"\\\\]+(?=@)";
    static GRegex *regex;
    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    return regex;
}

char *secret_hide(const char *text)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&known_lock);
    GString *copy = g_string_new(text);
    for (guint i = 0; known && i < known->len; i++)
        g_string_replace(copy, known->pdata[i], REDACTED, 0);
    return g_string_free(copy, false);
}

char *secret_redact(const char *text)
{
    g_autofree char *hidden = secret_hide(text);
    char *redacted = g_regex_replace_literal(shapes(), hidden, -1, 0, REDACTED, 0, NULL);
    return redacted ? redacted : g_strdup(REDACTED);
}
