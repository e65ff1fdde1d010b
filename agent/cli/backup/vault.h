/* A stream encrypted with a passphrase: a header, then chunks that libsodium seals in order. */
#pragma once

#include "base/error.h"

#include <stdio.h>

#define VAULT_CHUNK_BYTES 65536

typedef struct Vault Vault;

/* Each borrows the file, and writes or reads the header. */
Vault *vault_create(FILE *file, const char *passphrase, GError **error);
Vault *vault_open(FILE *file, const char *passphrase, GError **error);
void vault_free(Vault *vault);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vault, vault_free)

/* Whether the file starts as a vault does. */
bool vault_is_at(const char *path);

/* Takes up to VAULT_CHUNK_BYTES. An empty chunk ends the stream. */
bool vault_write(Vault *vault, const void *bytes, size_t length, GError **error);
/* The next chunk, which is empty only at the true end. NULL for a wrong passphrase, or a file that
 * was changed or cut short. */
GBytes *vault_read(Vault *vault, GError **error);
