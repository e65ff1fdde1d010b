/* What turns added to MEMORY.md or removed from it, for /undo and /redo. */
#pragma once

#include "store/db.h"

typedef struct {
    int64_t id, turn_id;
    bool is_added, is_undone;
    char *heading, *parents, *text; /* As in Fact. */
    char *lines;                    /* As they stand in the file, with what is nested. */
} FactEdit;

void fact_edit_free(FactEdit *edit);

void fact_edit_add(Db *db, int64_t turn_id, const FactEdit *edit);
/* Oldest first. */
GPtrArray *fact_edits_of_turn(Db *db, int64_t turn_id);
/* Takes is_undone, and the place and lines as they were last seen. */
void fact_edit_update(Db *db, const FactEdit *edit);
/* So that no /undo brings back what the owner has forgotten. */
void fact_edits_drop(Db *db, const FactEdit *forgotten);
