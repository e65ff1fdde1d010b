#include "cli/import/items.h"

#include "base/file.h"
#include "base/strv.h"
#include "base/text.h"
#include "memory/day.h"
#include "memory/facts.h"
#include "memory/notes.h"
#include "skills/files.h"
#include "skills/install.h"
#include "skills/skills.h"
#include "turn/soul.h"

#include <gio/gio.h>
#include <stdio.h>
#include <string.h>

/* OpenClaw keeps its files at the top and its notes in memory/. MiniClaw uses data/memory/. */
static const char *const soul_folders[] = {"data/memory", "", "memory", NULL};
static const char *const note_folders[] = {"memory", "data/memory/notes", "memory/notes", "notes",
                                           NULL};
static const char *const persona_files[] = {"AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", NULL};

static const struct {
    const char *name, *reason;
} unused_files[] = {
    {"HEARTBEAT.md", "there is no heartbeat; ask in chat for a scheduled job"},
    {"TOOLS.md", "not read; put what still applies in soul/USER.md"},
    {"BOOT.md", "nothing runs at start-up"},
    {"BOOTSTRAP.md", "there is no first-run interview"},
};

typedef struct {
    const Settings *settings;
    const char *folder;
    GPtrArray *items;
    GHashTable *skill_sources; /* By lower-case name, and by destination. */
} Plan;

static void item_free(void *data)
{
    ImportItem *item = data;
    g_free(item->source);
    g_free(item->destination);
    g_free(item->remark);
    g_free(item->text);
    g_free(item);
}

static ImportItem *add_item(Plan *plan, const char *source, const char *destination)
{
    ImportItem *item = g_new(ImportItem, 1);
    *item = (ImportItem){IMPORT_SKIP, g_strdup(source), g_strdup(destination)};
    g_ptr_array_add(plan->items, item);
    return item;
}

static char *find_soul_file(const Plan *plan, const char *name)
{
    for (const char *const *folder = soul_folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(plan->folder, *folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static GPtrArray *paths_in(const Plan *plan, const char *relative)
{
    g_autofree char *folder = g_build_filename(plan->folder, relative, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (*name != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, strv_ascending);
    return paths;
}

/* Reads the source into the item, and returns what the destination holds now. NULL when the item
 * stays skipped. */
static char *read_both(const Plan *plan, ImportItem *item)
{
    g_autofree char *path = settings_home_path(plan->settings, item->destination);
    g_autoptr(GError) error = NULL;
    item->text = file_read_text(item->source, NULL, &error);
    if (item->text && !item->text[strspn(item->text, " \t\n")])
        fail(&error, "it is empty");
    char *present = error ? NULL : file_read_text(path, "", &error);
    item->remark = error ? g_strdup(error->message) : NULL;
    return present;
}

static bool copy_text(const ImportItem *item, const Settings *settings, GError **error)
{
    g_autofree char *path = settings_home_path(settings, item->destination);
    return file_write(path, item->text, strlen(item->text), error);
}

static void plan_persona(Plan *plan, const char *name)
{
    g_autofree char *source = find_soul_file(plan, name);
    if (!source)
        return;
    g_autofree char *destination = g_build_filename("soul", name, NULL);
    ImportItem *item = add_item(plan, source, destination);
    g_autofree char *present = read_both(plan, item);
    if (!present)
        return;
    item->copy = copy_text;
    item->action = *present ? IMPORT_REPLACE : IMPORT_COPY;
    /* The other agent kept the owner's private words in any of them. */
    g_autofree char *marked = g_strconcat(SOUL_PRIVATE_LINE, item->text, NULL);
    if (text_is(present, item->text) || text_is(present, marked)) {
        item->action = IMPORT_SAME;
    } else if (!text_is(name, "USER.md")) {
        text_replace(&item->text, marked);
        item->remark = g_strdup("for your own chats, until you delete its first line");
    }
}

/* The same words under two headings are two people's facts. */
static bool is_known(const GPtrArray *known, const Fact *fact)
{
    ARRAY_EACH (const Fact, other, known) {
        Fact placed = *fact;
        placed.heading = fact->heading && other->heading ? fact->heading : other->heading;
        if (fact_covers(other, &placed))
            return true;
    }
    return false;
}

/* The imported text, headings and all, without the facts that the present one has. */
static GString *new_facts(const char *present, const char *imported, guint *count)
{
    g_autoptr(GPtrArray) known = fact_text_parse(present);
    g_autoptr(GPtrArray) facts = fact_text_parse(imported);
    GString *text = g_string_new(imported);
    size_t next_depth = 0;
    *count = 0;
    for (guint i = facts->len; i-- > 0;) {
        const Fact *fact = facts->pdata[i];
        bool is_new = !is_known(known, fact);
        *count += is_new;
        /* Without its parent, a nested fact would read as part of the one above. */
        if (is_new || fact->depth < next_depth) {
            next_depth = fact->depth;
            continue;
        }
        g_string_erase(text, (gssize)fact->start, (gssize)(fact->end - fact->start));
        if (next_depth > 0 && fact->start > 0 && text->str[fact->start] != '\n')
            g_string_insert_c(text, (gssize)fact->start, '\n');
    }
    return text;
}

static void append_facts(GString *file, void *imported)
{
    guint count = 0;
    g_autoptr(GString) text = new_facts(file->str, imported, &count);
    /* Without a title of its own, it would fall under the file's last heading or item. */
    g_autoptr(GPtrArray) headings = fact_text_headings(file->str);
    const Fact *last = headings->len ? headings->pdata[headings->len - 1] : NULL;
    g_autoptr(GPtrArray) facts = fact_text_parse(text->str);
    bool is_indented = facts->len && ((const Fact *)facts->pdata[0])->depth;
    if ((is_indented || (last && last->heading)) && !g_str_has_prefix(text->str, "# "))
        g_string_prepend(text, "# Imported memory\n\n");
    if (file->len)
        g_string_prepend(text, g_str_has_suffix(file->str, "\n") ? "\n" : "\n\n");
    if (count)
        g_string_append(file, text->str);
}

static bool copy_facts(const ImportItem *item, const Settings *settings, GError **error)
{
    return facts_edit(settings, append_facts, item->text, error);
}

static void plan_facts(Plan *plan)
{
    g_autofree char *source = find_soul_file(plan, "MEMORY.md");
    if (!source)
        return;
    ImportItem *item = add_item(plan, source, FACTS_FILE);
    g_autofree char *present = read_both(plan, item);
    if (!present)
        return;
    guint count = 0;
    g_string_free(new_facts(present, item->text, &count), true);
    const char *comment = g_strrstr(present, "<!--");
    if (count && comment && !strstr(comment, "-->")) {
        item->remark = g_strdup(FACTS_FILE " has a <!-- that is never closed; mend that first");
        return;
    }
    item->copy = copy_facts;
    item->action = *present ? IMPORT_MERGE : IMPORT_COPY;
    if (count)
        item->remark = g_strdup_printf("%u new fact%s", count, count == 1 ? "" : "s");
    else
        item->action = IMPORT_SAME;
}

static bool copy_note(const ImportItem *item, const Settings *settings, GError **error)
{
    g_autofree char *day = g_strndup(strrchr(item->destination, '/') + 1, strlen("YYYY-MM-DD"));
    return notes_add_text(settings, day, item->text, error);
}

/* The other agent may have added to a day's note since an earlier import. */
static char *after_known_lines(const char *present, const char *imported)
{
    g_auto(GStrv) present_lines = g_strsplit(present, "\n", -1);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = present_lines; *line; line++)
        g_hash_table_add(known, *line);
    g_auto(GStrv) lines = g_strsplit(imported, "\n", -1);
    char **rest = lines;
    while (*rest && (!**rest || g_hash_table_contains(known, *rest)))
        rest++;
    return g_strjoinv("\n", rest);
}

/* OpenClaw also writes notes named YYYY-MM-DD-topic.md. */
static void plan_note(Plan *plan, const char *source)
{
    g_autofree char *name = g_path_get_basename(source);
    g_autofree char *day = g_strndup(name, strlen("YYYY-MM-DD"));
    if (!g_str_has_suffix(name, ".md") || text_is(name, "MEMORY.md") ||
        g_strv_contains(persona_files, name))
        return;
    g_autofree char *destination = g_strconcat("state/notes/", day, ".md", NULL);
    ImportItem *item = add_item(plan, source, destination);
    if (!day_is_valid(day)) {
        item->remark = g_strdup("its name does not start with a day");
        return;
    }
    g_autofree char *present = read_both(plan, item);
    if (!present)
        return;
    g_autofree char *whole = item->text;
    item->text = after_known_lines(present, whole);
    item->copy = copy_note;
    item->action = *present ? IMPORT_MERGE : IMPORT_COPY;
    if (strstr(present, item->text))
        item->action = IMPORT_SAME;
}

static bool copy_skill(const ImportItem *item, const Settings *settings, GError **error)
{
    g_autofree char *folder = settings_home_path(settings, item->destination);
    return skills_copy_in(settings, item->source, folder, error);
}

static void compare_with_installed(const Plan *plan, const Skill *skill, const char *hash,
                                   ImportItem *item)
{
    g_autoptr(Skill) installed = skills_find(plan->settings, skill->name, NULL);
    if (installed) {
        g_autofree char *name =
            g_path_get_basename(installed->folder ? installed->folder : installed->name);
        g_free(item->destination);
        item->destination = g_build_filename(SKILLS_FOLDER, name, NULL);
    }
    g_autofree char *installed_hash = installed ? skill_hash(installed, NULL) : NULL;
    g_autofree char *path = settings_home_path(plan->settings, item->destination);
    g_autoptr(Skill) namesake = skills_find(plan->settings, strrchr(path, '/') + 1, NULL);
    bool is_built_in = namesake && !namesake->folder && g_str_has_suffix(path, namesake->name);
    bool is_taken = installed || is_built_in || g_file_test(path, G_FILE_TEST_EXISTS);
    item->action = is_taken ? IMPORT_REPLACE : IMPORT_COPY;
    if (text_is(hash, installed_hash))
        item->action = IMPORT_SAME;
}

static void plan_skill(Plan *plan, const char *source)
{
    if (!g_file_test(source, G_FILE_TEST_IS_DIR))
        return;
    g_autofree char *name = g_path_get_basename(source);
    g_autofree char *destination = g_build_filename(SKILLS_FOLDER, name, NULL);
    ImportItem *item = add_item(plan, source, destination);
    g_autoptr(Skill) skill = skill_read(source);
    g_autoptr(GError) error = NULL;
    g_autofree char *hash = skill->problem ? NULL : skill_hash(skill, &error);
    if (!hash) {
        item->remark = g_strdup(error ? error->message : skill->problem);
        return;
    }
    item->copy = copy_skill;
    compare_with_installed(plan, skill, hash, item);
    g_autofree char *key = g_ascii_strdown(skill->name, -1);
    const char *rival = g_hash_table_lookup(plan->skill_sources, key);
    rival = rival ? rival : g_hash_table_lookup(plan->skill_sources, item->destination);
    if (rival) {
        item->action = IMPORT_SKIP;
        item->remark = g_strconcat("it has the name or the place of ", rival, NULL);
        return;
    }
    g_hash_table_insert(plan->skill_sources, g_steal_pointer(&key), item->source);
    g_hash_table_insert(plan->skill_sources, g_strdup(item->destination), item->source);
}

static void plan_each(Plan *plan, const char *relative, void (*plan_one)(Plan *, const char *))
{
    g_autoptr(GPtrArray) paths = paths_in(plan, relative);
    for (guint i = 0; i < paths->len; i++)
        plan_one(plan, paths->pdata[i]);
}

GPtrArray *import_list_items(const Settings *settings, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(item_free);
    g_autoptr(GHashTable) skill_sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Plan plan = {settings, folder, items, skill_sources};
    for (const char *const *name = persona_files; *name; name++)
        plan_persona(&plan, *name);
    plan_facts(&plan);
    for (const char *const *notes = note_folders; *notes; notes++)
        plan_each(&plan, *notes, plan_note);
    plan_each(&plan, "skills", plan_skill);
    for (size_t i = 0; i < G_N_ELEMENTS(unused_files); i++) {
        g_autofree char *source = find_soul_file(&plan, unused_files[i].name);
        if (source)
            add_item(&plan, source, NULL)->remark = g_strdup(unused_files[i].reason);
    }
    if (items->len)
        return g_steal_pointer(&items);
    fail_as(error, ERROR_USAGE,
            "%s has no persona, memory, notes or skills; name OpenClaw's workspace folder (such as "
            "~/.openclaw/workspace) or MiniClaw's checkout",
            folder);
    return NULL;
}

static bool move_to_backup(const ImportItem *item, const Settings *settings, const char *backup,
                           GError **error)
{
    g_autofree char *path = settings_home_path(settings, item->destination);
    g_autofree char *kept = g_build_filename(settings->home, backup, item->destination, NULL);
    g_autofree char *parent = g_path_get_dirname(kept);
    return file_make_folder(parent, error) &&
           (rename(path, kept) == 0 || fail_errno(error, "cannot move %s to %s", path, kept));
}

bool import_apply(const ImportItem *item, const Settings *settings, const char *backup,
                  GError **error)
{
    if (item->action == IMPORT_SAME || item->action == IMPORT_SKIP)
        return true;
    return (item->copy != copy_skill || skills_make_folder(settings, error)) &&
           (item->action != IMPORT_REPLACE || move_to_backup(item, settings, backup, error)) &&
           item->copy(item, settings, error);
}
