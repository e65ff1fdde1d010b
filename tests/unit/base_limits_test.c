/* Each limit of agent/base/, met and then passed. */
#include "base/clock.h"
#include "base/file.h"
#include "base/http.h"
#include "base/log.h"
#include "base/setting_table.h"
#include "base/settings.h"

#include <netinet/in.h>
#include <string.h>

static char *folder;

static void json_nests_1000_levels(void)
{
    for (size_t depth = 1000; depth <= 1001; depth++) {
        g_autofree char *text = g_strnfill(depth * 2, ']');
        memset(text, '[', depth);
        g_autoptr(cJSON) json = json_parse(text, -1, NULL);
        g_assert_true(!json == (depth > 1000));
    }
}

static void env_holds_4_mib(void)
{
    g_autofree char *path = g_build_filename(folder, ".env", NULL);
    g_autofree char *comment = g_strnfill((4 << 20) + 1, '#');
    g_assert_true(file_write(path, comment, 4 << 20, NULL));
    g_autoptr(Settings) settings = settings_load(folder, NULL);
    g_assert_nonnull(settings);

    g_assert_true(file_write(path, comment, strlen(comment), NULL));
    g_autoptr(GError) error = NULL;
    g_assert_null(settings_load(folder, &error));
    g_assert_true(error_is(error, ERROR_USAGE));
    g_assert_true(g_str_has_suffix(error->message, "/.env is not a text file of at most 4 MiB"));
}

static void check_number(const Setting *setting, int number)
{
    g_autofree char *value = g_strdup_printf("%d", number);
    g_autofree char *range = g_strdup_printf("from %d to %d", setting->min, setting->max);
    g_autoptr(GError) error = NULL;
    bool is_within = number >= setting->min && number <= setting->max;
    g_assert_true(settings_check(setting->name, value, &error) == is_within);
    g_assert_true(is_within || g_str_has_suffix(error->message, range));
}

static void numbers_keep_to_their_range(void)
{
    for (const Setting *setting = setting_table; setting->name; setting++) {
        const int edges[] = {setting->min - 1, setting->min, setting->max, setting->max + 1};
        for (size_t i = 0; setting->type->storage == STORED_AS_INT && i < G_N_ELEMENTS(edges); i++)
            check_number(setting, edges[i]);
    }
}

static void log_line_is_cut_at_1000_bytes(void)
{
    g_autofree char *path = g_build_filename(folder, "log", NULL);
    g_autofree char *long_text = g_strnfill(1001, 'x');
    log_open(path, LOG_INFO, false);
    log_info("%s", long_text);
    g_autofree char *logged = file_read_text(path, NULL, NULL);
    g_assert_cmpuint(strlen(strchr(logged, 'x')), ==, 1000 + strlen("\n"));
    g_assert_true(g_str_has_suffix(logged, "x…\n"));
}

/* The difference decides whether a send may be repeated. */
static void silent_server_may_have_acted(void)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    g_auto(Fd) server = socket(AF_INET, SOCK_STREAM, 0);
    g_assert_no_errno(bind(server, (struct sockaddr *)&address, size));
    g_assert_no_errno(getsockname(server, (struct sockaddr *)&address, &size));
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d/", ntohs(address.sin_port));
    HttpRequest request = {url, .timeout_ms = 2 * SECOND_MS};

    g_autoptr(GError) refused = NULL, unanswered = NULL;
    g_assert_null(http_send(&request, &refused));
    g_assert_true(error_is(refused, ERROR_UNREACHABLE));
    g_assert_no_errno(listen(server, 1));
    g_assert_null(http_send(&request, &unanswered));
    g_assert_true(error_is(unanswered, ERROR_TIMEOUT));
}

int main(int argc, char **argv)
{
    g_setenv("no_proxy", "*", true);
    g_test_init(&argc, &argv, NULL);
    folder = g_dir_make_tmp("cronclaw-XXXXXX", NULL);
    g_test_add_func("/limits/json-nesting", json_nests_1000_levels);
    g_test_add_func("/limits/env-size", env_holds_4_mib);
    g_test_add_func("/limits/setting-ranges", numbers_keep_to_their_range);
    g_test_add_func("/limits/log-line", log_line_is_cut_at_1000_bytes);
    g_test_add_func("/limits/silent-server", silent_server_may_have_acted);
    int status = g_test_run();
    file_remove_tree(folder, NULL);
    return status;
}
