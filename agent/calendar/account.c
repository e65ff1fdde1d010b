#include "calendar/account.h"

#include "base/clock.h"
#include "base/pattern.h"
#include "base/text.h"
#include "net/url.h"
#include "store/variables.h"

#include <string.h>

#define FOUND_VARIABLE "calendar.found"
#define FOUND_LIFETIME_MS HOUR_MS
#define PROPFIND(properties)                                                                       \
    "<?xml version='1.0' encoding='utf-8'?><propfind xmlns='DAV:' "                                \
    "xmlns:c='urn:ietf:params:xml:ns:caldav'><prop>" properties "</prop></propfind>"
#define OF_CALENDAR                                                                                \
    "<resourcetype/><displayname/><current-user-privilege-set/>"                                   \
    "<c:supported-calendar-component-set/>"

bool calendar_looks_like_link(const char *url)
{
    return g_regex_match_simple("^webcals?:|\\?|\\.(ics|ical)$", url, G_REGEX_CASELESS, 0);
}

/* The login belongs to the first entry that can be a server. */
static const char *first_server(const Settings *settings)
{
    if (!settings->calendar_user && !settings->calendar_token_command)
        return NULL;
    for (char **url = settings->calendars; *url; url++)
        if (!calendar_looks_like_link(*url))
            return *url;
    return NULL;
}

bool calendar_is_set_up(const Settings *settings)
{
    return *settings->calendars != NULL;
}

bool calendar_has_server(const Settings *settings)
{
    return first_server(settings) != NULL;
}

bool calendar_is_link(const Settings *settings, const char *url)
{
    const char *server = first_server(settings);
    if (!server || calendar_looks_like_link(url))
        return true;
    g_autofree char *host = url_host(url), *server_host = url_host(server);
    return !text_is(host, server_host);
}

static void add_address(GStrvBuilder *addresses, const char *text)
{
    g_autofree char *address = pattern_group("([^\\s<>:]+@[^\\s<>]+)", 0, text);
    g_autofree char *lower = address ? g_ascii_strdown(address, -1) : NULL;
    if (lower)
        g_strv_builder_add(addresses, lower);
}

static void gather_addresses(Account *account)
{
    g_autoptr(GStrvBuilder) addresses = g_strv_builder_new();
    JSON_EACH (address, json_get(account->found, "addresses"))
        add_address(addresses, cJSON_GetStringValue(address));
    add_address(addresses, account->dav.settings->calendar_user);
    add_address(addresses, account->dav.settings->mail_address);
    g_strfreev(account->own_addresses);
    account->own_addresses = g_strv_builder_end(addresses);
}

Account *account_new(const Settings *settings, Db *db, GCancellable *cancel)
{
    Account *account = g_memdup2(&(Account){{settings, cancel}, db}, sizeof(Account));
    gather_addresses(account);
    return account;
}

void account_free(Account *account)
{
    g_free(account->dav.token);
    cJSON_Delete(account->found);
    g_strfreev(account->own_addresses);
    g_free(account);
}

static bool holds_events(xmlNode *response)
{
    g_autoptr(GPtrArray) kinds =
        dav_all(dav_first(response, "supported-calendar-component-set"), "comp");
    bool has_events = !kinds->len;
    for (guint i = 0; i < kinds->len; i++) {
        g_autofree char *name = dav_text((xmlNode *)xmlHasProp(kinds->pdata[i], BAD_CAST "name"));
        has_events |= text_is(name, "VEVENT");
    }
    return has_events && dav_first(dav_first(response, "resourcetype"), "calendar");
}

/* Returns whether the answer describes any calendar. */
static bool add_calendars(cJSON *found, xmlDoc *answer)
{
    cJSON *calendars = cJSON_GetObjectItem(found, "calendars");
    g_autoptr(GPtrArray) responses = dav_all(xmlDocGetRootElement(answer), "response");
    bool has_any = false;
    ARRAY_EACH (xmlNode, response, responses) {
        g_autofree char *link = holds_events(response) ? dav_link(response) : NULL;
        g_autofree char *url =
            g_strconcat(link, link && g_str_has_suffix(link, "/") ? "" : "/", NULL);
        has_any |= link != NULL;
        if (!link || json_find(calendars, "url", url))
            continue;
        g_autofree char *name = dav_text(dav_first(response, "displayname"));
        g_autofree char *line = text_one_line(name ? name : "", 60);
        xmlNode *rights = dav_first(response, "current-user-privilege-set");
        cJSON *calendar = json_append_object(calendars);
        json_add_text(calendar, "url", url);
        json_add_text(calendar, "name", line);
        cJSON_AddBoolToObject(calendar, "is_writable",
                              !rights || dav_first(rights, "all") || dav_first(rights, "write") ||
                                  dav_first(rights, "bind"));
    }
    return has_any;
}

/* Adds the owner's addresses, and returns what the server says of their account. */
static xmlDoc *ask_principal(Dav *dav, const char *url, cJSON *found, GError **error)
{
    xmlDoc *answer = dav_query(dav, "PROPFIND", url, 0,
                               PROPFIND("<c:calendar-home-set/><c:calendar-user-address-set/>"
                                        "<c:schedule-outbox-URL/>"),
                               error);
    xmlNode *root = xmlDocGetRootElement(answer);
    g_autoptr(GPtrArray) links = dav_all(dav_first(root, "calendar-user-address-set"), "href");
    for (guint i = 0; i < links->len; i++) {
        g_autofree char *address = dav_text(links->pdata[i]);
        if (g_ascii_strncasecmp(address, "mailto:", strlen("mailto:")) == 0)
            cJSON_AddItemToArray(cJSON_GetObjectItem(found, "addresses"),
                                 cJSON_CreateString(address));
    }
    if (dav_first(dav_first(root, "schedule-outbox-URL"), "href"))
        cJSON_AddTrueToObject(found, "sends_invitations");
    return answer;
}

static xmlDoc *ask_entry(Dav *dav, const char *url, GError **error)
{
    static const char question[] = PROPFIND(OF_CALENDAR "<current-user-principal/>");
    g_autoptr(GError) problem = NULL;
    xmlDoc *answer = dav_query(dav, "PROPFIND", url, 0, question, &problem);
    if (answer || !error_is(problem, ERROR_CLOSED) ||
        !g_regex_match_simple("^\\w+://[^/]+/?$", url, 0, 0)) {
        if (problem)
            g_propagate_error(error, g_steal_pointer(&problem));
        return answer;
    }
    g_autofree char *usual = g_uri_resolve_relative(url, "/.well-known/caldav", 0, error);
    return usual ? dav_query(dav, "PROPFIND", usual, 0, question, error) : NULL;
}

/* An entry is one calendar, or anything that leads to all of an account's. */
static bool discover_entry(Dav *dav, const char *url, cJSON *found, GError **error)
{
    g_autoptr(xmlDoc) entry = ask_entry(dav, url, error);
    if (!entry)
        return false;
    bool is_calendar = add_calendars(found, entry);
    g_autofree char *user =
        dav_link(dav_first(xmlDocGetRootElement(entry), "current-user-principal"));
    g_autoptr(xmlDoc) principal =
        ask_principal(dav, user ? user : url, found, is_calendar ? NULL : error);
    if (is_calendar || !principal)
        return is_calendar;
    g_autofree char *home =
        dav_link(dav_first(xmlDocGetRootElement(principal), "calendar-home-set"));
    g_autoptr(xmlDoc) list =
        dav_query(dav, "PROPFIND", home ? home : url, 1, PROPFIND(OF_CALENDAR), error);
    return list && (add_calendars(found, list) ||
                    fail(error, "the account has no calendar yet; make one in a calendar app"));
}

static char *hash_settings(const Settings *settings)
{
    g_autofree char *entries = g_strjoinv(" ", settings->calendars);
    g_autofree char *all = g_strjoin(" ", entries, settings->calendar_user, NULL);
    return text_hash(all, strlen(all));
}

static cJSON *discover(Account *account, const char *hash, GError **error)
{
    const Settings *settings = account->dav.settings;
    g_autoptr(cJSON) found = cJSON_CreateObject();
    cJSON_AddArrayToObject(found, "calendars");
    cJSON_AddArrayToObject(found, "addresses");
    json_add_text(found, "settings", hash);
    json_add_int(found, "at", clock_now());
    for (char **url = settings->calendars; *url; url++)
        if (!calendar_is_link(settings, *url) && !discover_entry(&account->dav, *url, found, error))
            return NULL;
    g_autofree char *text = json_print(found);
    variable_set_text(account->db, FOUND_VARIABLE, text);
    return g_steal_pointer(&found);
}

bool account_discover(Account *account, GError **error)
{
    if (account->found)
        return true;
    g_autofree char *hash = hash_settings(account->dav.settings);
    g_autofree char *text = variable_text(account->db, FOUND_VARIABLE);
    g_autoptr(cJSON) stored = text ? json_parse(text, -1, NULL) : NULL;
    int64_t age = clock_now() - json_int(stored, "at");
    bool is_fresh = text_is(json_text(stored, "settings"), hash) && ABS(age) < FOUND_LIFETIME_MS;
    account->found = is_fresh ? g_steal_pointer(&stored) : discover(account, hash, error);
    gather_addresses(account);
    return account->found != NULL;
}

void account_forget(Account *account)
{
    g_clear_pointer(&account->found, cJSON_Delete);
    variable_set_text(account->db, FOUND_VARIABLE, NULL);
}

bool account_holds(const Account *account, const char *url)
{
    g_autofree char *plain = g_uri_unescape_string(url, NULL);
    JSON_EACH (calendar, json_get(account->found, "calendars")) {
        g_autofree char *folder = g_uri_unescape_string(json_text(calendar, "url"), NULL);
        if (plain && folder && g_str_has_prefix(plain, folder))
            return true;
    }
    return false;
}

/* Servers list calendars in no order, and one that is shared must not get private events. */
static int rank(const Account *account, const cJSON *calendar)
{
    static const char usual[] = "^(calendar|default|personal|private|home)\\b|@";
    const char *server = first_server(account->dav.settings), *url = json_text(calendar, "url");
    if (g_str_has_prefix(url, server) && strlen(url) <= strlen(server) + 1)
        return 3;
    g_autofree char *folder = g_path_get_basename(url);
    return g_regex_match_simple(usual, json_text(calendar, "name"), G_REGEX_CASELESS, 0) ||
                   g_regex_match_simple(usual, folder, G_REGEX_CASELESS, 0)
               ? 2
               : 1;
}

const char *account_writable_calendar(Account *account, const char *name, GError **error)
{
    if (!account_discover(account, error))
        return NULL;
    g_autofree char *wanted = text_is_set(name) ? text_fold(name) : NULL;
    const cJSON *best = NULL;
    JSON_EACH (calendar, json_get(account->found, "calendars")) {
        g_autofree char *folded = text_fold(json_text(calendar, "name"));
        if (json_bool(calendar, "is_writable") && (!wanted || text_is(folded, wanted)) &&
            (!best || rank(account, calendar) > rank(account, best)))
            best = calendar;
    }
    if (!best)
        fail(error, wanted ? "no calendar of that name can be written to; list_events names them"
                           : "none of the calendars can be written to");
    return json_text(best, "url");
}
