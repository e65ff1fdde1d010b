/* Finds a reply's claims to have acted, so that they can be checked against the calls made. */
#pragma once

#include "safety/intent.h"

typedef struct {
    const char *what; /* "set a reminder" */
    unsigned effects; /* A call with any of these backs it; a bit for each Effect. */
    const char *pattern;
} Claim;

/* The borrowed kinds of claim that a reply makes in English; in any language, a true one has a
 * receipt. Questions, offers, denials, quotes and code are no claims. */
GPtrArray *claims_find(const char *reply);
