/* Turns the bytes of a file, a download or a mail's part into text or a picture. */
#pragma once

#include "base/error.h"
#include "base/settings.h"

#define DOCUMENT_MAX_BYTES (20 << 20)
#define DOCUMENT_MAX_IMAGE_BYTES (5 << 20)

typedef struct {
    GBytes *bytes;
    /* Optional: the Content-Type that came with them. Its charset is used, and only HTML that is
     * labelled so loses its tags. Other kinds are known by their bytes. */
    const char *type;
    const char *url; /* Optional: what relative links start from. */
    int page;        /* From 1: shows that page of a PDF as a picture. */
} DocumentSource;

typedef struct {
    char *text;       /* Always set; beside a picture, it says what that is. */
    GBytes *image;    /* NULL, or a picture that any model takes. */
    GPtrArray *links; /* The URLs that stand whole in it, in normal form. */
    bool is_shell;    /* A page that has scripts and hardly any text. */
} Document;

/* Empty. Documents are shared: document_free() lets go of one reference. */
Document *document_new(void);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* May wait for a converter in the sandbox. An error names the cause, and may quote the bytes.
 * The last few results are kept, so that paging converts once: change nothing in one. */
Document *document_read(const Settings *settings, const DocumentSource *source, GError **error);

/* Keeps one for the rest of the turn, unless many follow it. document_recall() may give NULL. */
void document_keep(const char *key, Document *document);
Document *document_recall(const char *key);

bool document_is_html(const char *type);
/* For telling formats apart. */
bool document_has(GBytes *bytes, size_t offset, const char *signature, size_t length);
