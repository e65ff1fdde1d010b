/* What is at a path, in the terms in which a Change records it. */
#pragma once

#include "workspace/workspace.h"

#define SECOND_NS INT64_C(1000000000)

typedef struct {
    int64_t mode;  /* As stat() gives it; 0 when nothing is there. */
    char *id;      /* A blob's id; empty for a folder or nothing; else see content_is_unkept(). */
    char *stamp;   /* Differs once the file has been written or replaced. */
    int64_t time;  /* Of its last write, in nanoseconds. */
    GBytes *bytes; /* Of a file, or a link's target; NULL where the id names no blob. */
} Content;

void content_clear(Content *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Content, content_clear)

/* The mode is 0 when nothing is there, or the folder is -1. */
struct stat content_status(Fd folder, const char *name);
char *content_stamp(const struct stat *status);

Content content_in(Fd folder, const char *name);
Content content_at(Fd root, const char *path);
/* Does nothing for the time 0. */
void content_set_time(Fd folder, const char *name, int64_t time);

/* Whether an id stands for what undo cannot keep: a file that is too large or unreadable, a pipe.
 */
bool content_is_unkept(const char *id);
