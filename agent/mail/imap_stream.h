/* Lets libetpan speak IMAP over a connection of libcurl's, since its own TLS checks no
 * certificate. */
#pragma once

#include "mail/server.h"

#include <libetpan/libetpan.h>

/* A session on a server that is logged in, and must outlive it. */
mailimap *imap_stream_attach(MailServer *server);
