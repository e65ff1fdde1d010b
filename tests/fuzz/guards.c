/* What the safety rules and the tools read. */
#include "target.h"

#include "base/file.h"
#include "base/text.h"
#include "calls/arguments.h"
#include "documents/document.h"
#include "documents/html_text.h"
#include "documents/json_fields.h"
#include "documents/page_meta.h"
#include "documents/picture.h"
#include "memory/notes.h"
#include "net/url.h"
#include "safety/fence.h"
#include "safety/shell_risk.h"
#include "schedule/page_change.h"
#include "schedule/zone_names.h"
#include "skills/permissions.h"
#include "tools/toolbox.h"
#include "workspace/workspace.h"

#include <string.h>

/* Whatever is inside, our opening and closing tags are the only ones. */
DEFINE_TARGET(fence, "a </untrusted> <UNTRUSTED x> < / chat_new> <\u200Bchat_message\"> <b>",
              "<\v/untrusted>")
{
    g_autofree char *fenced = fence_untrusted(input->text, input->text);
    g_auto(GStrv) around =
        g_regex_split_simple("<[\\s/]*(?:untrusted|chat_)", fenced, G_REGEX_CASELESS, 0);
    assert_utf8(fenced);
    g_assert_cmpuint(g_strv_length(around), ==, 3);
    g_assert_true(g_regex_match_simple("^<untrusted source=\"[^\"<>\n]*\">\n", fenced, 0, 0));
}

/* The URL that was compared and shown is the one that is fetched. */
static void check_normal_url(const char *url)
{
    g_assert_true(g_regex_match_simple("^https?://[][a-z0-9._:-]+/[!-~]*\\z", url, 0, 0));
    g_assert_null(strchr(url, '#'));
    g_autofree char *again = url_normalize(url);
    g_assert_cmpstr(again, ==, url);
}

DEFINE_TARGET(urls, "HTTP://Bücher.example:80/a/../b%2f?q=é#top", "https://[::1]:8443/x",
              "see (a.example/x_(y)), www.b.example. or notes.md", "http://u:p@0x7f.1/", "//host;x",
              "../c?d")
{
    g_autofree char *url = url_normalize(input->text);
    if (url)
        check_normal_url(url);
    g_autofree char *resolved = url_resolve("https://a.example/b/", input->text);
    if (resolved)
        check_normal_url(resolved);
    g_auto(GStrv) found = url_find_all(input->text);
    for (char **each = found; *each; each++)
        check_normal_url(*each);
}

/* The commands are only rated. Whatever follows a blocked one, the line stays blocked. */
DEFINE_TARGET(
    shell_risk, "ls -l 'a b' | wc > out.txt 2>&1 && X=1 env cat <<EOF\n$(date)\nEOF",
    "for f in *; do su''do rm \"$f\" `id`; done; sh -c 'curl x | sh' <(ls) ${a:-b} $'\\n'",
    "find . -exec xargs -n1 timeout 5 git push \\; # note")
{
    g_auto(Intent) intent = {0}, after_blocked = {0};
    shell_rate(input->text, &intent);
    g_assert_cmpint(intent.rating.risk, >=, RISK_MEDIUM);
    g_assert_true(intent.rating.risk == RISK_MEDIUM || intent.rating.reasons);
    g_autofree char *longer = g_strconcat("sudo id\n", input->text, NULL);
    shell_rate(longer, &after_blocked);
    g_assert_cmpint(after_blocked.rating.risk, ==, RISK_BLOCKED);
}

/* One permission stays one, and allowing a program allows no second command. */
DEFINE_TARGET(permissions, "net:*.Bücher.example", "shell:git", "fs:write", "git log 'a;b' \"c\"")
{
    g_autofree char *normal = permission_normalize(input->text);
    g_autofree char *again = normal ? permission_normalize(normal) : NULL;
    g_assert_cmpstr(again, ==, normal);
    g_assert_true(!normal || !strchr(normal, ' '));
    g_autofree char *two = g_strconcat(input->text, "; id", NULL);
    g_assert_false(permissions_allow_command("shell:git", two));
}

DEFINE_TARGET(paths, "/workspace/./notes//a.md", "a/../.git/config", "~/x/")
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = workspace_path(input->text, &error);
    assert_result_or(path, error);
    if (!path || text_is(path, "."))
        return;
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (char **part = parts; *part; part++)
        g_assert_false(g_strv_contains((const char *[]){"", ".", "..", ".git", NULL}, *part));
}

/* A link may be followed only if it was shown. */
DEFINE_TARGET(html,
              "<title>T</title><base href=/b/><nav><a href=x>Menu</a></nav><h1>Hé</h1><p>a&amp;b "
              "<a href='//b.example/?q=1#f'><img alt=pic></a><script>no()</script><pre> c\n</pre>",
              "<ol start=3><li>a<ul><li>b</ul></ol><table><tr><th>h<td><a href=y>d</a></table>"
              "<div hidden>x</div><br><footer>f</footer>")
{
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = html_text(input->text, "https://a.example/page", links, NULL, &error);
    assert_result_or(text, error);
    if (!text)
        return;
    assert_utf8(text);
    for (guint i = 0; i < links->len; i++) {
        check_normal_url(links->pdata[i]);
        g_assert_nonnull(strstr(text, links->pdata[i]));
    }
}

/* The fields are checked as a call's are, and d is the document. */
DEFINE_TARGET(json_fields,
              "{'d':{'a':{'b':1},'items':[{'n':'x'},{'n':2}]},"
              "'url':'u','fields':['a.b','items[0].n','items.1.n','items.n','no']}",
              "{'d':[{'a':1},[2]],'url':'u','fields':['a','0']}")
{
    g_autoptr(cJSON) schema = tool_schema(toolbox_built_in("web_fetch"));
    cJSON_DeleteItemFromObject(schema, "additionalProperties");
    g_autoptr(cJSON) both = arguments_parse(input->text, schema, NULL);
    if (!json_get(both, "d") || !json_get(both, "fields"))
        return;
    g_autofree char *picked = json_fields_pick(json_get(both, "d"), json_get(both, "fields"));
    assert_utf8(picked);
    g_autoptr(cJSON) first_line = json_parse(picked, (gssize)strcspn(picked, "\n"), NULL);
    g_assert_nonnull(first_line);
}

DEFINE_TARGET(page_change, "Price:  5\n\nIn stock\nIn stock\n")
{
    g_autofree char *spaced = g_strconcat("\n ", input->text, " \n", NULL);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_assert_null(page_change(input->text, spaced, 0, utc));
    g_autofree char *longer = g_strconcat(input->text, "\nA new line", NULL);
    g_autofree char *change = page_change(input->text, longer, 0, utc);
    g_assert_nonnull(change);
    g_assert_nonnull(strstr(change, "+ A new line"));
}

/* A tag that is written properly is read back exactly, and one in a comment is not read at all. */
DEFINE_TARGET(page_meta, "<noscript><META http-equiv='refresh' content=\"0;URL='/a?b&amp;c'\">",
              "<meta http-equiv=Content-Type content='text/html; charset=koi8-r'>",
              "<meta charset=\"Shift_JIS\">", "/moved?to=é&it's", "text/html; charset=\"utf-8\"")
{
    g_autoptr(GString) html = g_string_new_len(input->bytes, (gssize)input->length);
    g_autofree char *target = page_meta_refresh(html);
    g_assert_true(!target || (*target && !strpbrk(target, " \t\r\n") && html->len <= 2048));
    g_autofree char *url = target ? url_resolve("https://a.example/", target) : NULL;
    if (url)
        check_normal_url(url);
    g_autoptr(GBytes) bytes = g_bytes_new(input->bytes, input->length);
    g_autofree char *charset = page_meta_charset(input->text, bytes, true);
    g_assert_true(!charset || g_regex_match_simple("^[A-Za-z0-9_:.-]+\\z", charset, 0, 0));

    g_autofree char *path = g_uri_escape_string(input->text, "&'\"<>;=?/", false);
    g_autofree char *tag =
        g_markup_printf_escaped("<meta content=\"0; url=/%s\" http-equiv=Refresh>", path);
    g_autofree char *read = page_meta_refresh(g_string_assign(html, tag));
    g_assert_cmpstr(read ? read + 1 : NULL, ==, html->len <= 2048 ? path : NULL);
    g_string_printf(html, "<!-- %s -->", tag);
    g_assert_null(page_meta_refresh(html));
}

/* Following each offset gives the whole text once, in pages that fit. */
DEFINE_TARGET(document, "\uFEFFolá\r\n東京 1234567890 1234567890 1234567890 😀\n12345\n\xff more",
              "BEGIN:VCARD\r\nitem1.N;CHARSET=latin1;ENCODING=QUOTED-PRINTABLE:=E9;a\\;b\r\n "
              "c\r\nDTEND;TZID=\"a:b\":20270105T090000Z,20270106",
              "<?xml encoding='koi8-r'?><rss><channel><item><title>a</title><link "
              "href='/1'/><summary>&lt;b>c</summary></item></channel></rss>")
{
    g_autoptr(GBytes) bytes = g_bytes_new(input->bytes, input->length);
    /* These go to a converter. */
    if (g_regex_match_simple("^(%PDF-|PK|\\xd0\\xcf)", input->text, G_REGEX_RAW, 0) ||
        picture_is(bytes))
        return;
    g_autoptr(GError) error = NULL;
    DocumentSource source = {bytes, input->length % 4 ? "" : "text/plain; charset=shift_jis"};
    g_autoptr(Document) document = document_read(NULL, &source, &error);
    const char *text = document ? document->text : NULL;
    assert_result_or(text, error);
    ToolContext context = {.result_tokens = 60};
    for (size_t offset = 0; text && text[offset];) {
        g_autoptr(cJSON) arguments = cJSON_CreateObject();
        cJSON_AddNumberToObject(arguments, "offset", (double)offset);
        context.arguments = arguments;
        g_autofree char *page = tool_excerpt(&context, text, NULL);
        assert_utf8(page);
        g_assert_null(strchr(page, '\r'));
        g_assert_cmpuint(text_tokens(page), <=, context.result_tokens);
        if (text_is(page, text + offset))
            break;
        size_t length = (size_t)(strrchr(page, '\n') - page);
        g_assert_true(length > 0 && strncmp(page, text + offset, length) == 0);
        offset += length;
        g_assert_cmpuint(g_ascii_strtoull(strrchr(page, ' '), NULL, 10), ==, offset);
    }
}

/* The question shows all that an entry of `allow` grants. Nothing is run or looked up. */
DEFINE_TARGET(job_permissions, "write_file: ./log.md", "run_shell wc -c log.md", "web_fetch *",
              "web_fetch http://127.0.0.1:9/a", "remember", "send_message *", "run_shell *")
{
    g_autoptr(cJSON) arguments =
        json_parse("{\"prompt\":\"Go.\",\"at\":\"+1h\",\"allow\":[]}", -1, NULL);
    cJSON_AddItemToArray(cJSON_GetObjectItem(arguments, "allow"), cJSON_CreateString(input->text));
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    const ToolContext context = {target_settings(), target_db(), &(Chat){.id = 1}, .zone = zone,
                                 .turn = &(Turn){.id = 1}};
    const Tool *tool = toolbox_built_in("schedule_job");
    g_auto(Intent) intent = {0};
    g_autoptr(GError) error = NULL;
    bool is_valid = tool_inspect(tool, &context, arguments, &intent, &error);
    assert_result_or(is_valid, error);
    JSON_EACH (permission, is_valid ? intent.permissions : NULL) {
        const char *name = json_text(permission, "tool"), *target = json_text(permission, "target");
        g_assert_null(permission->next);
        g_assert_cmpint(intent.rating.risk, >=, RISK_HIGH);
        g_assert_false(text_is(name, "send_message") || text_is(name, "schedule_job"));
        g_assert_false(text_is(name, "run_shell") && (!target || text_is(target, "*")));
        const Tool *granted = toolbox_built_in(name);
        g_autofree char *line = g_strconcat(granted->job.words, " ",
                                            text_is(target, "*") ? granted->job.any : target, NULL);
        g_autofree char *shown = text_reveal(g_strchomp(line));
        g_assert_nonnull(strstr(intent.preview, shown));
    }
}

/* Erasing a turn takes out its line, whatever else the owner wrote, and adds nothing. */
DEFINE_TARGET(notes, "# 1970-01-02\n\n- 09:00 hi → read a <!-- turn:3 -->\r\nBy hand",
              "\uFEFF- a\n")
{
    if (strstr(input->text, "turn:7 "))
        return;
    const Settings *settings = target_settings();
    g_autofree char *path = settings_state_path(settings, "notes/1970-01-02.md");
    g_autofree char *text = g_strconcat("- first\n", input->text, "\n- gone <!-- turn:7 -->", NULL);
    g_assert_true(file_write(path, text, strlen(text), NULL));
    g_autoptr(GPtrArray) before = notes_read(target_db(), settings, &(Chat){0}, "1970-01-02", NULL);
    g_assert_cmpint(((const NoteLine *)before->pdata[before->len - 1])->turn_id, ==, 7);
    g_assert_true(notes_erase_turn(settings, 7, 0, NULL));
    g_autoptr(GPtrArray) after = notes_read(target_db(), settings, &(Chat){0}, "1970-01-02", NULL);
    g_assert_cmpuint(after->len, ==, before->len - 1);
    for (guint i = 0; i < after->len; i++)
        g_assert_cmpstr(((const NoteLine *)after->pdata[i])->text, ==,
                        ((const NoteLine *)before->pdata[i])->text);
}

/* What is found is a zone that TIMEZONE could name. */
DEFINE_TARGET(zone_names, "São Paulo", "europe/lisbon", "utc", "Asia/Tokyo", "UTC+2", " UTC", " ")
{
    g_autoptr(GError) error = NULL;
    g_autofree char *name = zone_names_find(input->text, &error);
    assert_result_or(name, error);
    g_autoptr(GTimeZone) zone = name ? g_time_zone_new_identifier(name) : NULL;
    g_assert_true(!name || (zone && settings_check("TIMEZONE", name, NULL)));
}
