/* Pictures in a form and size that every model takes. */
#pragma once

#include "documents/document.h"

bool picture_is(GBytes *bytes);
/* One page or frame, from 1, scaled down to 2 megapixels. */
GBytes *picture_to_jpeg(const Settings *settings, GBytes *bytes, int page, GError **error);
bool picture_read(const Settings *settings, const DocumentSource *source, Document *document,
                  GError **error);
