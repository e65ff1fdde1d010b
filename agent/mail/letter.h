/* A mail taken apart. Everything in it is a stranger's text. */
#pragma once

#include "base/error.h"

typedef struct {
    char *name; /* NULL for a piece of the mail's own text. */
    char *type; /* With its charset. */
    GBytes *bytes;
} LetterPart;

LetterPart *letter_part_new(const char *name, const char *type, GBytes *bytes);
void letter_part_free(LetterPart *part);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LetterPart, letter_part_free)

typedef struct {
    char *from, *to, *cc, *subject; /* One line each, for showing; empty when missing. */
    char *message_id, *references;  /* NULL when missing. */
    GStrv senders;                  /* The addresses in From. */
    GStrv reply_addresses;          /* Where it asks for answers. */
    GStrv recipients;
    GPtrArray *texts, *attachments; /* Of LetterPart. */
    bool has_attachments;           /* Known even from the mail's start. */
    bool is_malformed;
} Letter;

/* Takes any bytes, such as a mail that is cut short. Loads nothing and decrypts nothing. */
Letter *letter_parse(const GString *bytes);
void letter_free(Letter *letter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Letter, letter_free)
