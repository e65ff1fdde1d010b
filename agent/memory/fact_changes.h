/* Saving, replacing and forgetting facts, each in the place of the person whom it is about.
 * The functions give an array of FactEdit, which is empty when nothing had to change. */
#pragma once

#include "memory/fact_text.h"
#include "store/chats.h"
#include "store/fact_edits.h"

typedef struct {
    const Chat *chat;     /* Whose owner speaks. */
    int64_t turn_id;      /* Whose /undo takes it back. */
    const char *text;     /* The fact, after fact_clean(); or words of the one to forget. */
    const char *about;    /* A person or heading; NULL for the speaker. */
    const char *replaces; /* Words of a fact that no longer holds. May be NULL. */
    const char *expires;
    bool is_tainted;
} FactRequest;

/* Whether the file says it already, and nothing would be replaced. */
bool facts_have(Db *db, const Settings *settings, const FactRequest *request);
/* Whether the file has a heading or an item for this subject, or it is an owner's name. */
bool facts_know_subject(Db *db, const Settings *settings, const FactRequest *request);
/* The one fact that the words of request->text mean, with its place. Fails without revealing any.
 */
char *facts_describe_match(Db *db, const Settings *settings, const FactRequest *request,
                           GError **error);

GPtrArray *facts_save(Db *db, const Settings *settings, const FactRequest *request, GError **error);
/* Removes that one fact. Here and below, what is nested in a fact goes with it. */
GPtrArray *facts_forget_one(Db *db, const Settings *settings, const FactRequest *request,
                            GError **error);
/* Removes every fact that has all the words, counting those of its place. */
GPtrArray *facts_forget_words(Db *db, const Settings *settings, const FactRequest *request,
                              GError **error);
/* For good, with no undo: the one with exactly this text and place. */
GPtrArray *facts_forget_exactly(Db *db, const Settings *settings, const Fact *fact, GError **error);

/* Takes an edit back or makes it again, by its is_undone. has_changed is false when the owner has
 * since changed that fact, or it is done already. */
bool facts_reverse(Db *db, const Settings *settings, FactEdit *edit, bool *has_changed,
                   GError **error);

/* "Ana: Is diabetic", with what is nested in it in brackets. */
char *fact_edit_describe(const FactEdit *edit);
/* "🧠 Marta: + Lives in Braga, − Lives in Porto"; NULL for no edits. */
char *fact_edits_receipt(const GPtrArray *edits);
