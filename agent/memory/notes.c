#include "memory/notes.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/strv.h"
#include "base/text.h"
#include "memory/day.h"
#include "store/calls.h"
#include "store/erasures.h"
#include "store/messages.h"
#include "store/people.h"
#include "store/turns.h"

#include <string.h>

#define LOCK_WAIT_MS (10 * SECOND_MS)
#define MAX_REQUEST_BYTES 300
#define MAX_ACTION_BYTES 120

static char *notes_path(const Settings *settings, const char *day)
{
    return g_strdup_printf("%s/notes/%s.md", settings->state, day);
}

static Fd lock_notes(const Settings *settings, GError **error)
{
    return lock_in_state(settings, "notes.lock", LOCK_WAIT_MS, error);
}

static char *mark_of(int64_t turn_id)
{
    return g_strdup_printf(NOTE_TURN_MARK "%" G_GINT64_FORMAT " -->", turn_id);
}

static void append_words(GString *line, const char *text, size_t max_bytes)
{
    g_autofree char *redacted = secret_redact(text);
    g_autofree char *words = text_one_line(redacted, max_bytes);
    g_string_append(line, words);
}

static char *request_of(Db *db, const Turn *turn)
{
    if (turn->request)
        return g_strconcat("(", turn->kind, ") ", turn->request, NULL);
    GString *request = g_string_new(NULL);
    g_autoptr(GPtrArray) messages = messages_of_turn(db, turn->id);
    ARRAY_EACH (const Message, message, messages) {
        if (message->taint || !text_is_set(message->text))
            g_string_append_printf(request, "(%s) ",
                                   message->taint ? message->taint : message->kind);
        else
            g_string_append_printf(request, "%s ", message->text);
    }
    return g_string_free(request, false);
}

static char *line_of(Db *db, const Turn *turn, GTimeZone *zone)
{
    g_autofree char *time = clock_format(turn->created_at, zone, "- %H:%M ");
    g_autofree char *request = request_of(db, turn);
    GString *line = g_string_new(time);
    append_words(line, request, MAX_REQUEST_BYTES);
    g_autoptr(GPtrArray) calls = calls_of_turn(db, turn->id);
    const char *separator = NOTE_ACTIONS;
    ARRAY_EACH (const Call, call, calls) {
        if (call->state == CALL_INVALID)
            continue;
        /* With its words, a search would be the best match for the next one like it. */
        const char *summary = !call->is_effect && g_str_has_prefix(call->summary, "search")
                                  ? "search"
                                  : call->summary;
        append_words(g_string_append(line, separator), summary, MAX_ACTION_BYTES);
        if (call->state != CALL_DONE)
            g_string_append_printf(line, " (%s)",
                                   call->state == CALL_SKIPPED ? "refused"
                                                               : call_state_names[call->state]);
        separator = "; ";
    }
    g_string_replace(line, "<!--", "<! --", 0);
    return g_string_free(line, false);
}

static bool add_turn(Db *db, const Settings *settings, const Turn *turn, GTimeZone *zone,
                     GError **error)
{
    g_auto(Fd) lock = lock_notes(settings, error);
    if (lock < 0)
        return false;
    /* Under the lock, so that a deletion is either seen here or finds the line. */
    if (erasure_touches_turn(db, turn->id))
        return true;
    g_autofree char *day = day_of(turn->created_at, zone);
    g_autofree char *path = notes_path(settings, day);
    g_autofree char *title = g_strdup_printf("# %s\n\n", day);
    g_autofree char *before = file_read_text(path, title, error);
    g_autofree char *mark = mark_of(turn->id);
    if (!before || strstr(before, mark))
        return before != NULL;
    g_autofree char *line = line_of(db, turn, zone);
    g_autofree char *after =
        g_strconcat(before, g_str_has_suffix(before, "\n") ? "" : "\n", line, mark, "\n", NULL);
    return file_write_text(path, after, error);
}

void notes_log_turn(Db *db, const Settings *settings, const Chat *chat, GTimeZone *zone,
                    int64_t turn_id)
{
    g_autoptr(Turn) turn = chat_is_owners(chat, settings) ? turn_get(db, turn_id) : NULL;
    g_autoptr(GError) error = NULL;
    if (turn && !add_turn(db, settings, turn, zone, &error))
        log_warn("  daily note: %s", error->message);
}

bool notes_add_text(const Settings *settings, const char *day, const char *text, GError **error)
{
    g_auto(Fd) lock = lock_notes(settings, error);
    g_autofree char *path = notes_path(settings, day);
    g_autofree char *before = lock < 0 ? NULL : file_read_text(path, "", error);
    if (!before || strstr(before, text))
        return before != NULL;
    g_autofree char *after = g_strconcat(before, *before ? "\n" : "", text, NULL);
    return file_write_text(path, after, error);
}

static bool erase_lines(const char *path, bool (*matches)(const char *, const void *),
                        const void *data, guint *count, GError **error)
{
    g_autofree char *text = file_read_text(path, "", error);
    if (!text || !matches(text, data))
        return text != NULL;
    g_autoptr(GString) rest = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (!matches(*line, data))
            g_string_append_printf(rest, "%s%s", *line, line[1] ? "\n" : "");
        else if (count)
            ++*count;
    return count || file_write_text(path, rest->str, error);
}

static bool has_mark(const char *text, const void *mark)
{
    return strstr(text, mark);
}

bool notes_erase_lines(const Settings *settings, bool (*matches)(const char *, const void *),
                       const void *data, guint *count, GError **error)
{
    g_auto(GStrv) days = notes_days(settings);
    for (char **day = days; *day; day++) {
        g_auto(Fd) lock = lock_notes(settings, error);
        g_autofree char *path = notes_path(settings, *day);
        if (lock < 0 || !erase_lines(path, matches, data, count, error))
            return false;
    }
    return true;
}

bool notes_erase_turn(const Settings *settings, int64_t turn_id, int64_t created_at, GError **error)
{
    g_auto(Fd) lock = lock_notes(settings, error);
    if (lock < 0)
        return false;
    g_autofree char *mark = mark_of(turn_id);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    /* The owner may have been in any zone then. */
    for (int64_t time = created_at - DAY_MS; time <= created_at + DAY_MS; time += DAY_MS) {
        g_autofree char *day = day_of(time, utc);
        g_autofree char *path = notes_path(settings, day);
        if (!erase_lines(path, has_mark, mark, NULL, error))
            return false;
    }
    return true;
}

GStrv notes_days(const Settings *settings)
{
    g_autofree char *path = settings_state_path(settings, "notes");
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GPtrArray *days = g_ptr_array_new();
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *day = g_strndup(name, strlen("YYYY-MM-DD"));
        if (text_is(name + strlen(day), ".md") && day_is_valid(day))
            g_ptr_array_add(days, g_steal_pointer(&day));
    }
    g_ptr_array_sort(days, strv_descending);
    return strv_take(days);
}

static void note_line_free(void *data)
{
    NoteLine *line = data;
    g_free(line->text);
    g_free(line);
}

static bool is_in_one_of(Db *db, int64_t turn_id, const cJSON *chat_ids)
{
    g_autoptr(Turn) turn = json_first(chat_ids) ? turn_get(db, turn_id) : NULL;
    JSON_EACH (id, chat_ids)
        if (turn && turn->chat_id == (int64_t)id->valuedouble)
            return true;
    return false;
}

GPtrArray *notes_read(Db *db, const Settings *settings, const Chat *reader, const char *day,
                      GError **error)
{
    g_autofree char *other_ids = reader ? person_others_chat_ids(db, settings, reader) : NULL;
    g_autoptr(cJSON) others = other_ids ? json_parse(other_ids, -1, NULL) : NULL;
    g_autofree char *path = notes_path(settings, day);
    g_autofree char *text = file_read_text(path, "", error);
    if (!text)
        return NULL;
    GPtrArray *lines = g_ptr_array_new_with_free_func(note_line_free);
    char *rest = NULL;
    for (char *row = strtok_r(text, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        if (!*g_strchomp(row) || (g_str_has_prefix(row, "# ") && text_is(row + 2, day)))
            continue;
        const char *mark = strstr(row, NOTE_TURN_MARK);
        int64_t turn_id = mark ? g_ascii_strtoll(mark + strlen(NOTE_TURN_MARK), NULL, 10) : 0;
        if (turn_id && (!reader || is_in_one_of(db, turn_id, others)))
            continue;
        NoteLine *line = g_new(NoteLine, 1);
        line->text = mark ? g_strndup(row, (size_t)(mark - row)) : g_strdup(row);
        line->turn_id = turn_id;
        g_ptr_array_add(lines, line);
    }
    return lines;
}
