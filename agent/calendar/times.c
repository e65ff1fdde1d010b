#include "calendar/times.h"

#include "base/array.h"
#include "base/text.h"
#include "schedule/recurrence.h"

#include <string.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

#define MAX_NAME 100

struct Zones {
    icalcomponent *calendar;
    GTimeZone *owners, *utc;
    const char *usual_name; /* A feed's zone for the times that name none, or NULL. */
    GHashTable *known;      /* By TZID; NULL for one that could not be found. */
};

static void forget_zone(void *zone)
{
    if (zone)
        g_time_zone_unref(zone);
}

static const char *usual_zone_name(icalcomponent *calendar)
{
    g_autoptr(GPtrArray) extensions = ics_properties(calendar, ICAL_X_PROPERTY);
    ARRAY_EACH (icalproperty, property, extensions)
        if (text_is(icalproperty_get_x_name(property), "X-WR-TIMEZONE"))
            return icalproperty_get_x(property);
    return NULL;
}

Zones *zones_new(icalcomponent *calendar, GTimeZone *owners)
{
    Zones zones = {calendar, g_time_zone_ref(owners), g_time_zone_new_utc(),
                   usual_zone_name(calendar),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, forget_zone)};
    return g_memdup2(&zones, sizeof zones);
}

void zones_free(Zones *zones)
{
    g_time_zone_unref(zones->owners);
    g_time_zone_unref(zones->utc);
    g_hash_table_unref(zones->known);
    g_free(zones);
}

/* Also behind a prefix, as in "/mozilla.org/20050126_1/Europe/Lisbon". GLib would open any path. */
static GTimeZone *zone_of_database(const char *name)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "(?:^|/)((?:Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|"
        "Etc|US|Canada)(?:/[\\w+-]+){1,2}|UTC|GMT)$",
        name, 0, 0);
    return g_strv_length(parts) > 1 ? g_time_zone_new_identifier(parts[1]) : NULL;
}

static GTimeZone *zone_of_windows(const char *name)
{
    UChar windows[MAX_NAME + 1] = {0}, found[MAX_NAME + 1] = {0};
    char text[MAX_NAME + 1] = "";
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(windows, MAX_NAME, NULL, name, -1, &status);
    ucal_getTimeZoneIDForWindowsID(windows, -1, NULL, found, MAX_NAME, &status);
    u_strToUTF8(text, MAX_NAME, NULL, found, -1, &status);
    return U_SUCCESS(status) ? zone_of_database(text) : NULL;
}

static icalcomponent *latest_observance(icalcomponent *definition, icalcomponent_kind kind)
{
    icalcomponent *latest = NULL;
    for (icalcomponent *one = icalcomponent_get_first_component(definition, kind); one;
         one = icalcomponent_get_next_component(definition, kind))
        if (ics_first(one, ICAL_TZOFFSETTO_PROPERTY) &&
            (!latest ||
             icalcomponent_get_dtstart(one).year >= icalcomponent_get_dtstart(latest).year))
            latest = one;
    return latest;
}

static void append_offset(GString *text, const char *name, icalcomponent *observance)
{
    int minutes = icalproperty_get_tzoffsetto(ics_first(observance, ICAL_TZOFFSETTO_PROPERTY)) / 60;
    g_string_append_printf(text, "%s%c%d:%02d", name, minutes > 0 ? '-' : '+', ABS(minutes) / 60,
                           ABS(minutes) % 60);
}

/* False unless it comes every year on such a day as the last Sunday of March. */
static bool append_change(GString *text, icalcomponent *observance)
{
    icalproperty *property = observance ? ics_first(observance, ICAL_RRULE_PROPERTY) : NULL;
    if (!property)
        return false;
    struct icalrecurrencetype rule = icalproperty_get_rrule(property);
    int week = icalrecurrencetype_day_position(rule.by_day[0]);
    icaltimetype start = icalcomponent_get_dtstart(observance);
    g_string_append_printf(text, ",M%d.%d.%d/%d:%02d", rule.by_month[0], week < 0 ? 5 : week,
                           (int)icalrecurrencetype_day_day_of_week(rule.by_day[0]) - 1, start.hour,
                           start.minute);
    return icaltime_is_null_time(rule.until);
}

/* The file's own present rules, as a POSIX zone: libical would expand a stranger's without limit.
 */
static GTimeZone *zone_of_definition(icalcomponent *calendar, const char *name)
{
    icaltimezone *defined = icalcomponent_get_timezone(calendar, name);
    icalcomponent *definition = defined ? icaltimezone_get_component(defined) : NULL;
    icalcomponent *winter =
        definition ? latest_observance(definition, ICAL_XSTANDARD_COMPONENT) : NULL;
    if (!winter)
        return NULL;
    icalcomponent *summer = latest_observance(definition, ICAL_XDAYLIGHT_COMPONENT);
    g_autoptr(GString) text = g_string_new(NULL), changes = g_string_new(NULL);
    append_offset(text, "STD", winter);
    if (append_change(changes, summer) && append_change(changes, winter)) {
        append_offset(text, "DST", summer);
        g_string_append(text, changes->str);
    }
    return g_time_zone_new_identifier(text->str);
}

static GTimeZone *zone_named(Zones *zones, const char *name)
{
    if (g_hash_table_contains(zones->known, name))
        return g_hash_table_lookup(zones->known, name);
    GTimeZone *zone = zone_of_database(name);
    zone = zone ? zone : zone_of_windows(name);
    zone = zone ? zone : zone_of_definition(zones->calendar, name);
    g_hash_table_insert(zones->known, g_strdup(name), zone);
    return zone;
}

static icaltimetype time_of(icalproperty *property)
{
    icalvalue *value = property ? icalproperty_get_value(property) : NULL;
    switch (value ? icalvalue_isa(value) : ICAL_NO_VALUE) {
    case ICAL_DATE_VALUE:
    case ICAL_DATETIME_VALUE:
        return icalvalue_get_datetimedate(value);
    case ICAL_PERIOD_VALUE:
        return icalvalue_get_period(value).start;
    default:
        return icaltime_null_time();
    }
}

static const char *zone_name_of(icalproperty *property)
{
    icalparameter *name = icalproperty_get_first_parameter(property, ICAL_TZID_PARAMETER);
    return name ? icalparameter_get_tzid(name) : NULL;
}

Stamp stamp_read(Zones *zones, icalproperty *property)
{
    icaltimetype time = time_of(property);
    Stamp stamp = {NEVER, zones->owners, .is_day = time.is_date};
    if (icaltime_is_null_time(time))
        return stamp;
    const char *own_name = zone_name_of(property);
    const char *name = time.is_date ? NULL : own_name ? own_name : zones->usual_name;
    GTimeZone *zone = !time.is_date && icaltime_is_utc(time) ? zones->utc
                      : name                                 ? zone_named(zones, name)
                                                             : zones->owners;
    stamp.is_zone_unknown = !zone;
    stamp.zone = zone ? zone : zones->owners;
    g_snprintf(stamp.wall, sizeof stamp.wall, "%04d-%02d-%02dT%02d:%02d", time.year, time.month,
               time.day, time.is_date ? 0 : time.hour, time.is_date ? 0 : time.minute);
    stamp.at = recurrence_moment(stamp.wall, stamp.zone);
    return stamp;
}

/* clock_in_zone() stops at 1970, and birthdays do not. */
static GDateTime *local_time(int64_t at, GTimeZone *zone)
{
    g_autoptr(GDateTime) utc = at < 0 ? g_date_time_new_from_unix_utc(at / SECOND_MS) : NULL;
    GDateTime *local = utc ? g_date_time_to_timezone(utc, zone) : NULL;
    return local ? local : clock_in_zone(at, zone);
}

static icalproperty *new_property(icalproperty_kind kind, int64_t at, GTimeZone *zone, bool is_day,
                                  bool is_utc, const char *zone_name)
{
    g_autoptr(GDateTime) local = local_time(at, zone);
    g_autofree char *text = g_date_time_format(local, is_day   ? "%Y%m%d"
                                                      : is_utc ? "%Y%m%dT%H%M00Z"
                                                               : "%Y%m%dT%H%M00");
    icalproperty *property = icalproperty_new(kind);
    icaltimetype time = icaltime_from_string(text);
    icalproperty_set_value(property,
                           is_day ? icalvalue_new_date(time) : icalvalue_new_datetime(time));
    if (zone_name && !is_day && !is_utc)
        icalproperty_add_parameter(property, icalparameter_new_tzid(zone_name));
    return property;
}

icalproperty *stamp_write(Zones *zones, icalproperty_kind kind, int64_t at, icalproperty *like)
{
    Stamp form = stamp_read(zones, like);
    return new_property(kind, at, form.zone, form.is_day, icaltime_is_utc(time_of(like)),
                        zone_name_of(like));
}

icalproperty *stamp_new_start(icalcomponent *calendar, int64_t at, bool is_day, GTimeZone *zone)
{
    const char *name = g_time_zone_get_identifier(zone);
    icaltimezone *known =
        is_day || !strchr(name, '/') ? NULL : icaltimezone_get_builtin_timezone(name);
    icalcomponent *definition = known ? icaltimezone_get_component(known) : NULL;
    if (definition && !icalcomponent_get_timezone(calendar, name)) {
        icalcomponent *copy = icalcomponent_new_clone(definition);
        ics_put(copy, icalproperty_new_tzid(name));
        icalcomponent_add_component(calendar, copy);
    }
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    return new_property(ICAL_DTSTART_PROPERTY, at, is_day || definition ? zone : utc, is_day,
                        !definition, name);
}

static int64_t offset_ms(int64_t at, GTimeZone *zone)
{
    g_autoptr(GDateTime) local = local_time(at, zone);
    return g_date_time_get_utc_offset(local) / 1000;
}

int64_t stamp_distance(int64_t from, int64_t to, GTimeZone *zone)
{
    return to + offset_ms(to, zone) - from - offset_ms(from, zone);
}

int64_t stamp_shift(int64_t at, int64_t wall_ms, GTimeZone *zone)
{
    if (at == NEVER)
        return NEVER;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) face = local_time(at + offset_ms(at, zone) + wall_ms, utc);
    g_autofree char *wall = g_date_time_format(face, WALL_FORMAT);
    int64_t shifted = recurrence_moment(wall, zone);
    return shifted == NEVER ? at : shifted;
}

int64_t stamp_end(Zones *zones, icalcomponent *event, int64_t start)
{
    Stamp first = stamp_start(zones, event);
    Stamp end = stamp_read(zones, ics_first(event, ICAL_DTEND_PROPERTY));
    icalproperty *duration = ics_first(event, ICAL_DURATION_PROPERTY);
    int64_t length = 0;
    if (end.at != NEVER && first.at != NEVER)
        length = first.is_day ? stamp_distance(first.at, end.at, first.zone) : end.at - first.at;
    else if (duration)
        length = icaldurationtype_as_int(icalproperty_get_duration(duration)) * SECOND_MS;
    return first.is_day ? stamp_shift(start, MAX(length, DAY_MS), first.zone)
                        : start + MAX(length, 0);
}
