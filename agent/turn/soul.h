/* The files that make up the system prompt. */
#pragma once

#include "base/settings.h"

typedef struct {
    const char *path; /* In the home. */
    bool is_private;  /* Never loaded for a guest. */
    bool is_persona;  /* Left out for the planner, whom it tempts to answer in place of planning. */
} SoulFile;

/* Ends with a NULL path. MEMORY.md is not among them: see memory/facts.h. */
extern const SoulFile soul_files[];

/* A file that has this line is private too, and guests get the built-in text in its place. */
#define SOUL_PRIVATE_MARK "<!-- private"
#define SOUL_PRIVATE_LINE                                                                          \
    SOUL_PRIVATE_MARK ": delete this line to let guest chats see this file -->\n"

bool soul_file_is_visible(const Settings *settings, const SoulFile *file, bool is_guest);

/* The file's text, or the built-in default when it is missing. */
char *soul_read(const Settings *settings, const SoulFile *file, GError **error);

/* The files that the audience may see, each under its name and without <!-- comments -->.
 * Past max_tokens the longest are cut, visibly and with a warning. */
char *soul_text(const Settings *settings, bool is_guest, bool is_for_planner, size_t max_tokens,
                GError **error);
