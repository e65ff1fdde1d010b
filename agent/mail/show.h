/* Mails as a model reads them. */
#pragma once

#include "mail/search.h"

/* Two lines for each mail, as many as fit. */
char *mail_show_list(const Settings *settings, const Matches *list, GTimeZone *zone,
                     size_t max_tokens);

/* A loaded mail: its headers, its text, and the text of its first attachments. The URLs that
 * stand whole in it are added to links, one a line. */
char *mail_show(const Settings *settings, const Mail *mail, GTimeZone *zone, GString *links);

/* As in: “Rent for March” from ana@example.org */
char *mail_show_title(const Mail *mail);
