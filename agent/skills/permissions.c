#include "skills/permissions.h"

#include "base/setting_table.h"
#include "base/text.h"

#include <string.h>

/* A name that ends in a colon takes a value. The first that fits counts. */
static const struct {
    const char *name, *meaning;
} kinds[] = {
    {"fs:read", "read files in the workspace"},
    {"fs:write", "read and change files in the workspace"},
    {"memory", "propose facts, and read notes and history"},
    {"reminders", "set, list and cancel reminders"},
    {"net:*", "fetch from any site"},
    {"net:", "fetch from "},
    {"shell:*", "run any command"},
    {"shell:", "run the program "},
    {"tool:", "use the tool "},
    {"env:", "use your "},
};

/* The index in kinds, or -1. */
static int kind_of(const char *permission)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(kinds); i++)
        if (g_str_has_suffix(kinds[i].name, ":") ? g_str_has_prefix(permission, kinds[i].name)
                                                 : text_is(permission, kinds[i].name))
            return i;
    return -1;
}

/* Not what steers the sandbox, nor the keys to the owner's chats, mail and subscription. */
static bool is_lendable(const char *variable)
{
    for (const Setting *setting = setting_table; setting->name; setting++)
        if (text_is(setting->name, variable) && setting->type->storage == STORED_AS_SECRET &&
            !g_str_has_suffix(variable, "_KEY"))
            return false;
    return g_regex_match_simple(
        "^(?!(PATH|HOME|LD_.*|CLAUDE_CODE_.*|.*_PROXY)\\z)[A-Z_][A-Z0-9_]*\\z", variable,
        G_REGEX_CASELESS, 0);
}

char *permission_normalize(const char *written)
{
    int kind = kind_of(written);
    if (kind < 0)
        return NULL;
    const char *value = written + strlen(kinds[kind].name);
    if (!g_str_has_suffix(kinds[kind].name, ":"))
        return g_strdup(written);
    if (text_is(kinds[kind].name, "env:"))
        return is_lendable(value) ? g_strdup(written) : NULL;
    if (!text_is(kinds[kind].name, "net:"))
        return g_regex_match_simple("^[A-Za-z0-9_.+-]+\\z", value, 0, 0) ? g_strdup(written) : NULL;
    g_autofree char *host = g_hostname_to_ascii(value);
    if (!host || !g_regex_match_simple("^(\\*\\.)?[a-z0-9_-]+(\\.[a-z0-9_-]+)*\\z", host, 0, 0))
        return NULL;
    return g_strconcat("net:", host, NULL);
}

char *permissions_describe(const char *permissions, bool shows_values)
{
    GString *text = g_string_new(NULL);
    g_auto(GStrv) list = g_strsplit(permissions, " ", -1);
    int previous = -1;
    for (char **permission = list; *permission; permission++) {
        int kind = kind_of(*permission);
        if (kind < 0 || (kind == previous && !shows_values))
            continue;
        const char *value = *permission + strlen(kinds[kind].name);
        if (kind == previous)
            g_string_append_printf(text, ", %s", value);
        else
            g_string_append_printf(text, "%s%s%s", text->len ? "; " : "", kinds[kind].meaning,
                                   shows_values || !*value ? value : "…");
        previous = kind;
    }
    if (text->len == 0)
        g_string_append(text, "use no tools");
    return g_string_free(text, false);
}

bool permissions_name(const char *permissions, const char *kind, const char *value)
{
    g_autofree char *wanted = g_strjoin(":", kind, value, NULL);
    g_auto(GStrv) list = g_strsplit(permissions, " ", -1);
    return g_strv_contains((const char *const *)list, wanted);
}

GStrv permissions_values(const char *permissions, const char *kind)
{
    g_autofree char *prefix = g_strconcat(kind, ":", NULL);
    g_auto(GStrv) list = g_strsplit(permissions, " ", -1);
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (char **permission = list; *permission; permission++)
        if (g_str_has_prefix(*permission, prefix))
            g_strv_builder_add(values, *permission + strlen(prefix));
    return g_strv_builder_end(values);
}

char *permissions_join(const char *permissions, const char *kind)
{
    g_auto(GStrv) values = permissions_values(permissions, kind);
    return g_strjoinv(", ", values);
}

bool permissions_only_fetch(const char *permissions)
{
    return g_regex_match_simple("^(net:(?!\\*( |$))\\S+ *)+$", permissions, 0, 0);
}

bool permissions_list_host(const char *permissions, const char *host)
{
    g_autofree char *name = g_hostname_to_ascii(host);
    if (!name)
        return false;
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        g_autofree char *wildcard = g_strconcat("*", dot, NULL);
        if (permissions_name(permissions, "net", wildcard))
            return true;
    }
    return !text_is(name, "*") && permissions_name(permissions, "net", name);
}

bool permissions_allow_host(const char *permissions, const char *host)
{
    return permissions_list_host(permissions, host) || permissions_name(permissions, "net", "*");
}

/* Whether the shell would do more with it than start one program. */
static bool has_operators(const char *command)
{
    char quote = 0;
    for (const char *at = command; *at; at++) {
        if (*at == quote)
            quote = 0;
        else if (quote != '\'' && strchr(quote ? "$`\\" : "$`\\;&|<>()#\n", *at))
            return true;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
    }
    return false;
}

bool permissions_allow_command(const char *permissions, const char *command)
{
    if (permissions_name(permissions, "shell", "*"))
        return true;
    g_auto(GStrv) words = NULL;
    return !has_operators(command) && g_shell_parse_argv(command, NULL, &words, NULL) &&
           permissions_name(permissions, "shell", words[0]);
}
