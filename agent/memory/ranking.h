/* Ranks messages for some words, and shows each as a line. */
#pragma once

#include "store/search.h"

/* An array of FoundMessage, best first: up to hit_count that match, and those around them, since an
 * answer seldom repeats its question. A sender whom the terms name counts double. */
GPtrArray *ranking_messages(Db *db, GStrv terms, const SearchScope *scope, int64_t hit_count);

/* A text as one line. Of a long one, the stretch that has the most terms. */
char *ranking_excerpt(const char *text, GStrv terms);
/* "[2027-03-10 09:00, chat Family] Rui: excerpt", with no line end. */
char *ranking_line(Db *db, const FoundMessage *message, GStrv terms, GTimeZone *zone);
