/* Whom a fact is about, and where MEMORY.md keeps such facts. */
#pragma once

#include "memory/fact_text.h"
#include "store/chats.h"

typedef struct {
    char *name;              /* NULL for a first owner whose name is not known. */
    bool is_first_owner;     /* Who is the "Me" of the file, and has what is under no heading. */
    bool is_known;           /* An owner, or someone whom the file has a place for. */
    char *heading, *parents; /* The place for a new fact, */
    size_t depth;            /* and its indentation. */
    GPtrArray *people;
} Subject;

/* about is NULL for the owner who speaks in the chat. */
Subject *subject_find(Db *db, const Settings *settings, const Chat *chat, const char *about);
void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

bool subject_owns(const Subject *subject, const Fact *fact);
/* Whether the fact stands in the place of another owner. */
bool subject_is_anothers(const Subject *subject, const Fact *fact);
