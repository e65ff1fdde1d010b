/* Edits a draft of .env by asking questions.
 *
 * An interview that has failed asks nothing more, so only interview_save() takes a GError. */
#pragma once

#include "base/settings.h"

typedef struct Interview Interview;

/* With takes_defaults nothing is asked. The end of a pipe has the same effect. */
Interview *interview_new(const char *home, bool takes_defaults, GError **error);
void interview_free(Interview *interview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interview, interview_free)

/* The draft's value, or NULL when it has none. It lasts until that name is set again. */
const char *interview_value(const Interview *interview, const char *name);
void interview_set(Interview *interview, const char *name, const char *value);
/* The settings as the draft has them so far. */
Settings *interview_settings(const Interview *interview, GError **error);

/* Whether anyone is there to answer. */
bool interview_is_asking(const Interview *interview);
/* Prints a paragraph that leads up to questions, if they will be asked. */
void interview_explain(const Interview *interview, const char *text);
/* Prints what follows from an answer, unless the interview has failed. */
void interview_tell(const Interview *interview, const char *text);

typedef struct {
    const char *setting; /* Whose rules the answer must meet; may be NULL. */
    const char *text;
    const char *offer;          /* What an empty answer means. */
    const char *const *choices; /* A first letter is enough to pick one. */
    const char *given;          /* By a flag: it is checked, and nothing is asked. */
    bool is_secret, is_optional;
    /* If set, turns what was typed into the answer, or refuses it. */
    char *(*read)(const char *typed, GError **error);
} Query;

/* Asks until the answer is valid. NULL when an optional one is skipped, or after a failure. */
char *interview_ask(Interview *interview, const Query *query);
/* Asks for the query's setting, offering its present value before any other, and sets it. */
void interview_ask_setting(Interview *interview, Query query);
bool interview_confirm(Interview *interview, const char *text, bool offer);

/* Checks and sets each NAME=value. */
void interview_assign(Interview *interview, GStrv assignments);

/* Writes .env for the user's eyes alone. After a failure it reports that, and writes nothing. */
bool interview_save(Interview *interview, GError **error);
