#include "cli/setup/doctor.h"

#include "base/clock.h"
#include "base/text.h"
#include "calendar/agenda.h"
#include "store/health.h"
#include "store/zone.h"

static void say_writing(Doctor *doctor, Account *account)
{
    const char *url = account_writable_calendar(account, NULL, NULL);
    JSON_EACH (calendar, json_get(account->found, "calendars"))
        if (text_is(json_text(calendar, "url"), url))
            doctor_say(doctor, FINDING_OK, "new events go to \"%s\"; the server %s invitations",
                       json_text(calendar, "name"),
                       json_bool(account->found, "sends_invitations") ? "sends" : "does not send");
}

void doctor_check_calendar(Doctor *doctor)
{
    const Settings *settings = doctor->settings;
    if (!calendar_is_set_up(settings))
        return;
    g_autoptr(Account) account = account_new(settings, doctor->db, NULL);
    g_autoptr(GTimeZone) zone = zone_get(doctor->db, settings);
    account_forget(account);
    int64_t now = clock_now();
    g_autoptr(Agenda) agenda = agenda_read(account, (Period){now, now + 7 * DAY_MS}, zone);
    g_autoptr(Health) health = health_get(doctor->db, HEALTH_CALENDAR);
    g_autofree char *gaps = text_one_line(agenda->gaps->str, 1000);
    if (*gaps)
        doctor_say(doctor, health->problem ? FINDING_FAILURE : FINDING_WARNING,
                   "%s See docs/calendar.md", gaps);
    if (agenda->calendars_read)
        doctor_say(doctor, FINDING_OK, "read %u calendar%s, with %u event%s in the coming week",
                   agenda->calendars_read, agenda->calendars_read == 1 ? "" : "s",
                   agenda->events->len, agenda->events->len == 1 ? "" : "s");
    if (account->found)
        say_writing(doctor, account);
}
