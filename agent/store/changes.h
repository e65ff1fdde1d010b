/* What each call changed in the workspace. Modes and contents are as the schema describes them. */
#pragma once

#include "store/db.h"

typedef struct {
    char *path;
    int64_t old_mode, new_mode; /* As stat() gives them; 0 means absent. */
    char *old_content, *new_content;
    int64_t old_time, new_time; /* Of the last write, in nanoseconds; 0 is unknown. */

    /* Until the change has been made: */
    char *old_stamp; /* Of the file that it replaces. */
    char *source;    /* Where its new file waits, in the folder of stages. */
    char *moved_to;  /* Where a deleted file's bytes reappear, if they do. */
    char *problem;   /* Why it could not be made. */
} Change;

void change_free(Change *change);
GPtrArray *changes_new(void);
/* By path, so that a folder comes before what is in it. */
void changes_sort(GPtrArray *changes);
/* Sets moved_to, pairing each deleted file with a new one of the same bytes. */
void changes_find_moves(const GPtrArray *changes);

/* As one checkpoint. */
void changes_record(Db *db, int64_t turn_id, int64_t call_id, int64_t now,
                    const GPtrArray *changes);
void changes_remove_before(Db *db, int64_t before);
/* Every blob that a change names, one a line. */
char *changes_blobs_in_use(Db *db);

/* Both in the order in which they were made. */
GArray *checkpoints_of_turn(Db *db, int64_t turn_id);
GPtrArray *changes_of_turn(Db *db, int64_t turn_id);

/* The opposites of a checkpoint's changes that are in effect, and its undone ones. Sorted. */
GPtrArray *changes_to_undo(Db *db, int64_t checkpoint_id);
GPtrArray *changes_to_redo(Db *db, int64_t checkpoint_id);
void change_mark_undone(Db *db, int64_t checkpoint_id, const Change *change, bool is_undone);
int64_t changes_count_of_turn(Db *db, int64_t turn_id, bool are_undone);

/* Those that are decided, but may not all have been made. Sorted. */
GPtrArray *pending_changes(Db *db);
bool pending_changes_exist(Db *db);
void pending_changes_add(Db *db, const GPtrArray *changes);
void pending_changes_clear(Db *db);

/* While it is, the call's stage is kept. */
bool call_is_of_open_turn(Db *db, int64_t call_id);
