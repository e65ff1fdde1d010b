/* Gives an event its time and its repeat. Pure. */
#pragma once

#include "calendar/draft.h"

/* A server reads a zone that the text does not define as it likes, so this writes such a time
 * anew. Fails when nobody could know the zone. */
bool move_to_known_zone(Draft *draft, GError **error);

/* Each is as a model writes it, or NULL to leave it. What start leaves out stays: the day, the time
 * of day and the length. A date alone makes a new event last all day, and is the last day as `end`.
 * A series moves as a whole, with its exceptions, by as far as its nearest time is from `start`. */
bool move_event(Draft *draft, const char *start, const char *end, const char *repeat,
                GError **error);

/* Of two drafts of one series, ends the first before a time of it, and begins the other there. */
bool move_split(Draft *earlier, Draft *later, int64_t at, GError **error);
