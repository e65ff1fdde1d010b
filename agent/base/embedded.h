/* Text files built into the program, named by their path in the source tree. */
#pragma once

typedef struct {
    const char *path;
    const char *text;
} EmbeddedFile;

/* Sorted by path; ends with a NULL path. */
extern const EmbeddedFile embedded_files[];

/* NULL when no such file was built in. */
const char *embedded_text(const char *path);
/* The files whose paths start so, one after the other; NULL when there is none. */
char *embedded_joined(const char *prefix);
