#include "cli/backup/vault.h"

#include <sodium.h>
#include <string.h>

/* A change to anything below needs a new number here. */
#define MAGIC "cronclaw backup 1\n"
#define HASH_PASSES 3
#define HASH_MEMORY_BYTES (256 << 20)
#define SEAL_BYTES crypto_secretstream_xchacha20poly1305_ABYTES
#define LAST_TAG crypto_secretstream_xchacha20poly1305_TAG_FINAL

typedef struct {
    char magic[sizeof MAGIC];
    unsigned char salt[crypto_pwhash_SALTBYTES];
    unsigned char stream[crypto_secretstream_xchacha20poly1305_HEADERBYTES];
} Header;

struct Vault {
    FILE *file;
    bool has_opened_a_chunk;
    unsigned char key[crypto_secretstream_xchacha20poly1305_KEYBYTES];
    crypto_secretstream_xchacha20poly1305_state state;
    unsigned char sealed[VAULT_CHUNK_BYTES + SEAL_BYTES];
};

static Vault *vault_new(FILE *file, const Header *header, const char *passphrase, GError **error)
{
    g_autoptr(Vault) vault = g_new0(Vault, 1);
    vault->file = file;
    /* Keyboards differ in how they compose an accented letter. */
    g_autofree char *normal = g_utf8_normalize(passphrase, -1, G_NORMALIZE_NFC);
    if (crypto_pwhash(vault->key, sizeof vault->key, normal, strlen(normal), header->salt,
                      HASH_PASSES, HASH_MEMORY_BYTES, crypto_pwhash_ALG_ARGON2ID13) == 0)
        return g_steal_pointer(&vault);
    fail(error, "hashing the passphrase needs %d MiB of free memory", HASH_MEMORY_BYTES >> 20);
    return NULL;
}

void vault_free(Vault *vault)
{
    sodium_memzero(vault, sizeof *vault);
    g_free(vault);
}

static bool put(Vault *vault, const void *bytes, size_t length, GError **error)
{
    return fwrite(bytes, length, 1, vault->file) == 1 || fail_errno(error, "cannot write it");
}

Vault *vault_create(FILE *file, const char *passphrase, GError **error)
{
    Header header = {MAGIC};
    randombytes_buf(header.salt, sizeof header.salt);
    g_autoptr(Vault) vault = vault_new(file, &header, passphrase, error);
    if (!vault)
        return NULL;
    crypto_secretstream_xchacha20poly1305_init_push(&vault->state, header.stream, vault->key);
    return put(vault, &header, sizeof header, error) ? g_steal_pointer(&vault) : NULL;
}

bool vault_write(Vault *vault, const void *bytes, size_t length, GError **error)
{
    crypto_secretstream_xchacha20poly1305_push(&vault->state, vault->sealed, NULL, bytes, length,
                                               NULL, 0, length ? 0 : LAST_TAG);
    uint32_t size = GUINT32_TO_LE((uint32_t)length);
    return put(vault, &size, sizeof size, error) &&
           put(vault, vault->sealed, length + SEAL_BYTES, error);
}

static bool read_header(FILE *file, Header *header)
{
    return fread(header, sizeof *header, 1, file) == 1 &&
           memcmp(header->magic, MAGIC, sizeof MAGIC) == 0;
}

bool vault_is_at(const char *path)
{
    Header header;
    FILE *file = fopen(path, "rbe");
    bool is_vault = file && read_header(file, &header);
    if (file)
        fclose(file);
    return is_vault;
}

Vault *vault_open(FILE *file, const char *passphrase, GError **error)
{
    Header header;
    if (!read_header(file, &header)) {
        fail(error, "it is not a backup that this cronclaw can read");
        return NULL;
    }
    Vault *vault = vault_new(file, &header, passphrase, error);
    if (vault)
        crypto_secretstream_xchacha20poly1305_init_pull(&vault->state, header.stream, vault->key);
    return vault;
}

GBytes *vault_read(Vault *vault, GError **error)
{
    uint32_t size = 0;
    bool has_size = fread(&size, sizeof size, 1, vault->file) == 1;
    size_t length = MIN(GUINT32_FROM_LE(size), VAULT_CHUNK_BYTES);
    if (!has_size || fread(vault->sealed, length + SEAL_BYTES, 1, vault->file) != 1) {
        fail(error, "it is cut short");
        return NULL;
    }
    g_autofree unsigned char *plain = g_malloc(length + 1);
    unsigned char tag = 0;
    if (crypto_secretstream_xchacha20poly1305_pull(&vault->state, plain, NULL, &tag, vault->sealed,
                                                   length + SEAL_BYTES, NULL, 0) != 0 ||
        (tag == LAST_TAG) != (length == 0)) {
        fail(error, "%s",
             vault->has_opened_a_chunk ? "it is damaged"
                                       : "the passphrase is wrong, or the file is damaged");
        return NULL;
    }
    vault->has_opened_a_chunk = true;
    return g_bytes_new_take(g_steal_pointer(&plain), length);
}
