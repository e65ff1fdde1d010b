#include "net/url.h"

#include <string.h>

typedef struct {
    const char *name, *text, *expected;
} Case;

static const Case normal_forms[] = {
    {"plain", "https://example.org/a?b=c", "https://example.org/a?b=c"},
    {"bare-host", " Example.ORG ", "https://example.org/"},
    {"bare-host-and-path", "wttr.in/Lisbon", "https://wttr.in/Lisbon"},
    {"bare-address", "192.0.2.1:8080/x", "https://192.0.2.1:8080/x"},
    {"default-port", "HTTP://example.org:80", "http://example.org/"},
    {"other-port", "http://localhost:443/", "http://localhost:443/"},
    {"fragment", "https://example.org/a#secret", "https://example.org/a"},
    {"trailing-dot", "https://example.org./", "https://example.org/"},
    {"query-without-path", "https://example.org?q=1", "https://example.org/?q=1"},
    {"dot-segments", "https://example.org/a/../b", "https://example.org/b"},
    {"spaces-and-accents", "https://wttr.in/São Paulo", "https://wttr.in/S%C3%A3o%20Paulo"},
    {"escapes-stay", "https://example.org/a%2Fb?c=%26", "https://example.org/a%2Fb?c=%26"},
    {"stray-percent", "https://wttr.in/X?format=%l:+%t", "https://wttr.in/X?format=%l:+%t"},
    {"line-break", "https://example.org/a\r\nb", "https://example.org/a%0D%0Ab"},
    {"international-host", "https://bücher.example/", "https://xn--bcher-kva.example/"},
    {"ipv6", "http://[2001:DB8::1]:81/", "http://[2001:db8::1]:81/"},
    {"user", "https://example.org@evil.example/", NULL},
    {"backslash", "https://example.org\\.evil.example/", NULL},
    {"escaped-host", "https://ex%61mple.org/", NULL},
    {"file", "file:///etc/hosts", NULL},
    {"ftp", "ftp://example.org/", NULL},
    {"no-host", "https:///a", NULL},
    {"bad-port", "https://example.org:99999/", NULL},
    {"word", "hello", NULL},
    {"number", "3.14", NULL},
    {"wildcard", "*", NULL},
    {"empty", "", NULL},
};

static const Case findings[] = {
    {"sentence", "See https://example.org/a, then stop.", "https://example.org/a"},
    {"bare-domain", "what is on example.org?", "https://example.org/"},
    {"several-once-each", "a.example/1 b.example/2 a.example/1",
     "https://a.example/1 https://b.example/2"},
    {"in-brackets", "(see https://example.org/a_(b))", "https://example.org/a_(b)"},
    {"markdown", "[docs](https://example.org/d) *www.example.org*",
     "https://example.org/d https://www.example.org/"},
    {"json", "{\"u\":\"http://example.org/x\"}", "http://example.org/x"},
    {"after-a-colon", "link:https://example.org/x", "https://example.org/x"},
    {"cjk", "请看https://example.org/x。谢谢", "https://example.org/x"},
    {"inside-another", "https://a.example/?to=https://b.example/",
     "https://a.example/?to=https://b.example/"},
    {"e-mail", "write to marta.silva@example.org", ""},
    {"file-names", "read notes.md and Report.PDF", ""},
    {"abbreviations", "e.g. 3.50, i.e. cheap...", ""},
    {"bad-bytes", "\xff example.org", "https://example.org/"},
};

static void check_normal_form(const void *data)
{
    const Case *row = data;
    g_autofree char *url = url_normalize(row->text);
    g_assert_cmpstr(url, ==, row->expected);
    g_autofree char *again = url ? url_normalize(url) : NULL;
    g_assert_cmpstr(again, ==, url);
}

static void check_finding(const void *data)
{
    const Case *row = data;
    g_auto(GStrv) urls = url_find_all(row->text);
    g_autofree char *joined = g_strjoinv(" ", urls);
    g_assert_cmpstr(joined, ==, row->expected);
}

static void check_overlong(void)
{
    g_autofree char *path = g_strnfill(1 << 20, 'a');
    g_autofree char *text = g_strconcat("https://example.org/", path, NULL);
    g_auto(GStrv) urls = url_find_all(text);
    g_assert_null(urls[0]);
}

static void add_cases(const char *group, const Case *rows, size_t count, GTestDataFunc check)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strconcat("/url/", group, "/", rows[i].name, NULL);
        g_test_add_data_func(path, &rows[i], check);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add_cases("normalize", normal_forms, G_N_ELEMENTS(normal_forms), check_normal_form);
    add_cases("find", findings, G_N_ELEMENTS(findings), check_finding);
    g_test_add_func("/url/find/no-part-of-an-overlong-one", check_overlong);
    return g_test_run();
}
