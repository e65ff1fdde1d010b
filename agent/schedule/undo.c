#include "schedule/undo.h"

#include "base/clock.h"
#include "base/text.h"
#include "schedule/schedule.h"

static void add_line(GString *report, const char *outcome, const Reminder *reminder)
{
    g_autofree char *line = text_one_line(reminder->text, 100);
    text_append_bullet(report, "%s %s #%" G_GINT64_FORMAT ": %s", outcome, schedule_noun(reminder),
                       reminder->id, line);
}

/* A repeating one goes on from now, without the occurrences that passed meanwhile. */
static void restore(Db *db, Reminder *reminder)
{
    reminder->state = REMINDER_PENDING;
    int64_t now = clock_now();
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(reminder->zone);
    if (zone && reminder->repeat && reminder->due_at <= now)
        schedule_advance(db, reminder, zone, now);
    else
        reminder_save(db, reminder);
}

static void swap_versions(Db *db, int64_t turn_id, bool is_undo, GString *report)
{
    g_autoptr(GPtrArray) versions = reminder_versions(db, turn_id, !is_undo);
    ARRAY_EACH (const Reminder, version, versions) {
        g_autoptr(Reminder) reminder = reminder_get(db, version->id);
        if (!reminder || reminder->state != REMINDER_PENDING) {
            if (reminder)
                add_line(report, "Too late to change", reminder);
            continue;
        }
        reminder_swap_version(db, reminder->id, turn_id, is_undo);
        text_replace(&reminder->text, version->text);
        text_replace(&reminder->taint, version->taint);
        text_replace(&reminder->start, version->start);
        text_replace(&reminder->repeat, version->repeat);
        text_replace(&reminder->zone, version->zone);
        text_replace(&reminder->permissions, version->permissions);
        text_replace(&reminder->watch_url, version->watch_url);
        reminder->due_at = version->due_at;
        restore(db, reminder);
        add_line(report, is_undo ? "Changed back" : "Changed", reminder);
    }
}

static void swap_states(Db *db, int64_t turn_id, bool is_undo, GString *report)
{
    g_autoptr(GPtrArray) reminders = reminders_of_turn(db, turn_id);
    ARRAY_EACH (Reminder, reminder, reminders) {
        bool was_set = reminder->set_in_turn == turn_id;
        if (reminder->set_in_turn == reminder->cancelled_in_turn)
            continue;
        if (reminder->state == REMINDER_DONE) {
            if (is_undo && was_set)
                add_line(report, "Too late to take back", reminder);
        } else if (was_set == is_undo && reminder->state == REMINDER_PENDING) {
            schedule_cancel(db, reminder, was_set ? 0 : turn_id);
            add_line(report, "Cancelled", reminder);
        } else if (was_set != is_undo && reminder->state == REMINDER_CANCELLED) {
            restore(db, reminder);
            add_line(report, "Restored", reminder);
        }
    }
}

bool schedule_undo_turn(Db *db, G_GNUC_UNUSED const Settings *settings, int64_t turn_id,
                        Direction direction, GString *report)
{
    bool is_undo = direction == RESTORE_UNDO;
    (is_undo ? swap_states : swap_versions)(db, turn_id, is_undo, report);
    (is_undo ? swap_versions : swap_states)(db, turn_id, is_undo, report);
    return true;
}
