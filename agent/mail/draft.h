/* A mail that is about to be sent. */
#pragma once

#include "base/settings.h"
#include "mail/letter.h"

typedef struct {
    GStrv to; /* In normal form. */
    char *subject;
    const char *body;
    GPtrArray *attachments; /* Of LetterPart; may be NULL. */
    /* For a reply: the mail's id here, and its two headers, which may be NULL. */
    int64_t answers;
    char *parent_id, *parent_references;
} Draft;

void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* Puts the draft in a mail's thread, and fills in the recipients and subject if it has none. */
void draft_answer(Draft *draft, const Settings *settings, int64_t id, const Letter *original);

/* The whole mail in ASCII, with CR LF line ends. */
char *draft_render(const Draft *draft, const Settings *settings, const char *message_id,
                   GTimeZone *zone);
