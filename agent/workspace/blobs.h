/* File contents, kept as blobs in state/checkpoints.git.
 *
 * Git gets bytes and never a path, so no ignore rule, attribute, hook or nested repository has a
 * say, and there is no index or ref whose lock a kill could leave behind. */
#pragma once

#include "base/settings.h"

#define BLOB_MAX_BYTES (64 << 20)

typedef struct Blobs Blobs;

/* Git starts only once there is something to write or read. */
Blobs *blobs_new(const Settings *settings);
void blobs_free(Blobs *blobs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blobs, blobs_free)

char *blob_id(GBytes *bytes);
/* An empty id gives no bytes. */
GBytes *blobs_read(Blobs *blobs, const char *id, GError **error);

/* These need the workspace's lock. What was added is durable once flushed. */
bool blobs_add(Blobs *blobs, GBytes *bytes, GError **error);
bool blobs_flush(Blobs *blobs, GError **error);
/* Drops all but these blobs, given one a line. */
bool blobs_keep_only(Blobs *blobs, const char *ids, GError **error);
