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
} Document;

void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* May wait for a converter in the sandbox. An error names the cause, and may quote the bytes. */
Document *document_read(const Settings *settings, const DocumentSource *source, GError **error);

bool document_is_html(const char *type);

/* Valid UTF-8 with LF line ends, from text or a PDF. charset may be NULL. */
char *document_text(const Settings *settings, GBytes *bytes, const char *charset, GError **error);
