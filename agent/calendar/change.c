#include "calendar/change.h"

#include "base/clock.h"
#include "base/text.h"
#include "calendar/attendees.h"
#include "calendar/move.h"
#include "calendar/show.h"
#include "schedule/when.h"
#include "store/events.h"
#include "store/health.h"

#include <string.h>

#define MAX_LINE_BYTES 150
#define MAX_NOTES_BYTES 1500
#define MAX_GUESTS 50
#define MAX_EVENTS_IN_FILE 25

static void free_change(void *data)
{
    EventChange *change = data;
    g_free(change->url);
    resource_clear(&change->old);
    g_free(change->text);
    g_free(change->later_url);
    g_free(change->later_text);
    g_clear_pointer(&change->was, event_free);
    g_clear_pointer(&change->will_be, event_free);
    g_ptr_array_unref(change->told);
    g_free(change);
}

static EventChange *add_change(GPtrArray *changes)
{
    EventChange *change = g_new0(EventChange, 1);
    change->told = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(changes, change);
    return change;
}

/* The limits are what a question shows in full. */
static bool set_text(Draft *draft, icalproperty_kind kind, const char *name, const char *text,
                     GError **error)
{
    bool is_line = kind != ICAL_DESCRIPTION_PROPERTY;
    size_t max_bytes = is_line ? MAX_LINE_BYTES : MAX_NOTES_BYTES;
    if (text && strlen(text) > max_bytes)
        return fail(error, "%s can have %zu bytes at most", name, max_bytes);
    g_autofree char *line = text && is_line ? text_one_line(text, max_bytes) : NULL;
    draft_set_text(draft, kind, line ? line : text);
    return true;
}

static bool is_rescheduled(const EventWish *wish)
{
    return wish->start || wish->end || !when_means_once(wish->repeat);
}

static bool edit(Draft *draft, const EventWish *wish, GError **error)
{
    bool changes = is_rescheduled(wish) || wish->title || wish->place || wish->notes ||
                   json_first(wish->guests);
    if (wish->answer && (wish->id || wish->file_text))
        return (!changes || fail(error, "give answer with nothing else to change")) &&
               attendees_answer(draft, wish->answer, error);
    if (wish->id && !changes)
        return fail(error, "give what is to change");
    if (attendees_is_invitation(draft))
        return fail(error, "someone else organizes that event; the owner can only answer it");
    if (cJSON_GetArraySize(wish->guests) > MAX_GUESTS)
        return fail(error, "give %d guests at most", MAX_GUESTS);
    JSON_EACH (guest, wish->guests)
        if (!attendees_change_guest(draft, cJSON_GetStringValue(guest), error))
            return false;
    return set_text(draft, ICAL_SUMMARY_PROPERTY, "title", wish->title, error) &&
           set_text(draft, ICAL_LOCATION_PROPERTY, "place", wish->place, error) &&
           set_text(draft, ICAL_DESCRIPTION_PROPERTY, "notes", wish->notes, error) &&
           move_event(draft, wish->start, wish->end, wish->repeat, error);
}

/* Returns the text. */
static char *finish(Draft *draft, EventChange *change, bool is_rescheduled)
{
    attendees_add_told(draft, change->told);
    change->will_be = draft_describe(draft);
    return draft_finish(draft, is_rescheduled);
}

/* What cannot be read would be lost in writing it back. */
static bool is_readable(const Draft *draft)
{
    g_autoptr(GPtrArray) events = ics_events(draft->calendar);
    for (guint i = 0; i < events->len; i++)
        if (ics_lost(events->pdata[i], "RRULE") ||
            stamp_start(draft->zones, events->pdata[i]).at == NEVER)
            return false;
    return events->len > 0;
}

static Draft *parse_draft(const Account *account, const EventWish *wish, const char *text)
{
    icalcomponent *calendar = ics_parse(text, strlen(text), NULL, NULL);
    return calendar ? draft_new(calendar, NULL, wish->zone, account->own_addresses, wish->now)
                    : NULL;
}

static Draft *open_event(Account *account, const EventWish *wish, EventChange *change,
                         GError **error)
{
    if (!(change->url = event_url(account->db, change->id)) ||
        !account_holds(account, change->url)) {
        fail(error, "no event has that id; take it from list_events");
        return NULL;
    }
    if (!resource_get(account, change->url, &change->old, error))
        return NULL;
    g_autofree char *seen = event_seen_tag(account->db, change->id);
    const char *text = change->old.text;
    if (!text || !text_is(seen, change->old.tag)) {
        fail(error, text ? "that event has changed since it was listed; list it again"
                         : "that event is no longer in the calendar");
        return NULL;
    }
    g_autoptr(Draft) draft = parse_draft(account, wish, text);
    if (draft && is_readable(draft))
        return g_steal_pointer(&draft);
    fail(error, "that event cannot be read in full, so change it in a calendar app");
    return NULL;
}

static char *url_in(const char *calendar, const char *uid)
{
    g_autofree char *name = text_hash(uid, strlen(uid));
    return g_strdup_printf("%s%.32s.ics", calendar, name);
}

/* As calendar apps do, since few read RANGE=THISANDFUTURE: the series ends before that time, and a
 * new one beside it has the rest. */
static bool prepare_from_then_on(const Account *account, const EventWish *wish, Draft *draft,
                                 int64_t at, EventChange *change, GError **error)
{
    if (attendees_is_invitation(draft))
        return fail(error, "someone else organizes that series; give one time of it, or all");
    g_autoptr(Draft) later = parse_draft(account, wish, change->old.text);
    attendees_add_told(draft, change->told);
    if (!move_split(draft, later, at, error))
        return false;
    change->is_from_then_on = true;
    change->was = draft_describe(later);
    change->text = draft_finish(draft, true);
    if (wish->deletes)
        return true;
    if (!edit(later, wish, error))
        return false;
    g_autofree char *all = g_strjoin("\n", wish->seed, wish->id, NULL);
    g_autofree char *uid = text_hash(all, strlen(all));
    g_autoptr(GPtrArray) events = ics_events(later->calendar);
    for (guint i = 0; i < events->len; i++)
        icalcomponent_set_uid(events->pdata[i], uid);
    g_autofree char *calendar =
        g_strndup(change->url, (size_t)(strrchr(change->url, '/') + 1 - change->url));
    change->later_url = url_in(calendar, uid);
    change->later_text = finish(later, change, false);
    return true;
}

static bool prepare_existing(Account *account, const EventWish *wish, EventChange *change,
                             GError **error)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^(?:id=|#)?(\\d{1,15})(?:@([\\dT:-]+)(\\+?))?$", wish->id, 0, 0);
    change->id = g_strv_length(parts) > 1 ? g_ascii_strtoll(parts[1], NULL, 10) : 0;
    g_autoptr(Draft) draft = open_event(account, wish, change, error);
    if (!draft)
        return false;
    const char *occurrence = text_is_set(parts[2]) ? parts[2] : NULL;
    if (occurrence && text_is(parts[3], "+")) {
        int64_t at = draft_find_time(draft, occurrence, error);
        if (at == NEVER)
            return false;
        draft->counts_from_first = true;
        if (at != draft_start(draft, 0))
            return prepare_from_then_on(account, wish, draft, at, change, error);
    } else if (occurrence && !draft_choose(draft, occurrence, error)) {
        return false;
    }
    change->was = draft_describe(draft);
    attendees_add_told(draft, change->told);
    if (wish->deletes) {
        bool is_own = !attendees_is_invitation(draft);
        change->text = draft_remove_occurrence(draft) ? draft_finish(draft, is_own) : NULL;
        return true;
    }
    if (!edit(draft, wish, error))
        return false;
    change->text = finish(draft, change, is_rescheduled(wish));
    return true;
}

static bool prepare_new(Account *account, const EventWish *wish, Draft *draft, EventChange *change,
                        GError **error)
{
    const char *calendar = account_writable_calendar(account, wish->calendar, error);
    if (!calendar || !edit(draft, wish, error))
        return false;
    change->url = url_in(calendar, icalcomponent_get_uid(draft->target));
    change->text = finish(draft, change, false);
    return true;
}

/* A server wants each event in a calendar of its own, with the zones. */
static icalcomponent *extract(icalcomponent *file, const char *uid)
{
    icalcomponent *calendar = icalcomponent_new_clone(file);
    ics_remove_all(calendar, ICAL_ANY_PROPERTY);
    ics_add_heading(calendar);
    g_autoptr(GPtrArray) events = ics_events(calendar);
    for (guint i = 0; i < events->len; i++)
        if (!text_is(icalcomponent_get_uid(events->pdata[i]), uid))
            ics_remove_part(calendar, events->pdata[i]);
    return calendar;
}

/* The UIDs of the events that take place, borrowed. One that lacks a UID gets one. */
static GPtrArray *list_uids(icalcomponent *file)
{
    GPtrArray *uids = g_ptr_array_new();
    g_autoptr(GPtrArray) events = ics_events(file);
    for (guint i = 0; i < events->len && uids->len <= MAX_EVENTS_IN_FILE; i++) {
        icalcomponent *event = events->pdata[i];
        if (!text_is_set(icalcomponent_get_uid(event))) {
            g_autofree char *text = icalcomponent_as_ical_string_r(event);
            g_autofree char *uid = text_hash(text, strlen(text));
            icalcomponent_set_uid(event, uid);
        }
        const char *uid = icalcomponent_get_uid(event);
        if (icalcomponent_get_status(event) != ICAL_STATUS_CANCELLED &&
            !g_ptr_array_find_with_equal_func(uids, uid, g_str_equal, NULL))
            g_ptr_array_add(uids, (char *)uid);
    }
    return uids;
}

/* A file is a stranger's, and a server would write to the people in it. So only a copy is added. */
static bool prepare_file(Account *account, const EventWish *wish, GPtrArray *changes,
                         GError **error)
{
    g_autoptr(icalcomponent) file =
        ics_parse(wish->file_text, strlen(wish->file_text), NULL, error);
    if (!file)
        return false;
    g_autoptr(GPtrArray) uids = list_uids(file);
    icalproperty_method method = icalcomponent_get_method(file);
    if (method == ICAL_METHOD_CANCEL || method == ICAL_METHOD_REPLY || !uids->len)
        return fail(error, "that file has no event to add; it may cancel or answer one");
    if (uids->len > MAX_EVENTS_IN_FILE)
        return fail(error, "that file has more than %d events; import it in a calendar app",
                    MAX_EVENTS_IN_FILE);
    if (uids->len > 1 && (wish->title || is_rescheduled(wish)))
        return fail(error, "that file has several events, so give no title or time with it");
    for (guint i = 0; i < uids->len; i++) {
        g_autoptr(Draft) draft = draft_new(extract(file, uids->pdata[i]), NULL, wish->zone,
                                           account->own_addresses, wish->now);
        if (!is_readable(draft))
            return fail(error, "the time or repeat of an event in that file cannot be read");
        if (!move_to_known_zone(draft, error))
            return false;
        attendees_remove_others(draft, wish->answer != NULL);
        if (!prepare_new(account, wish, draft, add_change(changes), error))
            return false;
    }
    return true;
}

static bool prepare(Account *account, const EventWish *wish, GPtrArray *changes, GError **error)
{
    if (!account_discover(account, error))
        return false;
    if (wish->id)
        return prepare_existing(account, wish, add_change(changes), error);
    if (wish->file_text)
        return prepare_file(account, wish, changes, error);
    if (wish->deletes || !wish->title || !wish->start)
        return fail(error, "give the id of an event, or the title and start of a new one");
    /* The same within a turn, so that a second try after a lost answer makes no second event. */
    g_autofree char *all = g_strjoin("\n", wish->seed, wish->title, wish->start, NULL);
    g_autofree char *uid = text_hash(all, strlen(all));
    g_autoptr(Draft) draft = draft_new(NULL, uid, wish->zone, account->own_addresses, wish->now);
    return prepare_new(account, wish, draft, add_change(changes), error);
}

GPtrArray *change_prepare(Account *account, const EventWish *wish, GError **error)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(free_change);
    return prepare(account, wish, changes, error) ? g_steal_pointer(&changes) : NULL;
}

/* Returns the event's id, or 0. One that is recorded can be undone. */
static int64_t write_event(Account *account, EventWrite write, const Resource *old,
                           bool is_recorded, GError **error)
{
    Db *db = account->db;
    if (is_recorded)
        write.id = event_write_add(db, &write);
    g_auto(Resource) stored = {0};
    g_autoptr(GError) problem = NULL;
    if (!db_check(db, error))
        return 0;
    if (!resource_replace(account, write.url, old, write.new_text, &stored, &problem)) {
        if (!error_is(problem, ERROR_TIMEOUT))
            event_write_remove(db, write.id);
        g_propagate_error(error, g_steal_pointer(&problem));
        return 0;
    }
    write.new_text = stored.text;
    event_write_save(db, &write);
    health_record_use(db, HEALTH_CALENDAR, NULL);
    int64_t id = event_mark_seen(db, write.url, stored.tag);
    return db_check(db, error) ? id : 0;
}

bool change_make(Account *account, EventChange *change, int64_t turn_id, GTimeZone *zone,
                 GError **error)
{
    bool is_recorded = !change->told->len;
    int64_t later_id = 0;
    /* The new series first, so that a failure in between loses no time of it. */
    if (change->later_url) {
        g_autofree char *label = show_event(change->will_be, zone);
        EventWrite write = {0,     turn_id, clock_now(),       change->later_url,
                            label, NULL,    change->later_text};
        if (!(later_id = write_event(account, write, &(Resource){0}, is_recorded, error)))
            return false;
    }
    g_autofree char *label = show_event(change->was ? change->was : change->will_be, zone);
    EventWrite write = {0,     turn_id,          clock_now(), change->url,
                        label, change->old.text, change->text};
    int64_t id = write_event(account, write, &change->old, is_recorded, error);
    if (!id && later_id)
        g_prefix_error(error,
                       "the later times were added anew, but the old ones may be there too: ");
    if (id && later_id)
        text_replace(&change->url, change->later_url);
    change->id = later_id ? later_id : id;
    return id != 0;
}
