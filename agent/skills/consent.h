/* Consent that the owner gives or withdraws by a command, outside any turn. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

#define SKILL_CONSENT_USAGE "[allow NAME... | revoke NAME...]"

/* Makes the skill's next use ask again. */
bool skills_revoke(Db *db, const char *name, GError **error);

/* Carries out "allow" or "revoke" for all the names that follow, or for none. Returns a line of
 * plain text on each. Fails as ERROR_USAGE for any other request. */
char *skills_change_consent(Db *db, const Settings *settings, const char *request, GError **error);
