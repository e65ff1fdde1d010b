/* The servers of the common providers. Looking one up opens no connection. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;
    const char *domains; /* A regular expression. */
    const char *imap_url, *smtp_url;
    const char *advice;          /* How to get what it takes for a login. */
    const char *caldav_url;      /* NULL when no password opens its calendars, so a link must do. */
    const char *calendar_advice; /* May be NULL. */
    bool needs_token;
    bool keeps_copies; /* It puts what is sent in the Sent folder by itself. */
} MailProvider;

/* Ends with a NULL name. */
extern const MailProvider mail_providers[];

/* Each gives NULL for one that is not known. */
const MailProvider *mail_provider_of_address(const char *bare_address);
const MailProvider *mail_provider_of_server(const char *url);
