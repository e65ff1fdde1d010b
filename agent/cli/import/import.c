#include "base/text.h"
#include "cli/ask.h"
#include "cli/cli.h"
#include "cli/import/items.h"
#include "memory/day.h"

#include <stdio.h>
#include <string.h>

/* Returns whether there is anything to copy. */
static bool preview(const GPtrArray *items, const char *folder)
{
    static const char *const verbs[] = {[IMPORT_COPY] = "copy",
                                        [IMPORT_REPLACE] = "replace",
                                        [IMPORT_MERGE] = "add",
                                        [IMPORT_SAME] = "have",
                                        [IMPORT_SKIP] = "skip"};
    bool has_work = false;
    ARRAY_EACH (const ImportItem, item, items) {
        const char *source = item->source + strlen(folder);
        g_autoptr(GString) line = g_string_new(source + (*source == '/'));
        if (item->action != IMPORT_SKIP)
            g_string_append_printf(line, " -> %s", item->destination);
        if (item->remark)
            g_string_append_printf(line, " (%s)", item->remark);
        g_autofree char *shown = text_one_line(line->str, 500);
        printf("  %-8s%s\n", verbs[item->action], shown);
        has_work |= item->action != IMPORT_SAME && item->action != IMPORT_SKIP;
    }
    return has_work;
}

static bool copy_all(const Home *home, const GPtrArray *items, GError **error)
{
    g_autofree char *today = day_today(home->db, home->settings);
    g_autofree char *tag = text_random_hex(4);
    g_autofree char *backup = g_strdup_printf("state/before-import/%s-%s", today, tag);
    for (guint i = 0; i < items->len; i++)
        if (!import_apply(items->pdata[i], home->settings, backup, error))
            return false;
    puts("Imported. Each skill asks for your consent on its first use.");
    g_autofree char *kept = settings_home_path(home->settings, backup);
    if (g_file_test(kept, G_FILE_TEST_EXISTS))
        printf("What was replaced is kept in %s\n", kept);
    return true;
}

static gboolean is_confirmed;
static const GOptionEntry options[] = {
    {"yes", 'y', 0, G_OPTION_ARG_NONE, &is_confirmed, "Copy without asking"}, {0}};

static bool run(Home *home, char **arguments, GError **error)
{
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".openclaw", "workspace", NULL);
    g_autofree char *folder = g_canonicalize_filename(*arguments ? *arguments : usual, NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail_as(error, ERROR_USAGE, "%s is not a folder; usage: cronclaw import %s", folder,
                       import_cli.usage);
    g_autoptr(GPtrArray) items =
        home_open(home, error) ? import_list_items(home->settings, folder, error) : NULL;
    if (!items)
        return false;
    printf("From %s into %s:\n", folder, home->settings->home);
    if (!preview(items, folder))
        puts("There is nothing new to import.");
    else if (is_confirmed || ask_yes("Import these? [y/N] "))
        return copy_all(home, items, error);
    else
        puts("Nothing was copied. Answer yes, or add --yes, to import.");
    return true;
}

const CliCommand import_cli = {.name = "import",
                               .usage = "[--yes] [FOLDER]",
                               .help = "Preview, then copy, an OpenClaw or MiniClaw workspace",
                               .run = run,
                               .options = options,
                               .max_arguments = 1};
