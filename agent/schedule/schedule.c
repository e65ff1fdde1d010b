#include "schedule/schedule.h"

#include "base/text.h"
#include "schedule/recurrence.h"
#include "schedule/rule_words.h"
#include "store/people.h"

#define LISTED_TEXT_BYTES 200

static bool is_same(const Reminder *reminder, const ScheduleRequest *request)
{
    g_autofree char *stored = text_fold(reminder->text);
    g_autofree char *asked = text_fold(request->text);
    /* "+20m" twice gives moments a little apart. */
    bool is_same_time = ABS(reminder->due_at - request->when->due_at) < MINUTE_MS ||
                        (reminder->watch_url && text_is(reminder->start, request->when->start));
    return is_same_time && text_is(stored, asked) &&
           text_is(reminder->repeat, request->when->repeat) &&
           text_is(reminder->permissions, request->permissions) &&
           text_is(reminder->watch_url, request->watch_url) &&
           reminder->from_chat_id == request->from_chat_id;
}

bool schedule_check_text(const ScheduleRequest *request, GError **error)
{
    g_autofree char *first_words = text_one_line(request->text, LISTED_TEXT_BYTES);
    if (!*first_words)
        return fail(error, "the text is missing");
    if (g_utf8_strlen(request->text, -1) > SCHEDULE_MAX_CHARACTERS)
        return fail(error, "the text is longer than %d characters", SCHEDULE_MAX_CHARACTERS);
    if (request->is_guest && recurrence_is_within_day(request->when->repeat))
        return fail(error, "in this chat a reminder can repeat once a day at most");
    return true;
}

/* Sets *twin to the id of an equal one that is pending. */
static bool check(Db *db, const ScheduleRequest *request, int64_t *twin, GError **error)
{
    if (!schedule_check_text(request, error))
        return false;
    g_autoptr(GPtrArray) pending = reminders_pending(db, request->chat_id);
    ARRAY_EACH (const Reminder, reminder, pending) {
        if (is_same(reminder, request)) {
            *twin = reminder->id;
            return true;
        }
    }
    guint limit = request->is_guest ? SCHEDULE_MAX_PENDING_FOR_GUESTS : SCHEDULE_MAX_PENDING;
    return pending->len < limit ||
           fail(error, "this chat has %u reminders already; cancel one first", limit);
}

bool schedule_check(Db *db, const ScheduleRequest *request, GError **error)
{
    int64_t twin = 0;
    return check(db, request, &twin, error);
}

int64_t schedule_id(Db *db, const ScheduleRequest *request)
{
    int64_t twin = 0;
    check(db, request, &twin, NULL);
    return twin;
}

static char *confirm(const Reminder *reminder, GTimeZone *zone)
{
    g_autofree char *time = when_describe(reminder->due_at, reminder->repeat, zone);
    int64_t next = reminder->repeat
                       ? recurrence_next(reminder->start, reminder->repeat, zone, reminder->due_at)
                       : NEVER;
    g_autofree char *then = next == NEVER ? g_strdup("")
                            : next - reminder->due_at > 300 * DAY_MS
                                ? clock_format(next, zone, " Then %A %-d %B %Y at %H:%M.")
                                : clock_format(next, zone, " Then %A %-d %B at %H:%M.");
    return g_strdup_printf("%s #%" G_GINT64_FORMAT " is set for %s.%s",
                           reminder->permissions ? "Job" : "Reminder", reminder->id, time, then);
}

char *schedule_set(Db *db, const ScheduleRequest *request, int64_t now, GError **error)
{
    Reminder reminder = {
        .chat_id = request->chat_id,
        .from_chat_id = request->from_chat_id,
        .text = (char *)request->text,
        .taint = (char *)request->taint,
        .start = request->when->start,
        .repeat = request->when->repeat,
        .zone = (char *)g_time_zone_get_identifier(request->zone),
        /* A watch looks at once, so that its first appointed look has something to compare. */
        .due_at = request->watch_url ? now : request->when->due_at,
        .set_in_turn = request->turn_id,
        .permissions = (char *)request->permissions,
        .watch_url = (char *)request->watch_url,
    };
    if (!check(db, request, &reminder.id, error))
        return NULL;
    if (!reminder.id)
        reminder.id = reminder_add(db, &reminder);
    reminder.due_at = request->when->due_at;
    return confirm(&reminder, request->zone);
}

char *schedule_change(Db *db, Reminder *reminder, const ScheduleRequest *request)
{
    reminder_keep_version(db, reminder->id, request->turn_id);
    Reminder changed = *reminder;
    changed.text = (char *)request->text;
    changed.taint = (char *)request->taint;
    changed.permissions = (char *)request->permissions;
    changed.watch_url = (char *)request->watch_url;
    changed.is_page_down &= text_is(request->watch_url, reminder->watch_url);
    changed.start = request->when->start;
    changed.repeat = request->when->repeat;
    changed.due_at = request->when->due_at;
    changed.zone = (char *)g_time_zone_get_identifier(request->zone);
    reminder_save(db, &changed);
    return confirm(&changed, request->zone);
}

Reminder *schedule_find(Db *db, int64_t chat_id, int64_t id, GError **error)
{
    g_autoptr(Reminder) reminder = reminder_get(db, id);
    if (reminder && reminder->state == REMINDER_PENDING &&
        (!chat_id || reminder->chat_id == chat_id))
        return g_steal_pointer(&reminder);
    fail(error, "there is no reminder #%" G_GINT64_FORMAT " here", id);
    return NULL;
}

static bool is_among(const GPtrArray *chats, const Reminder *reminder)
{
    ARRAY_EACH (const Chat, chat, chats)
        if (chat->id == reminder->chat_id || chat->id == reminder->from_chat_id)
            return true;
    return false;
}

GPtrArray *schedule_seen_by(Db *db, const Settings *settings, int64_t chat_id, bool is_guest)
{
    GPtrArray *pending = reminders_pending(db, is_guest ? chat_id : 0);
    g_autoptr(Chat) chat = is_guest ? NULL : chat_get(db, chat_id);
    g_autoptr(GPtrArray) chats = chat ? person_chats(db, settings, chat) : NULL;
    for (guint i = pending->len; chats && i-- > 0;)
        if (!is_among(chats, pending->pdata[i]))
            g_ptr_array_remove_index(pending, i);
    return pending;
}

Reminder *schedule_find_own(Db *db, const Settings *settings, const Chat *chat, int64_t id,
                            GError **error)
{
    g_autoptr(Reminder) any = chat_is_owners(chat, settings) ? reminder_get(db, id) : NULL;
    g_autoptr(GPtrArray) chats = person_chats(db, settings, chat);
    return schedule_find(db, any && is_among(chats, any) ? any->chat_id : chat->id, id, error);
}

void schedule_cancel(Db *db, Reminder *reminder, int64_t turn_id)
{
    reminder->state = REMINDER_CANCELLED;
    reminder->cancelled_in_turn = turn_id;
    reminder_save(db, reminder);
}

char *schedule_snooze(Db *db, Reminder *reminder, const When *when, GTimeZone *zone, bool is_guest,
                      int64_t turn_id, int64_t now, GError **error)
{
    if (reminder->permissions || when->repeat) {
        fail(error, when->repeat ? "a snooze cannot repeat" : "a job cannot be snoozed");
        return NULL;
    }
    if (reminder->repeat || reminder->state != REMINDER_PENDING) {
        ScheduleRequest extra = {
            reminder->chat_id, is_guest, turn_id, reminder->text,
            reminder->taint,   when,     zone,    .from_chat_id = reminder->from_chat_id};
        return schedule_set(db, &extra, now, error);
    }
    reminder_keep_version(db, reminder->id, turn_id);
    reminder->due_at = when->due_at + (when->is_relative ? MAX(reminder->due_at - now, 0) : 0);
    g_free(reminder->start);
    reminder->start = clock_format(reminder->due_at, zone, WALL_FORMAT);
    reminder_save(db, reminder);
    return confirm(reminder, zone);
}

void schedule_advance(Db *db, Reminder *reminder, GTimeZone *zone, int64_t now)
{
    int64_t next =
        reminder->repeat ? recurrence_next(reminder->start, reminder->repeat, zone, now) : NEVER;
    if (next == NEVER)
        reminder->state = REMINDER_DONE;
    else
        reminder->due_at = next;
    text_replace(&reminder->zone, g_time_zone_get_identifier(zone));
    reminder_save(db, reminder);
}

char *schedule_rewind(Db *db, GTimeZone *zone, int64_t now)
{
    g_autoptr(GPtrArray) early = reminders_fired_after(db, now);
    g_autoptr(GString) again = g_string_new(NULL), spent = g_string_new(NULL);
    ARRAY_EACH (Reminder, reminder, early) {
        int64_t due_at = reminder->repeat
                             ? recurrence_next(reminder->start, reminder->repeat, zone, now)
                             : reminder->due_at;
        bool is_to_come = due_at > now && due_at != NEVER;
        if (is_to_come && reminder->permissions && !reminder->repeat) {
            g_string_append_printf(spent,
                                   " Job #%" G_GINT64_FORMAT " ran early, and will not run again.",
                                   reminder->id);
        } else if (is_to_come) {
            reminder->state = REMINDER_PENDING;
            reminder->due_at = due_at;
            g_string_append_printf(again, "%s#%" G_GINT64_FORMAT, again->len ? ", " : "",
                                   reminder->id);
        }
        reminder->fired_at = now;
        reminder_save(db, reminder);
    }
    if (again->len)
        g_string_append(g_string_prepend(again, "What came early will come again on time: "), ".");
    return g_strstrip(g_strconcat(again->str, spent->str, NULL));
}

/* The same occurrence moves, since the next one after now could be a repeat or skip one. */
static void move_to_zone(Reminder *reminder, GTimeZone *zone)
{
    g_autoptr(GTimeZone) old_zone = g_time_zone_new_identifier(reminder->zone);
    /* "Every 2 hours" has no time of day, and keeps its rhythm. */
    if (old_zone && recurrence_is_elapsed(reminder->repeat)) {
        int64_t first_at = recurrence_moment(reminder->start, old_zone);
        g_free(reminder->start);
        reminder->start = clock_format(first_at, zone, WALL_FORMAT);
    } else if (old_zone) {
        g_autofree char *wall = clock_format(reminder->due_at, old_zone, WALL_FORMAT);
        reminder->due_at = recurrence_moment(wall, zone);
    }
    text_replace(&reminder->zone, g_time_zone_get_identifier(zone));
}

guint schedule_follow_zone(Db *db, GTimeZone *zone, int64_t now)
{
    g_autoptr(GPtrArray) strays = reminders_outside_zone(db, g_time_zone_get_identifier(zone), now);
    for (guint i = 0; i < strays->len; i++) {
        move_to_zone(strays->pdata[i], zone);
        reminder_save(db, strays->pdata[i]);
    }
    return strays->len;
}

const char *schedule_noun(const Reminder *reminder)
{
    return reminder->permissions ? "job" : "reminder";
}

char *schedule_describe(const Reminder *reminder, GTimeZone *zone)
{
    g_autofree char *time = clock_format(reminder->due_at, zone, "%a %-d %b %Y %H:%M");
    g_autofree char *text = text_one_line(reminder->text, LISTED_TEXT_BYTES);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "#%" G_GINT64_FORMAT " %s", reminder->id, time);
    g_autofree char *repeat = rule_words(reminder->repeat, zone);
    if (repeat)
        g_string_append_printf(line, ", %s", repeat);
    if (reminder->permissions)
        g_string_append(line, ", job");
    if (reminder->watch_url)
        g_string_append_printf(line, " watching %s%s", reminder->watch_url,
                               reminder->is_page_down ? " (cannot be fetched)" : "");
    g_string_append_printf(line, ": %s", text);
    return g_string_free(line, false);
}
