/* Which network addresses belong to the public internet. */
#pragma once

#include <gio/gio.h>

/* NULL for a public unicast address; else what it is, such as "a loopback address". */
const char *address_why_private(GInetAddress *address);
