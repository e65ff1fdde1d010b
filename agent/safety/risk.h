/* How risky a call is, and why in plain words. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    RISK_LOW,
    RISK_MEDIUM,
    RISK_HIGH,
    RISK_BLOCKED,
} Risk;

typedef struct {
    Risk risk;
    char *reasons;  /* One a line; NULL when there are none. */
    char *warnings; /* Those of high risk, to follow "it": "deletes files; ends processes". */
} Rating;

const char *risk_name(Risk risk);

/* Raises the rating to at least this risk, and adds the reason unless it is there. */
void rating_raise(Rating *rating, Risk risk, const char *format, ...) G_GNUC_PRINTF(3, 4);
void rating_clear(Rating *rating);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rating, rating_clear)
