#include "calendar/undo.h"

#include "base/text.h"
#include "calendar/resource.h"
#include "store/events.h"

static bool reverse(Account *account, EventWrite *write, GError **error)
{
    char **from = write->is_undone ? &write->old_text : &write->new_text;
    char **to = write->is_undone ? &write->new_text : &write->old_text;
    g_auto(Resource) present = {0}, stored = {0};
    if (!account_discover(account, error))
        return false;
    if (!account_holds(account, write->url))
        return fail(error, "its calendar is no longer among CALENDARS");
    if (!resource_get(account, write->url, &present, error))
        return false;
    /* A kill may have come before the change, or after an earlier try of this. */
    if (!resource_is_same(present.text, *to)) {
        if (!resource_is_same(present.text, *from))
            return fail(error, "it has been changed since");
        if (!resource_replace(account, write->url, &present, *to, &stored, error))
            return false;
        text_replace(to, stored.text);
        event_mark_seen(account->db, write->url, stored.tag);
    }
    write->is_undone = !write->is_undone;
    event_write_save(account->db, write);
    return true;
}

bool calendar_undo_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                        GString *report)
{
    bool is_redo = direction == RESTORE_REDO;
    g_autoptr(GPtrArray) writes = event_writes_of_turn(db, turn_id, is_redo);
    g_autoptr(Account) account = account_new(settings, db, NULL);
    bool is_complete = true;
    ARRAY_EACH (EventWrite, write, writes) {
        g_autoptr(GError) error = NULL;
        bool is_done = reverse(account, write, &error);
        const char *verb = !(is_redo ? write->new_text : write->old_text) ? "Removed"
                           : is_redo && write->old_text                   ? "Changed again"
                                                                          : "Restored";
        if (is_done)
            text_append_bullet(report, "%s the event %s", verb, write->label);
        else
            text_append_bullet(report, "Left the event %s as it is: %s", write->label,
                               error->message);
        is_complete &= is_done;
    }
    return is_complete;
}
