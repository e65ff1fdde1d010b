/* One event, with all its times, as the server holds it. Each function waits for the network. */
#pragma once

#include "calendar/account.h"

typedef struct {
    char *text; /* NULL when there is none. */
    char *tag;
} Resource;

void resource_clear(Resource *resource);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resource, resource_clear)

bool resource_get(Account *account, const char *url, Resource *resource, GError **error);
/* Whether two texts, either of which may be NULL, say the same. */
bool resource_is_same(const char *text, const char *other);

/* Writes text, or deletes for NULL, but only over `old`. `stored` gets what the server made of it.
 * ERROR_TIMEOUT means that nobody knows whether it happened; any other error, that it did not.
 * ERROR_BUSY means that the new event is there already. */
bool resource_replace(Account *account, const char *url, const Resource *old, const char *text,
                      Resource *stored, GError **error);
