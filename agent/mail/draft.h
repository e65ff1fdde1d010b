/* A mail that is about to be sent. */
#pragma once

#include "base/settings.h"
#include "mail/letter.h"

#define LETTER_TYPE "message/rfc822"

typedef struct {
    GStrv to; /* All who get it, in normal form. */
    GStrv cc; /* Those of them who get a copy; may be NULL. */
    char *subject;
    const char *body;
    GPtrArray *attachments; /* Of LetterPart; may be NULL. */
    /* For a reply: the mail's id here, and its two headers, which may be NULL. */
    int64_t answers;
    char *parent_id, *parent_references;
} MailDraft;

void mail_draft_clear(MailDraft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MailDraft, mail_draft_clear)

/* Puts the draft in a mail's thread, and fills in the recipients and subject if it has none. */
void mail_draft_answer(MailDraft *draft, const Settings *settings, int64_t id,
                       const Letter *original);

/* The whole mail in ASCII, with CR LF line ends. */
char *mail_draft_render(const MailDraft *draft, const Settings *settings, const char *message_id,
                        GTimeZone *zone);
