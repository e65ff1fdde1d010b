#include "memory/forgetting.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "markup/parse.h"
#include "memory/notes.h"
#include "memory/ranking.h"
#include "store/copies.h"
#include "store/inbox.h"
#include "store/notices.h"
#include "store/people.h"
#include "store/search_index.h"
#include "store/traces.h"
#include "store/zone.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MAX_MESSAGES 500
#define SHOWN_MESSAGES 5
#define SHORT_MESSAGE_BYTES 120
#define MIN_SECRET_BYTES 4
#define OPENING_BYTES 30
#define FORGOTTEN "[forgotten]"
/* A word of words_of() with three digits or more, that is neither short nor a year. */
#define CODE "(?<= )(?!(?:19|20)[0-9][0-9] )(?=(?:[^ 0-9]*[0-9]){3})[^ ]{4,}"
/* Nothing marks a password without digits but the words before it: "the password is …". */
#define SECRET                                                                                     \
    "\\b(?:pass(?:word|phrase|code|wort)|pin|code|key|secret|token|senha|palavra-passe|"           \
    "contraseña|clave|mot de passe|wachtwoord)\\b"
#define NAMED_SECRET                                                                               \
    SECRET "(?:[^,;.]{0,40}?(?: (?:is|was|é|es|est|ist)\\b|[:=])| to\\b)(?::| now\\b)?"           \
           "\\s*(.+?)(?=[,;.!?](?:\\s|$)|$)"

static bool has_any(const char *words, const cJSON *terms, bool needs_all)
{
    JSON_EACH (term, terms)
        if ((strstr(words, term->valuestring) != NULL) != needs_all)
            return !needs_all;
    return needs_all;
}

static bool mentions(const char *text, const void *traces)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\\n", "  ", 0); /* JSON's line end would join the next word. */
    char *mark = strstr(plain->str, NOTE_TURN_MARK);
    if (mark && !strchr(mark, '\n')) /* A turn's number is no code. */
        *mark = '\0';
    g_autofree char *words = words_of(plain->str);
    return has_any(words, json_get(traces, "terms"), true) ||
           has_any(words, json_get(traces, "codes"), false);
}

static char *scrub_lines(const char *text, const cJSON *traces)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (mentions(*line, traces))
            text_replace(line, FORGOTTEN);
    return g_strjoinv("\n", lines);
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth. */
static bool scrub_json(cJSON *node, const cJSON *traces)
{
    bool has_changed = false;
    if (cJSON_IsString(node)) {
        g_autofree char *scrubbed = scrub_lines(node->valuestring, traces);
        has_changed = !text_is(scrubbed, node->valuestring);
        cJSON_SetValuestring(node, scrubbed);
    }
    for (cJSON *child = node->child; child; child = child->next)
        has_changed |= scrub_json(child, traces);
    return has_changed;
}

/* JSON has to stay JSON, so there the lines of its strings are taken. */
static char *scrub(const char *text, const void *traces)
{
    if (!mentions(text, traces))
        return NULL;
    g_autoptr(cJSON) json = *text == '{' || *text == '[' ? json_parse(text, -1, NULL) : NULL;
    if (json)
        return scrub_json(json, traces) ? json_print(json) : NULL;
    g_autofree char *scrubbed = scrub_lines(text, traces);
    return text_is(scrubbed, text) ? NULL : g_steal_pointer(&scrubbed);
}

/* The log has the opening words of each reply. */
static bool is_log_trace(const char *line, const cJSON *traces)
{
    JSON_EACH (opening, json_get(traces, "openings")) {
        g_autofree char *flat = text_one_line(opening->valuestring, 1000);
        g_autofree char *quoted = g_strdup_printf("\"%.*s", OPENING_BYTES, flat);
        if (strstr(line, quoted))
            return true;
    }
    return mentions(line, traces);
}

/* Overwrites lines where they stand, since other processes go on appending. */
static bool blank_log(const Settings *settings, const char *name, const cJSON *traces,
                      GError **error)
{
    g_autofree char *path = settings_state_path(settings, name);
    g_auto(Fd) fd = open(path, O_RDWR | O_CLOEXEC);
    g_autoptr(GMappedFile) file = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    g_autofree char *text = size ? g_strndup(g_mapped_file_get_contents(file), size) : g_strdup("");
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        size_t length = strlen(line), stamp = MIN(length, strlen("2027-03-10 09:00:00 "));
        if (!is_log_trace(line + stamp, traces))
            continue;
        memset(line + stamp, '-', length - stamp);
        if (pwrite(fd, line, length, line - text) < 0)
            return fail_errno(error, "cannot write %s", path);
    }
    return true;
}

/* codes has each as it was written, with its term. */
static void add_code(cJSON *codes, const char *written)
{
    g_autofree char *term = words_of(written);
    if (!has_any(term, codes, false))
        json_add_text(codes, written, term);
}

static void add_numbers(cJSON *codes, const char *text)
{
    g_autofree char *words = words_of(text);
    g_auto(GStrv) parts = g_regex_split_simple("(" CODE ")", words, 0, 0);
    for (char **part = parts; part[0] && part[1]; part += 2)
        add_code(codes, part[1]);
}

/* Whether a phrase was in use before a message, as "wrong" was before "the password is wrong". */
static bool is_everyday(Db *db, const char *phrase, const FoundMessage *message)
{
    g_autofree char *term = words_of(phrase);
    g_autoptr(GPtrArray) earlier =
        search_all(db, (char *[]){term, NULL}, &(SearchScope){.until = message->sent_at}, 1);
    return earlier->len > 0;
}

/* From the lines that have the terms. message is NULL for the text of facts. */
static void add_secrets(Db *db, cJSON *codes, const char *text, GStrv terms,
                        const FoundMessage *message)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_regex_split_simple(NAMED_SECRET, *line, G_REGEX_CASELESS, 0);
        if (!parts[0] || !parts[1] || !words_match_all(*line, terms))
            continue;
        g_auto(GStrv) keywords = words_keywords(parts[1], 1);
        if (*keywords && strlen(parts[1]) >= MIN_SECRET_BYTES &&
            !(message && is_everyday(db, parts[1], message)))
            add_code(codes, parts[1]);
    }
}

static int newest_first(const void *a, const void *b)
{
    int64_t left = (*(FoundMessage *const *)a)->id, right = (*(FoundMessage *const *)b)->id;
    return (left < right) - (left > right);
}

static GPtrArray *find_messages(Db *db, const SearchScope *scope, GStrv terms, cJSON *codes)
{
    GPtrArray *found = search_all(db, terms, scope, MAX_MESSAGES + 1);
    ARRAY_EACH (const FoundMessage, message, found) {
        if (strlen(message->text) <= SHORT_MESSAGE_BYTES)
            add_numbers(codes, message->text);
        /* Our own replies say such things as "the password is saved". */
        if (!message->is_ours)
            add_secrets(db, codes, message->text, terms, message);
    }
    JSON_EACH (code, codes)
        g_ptr_array_extend_and_steal(
            found, search_all(db, (char *[]){code->valuestring, NULL}, scope, MAX_MESSAGES + 1));
    g_ptr_array_sort(found, newest_first);
    for (guint i = found->len; i-- > 1;)
        if (newest_first(&found->pdata[i], &found->pdata[i - 1]) == 0)
            g_ptr_array_remove_index(found, i);
    return found;
}

/* A reply is stored as Markdown, and is quoted as the owner saw it. */
static char *quote(Db *db, const FoundMessage *message, GStrv terms, GTimeZone *zone)
{
    if (!message->is_ours)
        return ranking_line(db, message, terms, zone);
    g_auto(StyledText) seen = markup_parse(message->text);
    FoundMessage plain = {.chat_id = message->chat_id,
                          .sent_at = message->sent_at,
                          .sender = "me",
                          .text = seen.text->str};
    return ranking_line(db, &plain, terms, zone);
}

static void add_messages(Db *db, const Settings *settings, cJSON *traces, const GPtrArray *found,
                         GStrv terms)
{
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    g_autoptr(cJSON) ids = cJSON_CreateArray();
    cJSON *shown = cJSON_AddArrayToObject(traces, "shown");
    for (guint i = 0; i < found->len; i++) {
        const FoundMessage *message = found->pdata[i];
        cJSON_AddItemToArray(ids, cJSON_CreateNumber((double)message->id));
        g_autofree char *line = i < SHOWN_MESSAGES ? quote(db, message, terms, zone) : NULL;
        if (line)
            cJSON_AddItemToArray(shown, cJSON_CreateString(line));
    }
    g_autofree char *listed = json_print(ids);
    g_autofree char *whole = traces_with_turns(db, listed);
    g_autofree char *openings = traces_openings(db, whole);
    cJSON_AddItemToObject(traces, "messages", json_parse(whole ? whole : "[]", -1, NULL));
    cJSON_AddItemToObject(traces, "openings", json_parse(openings ? openings : "[]", -1, NULL));
}

static void add_reminders(Db *db, const Settings *settings, const Chat *chat, cJSON *traces)
{
    g_autofree char *chats = person_chat_ids(db, settings, chat);
    g_autoptr(GArray) ids = traces_in_reminders(db, chats, scrub, traces);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++)
        g_string_append_printf(list, "%s#%" G_GINT64_FORMAT, i ? ", " : "",
                               g_array_index(ids, int64_t, i));
    json_add_text(traces, "reminders", list->str);
}

char *forgetting_find(Db *db, const Settings *settings, const Chat *chat, GStrv terms,
                      const char *forgotten, GError **error)
{
    g_autoptr(cJSON) traces = cJSON_CreateObject();
    cJSON_AddItemToObject(
        traces, "terms",
        cJSON_CreateStringArray((const char *const *)terms, (int)g_strv_length(terms)));
    cJSON *codes = cJSON_AddObjectToObject(traces, "codes");
    add_numbers(codes, forgotten);
    add_secrets(db, codes, forgotten, terms, NULL);

    search_index_catch_up(db);
    g_autofree char *hidden = person_others_chat_ids(db, settings, chat);
    g_autoptr(GPtrArray) found =
        find_messages(db, &(SearchScope){.hidden_chats = hidden}, terms, codes);
    if (found->len > MAX_MESSAGES) {
        fail(error, "More than %d messages have those words. To erase some, add words.",
             MAX_MESSAGES);
        return NULL;
    }
    add_messages(db, settings, traces, found, terms);
    add_reminders(db, settings, chat, traces);
    guint notes = 0;
    if (!notes_erase_lines(settings, mentions, traces, &notes, error))
        return NULL;
    json_add_int(traces, "notes", notes);
    bool has_any_trace = *forgotten || found->len || notes || traces_count(db, scrub, traces);
    return has_any_trace ? json_print(traces) : NULL;
}

static void append_count(GString *text, int64_t count, const char *one, const char *many)
{
    if (count)
        g_string_append_printf(text, "%" G_GINT64_FORMAT " %s, ", count, count == 1 ? one : many);
}

char *forgetting_describe(const char *text)
{
    g_autoptr(cJSON) traces = json_parse(text, -1, NULL);
    GString *description = g_string_new("Erase these words ");
    JSON_EACH (code, json_get(traces, "codes")) {
        text_append_escaped(description, "and %s ", code->string);
    }
    g_string_append(description, "from ");
    append_count(description, cJSON_GetArraySize(json_get(traces, "messages")), "message",
                 "messages, replies included");
    append_count(description, json_int(traces, "notes"), "line of the notes", "lines of the notes");
    g_string_append(description, "my records and my log? It cannot be undone.\n");
    JSON_EACH (line, json_get(traces, "shown")) {
        g_autofree char *clipped = text_clip(line->valuestring, 200);
        text_append_escaped(description, "\n- %s", clipped);
    }
    if (text_is_set(json_text(traces, "reminders")))
        g_string_append_printf(description, "\n\nIt stays in these /reminders: %s",
                               json_text(traces, "reminders"));
    return g_strchomp(g_string_free(description, false));
}

void forgetting_begin(Db *db, const char *text)
{
    g_autoptr(cJSON) traces = json_parse(text, -1, NULL);
    g_autofree char *ids = json_print(json_get(traces, "messages"));
    inbox_erase(db, ids);
    forgetting_queue(db, text);
}

static void tell_failure(Db *db, const GError *error)
{
    g_autofree char *notice =
        g_strconcat("/forget left the words in a file: ", error->message, NULL);
    notice_add(db, notice, NULL);
}

static void scrub_copy(Db *copy, const void *traces)
{
    traces_scrub(copy, scrub, traces);
}

bool forgetting_sweep(Db *db, const Settings *settings)
{
    bool has_worked = false;
    for (char *next; (next = forgetting_next(db)); has_worked = true) {
        g_autofree char *text = next;
        g_autoptr(cJSON) traces = json_parse(text, -1, NULL);
        if (!copies_erase(db, scrub_copy, traces))
            break;
        traces_scrub(db, scrub, traces);
        g_autoptr(GError) error = NULL;
        if (!blank_log(settings, "cronclaw.log", traces, &error) ||
            !blank_log(settings, "cronclaw.log.1", traces, &error) ||
            !notes_erase_lines(settings, mentions, traces, NULL, &error))
            tell_failure(db, error);
        forgetting_finish(db, text);
    }
    return has_worked;
}
