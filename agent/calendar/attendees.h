/* The organizer and the guests of an event. Pure. No error quotes the event. */
#pragma once

#include "calendar/draft.h"

/* Whether someone else organizes it, so that the owner can only answer. */
bool attendees_is_invitation(const Draft *draft);
/* Adds an address, or removes one that is written with a minus in front. */
bool attendees_change_guest(Draft *draft, const char *typed, GError **error);
/* answer is "yes", "no" or "maybe". */
bool attendees_answer(Draft *draft, const char *answer, GError **error);
/* Adds the addresses of all who would hear of a change to the target. */
void attendees_add_told(const Draft *draft, GPtrArray *addresses);
/* Removes all who would hear of it, but for the organizer and the owner if keeps_invitation. */
void attendees_remove_others(Draft *draft, bool keeps_invitation);
