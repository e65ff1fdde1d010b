#include "turn/things.h"

#include "base/text.h"
#include "base/words.h"
#include "safety/plan.h"
#include "store/guest_folders.h"
#include "store/own_words.h"
#include "store/people.h"
#include "store/things.h"
#include "workspace/content.h"

#include <fcntl.h>
#include <string.h>

#define MAX_CONSIDERED 1000
/* Changing a file that is not shown takes a code. The rest can be changed without being named. */
#define MAX_OTHERS 4
#define MAX_GROUPS 3
#define BEST_SHOWN 4
#define LINE_FRAME_BYTES 24
#define MAX_WORDS_BYTES 72
#define MAX_TERMS 30
/* Past the numbers that owners type for their reminders, which are not these. */
#define FIRST_NUMBER 9001

/* "Yes please" says nothing of what was made, but the request before it does. */
static char *made_for(const ToolContext *context, int64_t turn_id)
{
    Db *db = context->db;
    g_autoptr(Turn) turn = turn_get(db, turn_id);
    g_autoptr(Chat) chat = turn ? chat_get(db, turn->chat_id) : NULL;
    /* Guests' reminders from format 1 are among the things, and so is what a former owner made. */
    if (!chat || !chat_is_owners(chat, context->settings))
        return NULL;
    g_autofree char *words = turn_own_words(db, turn_id);
    if (!turn->plan || !strstr(turn->plan, "\"" PLAN_AGREE "\""))
        return g_steal_pointer(&words);
    int64_t earlier = turn_before(db, turn_id);
    g_autofree char *request = earlier ? turn_own_words(db, earlier) : NULL;
    return text_is_set(request) ? g_strconcat(words, "(after: ", g_strchomp(request), ")", NULL)
                                : g_steal_pointer(&words);
}

static int score_of(const char *request, GStrv terms)
{
    g_autofree char *words = words_of(request);
    int score = 0;
    for (char **term = terms; *term; term++)
        score += strstr(words, *term) ? (int)(strlen(*term) * strlen(*term)) : 0;
    return score;
}

typedef struct {
    const cJSON *thing;
    char *words;
    int score;
    bool is_shown;
} Candidate;

static void candidate_clear(void *candidate)
{
    g_free(((Candidate *)candidate)->words);
}

static void take(Candidate *candidate, size_t *room_bytes)
{
    size_t bytes = strlen(candidate->words) + LINE_FRAME_BYTES;
    candidate->score = 0;
    if (candidate->is_shown || bytes > *room_bytes)
        return;
    candidate->is_shown = true;
    *room_bytes -= bytes;
}

/* The few that share most with the request, and then the latest. */
static void choose(Candidate *candidates, guint count, size_t room_bytes)
{
    for (guint round = 0; round < MIN(BEST_SHOWN, count); round++) {
        Candidate *best = candidates;
        for (guint i = 1; i < count; i++)
            best = candidates[i].score > best->score ? &candidates[i] : best;
        if (best->score > 0)
            take(best, &room_bytes);
    }
    for (guint i = 0, others = 0; i < count; i++)
        if (text_is(json_text(candidates[i].thing, "kind"), "file") || others++ < MAX_OTHERS)
            take(&candidates[i], &room_bytes);
}

/* A deleted file stays in the store, since /undo or the owner may bring it back. */
static bool is_gone(Fd root, const cJSON *thing)
{
    if (!text_is(json_text(thing, "kind"), "file"))
        return false;
    g_autoptr(cJSON) paths = json_parse(json_text(thing, "keys"), -1, NULL);
    JSON_EACH (path, paths)
        if (content_status(root, path->valuestring).st_mode)
            return false;
    return true;
}

static void show(cJSON *shown, const char *kind, const char *keys, const char *origin)
{
    g_autofree char *number = g_strdup_printf("#%d", FIRST_NUMBER + cJSON_GetArraySize(shown));
    cJSON *thing = json_append_object(shown);
    json_add_text(thing, "number", number);
    json_add_text(thing, "kind", kind);
    json_add_text(thing, "keys", keys);
    json_add_text(thing, "origin", origin);
}

static void show_requested(cJSON *shown, const ToolContext *context, const cJSON *thing,
                           const char *words)
{
    g_autoptr(Turn) turn = turn_get(context->db, json_int(thing, "turn_id"));
    bool is_anothers =
        turn && turn->chat_id != context->chat->id &&
        !person_has_chat(context->db, context->settings, context->chat, turn->chat_id);
    g_autofree char *origin =
        g_strconcat("made for: ", words, is_anothers ? " (said by another owner)" : NULL, NULL);
    show(shown, json_text(thing, "kind"), json_text(thing, "keys"), origin);
}

/* A group's name and words are outside text, but the owner put its id on the allow-list. */
static void show_groups_files(cJSON *shown, const ToolContext *context, Fd root)
{
    g_autoptr(GPtrArray) chats = chats_allowed(context->db, NULL);
    for (guint i = 0, count = 0; i < chats->len && count < MAX_GROUPS; i++) {
        const Chat *chat = chats->pdata[i];
        g_autofree char *top = chat->is_group ? guest_folder_get(context->db, chat->id) : NULL;
        g_auto(Fd) folder = top ? workspace_open(root, top, O_RDONLY | O_DIRECTORY, NULL) : -1;
        g_auto(GStrv) names = workspace_names(folder);
        if (!*names)
            continue;
        g_autoptr(cJSON) paths = cJSON_CreateArray();
        for (char **name = names; *name; name++) {
            g_autofree char *path = g_build_filename(top, *name, NULL);
            cJSON_AddItemToArray(paths, cJSON_CreateString(path));
        }
        g_autofree char *keys = json_print(paths);
        g_autofree char *origin = g_strconcat("kept by the group chat ", chat->key, NULL);
        show(shown, "file", keys, origin);
        count++;
    }
}

cJSON *things_for_planner(const ToolContext *context, size_t max_bytes)
{
    g_auto(Fd) root = workspace_open_root(context->settings, NULL);
    g_autofree char *request = turn_own_words(context->db, context->turn->id);
    g_auto(GStrv) terms = words_keywords(request, MAX_TERMS);
    g_autoptr(cJSON) all = things_by_request(context->db, MAX_CONSIDERED);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    JSON_EACH (thing, all) {
        g_autofree char *words =
            is_gone(root, thing) ? NULL : made_for(context, json_int(thing, "turn_id"));
        if (!text_is_set(words))
            continue;
        Candidate candidate = {thing, text_one_line(words, MAX_WORDS_BYTES),
                               score_of(words, terms)};
        g_array_append_val(candidates, candidate);
    }
    cJSON *shown = cJSON_CreateArray();
    show_groups_files(shown, context, root);
    g_autofree char *groups = things_describe(shown);
    Candidate *each = (Candidate *)(void *)candidates->data;
    choose(each, candidates->len, max_bytes - MIN(max_bytes, strlen(groups)));
    for (guint i = 0; i < candidates->len; i++)
        if (each[i].is_shown)
            show_requested(shown, context, each[i].thing, each[i].words);
    return shown;
}

char *things_describe(const cJSON *things)
{
    GString *lines = g_string_new(NULL);
    JSON_EACH (thing, things)
        g_string_append_printf(lines, "%s %s, %s\n", json_text(thing, "number"),
                               json_text(thing, "kind"), json_text(thing, "origin"));
    return g_string_free(lines, false);
}

static bool is_of_kind(Effect effect, const char *kind)
{
    if (effect == EFFECT_WRITE || effect == EFFECT_COMMAND || effect == EFFECT_DELETE)
        return text_is(kind, "file");
    if (effect == EFFECT_REMINDER || effect == EFFECT_JOB)
        return text_is(kind, "reminder") || text_is(kind, "job");
    return effect == EFFECT_EVENT && text_is(kind, "event");
}

cJSON *things_keys(const cJSON *things, const char *target, Effect effect)
{
    JSON_EACH (thing, things)
        if (text_is(json_text(thing, "number"), target) &&
            is_of_kind(effect, json_text(thing, "kind")))
            return json_parse(json_text(thing, "keys"), -1, NULL);
    return NULL;
}
