/* The calendars that CALENDARS names: those of a CalDAV account, and read-only links. */
#pragma once

#include "calendar/dav.h"
#include "store/db.h"

typedef struct {
    Dav dav;
    Db *db;
    /* {calendars: [{url, name, is_writable}], addresses, sends_invitations}; NULL until needed. */
    cJSON *found;
    GStrv own_addresses; /* In lower case. */
} Account;

/* Opens no connection. cancel may be NULL. */
Account *account_new(const Settings *settings, Db *db, GCancellable *cancel);
void account_free(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)

bool calendar_is_set_up(const Settings *settings);
/* Whether there is a CalDAV server, so that events can be changed. */
bool calendar_has_server(const Settings *settings);
/* By its form alone. */
bool calendar_looks_like_link(const char *url);
/* Whether an entry of CALENDARS is a read-only link. These never get the login. */
bool calendar_is_link(const Settings *settings, const char *url);

/* Fills in `found`, from the store if the server was asked within the hour. */
bool account_discover(Account *account, GError **error);
/* Makes the next account_discover() ask the server. */
void account_forget(Account *account);
/* Whether an event's URL is in one of the calendars found, so that it may get the login. */
bool account_holds(const Account *account, const char *url);
/* The URL of the calendar with that name, or of the usual one for NULL. Borrowed. */
const char *account_writable_calendar(Account *account, const char *name, GError **error);
