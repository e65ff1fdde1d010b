#include "memory/fact_journal.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "memory/facts.h"
#include "store/variables.h"

#include <string.h>
#include <unistd.h>

#define JOURNAL_FILE "memory.journal"
#define VARIABLE_RECORDED "memory.recorded" /* The id of the latest change that was committed. */

typedef struct {
    Db *db;
    const char *path;
    void (*edit)(GString *file, void *data);
    void *data;
    GError *problem;
} Editing;

static void edit_and_put_aside(GString *file, void *data)
{
    Editing *editing = data;
    g_autofree char *before = g_strdup(file->str);
    editing->edit(file, editing->data);
    if (text_is(before, file->str))
        return;
    g_autofree char *id = text_random_hex(8), *hash = text_hash(file->str, file->len);
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    json_add_text(entry, "id", id);
    json_add_text(entry, "before", before);
    json_add_text(entry, "hash_after", hash);
    g_autofree char *printed = json_print(entry);
    variable_set_text(editing->db, VARIABLE_RECORDED, id);
    if (!file_write(editing->path, printed, strlen(printed), &editing->problem))
        g_string_assign(file, before);
}

bool fact_journal_edit(Db *db, const Settings *settings, void (*edit)(GString *file, void *data),
                       void *data, GError **error)
{
    fact_journal_settle(db, settings);
    g_autofree char *path = settings_state_path(settings, JOURNAL_FILE);
    Editing editing = {db, path, edit, data};
    bool is_edited = facts_edit(settings, edit_and_put_aside, &editing, error);
    if (editing.problem)
        g_propagate_error(error, editing.problem);
    return is_edited && !editing.problem;
}

/* An edit by hand since then wins. */
static void take_back(GString *file, void *entry)
{
    g_autofree char *hash = text_hash(file->str, file->len);
    if (text_is(hash, json_text(entry, "hash_after")))
        g_string_assign(file, json_text(entry, "before"));
}

void fact_journal_settle(Db *db, const Settings *settings)
{
    g_autofree char *path = settings_state_path(settings, JOURNAL_FILE);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    /* Waits for a writer that is still alive. */
    g_autoptr(Transaction) transaction = db_begin_lazy(db);
    g_autofree char *recorded = variable_text(db, VARIABLE_RECORDED), *printed = NULL;
    g_autoptr(cJSON) entry =
        g_file_get_contents(path, &printed, NULL, NULL) ? json_parse(printed, -1, NULL) : NULL;
    if (db_check(db, NULL) &&
        (text_is(recorded, json_text(entry, "id")) || facts_edit(settings, take_back, entry, NULL)))
        unlink(path);
    db_commit(transaction, NULL);
}
