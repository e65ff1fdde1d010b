/* What people write in the home's files, and the plumbing beneath all else. */
#include "target.h"

#include "base/dotenv.h"
#include "base/file.h"
#include "base/phone.h"
#include "base/setting_table.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/words.h"
#include "cli/backup/vault.h"
#include "mcp/config.h"
#include "memory/fact_text.h"
#include "skills/permissions.h"
#include "skills/skill.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Any one-line value that is set reads back, and leaves the other names alone. */
DEFINE_TARGET(dotenv, "A=1\nexport B = \"two \\\" words\" # why\n#KEY=example\nC='x'\nD=“y”\n",
              "pass\"word #1 \\", "“curly”", "\f", "A=1\n\fKEY=2", "KEY=1\n\u00A0KEY=2", "a\u00A0b")
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) before = dotenv_parse(input->text, &error);
    assert_result_or(before, error);
    g_autofree char *value = g_strndup(input->text, strcspn(input->text, "\r\n"));
    g_autofree char *changed = dotenv_set(before ? input->text : "", "KEY", value);
    g_autoptr(GHashTable) after = dotenv_parse(changed, NULL);
    g_assert_nonnull(after);
    g_autoptr(GString) expected = g_string_new(value);
    g_string_replace(expected, "\u00A0", " ", 0);
    g_assert_cmpstr(g_hash_table_lookup(after, "KEY"), ==, expected->str);
    if (before)
        g_assert_cmpstr(g_hash_table_lookup(after, "A"), ==, g_hash_table_lookup(before, "A"));
}

DEFINE_TARGET(settings, "+1 555 010 0001", "telegram:7", "120363000000000001@g.us", "8:00", "0,7",
              "http://localhost:8080/v1/", "model = 5", "[::1]:80", "Europe/Lisbon", "~/bin", "42")
{
    for (const Setting *setting = setting_table; setting->name; setting++) {
        if (setting > setting_table && setting->type == setting[-1].type)
            continue;
        g_autofree char *normal = setting->type->normalize(setting, input->text);
        g_autofree char *again = normal ? setting->type->normalize(setting, normal) : NULL;
        g_assert_true(!normal == !again);
    }
}

DEFINE_TARGET(phone, "+55 (11) 8765-4321", "00521 555 010 0001", "+44 (0)20 7946 0000@c.us",
              "22507123456", "22961234567", "23771234567", "541123456789", "5496123411324",
              "+٩٧١ ٥٠١٢٣٤٥٦٧")
{
    g_autofree char *key = phone_key(input->text);
    if (!key)
        return;
    g_assert_true(g_regex_match_simple("^[1-9][0-9]{6,14}$", key, 0, 0));
    g_auto(GStrv) forms = phone_forms(key);
    for (char **form = forms; *form; form++) {
        g_autofree char *again = phone_key(*form);
        g_assert_cmpstr(again, ==, key);
    }
}

DEFINE_TARGET(json, "{'a':[1,-2.5e3,true,null,{'b':'\\ud83d\\ude00 \\ud83d \\u0000 \\\\u12 é'}]}")
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) json = json_parse(input->bytes, (gssize)input->length, &error);
    assert_result_or(json, error);
    if (!json)
        return;
    g_autofree char *printed = json_print(json);
    assert_utf8(printed);
    g_autoptr(cJSON) again = json_parse(printed, -1, NULL);
    g_assert_nonnull(again);
    g_assert_cmpstr(json_text(again, "a"), ==, json_text(json, "a"));
}

DEFINE_TARGET(frames, "one\ntwo\n\nthree and no end")
{
    g_auto(Fd) fd = memfd_create("frames", MFD_CLOEXEC);
    g_assert_cmpint(pwrite(fd, input->text, strlen(input->text), 0), >=, 0);
    g_autoptr(Stream) stream = stream_new(fd, '\n', 1 << 20);
    g_auto(GStrv) lines = g_strsplit(input->text, "\n", -1);
    for (char **line = lines; *line && line[1]; line++) {
        g_autofree char *frame = stream_read(stream, 0, NULL);
        g_assert_cmpstr(frame, ==, *line);
    }
    g_autoptr(GError) error = NULL;
    g_assert_null(stream_read(stream, 0, &error));
    g_assert_true(error_is(error, ERROR_CLOSED));
}

DEFINE_TARGET(text, "\uFEFFCafé\r\nau lait\r中文 😀\t\x1b[1m and\u202E more")
{
    size_t limit = 4 + input->length % 40;
    g_autofree char *text = text_from_bytes(input->bytes, input->length);
    g_autofree char *line = text_one_line(text, limit);
    g_autofree char *clipped = text_clip_tokens(text, limit);
    g_autofree char *revealed = text_reveal(text);
    assert_utf8(text);
    assert_utf8(line);
    assert_utf8(clipped);
    g_assert_null(strchr(text, '\r'));
    g_assert_cmpuint(strlen(line), <=, limit);
    g_assert_null(strpbrk(line, "\n\t\x1b"));
    g_assert_cmpuint(text_tokens(clipped), <=, limit + 1); /* With its ellipsis. */
    g_assert_true(!strchr(revealed, '\x1b') && !strstr(revealed, "\u202E"));
}

/* A search for a text finds that text. */
DEFINE_TARGET(words, "The Cafés of Zürich, 42 straße", "我的护照在抽屉里 ok", "İstanbul ﬁne ǅ")
{
    g_auto(GStrv) terms = words_terms(input->text, 12);
    g_assert_cmpuint(g_strv_length(terms), <=, 12);
    g_assert_true(!*terms || words_match_all(input->text, terms));
}

/* A fact added to any file is read back as its last, and hides none of the others. */
DEFINE_TARGET(facts,
              "# Memory\n\n- Likes tea <!-- added:2027-01-02 expires:2027-02-03 -->\n  hot\n",
              "\uFEFF1. One\r\n<!-- open\r\n• Two\r\n---\r\nProse", "- Marta is vegetarian")
{
    g_autoptr(GPtrArray) before = fact_text_parse(input->text);
    size_t end = 0;
    for (guint i = 0; i < before->len; i++) {
        const Fact *fact = before->pdata[i];
        g_assert_true(end <= fact->start && fact->start < fact->end);
        end = fact->end;
    }
    g_assert_cmpuint(end, <=, strlen(input->text));

    g_autofree char *clean = fact_clean(input->text, NULL);
    g_autoptr(GString) file = g_string_new(input->text);
    Fact added = {clean ? clean : "Likes tea", "A new heading", .is_tainted = true};
    g_autofree char *line = fact_text_line(&added);
    fact_text_insert(file, &added, line);
    g_autoptr(GPtrArray) after = fact_text_parse(file->str);
    g_assert_cmpuint(after->len, >, 0);
    const Fact *last = after->pdata[after->len - 1];
    g_assert_cmpstr(last->text, ==, added.text);
    g_assert_true(last->is_tainted);
}

DEFINE_TARGET(
    skill,
    "---\nname: weather\ndescription: >\n  Tells: the weather\npermissions: [net:wttr.in, "
    "fs:read]\nmetadata:\n  a: &x [1, {b: *x}]\n---\nBody\n",
    "---\nname: a\ndescription: Use when: asked\nallowed-tools: Bash(git:*) Read\n"
    "disable-model-invocation: true\npermissions:\n  - shell:git\n---\n# Title")
{
    g_autofree char *text = text_from_bytes(input->bytes, input->length);
    g_autoptr(Skill) skill = skill_parse(NULL, "folder", text);
    assert_result_or(skill->description, skill->problem);
    if (skill->problem)
        return;
    g_assert_true(g_regex_match_simple("^[A-Za-z0-9._-]{1,64}\\z", skill->name, 0, 0));
    assert_utf8(skill->description);
    g_assert_null(strchr(skill->description, '\n'));
    g_auto(GStrv) permissions = g_strsplit(skill->permissions, " ", -1);
    for (char **permission = permissions; *permission; permission++) {
        g_autofree char *normal = permission_normalize(*permission);
        g_assert_cmpstr(normal, ==, *permission);
    }
}

DEFINE_TARGET(mcp_config, "{'mcpServers':{'a':{'command':'x','args':['${HOME}','${NO:-b}',1],"
                          "'env':{'K':'${UNSET}'}},'b':{'url':'u'},'c':{'disabled':true}}}")
{
    g_autofree char *path = settings_home_path(target_settings(), MCP_CONFIG_FILE);
    g_assert_true(g_file_set_contents_full(path, input->bytes, (gssize)input->length,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) configs = mcp_config_load(target_settings(), &error);
    unlink(path);
    assert_result_or(configs, error);
    for (guint i = 0; configs && i < configs->len; i++) {
        const McpConfig *config = configs->pdata[i];
        g_assert_true(config->problem || (config->argv[0] && config->hash));
    }
}

/* The input spoils a backup's first chunk, which is then refused. Hashing a passphrase is slow, so
 * one vault reads them all: a refusal leaves it as it was. */
DEFINE_TARGET(backup, "\x01", "@@@@@@@@\x01", "a long run of bytes that reaches the seal as well")
{
    static FILE *file;
    static Vault *reader;
    static guchar sealed[64];
    static size_t size;
    static long start;
    if (!file) {
        file = tmpfile();
        g_assert_nonnull(file);
        g_autoptr(Vault) writer = vault_create(file, "passphrase", NULL);
        g_assert_true(vault_write(writer, "secret", strlen("secret"), NULL));
        rewind(file);
        reader = vault_open(file, "passphrase", NULL);
        start = ftell(file);
        size = fread(sealed, 1, sizeof sealed, file);
    }
    guchar spoiled[sizeof sealed];
    memcpy(spoiled, sealed, size);
    for (size_t i = 0; i < input->length; i++)
        spoiled[(i + input->length) % size] ^= (guchar)input->bytes[i];
    if (memcmp(spoiled, sealed, size) == 0)
        return;
    fseek(file, start, SEEK_SET);
    fwrite(spoiled, size, 1, file);
    fwrite(input->bytes, input->length, 1, file);
    fseek(file, start, SEEK_SET);
    g_autoptr(GError) error = NULL;
    g_assert_null(vault_read(reader, &error));
    g_assert_nonnull(error);
}
