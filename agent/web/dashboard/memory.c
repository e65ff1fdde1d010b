/* The Memory page: proposals, facts and the editor for the soul files. */
#include "base/file.h"
#include "base/text.h"
#include "memory/day.h"
#include "memory/fact_changes.h"
#include "memory/facts.h"
#include "memory/proposals.h"
#include "turn/soul.h"
#include "web/dashboard/api.h"

#include <string.h>

static const SoulFile facts_file = {FACTS_FILE, true};

static void add_file(const ApiCall *call, cJSON *rows, const SoulFile *file)
{
    cJSON *row = json_append_object(rows);
    json_add_text(row, "path", file->path);
    cJSON_AddBoolToObject(row, "is_private", !soul_file_is_visible(call->settings, file, true));
}

static void add_proposals(const ApiCall *call)
{
    g_autoptr(GPtrArray) waiting = proposals_waiting(call->db);
    cJSON *rows = cJSON_AddArrayToObject(call->out, "proposals");
    ARRAY_EACH (const Proposal, proposal, waiting) {
        cJSON *row = json_append_object(rows);
        json_add_int(row, "id", proposal->id);
        json_add_int(row, "turn_id", proposal->turn_id);
        g_autofree char *wording = proposal_wording(proposal);
        json_add_text(row, "text", wording);
        cJSON_AddBoolToObject(row, "is_erasure", proposal->traces != NULL);
        json_add_text(row, "expires", proposal->expires);
        json_add_text(row, "taint", proposal->taint);
    }
}

static bool memory(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    add_proposals(call);
    cJSON *files = cJSON_AddArrayToObject(call->out, "files");
    add_file(call, files, &facts_file);
    for (const SoulFile *file = soul_files; file->path; file++)
        add_file(call, files, file);

    g_autofree char *today = day_today(call->db, call->settings);
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) facts = facts_load(call->settings, today, &problem);
    json_add_text(call->out, "problem", problem ? problem->message : NULL);
    cJSON *rows = cJSON_AddArrayToObject(call->out, "facts");
    for (guint i = 0; facts && i < facts->len; i++) {
        const Fact *fact = facts->pdata[i];
        cJSON *row = json_append_object(rows);
        json_add_text(row, "text", fact->text);
        json_add_text(row, "heading", fact->heading);
        json_add_text(row, "parents", fact->parents);
        cJSON_AddBoolToObject(row, "has_nested", fact->nested_end > fact->end);
        json_add_text(row, "added", fact->added);
        json_add_text(row, "expires", fact->expires);
        cJSON_AddBoolToObject(row, "is_tainted", fact->is_tainted);
    }
    return true;
}

static bool answer_proposal(const ApiCall *call, GError **error)
{
    const char *choice = api_text(call, "choice", error);
    if (!choice)
        return false;
    if (!text_is(choice, "yes") && !text_is(choice, "no"))
        return api_fail(error, 400, "The choice is yes or no.");
    if (!api_say(call, proposal_answer(call->db, call->settings, call->id, choice, error)))
        return false;
    proposal_close_question(call->db, call->id, choice);
    return true;
}

static bool forget(const ApiCall *call, GError **error)
{
    const char *text = api_text(call, "text", error);
    Fact fact = {(char *)text, (char *)json_text(call->body, "heading"),
                 (char *)json_text(call->body, "parents")};
    g_autoptr(GPtrArray) removed =
        text ? facts_forget_exactly(call->db, call->settings, &fact, error) : NULL;
    if (removed && removed->len == 0)
        return api_fail(error, 404, "That fact is no longer in memory.");
    return removed && api_say(call, g_strdup("Forgotten."));
}

static const SoulFile *find_file(const char *path, GError **error)
{
    for (const SoulFile *file = soul_files; file->path; file++)
        if (text_is(file->path, path))
            return file;
    if (text_is(path, facts_file.path))
        return &facts_file;
    api_fail(error, 404, "That is not one of the soul files.");
    return NULL;
}

static char *version_of(const char *text)
{
    return text_hash(text, strlen(text));
}

static void add_contents(const ApiCall *call, const char *text)
{
    g_autofree char *version = version_of(text);
    json_add_text(call->out, "text", text);
    json_add_text(call->out, "version", version);
}

static bool read_soul(const ApiCall *call, GError **error)
{
    const SoulFile *file = find_file(web_query(call->request, "path"), error);
    g_autofree char *text = file ? soul_read(call->settings, file, error) : NULL;
    if (text)
        add_contents(call, text);
    return text;
}

typedef struct {
    const ApiCall *call;
    const char *text, *version;
    bool is_saved;
} Save;

/* On a conflict the file stays, and the page gets its text to show beside the draft. */
static void replace_if_unchanged(GString *file, void *data)
{
    Save *save = data;
    g_autofree char *present = text_from_bytes(file->str, file->len);
    g_autofree char *version = version_of(present);
    g_autofree char *wanted = text_from_bytes(save->text, strlen(save->text));
    save->is_saved = text_is(version, save->version);
    if (save->is_saved)
        g_string_assign(file, wanted);
    add_contents(save->call, save->is_saved ? wanted : present);
}

static bool save_file(const SoulFile *file, Save *save, GError **error)
{
    const Settings *settings = save->call->settings;
    if (file == &facts_file)
        return facts_edit(settings, replace_if_unchanged, save, error);
    g_autofree char *present = soul_read(settings, file, error);
    if (!present)
        return false;
    g_autoptr(GString) text = g_string_new(present);
    replace_if_unchanged(text, save);
    g_autofree char *path = settings_home_path(settings, file->path);
    return !save->is_saved || file_write_text(path, text->str, error);
}

/* The request's transaction keeps two saves apart. */
static bool write_soul(const ApiCall *call, GError **error)
{
    const SoulFile *file = find_file(json_text(call->body, "path"), error);
    Save save = {call, file ? api_text(call, "text", error) : NULL};
    save.version = save.text ? api_text(call, "version", error) : NULL;
    if (!save.version || !save_file(file, &save, error))
        return false;
    return save.is_saved ? api_say(call, g_strdup("Saved. The next turn will read it."))
                         : api_fail(error, 409, "Not saved: the file changed on disk meanwhile.");
}

const Endpoint dashboard_memory[] = {
    {"GET memory", memory},    {"POST proposals/#", answer_proposal},
    {"POST forget", forget},   {"GET soul", read_soul},
    {"POST soul", write_soul}, {0},
};
