/* What `cronclaw import` copies from an OpenClaw or MiniClaw workspace, and the copying. */
#pragma once

#include "base/settings.h"

typedef enum {
    IMPORT_COPY,
    IMPORT_REPLACE, /* The present file or folder is kept in the backup folder. */
    IMPORT_MERGE,   /* The imported text goes after what is there. */
    IMPORT_SAME,
    IMPORT_SKIP,
} ImportAction;

typedef struct ImportItem ImportItem;
struct ImportItem {
    ImportAction action;
    char *source;      /* A file, or a skill's folder. */
    char *destination; /* Within the home. */
    char *remark;      /* Why it is skipped, or what to know about it; may be NULL. */
    char *text;        /* What a file is to hold, or to gain. */
    bool (*copy)(const ImportItem *item, const Settings *settings, GError **error);
};

/* An array of ImportItem. Changes nothing. */
GPtrArray *import_list_items(const Settings *settings, const char *folder, GError **error);

/* backup is a folder within the home, made only if something is replaced. After an interruption,
 * a new plan finishes the work. */
bool import_apply(const ImportItem *item, const Settings *settings, const char *backup,
                  GError **error);
