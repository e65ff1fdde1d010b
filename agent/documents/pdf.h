/* A PDF's text, and its scanned pages as pictures. */
#pragma once

#include "documents/document.h"

bool pdf_read(const Settings *settings, const DocumentSource *source, Document *document,
              GError **error);
