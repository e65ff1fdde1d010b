/* Office documents, and the two containers that they come in. */
#pragma once

#include "documents/document.h"

/* docx, pptx, xlsx, odt, odp and ods. Any other zip gives its listing. */
bool office_read_zip(const Settings *settings, const DocumentSource *source, Document *document,
                     GError **error);
/* Microsoft's compound file: xls, doc, and any newer format once it is locked. */
bool office_read_compound(const Settings *settings, const DocumentSource *source,
                          Document *document, GError **error);
