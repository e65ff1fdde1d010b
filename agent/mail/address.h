/* Mail addresses, in the one form in which they are shown, compared and sent to. */
#pragma once

#include "base/settings.h"
#include "mail/mime.h"

/* Whether text has a control character, which a header or a command must never get. */
bool mail_has_controls(const char *text);

/* The bare addresses, in lower case, of a list such as "Rui <rui@example.org>, ana@example.org".
 * The error quotes nothing. */
GStrv mail_addresses_parse(const char *list, GError **error);
/* The same for a header, leaving out what is no address. */
GStrv mail_addresses_of(InternetAddressList *list);

/* MAIL_ADDRESS without its name. */
char *mail_own_address(const Settings *settings);
