/* Pictures in a form and size that every model takes. */
#pragma once

#include "documents/document.h"

bool picture_is(GBytes *bytes);
bool picture_read(const Settings *settings, const DocumentSource *source, Document *document,
                  GError **error);
