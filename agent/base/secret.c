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

char *secret_redact(const char *text)
{
    g_autoptr(GString) copy = g_string_new(text);
    g_mutex_lock(&known_lock);
    for (guint i = 0; known && i < known->len; i++)
        g_string_replace(copy, known->pdata[i], REDACTED, 0);
    g_mutex_unlock(&known_lock);
    char *redacted = g_regex_replace_literal(shapes(), copy->str, -1, 0, REDACTED, 0, NULL);
    return redacted ? redacted : g_strdup(REDACTED);
}
