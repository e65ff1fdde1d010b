/* The text in the XML of docx, pptx and OpenDocument files, whose converters are too large to
 * install by default. Headings, lists, tables and links keep their shape. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *sign;           /* What shows this format in the listing of its zip. */
    const char *const *members; /* Patterns of all that is needed. */
    const char *const *shown;   /* Patterns of the parts to read, in this order. */
    bool is_open_document;
} OfficeFormat;

/* Ends with a NULL sign. */
extern const OfficeFormat office_formats[];

typedef struct {
    const GPtrArray *names; /* With slide2 before slide10. */
    GHashTable *contents;   /* By name. */
} OfficeParts;

char *office_xml_text(const OfficeFormat *format, const OfficeParts *parts, GError **error);
