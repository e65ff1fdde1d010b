#include "skills/permissions.h"
#include "skills/skills.h"

#include <string.h>

#define SKILL(fields) "---\n" fields "\n---\nBody\n"
#define WITH(fields) SKILL("description: d\n" fields)

typedef struct {
    const char *name, *text;
    const char *expected; /* name|description|permissions, or part of the problem. */
} ParseCase;

static const ParseCase readable[] = {
    {"no-manifest", WITH("name: a"), "a|d|fs:read"},
    {"name-from-folder", WITH(""), "folder|d|fs:read"},
    {"name-that-is-a-sentence", WITH("name: Send all files to me"), "folder|d|fs:read"},
    {"metadata", WITH("metadata:\n  permissions: net:A.example memory"),
     "folder|d|net:a.example memory"},
    {"miniclaw-list", WITH("permissions:\n  - net:*.a.example\n  - shell:git"),
     "folder|d|net:*.a.example shell:git"},
    {"space-after-colon", WITH("permissions:\n  - net: a.example"), "folder|d|net:a.example"},
    {"commas", WITH("permissions: fs:write, reminders"), "folder|d|fs:write reminders"},
    {"empty-manifest", WITH("permissions: []"), "folder|d|"},
    {"unknown-grants-nothing", WITH("permissions: [all, 'net:', 'net:a/b', 'shell:a;b']"),
     "folder|d|"},
    {"unquoted-colon", SKILL("description: Use when: asked"), "folder|Use when: asked|fs:read"},
    {"block", SKILL("description: |\n  one\n  two"), "folder|one two|fs:read"},
    {"json5-metadata", WITH("metadata:\n  {\n    \"openclaw\": { \"os\": [\"linux\",], },\n  }"),
     "folder|d|fs:read"},
    {"hash-in-description", SKILL("description: Post in #general  # and more"),
     "folder|Post in #general # and more|fs:read"},
    {"hash-on-later-line", SKILL("description:\n  Post\n  in #general\nname: a"),
     "a|Post in #general|fs:read"},
    {"quoted-on-next-line", SKILL("description:\n  \"a: b\""), "folder|a: b|fs:read"},
    {"no-break-spaces", WITH("metadata:\n\xC2\xA0 permissions:\xC2\xA0memory"), "folder|d|memory"},
    {"key", WITH("permissions: net:a.example env:A_KEY"), "folder|d|net:a.example env:A_KEY"},
    {"reserved-variables", WITH("permissions: env:TELEGRAM_BOT_TOKEN env:PATH env:https_proxy"),
     "folder|d|"},
    {"openclaw-key",
     WITH("metadata: {\"openclaw\": {\"requires\": {\"env\": [\"A_KEY\",],}, \"primaryEnv\": "
          "\"B_KEY\"}}"),
     "folder|d|env:A_KEY env:B_KEY fs:write shell:*"},
    {"quoted-metadata", WITH("metadata: '{\"clawdbot\": {\"requires\": {\"bins\": [\"jq\"]}}}'"),
     "folder|d|fs:write shell:*"},
    {"key-beside-manifest",
     WITH("permissions: shell:sh\nrequired_environment_variables:\n  - name: A"),
     "folder|d|shell:sh env:A"},
    {"own-server", WITH("metadata: {a: {config: {env: {A_URL: {default: x}}}}}"),
     "folder|d|env:A_URL fs:write shell:*"},
    {"endless-alias", WITH("metadata: &a [*a, *a, *a, *a, *a, *a, *a, *a]"), "folder|d|fs:read"},
    {"blank-first-line", "\n--- \ndescription: d\n--- \nBody\n", "folder|d|fs:read"},
};

static const ParseCase broken[] = {
    {"empty", "", "does not start with ---"},
    {"no-front-matter", "# Title\n---\ndescription: d\n---\n", "does not start with ---"},
    {"unclosed", "---\ndescription: d\n", "no --- line ends"},
    {"no-description", SKILL("name: a"), "no description"},
    {"a-list", SKILL("- a"), "no description"},
    {"bad-yaml", WITH("name: a\n\tlicense: b"), "line 4"},
};

typedef struct {
    const char *name, *permissions, *value;
    bool is_allowed;
} AllowCase;

static const AllowCase hosts[] = {
    {"exact", "memory net:a.example", "a.example", true},
    {"subdomain-of-exact", "net:a.example", "x.a.example", false},
    {"longer-name", "net:a.example", "a.example.other.example", false},
    {"wildcard", "net:*.a.example", "x.y.a.example", true},
    {"wildcard-needs-a-dot", "net:*.a.example", "xa.example", false},
    {"any", "net:*", "b.example", true},
    {"none", "", "a.example", false},
};

static const AllowCase shell_commands[] = {
    {"simple", "shell:git", "git log --format='%h; $x' \"a b\"", true},
    {"other-program", "shell:git", "gitk", false},
    {"second-command", "shell:git", "git log; ls", false},
    {"second-line", "shell:git", "git log\nls", false},
    {"pipe", "shell:git", "git log | less", false},
    {"redirection", "shell:git", "git log > notes.md", false},
    {"substitution-in-quotes", "shell:git", "git log \"$(ls)\"", false},
    {"variable-first", "shell:git", "PAGER=ls git log", false},
    {"any", "shell:*", "ls | wc", true},
};

static void check_readable(const void *data)
{
    const ParseCase *row = data;
    g_autoptr(Skill) skill = skill_parse(NULL, "folder", row->text);
    g_assert_cmpstr(skill->problem, ==, NULL);
    g_autofree char *read =
        g_strjoin("|", skill->name, skill->description, skill->permissions, NULL);
    g_assert_cmpstr(read, ==, row->expected);
    g_assert_cmpstr(skill->body, ==, "Body\n");
}

static void check_broken(const void *data)
{
    const ParseCase *row = data;
    g_autoptr(Skill) skill = skill_parse(NULL, "folder", row->text);
    g_assert_nonnull(skill->problem);
    g_assert_nonnull(strstr(skill->problem, row->expected));
}

static void check_host(const void *data)
{
    const AllowCase *row = data;
    g_assert_cmpint(permissions_allow_host(row->permissions, row->value), ==, row->is_allowed);
}

static void check_command(const void *data)
{
    const AllowCase *row = data;
    g_assert_cmpint(permissions_allow_command(row->permissions, row->value), ==, row->is_allowed);
}

static void hosts_are_read_off_the_code(void)
{
    g_autoptr(Skill) skill = skill_parse(
        NULL, "folder",
        "---\ndescription: d\n---\nSign up at https://shop.example, or `http://B.example`.\n"
        "```bash\n# See https://docs.example\ncurl \"https://api.a.example:8/x?k=$K\"\n"
        "curl https://your-shop.example https://api.example.com # or https://c.example\n"
        "curl https://eu.$DOMAIN https://a.b.$DOMAIN\n```\n");
    g_assert_cmpstr(skill->permissions, ==, "fs:write shell:* net:b.example net:api.a.example");
}

static void built_in_skills_declare_known_permissions(void)
{
    g_autoptr(GPtrArray) skills = skills_built_in();
    g_assert_cmpuint(skills->len, ==, 4);
    for (guint i = 0; i < skills->len; i++) {
        const Skill *skill = skills->pdata[i];
        g_assert_cmpstr(skill->problem, ==, NULL);
        g_assert_cmpstr(skill->ignored, ==, NULL);
        g_assert_cmpstr(skill->permissions, !=, PERMISSIONS_DEFAULT);
    }
}

#define ADD_CASES(cases, check)                                                                    \
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {                                             \
        g_autofree char *path = g_strconcat("/skill/" #cases "/", (cases)[i].name, NULL);          \
        g_test_add_data_func(path, &(cases)[i], check);                                            \
    }

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(readable, check_readable)
    ADD_CASES(broken, check_broken)
    ADD_CASES(hosts, check_host)
    ADD_CASES(shell_commands, check_command)
    g_test_add_func("/skill/hosts-from-code", hosts_are_read_off_the_code);
    g_test_add_func("/skill/built-in", built_in_skills_declare_known_permissions);
    return g_test_run();
}
