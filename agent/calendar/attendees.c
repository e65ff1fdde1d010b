#include "calendar/attendees.h"

#include "base/array.h"
#include "base/text.h"

static bool is_others(const Draft *draft, icalcomponent *event)
{
    icalproperty *organizer = ics_first(event, ICAL_ORGANIZER_PROPERTY);
    return organizer && !event_is_own(organizer, draft->own_addresses);
}

bool attendees_is_invitation(const Draft *draft)
{
    return is_others(draft, draft->target);
}

static icalproperty *find_attendee(icalcomponent *event, const char *address)
{
    g_autoptr(GPtrArray) attendees = ics_properties(event, ICAL_ATTENDEE_PROPERTY);
    for (guint i = 0; i < attendees->len; i++) {
        g_autofree char *known = event_address(attendees->pdata[i]);
        if (text_is(known, address))
            return attendees->pdata[i];
    }
    return NULL;
}

static void add_attendee(icalcomponent *event, const char *address, bool is_owner)
{
    if (find_attendee(event, address))
        return;
    g_autofree char *uri = g_strconcat("mailto:", address, NULL);
    icalproperty *attendee = icalproperty_new_attendee(uri);
    icalproperty_add_parameter(
        attendee,
        icalparameter_new_partstat(is_owner ? ICAL_PARTSTAT_ACCEPTED : ICAL_PARTSTAT_NEEDSACTION));
    if (is_owner)
        ics_put(event, icalproperty_new_organizer(uri));
    else
        icalproperty_add_parameter(attendee, icalparameter_new_rsvp(ICAL_RSVP_TRUE));
    icalcomponent_add_property(event, attendee);
}

bool attendees_change_guest(Draft *draft, const char *typed, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^ *(-?) *(?:[^<>\\v]*<)?([\\w.%+'-]{1,64}@[a-z0-9.-]{1,80}\\.[a-z]{2,})>? *\\z", typed,
        G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 3)
        return fail(error, "each guest is one e-mail address");
    if (!*draft->own_addresses)
        return fail(error,
                    "guests need the owner's e-mail address, in CALENDAR_USER or MAIL_ADDRESS");
    g_autofree char *address = g_ascii_strdown(parts[2], -1);
    g_autoptr(GPtrArray) events = draft_concerned(draft);
    ARRAY_EACH (icalcomponent, event, events) {
        icalproperty *known = find_attendee(event, address);
        if (*parts[1] && known)
            ics_remove(event, known);
        if (*parts[1])
            continue;
        if (!ics_first(event, ICAL_ORGANIZER_PROPERTY))
            add_attendee(event, *draft->own_addresses, true);
        add_attendee(event, address, false);
    }
    return true;
}

bool attendees_answer(Draft *draft, const char *answer, GError **error)
{
    g_autofree char *word = g_ascii_strdown(answer, -1);
    icalparameter_partstat state =
        text_is(word, "yes") || g_str_has_prefix(word, "accept")   ? ICAL_PARTSTAT_ACCEPTED
        : text_is(word, "no") || g_str_has_prefix(word, "decline") ? ICAL_PARTSTAT_DECLINED
        : text_is(word, "maybe") || text_is(word, "tentative")     ? ICAL_PARTSTAT_TENTATIVE
                                                                   : ICAL_PARTSTAT_NONE;
    if (state == ICAL_PARTSTAT_NONE)
        return fail(error, "an answer is yes, no or maybe");
    bool is_invited = false;
    g_autoptr(GPtrArray) events = draft_concerned(draft);
    for (guint i = 0; i < events->len; i++) {
        g_autoptr(GPtrArray) attendees = ics_properties(events->pdata[i], ICAL_ATTENDEE_PROPERTY);
        for (guint j = 0; j < attendees->len && is_others(draft, events->pdata[i]); j++) {
            if (!event_is_own(attendees->pdata[j], draft->own_addresses))
                continue;
            icalproperty_set_parameter(attendees->pdata[j], icalparameter_new_partstat(state));
            icalproperty_remove_parameter_by_kind(attendees->pdata[j], ICAL_RSVP_PARAMETER);
            is_invited = true;
        }
    }
    return is_invited || fail(error, "it is no invitation to any of the owner's addresses");
}

/* A server may tell the people of any part of the series, so all count. */
void attendees_add_told(const Draft *draft, GPtrArray *addresses)
{
    g_autoptr(GPtrArray) events = ics_events(draft->calendar);
    for (guint i = 0; i < events->len; i++) {
        g_autoptr(GPtrArray) people = ics_properties(
            events->pdata[i],
            is_others(draft, events->pdata[i]) ? ICAL_ORGANIZER_PROPERTY : ICAL_ATTENDEE_PROPERTY);
        for (guint j = 0; j < people->len; j++) {
            g_autofree char *address = event_address(people->pdata[j]);
            if (!event_is_own(people->pdata[j], draft->own_addresses) &&
                !g_ptr_array_find_with_equal_func(addresses, address, g_str_equal, NULL))
                g_ptr_array_add(addresses, g_steal_pointer(&address));
        }
    }
}

void attendees_remove_others(Draft *draft, bool keeps_invitation)
{
    g_autoptr(GPtrArray) events = ics_events(draft->calendar);
    ARRAY_EACH (icalcomponent, event, events) {
        bool keeps = keeps_invitation && is_others(draft, event);
        g_autoptr(GPtrArray) attendees = ics_properties(event, ICAL_ATTENDEE_PROPERTY);
        for (guint j = 0; j < attendees->len; j++)
            if (!keeps || !event_is_own(attendees->pdata[j], draft->own_addresses))
                ics_remove(event, attendees->pdata[j]);
        if (!keeps)
            ics_remove_all(event, ICAL_ORGANIZER_PROPERTY);
        /* An alarm can send mail too. */
        for (icalcomponent *alarm;
             (alarm = icalcomponent_get_first_component(event, ICAL_ANY_COMPONENT));)
            ics_remove_part(event, alarm);
    }
}
